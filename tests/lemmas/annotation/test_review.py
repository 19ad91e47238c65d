"""Writing review sheets, and applying their decisions."""

from pathlib import Path

import openpyxl
import pandas as pd
import pytest

import mouvance
from mouvance import MouvanceError
from mouvance.data.formats.review import read_reviewed_sentences


@pytest.fixture
def reviewed_text(stub_model):
    """The text of a.txt, whose sheet review.xlsx has three decisions.

    They correct the second `muista`, correct every `ia`, and confirm `sanoi`.
    """
    Path("a.txt").write_text("caikista muista ihmisistä ia\nHerra sanoi: muista minua ia =SUM\n")
    mouvance.review_lemmas("a.txt", "review.xlsx", "any")
    workbook = openpyxl.load_workbook("review.xlsx")
    header_cells, *cell_rows = workbook.active.iter_rows(min_row=2)
    column_names = [cell.value for cell in header_cells]
    rows = [dict(zip(column_names, cells, strict=True)) for cells in cell_rows]
    assert [row["word"].value for row in rows[:2]] == ["ihmisistä", "caikista"]
    assert all(cell.data_type != "f" for row in rows for cell in row.values())  # No formulas.
    rows_by_word_and_line = {(row["word"].value, row["line"].value): row for row in rows}
    rows_by_word_and_line["muista", 2]["right lemma"].value = "muistaa"
    rows_by_word_and_line["ia", 1]["right lemma"].value = "ja"
    rows_by_word_and_line["ia", 1]["decision"].value = "All"
    rows_by_word_and_line["sanoi", 2]["decision"].value = "ok"
    workbook.save("review.xlsx")
    return Path("a.txt").read_text()


def test_decisions_are_applied_to_their_tokens(reviewed_text, lemmatize_with_stub, capsys):
    output = lemmatize_with_stub("a.txt", reviewed_text, "b.txt", corrections=["review.xlsx"])
    assert output == "CAIKISTA MUISTA IHMISISTÄ ja\nHERRA SANOI : muistaa MINUA ja = SUM\n"
    assert "changed" not in capsys.readouterr().err


def test_decisions_are_matched_by_context_in_an_edited_text_or_reported(
    reviewed_text, lemmatize_with_stub, capsys
):
    edited_text = "muista\n" + reviewed_text.replace("sanoi", "puhui")
    output = lemmatize_with_stub("a.txt", edited_text, "b.txt", corrections=["review.xlsx"])
    assert output.split().count("muistaa") <= 1
    assert output.startswith("MUISTA\nCAIKISTA MUISTA")
    shifted_text = "uusi rivi\n" + reviewed_text
    output = lemmatize_with_stub("a.txt", shifted_text, "b.txt", corrections=["review.xlsx"])
    assert "SANOI : muistaa MINUA" in output
    messages = capsys.readouterr().err
    assert "has changed" in messages and "not applied" in messages


def test_training_data_labels_only_reviewed_tokens(reviewed_text):
    labelled_pairs = {
        (form, lemma)
        for sentence in read_reviewed_sentences("review.xlsx")
        for form, lemma in zip(sentence.forms, sentence.lemmas, strict=True)
        if lemma
    }
    assert labelled_pairs == {("muista", "muistaa"), ("ia", "ja"), ("sanoi", "SANOI")}


def test_existing_review_sheet_is_not_overwritten(reviewed_text):
    with pytest.raises(MouvanceError, match="may contain decisions"):
        mouvance.review_lemmas("a.txt", "review.xlsx", "any")


@pytest.mark.parametrize("corrections", [["review.xlsx"], "review.xlsx"])
def test_next_review_sheet_omits_reviewed_tokens(reviewed_text, corrections):
    mouvance.review_lemmas("a.txt", "next.xlsx", "any", corrections=corrections)
    words = list(pd.read_excel("next.xlsx", header=1, engine="openpyxl").word)
    assert (words.count("muista"), words.count("ia"), words.count("sanoi")) == (1, 0, 0)


def test_lemma_table_accepts_a_single_sheet_path(reviewed_text):
    assert "muistaa" in mouvance.lemma_table("a.txt", "any", corrections="review.xlsx")["lemma"]
