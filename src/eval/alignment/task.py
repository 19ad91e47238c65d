"""`evaluate.py task=alignment`: score each method's links against reference correspondences."""

import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatch
from itertools import combinations
from pathlib import Path
from statistics import mean
from typing import Any

from ...align.methods import METHODS
from ...align.pairwise import align_pair
from ...console import track_progress
from ...data.datasets.downloads import fetch_dataset_files
from ...data.documents import Line, Poem
from ...data.witnesses import read_witnesses
from ...errors import MouvanceError
from ...training.run import Run
from ...training.settings import check_setting
from .gold import GoldAlignment, derive_gold_from_labels, read_gold_links
from .report import METRIC_NAMES, plot_links, write_report
from .runosongs import load_runosong_alignments

WARM_UP_POEM = Poem("", [Line(1, "in principio erat verbum")])

type ResultsByPair = dict[str, dict[str, float]]


@dataclass
class AlignmentTask:
    """The evaluation. Its fields are the settings that `conf/task/alignment.yaml` describes."""

    methods: list[str]
    witnesses: list[str]
    links: str | None
    folder: str | None
    only: str
    gold: str
    pairs: list[str]
    unjudged: str
    encoding: str

    def __post_init__(self) -> None:
        if not self.methods or set(self.methods) - set(METHODS):
            raise MouvanceError(
                f"task.methods must list one or more of {', '.join(METHODS)}, got {self.methods}"
            )
        check_setting("task.gold", self.gold, self.gold in ("auto", "tei"), "auto or tei")
        if self.links and len(self.witnesses) != 2:
            raise MouvanceError(
                "task.links requires exactly two files in task.witnesses, "
                f"got {len(self.witnesses)}"
            )
        try:
            re.compile(self.unjudged)
        except re.error as error:
            raise MouvanceError(
                f"task.unjudged must be a regular expression, got {self.unjudged!r}: {error}"
            ) from error

    def evaluate(self, run: Run) -> dict[str, Any]:
        """Write the report, and return each method's mean scores and its results by pair."""
        run.reject_overrides("data", reason="this task reads task.witnesses or task.folder")
        gold_alignments = list(self._load_gold_alignments())
        if not gold_alignments:
            raise MouvanceError(f"no pair of witnesses matches task.only={self.only}")
        results: dict[str, ResultsByPair] = {method: {} for method in self.methods}
        plots = {}
        for method in self.methods:  # Exclude imports and compilation from the timings.
            align_pair(WARM_UP_POEM, WARM_UP_POEM, method)
        for gold in track_progress(gold_alignments, "Aligning"):
            links_by_method = {}
            for method in self.methods:
                start_time = time.perf_counter()
                links = align_pair(gold.a, gold.b, method).links
                seconds = time.perf_counter() - start_time
                links_by_method[method] = {(link.a, link.b) for link in links}
                scores = gold.score_links(links_by_method[method])
                results[method][gold.name] = {**scores, "links": len(links), "seconds": seconds}
            plots[gold.name] = plot_links(gold, links_by_method)
        metrics = {
            method: _summarize_groups(results[method], gold_alignments) for method in results
        }
        write_report(run, metrics, plots)
        return metrics

    def _load_gold_alignments(self) -> Iterator[GoldAlignment]:
        if self.witnesses:
            links_path = Path(self.links) if self.links else None
            for a, b in combinations(read_witnesses(self.witnesses, self.encoding), 2):
                yield self._load_gold(f"{a.id}--{b.id}", a, b, links_path)
            return
        for directory in sorted(self._find_work_directories()):
            for pair_name, witness_paths, links_path in self._find_pairs(directory):
                if fnmatch(pair_name, self.only):
                    a, b = read_witnesses(witness_paths, self.encoding)
                    yield self._load_gold(pair_name, a, b, links_path)
        if self.folder is None:
            yield from load_runosong_alignments(lambda name: fnmatch(name, self.only))

    def _find_work_directories(self) -> set[Path]:
        """Return the directories that may each hold the witnesses of one work."""
        if self.folder is None:
            return {path.parents[1] for path in fetch_dataset_files("witnesses/*/tei/*.xml")}
        root = Path(self.folder)
        check_setting("task.folder", self.folder, root.is_dir(), "a directory")
        return {root, *filter(Path.is_dir, root.iterdir())} - {root / "tei"}

    def _find_pairs(self, directory: Path) -> Iterator[tuple[str, list[Path], Path | None]]:
        """Yield the name, the two witness files and the links file of each pair of one work.

        The pairs are those of the files `links/X--Y.tsv` or, without any, all pairs of TEI files.
        """
        links_paths = sorted(directory.glob("links/*--*.tsv")) if self.gold == "auto" else []
        for links_path in links_paths:
            text_paths = [directory / f"{siglum}.txt" for siglum in links_path.stem.split("--", 1)]
            yield f"{directory.name}/{links_path.stem}", text_paths, links_path
        if links_paths:
            return
        tei_paths = sorted([*directory.glob("*.xml"), *directory.glob("tei/*.xml")])
        for pair_paths in combinations(tei_paths, 2):
            sigla = (path.stem.removeprefix("xml_") for path in pair_paths)
            pair_name = f"{directory.name}/{'--'.join(sigla)}"
            if self.folder or not self.pairs or pair_name in self.pairs:
                yield pair_name, list(pair_paths), None

    def _load_gold(self, name: str, a: Poem, b: Poem, links_path: Path | None) -> GoldAlignment:
        if links_path:
            return read_gold_links(name, a, b, links_path, self.encoding)
        return derive_gold_from_labels(name, a, b, self.unjudged)


def _summarize_groups(results: ResultsByPair, golds: list[GoldAlignment]) -> dict[str, Any]:
    """Return the summary of the first group of pairs, with those of all groups and all results."""
    results_by_group: dict[str, ResultsByPair] = {}
    for gold in golds:
        results_by_group.setdefault(gold.group, {})[gold.name] = results[gold.name]
    summaries = {group: _summarize_results(pairs) for group, pairs in results_by_group.items()}
    return summaries[golds[0].group] | {"groups": summaries, "pairs": results}


def _summarize_results(results: ResultsByPair) -> dict[str, Any]:
    return {
        **{name: mean(result[name] for result in results.values()) for name in METRIC_NAMES},
        "lowest_f1": min(result["f1"] for result in results.values()),
        "seconds": sum(result["seconds"] for result in results.values()),
    }
