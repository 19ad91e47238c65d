"""Exact nearest-neighbour search by cosine, dispatched to the fastest back end."""

import shutil
from typing import BinaryIO

from scipy.sparse import issparse

from ...errors import MouvanceError
from ..device import choose_device
from ..pairs import Pairs
from .collectors import FileCollector, MemoryCollector, PairCollector
from .dense import Vectors, search_faiss
from .sparse import is_count_matrix, search_sparse

# A back end takes (queries, corpus, alpha, report_pairs) and reports every pair above alpha once,
# in any order. If the corpus is None, it compares the queries with each other, and first < second.
BACKENDS = ("cpu", "torch", "faiss")

# A GPU does about 10^13 multiplications a second, and the CPU kernel compares 5 * 10^10 pairs a
# second on each core. So the GPU is faster only below about this threshold, where the CPU kernel
# has many candidates to verify.
_MAX_ALPHA_FOR_GPU = 0.65
_MIN_QUERIES_FOR_GPU = 100_000


def search_neighbours(
    queries: Vectors,
    corpus: Vectors | None = None,
    alpha: float = 0.8,
    k: int = 1000,
    backend: str = "auto",
) -> Pairs:
    """Return each query's `k` nearest rows of `corpus` with a cosine above `alpha`, unordered.

    If `corpus` is None, the queries are compared with each other, and each pair is returned once,
    with first < second. Rows need not be normalized, and a row of zeros has no neighbours.
    """
    return collect_neighbours(queries, corpus, alpha, k, backend).to_pairs()


def collect_neighbours(
    queries: Vectors,
    corpus: Vectors | None,
    alpha: float,
    k: int,
    backend: str,
    pair_file: BinaryIO | None = None,
) -> PairCollector:
    """Search as `search_neighbours` does, and return the collector that holds the pairs.

    The back end `torch` keeps them on its device, and the others in `pair_file` if there is one.
    """
    validate_search_settings(alpha, k, backend)
    settings = queries.shape[0], k, corpus is None
    matrices = [queries] if corpus is None else [queries, corpus]
    if any(0 in matrix.shape for matrix in matrices):
        return MemoryCollector(*settings)
    has_counts = all(issparse(matrix) and is_count_matrix(matrix) for matrix in matrices)
    if backend == "auto":
        is_gpu_faster = alpha < _MAX_ALPHA_FOR_GPU and queries.shape[0] >= _MIN_QUERIES_FOR_GPU
        backend = "cpu" if has_counts and not (is_gpu_faster and _has_cuda()) else "torch"
    if backend == "cpu" and not has_counts:
        raise MouvanceError(
            "backend cpu supports sparse n-gram counts only; use torch or faiss for these vectors"
        )
    collector: PairCollector
    if backend == "torch":
        from .tensors import TensorCollector, search_torch

        search, collector = search_torch, TensorCollector(*settings)
    else:
        search = search_sparse if backend == "cpu" else search_faiss
        collector = FileCollector(*settings, pair_file) if pair_file else MemoryCollector(*settings)
    search(queries, corpus, alpha, collector.add_pairs)
    collector.prune_pairs()
    return collector


def validate_search_settings(alpha: float | None, k: int, backend: str) -> None:
    """Raise MouvanceError for an invalid setting. Call this before reading a corpus."""
    if alpha is not None and not 0 < alpha < 1:
        raise MouvanceError(f"alpha must be above 0 and below 1, got {alpha}")
    if k < 1:
        raise MouvanceError(f"k must be at least 1, got {k}")
    if backend not in ("auto", *BACKENDS):
        raise MouvanceError(f"backend must be one of auto, {', '.join(BACKENDS)}, got {backend}")


def _has_cuda() -> bool:
    # Importing PyTorch takes seconds, so first check that an NVIDIA driver is installed.
    return bool(shutil.which("nvidia-smi")) and choose_device() == "cuda"
