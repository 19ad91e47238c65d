"""Links by position in the synoptic table and in every export."""

import json

import pytest
from lxml import etree

from mouvance.align.alignment import Alignment
from mouvance.align.link import Link
from mouvance.align.tables.synopsis import synoptic_table


@pytest.fixture
def build_table(make_poem):
    """Return the rows of one-line witnesses, given each link as `(index, index, kind)`."""

    def build_rows(witness_count, links):
        poems = [make_poem([f"line {index}"], str(index)) for index in range(witness_count)]
        alignments = [
            Alignment(poems[a], poems[b], "default", [Link(1, 1, 0.3, kind)])
            for a, b, kind in links
        ]
        return [
            ([column for column, line in enumerate(row) if line], row.positional_columns)
            for row in synoptic_table(poems, alignments)
        ]

    return build_rows


@pytest.mark.parametrize("kind", ["replaced", "damaged"])
def test_link_by_position_does_not_merge_two_groups(build_table, kind):
    rows = build_table(4, [(0, 1, "variant"), (2, 3, "variant"), (1, 2, kind)])
    assert sorted(rows) == [([0, 1], ()), ([2, 3], ())]


def test_single_line_joins_a_group_by_position_and_is_marked(build_table):
    assert build_table(3, [(1, 2, "variant"), (0, 1, "replaced")]) == [([0, 1, 2], (0,))]


def test_no_line_joins_through_a_line_that_is_linked_by_position(build_table):
    rows = build_table(4, [(0, 1, "variant"), (1, 2, "replaced"), (2, 3, "replaced")])
    assert sorted(rows) == [([0, 1, 2], (2,)), ([3], ())]


def test_every_export_marks_the_link_and_has_the_full_citation(
    run_align, generate_verses, parse_table, tmp_path
):
    verses = generate_verses(20)
    for name, texts in (("a", verses), ("b", [*verses[:9], "quux wyx", *verses[10:]])):
        body = "".join(f'<l n="{number}">{text}</l>' for number, text in enumerate(texts, 1))
        (tmp_path / f"{name}.xml").write_text(
            f'<TEI><teiHeader/><text><body><div type="book" n="3">{body}</div></body></text></TEI>'
        )
    paths = [str(tmp_path / f"{name}.xml") for name in "ab"]
    outputs = {
        name: run_align(*paths, "--format", name)
        for name in ("links", "table", "json", "tei", "collatex")
    }
    assert all("3.10" in text and str(tmp_path) not in text for text in outputs.values())
    assert parse_table(outputs["links"])[9]["kind"] == "replaced"
    table = parse_table(outputs["table"])
    assert [row["a_label"] for row in table if row["by_position"]] == ["3.10"]
    document = json.loads(outputs["json"])
    assert [row for row, _ in document["by_position"]] == [9]
    links = document["alignments"][0]["links"]
    assert [link["line_a"] for link in links if link["by_position"]] == [10]
    tei = etree.fromstring(outputs["tei"].encode())
    assert tei.xpath("//*[@subtype='position']/@target") == ["#w1.10 #w2.10"]
    assert outputs["collatex"].count("by_position") in (2, len(verses[9].split()))
