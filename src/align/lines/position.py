"""The position model: the posterior probability of each link, given all other candidate links.

An alignment is a path through the candidate cells, with at most one cell in each row. From one
link to the next, the path usually advances by one line in both witnesses. Less often it skips lines
in either witness, steps backward, or jumps to an arbitrary cell. The forward-backward algorithm
sums over all such paths.
"""

from functools import cache

import numpy as np

from ...kernels.arrays import Floats, Indices
from ...kernels.jit import kernel

MAX_STEP = 32  # In lines. A longer step is a jump.
# The prior weight of each kind of irregular step, which decays with its length by a power law.
# Omissions are the most common kind. About 85% of the probability remains for the regular step.
JUMP_PROBABILITY = 0.01
SKIP_WEIGHT = 0.04
REPLACE_WEIGHT = 0.005
BACKWARD_WEIGHT = 0.01
STEP_DECAY_EXPONENT = 1.5
LATE_START_WEIGHT, EARLY_END_WEIGHT = 0.03, 0.1
# The prior counts as this many observed steps, or as this fraction of them if that is more. The
# fraction keeps a long, faithful copy open to its one omission or transposition.
MIN_PRIOR_STEP_COUNT, PRIOR_STEP_FRACTION = 50.0, 0.2
# Relative to the probability of a jump. It is small because the error accumulates over the text.
PRUNING_THRESHOLD = 1e-7


def compute_posteriors(
    cells: tuple[Indices, Indices],
    log_odds: Floats,
    shape: tuple[int, int],
    links: tuple[Indices, Indices],
) -> Floats:
    """Return the posterior probability that each cell is a link, shape [cell_count].

    Args:
        cells: The rows and the columns of the candidate cells.
        log_odds: Each cell's emission score, shape [cell_count].
        shape: The number of rows and of columns.
        links: The rows and the columns of the links from which step probabilities are estimated.
    """
    step_probabilities, jump_probability = _estimate_step_probabilities(*links)
    jump_probability /= shape[1] + 1
    # Both texts start and end together, as if on a link, unless one is a fragment. Until there are
    # links, a late start is ruled out, because it would turn any chance similarity into a link.
    boundary_weights = (LATE_START_WEIGHT if len(links[0]) else 0.0, EARLY_END_WEIGHT)
    order = np.argsort(cells[0], kind="stable")
    rows, columns = (
        np.concatenate([[-1], indices[order], [line_count]])
        for indices, line_count in zip(cells, shape, strict=True)
    )
    log_odds = np.pad(log_odds[order], 1)
    forward = _run_forward_pass(
        rows, columns, log_odds, step_probabilities, jump_probability, boundary_weights
    )
    backward = _run_forward_pass(
        -rows[::-1],
        -columns[::-1],
        log_odds[::-1].copy(),
        step_probabilities,
        jump_probability,
        boundary_weights[::-1],
    )[::-1]
    posteriors = np.empty(len(order))
    posteriors[order] = np.exp(np.minimum(forward + log_odds + backward - forward[-1], 0))[1:-1]
    return posteriors


