"""Exact cosine search with FAISS, as in the verse paper, and the cosines of given pairs.

Single-precision products select candidate pairs at a slightly lower threshold. The candidates are
then rescored in double precision, so that all back ends agree on cosines that are close to alpha.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.sparse import csr_array, issparse

from ...console import track_progress
from ...errors import import_extra
from ..pairs import Pairs
from ..vectors import normalize_rows

type Vectors = np.ndarray | csr_array
type PairCallback = Callable[[Pairs], None]

FAISS_GPU_MAX_K = 2048
_BLOCK_SIZE = 1 << 23  # The elements in one block of dense vectors.
_MAX_FAISS_ROWS_PER_BLOCK = 4096
_FLOAT32_TOLERANCE = 1e-4  # How far below alpha the threshold for candidates is.


def search_faiss(
    queries: Vectors, corpus: Vectors | None, alpha: float, report_pairs: PairCallback
) -> None:
    """Report every pair with a cosine above `alpha` from a flat index, on a GPU if possible."""
    faiss = import_extra("faiss", "faiss")
    targets = queries if corpus is None else corpus
    cpu_index = faiss.IndexFlatIP(queries.shape[1])
    rows_per_block = max(1, min(_MAX_FAISS_ROWS_PER_BLOCK, _BLOCK_SIZE // queries.shape[1]))
    for start in range(0, targets.shape[0], rows_per_block):
        cpu_index.add(to_unit_rows(targets[start : start + rows_per_block]))
    gpu_index = faiss.index_cpu_to_all_gpus(cpu_index) if faiss.get_num_gpus() else None
    min_cosine = alpha - _FLOAT32_TOLERANCE
    for start in track_progress(range(0, queries.shape[0], rows_per_block), "Searching"):
        unit_queries = to_unit_rows(queries[start : start + rows_per_block])
        if gpu_index is None:
            first, second = _search_range(cpu_index, unit_queries, min_cosine)
        else:
            first, second = _search_range_on_gpu(gpu_index, cpu_index, unit_queries, min_cosine)
        report_pairs(_verify_candidates(queries, corpus, first + start, second, alpha))


def compute_cosines(
    first_vectors: Vectors, second_vectors: Vectors, first_rows: np.ndarray, second_rows: np.ndarray
) -> np.ndarray:
    """Return the cosine of each pair of rows, shape [pair_count], computed in double precision."""
    cosines = np.empty(len(first_rows), np.float32)
    batch_size = max(1, _BLOCK_SIZE // 8 // max(1, first_vectors.shape[1]))
    for start in range(0, len(cosines), batch_size):
        batch = slice(start, start + batch_size)
        x = first_vectors[first_rows[batch]].astype(np.float64)
        y = second_vectors[second_rows[batch]].astype(np.float64)
        norm_products = np.sqrt((x * x).sum(axis=1)) * np.sqrt((y * y).sum(axis=1))
        cosines[batch] = (x * y).sum(axis=1) / np.maximum(norm_products, 1e-300)
    return cosines


def to_unit_rows(vectors: Vectors) -> np.ndarray:
    """Return `vectors` as dense float32 rows of length 1. A row of zeros stays unchanged."""
    return normalize_rows(_to_dense(vectors).astype(np.float32))


def _to_dense(vectors: Any) -> np.ndarray:
    return vectors.toarray() if issparse(vectors) else vectors


def _search_range(
    index: Any, queries: np.ndarray, min_cosine: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return the query indices and the neighbour indices of the pairs above `min_cosine`."""
    result_starts, _, neighbours = index.range_search(queries, min_cosine)
    return np.repeat(np.arange(len(queries)), np.diff(result_starts.astype(np.int64))), neighbours


def _search_range_on_gpu(
    gpu_index: Any, cpu_index: Any, queries: np.ndarray, min_cosine: float
) -> tuple[np.ndarray, np.ndarray]:
    """Emulate `_search_range`, which a GPU index lacks, with a top-k search.

    FAISS limits k, so a query whose k results are all above `min_cosine` is repeated on the CPU.
    """
    cosines, neighbours = gpu_index.search(queries, min(FAISS_GPU_MAX_K, cpu_index.ntotal))
    keep_mask = cosines > min_cosine
    truncated_queries = np.flatnonzero(keep_mask[:, -1])
    keep_mask[truncated_queries] = False
    cpu_first, cpu_second = _search_range(cpu_index, queries[truncated_queries], min_cosine)
    first = np.append(np.nonzero(keep_mask)[0], truncated_queries[cpu_first])
    return first, np.append(neighbours[keep_mask], cpu_second)


def _verify_candidates(
    queries: Vectors, corpus: Vectors | None, first: np.ndarray, second: np.ndarray, alpha: float
) -> Pairs:
    """Return the candidate pairs whose double-precision cosine is above `alpha`."""
    if corpus is None:
        upper_triangle_mask = first < second
        first, second, corpus = first[upper_triangle_mask], second[upper_triangle_mask], queries
    cosines = compute_cosines(queries, corpus, first, second)
    pairs = Pairs(first.astype(np.int32), second.astype(np.int32), cosines)
    return pairs.select(cosines > np.float32(alpha))
