"""Reduce a corpus to its distinct cleaned verses, which are the input of search and clustering."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ..data.cleaning import clean_verses
from ..data.documents import VERSE, Poem


class DistinctVerses(NamedTuple):
    """A corpus's distinct cleaned verses, and their relation to the input verses.

    Attributes:
        texts: The distinct cleaned verses, sorted so that no result depends on the input order.
        occurrences: The number of input verses with each text, shape [text_count].
        positions: Each input verse's index in `texts`, or -1 if it has no letters.
    """

    texts: list[str]
    occurrences: np.ndarray
    positions: np.ndarray


def extract_verse_texts(poems: Iterable[Poem]) -> list[str]:
    return [line.text for poem in poems for line in poem.lines if line.kind == VERSE]


def deduplicate_verses(verses: Sequence[str]) -> DistinctVerses:
    text_ids = {"": 0}  # The empty text sorts first, and so gets the index -1.
    verse_text_ids = np.array(
        [text_ids.setdefault(text, len(text_ids)) for text in clean_verses(verses)], np.intp
    )
    texts = list(text_ids)
    order = sorted(range(len(texts)), key=texts.__getitem__)
    sorted_indices = np.empty(len(texts), np.int32)
    sorted_indices[order] = np.arange(-1, len(texts) - 1)
    positions = sorted_indices[verse_text_ids]
    occurrences = np.bincount(positions + 1, minlength=len(texts))[1:]
    return DistinctVerses([texts[index] for index in order[1:]], occurrences, positions)
