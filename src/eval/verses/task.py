"""`python evaluate.py task=verses`: reproduce the verse paper's Table 4 and compare the methods."""

import logging
import time
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from ...data.datasets.downloads import fetch_dataset_files
from ...data.datasets.verse_corpus import VerseCorpus
from ...errors import MouvanceError
from ...kernels.pairs import Pairs
from ...kernels.threads import run_in_threads
from ...memory import disable_gc
from ...training.run import Run
from ...training.settings import check_setting
from ...verses.levels import prepare_levels
from ...verses.methods import METHODS, Method, SearchSettings, choose_method, score_pair_subset
from ...verses.texts import DistinctVerses, extract_verse_texts
from ..report import Report
from .gold import (
    add_gold_verses,
    has_letters,
    is_same_cluster,
    read_common_labels,
    read_gold_pairs,
    summarize_runs,
)
from .sweep import Sweep
from .tables import MethodResult, report_annotator_agreement, report_methods, report_sweep

logger = logging.getLogger(__name__)


@dataclass
class VersesTask:
    """The `task` settings, which conf/task/verses.yaml describes, and their evaluation."""

    gold: str | None
    tuning_sample: str
    dims: list[int]
    alphas: list[float]
    runs: int
    count_occurrences: bool
    methods: list[str]
    pair_methods: list[str]
    n: int
    weighting: str
    k: int
    backend: str

    def __post_init__(self) -> None:
        check_setting("task.runs", self.runs, self.runs >= 1, "at least 1")
        # The constructor validates each cell's settings before the sweep starts.
        for dim, alpha in product(self.dims, self.alphas):
            SearchSettings(self.n, dim, self.weighting, alpha, self.k, self.backend)

    def evaluate(self, run: Run) -> dict[str, Any]:
        """Evaluate on the run's corpus, save the report, and return the metrics."""
        settings = SearchSettings(self.n, weighting=self.weighting, k=self.k, backend=self.backend)
        # A custom method is loaded first, so that a wrong name fails before the table is computed.
        custom_methods = {
            name: choose_method(name, settings=settings)
            for name in self.methods
            if name not in METHODS
        }
        gold_paths = self._find_gold_files()
        gold_pairs = read_gold_pairs(gold_paths)
        gold_labels = np.array([pair.is_equivalent for pair in gold_pairs])
        with disable_gc():
            corpus, pairs = add_gold_verses(
                extract_verse_texts(run.data(VerseCorpus).load_poems()), gold_pairs
            )
        _reallocate_texts(corpus.texts)
        seeds = list(range(run.settings.seed, run.settings.seed + self.runs))

        report = Report(run, "Equivalent verses")
        report.text(
            f"The scores are for {len(gold_pairs):,} labelled pairs, of which "
            f"{gold_labels.sum():,} are equivalent, after clustering {len(corpus.texts):,} "
            f"distinct verses. Means and standard deviations are over {self.runs} runs."
        )
        metrics: dict[str, Any] = {"pairs": len(gold_pairs), "equivalent": int(gold_labels.sum())}
        cells: dict[tuple[int, float], np.ndarray] = {}
        if self.dims and self.alphas:
            sweep = Sweep(run, corpus, pairs, settings, seeds, self.count_occurrences)
            cells = {
                (dim, alpha): predictions
                for dim in self.dims
                for alpha, predictions in sweep.predict_pairs(dim, self.alphas).items()
            }
            grid_scores = {cell: summarize_runs(cells[cell], gold_labels) for cell in cells}
            metrics["table"] = report_sweep(report, grid_scores)
            metrics["table_seconds"] = sweep.elapsed_seconds

        results = {}
        for name in self.methods:
            method = custom_methods.get(name) or choose_method(name, corpus.texts, settings)
            # The method `paper` is one cell of the table, so it need not cluster again.
            is_cell = method.name == "paper" and self.count_occurrences
            predictions = cells.get((settings.dim, method.alpha)) if is_cell else None
            results[name] = _run_method(method, corpus, pairs, seeds, predictions)
        for name in self.pair_methods:
            try:
                results[name] = _run_method(choose_method(name), corpus, pairs, seeds=[])
            except MouvanceError as error:
                report.text(f"Skipped {name}: {error}")
        if results:
            metrics["methods"] = report_methods(report, results, gold_pairs, self.tuning_sample)
        metrics["annotators"] = report_annotator_agreement(report, read_common_labels(gold_paths))
        report.save()
        return metrics

    def _find_gold_files(self) -> list[Path]:
        if self.gold:
            return sorted(Path(self.gold).glob("*.csv"))
        return fetch_dataset_files("verse-equivalence/*.csv")


def _reallocate_texts(cleaned_texts: list[str]) -> None:
    """Replace the strings by copies, which releases the memory pages of the poems that were read.

    The originals are scattered over those pages, which would add 0.3 GB to the peak on SKVR.
    """
    if cleaned_texts:
        joined_texts = "\n".join(cleaned_texts)
        cleaned_texts.clear()
        cleaned_texts.extend(joined_texts.split("\n"))


def _run_method(
    method: Method,
    corpus: DistinctVerses,
    gold_pairs: Pairs,
    seeds: list[int],
    predictions: np.ndarray | None = None,
) -> MethodResult:
    """Score the gold pairs with `method`, and cluster the corpus once for each seed.

    If `predictions`, shape [seed_count, pair_count], are given, they replace the clustering.
    """
    logger.info(f"Evaluating {method.name}")
    start_time = time.perf_counter()
    texts, occurrence_counts, _ = corpus
    scorable_mask = has_letters(gold_pairs)
    scorable_pairs = gold_pairs.select(scorable_mask)
    score_pair_subset(method, texts, occurrence_counts, scorable_pairs)
    similarities = np.zeros(gold_pairs.size)
    similarities[scorable_mask] = scorable_pairs.similarity
    if seeds and predictions is None:
        cluster_with_seed = prepare_levels(
            method, texts, occurrence_counts, ["default"], should_cache_scores=True
        )

        def predict_pairs(seed: int) -> np.ndarray:
            return is_same_cluster(cluster_with_seed(seed).labels["default"], gold_pairs)

        predictions = np.array(run_in_threads(predict_pairs, seeds, "Clustering"))
    return MethodResult(similarities, predictions, time.perf_counter() - start_time)
