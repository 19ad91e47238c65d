"""A sparse view of a table of forms, which lists each row's distinct forms."""

from typing import NamedTuple

import numpy as np

from ...kernels.arrays import Indices


class RowEntries(NamedTuple):
    """An entry is one distinct form of one row. They are sorted by row, most frequent first.

    Attributes:
        rows: The row of each entry.
        forms: The form of each entry.
        row_offsets: The first entry of each row, shape [row_count + 1].
        cell_entries: The entry of each cell, or -1; shape [row_count, witness_count].
    """

    rows: Indices
    forms: Indices
    row_offsets: Indices
    cell_entries: Indices

    @classmethod
    def from_cells(cls, cell_forms: Indices, form_count: int) -> RowEntries:
        """Build the entries of `cell_forms`, in which -1 is a cell without a word."""
        filled_mask = cell_forms >= 0
        keys = np.nonzero(filled_mask)[0] * form_count + cell_forms[filled_mask]
        keys, inverse, counts = np.unique(keys, return_inverse=True, return_counts=True)
        order = np.lexsort((-counts, keys // form_count))
        rows, forms = np.divmod(keys[order], form_count)
        cell_entries = np.full(cell_forms.shape, -1)
        cell_entries[filled_mask] = np.argsort(order)[inverse]
        return cls(rows, forms, np.searchsorted(rows, np.arange(len(cell_forms) + 1)), cell_entries)
