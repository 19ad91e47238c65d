"""Link the lines of all pairs of poems at once, given their similar lines.

The matrices of the pairs of poems are laid along the diagonal of one large matrix. Its heaviest
chain of cells is the union of each pair's chain, so that every step is one call for all pairs. A
cell's *support* is its similarity plus the decayed similarities of its two neighbours.
"""

import numpy as np

from ...kernels.arrays import Floats, Indices, Mask, compute_group_maxima
from ...kernels.ragged import compute_offsets, concatenate_ranges
from ..line_links import MOVED_PENALTY, LineLinks
from ..witness import Witness, compute_lcs_similarities
from .default import MAX_REWORDED_SIMILARITY
from .position import MAX_STEP
from .repetitions import MIN_COMPETITOR_RATIO, compute_context_weights, find_ordered_cells

MIN_RELATIVE_SIMILARITY = 0.55  # Of the best cell in the same row or column.
# A link needs either the similarity or the support.
MIN_ORDERED_SIMILARITY, MIN_MOVED_SIMILARITY, MIN_SUPPORT = 0.55, 0.7, 1.05
MIN_MOVED_FORMULA_SUPPORT = 1.3  # A formula that is out of order must be inside a passage.


class AllPairsMatcher:
    """Selects links among the candidates `lines_a[k]`, `lines_b[k]`, which are sorted by both.

    `line_counts` has each poem's number of lines, in descending order.
    """

    def __init__(
        self, line_counts: Indices, lines_a: Indices, lines_b: Indices, similarities: Floats
    ) -> None:
        poem_count = len(line_counts)
        line_poems = np.repeat(np.arange(poem_count), line_counts)
        local_indices = np.arange(len(line_poems)) - compute_offsets(line_counts)[line_poems]
        pairs = line_poems[lines_a] * poem_count + line_poems[lines_b]
        # Each pair has a square block. The padding keeps steps from crossing into the next block.
        is_pair = np.triu(np.ones((poem_count, poem_count), bool), 1)
        block_sizes = is_pair * (line_counts[:, None] + MAX_STEP)
        block_offsets = compute_offsets(block_sizes.ravel(), np.int64)
        self.size = int(block_offsets[-1])
        rows, columns = (block_offsets[pairs] + local_indices[side] for side in (lines_a, lines_b))
        best_similarities = np.maximum(
            *(compute_group_maxima(side, similarities, self.size)[side] for side in (rows, columns))
        )
        ratios = similarities / best_similarities
        indices = np.flatnonzero(ratios > MIN_RELATIVE_SIMILARITY)
        indices = indices[np.argsort(rows[indices], kind="stable")]
        self.rows, self.columns = rows[indices], columns[indices]
        self.lines_a, self.lines_b = lines_a[indices], lines_b[indices]
        self.similarities, self.is_best = similarities[indices], ratios[indices] == 1

    def find_links(self, lines: Witness) -> LineLinks:
        """Return the links, given the `lines` of all poems."""
        ordered_cells, ordered_priorities = self._select_ordered_cells()
        moved_cells, moved_priorities = self._select_moved_cells(ordered_cells)
        cells = np.append(ordered_cells, moved_cells)
        links = LineLinks(
            self.lines_a[cells],
            self.lines_b[cells],
            np.append(ordered_priorities, moved_priorities),
            np.zeros(len(cells), bool),
        )
        gap_links = self._fill_gaps(np.sort(cells), lines)
        return LineLinks._make(map(np.concatenate, zip(links, gap_links, strict=True)))

    def _select_ordered_cells(self) -> tuple[Indices, Floats]:
        cells = find_ordered_cells(self.rows, self.columns, self.similarities)
        similarities, support = self.similarities[cells], self._compute_support(cells)
        is_link = (similarities > MIN_ORDERED_SIMILARITY) | (support > MIN_SUPPORT)
        return cells[is_link], (similarities + support)[is_link] / 2

    def _select_moved_cells(self, linked_cells: Indices) -> tuple[Indices, Floats]:
        cells = np.flatnonzero(self._is_unlinked(linked_cells, self.rows, self.columns))
        is_distinctive = self.is_best[cells]
        for side in (self.rows, self.columns):
            maxima = compute_group_maxima(side, self.similarities, self.size)
            match_counts = np.bincount(
                side, self.similarities > MIN_COMPETITOR_RATIO * maxima[side]
            )
            is_distinctive &= match_counts[side[cells]] == 1
        similarities, support = self.similarities[cells], self._compute_support(cells)
        is_link = np.where(
            is_distinctive,
            (similarities > MIN_MOVED_SIMILARITY) | (support > MIN_SUPPORT),
            support > MIN_MOVED_FORMULA_SUPPORT,
        )
        return cells[is_link], (similarities + support)[is_link] / 2 - MOVED_PENALTY

    def _fill_gaps(self, cells: Indices, lines: Witness) -> LineLinks:
        """Pair the lines between two of the sorted `cells`, where both poems have equally many.

        Dissimilar lines are linked by position if they are damaged, or are the whole gap.
        """
        steps = np.diff(self.rows[cells])
        has_gap = (steps == np.diff(self.columns[cells])) & (steps > 1) & (steps <= MAX_STEP)
        gap_lengths = steps[has_gap] - 1
        sources = np.repeat(cells[:-1][has_gap], gap_lengths)
        shifts = concatenate_ranges(np.ones_like(gap_lengths), gap_lengths)
        lines_a, lines_b = self.lines_a[sources] + shifts, self.lines_b[sources] + shifts
        similarities = compute_lcs_similarities(lines.folded, lines.folded, lines_a, lines_b)
        is_positional = similarities < MAX_REWORDED_SIMILARITY
        is_damaged = lines.is_damaged[lines_a] | lines.is_damaged[lines_b]
        is_link = ~is_positional | is_damaged | np.repeat(gap_lengths == 1, gap_lengths)
        is_link &= lines.has_letters[lines_a] & lines.has_letters[lines_b]
        is_link &= self._is_unlinked(
            cells, self.rows[sources] + shifts, self.columns[sources] + shifts
        )
        return LineLinks(
            *(array[is_link] for array in (lines_a, lines_b, similarities, is_positional))
        )

    def _compute_support(self, cells: Indices) -> Floats:
        """Return the support that `cells` have from each other."""
        weights = self.similarities[cells]
        return weights + compute_context_weights(self.rows[cells], self.columns[cells], weights)

    def _is_unlinked(self, linked_cells: Indices, rows: Indices, columns: Indices) -> Mask:
        row_mask, column_mask = np.ones((2, self.size), bool)
        row_mask[self.rows[linked_cells]] = column_mask[self.columns[linked_cells]] = False
        return row_mask[rows] & column_mask[columns]
