"""Scored pairs of lines, and the levels of their log-odds."""

from dataclasses import dataclass

import numpy as np

from ...kernels.arrays import Floats, Indices, Mask, compute_group_maxima

MAX_REPLACED_LOG_ODDS = -1.0  # Below it, only position can support a link.
WEAK_LOG_ODDS = 1.0  # Above it, two lines are noticeably similar.
STRONG_LOG_ODDS = 4.0  # Above it, similarity alone supports a link.
FORCED_LOG_ODDS = 100.0

_TIE_BREAK = 1e-9


@dataclass
class Cells:
    """Pairs of lines, as parallel arrays of shape [cell_count].

    Attributes:
        shape: The number of rows and of columns of the matrix that the cells belong to.
    """

    shape: tuple[int, int]
    rows: Indices
    columns: Indices
    log_odds: Floats
    posteriors: Floats

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, selection: Mask | Indices) -> Cells:
        return Cells(self.shape, *(array[selection] for array in self._get_arrays()))

    @property
    def ids(self) -> Indices:
        return self.rows * self.shape[1] + self.columns

    def concatenate(self, other: Cells) -> Cells:
        """Return the cells of both sets, sorted by row."""
        arrays = zip(self._get_arrays(), other._get_arrays(), strict=True)
        cells = Cells(self.shape, *(np.concatenate(pair) for pair in arrays))
        return cells[np.argsort(cells.rows, kind="stable")]

    def to_pairs(self) -> list[tuple[int, int]]:
        return list(zip(self.rows.tolist(), self.columns.tolist(), strict=True))

    def compute_best_log_odds(self, candidates: Cells) -> Floats:
        """Return the highest log-odds of `candidates` in the row or column of each cell."""
        row_maxima, column_maxima = candidates.compute_maxima(candidates.log_odds)
        return np.maximum(row_maxima[self.rows], column_maxima[self.columns])

    def compute_maxima(self, scores: Floats) -> tuple[Floats, Floats]:
        """Return the maximum of the cells' `scores` in each row, and in each column."""
        return (
            compute_group_maxima(self.rows, scores, self.shape[0]),
            compute_group_maxima(self.columns, scores, self.shape[1]),
        )

    def is_mutual_best(self, scores: Floats) -> Mask:
        """Return a mask of the cells that are best in row and column. The first wins a tie."""
        scores = scores - _TIE_BREAK * np.arange(len(scores)) / max(len(scores), 1)
        row_maxima, column_maxima = self.compute_maxima(scores)
        return (scores == row_maxima[self.rows]) & (scores == column_maxima[self.columns])

    def get_unlinked_masks(self) -> tuple[Mask, Mask]:
        """Return masks of the rows and of the columns that are in none of the cells."""
        row_mask, column_mask = np.ones(self.shape[0], bool), np.ones(self.shape[1], bool)
        row_mask[self.rows] = column_mask[self.columns] = False
        return row_mask, column_mask

    def _get_arrays(self) -> list[np.ndarray]:
        return [self.rows, self.columns, self.log_odds, self.posteriors]
