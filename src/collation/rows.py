"""Operations on a collation's rows, represented as the row index of each word of each witness."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..kernels.arrays import Floats, Indices, Mask
from ..kernels.chains import find_max_weight_chain

type IndexTable = NDArray[np.int32]  # Shape [row_count, witness_count].

MAX_CANDIDATE_ORDERS = 4  # The number of witnesses whose order `reorder_by_majority` tries.


def find_words_in_order(rows: Indices) -> Mask:
    """Mark a longest ascending subsequence of `rows`. The unmarked words have moved."""
    if (np.diff(rows) > 0).all():
        return np.ones(len(rows), bool)
    in_order_mask = np.zeros(len(rows), bool)
    in_order_mask[find_max_weight_chain(np.arange(len(rows)), rows, np.ones(len(rows)))] = True
    return in_order_mask


def insert_rows(rows: Indices, row_count: int) -> tuple[Indices, Indices, int]:
    """Give each word whose row is -1 a new row, after that of the preceding word.

    The other elements of `rows` must ascend. Returns the row of each word, the new index of each
    of the `row_count` existing rows, and the new row count.
    """
    inserted_mask = rows < 0
    inserted_count = int(inserted_mask.sum())
    preceding_rows = np.maximum.accumulate(rows)
    if inserted_mask.all():
        preceding_rows[:] = row_count - 1
    else:
        # The first words of a fragment go directly before its first matched row.
        preceding_rows = np.maximum(preceding_rows, rows[~inserted_mask][0] - 1)
    insertion_points = preceding_rows[inserted_mask]
    row_mapping = np.arange(row_count) + np.searchsorted(insertion_points, np.arange(row_count))
    word_rows = np.empty(len(rows), np.int64)
    word_rows[~inserted_mask] = row_mapping[rows[~inserted_mask]]
    word_rows[inserted_mask] = insertion_points + 1 + np.arange(inserted_count)
    return word_rows, row_mapping, row_count + inserted_count


def build_index_table(witness_rows: Sequence[Indices]) -> IndexTable:
    """Return the table of word indices, with -1 in empty cells and without empty rows."""
    used_row_mask = np.bincount(np.concatenate(witness_rows)) > 0
    row_mapping = np.cumsum(used_row_mask) - 1
    table = np.full((used_row_mask.sum(), len(witness_rows)), -1, np.int32)
    for witness, rows in enumerate(witness_rows):
        table[row_mapping[rows], witness] = np.arange(len(rows))
    return table


def reorder_by_majority(witness_rows: list[Indices]) -> list[Indices]:
    """Renumber the rows so that each passage stands where most witnesses have it.

    The rows start in the first witness's order. The order of each of the next few witnesses is
    tried, and adopted if it leaves more words in order.
    """
    in_order_masks = list(map(find_words_in_order, witness_rows))
    for witness in range(1, min(len(witness_rows), 1 + MAX_CANDIDATE_ORDERS)):
        move_votes = np.bincount(
            np.concatenate(witness_rows), np.where(np.concatenate(in_order_masks), -1, 1)
        )
        row_mapping = _propose_row_order(witness_rows[witness], in_order_masks[witness], move_votes)
        candidate_rows = [row_mapping[rows] for rows in witness_rows]
        candidate_masks = list(map(find_words_in_order, candidate_rows))
        if sum(map(np.sum, candidate_masks)) > sum(map(np.sum, in_order_masks)):
            witness_rows, in_order_masks = candidate_rows, candidate_masks
    return witness_rows


def _propose_row_order(rows: Indices, in_order_mask: Mask, move_votes: Floats) -> Indices:
    """Return each row's new index after moving passages to where one witness has them.

    A passage is moved if its `move_votes`, the number of moved words minus the number of words in
    order in each row, have a positive sum.
    """
    moved_words = np.flatnonzero(~in_order_mask)
    preceding_rows = np.maximum.accumulate(np.where(in_order_mask, rows, -1))
    sort_keys = np.arange(len(move_votes), dtype=float)
    boundary_mask = (np.diff(moved_words) > 1) | (np.diff(rows[moved_words]) < 0)
    for passage in np.split(moved_words, np.flatnonzero(boundary_mask) + 1):
        if move_votes[rows[passage]].sum() > 0:
            first_word, last_word = passage[0], passage[-1]
            sort_key = preceding_rows[first_word] + (first_word + 1) / (len(rows) + 1)
            sort_keys[rows[first_word] : rows[last_word] + 1] = sort_key
    return np.argsort(np.argsort(sort_keys, kind="stable"))
