"""Evaluate similar poems against a type index. A neighbour is correct if it shares a type."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure
from scipy.sparse import csr_array

from ..data.catalogue import find_catalogue_directories, read_catalogue
from ..data.corpus import read_poems
from ..data.datasets.downloads import DATA_DIRECTORY_VARIABLE, fetch_dataset_files
from ..errors import MouvanceError
from ..index.build.indexing import METHODS
from ..index.query.poems import fetch_similar_columns, fetch_type_links
from ..index.store import Index
from ..index.terms import TermTable
from ..poems.nearest import find_paper_candidates
from ..poems.similar import SimilarPairs, compute_tie_break_order, find_similar_pairs
from ..poems.suggestions import (
    build_type_matrix,
    compute_typed_mask,
    rank_typed_neighbours,
    suggest_types,
)
from ..training.run import Run
from ..verses.clustering import cluster_poems
from ..verses.wordings import ClusteredVerses
from .report import Report

MAX_RANK = 20
PRECISION_CUTOFFS = (1, 10)
TUNING_SEED = 0


class SystemOutput(NamedTuple):
    """One method's similar poems, with the corpus data that is needed to score them."""

    name: str
    pairs: SimilarPairs
    poem_lengths: np.ndarray
    type_matrix: csr_array


@dataclass
class PoemsTask:
    """The `task=poems` evaluation. `conf/task/poems.yaml` describes the settings."""

    index: str | None
    inputs: list[str]
    encoding: str
    methods: list[str]
    min_verses: int
    tuning_queries: int

    def __post_init__(self) -> None:
        if not self.methods or not set(self.methods) <= set(METHODS):
            raise MouvanceError(
                f"task.methods must list one or more of {', '.join(METHODS)}, "
                f"got {list(self.methods)}"
            )

    def evaluate(self, run: Run) -> dict[str, Any]:
        """Score each system, write the report to `run`, and return the metrics."""
        run.reject_overrides("data", reason="task.inputs or task.index names the poems")
        metrics: dict[str, Any] = {}
        figure = Figure(figsize=(6, 3.5))
        axes = figure.subplots()
        cutoffs = np.arange(1, MAX_RANK + 1)
        for system in self._read_stored_output() if self.index else self._run_methods():
            queries = self._select_queries(system)
            correct_mask = mark_correct_neighbours(system.pairs, system.type_matrix)
            metrics["queries"] = len(queries)
            metrics[system.name] = self._compute_metrics(system, queries, correct_mask)
            precision_curve = 100 * correct_mask[queries].mean(axis=0).cumsum() / cutoffs
            axes.plot(cutoffs, precision_curve, label=system.name)
        axes.set(xlabel="k", ylabel="P@k", xticks=[1, 5, 10, 15, 20])
        axes.legend()
        _write_report(run, metrics, figure)
        return metrics

    def _select_queries(self, system: SystemOutput) -> np.ndarray:
        """Return the indices of the typed poems with at least `min_verses` verses."""
        typed_mask = compute_typed_mask(system.type_matrix)
        queries = np.flatnonzero(typed_mask & (system.poem_lengths >= self.min_verses))
        if not len(queries):
            raise MouvanceError(
                f"no poem has both a type and at least task.min_verses={self.min_verses} verses"
            )
        return queries

    def _compute_metrics(
        self, system: SystemOutput, queries: np.ndarray, correct_mask: np.ndarray
    ) -> dict[str, Any]:
        metrics = compute_precisions(correct_mask[queries])
        shuffled_queries = np.random.default_rng(TUNING_SEED).permutation(queries)
        held_out_queries = shuffled_queries[self.tuning_queries :]
        if len(held_out_queries):
            metrics["held_out"] = {
                "queries": len(held_out_queries),
                **compute_precisions(correct_mask[held_out_queries]),
            }
        neighbour_counts = np.bincount(system.pairs.first, minlength=len(system.poem_lengths))
        metrics["with_20_neighbours"] = 100 * float(np.mean(neighbour_counts[queries] >= MAX_RANK))
        _, band_trials = suggest_types(system.pairs, system.type_matrix)
        metrics["suggested_types"] = [band._asdict() for band in band_trials]
        return metrics

    def _read_stored_output(self) -> Iterator[SystemOutput]:
        with Index(str(self.index)) as index:
            pairs = SimilarPairs(*fetch_similar_columns(index))
            type_matrix = build_type_matrix(fetch_type_links(index), len(index))
            yield SystemOutput(index.info["method"], pairs, index.verse_counts, type_matrix)

    def _run_methods(self) -> Iterator[SystemOutput]:
        paths = list(map(Path, self.inputs)) or _find_skvr_files()
        poems = read_poems(paths, self.encoding)
        catalogue = read_catalogue(find_catalogue_directories(paths), self.encoding)
        type_matrix = build_type_matrix(TermTable(poems, catalogue).get_links("type"), len(poems))
        if not type_matrix.nnz:
            raise MouvanceError(
                "no poem in task.inputs has a type: put poem_types.csv in the same directory"
            )
        poem_ids = [poem.id for poem in poems]
        for method in self.methods:
            verses = ClusteredVerses.from_clustering(poems, cluster_poems(poems, method))
            poem_lengths = np.diff(verses.starts)
            pairs = find_similar_pairs(verses, poem_ids, method)
            yield SystemOutput(method, pairs, poem_lengths, type_matrix)
            if method == "paper":
                candidates = _rank_paper_candidates(verses, poem_ids)
                yield SystemOutput("paper_candidates", candidates, poem_lengths, type_matrix)


