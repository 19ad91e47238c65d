"""Choose among the occurrences of a repeated verse: the one in place is its counterpart.

A singer repeats whole episodes, and a later occurrence may match better by its wording alone. The
*chain* is the heaviest set of cells that are in order in both witnesses. A cell outside it is
*redundant* if the chain links one of its two lines about as well. A cell's *distinctiveness* is
its share of the odds in its row and column. It weights the chain, so that the verses that tell the
episodes apart count for more than the formulas that all episodes have.
"""

import numpy as np

from ...kernels.arrays import Floats, Indices, Mask
from ...kernels.chains import find_max_weight_chain
from ...kernels.jit import kernel, select_implementation

# A cell's neighbours are up to this many lines before or after it in both witnesses. Their weight
# is multiplied by the decay for each line that lies between.
MAX_NEIGHBOUR_STEP, NEIGHBOUR_DECAY = 4, 0.7
CONTEXT_WEIGHT = 0.5  # The fraction by which an adjacent neighbour raises a cell's weight.
MAX_NEIGHBOUR_COUNT = 1.5  # All cells of a refrain reach it, so that its first lines are linked.
MAX_ANCHOR_STEP = 6  # A cell of the chain is anchored if another is within this many lines.
MIN_COMPETITOR_RATIO = 0.7  # A cell with this fraction of another's score competes with it.
# The log-odds saturate at these values: in the chain, so that many links outweigh a few close ones,
# and where an occurrence in place is compared with one elsewhere.
MAX_CHAIN_LOG_ODDS, MAX_COMPARED_LOG_ODDS = 6.0, 12.0
DISTINCTIVENESS_TEMPERATURE, MAX_LOG_ODDS = 3.0, 40.0
MIN_MOVED_DISTINCTIVENESS, MIN_MOVED_CONTEXT = 0.8, 0.4

_DECAYS = NEIGHBOUR_DECAY ** np.arange(2 * MAX_NEIGHBOUR_STEP)
_MAX_INTERPRETED_CELLS = 3_000


def compute_context_weights(rows: Indices, columns: Indices, weights: Floats) -> Floats:
    """Return the sum of the decayed weights of each cell's best preceding and following neighbour.

    The cells must be sorted by row and then by column.
    """
    scan_cells = select_implementation(_scan_neighbours, len(rows), _MAX_INTERPRETED_CELLS)
    return scan_cells(rows, columns, weights)


@kernel
def _scan_neighbours(rows: Indices, columns: Indices, weights: Floats) -> Floats:
    preceding, following = np.zeros(len(rows)), np.zeros(len(rows))
    for row_step in range(1, MAX_NEIGHBOUR_STEP + 1):
        start = 0  # The first cell after `(row + row_step, column)`, which never moves backward.
        for cell in range(len(rows)):
            row, column = rows[cell] + row_step, columns[cell]
            while start < len(rows) and (
                rows[start] < row or (rows[start] == row and columns[start] <= column)
            ):
                start += 1
            for other in range(start, len(rows)):
                column_step = columns[other] - column
                if rows[other] > row or column_step > MAX_NEIGHBOUR_STEP:
                    break
                decay = _DECAYS[row_step + column_step - 2]
                preceding[other] = max(preceding[other], decay * weights[cell])
                following[cell] = max(following[cell], decay * weights[other])
    for cell in range(len(rows)):
        preceding[cell] += following[cell]
    return preceding


def find_ordered_cells(rows: Indices, columns: Indices, weights: Floats) -> Indices:
    """Return the indices of the chain. It prefers runs of cells to scattered ones."""
    neighbour_counts = compute_context_weights(rows, columns, np.ones(len(rows)))
    factors = 1 + CONTEXT_WEIGHT * np.minimum(neighbour_counts, MAX_NEIGHBOUR_COUNT)
    return find_max_weight_chain(rows, columns, weights * factors)


def is_anchored(rows: Indices, columns: Indices) -> Mask:
    """Return a mask of the cells of a chain that are near the previous or the next one."""
    is_near = np.zeros(len(rows) + 1, bool)
    is_near[1:-1] = np.maximum(np.diff(rows), np.diff(columns)) <= MAX_ANCHOR_STEP
    return is_near[1:] | is_near[:-1]


def resolve_repetitions(
    rows: Indices, columns: Indices, log_odds: Floats, eligible_mask: Mask
) -> tuple[Indices, Mask, Mask]:
    """Return the chain, and masks of the redundant cells and of those that make them redundant.

    Both are in `eligible_mask`. Only an anchored cell makes others redundant, because the chain
    of a reordered text also contains chance similarities.
    """
    odds = np.exp(np.minimum(log_odds, MAX_LOG_ODDS) / DISTINCTIVENESS_TEMPERATURE)
    distinctiveness = odds / np.sqrt(
        np.bincount(rows, odds)[rows] * np.bincount(columns, odds)[columns]
    )
    weights = np.tanh(log_odds / MAX_CHAIN_LOG_ODDS) * np.sqrt(distinctiveness)
    chain = find_ordered_cells(rows, columns, weights)
    anchored = chain[is_anchored(rows[chain], columns[chain]) & eligible_mask[chain]]
    is_outside = eligible_mask.copy()
    is_outside[chain] = False
    # A formula next to a distinctive moved verse may have moved with it.
    is_moved = is_outside & (distinctiveness > MIN_MOVED_DISTINCTIVENESS)
    is_moved &= ~np.isin(rows, rows[anchored]) & ~np.isin(columns, columns[anchored])
    is_outside &= compute_context_weights(rows, columns, is_moved.astype(float)) < MIN_MOVED_CONTEXT
    scores = np.tanh(log_odds / MAX_COMPARED_LOG_ODDS)
    redundant_mask, preferred_mask = np.zeros((2, len(rows)), bool)
    for lines, other_lines in ((rows, columns), (columns, rows)):
        cell_by_line = np.full(lines.max(initial=0) + 1, -1)
        cell_by_line[lines[anchored]] = anchored
        competitors = cell_by_line[lines]
        # The position model decides between adjacent lines.
        is_redundant = (competitors >= 0) & (abs(other_lines[competitors] - other_lines) > 1)
        is_redundant &= is_outside & (scores[competitors] > MIN_COMPETITOR_RATIO * scores)
        redundant_mask |= is_redundant
        preferred_mask[competitors[is_redundant]] = True
    return chain, redundant_mask, preferred_mask
