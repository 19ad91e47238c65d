"""Citations and paragraphs of the edition in the apparatus, and the editor's lemmas in exports."""

from dataclasses import replace
from pathlib import Path

import pytest
from lxml import etree

from mouvance.collation.aligner import collate
from mouvance.collation.apparatus.exports import write_collation
from mouvance.collation.apparatus.tables import reading_table
from mouvance.collation.decisions import Decisions
from mouvance.data.witnesses import read_witnesses

INPUTS = Path(__file__).parents[1] / "inputs/collating"


@pytest.fixture
def export_text(tmp_path):
    def write_and_read(file_name, collation, **options):
        write_collation(tmp_path / file_name, collation, **options)
        return (tmp_path / file_name).read_text()

    return write_and_read


def test_addition_is_located_in_the_base():
    table = reading_table(collate([INPUTS / "addition"]), base="A")
    assert [list(row[3:]) for row in table.rows] == [["", "A", "2", 5], ["fair", "B", "2", 6]]


@pytest.mark.parametrize(
    ("text", "line", "note"),
    [
        ("the king rode home\nand the queen sat", "2", r"\lemma{the}\Afootnote{and \emph{praem.}"),
        ("the king rode home too\nthe queen sat", "1", r"\lemma{home}\Afootnote{too \emph{add.}"),
        ("the king rode home\nalas\nthe queen sat", "1", r"\lemma{home}\Afootnote{alas \emph{add"),
    ],
)
def test_addition_between_lines_belongs_to_its_own_line(export_text, text, line, note):
    collation = collate({"A": "the king rode home\nthe queen sat", "B": text})
    assert reading_table(collation, base="A")["line"][0] == line
    assert note in export_text("a.tex", collation)


def test_exports_have_the_paragraphs_and_citations_of_the_edition(export_text, tmp_path):
    collation = collate([INPUTS / "verse-numbers"])
    assert reading_table(collation)["line"] == ["B04K1V2"] * 2

    document = export_text("a.tex", collation)
    assert document.count(r"\pstart") == 2 and "\\pstart\n\\cit{B04K1V2}~this" in document
    assert r"\edtext{with}{\lemma{\cit{B04K1V2}~with}\Afootnote{near \wit{B}}}" in document

    root = etree.fromstring(export_text("a.xml", collation).encode())
    assert [block.get("n") for block in root.iter("{*}ab")] == ["B04K1V1", "B04K1V2"]
    assert root.find(".//{*}app").get("loc") == "B04K1V2"
    recovered = read_witnesses([tmp_path / "a.xml"])
    assert [poem.lines for poem in recovered] == [poem.lines for poem in collation.witnesses]


def test_chosen_lemma_is_printed_and_the_base_is_cited(export_text, heron_texts):
    collation = replace(collate(heron_texts), decisions=Decisions(lemmas={(1, 1): 1, (2, 9): 2}))
    document = export_text("a.tex", collation, base="A")
    assert r"\edtext{white}{\Afootnote{grey \wit{A C}}}" in document
    assert r"\edtext{long}{\Afootnote{\emph{om.} \wit{A B}}}" in document
    root = etree.fromstring(export_text("a.xml", collation).encode())
    assert [lemma.text for lemma in root.iter("{*}lem")] == ["white", "long"]
