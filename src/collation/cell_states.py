"""Comparison of each cell of a collation with the base witness or with the majority."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from ..kernels.arrays import Indices, Mask
from .rows import IndexTable

# Special values in a table of reading ids or spelling ids. An excluded cell, such as a lacuna,
# neither agrees with nor differs from the other cells of its row.
NO_WORD, EXCLUDED = -1, -2


class CellState(IntEnum):
    """How a cell relates to the base witness, or to the majority, in its row."""

    SAME = 0
    SPELLING = 1
    VARIANT = 2
    OMITTED = 3
    LACUNA = 4


class CellComparison:
    """The cells of a collation as ids, which are equal in a row where the witnesses agree.

    Attributes:
        cell_texts: The result of `build_cell_texts`.
        base_index: The index of the base witness, or None to compare with the majority.
        excluded_mask: The cells that are left out of the comparison.
        readings: The reading id of each cell, `NO_WORD` or `EXCLUDED`.
        spellings: The id of each cell's exact text, or `NO_WORD`.
        witness_order: The witness indices sorted by id, which is the order that breaks ties.
    """

    def __init__(
        self,
        witness_ids: list[str],
        cell_texts: list[list[str]],
        table: IndexTable,
        readings: IndexTable,
        excluded_mask: Mask,
        base_index: int | None,
    ) -> None:
        self.cell_texts = cell_texts
        self.base_index = base_index
        self.excluded_mask = excluded_mask
        self.readings = np.where(excluded_mask, EXCLUDED, readings)
        self.spellings = _encode_spellings(cell_texts, table)
        self.witness_order = sorted(range(len(witness_ids)), key=witness_ids.__getitem__)

    def classify_cells(self, lemma_witnesses: Indices | None = None) -> NDArray[np.int8]:
        """Return the `CellState` of each cell, shape [row_count, witness_count].

        `lemma_witnesses` has, for each row, the witness that replaces the base there, or -1.
        """
        bases = np.full(len(self.readings), -1 if self.base_index is None else self.base_index)
        if lemma_witnesses is not None:
            bases = np.where(lemma_witnesses >= 0, lemma_witnesses, bases)
        readings, spellings = self.readings, self.spellings
        agreeing_mask = readings == self._find_reference(readings, ~self.excluded_mask, bases)
        identical_mask = spellings == self._find_reference(spellings, agreeing_mask, bases)
        states = np.where(self.readings == NO_WORD, CellState.OMITTED, CellState.VARIANT)
        states[agreeing_mask] = CellState.SPELLING
        states[agreeing_mask & identical_mask] = CellState.SAME
        return np.where(self.excluded_mask, CellState.LACUNA, states).astype(np.int8)

    def _find_reference(
        self, values: IndexTable, eligible_mask: Mask, bases: Indices
    ) -> IndexTable:
        """Return the base's value in each row, or else the most frequent; shape [row_count, 1].

        Only the cells in `eligible_mask` count. `bases` has the base of each row, or -1.
        """
        values, eligible_mask = values[:, self.witness_order], eligible_mask[:, self.witness_order]
        row_count, witness_count = values.shape
        groups = partition_rows(values) + witness_count * np.arange(row_count)[:, None]
        votes = np.bincount(groups[eligible_mask], minlength=values.size).reshape(values.shape)
        votes[eligible_mask & (bases[:, None] == self.witness_order)] = witness_count + 1
        return np.take_along_axis(values, votes.argmax(1)[:, None], 1)


def partition_rows(values: IndexTable) -> IndexTable:
    """Label each cell with the first column that has the same value in its row.

    Two rows get equal labels exactly if they divide the witnesses into the same groups.
    """
    order = np.argsort(values, 1, kind="stable")
    sorted_values = np.take_along_axis(values, order, 1)
    group_start_mask = np.diff(sorted_values, axis=1, prepend=EXCLUDED - 1) != 0
    group_starts = np.maximum.accumulate(group_start_mask * np.arange(values.shape[1]), 1)
    labels = np.empty(values.shape, np.int32)
    np.put_along_axis(labels, order, np.take_along_axis(order, group_starts, 1), 1)
    return labels


def _encode_spellings(cell_texts: list[list[str]], table: IndexTable) -> IndexTable:
    text_ids = {"": NO_WORD}
    columns = [
        np.array([text_ids.setdefault(text, len(text_ids)) for text in texts], np.int32)[column]
        for texts, column in zip(cell_texts, table.T, strict=True)
    ]
    return np.stack(columns, 1)
