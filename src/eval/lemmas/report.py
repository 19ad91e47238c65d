"""Write the tables and plots of a lemma evaluation's report."""

from collections.abc import Sequence
from itertools import compress
from typing import Any

from matplotlib.figure import Figure

from ...data.sentences import LEMMA, MSD, NORM, POS
from ...training.run import Run
from ..report import Report, format_p_value, format_signed_number
from .accuracy import MIN_TOKEN_COUNT, RESAMPLE_COUNT, compute_reliability_bins
from .group_report import add_group_tables, add_learning_curves, add_settings_table
from .groups import SystemGroup
from .scoring import GoldStandard, ScoredOutput
from .splitting import SPLITTING_COLUMN_TITLES, SPLITTING_NOTE

COLUMN_TITLES = {
    "accuracy": "Accuracy",
    "interval": "95% interval",
    "seen": "Seen",
    "unseen": "Unseen",
    "ambiguous": "Ambiguous",
    "character_error_rate": "CER",
    "calibration_error": "ECE",
    POS: "Part of speech",
    MSD: "Features",
    NORM: "Spelling",
}
MAX_SYSTEMS_FOR_PRINTED_TESTS = 4  # With more systems, the paired tests are not printed to stdout.
MAX_CALIBRATION_CURVE_COUNT = 10  # More curves could not be told apart.
_BOOTSTRAP_NOTE = (
    f"The difference in percentage points, and its two-sided p-value from {RESAMPLE_COUNT:,} "
    "paired resamples of blocks of tokens, not corrected for multiple comparisons. The test "
    "compares these particular systems, and does not account for training with another seed."
)


def write_report(
    run: Run,
    metrics: dict[str, Any],
    groups: Sequence[SystemGroup],
    gold: GoldStandard,
) -> None:
    target = gold.corpus.target_name
    report = Report(run, f"{target.capitalize()} accuracy on {metrics['data']}")
    report.text(f"The {metrics['split']} text of {metrics['data']}. {_format_word_counts(metrics)}")
    report.text(metrics["signature"])
    if metrics["split"] != "test":
        report.text(
            "Models were tuned on this text, so their scores are optimistic. "
            "Report the scores on a test text."
        )
    elif len({str(group.settings) for group in groups if group.seeds}) > 1:
        report.text("To choose between these settings, compare them with task.split=dev instead.")
    unannotated_mask = gold.get_scored_mask(LEMMA) & ~gold.get_annotated_mask(LEMMA)
    if unannotated_count := int(unannotated_mask.sum()):
        report.text(
            f"Words with no gold lemma, which UD's scorer counts as correct: {unannotated_count:,}."
        )
    _add_comparison(report, metrics, target, title_suffix="")
    if splitting_scores := metrics.get("multiword_tokens"):
        _add_splitting_table(report, splitting_scores)
    add_settings_table(report, metrics["groups"])
    for name, comparison in metrics["test_sets"].items():
        report.text(f"Test set {name}. {_format_word_counts(comparison)}")
        _add_comparison(report, comparison, target, title_suffix=f", {name}")
    mean_accuracies = {name: group["mean"]["accuracy"] for name, group in metrics["groups"].items()}
    ranked_groups = sorted(groups, key=lambda group: -mean_accuracies[group.name])
    add_learning_curves(report, ranked_groups)
    if calibrated_outputs := [
        group.outputs[0] for group in ranked_groups if group.outputs[0].confidences
    ]:
        figure = _plot_calibration(calibrated_outputs[:MAX_CALIBRATION_CURVE_COUNT], gold)
        report.figure("Calibration", figure)
    for index, (name, errors) in enumerate(metrics["errors"].items()):
        rows = (list(error.values()) for error in errors)
        header = ["Form", "Gold", "Predicted", "Count"]
        report.table(f"Commonest errors of {name}", header, rows, show=index == 0)
    report.save()


def _format_word_counts(comparison: dict[str, Any]) -> str:
    counts = ", ".join(f"{category} {count:,}" for category, count in comparison["words"].items())
    return f"Words: {counts}."


