"""Compute the exact cosines of the candidate pairs that the kernel in tiles.py finds.

Candidates are verified for a batch of streamed verses at a time, so that the vectors of later
verses can be prefetched. Small integer counts are multiplied as dense rows of bytes, with SIMD
instructions. Other weights are multiplied entry by entry, in double precision.
"""

from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from ..jit import allocation_free_kernel
from ..lanes import (
    BYTES_PER_BLOCK,
    LANE_COUNT,
    WORDS_PER_VECTOR,
    count_trailing_zeros,
    multiply_byte_rows,
)
from ..pairs import Pairs
from ..prefetch import prefetch_element
from .sorted_verses import SortedVerses

VERSES_PER_BATCH = 128
_MAX_BYTE_DIM = 1024  # Longer rows are slower to multiply than their few non-zero entries.
_MAX_INDIVIDUAL_CANDIDATES = 48  # With more, computing all of a tile's dot products is faster.
_PREFETCH_DISTANCE = 4  # In verses.
_ENTRIES_PER_CACHE_LINE = 16


class Verifier(NamedTuple):
    """The vectors of a tile's verses, and one thread's buffers.

    Attributes:
        ids: Each lane's row in the unsorted matrix.
        start: The index of the tile's first verse in the sorted order.
        is_self_search: Whether the streamed verses include the tile's own. Then only pairs whose
            streamed verse comes first in the sorted order are reported.
        norms: Each lane's norm, shape [LANE_COUNT].
        byte_rows: Each lane's vector, and a last row that is a zeroed buffer for a streamed verse.
            It is empty if `dense_weights` is used instead.
        dense_weights: The vectors as columns, with a row for each n-gram that occurs in the tile.
            Row 0 is all zeros.
        ngram_rows: Each n-gram's row in `dense_weights`, or 0 if it is absent, shape [dim].
        verses: The streamed verses of the batch, shape [VERSES_PER_BATCH].
        candidate_counts: Each of these verses' number of candidates, shape [VERSES_PER_BATCH].
        rejected_lanes: A bit for each verse and lane, which is 0 for a candidate, uint64
            [VERSES_PER_BATCH, WORDS_PER_VECTOR].
        lanes: A buffer for one verse's candidates, shape [LANE_COUNT].
        dot_products: A buffer for each lane's dot product, shape [LANE_COUNT].
    """

    ids: np.ndarray
    start: int
    is_self_search: bool
    norms: np.ndarray
    byte_rows: np.ndarray
    dense_weights: np.ndarray
    ngram_rows: np.ndarray
    verses: np.ndarray
    candidate_counts: np.ndarray
    rejected_lanes: np.ndarray
    lanes: np.ndarray
    dot_products: np.ndarray


def build_verifier(
    verses: SortedVerses, start: int, dim: int, has_byte_weights: bool, is_self_search: bool
) -> Verifier:
    """Return the verifier of the LANE_COUNT verses from index `start`, or of all that remain.

    `has_byte_weights` is whether all weights, also of the streamed verses, are integers below 256.
    """
    stop = min(start + LANE_COUNT, len(verses.ids))
    row_starts = verses.indptr[start : stop + 1].astype(np.int64)
    entries = slice(row_starts[0], row_starts[-1])
    ngrams = verses.indices[entries].astype(np.intp)
    lanes = np.repeat(np.arange(stop - start), np.diff(row_starts))
    present_mask = np.bincount(ngrams, minlength=dim) > 0
    ngram_rows = (np.cumsum(present_mask) * present_mask).astype(np.uint32)
    byte_rows, dense_weights = np.zeros((0, 0), np.uint8), np.zeros((0, 0), np.float32)
    if has_byte_weights and dim <= _MAX_BYTE_DIM:
        byte_rows = np.zeros((LANE_COUNT + 1, dim + -dim % BYTES_PER_BLOCK), np.uint8)
        byte_rows[lanes, ngrams] = verses.data[entries]
    else:
        # The rows are padded, because rows of exactly 4 KB would map a column to one cache set.
        dense_weights = np.zeros((present_mask.sum() + 1, LANE_COUNT + 16), np.float32)
        dense_weights[ngram_rows[ngrams], lanes] = verses.data[entries]
    return Verifier(
        ids=verses.ids[start:stop],
        start=start,
        is_self_search=is_self_search,
        norms=np.sqrt(verses.squared_norms[start:stop]),
        byte_rows=byte_rows,
        dense_weights=dense_weights,
        ngram_rows=ngram_rows,
        verses=np.zeros(VERSES_PER_BATCH, np.uint32),
        candidate_counts=np.zeros(VERSES_PER_BATCH, np.uint32),
        rejected_lanes=np.zeros((VERSES_PER_BATCH, WORDS_PER_VECTOR), np.uint64),
        lanes=np.zeros(LANE_COUNT, np.uint32),
        dot_products=np.zeros(LANE_COUNT),
    )


