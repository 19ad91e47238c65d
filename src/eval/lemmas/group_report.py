"""Add the groups of runs to a lemma evaluation's report: their means, tests and curves."""

from collections.abc import Mapping, Sequence
from typing import Any

from ...data.sentences import LEMMA
from ...training.curves import plot_overlaid_curves
from ...training.sweeps import format_value
from ..report import Report, format_p_value, format_signed_number
from .accuracy import MIN_TOKEN_COUNT
from .groups import SystemGroup
from .significance import MIN_SENTENCE_COUNT
from .systems import ABLATION_SUFFIX

_MEAN_NOTE = (
    "The mean ± the sample standard deviation over runs that differ only in their seed. "
    "A row without seeds is not a training run."
)
_TEST_NOTE = (
    "The difference of the mean accuracies, in percentage points. Two-sided t-test, paired by "
    "sentence, and by seed if both groups have the same seeds. Its margin of error is the root "
    "of the sum of the squared margins over sentences and over seeds, so it is conservative. "
    "Holm's p is corrected for all the tests in this table; the intervals are not."
)
_MISSING_TEST_NOTE = (
    " A dash means too little data: a test needs two seeds in each trained group, "
    f"{MIN_SENTENCE_COUNT} sentences and {MIN_TOKEN_COUNT} tokens, and an interval also needs "
    "enough sentences on which the two differ."
)


def add_group_tables(
    report: Report,
    comparison: dict[str, Any],
    column_titles: Mapping[str, str],
    target: str,
    title_suffix: str,
) -> None:
    """Add the table of means and the tests of each layer, for a result of `summarize_groups`."""
    groups = comparison["groups"]
    metrics = [key for key in column_titles if any(key in g["mean"] for g in groups.values())]
    rows = (
        [name, len(group["seeds"]) or None, *(_format_mean(group, metric) for metric in metrics)]
        for name, group in groups.items()
    )
    header = ["System", "Seeds", *(column_titles[metric] for metric in metrics)]
    title = f"{target.capitalize()} accuracy (%) over seeds{title_suffix}"
    report.table(title, header, rows, note=_MEAN_NOTE)

    for layer in dict.fromkeys(test["layer"] for test in comparison["group_tests"]):
        tests = [test for test in comparison["group_tests"] if test["layer"] == layer]
        layer_title = target if layer == LEMMA else column_titles.get(layer, layer).lower()
        report.table(
            f"Paired tests over seeds and sentences: {layer_title}{title_suffix}",
            ["System", "Against", "Difference", "95% interval", "p", "Holm's p"],
            map(_format_test, tests),
            show=layer == LEMMA and not title_suffix,
            note=_TEST_NOTE + ("" if all(t["interval"] for t in tests) else _MISSING_TEST_NOTE),
        )


def add_settings_table(report: Report, groups: Mapping[str, dict[str, Any]]) -> None:
    """List the groups' settings, best first, unless their names already show them."""
    groups = {name: group for name, group in groups.items() if group["settings"]}
    keys = list(dict.fromkeys(key for group in groups.values() for key in group["settings"]))
    if all(f"{key}=" in name for name in groups for key in keys):
        return
    ranked_groups = sorted(groups.items(), key=lambda item: -item[1]["mean"]["accuracy"])
    rows = (
        [name, _format_mean(group, "accuracy")]
        + [format_value(group["settings"][key], is_short=True) for key in keys]
        for name, group in ranked_groups
    )
    report.table("Settings, by accuracy", ["System", "Accuracy", *keys], rows)


def add_learning_curves(report: Report, groups: Sequence[SystemGroup]) -> None:
    """Add one figure with the curves of all runs, if any has a log."""
    directories_by_label = {
        group.name: group.run_directories
        for group in groups
        if group.run_directories and not group.name.endswith(ABLATION_SUFFIX)
    }
    if figure := plot_overlaid_curves(directories_by_label):
        report.figure("Learning curves", figure)


def _format_mean(group: dict[str, Any], metric: str) -> str | None:
    if metric not in group["mean"]:
        return None
    deviation = group["deviation"].get(metric)
    return f"{group['mean'][metric]:.2f}" + ("" if deviation is None else f" ± {deviation:.2f}")


def _format_test(test: dict[str, Any]) -> list[str | None]:
    return [
        test["first"],
        test["second"],
        format_signed_number(test["difference"]),
        test["interval"] and " to ".join(map(format_signed_number, test["interval"])),
        format_p_value(test["p"]),
        format_p_value(test["adjusted_p"]),
    ]
