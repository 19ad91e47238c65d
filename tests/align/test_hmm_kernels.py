"""The kernels of the pair HMM and the position model, against explicit sums over all paths."""

from functools import cache
from itertools import combinations, pairwise

import numpy as np
import pytest

from mouvance.align import pair_hmm as hmm
from mouvance.align.lines import position
from mouvance.align.witness import LACUNA_CODE

# A transition is (next state, characters consumed of a, characters consumed of b, probability).
GAP_OPENINGS = [("delete", 1, 0, hmm.GAP_OPEN), ("insert", 0, 1, hmm.GAP_OPEN)]
GAP_CLOSINGS = [("copy", 1, 1, hmm.GAP_TO_COPY), ("rewrite", 1, 1, hmm.GAP_TO_REWRITE)]
TRANSITIONS = {
    "copy": [
        ("copy", 1, 1, hmm.COPY_TO_COPY),
        ("rewrite", 1, 1, hmm.COPY_TO_REWRITE),
        *GAP_OPENINGS,
    ],
    "rewrite": [
        ("copy", 1, 1, hmm.REWRITE_TO_COPY),
        ("rewrite", 1, 1, hmm.REWRITE_TO_REWRITE),
        ("rewrite", 1, 0, hmm.REWRITE_ONE_SIDE),
        ("rewrite", 0, 1, hmm.REWRITE_ONE_SIDE),
        *GAP_OPENINGS,
    ],
    "delete": [("delete", 1, 0, hmm.GAP_EXTEND), *GAP_CLOSINGS],
    "insert": [("insert", 0, 1, hmm.GAP_EXTEND), *GAP_CLOSINGS],
}


def compute_reference_odds(a, b, rarities_a, rarities_b, indels_a, indels_b, substitution_odds):
    @cache
    def sum_paths_from(state, i, j):
        if (i, j) == (len(a), len(b)):
            return 1.0 if state == "copy" else hmm.NON_COPY_END_WEIGHT
        total = 0.0
        for next_state, step_a, step_b, weight in TRANSITIONS[state]:
            if i + step_a <= len(a) and j + step_b <= len(b):
                if next_state == "copy":
                    rarity = rarities_a[i] * rarities_b[j] if a[i] == b[j] else 1
                    weight *= substitution_odds[a[i], b[j]] * rarity
                total += weight * sum_paths_from(next_state, i + step_a, j + step_b)
        # In the copy state, an unmatched character is an indel or is covered by a lacuna.
        if state == "copy" and i < len(a):
            weight = hmm.LACUNA_EXTEND if j and b[j - 1] == LACUNA_CODE else indels_a[a[i]]
            total += weight * sum_paths_from(state, i + 1, j)
        if state == "copy" and j < len(b):
            lacuna_weight = hmm.LACUNA_EXTEND if i and a[i - 1] == LACUNA_CODE else 0
            total += max(indels_b[b[j]], lacuna_weight) * sum_paths_from(state, i, j + 1)
        return total

    copy_odds = hmm.START_COPY * sum_paths_from("copy", 0, 0)
    return copy_odds + hmm.START_REWRITE * sum_paths_from("rewrite", 0, 0)


def test_transition_probabilities_of_each_state_sum_to_one():
    for state, transitions in TRANSITIONS.items():
        indel_probability = 2 * hmm.PRIOR_INDEL_PROBABILITY if state == "copy" else 0
        total = sum(probability for *_, probability in transitions) + indel_probability
        assert total == pytest.approx(1)


def test_forward_odds_equal_the_sum_over_all_paths():
    rng = np.random.default_rng(0)
    line_indices = np.zeros(1, np.int64)
    for _ in range(100):
        lines = [rng.integers(0, 5, rng.integers(0, 8)) for _ in "ab"]
        rarities = [rng.uniform(0.5, 2, len(line)) for line in lines]
        indels = [np.append(1, rng.uniform(0, 0.1, 4)) for _ in "ab"]
        substitution_odds = rng.uniform(0.1, 5, (5, 5))
        a, b = (
            (lines[side], np.array([0, len(lines[side])]), rarities[side], indels[side])
            for side in (0, 1)
        )
        expected = compute_reference_odds(*lines, *rarities, *indels, substitution_odds)
        (actual,) = hmm._compute_forward_odds(line_indices, line_indices, a, b, substitution_odds)
        assert actual == pytest.approx(expected)


@pytest.mark.parametrize("linked_lines", [[], [0, 1, 3]])
def test_posterior_is_the_weighted_fraction_of_paths_through_the_cell(linked_lines):
    rng = np.random.default_rng(0)
    row_count, column_count = shape = 4, 5
    links = (np.array(linked_lines, np.int64),) * 2
    step_probabilities, jump_probability = position._estimate_step_probabilities(*links)
    start, end = (-1, -1), shape

    def get_step_weight(source, target):
        row_step, column_step = np.subtract(target, source)
        return (
            step_probabilities[row_step, column_step + position.MAX_STEP]
            + jump_probability / (column_count + 1)
            + position.LATE_START_WEIGHT * (source == start and len(linked_lines) > 0)
            + position.EARLY_END_WEIGHT * (target == end)
        )

    for _ in range(10):
        cell_ids = rng.choice(row_count * column_count, 8, replace=False)
        cells = [divmod(int(cell_id), column_count) for cell_id in cell_ids]
        log_odds = dict(zip(cells, rng.normal(0, 2, len(cells)), strict=True))
        path_weights = {
            path: np.exp(sum(map(log_odds.get, path)))
            * np.prod([get_step_weight(*step) for step in pairwise([start, *path, end])])
            for length in range(row_count + 1)
            for path in combinations(sorted(cells), length)
            if len({row for row, _ in path}) == length
        }
        cell_weights = [
            sum(weight for path, weight in path_weights.items() if cell in path) for cell in cells
        ]
        expected = np.array(cell_weights) / sum(path_weights.values())
        actual = position.compute_posteriors(
            tuple(np.array(cells).T.copy()), np.array([*log_odds.values()]), shape, links
        )
        assert actual == pytest.approx(expected, rel=1e-4)