@kernel
def _run_forward_pass(
    rows: Indices,
    columns: Indices,
    log_odds: Floats,
    step_probabilities: Floats,
    jump_probability: float,
    boundary_weights: tuple[float, float],
) -> Floats:
    """Return the log weight of all paths into each cell, without the cell's own `log_odds`.

    The cells are sorted by row. The first is the start of every path and the last is the end.
    """
    start_weight, end_weight = boundary_weights
    log_incoming = np.zeros(len(rows))
    weights = np.zeros(len(rows))  # Of the paths that end in each cell, relative to all paths.
    beam = np.zeros(len(rows), np.int64)  # The cells from which a step is still possible.
    weights[0], beam_size, log_total, row_start = 1.0, 1, 0.0, 1
    # The weight that steps carry into each column. It is cleared and read only at the row's cells.
    first_column = columns[0]
    step_weights = np.zeros(columns[-1] - first_column + 2 * MAX_STEP + 1)
    while row_start < len(rows):
        row, row_end, normalizer = rows[row_start], row_start, 1.0
        empty_path_weight = np.exp(-log_total)
        while row_end < len(rows) and rows[row_end] == row:
            step_weights[columns[row_end] - first_column + MAX_STEP] = 0.0
            row_end += 1
        for k in range(beam_size):
            row_step, source_weight = np.uint64(row - rows[beam[k]]), weights[beam[k]]
            window_start = np.uint64(columns[beam[k]] - first_column)
            if row_step <= MAX_STEP:
                for j in range(np.uint64(step_probabilities.shape[1])):
                    step_weights[window_start + j] += (
                        source_weight * step_probabilities[row_step, j]
                    )
        for cell in range(row_start, row_end):
            is_end = cell == len(rows) - 1
            incoming = jump_probability + start_weight * empty_path_weight + end_weight * is_end
            incoming += step_weights[columns[cell] - first_column + MAX_STEP]
            log_incoming[cell] = np.log(incoming) + log_total
            weights[cell] = incoming * np.exp(log_odds[cell])
            normalizer += weights[cell]
        log_total += np.log(normalizer)
        next_beam_size = 0
        for k in range(beam_size + row_end - row_start):
            cell = beam[k] if k < beam_size else row_start + k - beam_size
            weights[cell] /= normalizer
            if row - rows[cell] < MAX_STEP and weights[cell] > PRUNING_THRESHOLD * jump_probability:
                beam[next_beam_size] = cell
                next_beam_size += 1
        beam_size, row_start = next_beam_size, row_end
    return log_incoming


@cache
def _compute_step_prior() -> Floats:
    """Return the prior probability of each step, indexed by [row step, column step + MAX_STEP]."""
    row_steps, column_steps = np.ogrid[: MAX_STEP + 1, -MAX_STEP : MAX_STEP + 1]
    row_decay, column_decay = (
        0.5 / np.maximum(abs(steps) - 1, 1) ** STEP_DECAY_EXPONENT
        for steps in (row_steps, column_steps)
    )
    prior = REPLACE_WEIGHT * row_decay * column_decay * (column_steps > 0)
    prior += REPLACE_WEIGHT * row_decay * (row_steps == column_steps)
    prior += SKIP_WEIGHT * (
        row_decay * (column_steps == 1) + column_decay * ((row_steps == 1) & (column_steps > 1))
    )
    # A backward step is likelier from the directly preceding row.
    adjacency_factor = np.where(row_steps == 1, 2, 0.5)
    prior += BACKWARD_WEIGHT * row_decay * column_decay * adjacency_factor * (column_steps <= 0)
    regular_step = 1, MAX_STEP + 1
    prior[0] = prior[regular_step] = 0
    prior[regular_step] = 1 - JUMP_PROBABILITY - prior.sum()
    return prior


def _estimate_step_probabilities(rows: Indices, columns: Indices) -> tuple[Floats, float]:
    """Return the probability of each step and of a jump, from the given links and the prior."""
    order = np.argsort(rows, kind="stable")
    row_steps, column_steps = np.diff(rows[order]), np.diff(columns[order])
    is_step = (row_steps <= MAX_STEP) & (abs(column_steps) <= MAX_STEP)
    step_counts = np.zeros((MAX_STEP + 1, 2 * MAX_STEP + 1))
    np.add.at(step_counts, (row_steps[is_step], column_steps[is_step] + MAX_STEP), 1)
    prior_count = max(MIN_PRIOR_STEP_COUNT, PRIOR_STEP_FRACTION * len(row_steps))
    total_count = len(row_steps) + prior_count
    return (
        (step_counts + prior_count * _compute_step_prior()) / total_count,
        float((~is_step).sum() + prior_count * JUMP_PROBABILITY) / total_count,
    )
