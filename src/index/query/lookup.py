"""Lookup tables that are derived from an index on first use, so that queries need not scan it."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Concatenate

import numpy as np

from ...kernels.ragged import compute_offsets, concatenate_ranges
from ..store import Index


def cache_per_index[**P, T](
    function: Callable[Concatenate[Index, P], T],
) -> Callable[Concatenate[Index, P], T]:
    """Cache the results of `function` for the lifetime of the index that is its first argument."""

    @wraps(function)
    def call_cached(index: Index, /, *args: P.args, **kwargs: P.kwargs) -> T:
        key = function, args, *kwargs.items()
        return index.get_cached(key, lambda: function(index, *args, **kwargs))

    return call_cached


class InvertedArray:
    """Maps each integer in `range(key_count)` to the positions at which `keys` contains it."""

    def __init__(self, keys: np.ndarray, key_count: int) -> None:
        # Sorting key and position as one integer is several times as fast as a stable argsort.
        packed = keys.astype(np.int64) << 32 | np.arange(len(keys))
        self._positions = np.sort(packed).astype(np.int32)
        self._starts = compute_offsets(np.bincount(keys, minlength=key_count))

    def count_positions(self, keys: np.ndarray) -> np.ndarray:
        return self._starts[keys + 1] - self._starts[keys]

    def find_positions(self, keys: np.ndarray | Sequence[int]) -> np.ndarray:
        """Return each key's positions in ascending order, concatenated in the order of `keys`."""
        keys = np.asarray(keys, np.int64)
        return self._positions[concatenate_ranges(self._starts[keys], self.count_positions(keys))]


@cache_per_index
def get_lines_by_wording(index: Index) -> InvertedArray:
    return InvertedArray(index.line_wordings, len(index.get_wording_clusters("default")))


@cache_per_index
def get_lines_by_cluster(index: Index, clustering: str) -> InvertedArray:
    return InvertedArray(
        index.get_line_clusters(clustering), len(index.get_wording_clusters(clustering))
    )


def sort_unique(numbers: np.ndarray) -> np.ndarray:
    """Return the distinct values of an array of non-negative integers, in ascending order.

    `np.unique` hashes integers, and takes several times as long.
    """
    numbers = np.sort(numbers)
    first_mask = np.ones(len(numbers), bool)
    first_mask[1:] = numbers[1:] != numbers[:-1]
    return numbers[first_mask]


def count_distinct_values(
    groups: np.ndarray, values: np.ndarray, min_length: int = 0
) -> np.ndarray:
    """Return the number of distinct values in each group, from unsorted (group, value) pairs."""
    distinct_pairs = sort_unique(groups.astype(np.int64) << 32 | values)
    return np.bincount(distinct_pairs >> 32, minlength=min_length)
