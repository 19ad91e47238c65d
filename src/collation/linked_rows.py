"""Runs of rows that belong to one segment however the witnesses group in them."""

from collections.abc import Sequence

import numpy as np

from ..kernels.arrays import Mask
from .decisions import extract_letters
from .rows import IndexTable
from .words import Word


def find_linked_rows(
    table: IndexTable, words: Sequence[Sequence[Word]], target_rows: IndexTable, word_mask: Mask
) -> set[tuple[int, int]]:
    """Return the first and last row of each transposition and of words written as one.

    `target_rows` is `Collation.transposition_rows`. `word_mask` marks the cells with a reading.
    """
    joined_mask = word_mask & (table < 0)
    rows, witnesses = np.nonzero((target_rows >= 0) & word_mask)
    row_pairs = list(zip(rows.tolist(), target_rows[rows, witnesses].tolist(), strict=True))
    for witness in np.flatnonzero(joined_mask.any(0)).tolist():
        word_rows = np.flatnonzero(word_mask[:, witness])
        for index in np.flatnonzero(joined_mask[word_rows, witness]).tolist():
            # The whole word is in the previous or the next row: the one where it is longer than
            # the words of the witnesses that divide it.
            row = int(word_rows[index])
            dividing_witnesses = np.flatnonzero(table[row] >= 0).tolist()
            excess_lengths = {
                other_row: _compute_excess_length(
                    words, table[other_row].tolist(), witness, dividing_witnesses
                )
                for other_row in word_rows[max(index - 1, 0) : index + 2].tolist()
                if other_row != row
            }
            row_pairs.append(
                (row, max(excess_lengths, key=excess_lengths.__getitem__, default=row))
            )
    return {(min(pair), max(pair)) for pair in row_pairs}


def _compute_excess_length(
    words: Sequence[Sequence[Word]], word_indices: list[int], witness: int, others: list[int]
) -> float:
    """Return by how many letters `witness`'s word in a row exceeds the shortest word of `others`.

    An empty cell ranks above a word without excess, and below any longer word.
    """
    lengths = {
        column: len(extract_letters(words[column][word_indices[column]].text))
        for column in (witness, *others)
        if word_indices[column] >= 0
    }
    return lengths[witness] - min(lengths.values()) if witness in lengths else 0.5
