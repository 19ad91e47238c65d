"""Division of a collation's rows into segments, in each of which the witnesses group in one way.

web/collation/segments.js is a port of `Segmenter.find_segments`.
"""

from bisect import bisect_left
from collections.abc import Iterable
from itertools import accumulate, chain, pairwise
from typing import NamedTuple

import numpy as np

from ...kernels.arrays import Mask
from ..cell_states import EXCLUDED, partition_rows
from ..model import Collation, compare_cells
from ..rows import IndexTable


class Reading(NamedTuple):
    """The words that some witnesses have in a variation unit, in one spelling.

    Attributes:
        number: The reading's rank, from 1, with the lemma or the most frequent reading first. All
            spellings of a reading have the same number.
        text: The words, or "" for an omission.
        witnesses: Indices into `Collation.witnesses`.
    """

    number: int
    text: str
    witnesses: tuple[int, ...]


class Segmenter:
    """Finds the segments of a collation, and the readings of each.

    The cells in `excluded_mask`, by default the lacunae, neither agree nor differ.
    """

    def __init__(
        self, collation: Collation, base_index: int | None = None, excluded_mask: Mask | None = None
    ) -> None:
        self.collation = collation
        self.cells = compare_cells(collation, base_index, excluded_mask)
        self.variant_row_mask = _find_differing_rows(self.cells.readings, self.cells.excluded_mask)
        self.spelling_row_mask = _find_differing_rows(
            self.cells.spellings, self.cells.excluded_mask
        )
        # The first and last row of each run of words that a witness has in another order.
        self._permuted_rows = [
            (int(order.sorted_rows[words[0]]), int(order.sorted_rows[words[-1]]))
            for order in collation.word_orders
            for words in order.transpositions
        ]
        for first_row, last_row in self._permuted_rows:
            self.variant_row_mask[first_row : last_row + 1] = True
        self._lemmas = sorted(
            (collation.get_word_row(word), witness)
            for word, witness in collation.decisions.lemmas.items()
        )

    def find_segments(self, include_spelling: bool) -> list[range]:
        """Return consecutive ranges that cover all rows.

        With `include_spelling`, rows that differ only in spelling form separate segments too.
        """
        excluded_mask = self.cells.excluded_mask
        partitions = partition_rows(self.cells.readings)
        if include_spelling:
            agreeing_row_mask = ~self.variant_row_mask
            partitions[agreeing_row_mask] = partition_rows(self.cells.spellings[agreeing_row_mask])
        # 2 for a substantive variant, 1 for a spelling variant, and 0 for agreement.
        row_kinds = np.where(self.variant_row_mask, 2, include_spelling & self.spelling_row_mask)
        boundary_mask = np.ones(len(partitions) + 1, bool)
        boundary_mask[1:-1] = (
            (partitions[1:] != partitions[:-1]).any(1)
            | (row_kinds[1:] != row_kinds[:-1])
            | (excluded_mask[1:] != excluded_mask[:-1]).any(1)
        )

        def join_rows(row_pairs: Iterable[tuple[int, int]]) -> None:
            for first_row, last_row in row_pairs:
                boundary_mask[first_row + 1 : last_row + 1] = False

        linked_rows = [*self.collation.linked_rows, *find_merged_rows(self.collation)]
        # A variant that is linked with a row of agreement takes in that row, but not its whole run.
        for first_row, last_row in linked_rows:
            if self.variant_row_mask[first_row : last_row + 1].any():
                boundary_mask[first_row] |= not self.variant_row_mask[first_row]
                boundary_mask[last_row + 1] |= not self.variant_row_mask[last_row]
        # Each step overrules the steps before it.
        join_rows(self._find_continued_variants(partitions))
        for row, _ in self._lemmas:
            boundary_mask[row : row + 2] |= not self.variant_row_mask[row]
        join_rows(linked_rows)
        for word_order in self.collation.word_orders:
            boundary_mask[word_order.find_jump_rows()] = True
        boundary_mask[list(map(self.collation.get_word_row, self.collation.decisions.splits))] = (
            True
        )
        join_rows(self._permuted_rows)
        return [range(*bounds) for bounds in pairwise(np.flatnonzero(boundary_mask).tolist())]

    def get_chosen_witness(self, rows: range) -> int | None:
        """Return the witness whose reading the editor has chosen as the lemma of `rows`, if any."""
        start, stop = (bisect_left(self._lemmas, (row,)) for row in (rows.start, rows.stop))
        for _, witness in self._lemmas[start:stop]:
            if not self.cells.excluded_mask[rows.start : rows.stop, witness].all():
                return witness
        return None

    def get_lemma_witness(self, rows: range) -> int | None:
        """Return the witness that supplies the lemma of `rows`: the chosen one, or the base."""
        witness = self.get_chosen_witness(rows) if self._lemmas else None
        return self.cells.base_index if witness is None else witness

    def _find_continued_variants(self, partitions: IndexTable) -> list[tuple[int, int]]:
        """Return the pairs of successive variant rows that belong to one variation unit.

        Punctuation does not split a unit, and nor does a further word in the differing witnesses.
        """
        readings, excluded_mask = self.cells.readings, self.cells.excluded_mask
        word_rows = np.flatnonzero((readings >= 0).any(1))
        upper_rows, lower_rows = word_rows[:-1], word_rows[1:]
        merge_mask = (partitions[upper_rows] == partitions[lower_rows]).all(1)
        for rows, neighbour_rows in ((upper_rows, lower_rows), (lower_rows, upper_rows)):
            minority_mask = 2 * (readings[rows] >= 0).sum(1) < (~excluded_mask[rows]).sum(1)
            # Whether witnesses that agree in the neighbouring row also agree in this one.
            neighbour_labels = np.take_along_axis(partitions[rows], partitions[neighbour_rows], 1)
            merge_mask |= minority_mask & (neighbour_labels == partitions[rows]).all(1)
        merge_mask &= self.variant_row_mask[upper_rows] & self.variant_row_mask[lower_rows]
        merge_mask &= (excluded_mask[upper_rows] == excluded_mask[lower_rows]).all(1)
        return list(zip(upper_rows[merge_mask], lower_rows[merge_mask], strict=True))

    def get_word_indices(self, rows: range) -> list[list[int]]:
        """Return, for each witness, the indices of its words in `rows`, in ascending order."""
        columns = self.collation.table[rows.start : rows.stop].T.tolist()
        return [sorted([index for index in column if index >= 0]) for column in columns]

    def join_words(self, witness: int, word_indices: list[int]) -> str:
        """Return the words at ascending `word_indices`, with an ellipsis wherever these skip."""
        texts = self.cells.cell_texts[witness]
        if not word_indices or word_indices[-1] - word_indices[0] < len(word_indices):
            return " ".join([texts[index] for index in word_indices])
        return texts[word_indices[0]] + "".join(
            (" " if index == previous + 1 else " … ") + texts[index]
            for previous, index in pairwise(word_indices)
        )

    def collect_readings(
        self, rows: range, word_indices: list[list[int]], include_spelling: bool
    ) -> list[Reading]:
        """Return the readings in `rows` of the witnesses that are not excluded there.

        `word_indices` is `get_word_indices(rows)`. With `include_spelling` there is one `Reading`
        per spelling, and otherwise one per number.
        """
        columns = self.cells.readings[rows.start : rows.stop].T.tolist()
        # A reading's key is its sequence of reading ids. It maps each spelling to its witnesses.
        spellings_by_key: dict[tuple[int, ...], dict[str, list[int]]] = {}
        key_by_text: dict[str, tuple[int, ...]] = {}
        for witness in self.cells.witness_order:
            if max(columns[witness], default=EXCLUDED) > EXCLUDED:
                text = self.join_words(witness, word_indices[witness])
                if text not in key_by_text:
                    key_by_text[text] = self._build_key(rows, witness, columns[witness])
                spellings = spellings_by_key.setdefault(key_by_text[text], {})
                spellings.setdefault(text, []).append(witness)

        lemma_witness, base_index = self.get_lemma_witness(rows), self.cells.base_index

        def rank_group(witnesses: list[int]) -> tuple[bool, bool, int]:
            return lemma_witness not in witnesses, base_index not in witnesses, -len(witnesses)

        witnesses_by_key = {
            key: list(chain.from_iterable(spellings.values()))
            for key, spellings in spellings_by_key.items()
        }
        ranked_keys = sorted(witnesses_by_key, key=lambda key: rank_group(witnesses_by_key[key]))
        readings = []
        for number, key in enumerate(ranked_keys, 1):
            groups = sorted(spellings_by_key[key].items(), key=lambda item: rank_group(item[1]))
            if not include_spelling:
                groups = [(groups[0][0], witnesses_by_key[key])]
            for text, witnesses in groups:
                readings.append(Reading(number, text, tuple(sorted(witnesses))))
        return readings

    def _build_key(self, rows: range, witness: int, readings: list[int]) -> tuple[int, ...]:
        """Return `readings`, those of `witness` in `rows`, without gaps and in its word order."""
        if len(rows) > 1 and self.collation.word_orders[witness].transpositions:
            column = self.collation.table[rows.start : rows.stop, witness].tolist()
            # A joined cell is sorted with the word above it.
            indices: list[int] = list(
                accumulate(column, lambda above, index: above if index < 0 else index)
            )
            cells = sorted(zip(indices, readings, strict=True), key=lambda cell: cell[0])
            readings = [reading for _, reading in cells]
        return tuple(reading for reading in readings if reading >= 0)

    def classify_segment(self, rows: range, readings: list[Reading]) -> str:
        """Return `spelling`, `transposition` or `variant` for `rows` with differing `readings`."""
        if readings[-1].number == 1:
            return "spelling"
        if len(rows) < 2:
            return "variant"
        representatives = [reading.witnesses[0] for reading in readings]
        columns = self.cells.readings[rows.start : rows.stop, representatives].T
        word_multisets = {tuple(sorted(column[column >= 0].tolist())) for column in columns}
        return "transposition" if len(word_multisets) == 1 else "variant"


def find_merged_rows(collation: Collation) -> list[tuple[int, int]]:
    """Return the first and last row of each variation unit that the editor has merged."""
    row_pairs = (list(map(collation.get_word_row, words)) for words in collation.decisions.merges)
    return [(min(rows), max(rows)) for rows in row_pairs]


def _find_differing_rows(values: IndexTable, excluded_mask: Mask) -> Mask:
    row_maxima = values.max(1, where=~excluded_mask, initial=EXCLUDED, keepdims=True)
    return ((values != row_maxima) & ~excluded_mask).any(1)
