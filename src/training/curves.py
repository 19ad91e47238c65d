"""Reading the learning curves of runs from their CSV logs, and plotting them."""

import csv
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ..data.files import replace_atomically

CURVES_FILE = "curves.png"
PANEL_WIDTH, PANEL_HEIGHT = 4, 3  # In inches.
MAX_COLOUR_COUNT = 10  # The length of Matplotlib's colour cycle.

type Curves = dict[str, dict[int, float]]  # Metric name -> step -> value.


def plot_curves(run_directory: Path, stages: Sequence[str] = ("",)) -> None:
    """Write a row of panels for each of `stages` that has a log, with one panel per metric."""
    rows = list(filter(None, (_read_curves(run_directory / "logs" / stage) for stage in stages)))
    row_count, column_count = max(len(rows), 1), max(map(len, rows), default=1)
    figure = Figure((PANEL_WIDTH * column_count, PANEL_HEIGHT * row_count))
    # Fixed margins take half the time of an automatic layout.
    figure.subplots_adjust(
        left=0.2 / column_count,
        right=0.98,
        bottom=0.18 / row_count,
        top=1 - 0.12 / row_count,
        wspace=0.3,
        hspace=0.45,
    )
    for row, curves in enumerate(rows):
        for index, (name, curve) in enumerate(sorted(curves.items()), row * column_count + 1):
            axes = figure.add_subplot(row_count, column_count, index, title=name, xlabel="step")
            axes.plot(*zip(*sorted(curve.items()), strict=True), marker=".")
    with replace_atomically(run_directory / CURVES_FILE, is_internal=True) as temporary_path:
        figure.savefig(temporary_path)


def plot_overlaid_curves(directories_by_label: Mapping[str, Sequence[Path]]) -> Figure | None:
    """Return a figure with a panel per metric and a line per run, or None if no run has a log.

    The runs of a label share a colour. The labels after the first `MAX_COLOUR_COUNT` are grey.
    """
    lines = [
        (label_index, read_stage_curves(directory))
        for label_index, directories in enumerate(directories_by_label.values())
        for directory in directories
    ]
    metrics_by_stage: dict[str, set[str]] = {}
    for _, curves_by_stage in lines:
        for stage, curves in curves_by_stage.items():
            metrics_by_stage.setdefault(stage, set()).update(curves)
    if not metrics_by_stage:
        return None
    row_count, column_count = len(metrics_by_stage), max(map(len, metrics_by_stage.values()))
    figure = Figure((PANEL_WIDTH * column_count, PANEL_HEIGHT * row_count), layout="constrained")
    for row, (stage, names) in enumerate(metrics_by_stage.items()):
        for index, name in enumerate(sorted(names), row * column_count + 1):
            axes = figure.add_subplot(row_count, column_count, index, title=name, xlabel="step")
            for label_index, curves_by_stage in reversed(lines):  # The first label is on top.
                if curve := curves_by_stage.get(stage, {}).get(name):
                    steps, values = zip(*sorted(curve.items()), strict=True)
                    axes.plot(steps, values, ".-", color=_get_colour(label_index), alpha=0.7)
    labels = list(directories_by_label)
    if len(labels) > MAX_COLOUR_COUNT:
        labels[MAX_COLOUR_COUNT:] = [f"{len(labels) - MAX_COLOUR_COUNT} more"]
    handles = [Line2D([], [], color=_get_colour(index)) for index in range(len(labels))]
    legend = figure.legend(handles, labels, loc="upper center", bbox_to_anchor=(0.5, 0))
    for text in legend.get_texts():
        text.set_parse_math(False)
    return figure


def read_stage_curves(run_directory: Path) -> dict[str, Curves]:
    """Return the curves of each stage of a run that has any. The main network's stage is ""."""
    log_directory = run_directory / "logs"
    stages = ["", *sorted({path.parent.name for path in log_directory.glob("*/version_*")})]
    return {stage: curves for stage in stages if (curves := _read_curves(log_directory / stage))}


def _get_colour(label_index: int) -> str:
    return f"C{label_index}" if label_index < MAX_COLOUR_COUNT else "gainsboro"


def _read_curves(log_directory: Path) -> Curves:
    """Merge the logs in order, because each resumption starts a new `version_N` directory."""
    curves: Curves = {}
    paths = log_directory.glob("version_*/metrics.csv")
    for path in sorted(paths, key=lambda path: int(path.parent.name.removeprefix("version_"))):
        with path.open(encoding="utf-8") as file:
            for row in csv.DictReader(file):
                for name in row.keys() - {"step", "epoch"}:
                    # A cell may be empty, or cut short in the log of a running or killed process.
                    with suppress(TypeError, ValueError):
                        step, value = int(row["step"]), float(row[name])
                        curves.setdefault(name, {})[step] = value
    return curves
