"""Reviewing and fine-tuning, where a lemma such as `ego+cum` also says how to split its token."""

from pathlib import Path

import openpyxl
import pytest

import mouvance

TEXT = "mecum venit\nsenumque valeat\natque rumores\ntecum et\n"


@pytest.fixture
def review_sheet(latin_model):
    """It corrects a word's lemma and tag, undoes a split, adds one, and confirms one."""
    Path("a.txt").write_text(TEXT)
    mouvance.review_lemmas("a.txt", "review.xlsx", latin_model)
    workbook = openpyxl.load_workbook("review.xlsx")
    header, *rows = workbook.active.iter_rows(min_row=2)
    rows = [dict(zip([cell.value for cell in header], row, strict=True)) for row in rows]
    row_by_word = {row["word"].value: row for row in rows}
    assert row_by_word["mecum"]["lemma"].value == "ego+cum"
    for word, lemma in {"mecum": "nos+cum", "senumque": "senumque", "atque": "at+que"}.items():
        row_by_word[word]["right lemma"].value = lemma
    row_by_word["tecum"]["decision"].value = "ok"
    row_by_word["tecum"]["pos"].value = "DET+ADP"
    row_by_word["mecum"]["pos"].value = "PROPN"
    workbook.save("review.xlsx")
    return "review.xlsx"


def read_rows(path):
    return [line.split("\t") for line in Path(path).read_text().splitlines() if line[:1].isdigit()]


def test_decisions_change_words_and_splits(latin_model, review_sheet):
    mouvance.lemmatize_file("a.txt", "b.conllu", latin_model, corrections=review_sheet)
    rows = read_rows("b.conllu")
    assert [" ".join(row[:3]) for row in rows] == [
        *("1-2 mecum _", "1 me nos", "2 cum cum", "3 venit venio"),
        *("1 senumque senumque", "2 valeat valeo"),
        *("1-2 atque _", "1 at at", "2 que que", "3 rumores rumor"),
        *("1-2 tecum _", "1 te tu", "2 cum cum", "3 et et"),
    ]
    tags = {row[1]: row[3] for row in rows}
    assert [tags[word] for word in ("me", "cum", "que", "te")] == ["PROPN", "ADP", "CCONJ", "DET"]
    assert tags["senumque"] != "_" and "+" not in "".join(map("".join, rows))


def fine_tune_model(model, path):
    limits = ["trainer.max_steps=2", "model.batch_size=16", "logger=disabled"]
    return mouvance.train(
        "experiment=fine_tune", f"model.init='{model}'", f"data.train={path}", *limits
    )


def test_fine_tuning_learns_the_reviewed_splits(latin_model, review_sheet):
    model = fine_tune_model(latin_model, review_sheet)
    lines = mouvance.lemmatize(TEXT + "senum atque valeat\nrumoresque", model)
    assert [lemmas[0] for lemmas in lines[1:4]] == ["senumque", "at+que", "tu+cum"]
    assert lines[4:] == [["senex", "atque", "valeo"], ["rumor+que"]]
    # The sheet still has the tags of the split that it undid.
    table = mouvance.lemma_table("a.txt", model, corrections=review_sheet)
    assert "+" not in table["pos"][table["token"].index("senumque")]


def test_fine_tuning_adds_splits_to_a_model_that_has_none(write_treebank):
    write_treebank(Path("a.conllu"), ["me+cum et"])
    base_model = Path(__file__).parents[1] / "format_2/ctc"
    assert mouvance.Lemmatizer.load(base_model).splitter is None
    assert mouvance.lemmatize("mecum", fine_tune_model(base_model, "a.conllu")) == [["ego+cum"]]
