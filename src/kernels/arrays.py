"""Array type aliases and grouped reductions that several packages share."""

import numpy as np
from numpy.typing import NDArray

type Indices = NDArray[np.int64]
type Floats = NDArray[np.float64]
type Mask = NDArray[np.bool_]


def sort_unique(values: Indices) -> Indices:
    """Return the sorted unique elements of the non-negative `values`.

    `np.unique` uses a hash table, which is about ten times slower on such arrays.
    """
    values = np.sort(values)
    return values[np.diff(values, prepend=-1) > 0]


def compute_group_maxima(groups: Indices, values: Floats, group_count: int) -> Floats:
    """Return the maximum of `values` in each group, or -inf for an empty group."""
    maxima = np.full(group_count, -np.inf)
    np.maximum.at(maxima, groups, values)
    return maxima
