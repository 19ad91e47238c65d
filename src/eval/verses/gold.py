"""Reading the verse paper's gold standard, and scoring predictions against it.

The gold standard is a directory of CSV files. `sample-NAME.csv` has the verse pairs that annotator
NAME was given, and `results-NAME.csv` has their labels. All annotators also labelled a common
sample, in `results-common-NAME.csv`.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...data.formats.table_reading import read_table
from ...errors import MouvanceError
from ...kernels.pairs import Pairs
from ...verses.texts import DistinctVerses, deduplicate_verses
from ..metrics import Scores

_COMMON_SAMPLE = "common"
_IS_EQUIVALENT_BY_CLASS = {"s": True, "d": False}  # Same and different. Other classes are ignored.


class GoldPair(NamedTuple):
    sample_name: str
    first_verse: str
    second_verse: str
    is_equivalent: bool


def read_gold_pairs(paths: Sequence[Path]) -> list[GoldPair]:
    """Return the labelled pairs of each individual sample that has both of its files in `paths`."""
    paths_by_stem = {path.stem: path for path in paths}
    pairs = []
    for stem, sample_path in paths_by_stem.items():
        sample_name = stem.removeprefix("sample-")
        results_path = paths_by_stem.get(f"results-{sample_name}")
        if not stem.startswith("sample-") or sample_name == _COMMON_SAMPLE or not results_path:
            continue
        labels = _read_labels(results_path)
        for _, row in read_table(sample_path, ("id1", "id2", "text1", "text2")):
            if (label := labels.get((row["id1"], row["id2"]))) is not None:
                pairs.append(GoldPair(sample_name, row["text1"], row["text2"], label))
    if not pairs:
        raise MouvanceError(
            "task.gold contains no labelled pairs: expected a file sample-NAME.csv with a matching "
            f"results-NAME.csv, got {', '.join(path.name for path in paths) or 'no CSV files'}"
        )
    return pairs


def read_common_labels(paths: Sequence[Path]) -> dict[str, np.ndarray]:
    """Return each annotator's labels for the common sample's pairs that all annotators labelled."""
    prefix = f"results-{_COMMON_SAMPLE}-"
    labels_by_annotator = {
        path.stem.removeprefix(prefix): _read_labels(path)
        for path in paths
        if path.stem.startswith(prefix)
    }
    if not labels_by_annotator:
        return {}
    common_pair_ids = sorted(set.intersection(*map(set, labels_by_annotator.values())))
    return {
        annotator: np.array([labels[pair_id] for pair_id in common_pair_ids])
        for annotator, labels in labels_by_annotator.items()
    }


def add_gold_verses(
    verses: list[str], gold_pairs: Sequence[GoldPair]
) -> tuple[DistinctVerses, Pairs]:
    """Return the distinct verses of the corpus and the gold, and the gold pairs' indices in them.

    A verse keeps its occurrence count in `verses`, or gets the count 1 if only the gold has it. The
    index of a verse without letters is -1.
    """
    gold_verses = [verse for pair in gold_pairs for verse in (pair.first_verse, pair.second_verse)]
    texts, occurrence_counts, verse_ids = deduplicate_verses(verses + gold_verses)
    corpus_ids, gold_ids = verse_ids[: len(verses)], verse_ids[len(verses) :]
    occurrence_counts -= np.bincount(gold_ids + 1, minlength=len(texts) + 1)[1:]
    similarities = np.zeros(len(gold_pairs), np.float32)
    pairs = Pairs(gold_ids[::2].copy(), gold_ids[1::2].copy(), similarities)
    return DistinctVerses(texts, np.maximum(occurrence_counts, 1), corpus_ids), pairs


def has_letters(pairs: Pairs) -> np.ndarray:
    """Return a mask of the pairs in which both verses contain letters."""
    return np.minimum(pairs.first, pairs.second) >= 0


def is_same_cluster(cluster_ids: np.ndarray, pairs: Pairs) -> np.ndarray:
    """Return a mask of the pairs whose verses are in the same cluster."""
    return has_letters(pairs) & (cluster_ids[pairs.first] == cluster_ids[pairs.second])


def score_predictions(predictions: np.ndarray, gold_labels: np.ndarray) -> Scores:
    """Return precision, recall and F1 as percentages, as in the paper."""
    return Scores.from_masks(predictions, gold_labels).to_percentages()


def summarize_runs(predictions: np.ndarray, gold_labels: np.ndarray) -> dict[str, float]:
    """Return each score's mean and standard deviation over the rows (runs) of `predictions`."""
    run_scores = np.array([score_predictions(row, gold_labels) for row in predictions])
    means = run_scores.mean(axis=0).tolist()
    deviations = run_scores.std(axis=0, ddof=min(1, len(predictions) - 1)).tolist()
    keys = [*Scores._fields, *(f"{name}_deviation" for name in Scores._fields)]
    return dict(zip(keys, means + deviations, strict=True))


def compute_fleiss_kappa(labels_by_annotator: Mapping[str, np.ndarray]) -> float:
    """Return Fleiss' kappa for the annotators' binary labels of the same items."""
    annotator_count = len(labels_by_annotator)
    positives = np.sum(list(labels_by_annotator.values()), axis=0)
    negatives = annotator_count - positives
    agreeing_pair_counts = positives * (positives - 1) + negatives * (negatives - 1)
    observed_agreement = agreeing_pair_counts.mean() / (annotator_count * (annotator_count - 1))
    positive_rate = positives.mean() / annotator_count
    chance_agreement = positive_rate**2 + (1 - positive_rate) ** 2
    return float((observed_agreement - chance_agreement) / (1 - chance_agreement))


def _read_labels(path: Path) -> dict[tuple[str, str], bool]:
    return {
        (row["id1"], row["id2"]): _IS_EQUIVALENT_BY_CLASS[row["class"]]
        for _, row in read_table(path, ("id1", "id2", "class"))
        if row["class"] in _IS_EQUIVALENT_BY_CLASS
    }
