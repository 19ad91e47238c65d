"""The profile of the witnesses aligned so far: a sequence of rows, each a mixture of forms."""

from collections.abc import Sequence

import numpy as np

from ...kernels.arrays import Floats, Indices
from ...kernels.ragged import concatenate_ranges
from .evidence import WordEvidence

# The exponent is below 1 because the next witness has a row more often than its occupancy suggests.
PRESENCE_EXPONENT = 0.7
MAX_SHORT_GAP_ROWS = 40  # A longer gap does not lower the occupancy of its rows.
_BATCH_SIZE = 100_000  # In cells.


class Profile:
    """An entry is one distinct form of one row. Entries are sorted by row.

    A position is a distance from the start of the text, in words of an average witness.
    """

    def __init__(
        self,
        witness_forms: Sequence[Indices],
        witness_rows: Sequence[Indices],
        evidence: WordEvidence,
    ) -> None:
        """Build the profile from the form and the row of each word. No row may be empty."""
        self.evidence = evidence
        word_rows = np.concatenate(witness_rows)
        entry_keys, entry_counts = np.unique(
            word_rows * evidence.form_count + np.concatenate(witness_forms), return_counts=True
        )
        self.entry_rows, self.entry_forms = np.divmod(entry_keys, evidence.form_count)
        self.row_count = int(self.entry_rows[-1]) + 1
        self.row_offsets = np.searchsorted(self.entry_rows, np.arange(self.row_count + 1))
        word_counts = np.add.reduceat(entry_counts, self.row_offsets[:-1])
        self.entry_weights = entry_counts / word_counts[self.entry_rows]
        # A row's occupancy is the fraction of witnesses that have it, among those that have it or
        # pass over it in a short gap.
        row_steps = np.diff(word_rows)
        gap_mask = (row_steps > 1) & (row_steps <= MAX_SHORT_GAP_ROWS)
        witness_boundaries = np.cumsum([len(rows) for rows in witness_rows])[:-1] - 1
        gap_mask[witness_boundaries] = False
        gap_starts = np.bincount(word_rows[:-1][gap_mask] + 1, minlength=self.row_count)
        gap_stops = np.bincount(word_rows[1:][gap_mask], minlength=self.row_count)
        occupancy = word_counts / (word_counts + np.cumsum(gap_starts - gap_stops))
        # The probability that the next witness has each row.
        self.presence_probabilities = occupancy**PRESENCE_EXPONENT
        # The positions of each row's end and of its centre.
        self.row_ends = np.cumsum(occupancy)
        self.row_positions = self.row_ends - occupancy / 2

    def compute_odds(self, forms: Indices, rows: Indices) -> Floats:
        """Return the odds that `forms[i]` belongs in `rows[i]`, for each i."""
        odds = np.empty(len(rows))
        for start in range(0, len(rows), _BATCH_SIZE):
            batch = slice(start, start + _BATCH_SIZE)
            first_entries = self.row_offsets[rows[batch]]
            entry_counts = self.row_offsets[rows[batch] + 1] - first_entries
            entries = concatenate_ranges(first_entries, entry_counts)
            entry_odds = self.evidence.compute_odds(
                np.repeat(forms[batch], entry_counts), self.entry_forms[entries]
            )
            odds[batch] = np.add.reduceat(
                entry_odds * self.entry_weights[entries], np.cumsum(entry_counts) - entry_counts
            )
        return odds

    def find_rows_at(self, positions: Floats) -> Indices:
        """Return the row that covers each of `positions`, clipped to the profile."""
        return np.minimum(np.searchsorted(self.row_ends, positions), self.row_count - 1)

    def find_majority_forms(self) -> Indices:
        """Return the most frequent form of each row."""
        entry_order = np.lexsort((-self.entry_weights, self.entry_rows))
        return self.entry_forms[entry_order[self.row_offsets[:-1]]]
