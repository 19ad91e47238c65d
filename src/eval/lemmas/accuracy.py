"""Accuracy and calibration metrics for lemmas, with bootstrap intervals and significance tests."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein
from scipy import special

from ...kernels.arrays import Mask

RESAMPLE_COUNT = 2000
# The errors of adjacent tokens are correlated, so the bootstrap samples blocks of tokens.
MAX_BLOCK_LENGTH = 20
MIN_BLOCK_COUNT = 30  # A short text gets shorter blocks, to have this many.
MIN_TOKEN_COUNT = MIN_BLOCK_COUNT  # A shorter text gets no interval and no p-value.
SIGNIFICANCE_LEVEL = 0.05
CONFIDENCE_BIN_COUNT = 10
_TIE_TOLERANCE = 1e-12  # Larger than rounding errors, and smaller than any real difference.


class ReliabilityBin(NamedTuple):
    mean_confidence: float
    accuracy: float  # From 0 to 1.
    token_count: int


def compute_accuracy(correct_mask: Mask) -> float | None:
    """Return the percentage of correct tokens, or None if there are no tokens."""
    return 100 * float(correct_mask.mean()) if len(correct_mask) else None


def compute_character_error_rate(predicted: Sequence[str], gold: Sequence[str]) -> float:
    """Return the total edit distance as a percentage of the total length of `gold`."""
    return 100 * sum(map(Levenshtein.distance, predicted, gold, strict=True)) / sum(map(len, gold))


class Bootstrap:
    """Block bootstrap resamples of one system's accuracy.

    The same `seed` draws the same blocks for every system, so their resamples are paired.
    """

    def __init__(self, correct_mask: Mask, seed: int) -> None:
        self.token_count = len(correct_mask)
        block_length = min(MAX_BLOCK_LENGTH, max(1, self.token_count // MIN_BLOCK_COUNT))
        block_starts = np.arange(0, self.token_count, block_length)
        self.block_sums = np.add.reduceat(correct_mask.astype(float), block_starts)
        block_lengths = np.diff(block_starts, append=self.token_count)
        rng, block_count = np.random.default_rng(seed), len(block_starts)
        resamples = (rng.integers(block_count, size=block_count) for _ in range(RESAMPLE_COUNT))
        self.accuracy = float(correct_mask.mean())
        self.resampled_accuracies = np.array(
            [self.block_sums[indices].sum() / block_lengths[indices].sum() for indices in resamples]
        )

    def compute_interval(self) -> list[float] | None:
        """Return the accuracy's 95% interval in percent, or None if there are too few tokens.

        Resamples of a text with few errors hardly vary, so the interval is widened to include
        Wilson's interval for independent tokens.
        """
        if self.token_count < MIN_TOKEN_COUNT:
            return None
        tail = SIGNIFICANCE_LEVEL / 2
        bounds = np.quantile(self.resampled_accuracies, [tail, 1 - tail]).tolist()
        ratio = float(special.ndtri(tail)) ** 2 / self.token_count
        margin = (ratio * self.accuracy * (1 - self.accuracy) + ratio**2 / 4) ** 0.5
        bounds += [(self.accuracy + ratio / 2 + sign * margin) / (1 + ratio) for sign in (-1, 1)]
        return [100 * max(min(bounds), 0.0), 100 * min(max(bounds), 1.0)]

    def compute_p_value(self, other: Bootstrap) -> float | None:
        """Return the two-sided p-value for equal accuracy, or None if there are too few tokens."""
        if self.token_count < MIN_TOKEN_COUNT:
            return None
        difference = self.accuracy - other.accuracy
        deviations = self.resampled_accuracies - other.resampled_accuracies - difference
        extreme_count = (np.abs(deviations) >= abs(difference) - _TIE_TOLERANCE).sum()
        p = float(extreme_count + 1) / (RESAMPLE_COUNT + 1)
        return max(p, compute_minimum_p_value(self.block_sums - other.block_sums))


def compute_minimum_p_value(differences: NDArray[np.floating]) -> float:
    """Return the smallest two-sided p-value that these paired differences can support.

    It is the probability that all the non-zero differences have the same sign by chance.
    """
    return min(1.0, 2.0 ** (1 - int((np.abs(differences) > _TIE_TOLERANCE).sum())))


def compute_reliability_bins(
    confidences: Sequence[float], correct_mask: Mask
) -> list[ReliabilityBin]:
    """Divide the tokens into equal-width confidence bins, and return the bins that have tokens."""
    values = np.array(confidences)
    bin_indices = np.minimum((values * CONFIDENCE_BIN_COUNT).astype(int), CONFIDENCE_BIN_COUNT - 1)
    bin_masks = (bin_indices == index for index in np.unique(bin_indices))
    return [
        ReliabilityBin(
            float(values[mask].mean()), float(correct_mask[mask].mean()), int(mask.sum())
        )
        for mask in bin_masks
    ]


def compute_calibration_error(confidences: Sequence[float], correct_mask: Mask) -> float:
    """Return the expected calibration error (ECE), in percentage points."""
    bins = compute_reliability_bins(confidences, correct_mask)
    total_error = sum(abs(confidence - accuracy) * count for confidence, accuracy, count in bins)
    return 100 * total_error / len(correct_mask)