@allocation_free_kernel(error_model="numpy")
def verify_candidates(
    verifier: Verifier,
    streamed: SortedVerses,
    verse_count: int,
    alpha: float,
    pair_buffer: Pairs,
    pair_count: int,
) -> int:
    """Append the candidates of the first `verse_count` verses whose cosine is above `alpha`.

    `pair_buffer` holds `pair_count` pairs, and has room for all candidates. Return the new count.
    """
    is_self_search = verifier.is_self_search
    for row in range(verse_count):
        _prefetch_verses(verifier.verses, row, streamed)
        verse, lanes = verifier.verses[row], verifier.lanes[: verifier.candidate_counts[row]]
        _list_candidates(verifier.rejected_lanes[row], lanes)
        entries = slice(streamed.indptr[verse], streamed.indptr[verse + 1])
        if len(verifier.byte_rows):
            _multiply_bytes(verifier, streamed.indices[entries], streamed.data[entries], lanes)
        else:
            _multiply_floats(verifier, streamed.indices[entries], streamed.data[entries], lanes)
        norm, second = np.sqrt(streamed.squared_norms[verse]), streamed.ids[verse]
        min_lane = verse + 1 - verifier.start if is_self_search else 0
        # Every candidate is written, because a branch on its cosine would be unpredictable.
        for lane in lanes:
            cosine = np.float32(verifier.dot_products[lane] / (norm * verifier.norms[lane]))
            first, pair = verifier.ids[lane], np.uint64(pair_count)
            pair_buffer.first[pair] = min(first, second) if is_self_search else first
            pair_buffer.second[pair] = max(first, second) if is_self_search else second
            pair_buffer.similarity[pair] = cosine
            pair_count += (cosine > np.float32(alpha)) & (lane >= min_lane)
    return pair_count


@register_jitable(forceinline=True, _nrt=False)
def _prefetch_verses(verses: np.ndarray, row: int, streamed: SortedVerses) -> None:
    """Prefetch the entries of a verse after `verses[row]`, and the offset of a still later one."""
    prefetch_element(streamed.indptr, verses[(row + 2 * _PREFETCH_DISTANCE) % VERSES_PER_BATCH])
    verse = verses[(row + _PREFETCH_DISTANCE) % VERSES_PER_BATCH]
    prefetch_element(streamed.ids, verse)
    prefetch_element(streamed.squared_norms, verse)
    for line in range(3):
        entry = np.int64(streamed.indptr[verse]) + line * _ENTRIES_PER_CACHE_LINE
        prefetch_element(streamed.indices, entry)
        prefetch_element(streamed.data, entry)


@register_jitable(forceinline=True, _nrt=False)
def _list_candidates(rejected_lanes: np.ndarray, lanes: np.ndarray) -> None:
    """Fill `lanes` with the indices of the 0 bits in `rejected_lanes`, and set those bits."""
    word_mask = np.uint64(0)  # A bit for each word that has a candidate.
    for word in range(WORDS_PER_VECTOR):
        word_mask |= np.uint64(~rejected_lanes[word] != 0) << np.uint64(word)
    for i in range(len(lanes)):
        word = count_trailing_zeros(word_mask)
        bits = rejected_lanes[word]
        lanes[i] = 64 * word + count_trailing_zeros(~bits)
        rejected_lanes[word] = bits = bits | bits + np.uint64(1)
        word_mask &= word_mask - np.uint64(~bits == 0)


@register_jitable(forceinline=True, _nrt=False)
def _multiply_bytes(
    verifier: Verifier, ngrams: np.ndarray, weights: np.ndarray, lanes: np.ndarray
) -> None:
    """Set the dot products of `lanes` with the sparse vector of `ngrams` and `weights`."""
    rows = verifier.byte_rows
    for entry in range(len(ngrams)):
        rows[LANE_COUNT, ngrams[entry]] = weights[entry]
    for lane in lanes:
        verifier.dot_products[lane] = multiply_byte_rows(rows, lane, LANE_COUNT)
    for ngram in ngrams:
        rows[LANE_COUNT, ngram] = 0


@register_jitable(forceinline=True, _nrt=False)
def _multiply_floats(
    verifier: Verifier, ngrams: np.ndarray, weights: np.ndarray, lanes: np.ndarray
) -> None:
    """Set the dot products as `_multiply_bytes` does, but from `verifier.dense_weights`."""
    dot_products, dense_weights = verifier.dot_products, verifier.dense_weights
    if len(lanes) > _MAX_INDIVIDUAL_CANDIDATES:
        for lane in range(LANE_COUNT):
            dot_products[lane] = 0
        for entry in range(len(ngrams)):
            weight, row = np.float64(weights[entry]), verifier.ngram_rows[ngrams[entry]]
            for lane in range(LANE_COUNT):
                dot_products[lane] += weight * dense_weights[row, lane]
        return
    for lane in lanes:
        dot_product = 0.0
        for entry in range(len(ngrams)):
            row = verifier.ngram_rows[ngrams[entry]]
            dot_product += np.float64(weights[entry]) * dense_weights[row, lane]
        dot_products[lane] = dot_product
