"""Applying an editor's word corrections: moves of words to other rows, and other decisions.

A move's target row is identified by a word. It is either the row in which the aligner put that
word, or the extra row that the word has to itself. Neither depends on another move, so the order of
the moves does not matter.
"""

import logging
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..align.corrections import Paths
from ..errors import MouvanceError
from .corrections_file import MoveTarget, read_word_corrections
from .decisions import Decisions, WordId
from .model import Collation
from .rows import build_index_table

logger = logging.getLogger(__name__)

type RowId = int | WordId  # The index of an aligned row, or the word that identifies an extra row.


@dataclass(frozen=True, eq=False, repr=False)
class CorrectedCollation(Collation):
    """A collation that records its corrections, so that its page can save or revert them.

    Attributes:
        uncorrected: The collation before the moves and decisions.
        moves: The target of each moved word.
    """

    uncorrected: Collation
    moves: Mapping[WordId, MoveTarget]


def correct_collation(
    collation: Collation, corrections: Paths, encoding: str = "utf-8"
) -> CorrectedCollation:
    """Apply word corrections to a collation.

    Args:
        collation: The collation to correct. If it is already corrected, its corrections are kept,
            except where `corrections` decide otherwise.
        corrections: The path of a corrections file, as the collation page saves it, or several.
        encoding: The text encoding of the files.

    Returns:
        A new collation with the words moved, and with the decisions about readings, variation
        units and lemmas.

    Raises:
        MouvanceError: If a file cannot be read, names an unknown word or decision, moves a word to
            two rows, or moves two words of a witness to one row.

    Example:
        >>> corrected = correct_collation(collate(["A.txt", "B.txt"]), "word-corrections.tsv")
    """
    moves: dict[WordId, MoveTarget] = {}
    decisions = collation.decisions
    if isinstance(collation, CorrectedCollation):
        moves, collation = dict(collation.moves), collation.uncorrected
    new_corrections = read_word_corrections(corrections, collation, encoding)
    corrected = _apply_moves(
        collation, moves | new_corrections.moves, decisions | new_corrections.decisions
    )
    for (word, (other_witness, other_index)), location in new_corrections.reading_locations.items():
        if corrected.table[corrected.get_word_row(word), other_witness] != other_index:
            logger.warning(
                f"{location}: this decision has no effect, because the alignment of its word with "
                f"{collation.witness_ids[other_witness]} has changed"
            )
    return corrected


def _apply_moves(
    collation: Collation, moves: dict[WordId, MoveTarget], decisions: Decisions
) -> CorrectedCollation:
    """Apply `moves`. A word whose cell is taken by a moved word goes to its extra row."""
    witness_ids = collation.witness_ids
    original_rows = [collation.get_word_rows(witness) for witness in range(len(witness_ids))]
    # The word index in each changed cell, by witness and row.
    changed_cells: dict[tuple[int, RowId], int] = {}

    def assign_cell(witness: int, word_index: int, row: RowId) -> None:
        if (occupant := changed_cells.setdefault((witness, row), word_index)) != word_index:
            raise MouvanceError(
                f"the corrections put the words {occupant + 1} and {word_index + 1} of "
                f"{witness_ids[witness]} in one row; delete one of the two corrections"
            )

    def get_original_row(word: WordId) -> int:
        witness, word_index = word
        return int(original_rows[witness][word_index])

    def locate_extra_row(word: WordId) -> tuple[int, str]:
        """Return the index of the row that follows `word`'s extra row, and a tie-breaker.

        The extra row comes after the word's original row, unless a later word has moved there.
        """
        witness, word_index = word
        row = get_original_row(word)
        return row + (changed_cells.get((witness, row), -1) <= word_index), witness_ids[witness]

    for word, target in moves.items():
        assign_cell(*word, target.word if target.is_extra_row else get_original_row(target.word))
    for witness, row in list(changed_cells):
        displaced_index = int(collation.table[row, witness]) if isinstance(row, int) else -1
        if displaced_index >= 0 and (witness, displaced_index) not in moves:
            assign_cell(witness, displaced_index, (witness, displaced_index))

    extra_rows = sorted({row for _, row in changed_cells if isinstance(row, tuple)})
    extra_rows.sort(key=locate_extra_row)
    insertion_points = np.array([locate_extra_row(word)[0] for word in extra_rows], np.int64)
    extra_row_indices = dict(
        zip(extra_rows, (insertion_points + np.arange(len(extra_rows))).tolist(), strict=True)
    )
    row_mapping = np.arange(len(collation.table))
    row_mapping += np.searchsorted(insertion_points, row_mapping, "right")
    witness_rows = [row_mapping[rows] for rows in original_rows]
    for (witness, row), word_index in changed_cells.items():
        new_row = extra_row_indices[row] if isinstance(row, tuple) else row_mapping[row]
        witness_rows[witness][word_index] = new_row
    table = build_index_table(witness_rows)
    return CorrectedCollation(
        collation.witnesses,
        collation.words,
        table,
        collation,
        moves,
        rules=collation.rules,
        decisions=decisions,
    )
