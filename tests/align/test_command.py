"""The inputs, output formats and arguments of `mouvance align`."""

import json
import subprocess
import sys
import unicodedata
from pathlib import Path

import openpyxl
import pytest
from lxml import etree

from mouvance.data.formats.tei.documents import read_tei_poems
from mouvance.data.formats.xml import parse_xml
from mouvance.errors import MouvanceError

WITNESSES = ("new.txt", "old.txt")


def test_witness_is_read_from_stdin_and_links_are_written_to_stdout(
    cli, ferry_links, tmp_path, parse_table, get_line_pairs
):
    result = cli("align", "new.txt", "-", stdin=(tmp_path / "old.txt").read_text())
    assert result.stdout.startswith("line_a\tline_b\tscore\tkind\t")
    assert get_line_pairs(parse_table(result.stdout)) == ferry_links
    assert "9 links" in result.stderr


@pytest.mark.usefixtures("require_pot")
def test_paper_method_saves_reusable_vectors_without_importing_torch(run_align, tmp_path):
    script = "import atexit, sys; atexit.register(lambda: print('torch' in sys.modules))\n"
    script += "from mouvance.cli import main; main()"
    options = ["--method", "paper", "--save-vectors", "v", "--corpus", "old.txt", "-o", "a.tsv"]
    command = [sys.executable, "-c", script, "align", *WITNESSES, *options]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == "False\n"
    arguments = (*WITNESSES, "--method", "paper", "--vectors", "v")
    assert run_align(*arguments) == (tmp_path / "a.tsv").read_text()
    link = json.loads(run_align(*arguments, "--format", "json"))["alignments"][0]["links"][0]
    assert len(link["transport"]) == len(link["similarity"]) == len(link["words_a"])


def test_bom_crlf_nfd_and_encoding_do_not_change_the_output(run_align, tmp_path):
    path = tmp_path / "old.txt"
    text = path.read_text().replace("watir", "wätir")
    path.write_text(text, encoding="utf-8")
    expected = run_align(*WITNESSES)
    path.write_bytes(("\ufeff" + unicodedata.normalize("NFD", text).replace("\n", "\r\n")).encode())
    assert run_align(*WITNESSES) == expected
    path.write_bytes(text.encode("cp1252"))
    assert run_align(*WITNESSES, "--encoding", "cp1252") == expected
    with pytest.raises(MouvanceError, match=r"old\.txt.*--encoding"):
        run_align(*WITNESSES)


def test_line_numbers_include_blank_lines(
    run_align, ferry_links, tmp_path, parse_table, get_line_pairs
):
    (tmp_path / "old.txt").write_text("\n \n" + (tmp_path / "old.txt").read_text())
    expected = {(pos_a, pos_b + 2) for pos_a, pos_b in ferry_links}
    assert get_line_pairs(parse_table(run_align(*WITNESSES))) == expected


def test_empty_witness_is_rejected(run_align, tmp_path):
    (tmp_path / "old.txt").write_text("")
    with pytest.raises(MouvanceError, match=r"old\.txt contains no"):
        run_align(*WITNESSES)


def test_three_witnesses_give_a_synoptic_table_with_unique_ids(run_align, tmp_path, parse_table):
    (tmp_path / "copy").mkdir()
    (tmp_path / "copy/old.txt").write_text((tmp_path / "old.txt").read_text())
    table = parse_table(run_align(*WITNESSES, "copy/old.txt"))
    witness_ids = "new", "old.txt", "copy/old.txt"
    assert [table[4][f"{witness_id}_line"] for witness_id in witness_ids] == ["5", "9", "9"]
    reordered_table = parse_table(run_align("copy/old.txt", "old.txt", "new.txt"))
    assert [row["old.txt_line"] for row in reordered_table if row["old.txt_line"]] == [
        str(pos) for pos in range(1, 11)
    ]
    assert len(reordered_table) == len(table)
    assert all(row in table for row in reordered_table)
    links = parse_table(run_align(*WITNESSES, "copy/old.txt", "--format", "links"))
    assert len(links) == 9 + 9 + 10


def test_poems_of_one_file_are_selected_by_id_or_concatenated(
    run_align, ferry_links, tmp_path, parse_table, get_line_pairs
):
    items = "".join(
        f'<ITEM nro="{name}"><TEXT>'
        + "".join(f"<V>{line}</V>" for line in (tmp_path / f"{name}.txt").read_text().splitlines())
        + "</TEXT></ITEM>"
        for name in ("old", "new")
    )
    (tmp_path / "songs.xml").write_text(f"<KOKONAISUUS>{items}</KOKONAISUUS>")
    links = parse_table(run_align("songs.xml", "--poem", "new", "--poem", "old"))
    assert get_line_pairs(links) == ferry_links
    first_link = parse_table(run_align("new.txt", "songs.xml"))[0]
    assert (first_link["line_b"], first_link["label_b"]) == ("11", "new:1")


