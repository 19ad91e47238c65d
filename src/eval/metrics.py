"""Precision, recall and F1."""

from collections.abc import Hashable, Set
from typing import NamedTuple

import numpy as np


class Scores(NamedTuple):
    """Precision, recall and F1, from 0 to 1. The field names are keys in metrics.json."""

    precision: float
    recall: float
    f: float

    @classmethod
    def from_counts(cls, correct_count: int, predicted_count: int, gold_count: int) -> Scores:
        """Return the scores for these counts. A score whose denominator is 0 is defined as 1."""
        total_count = predicted_count + gold_count
        return cls(
            precision=correct_count / predicted_count if predicted_count else 1.0,
            recall=correct_count / gold_count if gold_count else 1.0,
            f=2 * correct_count / total_count if total_count else 1.0,
        )

    @classmethod
    def from_sets(cls, predicted: Set[Hashable], gold: Set[Hashable]) -> Scores:
        return cls.from_counts(len(predicted & gold), len(predicted), len(gold))

    @classmethod
    def from_masks(cls, predicted: np.ndarray, gold: np.ndarray) -> Scores:
        """Return the scores for two boolean arrays of the same shape."""
        return cls.from_counts(int((predicted & gold).sum()), int(predicted.sum()), int(gold.sum()))

    def to_percentages(self) -> Scores:
        return Scores(*(100 * score for score in self))
