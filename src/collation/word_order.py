"""Classification of the words that stand out of their witness's order in a collation's rows.

The functions take `rows`, the row of each word of one witness. web/collation/word_order.js is a
port of `analyze_word_order`.
"""

from typing import NamedTuple

import numpy as np

from ..kernels.arrays import Indices, Mask
from .rows import IndexTable, build_index_table, find_words_in_order, insert_rows

# Successive words that are out of order only among themselves are a transposition up to this many.
MAX_TRANSPOSITION_WORDS = 8


class WordOrder(NamedTuple):
    """How the rows depart from one witness's order.

    Attributes:
        transpositions: The word indices of each short run whose words are permuted.
        sorted_rows: The row of each word, with the rows of each transposition sorted.
        moved_mask: The words that are out of order even in `sorted_rows`.
    """

    transpositions: list[range]
    sorted_rows: Indices
    moved_mask: Mask

    def find_jump_rows(self) -> Indices:
        """Return the rows whose word does not follow, in the witness, the word above it."""
        if not self.moved_mask.any():
            return self.sorted_rows[:0]
        word_indices = np.argsort(self.sorted_rows)
        return self.sorted_rows[word_indices[1:][np.diff(word_indices) != 1]]

    def find_moved_rows(self) -> list[range]:
        """Return the rows of each moved passage, whose words are successive in the witness."""
        moved_rows = np.sort(self.sorted_rows[self.moved_mask])
        start_mask = np.isin(moved_rows, self.find_jump_rows())
        start_mask[:1] = True
        passages = np.split(moved_rows, np.flatnonzero(start_mask))[1:]
        return [range(int(rows[0]), int(rows[-1]) + 1) for rows in passages]


def analyze_word_order(rows: Indices) -> WordOrder:
    """Divide the disorder of `rows` into transpositions and moved passages."""
    transpositions: list[range] = []
    descents = np.flatnonzero(np.diff(rows) < 0).tolist()
    sorted_rows = rows.copy()
    if descents:
        word_indices = np.argsort(rows)
        ranks = np.argsort(word_indices)
        for descent in descents:
            if words := _find_permuted_run(descent, ranks, word_indices):
                while transpositions and words.start < transpositions[-1].stop:
                    overlapped = transpositions.pop()
                    words = range(
                        min(words.start, overlapped.start), max(words.stop, overlapped.stop)
                    )
                transpositions.append(words)
    for words in transpositions:
        sorted_rows[words.start : words.stop].sort()
    return WordOrder(transpositions, sorted_rows, ~find_words_in_order(sorted_rows))


def separate_moved_words(
    witness_ids: list[str], witness_rows: list[Indices], sorted_rows: list[Indices], row_count: int
) -> tuple[IndexTable, Mask]:
    """Give new rows to the words that are out of order in `sorted_rows`.

    `sorted_rows` has a permutation of each of `witness_rows`. Returns the new table, and the mask
    of the cells, among the `row_count` original rows, that have lost their words.
    """
    displaced_mask = np.zeros((row_count, len(witness_ids)), bool)
    new_rows = list(witness_rows)
    row_mapping = np.arange(row_count)
    for witness in sorted(range(len(witness_ids)), key=witness_ids.__getitem__):
        in_order_mask = find_words_in_order(sorted_rows[witness])
        if not in_order_mask.all():
            displaced_mask[sorted_rows[witness], witness] = ~in_order_mask
            inserted_rows, shifted_rows, row_count = insert_rows(
                np.where(in_order_mask, row_mapping[sorted_rows[witness]], -1), row_count
            )
            row_mapping = shifted_rows[row_mapping]
            new_rows = [shifted_rows[rows] for rows in new_rows]
            new_rows[witness] = np.where(in_order_mask, new_rows[witness], inserted_rows)
    return build_index_table(new_rows), displaced_mask


def _find_permuted_run(descent: int, ranks: Indices, word_indices: Indices) -> range | None:
    """Return the shortest run around the words `descent` and `descent + 1` that no word interrupts.

    `word_indices` lists the words by row, and `ranks` is its inverse. The result is None if the run
    is longer than `MAX_TRANSPOSITION_WORDS`.
    """
    words = range(descent, descent + 2)
    while len(words) <= MAX_TRANSPOSITION_WORDS:
        run_ranks = ranks[words.start : words.stop]
        enclosed_words = word_indices[run_ranks.min() : run_ranks.max() + 1]
        if len(enclosed_words) == len(words):
            return words
        words = range(int(enclosed_words.min()), int(enclosed_words.max()) + 1)
    return None
