"""Batched beam search for an autoregressive decoder, with no length penalty."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

from ..alphabet import END, PAD, START
from .search import MAX_SCORE_GAP, Hypothesis

# Takes the open paths' last symbols [path_count], the memory [batch, …], the paths' state
# [path_count, …] and the mask of open paths [batch, beam_width]. Returns the log-probabilities of
# the next symbol [path_count, symbol_count] and the new state.
type StepFunction = Callable[
    [Tensor, list[Tensor], list[Tensor], Tensor], tuple[Tensor, list[Tensor]]
]

SCORE_TOLERANCE = 1e-3  # A bound on how much rounding changes a path's score between batches.
# Finished examples are removed from the memory only when at most this fraction is still open,
# because copying the memory at every step costs more than it saves.
COMPACTION_THRESHOLD = 0.75


class BeamSearchResult(NamedTuple):
    hypotheses: list[list[Hypothesis]]  # For each example, best first.
    pruned_scores: list[float]  # For each example, the best score that did not fit in the beam.


def run_beam_search(
    step: StepFunction,
    memory: list[Tensor],
    state: list[Tensor],
    max_lengths: Tensor,
    beam_width: int,
    hypothesis_count: int,
    min_scores: Tensor | None = None,
) -> BeamSearchResult:
    """Return each example's best `hypothesis_count` hypotheses that exceed its `min_scores`.

    A path's score never increases. So a path that cannot enter the result is dropped at once, and
    no wider beam can improve on a hypothesis that scores at least the example's pruned score.
    """
    device, example_count = max_lengths.device, len(max_lengths)
    hypotheses: list[list[Hypothesis]] = [[] for _ in range(example_count)]
    open_examples = torch.arange(example_count, device=device)
    pruned_scores = torch.full((example_count,), -torch.inf, device=device)
    thresholds = pruned_scores.clone() if min_scores is None else min_scores.clone()
    path_mask = torch.ones(example_count, 1, dtype=torch.bool, device=device)
    scores = torch.zeros(example_count, 1, device=device)
    paths = torch.full((example_count, 1), START, device=device)
    while len(paths):
        log_probabilities, state = step(paths[:, -1], memory, state, path_mask)
        log_probabilities[:, [PAD, START]] = -torch.inf
        symbol_count = log_probabilities.size(1)
        totals = log_probabilities.new_full((*path_mask.shape, symbol_count), -torch.inf)
        totals[path_mask] = log_probabilities + scores[path_mask][:, None]
        scores, choices = totals.flatten(1).topk(min(beam_width + 1, symbol_count - 1))
        pruned_scores[open_examples] = pruned_scores[open_examples].maximum(scores[:, -1])
        scores, choices = scores[:, :-1], choices[:, :-1]
        path_indices = (path_mask.flatten().cumsum(0) - 1).view_as(path_mask)
        parents = path_indices.gather(1, choices // symbol_count)
        paths = torch.cat([paths[parents], (choices % symbol_count)[..., None]], 2)

        is_complete = (paths[..., -1] == END) | (paths.size(2) > max_lengths[open_examples, None])
        is_accepted = is_complete & (scores > thresholds[open_examples, None])
        example_indices = open_examples[is_accepted.nonzero()[:, 0]]
        accepted = (
            example_indices.tolist(),
            paths[is_accepted].tolist(),
            scores[is_accepted].tolist(),
        )
        new_thresholds = [
            _insert_hypothesis(hypotheses[index], Hypothesis(path[1:-1], score), hypothesis_count)
            for index, path, score in zip(*accepted, strict=True)
        ]
        thresholds.scatter_reduce_(
            0, example_indices, thresholds.new_tensor(new_thresholds), "amax"
        )

        path_mask = ~is_complete & (scores > thresholds[open_examples, None])
        paths, state = paths[path_mask], [tensor[parents[path_mask]] for tensor in state]
        is_open = path_mask.any(1)
        if is_open.sum() < COMPACTION_THRESHOLD * len(is_open):
            open_examples, path_mask = open_examples[is_open], path_mask[is_open]
            scores, memory = scores[is_open], [tensor[is_open] for tensor in memory]
    return BeamSearchResult(hypotheses, pruned_scores.tolist())


def search_best_hypothesis(
    step: StepFunction,
    memory: list[Tensor],
    state: list[Tensor],
    max_lengths: Tensor,
    beam_width: int,
) -> list[list[Hypothesis]]:
    """Return the best hypothesis of a beam search, for most examples at the cost of greedy search.

    The beam is used only where a path that greedy search pruned could have scored higher.
    """
    hypotheses, pruned_scores = run_beam_search(step, memory, state, max_lengths, 1, 1)
    greedy_scores = torch.tensor([best.score for (best,) in hypotheses], device=max_lengths.device)
    rows = [
        row
        for row, (best,) in enumerate(hypotheses)
        if beam_width > 1 and best.score < pruned_scores[row]
    ]
    # The first pass prunes paths worse than the greedy one. The second pass is for the examples
    # whose beam then lost the greedy path and found no better one.
    for tolerance in (SCORE_TOLERANCE, torch.inf):
        if not rows:
            break
        result = run_beam_search(
            step,
            [tensor[rows] for tensor in memory],
            [tensor[rows] for tensor in state],
            max_lengths[rows],
            beam_width,
            hypothesis_count=1,
            min_scores=greedy_scores[rows] - tolerance,
        )
        for row, row_hypotheses in zip(rows, result.hypotheses, strict=True):
            hypotheses[row] = row_hypotheses
        rows = [row for row in rows if not hypotheses[row]]
    return hypotheses


def _insert_hypothesis(hypotheses: list[Hypothesis], new: Hypothesis, max_count: int) -> float:
    """Add `new` to the sorted `hypotheses`, and return the score that an open path must exceed."""
    hypotheses.append(new)
    hypotheses.sort(key=lambda hypothesis: -hypothesis.score)
    del hypotheses[max_count:]
    worst_score = hypotheses[-1].score if len(hypotheses) == max_count else -torch.inf
    return max(hypotheses[0].score - MAX_SCORE_GAP, worst_score)
