"""Convert cleaned verses to arrays of word IDs."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count, repeat
from typing import NamedTuple

import numpy as np

from ..kernels.ragged import compute_offsets

# Splitting a whole corpus into strings at once would take gigabytes.
_VERSES_PER_BATCH = 1 << 15


class TokenizedVerses(NamedTuple):
    """Verses as a ragged array of word IDs.

    Attributes:
        starts: Each verse's offset in `words`, shape [verse_count + 1].
        words: The word IDs of all verses, concatenated.
    """

    starts: np.ndarray
    words: np.ndarray


def tokenize_verses(texts: Sequence[str]) -> tuple[list[str], TokenizedVerses]:
    """Return the vocabulary of the cleaned `texts` by first occurrence, and the texts' word IDs."""
    word_ids: dict[str, int] = defaultdict(count().__next__)
    batches = [np.zeros(0, np.int32)]
    for start in range(0, len(texts), _VERSES_PER_BATCH):
        tokens = " ".join(texts[start : start + _VERSES_PER_BATCH]).split(" ")
        batches.append(np.fromiter(map(word_ids.__getitem__, tokens), np.int32, len(tokens)))
    space_counts = np.fromiter(map(str.count, texts, repeat(" ")), np.int64, len(texts))
    starts = compute_offsets(space_counts + 1, np.int64)
    return list(word_ids), TokenizedVerses(starts, np.concatenate(batches))
