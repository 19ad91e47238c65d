"""Scores one word against many words of the index.

It is a separate module so that only fuzzy queries import Numba.
"""

import numpy as np
from numba import njit

from ...data.cleaning import fold_spelling, to_code_points
from ...kernels.lanes import count_bits
from ...kernels.spelling import MAX_PREFIX_LETTERS, PREFIX_BONUS, compute_spelling_similarity
from ..vocabulary import SearchableVocabulary

# A word over this many times as long as the query word scores below any useful `min_score`.
_MAX_LENGTH_RATIO = 3


def score_spellings(
    vocabulary: SearchableVocabulary, word: str, candidates: np.ndarray, min_score: float
) -> np.ndarray:
    """Return the similarity of `word` to each of the vocabulary's words numbered in `candidates`.

    A score is 0 if it is below `min_score` or if the folded words start with different letters.
    """
    query = to_code_points(fold_spelling(word))
    letters, starts = vocabulary.fold_letters
    scores = np.zeros(len(candidates), np.float32)
    if len(query):
        buffer = np.concatenate((query, np.zeros(_MAX_LENGTH_RATIO * len(query), np.uint32)))
        bitsets = vocabulary.letter_bitsets
        _fill_scores(buffer, len(query), letters, starts, bitsets, candidates, min_score, scores)
    return scores


@njit(cache=True, nogil=True)
def _fill_scores(
    buffer: np.ndarray,
    query_length: int,
    letters: np.ndarray,
    starts: np.ndarray,
    bitsets: np.ndarray,
    candidates: np.ndarray,
    min_score: float,
    scores: np.ndarray,
) -> None:
    """Fill `scores`. `buffer` starts with the query, and each candidate is copied in after it."""
    query_bitset = 0
    for letter in buffer[:query_length]:
        query_bitset |= 1 << (letter & 63)
    for i, candidate in enumerate(candidates):
        start, length = starts[candidate], starts[candidate + 1] - starts[candidate]
        total_length = query_length + length
        if not length or letters[start] != buffer[0] or total_length > len(buffer):
            continue
        # An upper bound rules out most candidates: a letter that only one word has is not common.
        common_count = min(
            length - count_bits(np.uint64(bitsets[candidate] & ~query_bitset)),
            query_length - count_bits(np.uint64(query_bitset & ~bitsets[candidate])),
        )
        prefix_length, max_prefix_length = 1, min(length, query_length, MAX_PREFIX_LETTERS)
        while (
            prefix_length < max_prefix_length
            and letters[start + prefix_length] == buffer[prefix_length]
        ):
            prefix_length += 1
        overlap = 2 * common_count / total_length
        if overlap + (1 - overlap) * PREFIX_BONUS * prefix_length >= min_score:
            for offset in range(length):
                buffer[query_length + offset] = letters[start + offset]
            score = compute_spelling_similarity(
                buffer, np.int64(0), query_length, query_length, total_length
            )
            scores[i] = score if score >= min_score else 0
