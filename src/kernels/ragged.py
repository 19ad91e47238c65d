"""Index ragged arrays: rows of unequal length that are concatenated into one flat array."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import DTypeLike


def concatenate_ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Return the concatenation of `range(start, start + length)` for each start and length."""
    return np.repeat(starts - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum())


def expand_rows(
    starts: np.ndarray, rows: np.ndarray | Sequence[int]
) -> tuple[np.ndarray, np.ndarray]:
    """Return the flat indices of all elements of `rows`, and each element's index into `rows`.

    Row `r` has the flat indices from `starts[r]` up to but excluding `starts[r + 1]`.
    """
    rows = np.asarray(rows, np.int64)
    lengths = starts[rows + 1] - starts[rows]
    return concatenate_ranges(starts[rows], lengths), list_row_indices(lengths)


def compute_offsets(lengths: np.ndarray | Sequence[int], dtype: DTypeLike = np.int32) -> np.ndarray:
    """Return each row's start offset, followed by the total length, shape [row_count + 1]."""
    return np.concatenate(([0], np.cumsum(lengths))).astype(dtype)


def list_row_indices(lengths: np.ndarray | Sequence[int]) -> np.ndarray:
    """Return the row of each element, for rows of the given `lengths`."""
    return np.repeat(np.arange(len(lengths)), np.asarray(lengths, np.int64))
