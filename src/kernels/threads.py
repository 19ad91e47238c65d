"""Run compiled kernels, which release the GIL, in a thread pool."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

from numba import config

from ..console import track_progress


def get_thread_count() -> int:
    return config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]


def run_in_threads[T, R](
    function: Callable[[T], R], items: Sequence[T], description: str
) -> list[R]:
    """Return `function(item)` for each item, in order, using up to NUMBA_NUM_THREADS threads.

    `description` labels the progress bar.
    """
    if len(items) < 2:
        return [function(item) for item in items]
    pool = ThreadPoolExecutor(get_thread_count())
    try:
        return list(track_progress(pool.map(function, items), description, len(items)))
    finally:
        pool.shutdown(cancel_futures=True)
