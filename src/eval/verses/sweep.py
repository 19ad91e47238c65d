"""The parameter sweep of the verse paper's Table 4.

The corpus is searched once for each vector dimension d. Its pairs are then clustered for each
threshold alpha and each seed. A cell of the table is one combination of d and alpha.
"""

import hashlib
import json
import logging
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import numpy as np

from ...kernels.pairs import Pairs
from ...kernels.search.nearest import collect_neighbours
from ...kernels.threads import run_in_threads
from ...training.run import Run
from ...verses.chinese_whispers import run_chinese_whispers
from ...verses.graph import Graph, build_graph
from ...verses.methods import CosineMethod, SearchSettings
from ...verses.texts import DistinctVerses
from .gold import is_same_cluster

logger = logging.getLogger(__name__)

_PROGRESS_FILE = "sweep.json"

# Precision, recall and F, keyed by (d, alpha), from Table 4 of Janicki, Kallio and Sarv.
PUBLISHED_SCORES = {
    (100, 0.6): (49.0, 97.0, 65.1),
    (100, 0.7): (58.4, 94.2, 72.1),
    (100, 0.75): (64.4, 91.0, 75.4),
    (100, 0.8): (71.6, 86.3, 78.2),
    (100, 0.85): (81.9, 74.4, 77.9),
    (100, 0.9): (91.4, 57.1, 70.3),
    (200, 0.6): (54.1, 98.7, 69.9),
    (200, 0.7): (63.7, 95.7, 76.5),
    (200, 0.75): (69.4, 91.5, 78.9),
    (200, 0.8): (76.8, 85.9, 81.1),
    (200, 0.85): (84.8, 71.4, 77.5),
    (200, 0.9): (92.9, 50.5, 65.4),
    (300, 0.6): (55.2, 98.7, 70.8),
    (300, 0.7): (64.8, 94.3, 76.8),
    (300, 0.75): (70.2, 90.1, 78.9),
    (300, 0.8): (78.0, 84.7, 81.2),
    (300, 0.85): (85.9, 70.4, 77.4),
    (300, 0.9): (93.6, 49.9, 65.1),
}


class Sweep:
    """Computes the cells, and saves its progress after each so that an interrupted run resumes."""

    def __init__(
        self,
        run: Run,
        corpus: DistinctVerses,
        gold_pairs: Pairs,
        settings: SearchSettings,
        seeds: Sequence[int],
        count_occurrences: bool,
    ) -> None:
        self.run = run
        self.corpus = corpus
        self.gold_pairs = gold_pairs
        self.settings = settings
        self.seeds = seeds
        occurrences = corpus.occurrences
        self.vote_weights = occurrences if count_occurrences else np.ones_like(occurrences)
        self.progress = _load_progress(run.directory, self._compute_fingerprint())

    @property
    def elapsed_seconds(self) -> float:
        """The time spent on all finished cells, including those of an interrupted run."""
        return self.progress["seconds"]

    def predict_pairs(self, dim: int, alphas: Sequence[float]) -> dict[float, np.ndarray]:
        """Return, for each alpha, whether each gold pair shares a cluster.

        Each array has shape [seed_count, pair_count].
        """
        cells = self.progress["cells"]
        missing_alphas = [alpha for alpha in alphas if _format_cell_key(dim, alpha) not in cells]
        if missing_alphas:
            self._compute_cells(dim, sorted(missing_alphas))
        return {alpha: _parse_bit_strings(cells[_format_cell_key(dim, alpha)]) for alpha in alphas}

    def _compute_fingerprint(self) -> str:
        """Return a hash of all the inputs that determine a cell's result."""
        corpus, pairs = self.corpus, self.gold_pairs
        text = "\n".join([*corpus.texts, repr((self.settings, self.seeds))])
        digest = hashlib.sha256(text.encode())
        for array in (corpus.occurrences, self.vote_weights, pairs.first, pairs.second):
            digest.update(array.tobytes())
        return digest.hexdigest()

    def _compute_cells(self, dim: int, sorted_alphas: Sequence[float]) -> None:
        start_time = time.perf_counter()
        texts, occurrence_counts, _ = self.corpus
        settings = replace(self.settings, dim=dim)
        min_alpha = sorted_alphas[0]
        # The system's temporary directory is often in memory, so use the run's directory.
        with TemporaryFile(dir=self.run.directory) as pair_file:
            vectors = CosineMethod(settings).build_vectors(texts, occurrence_counts)
            pairs = collect_neighbours(
                vectors, None, min_alpha, settings.k, settings.backend, pair_file
            )
            del vectors
            logger.info(f"d = {dim}: {pairs.pair_count:,} pairs with similarity above {min_alpha}")
            for alpha in sorted_alphas:
                if alpha > min_alpha:
                    pairs.raise_threshold(alpha)
                job = partial(self._cluster_with_seed, build_graph(pairs, len(texts), alpha))
                rows = run_in_threads(job, self.seeds, f"Clustering at d = {dim}, α = {alpha}")
                del job  # The graph takes gigabytes, so free it before building the next one.
                self.progress["cells"][_format_cell_key(dim, alpha)] = rows
                self.progress["seconds"] += time.perf_counter() - start_time
                start_time = time.perf_counter()
                self.run.write_json(_PROGRESS_FILE, self.progress)

    def _cluster_with_seed(self, graph: Graph, seed: int) -> str:
        """Return a string with `1` for each gold pair that shares a cluster, and `0` otherwise."""
        cluster_ids = run_chinese_whispers(graph, self.vote_weights, seed)
        return "".join(np.where(is_same_cluster(cluster_ids, self.gold_pairs), "1", "0"))


def _format_cell_key(dim: int, alpha: float) -> str:
    return f"{dim} {alpha}"


def _parse_bit_strings(rows: Sequence[str]) -> np.ndarray:
    return np.array([list(row) for row in rows]) == "1"


def _load_progress(run_directory: Path, fingerprint: str) -> dict[str, Any]:
    """Return the saved progress that has `fingerprint`, or empty progress if there is none.

    The progress file may also be in an unfinished sibling run, from which it is moved to this run.
    """
    progress_path = run_directory / _PROGRESS_FILE
    sibling_paths = sorted(run_directory.parent.glob(f"*/{_PROGRESS_FILE}"), reverse=True)
    unfinished_paths = [
        path for path in sibling_paths if not path.with_name("metrics.json").exists()
    ]
    for path in [progress_path, *unfinished_paths]:
        try:
            progress = json.loads(path.read_bytes())
            if progress["fingerprint"] == fingerprint:
                logger.info(f"Resuming from {path}, which has {len(progress['cells'])} cells")
                if path != progress_path:
                    path.replace(progress_path)
                return progress
        except OSError, ValueError, KeyError, TypeError:
            continue
    return {"fingerprint": fingerprint, "seconds": 0.0, "cells": {}}
