"""Numerals in witnesses. Two numerals are one reading only if they have the same value."""

import re
from collections.abc import Sequence

from ..data.cleaning import clean_verses, fold_spelling

# A whitespace-delimited token of digits, with the punctuation that touches it.
_NUMBER_TOKEN = re.compile(r"(?<!\S)[^\w\s]*(\d+(?:[.,:/-]\d+)*)[^\w\s]*(?!\S)")
_THOUSANDS_SEPARATOR = re.compile(r"[.,](?=\d{3}(?!\d))")
# Scribes write four units (iiii), a final j (iij), and u for v (uii).
_ROMAN_NUMERAL = re.compile(r"m{0,4}(c[md]|d?c{0,4})(x[cl]|l?x{0,4})(i[xv]|v?i{0,4})")
_ROMAN_LETTER_VARIANTS = str.maketrans("juy", "ivi")
_ROMAN_VALUES = {"i": 1, "v": 5, "x": 10, "l": 50, "c": 100, "d": 500, "m": 1000}


def clean_verses_with_numbers(texts: Sequence[str]) -> list[str]:
    """Return `clean_verses(texts)`, but with each number in digits kept as a word.

    >>> clean_verses_with_numbers(["He lived 1,300 years.", "(2.5)"])
    ['he lived 1300 years', '2.5']
    """
    cleaned_texts = clean_verses(texts)
    for index, text in enumerate(texts):
        if len(pieces := _NUMBER_TOKEN.split(text)) > 1:
            pieces[::2] = clean_verses(pieces[::2])
            pieces[1::2] = [_THOUSANDS_SEPARATOR.sub("", number) for number in pieces[1::2]]
            cleaned_texts[index] = " ".join(filter(None, pieces))
    return cleaned_texts


def parse_roman_numeral(word: str) -> int | None:
    """Return the value of the cleaned `word` as a Roman numeral, or None if it is not one.

    >>> parse_roman_numeral("xiiij"), parse_roman_numeral("xiv"), parse_roman_numeral("mild")
    (14, 14, None)
    """
    letters = word.translate(_ROMAN_LETTER_VARIANTS)
    if not letters or not _ROMAN_NUMERAL.fullmatch(letters):
        return None
    values = [_ROMAN_VALUES[letter] for letter in letters]
    return sum(
        -value if value < next_value else value
        for value, next_value in zip(values, [*values[1:], 0], strict=True)
    )


def fold_word(word: str) -> str:
    """Return `fold_spelling(word)`, but keep the repeated characters of a numeral.

    >>> fold_word("iij"), fold_word("300"), fold_word("good")
    ('iii', '300', 'kot')
    """
    if parse_roman_numeral(word) or any(map(str.isdigit, word)):
        return "".join(map(fold_spelling, word))
    return fold_spelling(word)
