"""The core of the default method: one-to-one links, from similarity and position together."""

import numpy as np

from ...kernels.arrays import Floats, Indices, sort_unique
from ..pair_hmm import MAX_HMM_TEXT_LENGTH, PairHMM
from ..witness import Witness
from .candidates import add_diagonal_neighbours, find_seed_cells, predict_cells_from_links
from .cells import FORCED_LOG_ODDS, STRONG_LOG_ODDS, WEAK_LOG_ODDS, Cells
from .log_odds import compute_line_log_odds
from .position import compute_posteriors
from .refinement import LinkRefiner
from .repetitions import resolve_repetitions

MAX_ITERATIONS = 8
MIN_LINK_GROWTH = 1.01  # Iteration stops unless the number of links grows by this factor.
MIN_LINK_POSTERIOR = 0.35
MIN_CONFIDENT_POSTERIOR = 0.95
MAX_CONFIDENT_DEFICIT = 1.0  # Log-odds below the best cell of the same row or column.
MIN_TRAINING_LINKS = 30

ECHO_PROBABILITY = 0.05  # That an unlinked line has a duplicate somewhere in the other witness.
EXCESS_LOG_ODDS_SLOPE = 0.4  # The weight of log-odds beyond what such a duplicate would explain.
MAX_SWAP_BONUS = 5.0  # For each of two adjacent lines that are transposed.
IN_ORDER_BONUS = 1.0  # For one occurrence of a repeated line. Any irregular step costs more.
MIN_REPETITION_LOG_ODDS = 3.0  # Of a cell, for its two lines to be occurrences of one verse.


