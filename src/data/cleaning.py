"""Text normalization in three levels, each of which includes the previous one.

`normalize_typography` removes typographic variation, `clean_verse` also removes case and
punctuation, and `fold_spelling` merges the letters that scribes and dialects interchange.
"""

import html
import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

from .cells import format_cell

BRACKETS = "[](){}<>⌈⌉⟨⟩⟦⟧"
HYPHENS = "-‐‑⸗=¬"
# Punctuation that occurs inside words: V[äinämöi]nen, saa'ani, nurmi-lintu. Any other punctuation
# separates words.
WORD_INTERNAL_PUNCTUATION = f"{BRACKETS}{HYPHENS}*†'’‘ʼ´`|₍₎"

_ENTITY = re.compile(r"&(?:amp;)*#?\w{1,32};")
# Hebrew, Arabic and Syriac are written with or without their vowel signs.
_VOWEL_SIGN = re.compile(
    "[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\u0610-\u061a\u0640\u064b-\u0652"
    "\u0656-\u065f\u0670\u06d6-\u06dc\u06df-\u06e8\u06ea-\u06ed\u0730-\u074a]"
)
# Letter forms that NFKC does not map. U+0364, a superscript e, is the umlaut of early print.
_LETTER_VARIANTS = {"ꝛ": "r", "ꞅ": "s", "ꝺ": "d", "ꝼ": "f", "ꞇ": "t", "ٱ": "ا", "\u0364": "\u0308"}
_LINE_BREAK = re.compile(f"[{HYPHENS}]?\n")
_STANDALONE_NUMERAL = re.compile(r"\d(?<!\S\d)\d*(?!\S)")
_LETTER_FOLDS = dict(zip("bdgzcqvwjyðþŋøłđıɛǝəʒ", "ptkskkuuiittnoltieees", strict=True))
_LETTER_FOLDS |= {"æ": "ae", "œ": "oe", "x": "ks", "\u0653": "", "\u0654": "", "\u0655": ""}
_REPEATED_CHARACTER = re.compile(r"(.)(?=\1)")
_NON_FINAL_SIGMA = re.compile(r"ς(?=\S)")  # NFKC maps every lunate sigma to a final one.
_BATCH_SIZE = 20_000  # The number of verses that `clean_verses` translates as one array.


class _LazyTranslationTable(dict[int, str]):
    """A table for `str.translate` that computes and caches each entry on first use."""

    def __init__(self, map_character: Callable[[str], str]) -> None:
        self.map_character = map_character

    def __missing__(self, code_point: int) -> str:
        self[code_point] = self.map_character(chr(code_point))
        return self[code_point]


def _normalize_character(character: str) -> str:
    category = unicodedata.category(character)
    # The zero-width space, U+200B, is a format character but separates words.
    is_format_character = category == "Cf" and character != "\u200b"
    is_variation_selector = "\ufe00" <= character <= "\ufe0f"
    if is_format_character or is_variation_selector or character in BRACKETS or character == "¬":
        return ""
    if character in HYPHENS:
        return "-"
    if category[0] in "LM":
        return _LETTER_VARIANTS.get(character) or unicodedata.normalize("NFKC", character)
    return character


def _clean_character(character: str, convert_case: Callable[[str], str] = str.casefold) -> str:
    normalized = _normalize_character(character)
    category = unicodedata.category(character)
    if character in WORD_INTERNAL_PUNCTUATION or not normalized:
        return ""
    if category[0] in "LM":
        # A letter's normalized form may contain punctuation: ŀ gives "l·".
        components = _VOWEL_SIGN.sub("", convert_case(normalized))
        return "".join(part for part in components if unicodedata.category(part)[0] in "LM")
    # Digits can represent letters (ni3t), as can the private-use characters of medievalist fonts.
    return character if category in ("Nd", "Co") or character == "\n" else " "


def _fold_character(character: str) -> str:
    # Remove only modifier letters and the general combining diacritics. Other combining marks
    # carry meaning: in Indic scripts, for example, they are the vowels.
    components = unicodedata.normalize("NFD", character)
    return "".join(
        _LETTER_FOLDS.get(part, part) for part in components if not "ʰ" <= part <= "\u036f"
    )


_TYPOGRAPHY_TABLE = _LazyTranslationTable(_normalize_character)
_CLEANING_TABLE = _LazyTranslationTable(_clean_character)
_DISPLAY_TABLE = _LazyTranslationTable(partial(_clean_character, convert_case=str.lower))
_FOLDING_TABLE = _LazyTranslationTable(_fold_character)


def normalize_typography(word: str) -> str:
    """Return `word` without long s, ligatures, editorial brackets or an end-of-line break.

    >>> normalize_typography("Ih[mi]-\\nſen")
    'Ihmisen'
    """
    if (word.isascii() and word.isalpha()) or not any(map(str.isalpha, word)):
        return word
    return unicodedata.normalize("NFC", _LINE_BREAK.sub("", word).translate(_TYPOGRAPHY_TABLE))