def _add_comparison(
    report: Report, comparison: dict[str, Any], target: str, title_suffix: str
) -> None:
    """Add the accuracy table, its plot and the paired tests for a result of `compare_systems`."""
    scores_by_system = comparison["systems"]
    has_seeds = any(len(group["seeds"]) > 1 for group in comparison["groups"].values())
    if has_seeds:
        add_group_tables(report, comparison, COLUMN_TITLES, target, title_suffix)
    column_keys = [
        key
        for key in COLUMN_TITLES
        if any(scores.get(key) is not None for scores in scores_by_system.values())
    ]
    score_rows = []
    for name, scores in scores_by_system.items():
        interval = scores["interval"] and "{:.1f}–{:.1f}".format(*scores["interval"])
        score_rows.append([name, *map((scores | {"interval": interval}).get, column_keys)])
    header = ["System", *(COLUMN_TITLES[key] for key in column_keys)]
    title = f"{target.capitalize()} accuracy (%){title_suffix}"
    if "interval" not in column_keys:
        note = f"No intervals or paired tests: they need at least {MIN_TOKEN_COUNT} scored tokens."
        report.table(title, header, score_rows, note=note)
        report.figure(f"Accuracy{title_suffix}", _plot_accuracy(scores_by_system))
        return
    report.table(title, header, score_rows, show=not has_seeds)
    report.figure(f"Accuracy with 95% intervals{title_suffix}", _plot_accuracy(scores_by_system))
    if has_seeds:  # Tests between single runs would ignore the variance that the seeds show.
        return

    test_rows = (
        [
            test["first"],
            test["second"],
            format_signed_number(test["difference"]),
            format_p_value(test["p"]),
        ]
        for test in comparison["paired_tests"]
    )
    report.table(
        f"Paired bootstrap tests{title_suffix}",
        ["System", "Against", "Difference", "p"],
        test_rows,
        show=len(scores_by_system) <= MAX_SYSTEMS_FOR_PRINTED_TESTS and not title_suffix,
        note=_BOOTSTRAP_NOTE,
    )


def _add_splitting_table(report: Report, scores_by_system: dict[str, dict[str, Any]]) -> None:
    token_count = next(iter(scores_by_system.values()))["tokens"]
    report.table(
        "From surface tokens (%)",
        ["System", *SPLITTING_COLUMN_TITLES.values()],
        [
            [name, *map(scores.get, SPLITTING_COLUMN_TITLES)]
            for name, scores in scores_by_system.items()
        ],
        note=f"Multiword tokens: {token_count:,}. {SPLITTING_NOTE}",
    )


def _plot_accuracy(scores_by_system: dict[str, dict[str, Any]]) -> Figure:
    system_count = len(scores_by_system)
    figure = Figure((7, 1 + 0.35 * system_count))
    axes = figure.add_subplot(xlabel="Word accuracy (%)", ylim=(system_count - 0.5, -0.5))
    for row_index, scores in enumerate(scores_by_system.values()):
        if scores["interval"]:
            axes.hlines(row_index, *scores["interval"])
        axes.plot(scores["accuracy"], row_index, "o", color="C0")
    axes.set_yticks(range(system_count), scores_by_system, parse_math=False)
    axes.grid(axis="x", alpha=0.3)
    return figure


def _plot_calibration(outputs: Sequence[ScoredOutput], gold: GoldStandard) -> Figure:
    figure = Figure((5, 5))
    axes = figure.add_subplot(xlabel="Confidence", ylabel="Accuracy")
    axes.axline((0, 0), (1, 1), color="grey", linewidth=0.5)
    annotated_mask = gold.get_annotated_mask(LEMMA)
    for output in outputs:
        if output.confidences:
            confidences = list(compress(output.confidences, annotated_mask))
            correct_mask = output.correct_masks[LEMMA][annotated_mask]
            bins = compute_reliability_bins(confidences, correct_mask)
            mean_confidences, accuracies, _ = zip(*bins, strict=True)
            axes.plot(mean_confidences, accuracies, marker=".", label=output.name)
    for text in axes.legend(loc="upper left", bbox_to_anchor=(1, 1)).get_texts():
        text.set_parse_math(False)
    return figure
