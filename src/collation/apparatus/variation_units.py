"""Variation units: the rows in which witnesses differ, which are the entries of an apparatus.

web/collation/units.js is a port of `find_places`.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from ...kernels.arrays import Indices, Mask
from ..model import Collation, get_base_index
from .segments import Reading, Segmenter, find_merged_rows

# An omission of this many words is one unit, and its witness is not cited again inside it.
MIN_LONG_OMISSION_WORDS = 8

type _Passages = dict[tuple[str, range], list[int]]  # The witnesses, by kind and rows.


class VariationUnit(NamedTuple):
    """A range of rows in which the witnesses differ.

    Attributes:
        kind: `variant`, `spelling` or `transposition`; or, for a whole passage, `omission`,
            `lacuna` or `moved`. A passage may contain other units.
        rows: Row indices into `Collation.table`.
        readings: The readings. A passage has two: that of the witnesses that have it at this
            position, and that of the witnesses that do not.
        lemma_witness: The witness whose reading is the lemma: the one that the editor has chosen,
            or else the base, or else None.
    """

    kind: str
    rows: range
    readings: list[Reading]
    lemma_witness: int | None = None


class EditedWord(NamedTuple):
    """A word of the edited text: its row, its witness, and its index in that witness."""

    row: int
    witness: int
    word_index: int


def find_places(
    collation: Collation, base: str | None = None, spelling: bool = True
) -> list[VariationUnit]:
    """Find the variation units of a collation.

    Args:
        collation: The collation to search.
        base: The id of the witness whose reading comes first in each unit. By default, the most
            frequent reading comes first.
        spelling: Whether to list differences of spelling as well as substantive variants.

    Returns:
        The variation units, in the order of their rows.

    Raises:
        MouvanceError: If `base` is not the id of a witness.

    Example:
        >>> collation = collate({"A": "the grey heron", "B": "the white heron"})
        >>> [[reading.text for reading in unit.readings] for unit in find_places(collation, "B")]
        [['white', 'grey']]
    """
    segmenter, passages = _build_segmenter(collation, get_base_index(collation, base))
    units = [
        _build_passage_unit(segmenter, kind, rows, witnesses)
        for (kind, rows), witnesses in passages.items()
    ]
    differing_row_mask = segmenter.variant_row_mask | (spelling & segmenter.spelling_row_mask)
    for rows in segmenter.find_segments(spelling):
        if differing_row_mask[rows.start : rows.stop].any():
            readings = segmenter.collect_readings(rows, segmenter.get_word_indices(rows), spelling)
            if len(readings) > 1:
                kind = segmenter.classify_segment(rows, readings)
                units.append(VariationUnit(kind, rows, readings, segmenter.get_lemma_witness(rows)))
    return sorted(units, key=lambda unit: (unit.rows.start, -len(unit.rows), unit.kind))


def find_lemma_witnesses(collation: Collation, base_index: int | None) -> Indices:
    """Return, for each row, the witness whose reading the editor has chosen as the lemma, or -1."""
    lemma_witnesses = np.full(len(collation.table), -1)
    for rows, witness in find_chosen_lemmas(collation, base_index):
        lemma_witnesses[rows.start : rows.stop] = witness
    return lemma_witnesses


def find_edited_text(collation: Collation, base_index: int) -> list[EditedWord]:
    """Return the words of the base, with the editor's lemmas substituted; their rows ascend.

    `collation` must be a result of `sort_rows_by_base`.
    """
    witnesses = find_lemma_witnesses(collation, base_index)
    witnesses[witnesses < 0] = base_index
    word_indices = np.full(len(witnesses), -1)
    for witness in set(witnesses.tolist()):
        rows = collation.word_orders[witness].sorted_rows
        used_mask = witnesses[rows] == witness
        word_indices[rows[used_mask]] = np.flatnonzero(used_mask)
    cells = enumerate(zip(witnesses.tolist(), word_indices.tolist(), strict=True))
    return [EditedWord(row, witness, index) for row, (witness, index) in cells if index >= 0]


def sort_rows_by_base(collation: Collation, base: str | None) -> Collation:
    """Return `collation` in the word order of `base`, so that only others have moved passages."""
    base_index = get_base_index(collation, base)
    if base_index is None or not collation.moved_mask[:, base_index].any():
        return collation
    base_rows = collation.word_orders[base_index].sorted_rows
    base_column = np.full(len(collation.table), -1)
    base_column[base_rows] = np.arange(len(base_rows))
    # A row in which the base has no word stays after the last row in which it has one.
    last_filled_rows = np.maximum.accumulate(
        np.where(base_column >= 0, np.arange(len(base_column)), 0)
    )
    row_order = np.argsort(base_column[last_filled_rows], kind="stable")
    return collation.reorder_rows(row_order)


def _build_segmenter(collation: Collation, base_index: int | None) -> tuple[Segmenter, _Passages]:
    """Return a segmenter that excludes lacunae and long omissions, and the passages."""
    passages = _find_passages(collation, _find_reference_rows(collation, base_index))
    excluded_mask = collation.lacuna_mask.copy()
    for (kind, rows), witnesses in passages.items():
        if kind == "omission":
            excluded_mask[rows.start : rows.stop, witnesses] = True
    return Segmenter(collation, base_index, excluded_mask), passages


def find_chosen_lemmas(collation: Collation, base_index: int | None) -> list[tuple[range, int]]:
    """Return the rows of each segment whose lemma the editor has chosen, and its witness."""
    if not collation.decisions.lemmas:
        return []
    segmenter, _ = _build_segmenter(collation, base_index)
    return [
        (rows, witness)
        for rows in segmenter.find_segments(include_spelling=False)
        if (witness := segmenter.get_chosen_witness(rows)) is not None
    ]


def _find_reference_rows(collation: Collation, base_index: int | None) -> Mask:
    """Mark the rows where the base has a word, or else at least half of the extant witnesses."""
    word_mask, lacuna_mask = collation.readings >= 0, collation.lacuna_mask
    reference_mask = 2 * word_mask.sum(1) >= (~lacuna_mask).sum(1)
    if base_index is not None:
        reference_mask = np.where(
            lacuna_mask[:, base_index], reference_mask, word_mask[:, base_index]
        )
    return reference_mask & word_mask.any(1)


def _find_passages(collation: Collation, reference_row_mask: Mask) -> _Passages:
    """Map the kind and rows of each long omission, lacuna and moved passage to its witnesses."""
    passages = defaultdict(list)
    merged_rows = find_merged_rows(collation)
    for witness in range(len(collation.words)):
        word_mask = collation.readings[:, witness] >= 0
        lacuna_mask = collation.lacuna_mask[:, witness]
        # Other witnesses' additions neither count towards a passage nor interrupt it.
        relevant_rows = np.flatnonzero(reference_row_mask | (word_mask & ~lacuna_mask))
        for rows in _find_runs(~(word_mask | lacuna_mask), relevant_rows, MIN_LONG_OMISSION_WORDS):
            # Inside a unit that the editor has merged, an omission is one of the unit's readings.
            if not any(first <= rows[0] and rows[-1] <= last for first, last in merged_rows):
                passages["omission", rows].append(witness)
        for rows in _find_runs(lacuna_mask, relevant_rows):
            passages["lacuna", rows].append(witness)
        for rows in collation.word_orders[witness].find_moved_rows():
            passages["moved", rows].append(witness)
    return passages


def _find_runs(row_mask: Mask, rows: Indices, min_length: int = 1) -> list[range]:
    """Return the range spanned by each run of `min_length` or more `rows` that are in the mask."""
    boundaries = np.flatnonzero(np.diff(row_mask[rows], prepend=False, append=False))
    return [
        range(int(rows[start]), int(rows[stop - 1]) + 1)
        for start, stop in boundaries.reshape(-1, 2).tolist()
        if stop - start >= min_length
    ]


def _build_passage_unit(
    segmenter: Segmenter, kind: str, rows: range, witnesses: list[int]
) -> VariationUnit:
    """Return the unit of a passage that `witnesses` omit, have lost or have elsewhere."""
    word_indices = segmenter.get_word_indices(rows)
    extant_mask = ~np.all(segmenter.cells.excluded_mask[rows.start : rows.stop], axis=0)
    other_witnesses = [
        witness
        for witness, indices in enumerate(word_indices)
        if indices and extant_mask[witness] and witness not in witnesses
    ]
    witness_ids, base_index = segmenter.collation.witness_ids, segmenter.cells.base_index

    def rank_witness(witness: int) -> tuple[bool, int, str]:
        return witness != base_index, -len(word_indices[witness]), witness_ids[witness]

    def select_text(candidates: list[int]) -> str:
        """Return the text of the base if it is a candidate, and otherwise the longest text."""
        if not candidates:
            return ""
        witness = min(candidates, key=rank_witness)
        return segmenter.join_words(witness, word_indices[witness])

    readings = [
        Reading(1, select_text(other_witnesses), tuple(other_witnesses)),
        Reading(2, select_text(witnesses) if kind == "moved" else "", tuple(witnesses)),
    ]
    return VariationUnit(kind, rows, readings, base_index)
