"""Selecting pairs of verses by their position in the poems.

`verse_ids` and `poem_ids` have one element for each line of the corpus, in order: the index of its
text among the distinct verses, and the index of its poem.
"""

from collections.abc import Sequence

import numpy as np

from ...kernels.pairs import Pairs
from .examples import pack_keys
from .slots import deduplicate_rows

# All pairs of verses with the same context would be too many. Each shuffle pairs a verse with two.
_SHUFFLE_COUNT = 6
_ADJACENT_LINE_OFFSETS = (1, 2, 3)  # Poetic parallelism extends over a few lines.


def pair_same_context_verses(
    verse_ids: np.ndarray, poem_ids: np.ndarray, cluster_ids: np.ndarray, rng: np.random.Generator
) -> Pairs:
    """Sample pairs of verses from different poems that have the same context.

    A line's context is the clusters of the lines before and after it.
    """
    inner_lines = 1 + np.flatnonzero(poem_ids[:-2] == poem_ids[2:])
    contexts = pack_keys(
        cluster_ids[verse_ids[inner_lines - 1]], cluster_ids[verse_ids[inner_lines + 1]]
    )
    first_parts, second_parts = [], []
    for _ in range(_SHUFFLE_COUNT):
        order = np.lexsort((rng.random(len(inner_lines)), contexts))
        first_lines, second_lines = inner_lines[order[:-1]], inner_lines[order[1:]]
        has_same_context = np.diff(contexts[order]) == 0
        keep_mask = has_same_context & (poem_ids[first_lines] != poem_ids[second_lines])
        first_parts.append(verse_ids[first_lines[keep_mask]])
        second_parts.append(verse_ids[second_lines[keep_mask]])
    return _merge_pairs(first_parts, second_parts)


def pair_adjacent_verses(verse_ids: np.ndarray, poem_ids: np.ndarray) -> Pairs:
    """Return the pairs of verses that occur within a few lines of each other in one poem."""
    first_parts, second_parts = [], []
    for offset in _ADJACENT_LINE_OFFSETS:
        lines = np.flatnonzero(poem_ids[:-offset] == poem_ids[offset:])
        first_parts.append(verse_ids[lines])
        second_parts.append(verse_ids[lines + offset])
    return _merge_pairs(first_parts, second_parts)


def _merge_pairs(first_parts: Sequence[np.ndarray], second_parts: Sequence[np.ndarray]) -> Pairs:
    """Concatenate the parts, and remove duplicate pairs and pairs of a verse with itself."""
    first, second = np.concatenate(first_parts), np.concatenate(second_parts)
    keep_mask = first != second
    first, second = deduplicate_rows(
        np.minimum(first, second)[keep_mask], np.maximum(first, second)[keep_mask]
    )
    return Pairs(first, second, np.zeros(len(first), np.float32))
