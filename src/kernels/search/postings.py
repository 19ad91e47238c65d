"""Approximate top-k search on sparse rows in linear time, by the posting lists of rare features."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ..jit import allocation_free_kernel, select_implementation
from ..pairs import Pairs
from ..threads import run_in_threads

_ROWS_PER_BATCH = 2000
_PAIRS_PER_BATCH = 1 << 18
_MAX_INTERPRETED_PRODUCTS = 200_000
_BIN_COUNT = 256


class _CsrArrays(NamedTuple):
    """The arrays of a CSR matrix. Unsigned indices avoid Numba's check for negative ones.

    Attributes:
        starts: Each row's first entry, shape [row_count + 1].
        columns: Each entry's column, shape [entry_count].
        values: Each entry's value, shape [entry_count].
    """

    starts: np.ndarray
    columns: np.ndarray
    values: np.ndarray

    @classmethod
    def from_matrix(cls, matrix: csr_array) -> _CsrArrays:
        columns = matrix.indices.astype(np.int32, copy=False).view(np.uint32)
        values = matrix.data.astype(np.float32, copy=False)
        return cls(matrix.indptr.astype(np.uint32), columns, values)


def find_similar_rows(matrix: csr_array, k: int, max_postings: int) -> Pairs:
    """Pair each unit-length row with approximately the `k` rows of the highest dot product.

    Each row reads at most `max_postings` entries of the posting lists, rarest feature first,
    whatever the number of rows. Ties go to the rows that it reaches first. The returned
    similarities are 0; `compute_row_products` gives the exact ones.
    """
    row_count, feature_count = matrix.shape
    rarest_first = np.argsort(np.bincount(matrix.indices, minlength=feature_count), kind="stable")
    transposed = matrix[:, rarest_first].T.tocsr()
    product_count = int(np.square(np.diff(transposed.indptr), dtype=np.float64).sum())
    rows = _CsrArrays.from_matrix(transposed.T.tocsr())
    postings = _CsrArrays.from_matrix(transposed)
    fill_top_rows = select_implementation(_fill_top_rows, product_count, _MAX_INTERPRETED_PRODUCTS)
    neighbours = np.full((row_count, k), -1, np.int32)

    def search_batch(start: int) -> None:
        stop = min(start + _ROWS_PER_BATCH, row_count)
        scores, candidates = np.zeros(row_count, np.float32), np.zeros(row_count + 1, np.uint32)
        histogram = np.zeros(_BIN_COUNT, np.int64)
        fill_top_rows(
            rows, postings, start, stop, max_postings, scores, candidates, histogram, neighbours
        )

    run_in_threads(search_batch, range(0, row_count, _ROWS_PER_BATCH), "Comparing poems")
    first = np.repeat(np.arange(row_count, dtype=np.int32), (neighbours >= 0).sum(axis=1))
    return Pairs(first, neighbours[neighbours >= 0], np.zeros(len(first), np.float32))


def compute_row_products(matrix: csr_array, pairs: Pairs) -> np.ndarray:
    """Return the dot product of each pair of rows. This is fastest if `pairs.first` is sorted."""
    rows, products = _CsrArrays.from_matrix(matrix), np.zeros(pairs.size, np.float32)
    product_count = pairs.size * matrix.nnz // max(1, matrix.shape[0])
    fill_products = select_implementation(_fill_products, product_count, _MAX_INTERPRETED_PRODUCTS)

    def multiply_batch(start: int) -> None:
        batch = slice(start, start + _PAIRS_PER_BATCH)
        dense_row = np.zeros(matrix.shape[1], np.float32)
        fill_products(rows, pairs.first[batch], pairs.second[batch], dense_row, products[batch])

    run_in_threads(multiply_batch, range(0, pairs.size, _PAIRS_PER_BATCH), "Comparing poems")
    return products


@allocation_free_kernel
def _fill_top_rows(
    rows: _CsrArrays,
    postings: _CsrArrays,
    start: int,
    stop: int,
    max_postings: int,
    scores: np.ndarray,
    candidates: np.ndarray,
    histogram: np.ndarray,
    neighbours: np.ndarray,
) -> None:
    """Accumulate dot products, and select the top k with a histogram, which is faster than a heap.

    Args:
        rows: The matrix, with each row's rarest feature first.
        postings: Its transpose.
        start: The first row to search for.
        stop: The row after the last.
        max_postings: The number of entries of `postings` that one row may read.
        scores: A zeroed buffer for the dot products, shape [row_count].
        candidates: A buffer for the rows with a non-zero score, shape [row_count + 1].
        histogram: A zeroed buffer, shape [_BIN_COUNT].
        neighbours: Output, shape [row_count, k], which the caller fills with -1.
    """
    for row in range(start, stop):
        candidate_count, remaining_postings = 0, np.int64(max_postings)
        for entry in range(rows.starts[row], rows.starts[row + 1]):
            feature, value = rows.columns[entry], rows.values[entry]
            list_start = np.int64(postings.starts[feature])
            list_end = min(np.int64(postings.starts[feature + 1]), list_start + remaining_postings)
            remaining_postings -= list_end - list_start
            for posting in range(np.uint64(list_start), np.uint64(list_end)):
                candidate = candidates[np.uint64(candidate_count)] = postings.columns[posting]
                candidate_count += int(scores[candidate] == 0)
                scores[candidate] += value * postings.values[posting]

        scores[row] = max_score = np.float32(0)
        for i in range(candidate_count):
            max_score = max(max_score, scores[candidates[i]])
        scale = np.float32(_BIN_COUNT - 1) / max(max_score, np.float32(1e-30))
        for i in range(candidate_count):
            histogram[np.uint8(scores[candidates[i]] * scale)] += 1

        # Select all candidates above the cutoff bin, and `tie_quota` of those in it.
        cutoff_bin, tie_quota = _BIN_COUNT - 1, neighbours.shape[1]
        while cutoff_bin and histogram[cutoff_bin] < tie_quota:
            tie_quota -= histogram[cutoff_bin]
            cutoff_bin -= 1
        neighbour_count = 0
        for i in range(candidate_count):
            candidate = candidates[i]
            score_bin = np.uint8(scores[candidate] * scale)
            scores[candidate] = histogram[score_bin] = 0
            if (
                score_bin >= cutoff_bin
                and candidate != row
                and (score_bin > cutoff_bin or tie_quota)
            ):
                neighbours[row, neighbour_count] = candidate
                neighbour_count += 1
                tie_quota -= int(score_bin == cutoff_bin)


@allocation_free_kernel
def _fill_products(
    rows: _CsrArrays,
    first: np.ndarray,
    second: np.ndarray,
    dense_row: np.ndarray,
    products: np.ndarray,
) -> None:
    """Set `products[i]` to the dot product of the rows `first[i]` and `second[i]`.

    `dense_row` is a zeroed buffer of shape [column_count]. It holds row `first[i]`, and is reused
    by consecutive pairs that have the same first row.
    """
    starts, columns, values = rows
    for pair in range(len(first)):
        row, product = first[pair], np.float32(0)
        if not pair or first[pair - 1] != row:
            for entry in range(starts[row], starts[row + 1]):
                dense_row[columns[entry]] = values[entry]
        for entry in range(starts[second[pair]], starts[second[pair] + 1]):
            product += values[entry] * dense_row[columns[entry]]
        products[pair] = product
        if pair + 1 == len(first) or first[pair + 1] != row:
            for entry in range(starts[row], starts[row + 1]):
                dense_row[columns[entry]] = 0
