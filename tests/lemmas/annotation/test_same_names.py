"""Files with the same name in different directories are different texts."""

import re
import shutil
from pathlib import Path

import pandas as pd
import pytest

import mouvance

INPUTS = Path(__file__).parents[2] / "inputs/lemmas"
STORED_SHEET = INPUTS / "same-name-review.csv"  # Its `file` is song.txt, without a directory.


@pytest.fixture(autouse=True)
def copy_songs(use_temporary_working_directory, stub_model):
    shutil.copytree(INPUTS / "same-name", "songs")


def find_corrected_files(inputs, sheet):
    table = mouvance.lemma_table(inputs, "any", corrections=sheet)
    pairs = zip(table["file"], table["lemma"], strict=True)
    return [file for file, lemma in pairs if lemma == "HERRA1"]


def correct_first_song(inputs):
    mouvance.review_lemmas(inputs, "review.xlsx", "any")
    sheet = pd.read_excel("review.xlsx", header=1, engine="openpyxl", dtype=str)
    sheet.loc[(sheet.word == "herra") & sheet.file.str.contains("1835"), "right lemma"] = "HERRA1"
    sheet.to_csv("review.csv", index=False)
    return "review.csv"


@pytest.mark.parametrize("inputs", ["songs", ["songs/1902/song.txt", "songs/1835/song.txt"]])
def test_stored_sheet_corrects_only_the_reviewed_file(inputs):
    assert find_corrected_files(inputs, STORED_SHEET) == ["songs/1835/song.txt"]


def test_sheet_of_another_file_is_reported_and_not_applied(capsys):
    assert not find_corrected_files("songs/1902/song.txt", STORED_SHEET)
    assert "not applied" in capsys.readouterr().err


def test_sheet_distinguishes_identical_texts_by_directory():
    shutil.copy("songs/1835/song.txt", "songs/1902/song.txt")
    shutil.copy("songs/1835/song.txt", "songs/copy.txt")
    assert find_corrected_files("songs", correct_first_song("songs")) == ["songs/1835/song.txt"]


def test_decision_follows_an_edited_file_and_not_its_unchanged_copy():
    sheet, path = correct_first_song("songs"), Path("songs/1835/song.txt")
    shutil.copy(path, "songs/1902/song.txt")
    path.write_text(path.read_text() + "uusi rivi\n")
    assert find_corrected_files(Path("songs").absolute(), sheet) == ["songs/1835/song.txt"]


def test_decision_follows_a_renamed_file():
    sheet = correct_first_song("songs")
    Path("songs/1835/song.txt").rename("songs/laulu.txt")
    assert find_corrected_files("songs", sheet) == ["songs/laulu.txt"]


def test_conllu_has_distinct_documents_and_sentence_ids():
    mouvance.lemmatize_file("songs", "a.conllu", "any")
    assert re.findall(r"id = (.*)", Path("a.conllu").read_text()) == [
        "songs/1835/song",
        "songs_1835_song.1",
        "songs/1902/song",
        "songs_1902_song.1",
    ]
