"""Find the k-th best pair of each verse, and discard the pairs that rank lower.

A histogram of each verse's similarities locates the bin that contains its k-th pair. Only the pairs
in that bin are then gathered and ranked.
"""

from itertools import pairwise
from typing import Any

import numpy as np
from numba.extending import register_jitable

from ..jit import kernel
from ..pairs import Pairs
from ..prefetch import prefetch_element
from ..ragged import compute_offsets
from .chunks import PairChunks, count_partitions, process_chunks

_SORT_KEYS_PER_BATCH = 1 << 26
_MAX_BIN_COUNT = 128
_MIN_PAIRS_PER_BIN = 8  # On average, so that the histograms are smaller than the pairs.
_NO_BIN = 255
_DESCRIPTION = "Ranking neighbours"
_PAIRS_PER_BLOCK = 256


@register_jitable
def compute_sort_key(similarity_bits: Any, neighbour: Any) -> Any:
    """Return a key that increases with the similarity, and for ties decreases with `neighbour`.

    Positive floats have the same order as their bit patterns. Outside a kernel, which widens it,
    `similarity_bits` must have 64 bits.
    """
    return (similarity_bits << 32) - neighbour


def split_into_batches(key_counts: np.ndarray) -> list[np.ndarray]:
    """Split the indices of `key_counts` into batches whose sort keys fit in memory."""
    batch_ids = np.cumsum(key_counts) // _SORT_KEYS_PER_BATCH
    return np.split(np.arange(len(key_counts)), np.flatnonzero(np.diff(batch_ids)) + 1)


def count_degrees(chunks: PairChunks, is_self_search: bool, verse_count: int) -> np.ndarray:
    """Return the number of pairs that each verse ranks, shape [verse_count]."""
    degrees = np.zeros((count_partitions(chunks), verse_count), np.uint32)

    def count_chunk(partition: int, chunk: Pairs) -> None:
        for endpoints in chunk[: 1 + is_self_search]:
            _increment_counts(endpoints, degrees[partition])

    process_chunks(count_chunk, chunks, _DESCRIPTION)
    return degrees.sum(axis=0, dtype=np.int64)


