"""Corrections files, through `mouvance align --corrections`."""

import pytest

from mouvance.errors import MouvanceError

WITNESSES = ("new.txt", "old.txt")


@pytest.mark.parametrize(
    "content",
    [
        "line_a\tline_b\tdecision\n4\t8\tforce\n2\t2\tforbid\n",
        "\ufeffMy notes\r\n\r\nLine_A;Line_B;Decision\r\n4;8;Accept\r\n\r\n2;2;reject \r\n",
        # The format that the page of version 0.1 saved.
        "line_a\tline_b\tdecision\twitness_a\twitness_b\n"
        "2\t2\tforbid\tnew\told\n4\t8\tforce\tnew\told\n",
        "line_a,line_b,decision,witness_a,witness_b\n8,4,force,old,new\n2,2,forbid,new,old\n",
    ],
)
def test_corrections_force_and_forbid_links(
    run_align, ferry_links, tmp_path, parse_table, get_line_pairs, content
):
    (tmp_path / "fix.csv").write_bytes(content.encode())
    links = parse_table(run_align(*WITNESSES, "--corrections", "fix.csv"))
    assert get_line_pairs(links) == ferry_links - {(2, 2)} | {(4, 8)}


def test_each_row_applies_only_to_its_pair_of_witnesses(
    run_align, ferry_links, tmp_path, parse_table, get_line_pairs
):
    (tmp_path / "third.txt").write_text((tmp_path / "old.txt").read_text())
    header = "line_a,line_b,decision,witness_a,witness_b\n"
    old_row, third_row = "2,2,forbid,new,old\n", "1,1,forbid,new,third\n"
    for name, rows in (("old", old_row), ("third", third_row), ("combined", old_row + third_row)):
        (tmp_path / f"{name}.csv").write_text(header + rows)
    separate_files = ("--corrections", "old.csv", "--corrections", "third.csv")
    links = parse_table(run_align(*WITNESSES, "third.txt", "--format", "links", *separate_files))
    for witness_id, forbidden_pair in (("old", (2, 2)), ("third", (1, 1))):
        pair_links = [
            link for link in links if (link["witness_a"], link["witness_b"]) == ("new", witness_id)
        ]
        assert get_line_pairs(pair_links) == ferry_links - {forbidden_pair}
    for options in (separate_files, ("--corrections", "combined.csv")):
        links = parse_table(run_align(*WITNESSES, *options))
        assert get_line_pairs(links) == ferry_links - {(2, 2)}


def test_quoted_line_is_located_after_an_edit_or_rejected(
    run_align, tmp_path, parse_table, get_line_pairs
):
    lines_a, lines_b = ((tmp_path / name).read_text().splitlines() for name in WITNESSES)
    header = "line_a\tline_b\tdecision\ttext_a\tbefore_a\tafter_a\ttext_b\n"
    row = ["4", "8", "force", lines_a[3], lines_a[2], lines_a[4], lines_b[7]]
    (tmp_path / "fix.tsv").write_text(header + "\t".join(row))

    def get_forced_pairs(edited_lines):
        (tmp_path / "new.txt").write_text("\n".join(edited_lines))
        links = parse_table(run_align(*WITNESSES, "--corrections", "fix.tsv"))
        return get_line_pairs(link for link in links if link["kind"] == "forced")

    assert get_forced_pairs(["A title", *lines_a]) == {(5, 8)}
    assert get_forced_pairs([*lines_a[:3], "An added line", *lines_a[3:]]) == {(5, 8)}
    assert get_forced_pairs(["A title", *lines_a[:3], f"{lines_a[3]}e", *lines_a[4:]]) == {(5, 8)}
    with pytest.raises(MouvanceError, match=r"fix\.tsv, line 2: new has changed"):
        get_forced_pairs([*lines_a[:3], *lines_a[4:], lines_a[3]])


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("99,1,force", "line 2: new has no verse on line '99'"),
        ("one,1,force", "no verse on line 'one'"),
        ("1,1,maybe", "must be force or forbid, got 'maybe'"),
        ("1,1,force\n1,1,forbid", "line 3: this link is both"),
        ("1,1,force,other", "other is not among new, old"),
    ],
)
def test_invalid_row_is_rejected_with_its_file_name(run_align, tmp_path, row, message):
    (tmp_path / "fix.csv").write_text(f"line_a,line_b,decision,witness_a\n{row}\n")
    with pytest.raises(MouvanceError, match=rf"fix\.csv.*{message}"):
        run_align(*WITNESSES, "--corrections", "fix.csv")
