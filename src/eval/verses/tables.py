"""The sections of the verse evaluation's report. Each function also returns its metrics."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from ...verses.methods import PRETRAINED_PREFIX
from ..metrics import Scores
from ..report import Report
from .gold import GoldPair, compute_fleiss_kappa, score_predictions, summarize_runs
from .plots import GridScores, plot_f_heat_map, plot_pair_curves, plot_sweep_curves
from .sweep import PUBLISHED_SCORES

_MAX_ERROR_EXAMPLES = 25
_THRESHOLD_STEP_COUNT = 200
# Used if the gold has no tuning sample. A threshold tuned on the test pairs would inflate scores.
_DEFAULT_PAIR_THRESHOLD = 0.8
_PUBLISHED_KAPPA = 0.915


class MethodResult(NamedTuple):
    similarities: np.ndarray  # [pair_count]
    # [seed_count, pair_count], whether each gold pair shares a cluster. None without clustering.
    predictions: np.ndarray | None
    seconds: float


def report_sweep(report: Report, grid_scores: GridScores) -> list[dict[str, float]]:
    """Add the sweep's scores, beside those of the paper's Table 4."""
    rows = [
        (dim, str(alpha), *_format_scores(scores), *PUBLISHED_SCORES.get((dim, alpha), [None] * 3))
        for (dim, alpha), scores in grid_scores.items()
    ]
    header = ("d", "α", "Precision", "Recall", "F", "Paper's P", "Paper's R", "Paper's F")
    report.table("The paper's method, beside its Table 4", header, rows)
    report.figure("F by d and alpha", plot_f_heat_map(grid_scores))
    report.figure("Precision and recall of the clusters", plot_sweep_curves(grid_scores))
    return [{"dim": dim, "alpha": alpha, **scores} for (dim, alpha), scores in grid_scores.items()]


def report_methods(
    report: Report,
    results: Mapping[str, MethodResult],
    gold_pairs: Sequence[GoldPair],
    tuning_sample: str,
) -> dict[str, Any]:
    """Add each method's scores, after clustering and by thresholding the pairs' similarities."""
    gold_labels = np.array([pair.is_equivalent for pair in gold_pairs])
    sample_names = np.array([pair.sample_name for pair in gold_pairs])
    tuning_mask = sample_names == tuning_sample
    subset_masks = _build_subset_masks(sample_names, tuning_mask)
    main_subset, *other_subsets = subset_masks
    main_mask = subset_masks[main_subset]

    metrics: dict[str, Any] = {}
    rows = []
    for name, (similarities, predictions, seconds) in results.items():
        threshold = _tune_threshold(similarities[tuning_mask], gold_labels[tuning_mask])
        pair_scores = score_predictions(similarities[main_mask] > threshold, gold_labels[main_mask])
        metrics[name] = {
            "seconds": seconds,
            "pairs_alone": pair_scores._asdict() | {"alpha": threshold},
        }
        cluster_cells: list[Any] = [None] * (len(Scores._fields) + len(other_subsets))
        if predictions is not None:
            subset_scores = {
                subset: summarize_runs(predictions[:, mask], gold_labels[mask])
                for subset, mask in subset_masks.items()
            }
            metrics[name] |= subset_scores
            other_f_scores = [subset_scores[subset]["f"] for subset in other_subsets]
            cluster_cells = [*_format_scores(subset_scores[main_subset]), *other_f_scores]
            _report_errors(report, name, gold_pairs, predictions[0], similarities)
        rows.append((name.removeprefix(PRETRAINED_PREFIX), *cluster_cells, pair_scores.f))

    other_columns = [f"F, {subset}" for subset in other_subsets]
    report.table(
        f"Methods, on the sample {main_subset} (thresholds were chosen on {tuning_sample})",
        ("Method", "Precision", "Recall", "F", *other_columns, "F of pairs alone"),
        rows,
    )
    main_similarities = {name: result.similarities[main_mask] for name, result in results.items()}
    figure = plot_pair_curves(main_similarities, gold_labels[main_mask])
    report.figure("Precision and recall of pairs alone", figure)
    return metrics


def report_annotator_agreement(
    report: Report, labels_by_annotator: Mapping[str, np.ndarray]
) -> dict[str, Any]:
    """Add the F score between each two annotators and Fleiss' kappa, given two or more."""
    if len(labels_by_annotator) < 2:
        return {}
    rows = [
        (
            first,
            second,
            score_predictions(labels_by_annotator[first], labels_by_annotator[second]).f,
        )
        for first, second in combinations(labels_by_annotator, 2)
    ]
    kappa = compute_fleiss_kappa(labels_by_annotator)
    pair_count = len(next(iter(labels_by_annotator.values())))
    report.table("One annotator against another", ("Annotator", "Other annotator", "F"), rows)
    report.text(
        f"Fleiss' κ on the {pair_count:,} common pairs is {kappa:.3f}; the paper reports "
        f"{_PUBLISHED_KAPPA}."
    )
    f_scores = {f"{first}-{second}": f_score for first, second, f_score in rows}
    return {"fleiss_kappa": kappa, "pairs": pair_count, "f": f_scores}


def _build_subset_masks(sample_names: np.ndarray, tuning_mask: np.ndarray) -> dict[str, np.ndarray]:
    """Return masks for the held-out pairs (if there are any), each sample, and all pairs."""
    masks = {} if tuning_mask.all() else {"held_out": ~tuning_mask}
    masks |= {str(name): sample_names == name for name in np.unique(sample_names)}
    return masks | {"all": np.ones(len(sample_names), bool)}


def _tune_threshold(similarities: np.ndarray, gold_labels: np.ndarray) -> float:
    """Return the similarity threshold that gives the highest F on these tuning pairs."""
    if len(similarities) == 0:
        return _DEFAULT_PAIR_THRESHOLD
    thresholds = [step / _THRESHOLD_STEP_COUNT for step in range(_THRESHOLD_STEP_COUNT)]
    return max(
        thresholds, key=lambda threshold: score_predictions(similarities > threshold, gold_labels).f
    )


def _format_scores(scores: Mapping[str, float]) -> list[str]:
    return [f"{scores[name]:.1f} ± {scores[f'{name}_deviation']:.1f}" for name in Scores._fields]


def _report_errors(
    report: Report,
    method_name: str,
    gold_pairs: Sequence[GoldPair],
    predictions: np.ndarray,
    similarities: np.ndarray,
) -> None:
    """Add evenly spaced examples of a method's false positives and false negatives."""
    for error_type, wrong_label in (("False positives", True), ("False negatives", False)):
        rows = [
            (pair.first_verse, pair.second_verse, f"{similarity:.2f}")
            for pair, label, similarity in zip(gold_pairs, predictions, similarities, strict=True)
            if label == wrong_label and label != pair.is_equivalent
        ]
        step = max(1, len(rows) // _MAX_ERROR_EXAMPLES)
        examples = rows[::step][:_MAX_ERROR_EXAMPLES]
        header = ("Verse", "Other verse", "Score")
        report.table(f"{error_type} of {method_name}", header, examples, show=False)
