"""Numerals are compared by their values."""

import pytest

from mouvance.collation.word_pairs import align_words
from mouvance.kernels.numerals import clean_verses_with_numbers, parse_roman_numeral


def test_cleaning_keeps_numbers_as_words():
    texts = ["He lived 1,300 years.", "(2.5)", "ni3t, 30; 7", "No number!", ""]
    expected = ["he lived 1300 years", "2.5", "ni3t 30 7", "no number", ""]
    assert clean_verses_with_numbers(texts) == expected


@pytest.mark.parametrize(
    ("word", "expected"),
    [("iij", 3), ("iiii", 4), ("iv", 4), ("uii", 7), ("mccxl", 1240), ("ill", None), ("", None)],
)
def test_roman_numerals_are_parsed_as_scribes_write_them(word, expected):
    assert parse_roman_numeral(word) == expected


def test_line_comparison_shows_numbers():
    alignment = align_words("he lived 30 years", "he lived 300 years")
    assert (alignment.a[2], alignment.b[2]) == ("30", "300")
    assert alignment.similarity[2, 2] < 1
    assert align_words("iii sons", "ii sons").similarity[0, 0] < 1


def test_line_comparison_shows_words_without_case_folding():
    alignment = align_words("Ὁ λόγος—τῷ θεῷ, 30", "Straße")
    assert (alignment.a, alignment.b) == (["ὁ", "λόγος", "τῷ", "θεῷ", "30"], ["straße"])