class Matcher:
    """Links the lines of `a` and `b` iteratively, given the ids of forced and forbidden cells.

    Each iteration learns spelling and step probabilities from the links of the previous one. A
    confident link between two other confident links is *fixed*: its lines are not searched again.
    """

    def __init__(self, a: Witness, b: Witness, forced_ids: Indices, forbidden_ids: Indices) -> None:
        self.a, self.b = a, b
        self.hmm = PairHMM(a.folded, b.folded)
        self.row_count, self.column_count = len(a), len(b)
        self.forced_ids, self.forbidden_ids = forced_ids, forbidden_ids
        self.eligible_mask_a = a.has_letters | a.is_damaged
        self.eligible_mask_b = b.has_letters | b.is_damaged
        self.eligible_mask_a[forced_ids // self.column_count] = False
        self.eligible_mask_b[forced_ids % self.column_count] = False

    def find_links(self) -> Cells:
        """Return the links, sorted by row."""
        forced_count = len(self.forced_ids)
        forced_cells = np.divmod(self.forced_ids, self.column_count)
        links = Cells(
            (self.row_count, self.column_count), *forced_cells, *np.ones((2, forced_count))
        )
        fixed_links = links[np.zeros(forced_count, bool)]
        for iteration in range(MAX_ITERATIONS):
            cells = self._score_cells(self._find_candidates(links, fixed_links), links, fixed_links)
            previous_link_count = len(links)
            is_best = cells.is_mutual_best(cells.posteriors)
            links = cells[is_best & (cells.posteriors > MIN_LINK_POSTERIOR)]
            if iteration == 0:
                initial_cells = cells
            elif len(links) <= MIN_LINK_GROWTH * previous_link_count:
                break
            confident_links = self._select_confident_links(cells)
            self._update_spelling_model(confident_links, cells)
            fixed_links = self._select_fixed_links(confident_links)
        return LinkRefiner(self.a, self.b, initial_cells, cells).refine_links(links)

    def _find_candidates(self, links: Cells, fixed_links: Cells) -> Indices:
        """Return the sorted ids of the cells to score in the next iteration."""
        active_mask_a, active_mask_b = fixed_links.get_unlinked_masks()
        active_mask_a &= self.eligible_mask_a
        active_mask_b &= self.eligible_mask_b
        seed_ids = find_seed_cells(self.hmm.a, self.hmm.b, active_mask_a, active_mask_b)
        rows, columns = predict_cells_from_links(
            links.rows, links.columns, active_mask_a, active_mask_b
        )
        reverse_columns, reverse_rows = predict_cells_from_links(
            links.columns, links.rows, active_mask_b, active_mask_a
        )
        id_arrays = [
            add_diagonal_neighbours(seed_ids, self.row_count, self.column_count),
            links.ids,
            rows * self.column_count + columns,
            reverse_rows * self.column_count + reverse_columns,
        ]
        cell_ids = sort_unique(np.concatenate(id_arrays))
        rows, columns = np.divmod(cell_ids, self.column_count)
        cell_ids = cell_ids[active_mask_a[rows] & active_mask_b[columns]]
        cell_ids = cell_ids[~np.isin(cell_ids, self.forbidden_ids)]
        fixed_ids = fixed_links.ids
        return sort_unique(np.concatenate([cell_ids, fixed_ids, self.forced_ids]))

    def _score_cells(self, cell_ids: Indices, links: Cells, fixed_links: Cells) -> Cells:
        """Compute each cell's log-odds and its posterior, with steps estimated from `links`."""
        rows, columns = np.divmod(cell_ids, self.column_count)
        log_odds = np.full(len(cell_ids), FORCED_LOG_ODDS)
        fixed_indices = np.searchsorted(cell_ids, fixed_links.ids)
        log_odds[fixed_indices] = fixed_links.log_odds
        is_unscored = self.eligible_mask_a[rows]
        is_unscored[fixed_indices] = False
        log_odds[is_unscored] = compute_line_log_odds(
            self.hmm, self.a, self.b, rows[is_unscored], columns[is_unscored]
        )
        # No similarity is conclusive, because a formula can be repeated word for word.
        soft_limit = np.log(max(self.row_count, self.column_count) / ECHO_PROBABILITY)
        excess = np.logaddexp(log_odds - soft_limit, 0)
        limited_log_odds = log_odds - (1 - EXCESS_LOG_ODDS_SLOPE) * excess
        emissions = np.where(self.eligible_mask_a[rows], limited_log_odds, FORCED_LOG_ODDS)
        emissions += _compute_swap_bonuses(cell_ids, log_odds, self.column_count)
        self._prefer_ordered_repetitions(rows, columns, log_odds, emissions)
        shape = self.row_count, self.column_count
        row_posteriors = compute_posteriors(
            (rows, columns), emissions, shape, (links.rows, links.columns)
        )
        column_posteriors = compute_posteriors(
            (columns, rows), emissions, shape[::-1], (links.columns, links.rows)
        )
        return Cells(shape, rows, columns, log_odds, np.sqrt(row_posteriors * column_posteriors))

    def _prefer_ordered_repetitions(
        self, rows: Indices, columns: Indices, log_odds: Floats, emissions: Floats
    ) -> None:
        """Raise the `emissions` of repeated lines in order and lower the others', in place.

        A path may use a column twice, so the posterior would spread over all the occurrences.
        """
        indices = np.flatnonzero(log_odds > WEAK_LOG_ODDS)
        rows, columns, log_odds = rows[indices], columns[indices], log_odds[indices]
        is_intact = ~(self.a.is_damaged[rows] | self.b.is_damaged[columns])
        is_verse = np.maximum(self.a.lengths[rows], self.b.lengths[columns]) <= MAX_HMM_TEXT_LENGTH
        is_eligible = is_intact & is_verse & (log_odds > MIN_REPETITION_LOG_ODDS)
        chain, is_redundant, is_preferred = resolve_repetitions(
            rows, columns, log_odds, is_eligible
        )
        is_repeated = (self.a.is_repeated[rows] | self.b.is_repeated[columns]) & is_intact
        emissions[indices[chain[(is_preferred | is_repeated)[chain]]]] += IN_ORDER_BONUS
        is_redundant &= log_odds < FORCED_LOG_ODDS
        emissions[indices[is_redundant]] = WEAK_LOG_ODDS

    def _select_confident_links(self, cells: Cells) -> Cells:
        best_log_odds = cells.compute_best_log_odds(cells)
        min_log_odds = np.maximum(STRONG_LOG_ODDS, best_log_odds - MAX_CONFIDENT_DEFICIT)
        return cells[(cells.posteriors > MIN_CONFIDENT_POSTERIOR) & (cells.log_odds > min_log_odds)]

    def _select_fixed_links(self, confident_links: Cells) -> Cells:
        rows, columns = confident_links.rows, confident_links.columns
        is_regular_step = (np.diff(rows) == 1) & (np.diff(columns) == 1)
        is_inside_run = np.zeros(len(rows), bool)
        is_inside_run[1:-1] = is_regular_step[1:] & is_regular_step[:-1]
        return confident_links[is_inside_run & self.eligible_mask_a[rows]]

    def _update_spelling_model(self, confident_links: Cells, cells: Cells) -> None:
        training_links = confident_links
        # Long texts with few confident links may just differ greatly in spelling, which their most
        # probable cells then reveal.
        if len(confident_links) < MIN_TRAINING_LINKS < min(self.row_count, self.column_count) / 3:
            order = np.argsort(-cells.posteriors, kind="stable")
            training_links = cells[order[:MIN_TRAINING_LINKS]]
        self.hmm.learn_spelling(training_links.rows, training_links.columns)


def _compute_swap_bonuses(cell_ids: Indices, log_odds: Floats, column_count: int) -> Floats:
    """Return a bonus for each cell that belongs to a transposition of two adjacent lines.

    A transposition is one event, but it costs a path three irregular steps. There is no bonus if
    the lines also match in their original order, as those of a verse that is sung twice do.
    """

    def get_neighbour_log_odds(id_offset: int) -> Floats:
        neighbour_ids = cell_ids + id_offset
        indices = np.minimum(np.searchsorted(cell_ids, neighbour_ids), len(cell_ids) - 1)
        return np.where(cell_ids[indices] == neighbour_ids, np.maximum(log_odds[indices], 0), 0)

    bonuses = np.zeros(len(cell_ids))
    for direction in (1, -1):
        crossed = np.minimum(log_odds, get_neighbour_log_odds(direction * (column_count - 1)))
        in_order = np.minimum(
            get_neighbour_log_odds(-direction), get_neighbour_log_odds(direction * column_count)
        )
        bonuses += np.clip(crossed - in_order, 0, MAX_SWAP_BONUS) * (in_order < STRONG_LOG_ODDS)
    return bonuses
