"""The running text that the recipe labels: the dictionary's quotations and the Bible of 1776."""

from collections.abc import Iterable, Mapping, Sequence
from random import Random
from typing import NamedTuple

from ....data.tokens import tokenize
from .bibles import VerseReference
from .sources import Quotation

DICTIONARY, BIBLE = "dictionary", "bible"
# The gold standard's four development decades are too small to calibrate on by themselves.
HELD_OUT_QUOTATION_FRACTION = 0.08


class Passage(NamedTuple):
    forms: Sequence[str]
    modern_forms: Sequence[str] = ()  # A parallel version in modern Finnish, if there is one.
    id: str = ""  # The key in corrections.txt and homograph_labels.txt.
    source: str = ""
    is_held_out: bool = False  # For calibration.


def build_quotation_passages(quotations: Iterable[Quotation]) -> list[Passage]:
    """Return `quotations`, holding out the same ones as the experiment's initial network did."""
    rng = Random(0)
    return [
        Passage(forms, (), quotation_id, DICTIONARY, rng.random() < HELD_OUT_QUOTATION_FRACTION)
        for quotation_id, forms, _, _ in quotations
    ]


def build_verse_passages(
    old_bible: Mapping[VerseReference, str], modern_bible: Mapping[VerseReference, str]
) -> list[Passage]:
    """Return the verses of `old_bible`. An ID is the verse's reference, joined with periods."""
    return [
        Passage(
            tokenize(text),
            tokenize(modern_bible.get(reference, "")),
            ".".join(map(str, reference)),
            BIBLE,
        )
        for reference, text in old_bible.items()
    ]