def test_single_tei_file_supplies_the_witnesses_of_its_apparatus(cli, parse_table):
    result = cli("align", Path(__file__).parents[1] / "inputs/readings.xml")
    assert parse_table(result.stdout)[0]["text_b"] == "the white heron"
    assert "Read 2 witnesses with 16 lines: A 8, B 8" in result.stderr


class TestOutputFormats:
    @pytest.fixture(autouse=True)
    def append_special_characters_and_echo(self, ferry_links, tmp_path):
        with (tmp_path / "new.txt").open("a") as file:
            file.write("=SUM(A1) <b>\x07\nHe heard from the island a woman calling\n")

    def test_csv_lists_echoes_after_links(
        self, run_align, ferry_links, tmp_path, parse_table, get_line_pairs
    ):
        run_align(*WITNESSES, "--echoes", "-o", "a.csv")
        table = parse_table((tmp_path / "a.csv").read_text(), ",")
        assert get_line_pairs(table[:-1]) == ferry_links
        assert table[-1]["kind"] == "echo"

    def test_json_has_links_echoes_word_pairs_and_table(
        self, run_align, ferry_links, tmp_path, get_line_pairs
    ):
        run_align(*WITNESSES, "--echoes", "-o", "a.json")
        document = json.loads((tmp_path / "a.json").read_text())
        (alignment,) = document["alignments"]
        assert get_line_pairs(alignment["links"]) == ferry_links
        assert get_line_pairs(alignment["echoes"]) == {(14, 3)}
        assert alignment["links"][0]["word_pairs"][1] == [1, 1]
        assert [5, 9] in document["table"]

    def test_tei_has_all_lines_and_stand_off_links(self, run_align, ferry_links, tmp_path):
        run_align(*WITNESSES, "--echoes", "-o", "a.xml")
        link_group = etree.parse(tmp_path / "a.xml").find(".//{*}linkGrp[@type='alignment']")
        targets = {link.get("target") for link in link_group}
        assert targets == {f"#w1.{pos_a} #w2.{pos_b}" for pos_a, pos_b in ferry_links}
        assert len(read_tei_poems(parse_xml(tmp_path / "a.xml"), "a.xml")[0].lines) == 14 + 10

    def test_collatex_table_has_tokens_and_gaps(self, run_align):
        document = json.loads(run_align(*WITNESSES, "--format", "collatex"))
        assert document["witnesses"] == ["new", "old"]
        assert document["table"][1][0][1]["n"] == "feriman"
        assert document["table"][1][3] is None

    def test_spreadsheet_formulas_are_written_as_text(self, run_align, tmp_path):
        run_align(*WITNESSES, "-o", "a.xlsx")
        cells = [row[1] for row in openpyxl.load_workbook(tmp_path / "a.xlsx").active]
        assert [cell.data_type for cell in cells if str(cell.value).startswith("=SUM")] == ["s"]
        assert "\t'=SUM" in run_align(*WITNESSES, "--format", "table")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["new.txt"], "two or more"),
        (["new.txt", "absent.txt"], "absent.txt"),
        (["-", "-"], "only one"),
        ([*WITNESSES, "-o", "old.txt"], "one of the inputs"),
        ([*WITNESSES, "-o", "a.pdf"], "extension"),
        ([*WITNESSES, "--format", "tei", "-o", "a.xlsx"], "not a table"),
        ([*WITNESSES, "new.txt", "-o", "a.html", "--echoes"], "page of two"),
        ([*WITNESSES, "--echoes", "-o", "a.xlsx"], "--format links"),
        ([*WITNESSES, "--compare", "iteal"], "HTML"),
        ([*WITNESSES, "--alpha", "3"], "--alpha requires --method paper"),
        ([*WITNESSES, "--corpus", "old.txt"], "--corpus requires --method paper"),
        ([*WITNESSES, "--no-broken"], "--no-broken requires --method iteal"),
        ([*WITNESSES, "--method", "iteal", "--coverage", "2"], "coverage"),
        ([*WITNESSES, "--method", "paper", "--vectors", "absent"], "absent"),
        ([*WITNESSES, "--poem", "other"], "no poem has the id other"),
    ],
)
def test_invalid_arguments_are_rejected(run_align, arguments, message):
    with pytest.raises(MouvanceError, match=message):
        run_align(*arguments)