def mark_correct_neighbours(pairs: SimilarPairs, type_matrix: csr_array) -> np.ndarray:
    """Return whether each poem's nth typed neighbour shares a type with it.

    The shape is [poem_count, MAX_RANK]. A missing neighbour counts as incorrect.
    """
    ranks = rank_typed_neighbours(pairs, type_matrix)
    keep_mask = (ranks > 0) & (ranks <= MAX_RANK)
    first, second = pairs.first[keep_mask], pairs.second[keep_mask]
    shared_type_counts = type_matrix[first].multiply(type_matrix[second]).sum(axis=1)
    correct_mask = np.zeros((type_matrix.shape[0], MAX_RANK), bool)
    correct_mask[first, ranks[keep_mask] - 1] = shared_type_counts > 0
    return correct_mask


def compute_precisions(correct_mask: np.ndarray) -> dict[str, Any]:
    """Return precision at each of PRECISION_CUTOFFS, in percent, over the rows of the mask."""
    return {f"p_at_{k}": 100 * float(correct_mask[:, :k].mean()) for k in PRECISION_CUTOFFS}


def _rank_paper_candidates(verses: ClusteredVerses, poem_ids: list[str]) -> SimilarPairs:
    """Return the paper's candidates ranked by cosine, without aligning them."""
    pairs = find_paper_candidates(verses.starts, verses.clusters["default"][verses.line_wordings])
    tie_ranks = np.argsort(compute_tie_break_order(verses, poem_ids))[pairs.second]
    pairs = pairs.select(np.lexsort((tie_ranks, -pairs.similarity, pairs.first)))
    return SimilarPairs(*pairs, np.zeros(pairs.size, int), np.zeros(pairs.size, bool))


def _find_skvr_files() -> list[Path]:
    if not os.environ.get(DATA_DIRECTORY_VARIABLE):
        raise MouvanceError(
            "SKVR's type index cannot be downloaded automatically: clone github.com/sks190/SKVR "
            f"and pass task.inputs=[DIRECTORY], or set {DATA_DIRECTORY_VARIABLE}"
        )
    return fetch_dataset_files("skvr/skvr_*.xml")


def _write_report(run: Run, metrics: dict[str, Any], figure: Figure) -> None:
    report = Report(run, "Similar poems")
    report.text(
        f"{metrics['queries']:,} queries. A neighbour is correct if it shares a type with the "
        "query. Untyped neighbours are skipped, and a missing neighbour counts as incorrect."
    )
    systems = {name: scores for name, scores in metrics.items() if name != "queries"}
    report.table(
        "Precision",
        ("Method", "P@1", "P@10", "P@1 held out", "P@10 held out", "With 20 neighbours"),
        (
            (
                name,
                *(scores[f"p_at_{k}"] for k in PRECISION_CUTOFFS),
                *(scores.get("held_out", {}).get(f"p_at_{k}") for k in PRECISION_CUTOFFS),
                scores["with_20_neighbours"],
            )
            for name, scores in systems.items()
        ),
    )
    report.table(
        "Suggested types, each typed poem left out in turn",
        ("Method", "Support from", "Suggestions", "Correct"),
        (
            (name, 100 * band["support_from"], band["trials"], 100 * band["right"] / band["trials"])
            for name, scores in systems.items()
            for band in scores["suggested_types"]
            if band["trials"]
        ),
    )
    report.figure("Precision at k", figure)
    report.save()
