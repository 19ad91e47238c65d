"""Spelling similarity of words: their longest common subsequence, with a common-prefix bonus."""

from collections.abc import Sequence

import numpy as np

from .jit import allocation_free_kernel, kernel
from .lanes import count_bits
from .numerals import fold_word
from .packed import PackedTexts, pack_texts

# After the common prefix, only this many letters are compared. The rest count as unmatched.
MAX_COMPARED_LETTERS = 63
# Each letter of the common prefix, up to MAX_PREFIX_LETTERS, removes this fraction of the distance.
PREFIX_BONUS = 0.1
MAX_PREFIX_LETTERS = 4


def compute_word_similarities(row_words: Sequence[str], column_words: Sequence[str]) -> np.ndarray:
    """Return the cleaned words' similarities from 0 to 1, shape [row_count, column_count]."""
    words = pack_texts([fold_word(word) for word in (*row_words, *column_words)])
    similarities = np.empty((len(row_words), len(column_words)), np.float32)
    _fill_similarities(words, similarities)
    return similarities


@allocation_free_kernel
def compute_spelling_similarity(
    letters: np.ndarray, a_start: int, a_end: int, b_start: int, b_end: int
) -> float:
    """Return the similarity, from 0 to 1, of two slices of the folded code points `letters`."""
    a_length, b_length = a_end - a_start, b_end - b_start
    prefix_length = 0
    while prefix_length < min(a_length, b_length) and (
        letters[np.uint64(a_start + prefix_length)] == letters[np.uint64(b_start + prefix_length)]
    ):
        prefix_length += 1
    if prefix_length == a_length == b_length:
        return 1.0
    # Bit-parallel longest common subsequence: a matrix row is one machine word, whose zero bits
    # mark the columns at which the subsequence grows.
    row_bits = -1
    b_stop = min(b_end, b_start + prefix_length + MAX_COMPARED_LETTERS)
    for j in range(np.uint64(b_start + prefix_length), np.uint64(b_stop)):
        match_bits, bit = 0, 1
        i = np.uint64(a_start + prefix_length)
        while i < np.uint64(a_end) and bit > 0:
            match_bits |= bit * (letters[i] == letters[j])
            bit <<= 1
            i += np.uint64(1)
        match_bits &= row_bits
        row_bits = (row_bits + match_bits) | (row_bits - match_bits)
    similarity = 2 * (prefix_length + count_bits(np.uint64(~row_bits))) / (a_length + b_length)
    return similarity + (1 - similarity) * PREFIX_BONUS * min(prefix_length, MAX_PREFIX_LETTERS)


@kernel
def _fill_similarities(words: PackedTexts, similarities: np.ndarray) -> None:
    """Fill `similarities`, shape [row_count, column_count]. `words` has the rows' words first."""
    letters, starts = words
    row_count, column_count = similarities.shape
    for i in range(row_count):
        for j in range(row_count, row_count + column_count):
            similarities[i, j - row_count] = compute_spelling_similarity(
                letters, starts[i], starts[i + 1], starts[j], starts[j + 1]
            )
