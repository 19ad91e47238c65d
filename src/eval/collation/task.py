"""`evaluate.py task=collation`, which scores each method's rows against editors' collations."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np

from ...collation.aligner import collate
from ...console import track_progress
from ...data.datasets.downloads import fetch_dataset_files
from ...data.documents import Poem
from ...errors import MouvanceError
from ...training.run import Run
from ...training.settings import check_setting
from ..alignment.task import WARM_UP_POEM
from ..report import Report
from .baseline import collate_baseline
from .gold import Tradition, has_gold, read_tradition
from .perturbation import perturb_tradition
from .spelling import SPELLING_DATASETS

METHODS: dict[str, Callable[[Sequence[Poem]], np.ndarray]] = {
    "default": lambda witnesses: collate(witnesses).table,
    "progressive": collate_baseline,
}
GROUP_TITLES = {
    "edited": "Editors' collations",
    "moved": "The same, with passages moved and left out by program",
    "verse": "Editors' line correspondences",
}


@dataclass
class CollationTask:
    """The evaluation task. conf/task/collation.yaml documents its settings."""

    methods: list[str]
    folder: str | None
    only: str
    moves: bool
    verse: list[str]
    encoding: str

    def __post_init__(self) -> None:
        if not self.methods or set(self.methods) - set(METHODS):
            raise MouvanceError(
                f"task.methods must list one or more of {', '.join(METHODS)}, got {self.methods}"
            )

    def evaluate(self, run: Run) -> dict[str, Any]:
        """Save a report in `run`, and return the metrics by method, group and tradition."""
        run.reject_overrides("data", reason="this task reads task.folder")
        traditions = [
            read_tradition(directory, self.encoding)
            for directory in self._find_tradition_directories()
            if fnmatch(directory.name, self.only)
        ]
        spelling_names = [
            name
            for name in SPELLING_DATASETS
            if self.folder is None and "default" in self.methods and fnmatch(name, self.only)
        ]
        if not traditions and not spelling_names:
            raise MouvanceError(f"no tradition with a gold collation matches task.only={self.only}")
        cases = [
            ("verse" if tradition.line_links else "edited", tradition) for tradition in traditions
        ]
        cases += [
            ("moved", perturb_tradition(tradition))
            for tradition in traditions
            if self.moves and not tradition.line_links
        ]
        collate([WARM_UP_POEM, WARM_UP_POEM])  # This keeps JIT compilation out of the timings.
        metrics: dict[str, dict[str, Any]] = {method: {} for method in self.methods}
        for group, tradition in track_progress(cases, "Collating"):
            for method in self.methods:
                results = metrics[method].setdefault(group, {"traditions": {}})
                results["traditions"][tradition.name] = _evaluate_method(method, tradition)
                results["f1"] = mean(scores["f1"] for scores in results["traditions"].values())
        if spelling_names:
            metrics["default"]["spelling"] = {
                name: SPELLING_DATASETS[name]().score_splits() for name in spelling_names
            }
        _write_report(run, metrics)
        return metrics

    def _find_tradition_directories(self) -> list[Path]:
        if self.folder is None:
            prose_directories = {
                path.parents[1] for path in fetch_dataset_files("prose/*/gold/*.csv")
            }
            verse_directories = [
                fetch_dataset_files(f"witnesses/{name}/links/*.tsv")[0].parents[1]
                for name in self.verse
            ]
            return [*sorted(prose_directories), *verse_directories]
        check_setting("task.folder", self.folder, Path(self.folder).is_dir(), "a directory")
        directory = Path(self.folder).resolve()
        return list(filter(has_gold, [directory, *sorted(directory.iterdir())]))


def _evaluate_method(method: str, tradition: Tradition) -> dict[str, float]:
    start_time = time.perf_counter()
    table = METHODS[method](tradition.witnesses)
    seconds = time.perf_counter() - start_time
    precision, recall, f1 = tradition.score_table(table)
    return {"precision": precision, "recall": recall, "f1": f1, "seconds": seconds}


def _write_report(run: Run, metrics: dict[str, dict[str, Any]]) -> None:
    report = Report(run, "Collation against editors' tables")
    header = ["tradition", "method", "precision", "recall", "F1", "seconds"]
    first_method_results = next(iter(metrics.values()))
    for group, title in GROUP_TITLES.items():
        if group not in first_method_results:
            continue
        rows = []
        for name in first_method_results[group]["traditions"]:
            for method, results in metrics.items():
                scores = results[group]["traditions"][name]
                values = (scores[key] for key in ("precision", "recall", "f1", "seconds"))
                rows.append([name, method, *(f"{value:.3f}" for value in values)])
        for method, results in metrics.items():
            rows.append(["mean", method, "", "", f"{results[group]['f1']:.3f}", ""])
        report.table(title, header, rows)
    if spelling_results := metrics.get("default", {}).get("spelling"):
        keys = ("precision", "recall", "f1")
        rows = [
            [name, split, scores["pair_count"], *(f"{scores[key]:.3f}" for key in keys)]
            for name, splits in spelling_results.items()
            for split, scores in splits.items()
        ]
        header = ["tradition", "split", "pairs", "precision", "recall", "F1"]
        report.table("Pairs of words classified as spelling", header, rows)
    report.save()