def find_kth_keys(
    chunks: PairChunks,
    is_self_search: bool,
    verse_count: int,
    verses: np.ndarray,
    degrees: np.ndarray,
    k: int,
) -> np.ndarray:
    """Return the k-th largest sort key of each of `verses`, shape [len(verses)].

    Args:
        chunks: All pairs.
        is_self_search: Whether a pair is also ranked by its second verse.
        verse_count: The number of verses that rank pairs.
        verses: The indices of the verses that have more than `k` pairs.
        degrees: The number of pairs of each of `verses`.
        k: The rank to find, from 1.
    """
    bin_count = int(np.clip(degrees.mean() // _MIN_PAIRS_PER_BIN, 1, _MAX_BIN_COUNT))
    histogram_rows = np.full(verse_count, len(verses), np.uint32)  # The last row is ignored.
    histogram_rows[verses] = np.arange(len(verses))
    histograms = np.zeros((count_partitions(chunks), len(verses) + 1, bin_count), np.uint32)

    def count_chunk(partition: int, chunk: Pairs) -> None:
        for endpoints in chunk[: 1 + is_self_search]:
            _update_histograms(histogram_rows, endpoints, chunk.similarity, histograms[partition])

    def gather_chunk(partition: int, chunk: Pairs) -> None:
        _gather_sort_keys(chunk, is_self_search, bin_count, verse_bins, cursors[partition], keys)

    process_chunks(count_chunk, chunks, _DESCRIPTION)
    cumulative_counts = histograms[:, :-1].sum(axis=0, dtype=np.uint32)
    np.cumsum(cumulative_counts, axis=1, out=cumulative_counts)
    bins, rows = np.argmax(cumulative_counts >= k, axis=1), np.arange(len(verses))
    key_counts = histograms[:, rows, bins].astype(np.int64)  # [partition_count, len(verses)]
    ascending_ranks = cumulative_counts[rows, bins].astype(np.int64) - k  # Within the bin, from 0.

    kth_keys = np.empty(len(verses), np.int64)
    for batch in split_into_batches(key_counts.sum(axis=0)):
        batch_counts = key_counts[:, batch]
        starts = compute_offsets(batch_counts.sum(axis=0), np.int64)
        verse_bins = np.full(verse_count, _NO_BIN, np.uint8)
        verse_bins[verses[batch]] = bins[batch]
        cursors = np.empty((len(key_counts), verse_count), np.int64)
        cursors[:, verses[batch]] = starts[:-1] + np.cumsum(batch_counts, axis=0) - batch_counts
        keys = np.empty(starts[-1], np.int64)
        process_chunks(gather_chunk, chunks, _DESCRIPTION)
        for start, stop in pairwise(starts.tolist()):
            keys[start:stop].sort()
        kth_keys[batch] = keys[starts[:-1] + ascending_ranks[batch]]
    return kth_keys


def compact_pairs(pairs: Pairs, is_self_search: bool, min_keys: np.ndarray) -> Pairs:
    """Move the pairs whose sort key reaches a verse's minimum to the front, and return them.

    `min_keys` has shape [verse_count].
    """
    return pairs.select(slice(_compact_pairs(pairs, is_self_search, min_keys)))


@register_jitable
def _compute_bin(similarity: float, bin_count: int) -> int:
    """Return the bin of a positive `similarity`. Bin 0 has the highest values."""
    return max(0, bin_count - 1 - int(similarity * bin_count))


@kernel
def _increment_counts(indices: np.ndarray, counts: np.ndarray) -> None:
    for index in indices:
        counts[np.uint32(index)] += 1


@kernel
def _update_histograms(
    verse_rows: np.ndarray, verses: np.ndarray, similarities: np.ndarray, histograms: np.ndarray
) -> None:
    """Count `similarities[i]` in `histograms[verse_rows[verses[i]]]`, for each index i."""
    bin_count, counts = histograms.shape[1], histograms.ravel()
    indices = np.empty(_PAIRS_PER_BLOCK, np.uint64)
    # Separate loops let the CPU overlap the cache misses in both arrays.
    for start in range(0, len(verses), _PAIRS_PER_BLOCK):
        block_size = min(_PAIRS_PER_BLOCK, len(verses) - start)
        for i in range(block_size):
            pair = np.uint64(start + i)
            row_start = verse_rows[np.uint32(verses[pair])] * bin_count
            indices[i] = row_start + _compute_bin(similarities[pair], bin_count)
            prefetch_element(counts, indices[i])
        for i in range(block_size):
            counts[indices[i]] += 1


@kernel
def _gather_sort_keys(
    pairs: Pairs,
    is_self_search: bool,
    bin_count: int,
    verse_bins: np.ndarray,
    cursors: np.ndarray,
    keys: np.ndarray,
) -> None:
    """Write the sort keys of the pairs in each verse's bin to `keys`, grouped by verse.

    `verse_bins` holds each verse's bin or _NO_BIN, and `cursors` its next index in `keys`. Both
    have shape [verse_count].
    """
    similarity_bits = pairs.similarity.view(np.int32)
    for pair in range(len(similarity_bits)):
        verse, neighbour = np.uint32(pairs.first[pair]), np.uint32(pairs.second[pair])
        pair_bin = _compute_bin(pairs.similarity[pair], bin_count)
        for _ in range(1 + is_self_search):
            if verse_bins[verse] == pair_bin:
                keys[cursors[verse]] = compute_sort_key(similarity_bits[pair], neighbour)
                cursors[verse] += 1
            verse, neighbour = neighbour, verse


@kernel
def _compact_pairs(pairs: Pairs, is_self_search: bool, min_keys: np.ndarray) -> int:
    """Return the number of pairs that `compact_pairs` keeps. No loop branches on the data."""
    first, second, similarity_bits = pairs.first, pairs.second, pairs.similarity.view(np.int32)
    keep_mask = np.zeros(len(first), np.bool_)
    for _ in range(1 + is_self_search):
        for pair in range(len(first)):
            key = compute_sort_key(similarity_bits[pair], second[pair])
            keep_mask[pair] |= key >= min_keys[np.uint32(first[pair])]
        first, second = second, first
    pair_count = 0
    for column in (first, second, similarity_bits):
        pair_count = 0
        for pair in range(len(column)):
            column[np.uint64(pair_count)] = column[pair]
            pair_count += keep_mask[pair]
    return pair_count
