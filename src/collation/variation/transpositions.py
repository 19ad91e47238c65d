"""Detection of words that a witness has in a different order from the other witnesses."""

import numpy as np

from ...kernels.arrays import Mask
from ..rows import IndexTable
from .entries import RowEntries

# The maximum distance, in words, between a transposed word and the row where the others have it.
MAX_TRANSPOSITION_DISTANCE = 8
# A word above this frequency often recurs nearby by chance, so its maximum distance is smaller.
COMMON_WORD_FREQUENCY = 0.005
MAX_COMMON_WORD_DISTANCE = 3


def find_transpositions(readings: IndexTable, joined_mask: Mask) -> IndexTable:
    """Return, for each transposed cell, the row where other witnesses have its word; else -1.

    If a reading occurs in two nearby rows and no witness has it in both, the cells in the row with
    fewer witnesses are transposed.
    """
    target_rows = np.full_like(readings, -1)
    cell_readings = np.where(joined_mask, -1, readings).astype(np.int64)
    filled_mask = cell_readings >= 0
    entries = RowEntries.from_cells(cell_readings, int(cell_readings.max(initial=0)) + 1)
    witness_counts = np.bincount(entries.cell_entries[filled_mask])
    occupancy = filled_mask.sum(1) / max(int(filled_mask.any(0).sum()), 1)
    positions = np.cumsum(occupancy)[entries.rows]
    common_mask = np.bincount(entries.forms, witness_counts) > max(
        COMMON_WORD_FREQUENCY * witness_counts.sum(), 2 * readings.shape[1]
    )
    # In this order, successive occurrences of a reading are adjacent.
    order = np.argsort(entries.forms, kind="stable")
    upper_entries, lower_entries = order[:-1], order[1:]
    max_distances = np.where(
        common_mask[entries.forms[upper_entries]],
        MAX_COMMON_WORD_DISTANCE,
        MAX_TRANSPOSITION_DISTANCE,
    )
    nearby_mask = entries.forms[upper_entries] == entries.forms[lower_entries]
    nearby_mask &= positions[lower_entries] - positions[upper_entries] <= max_distances
    for upper, lower in zip(
        upper_entries[nearby_mask].tolist(), lower_entries[nearby_mask].tolist(), strict=True
    ):
        is_upper_rarer = witness_counts[upper] < witness_counts[lower]
        minority, majority = (upper, lower) if is_upper_rarer else (lower, upper)
        minority_mask = entries.cell_entries[entries.rows[minority]] == minority
        majority_mask = entries.cell_entries[entries.rows[majority]] == majority
        if (minority_mask & majority_mask).any():
            continue
        # The word is transposed only if it has crossed a word that both groups of witnesses have.
        between_mask = filled_mask[entries.rows[upper] + 1 : entries.rows[lower]]
        if (between_mask[:, minority_mask].any(1) & between_mask[:, majority_mask].any(1)).any():
            target_rows[entries.rows[minority], minority_mask] = entries.rows[majority]
    return target_rows
