"""Sort n-gram count vectors and list their features, for the kernel in tiles.py."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ..jit import kernel
from ..lanes import WORDS_PER_VECTOR, count_trailing_zeros
from ..ragged import compute_offsets

FEATURES_PER_GROUP = 8  # The features that one step adds to the counters.
ROUNDING_TOLERANCE = 1e-4  # The limit is loosened by this fraction, so rounding loses no pair.
FEATURE_ROW_COUNT = 1024  # The first rows of a tile's bit table, which are the features.
PADDING_ROW = FEATURE_ROW_COUNT  # All zeros: no lane has a miss.


class SortedVerses(NamedTuple):
    """Verse vectors, sorted into runs of equal norm and feature count, which have equal limits.

    Attributes:
        ids: Each verse's row in the unsorted matrix, shape [verse_count].
        indptr: The CSR row offsets, shape [verse_count + 1].
        indices: The CSR column indices, which identify n-grams.
        data: The CSR values, which are the n-grams' weights.
        squared_norms: Each verse's squared norm, shape [verse_count].
        feature_counts: Each verse's number of features, shape [verse_count].
        run_ends: The index after the last verse of each verse's run, shape [verse_count].
        feature_starts: Each verse's offset in `features`, shape [verse_count + 1].
        features: Each verse's rows of the bit table, rarest first, padded to whole groups.
    """

    ids: np.ndarray
    indptr: np.ndarray
    indices: np.ndarray
    data: np.ndarray
    squared_norms: np.ndarray
    feature_counts: np.ndarray
    run_ends: np.ndarray
    feature_starts: np.ndarray
    features: np.ndarray


def assign_feature_rows(vectors: csr_array, max_repeats: int) -> np.ndarray:
    """Return each feature's row in a tile's bit table, shape [dim, max_repeats].

    The most frequent features have the highest rows. Rare features share rows, which can only
    undercount misses, and so loses no pair.
    """
    frequencies = np.zeros((vectors.shape[1], max_repeats), np.int64)
    ngrams, counts = vectors.indices, vectors.data
    for repeat in range(max_repeats):
        frequencies[:, repeat] = np.bincount(ngrams, minlength=len(frequencies))
        repeated_entries = np.flatnonzero(counts > repeat + 1)
        ngrams, counts = ngrams[repeated_entries], counts[repeated_entries]
    ranks = np.argsort(np.argsort(-frequencies.ravel(), kind="stable"))
    unshared_count = FEATURE_ROW_COUNT // 2
    ranks = np.where(ranks < unshared_count, ranks, unshared_count + ranks % unshared_count)
    return (FEATURE_ROW_COUNT - 1 - ranks).reshape(frequencies.shape)


def sort_verses(vectors: csr_array, feature_rows: np.ndarray) -> SortedVerses:
    """Sort the non-zero rows of `vectors` by norm and feature count, and list their features."""
    ids = np.flatnonzero(np.diff(vectors.indptr))
    row_starts = vectors.indptr[ids]
    squared_norms = np.add.reduceat(np.square(vectors.data, dtype=np.float64), row_starts)
    max_repeats = feature_rows.shape[1]
    feature_counts = np.add.reduceat(np.minimum(vectors.data, max_repeats), row_starts)
    feature_counts = feature_counts.astype(np.int64)
    # Quantize, because the sqrt weighting leaves rounding errors in squared norms that are equal.
    norm_keys = np.rint(np.log(squared_norms) * 4 / ROUNDING_TOLERANCE).astype(np.int64)
    run_keys = norm_keys << 32 | feature_counts
    order = np.argsort(run_keys, kind="stable")  # A tile of similar norms is rejected sooner.
    run_ends = np.searchsorted(run_keys[order], run_keys[order], "right")
    ids, squared_norms, feature_counts = ids[order], squared_norms[order], feature_counts[order]

    sorted_vectors = vectors[ids]
    indptr = sorted_vectors.indptr.astype(np.uint64)
    indices = sorted_vectors.indices.astype(np.uint32)
    data = sorted_vectors.data.astype(np.float32, copy=False)
    group_counts = -(-np.minimum(feature_counts, FEATURE_ROW_COUNT) // FEATURES_PER_GROUP)
    feature_starts = compute_offsets(group_counts * FEATURES_PER_GROUP, np.int64)
    features = np.full(feature_starts[-1], PADDING_ROW, np.uint16)
    bitset = np.zeros(WORDS_PER_VECTOR, np.uint64)
    _list_features(indptr, indices, data, feature_rows, feature_starts, features, bitset)
    return SortedVerses(
        ids, indptr, indices, data, squared_norms, feature_counts, run_ends, feature_starts,
        features,
    )  # fmt: skip


@kernel
def _list_features(
    indptr: np.ndarray,
    indices: np.ndarray,
    data: np.ndarray,
    feature_rows: np.ndarray,
    feature_starts: np.ndarray,
    features: np.ndarray,
    bitset: np.ndarray,
) -> None:
    """Write each verse's distinct feature rows to `features`, ascending, and so rarest first.

    `indptr`, `indices`, `data`, `feature_starts` and `features` are as in `SortedVerses`.
    `feature_rows` has shape [dim, max_repeats]. `bitset` is a zeroed buffer with a bit a row.
    """
    for verse in range(len(feature_starts) - 1):
        for entry in range(indptr[verse], indptr[verse + 1]):
            for repeat in range(min(int(data[entry]), feature_rows.shape[1])):
                row = feature_rows[indices[entry], repeat]
                bitset[row >> 6] |= np.uint64(1) << np.uint64(row & 63)
        cursor = feature_starts[verse]
        for word in range(len(bitset)):
            while bitset[word]:
                features[cursor] = 64 * word + count_trailing_zeros(bitset[word])
                bitset[word] &= bitset[word] - np.uint64(1)
                cursor += 1
