"""Group the runs that differ only in their seed, and compare the groups."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...kernels.arrays import Mask
from .scoring import GoldStandard, ScoredOutput
from .significance import adjust_p_values, compare_groups

logger = logging.getLogger(__name__)

# A text without sentence boundaries is one long sentence, which is tested in parts of this length.
MAX_SENTENCE_LENGTH = 100


@dataclass
class SystemGroup:
    """The runs that have the same settings, or a single system that is not a training run."""

    name: str
    settings: dict[str, Any] = field(default_factory=dict)
    outputs: list[ScoredOutput] = field(default_factory=list)
    seeds: list[int] = field(default_factory=list)
    run_directories: list[Path] = field(default_factory=list)

    @property
    def is_testable(self) -> bool:
        """False for a single training run, whose variance over seeds is unknown."""
        return len(self.seeds) != 1


def group_systems(outputs: Sequence[ScoredOutput]) -> list[SystemGroup]:
    """Return the groups in the order of `outputs`. A repeated seed counts once, with a warning."""
    groups: dict[tuple[bool, str], SystemGroup] = {}
    for output in outputs:
        if (origin := output.origin) is None:
            groups[False, output.name] = SystemGroup(output.name, outputs=[output])
            continue
        group = SystemGroup(origin.group_name, origin.settings)
        group = groups.setdefault((True, origin.group_name), group)
        if origin.seed in group.seeds:
            logger.warning(
                f"{origin.run_directory} repeats the settings and seed={origin.seed} of another "
                f"run, so it is left out of the mean of {group.name}"
            )
            continue
        group.outputs.append(output)
        group.seeds.append(origin.seed)
        group.run_directories.append(origin.run_directory)
    return list(groups.values())


def summarize_groups(
    groups: Sequence[SystemGroup],
    scores_by_system: dict[str, dict[str, Any]],
    gold: GoldStandard,
    subset_mask: Mask,
) -> dict[str, Any]:
    """Return each group's means and deviations, and the tests between groups on `subset_mask`."""
    return {
        "groups": {group.name: _compute_statistics(group, scores_by_system) for group in groups},
        "group_tests": [
            test
            for layer in gold.values
            for test in _test_layer(groups, layer, gold, gold.get_scored_mask(layer) & subset_mask)
        ],
    }


def _compute_statistics(
    group: SystemGroup, scores_by_system: dict[str, dict[str, Any]]
) -> dict[str, Any]:
    run_scores = [scores_by_system[output.name] for output in group.outputs]
    values_by_metric = {
        metric: [scores[metric] for scores in run_scores]
        for metric in run_scores[0]
        if all(isinstance(scores.get(metric), float) for scores in run_scores)
    }
    return {
        "settings": group.settings,
        "seeds": group.seeds,
        "systems": [output.name for output in group.outputs],
        "mean": {metric: fmean(values) for metric, values in values_by_metric.items()},
        "deviation": {
            metric: stdev(values) for metric, values in values_by_metric.items() if len(values) > 1
        },
    }


def _test_layer(
    groups: Sequence[SystemGroup], layer: str, gold: GoldStandard, scored_mask: Mask
) -> list[dict[str, Any]]:
    """Test each pair of groups of which at least one has several seeds."""
    if not scored_mask.any():
        return []
    sentence_indices = _index_sentences(gold)[scored_mask]
    _, sentence_indices, lengths = np.unique(
        sentence_indices, return_inverse=True, return_counts=True
    )

    def count_correct_tokens(group: SystemGroup) -> NDArray[np.float64]:
        """Return the counts by sentence, with a row for each run in the order of the seeds."""
        masks = (output.correct_masks[layer][scored_mask] for output in group.outputs)
        counts = np.array([np.bincount(sentence_indices, mask) for mask in masks], dtype=float)
        return counts[np.argsort(group.seeds)] if group.seeds else counts

    counted_groups = [
        (group, count_correct_tokens(group))
        for group in groups
        if all(layer in output.correct_masks for output in group.outputs)
    ]
    tests: list[dict[str, Any]] = []
    for (first, first_counts), (second, second_counts) in combinations(counted_groups, 2):
        if max(len(first.seeds), len(second.seeds)) > 1:
            is_paired_by_seed = set(first.seeds) == set(second.seeds)
            result = compare_groups(first_counts, second_counts, lengths, is_paired_by_seed)
            if not (first.is_testable and second.is_testable):
                result = result._replace(interval=None, p=None)
            names = {"layer": layer, "first": first.name, "second": second.name}
            tests.append(names | result._asdict() | {"paired_by_seed": is_paired_by_seed})
    adjusted_values = adjust_p_values([test["p"] for test in tests])
    return [test | {"adjusted_p": p} for test, p in zip(tests, adjusted_values, strict=True)]


def _index_sentences(gold: GoldStandard) -> NDArray[np.int64]:
    """Return a number for each token that identifies its sentence, or its part of a long one."""
    positions = np.concatenate([np.arange(len(sentence.forms)) for sentence in gold.sentences])
    return np.cumsum(positions % MAX_SENTENCE_LENGTH == 0)
