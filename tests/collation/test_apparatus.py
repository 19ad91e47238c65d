"""The export formats of a collation, and the arguments that select them."""

import csv
import io
import json
import os
import shutil
import subprocess
from contextlib import redirect_stdout

import openpyxl
import pandas as pd
import pytest
from lxml import etree

from mouvance.align.pairwise import align_pair
from mouvance.collation.aligner import collate
from mouvance.collation.apparatus.exports import write_collation
from mouvance.data.witnesses import read_witnesses
from mouvance.errors import MouvanceError

XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
# Selects the text nodes that are not inside another witness's reading.
WITNESS_TEXT_XPATH = (
    "//*[local-name()='ab']//text()[not(ancestor::*[@wit][not(contains(@wit, $pointer))])]"
)


def test_default_output_is_word_table(run_command):
    header, *rows = csv.reader(run_command("collate").splitlines(), delimiter="\t")
    assert header == ["A", "B", "C", "A_word", "B_word", "C_word"]
    assert rows[6] == ["river", "ryuer,", "river", "7", "7", "7"]
    assert rows[9] == ["", "", "long", "", "", "10"]


@pytest.mark.parametrize("base", [None, "1 b", "D"])
def test_tei_round_trip_recovers_each_witness(edge_case_collation, tmp_path, base):
    write_collation(tmp_path / "a.xml", edge_case_collation, base=base)
    document = etree.parse(tmp_path / "a.xml")
    assert bool(document.findall(".//{*}lem")) == bool(base)
    for element, original, recovered in zip(
        document.iter("{*}witness"),
        edge_case_collation.witnesses,
        read_witnesses([tmp_path / "a.xml"]),
        strict=True,
    ):
        text = "".join(document.xpath(WITNESS_TEXT_XPATH, pointer="#" + element.get(XML_ID)))
        assert text.split() == " ".join(line.text for line in original.lines).split()
        assert (recovered.id, recovered.lines) == (original.id, original.lines)
    if schema_path := os.environ.get("TEI_ALL_RNG"):
        subprocess.run(["jing", schema_path, tmp_path / "a.xml"], check=True)


def test_tei_round_trip_keeps_hyphenated_words_and_lacuna_lines(make_witness, tmp_path):
    originals = [
        make_witness("A", "the grey he-\nron stands\n…\nalone"),
        make_witness("B", "the heron stands\nalone"),
    ]
    write_collation(tmp_path / "a.xml", collate(originals))
    recovered = read_witnesses([tmp_path / "a.xml"])
    assert [poem.lines for poem in recovered] == [poem.lines for poem in originals]


def test_tei_on_text_stream_is_namespaced_and_replaces_invalid_characters(make_witness):
    collation = collate([make_witness("A\x01", "ſǫ\x02 " * 3000), make_witness("B", "ſǫ end")])
    with redirect_stdout(io.StringIO()) as stdout:
        write_collation(None, collation, "tei")
    root = etree.fromstring(stdout.getvalue().encode())
    namespaces = {etree.QName(element).namespace for element in root.iter()}
    assert namespaces == {"http://www.tei-c.org/ns/1.0"}
    assert root.find(".//{*}witness").get("n") == "A\ufffd"
    assert "".join(root.itertext()).count("ſǫ\ufffd") == 3000


def test_no_spelling_omits_spelling_variants(run_command):
    assert "ryuer" in run_command("collate", "--format", "tei")
    for format_name in ("tei", "latex", "readings"):
        output = run_command("collate", "--format", format_name, "--no-spelling", "--base", "A.txt")
        assert "ryuer" not in output and "white" in output


def test_latex_cites_variants_omissions_and_additions(run_command):
    document = run_command("collate", "--format", "latex", "--base", "C")
    assert r"\edtext{grey}{\Afootnote{white \wit{B}}}" in document
    assert r"\edtext{long}{\Afootnote{\emph{om.} \wit{A B}}}" in document
    document = run_command("collate", "--format", "latex")
    assert r"\lemma{waits}\Afootnote{long \emph{add.} \wit{C}}" in document


