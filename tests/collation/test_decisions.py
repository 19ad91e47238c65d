"""Every output obeys an editor's rules, marks, merges, splits and lemmas."""

import json
import logging
import re

import lxml.etree
import pytest

from mouvance.collation.aligner import collate
from mouvance.collation.apparatus.variation_units import find_places
from mouvance.collation.corrections import correct_collation
from mouvance.collation.stemma.tree import build_stemma
from mouvance.data.documents import Line, Poem
from mouvance.data.formats.table_reading import read_workbook_rows
from mouvance.errors import MouvanceError

HEADER = "witness_a,word_a,decision,witness_b,word_b\n"


@pytest.fixture
def run_with(run_command, tmp_path):
    """Return a function that runs `collate` with rows of corrections and returns stdout."""

    def run_collate(rows, *options):
        (tmp_path / "fix.csv").write_text(f"{HEADER}{rows}\n")
        return run_command("collate", "--corrections", "fix.csv", *options)

    return run_collate


def list_lemmas(tei):
    root = lxml.etree.fromstring(tei.encode())
    return [" ".join("".join(lemma.itertext()).split()) for lemma in root.iter("{*}lem")]


@pytest.mark.parametrize(
    ("option", "text"),
    [("--rules", "white,grey\n"), ("--corrections", f"{HEADER}B,2,spelling,A,2\n")],
)
def test_spelling_leaves_every_apparatus(run_command, tmp_path, option, text):
    (tmp_path / "editor.csv").write_text(text)
    arguments = (option, "editor.csv")
    for name in ("readings", "tei", "latex"):
        output = run_command("collate", *arguments, "--no-spelling", "--format", name)
        assert "long" in output and "white" not in output
    run_command("collate", *arguments, "-o", "out.xlsx", "-o", "out.json")
    rows = read_workbook_rows(tmp_path / "out.xlsx")
    assert any("white" in row and "spelling" in row for row in rows)
    table = json.loads((tmp_path / "out.json").read_text())["table"]
    assert [column[1][0]["n"] for column in table] == ["grey"] * 3
    assert run_command("stemma", *arguments) != run_command("stemma")


def test_variant_enters_the_apparatus_and_the_stemma(run_with, heron_texts, tmp_path):
    assert "ryuer" in run_with("B,7,variant,A,7", "--no-spelling", "--format", "latex")
    collation = collate(heron_texts)
    corrected = correct_collation(collation, tmp_path / "fix.csv")
    assert build_stemma(corrected).distances[0, 1] > build_stemma(collation).distances[0, 1]


def test_merged_and_split_units_reach_tei(run_with):
    options = ("--base", "A", "--no-spelling", "--format", "tei")
    assert list_lemmas(run_with("A,2,merge,A,4", *options))[0] == "grey heron stands"
    assert list_lemmas(run_with("A,2,merge,A,4\nA,4,split", *options))[0] == "grey heron"


@pytest.mark.parametrize("spelling", ["--spelling", "--no-spelling"])
def test_chosen_lemma_is_printed_and_the_base_is_cited(run_with, spelling):
    rows = "B,2,lemma\nC,10,lemma\nB,7,lemma"
    assert list_lemmas(run_with(rows, spelling, "--format", "tei"))[0] == "white"
    latex = run_with(rows, spelling, "--base", "A", "--format", "latex")
    assert re.search(r"\\edtext\{white\}\{.*grey \\wit\{A C\}", latex)
    assert re.search(r"\\edtext\{long\}\{.*om\.\} \\wit\{A B\}", latex) and "ryuer," in latex


def test_omission_can_be_the_lemma(run_with):
    assert list_lemmas(run_with("C,10,lemma,A", "--base", "C", "--format", "tei"))[-1] == ""


def test_manuscript_id_means_its_last_hand(tmp_path):
    texts = {"A*": "the grey heron", "Ac": "the white heron", "B": "the grey heron"}
    witnesses = [
        Poem(name, [Line(1, text)], metadata={"manuscript": name[0]})
        for name, text in texts.items()
    ]
    (tmp_path / "fix.csv").write_text(f"{HEADER}A,2,lemma\n")
    (unit,) = find_places(correct_collation(collate(witnesses), tmp_path / "fix.csv"))
    assert (unit.lemma_witness, unit.readings[0].text) == (1, "white")


def test_mark_on_words_in_different_rows_is_reported(heron_texts, tmp_path, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("mouvance"), "propagate", True)
    (tmp_path / "fix.csv").write_text(f"{HEADER}B,2,spelling,A,3\n")
    correct_collation(collate(heron_texts), tmp_path / "fix.csv")
    assert "line 2: this decision has no effect" in caplog.text


def test_contradictory_marks_are_rejected(run_with):
    with pytest.raises(MouvanceError, match="line 3: these words are marked both"):
        run_with("B,2,spelling,A,2\nB,2,variant,A,2")
