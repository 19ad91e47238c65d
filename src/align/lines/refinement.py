"""Add and remove the links that the position model misjudges.

A *formula* is a line that matches several lines of the other witness about equally well.
"""

from dataclasses import dataclass

import numpy as np

from ...kernels.arrays import Mask
from ...kernels.chains import find_max_weight_chain
from ..witness import Witness
from .cells import FORCED_LOG_ODDS, MAX_REPLACED_LOG_ODDS, STRONG_LOG_ODDS, WEAK_LOG_ODDS, Cells
from .position import MAX_STEP
from .repetitions import MAX_NEIGHBOUR_STEP, MIN_COMPETITOR_RATIO, is_anchored

MAX_FORMULA_LINES = 3  # A longer run of formulas is a passage.
MAX_BACKWARD_STEP_IN_PASSAGE = MAX_STEP // 4
MIN_IN_PLACE_LOG_ODDS = 2.0  # Of two formulas that are in order between other links.


@dataclass
class LinkRefiner:
    """The post-processing of the matcher's links.

    Attributes:
        initial_cells: The cells of the first iteration, the only one that searches all lines.
        final_cells: The cells of the last iteration.
    """

    a: Witness
    b: Witness
    initial_cells: Cells
    final_cells: Cells

    def refine_links(self, links: Cells) -> Cells:
        """Return the final links. Both they and `links` are sorted by row."""
        links = links[self._is_supported(links)].concatenate(self._find_isolated_moves(links))
        links = links[~self._joins_other_verses(links)]
        links = links[~self._is_displaced_formula(links)]
        return links.concatenate(self._find_formulas_in_place(links))

    def _is_supported(self, links: Cells) -> Mask:
        """Return a mask of the links whose passage has evidence other than its position.

        A passage is a run of links without a jump. It is unsupported if none of its pairs is
        similar, or if it is short, lies between two jumps, and consists only of formulas.
        """
        column_steps = np.diff(links.columns, prepend=-1, append=len(self.b))
        is_jump = (column_steps > MAX_STEP) | (column_steps < -MAX_BACKWARD_STEP_IN_PASSAGE)
        passage_ids = np.cumsum(is_jump)[:-1]

        def has_any_in_passage(mask: Mask) -> Mask:
            return np.bincount(passage_ids, mask)[passage_ids] > 0

        is_short = np.bincount(passage_ids)[passage_ids] <= MAX_FORMULA_LINES
        is_isolated = is_short & (passage_ids > 0) & (passage_ids < is_jump.sum())
        is_distinctive = ~self._has_competitor(links) & (links.log_odds > 0)
        has_evidence = np.where(
            is_isolated,
            has_any_in_passage(is_distinctive),
            has_any_in_passage(links.log_odds > WEAK_LOG_ODDS),
        )
        return has_evidence | has_any_in_passage(links.log_odds == FORCED_LOG_ODDS)

    def _find_isolated_moves(self, links: Cells) -> Cells:
        """Return pairs of unlinked lines that are too similar for chance and are not formulas."""
        cells = self._select_unlinked_cells(links)
        unlinked_counts = [mask.sum() + 1 for mask in links.get_unlinked_masks()]
        is_significant = cells.log_odds > np.log(unlinked_counts).sum() + 2 * STRONG_LOG_ODDS
        cells = cells[cells.is_mutual_best(cells.log_odds) & is_significant]
        return cells[~self._has_competitor(cells)]

    def _joins_other_verses(self, links: Cells) -> Mask:
        """Return a mask of the dissimilar links whose two lines both clearly match other lines.

        They are two verses that both witnesses have, so one is not a rewording of the other.
        """
        matches = self.initial_cells[self._is_intact(self.initial_cells)]
        row_maxima, column_maxima = matches.compute_maxima(matches.log_odds)
        best_log_odds = np.minimum(row_maxima[links.rows], column_maxima[links.columns])
        chance_log_odds = max(STRONG_LOG_ODDS, np.log(min(links.shape)))
        return (links.log_odds < MAX_REPLACED_LOG_ODDS) & (best_log_odds > chance_log_odds)

    def _is_displaced_formula(self, links: Cells) -> Mask:
        """Return a mask of the links in short runs that are out of order and only of formulas."""
        is_valid = ~self._has_competitor(links) | (links.log_odds == FORCED_LOG_ODDS)
        is_valid[find_max_weight_chain(links.rows, links.columns, np.ones(len(links)))] = True
        run_ids = np.cumsum(abs(np.diff(links.columns, prepend=-1)) > MAX_NEIGHBOUR_STEP)
        is_short = np.bincount(run_ids) <= MAX_FORMULA_LINES
        return (is_short & (np.bincount(run_ids, is_valid) == 0))[run_ids]

    def _find_formulas_in_place(self, links: Cells) -> Cells:
        """Return pairs of unlinked formulas that are in order with `links`, and near one.

        The position model misses them where it spreads their posterior over several occurrences.
        """
        cells = self._select_unlinked_cells(links)
        cells = cells[(cells.log_odds > MIN_IN_PLACE_LOG_ODDS) & self._is_intact(cells)]
        cells = cells[self._has_competitor(cells)]
        all_cells = links.concatenate(cells)
        is_new = np.isin(all_cells.ids, cells.ids)
        weights = np.where(is_new, all_cells.log_odds, cells.log_odds.sum() + 1)
        chain = find_max_weight_chain(all_cells.rows, all_cells.columns, weights)
        is_near_link = is_anchored(all_cells.rows[chain], all_cells.columns[chain])
        return all_cells[chain[is_new[chain] & is_near_link]]

    def _has_competitor(self, cells: Cells) -> Mask:
        """Return a mask of the cells in which either line matches another line nearly as well."""
        other_cells = self.initial_cells[~np.isin(self.initial_cells.ids, cells.ids)]
        thresholds = np.maximum(MIN_COMPETITOR_RATIO * cells.log_odds, 2 * STRONG_LOG_ODDS)
        is_repeated = self.a.is_repeated[cells.rows] | self.b.is_repeated[cells.columns]
        return is_repeated | (cells.compute_best_log_odds(other_cells) > thresholds)

    def _select_unlinked_cells(self, links: Cells) -> Cells:
        row_mask, column_mask = links.get_unlinked_masks()
        cells = self.final_cells
        return cells[row_mask[cells.rows] & column_mask[cells.columns]]

    def _is_intact(self, cells: Cells) -> Mask:
        return ~(self.a.is_damaged[cells.rows] | self.b.is_damaged[cells.columns])
