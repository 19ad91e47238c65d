"""The tables and dot plots of the alignment evaluation's report."""

from typing import Any

from matplotlib.figure import Figure

from ...training.run import Run
from ..report import Report
from .gold import GoldAlignment, LinePair

METRIC_NAMES = ("precision", "recall", "f1")

_CORRECT_STYLE = {"marker": ".", "color": "#555555", "markersize": 2}
_INCORRECT_STYLE = {"marker": "x", "color": "#d55e00", "markersize": 3}
_MISSED_STYLE = {"marker": "+", "color": "#0072b2", "markersize": 4}


def write_report(run: Run, metrics: dict[str, dict[str, Any]], plots: dict[str, Figure]) -> None:
    """Write the report, given the `metrics` of each method and the plot of each pair."""
    pair_rows = []
    for pair_name in plots:
        for method, summary in metrics.items():
            result = summary["pairs"][pair_name]
            percentages = [100 * result[name] for name in METRIC_NAMES]
            seconds = f"{result['seconds']:.2f}"
            pair_rows.append([pair_name, method, *percentages, result["links"], seconds])
    method_rows = [
        [
            group,
            method,
            *(100 * summary[name] for name in (*METRIC_NAMES, "lowest_f1")),
            summary["seconds"],
        ]
        for method, method_metrics in metrics.items()
        for group, summary in method_metrics["groups"].items()
    ]
    report = Report(run, "Line alignment against reference correspondences")
    report.table(
        "Links by pair",
        ["pair", "method", "precision", "recall", "F1", "links", "seconds"],
        pair_rows,
    )
    report.table(
        "Means over the pairs",
        ["pairs", "method", "precision", "recall", "F1", "lowest F1", "seconds in all"],
        method_rows,
    )
    for number, (pair_name, figure) in enumerate(plots.items(), 1):
        report.figure(f"{number}. {pair_name}", figure)
    report.save()


def plot_links(gold: GoldAlignment, links_by_method: dict[str, set[LinePair]]) -> Figure:
    """Return a dot plot of each method's correct, incorrect and missed links."""
    figure = Figure((4 * len(links_by_method), 4.2), layout="constrained")
    for number, (method, links) in enumerate(links_by_method.items(), 1):
        axes = figure.add_subplot(1, len(links_by_method), number)
        axes.set_title(f"{method}: F1 {gold.score_links(links)['f1']:.3f}")
        judged_links = gold.select_judged(links)
        for label, points, style in (
            ("correct", judged_links & gold.links, _CORRECT_STYLE),
            ("incorrect", judged_links - gold.links, _INCORRECT_STYLE),
            ("missed", gold.links - judged_links, _MISSED_STYLE),
        ):
            positions_a, positions_b = [i for i, _ in points], [j for _, j in points]
            legend_label = f"{label} ({len(points):,})"
            axes.plot(positions_b, positions_a, linestyle="", label=legend_label, **style)  # type: ignore[arg-type]
        axes.set_xlabel(gold.b.id, parse_math=False)
        axes.set_ylabel(gold.a.id, parse_math=False)
        axes.invert_yaxis()
        axes.legend(loc="upper right", fontsize="small")
    return figure