def clean_verse(text: str) -> str:
    """Normalize a verse to the form in which verses are compared.

    Args:
        text: The reading text of the verse.

    Returns:
        The case-folded words in NFC, separated by single spaces, without standalone numerals,
        punctuation or brackets. A verse with no letters gives the empty string.

    Example:
        >>> clean_verse("5 Savu saar[ella] palaa,")
        'savu saarella palaa'
    """
    return _clean_with_table(_resolve_entities_and_dashes(text), _CLEANING_TABLE)


def clean_verse_for_display(text: str) -> str:
    """Return the words of `clean_verse(text)` in lower case, but without case folding.

    Case folding gives a key that is not valid spelling, such as "λόγοσ τῶι" or "strasse".

    >>> clean_verse_for_display("Ὁ λόγος τῷ θεῷ.")
    'ὁ λόγος τῷ θεῷ'
    """
    cleaned_text = _clean_with_table(_resolve_entities_and_dashes(text).lower(), _DISPLAY_TABLE)
    return _NON_FINAL_SIGMA.sub("σ", cleaned_text)


def restore_spelling(cleaned_verses: list[str], verses: Iterable[str]) -> list[str]:
    """Convert `cleaned_verses` for display, given the `verses` that they were cleaned from."""
    folded_verses = {verse for verse in verses if verse.casefold() != verse.lower()}
    # Sorting makes the choice between two spellings independent of the input order.
    display_texts = sorted(map(clean_verse_for_display, folded_verses))
    text_by_key = dict(zip(clean_verses(display_texts), display_texts, strict=True))
    return [text_by_key.get(key, key) for key in cleaned_verses] if text_by_key else cleaned_verses


def clean_verses(texts: Iterable[str]) -> list[str]:
    """Return `clean_verse` of each of `texts`, computed in batches for speed."""
    texts = texts if isinstance(texts, list) else to_strings(texts)
    cleaned_verses: list[str] = []
    for start in range(0, len(texts), _BATCH_SIZE):
        batch = texts[start : start + _BATCH_SIZE]
        joined_text = _resolve_entities_and_dashes("\n".join(batch))
        translated = _translate_vectorized(joined_text, _CLEANING_TABLE)
        lines = _STANDALONE_NUMERAL.sub("", translated).split("\n")
        if len(lines) == len(batch):
            cleaned_verses += map(_finalize_verse, lines)
        else:  # A verse contains a newline, so the batch cannot be split back into its verses.
            cleaned_verses += map(clean_verse, batch)
    return cleaned_verses


def fold_spelling(cleaned_text: str) -> str:
    """Merge the spellings that scribes and dialects of many languages interchange.

    `cleaned_text` is a word or verse from `clean_verse`. Accents are removed, and voicing pairs
    (b/p, d/t, g/k, z/s), c/k/q, i/j/y, u/v/w and doubled letters are merged.
    """
    return _REPEATED_CHARACTER.sub("", cleaned_text.translate(_FOLDING_TABLE))


def replace_no_break_spaces(text: str) -> str:
    """Replace the no-break spaces of text that was copied from a web page or a word processor."""
    return text.replace("\xa0", " ").replace("\u202f", " ")


def to_strings(values: Iterable[object]) -> list[str]:
    """Convert a column, such as a pandas Series, to strings. A missing value gives ""."""
    return [value if isinstance(value, str) else format_cell(value) for value in values]


def to_code_points(text: str) -> np.ndarray:
    """Return the code points of `text` as a read-only uint32 array of shape [len(text)]."""
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def _clean_with_table(text: str, table: _LazyTranslationTable) -> str:
    return _finalize_verse(_STANDALONE_NUMERAL.sub("", text.translate(table)))


def _resolve_entities_and_dashes(text: str) -> str:
    """Decode HTML entities left by a file conversion, and replace the dash "--" with a space."""
    return (_ENTITY.sub(_resolve_entity, text) if "&" in text else text).replace("--", " ")


def _resolve_entity(match: re.Match[str]) -> str:
    """Decode an entity, even if it was escaped repeatedly, as in "&amp;auml;"."""
    return html.unescape(match[0].replace("amp;", "")) if match[0] != "&amp;" else "&"


def _finalize_verse(text: str) -> str:
    """Collapse whitespace and normalize to NFC. Return "" if `text` has no letters."""
    text = unicodedata.normalize("NFC", " ".join(text.split()))
    return text if text[:1].isalpha() or any(map(str.isalpha, text)) else ""


def _translate_vectorized(text: str, table: _LazyTranslationTable) -> str:
    """Return `text.translate(table)` using NumPy, because `str.translate` is slow outside ASCII."""
    code_points = to_code_points(text)
    counts = np.bincount(code_points)
    lookup = np.zeros(len(counts), np.uint32)  # An entry of 0 deletes the character.
    multi_character_replacements = {}
    for code_point in np.flatnonzero(counts).tolist():
        replacement = table[code_point]
        if len(replacement) > 1:
            multi_character_replacements[code_point] = replacement
            lookup[code_point] = code_point
        elif replacement:
            lookup[code_point] = ord(replacement)
    code_points = lookup[code_points]
    text = code_points[code_points > 0].tobytes().decode("utf-32-le")
    for code_point, replacement in multi_character_replacements.items():
        text = text.replace(chr(code_point), replacement)
    return text
