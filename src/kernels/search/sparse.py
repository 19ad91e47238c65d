"""Exact cosine search on n-gram counts: prepare the vectors and run the kernel in tiles.py."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from ..lanes import LANE_COUNT
from ..pairs import Pairs
from ..threads import run_in_threads
from .sorted_verses import assign_feature_rows, sort_verses
from .tiles import build_tile, scan_tile
from .verification import build_verifier

# Further occurrences of an n-gram in one verse are not features, which only loosens the limit.
_MAX_REPEATS = 8
_PAIR_BUFFER_SIZE = 1 << 18


def is_count_matrix(vectors: csr_array) -> bool:
    """Return whether all stored values are at least 1, which the limit on misses requires.

    That is true of n-gram counts under every weighting.
    """
    return bool(vectors.data.min(initial=1) >= 1)


def search_sparse(
    queries: csr_array,
    corpus: csr_array | None,
    alpha: float,
    report_pairs: Callable[[Pairs], None],
) -> None:
    """Report every pair above `alpha`: of a query and a row of `corpus`, or of two queries."""
    is_self_search = corpus is None
    matrices = [queries] if corpus is None else [queries, corpus]
    is_integral = all(np.array_equal(matrix.data, np.rint(matrix.data)) for matrix in matrices)
    has_byte_weights = is_integral and all(matrix.data.max(initial=0) < 256 for matrix in matrices)
    feature_rows = assign_feature_rows(matrices[-1], _MAX_REPEATS if is_integral else 1)
    dim, max_repeats = feature_rows.shape
    sorted_matrices = [sort_verses(matrix, feature_rows) for matrix in matrices]
    tiled, streamed = sorted_matrices[0], sorted_matrices[-1]

    def search_tile(start: int) -> None:
        tile = build_tile(tiled, start, max_repeats)
        verifier = build_verifier(tiled, start, dim, has_byte_weights, is_self_search)
        pair_buffer = Pairs.create_empty(_PAIR_BUFFER_SIZE)
        cursor = 0
        stop = min(start + LANE_COUNT, len(tiled.ids)) if is_self_search else len(streamed.ids)
        while cursor < stop:
            cursor, pair_count = scan_tile(
                tile, verifier, streamed, cursor, stop, float(alpha), pair_buffer
            )
            report_pairs(pair_buffer.select(slice(pair_count)))

    run_in_threads(search_tile, range(0, len(tiled.ids), LANE_COUNT)[::-1], "Searching")