@pytest.mark.parametrize(("engine", "base"), [("xelatex", "1 b"), ("pdflatex", "ç&")])
def test_latex_compiles(edge_case_collation, tmp_path, engine, base):
    if not shutil.which(engine) or subprocess.run(["kpsewhich", "reledmac.sty"]).returncode:
        pytest.skip(f"needs {engine} and reledmac")
    write_collation(tmp_path / "a.tex", edge_case_collation, base=base)
    for _ in range(2):
        command = [engine, "-interaction=nonstopmode", "-halt-on-error", "a.tex"]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True)
        assert result.returncode == 0, result.stdout[-1000:]


def test_collatex_columns_keep_each_witness_order(edge_case_collation, tmp_path):
    write_collation(tmp_path / "a.json", edge_case_collation)
    document = json.loads((tmp_path / "a.json").read_text())
    assert document["witnesses"] == ["A", "1 b", "ç&", "D"]
    assert len(set(map(len, document["table"]))) == 1
    for witness, cells in enumerate(document["table"]):
        text = "".join(cell[0]["t"] for cell in cells if cell)
        assert text == edge_case_collation.get_text(witness)


def test_workbook_highlights_variants_and_stores_formulas_as_text(
    run_command, edge_case_collation, tmp_path
):
    run_command("collate", "-o", "a.xlsx", "-o", "a.csv")
    workbook = openpyxl.load_workbook(tmp_path / "a.xlsx")
    sheet = workbook["Words"]
    assert workbook.sheetnames == ["Words", "Readings", "Key"] and sheet.freeze_panes == "A2"
    assert sheet["B3"].value == "white" and sheet["B3"].fill.fgColor != sheet["A3"].fill.fgColor
    assert sheet.column_dimensions["A"].width > len("morning")
    assert (tmp_path / "a.csv").read_text().startswith("A,B,C,A_word")
    write_collation(tmp_path / "b.xlsx", edge_case_collation)
    cells = openpyxl.load_workbook(tmp_path / "b.xlsx")["Words"]["A"]
    assert [cell.data_type for cell in cells if cell.value == "=SUM(1)"] == ["s"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["-o", "a.pdf"], "extension"),
        (["-o", "A.txt"], "one of the inputs"),
        (["--format", "tei", "-o", "a.xlsx"], "does not match the format tei"),
        (["--format", "workbook"], r"\.xlsx"),
        (["--no-spelling"], "contains every word"),
        (["--base", "Z", "-o", "a.xml"], "not among"),
    ],
)
def test_collate_rejects_invalid_options(run_command, options, message):
    with pytest.raises(MouvanceError, match=message):
        run_command("collate", *options)


def test_empty_witness_is_exported_but_cannot_be_latex_base(make_witness, tmp_path):
    collation = collate([make_witness("A", "one line"), make_witness("B", "")])
    for file_name in ("a.tsv", "a.xml", "a.tex", "a.json", "a.xlsx"):
        write_collation(tmp_path / file_name, collation)
    assert (tmp_path / "a.tsv").read_text().splitlines()[1] == "one\t\t1\t"
    with pytest.raises(MouvanceError, match="B has no words"):
        write_collation(tmp_path / "a.tex", collation, base="B")


def test_results_convert_to_dataframes_and_escaped_html(edge_case_collation):
    alignment = align_pair(*edge_case_collation.witnesses[:2])
    assert pd.DataFrame(alignment)["line_b"].tolist() == [link.b for link in alignment.links]
    assert pd.DataFrame(edge_case_collation).shape == (len(edge_case_collation.table), 8)
    for html in (edge_case_collation._repr_html_(), alignment._repr_html_()):
        text = "".join(etree.fromstring(html).itertext())
        assert "<b>&amp;" in text and "1 b" in text
