"""A character n-gram model of a witness, which discounts matches of predictable text."""

import numpy as np

from ..kernels.arrays import Floats, Indices
from .witness import HASH_BASE, EncodedLines

CONTEXT_LENGTH = 3  # The number of neighbouring characters that a character is predicted from.
BACKOFF_COUNT = 30.0  # The weight of the next shorter context's estimate, in observations.
MIN_CONTEXT_PROBABILITY = 0.01
MAX_HASH_BITS = 20

_PADDING_CODE = 515  # Stands for a character beyond the line. It is outside the alphabet.
_NGRAM_HASH_MULTIPLIER = 40_503


def compute_rarities(lines: EncodedLines, frequencies: Floats) -> Floats:
    """Return `sqrt(frequency / probability in context)` for each character of `lines`.

    `frequencies` is indexed by character code. The probability in context is the geometric mean of
    a left-to-right and a right-to-left prediction.
    """
    codes, line_indices = lines.codes, lines.line_indices
    forward = _predict_characters(codes, line_indices, frequencies)
    backward = _predict_characters(codes[::-1], line_indices[::-1], frequencies)[::-1]
    probabilities = np.maximum(np.sqrt(forward * backward), MIN_CONTEXT_PROBABILITY)
    return np.sqrt(frequencies[codes] / probabilities)


def _predict_characters(codes: Indices, line_indices: Indices, frequencies: Floats) -> Floats:
    """Return each character's leave-one-out probability under an interpolated n-gram model."""
    probabilities = frequencies[codes]
    hash_mask = (1 << min(len(codes).bit_length() + 3, MAX_HASH_BITS)) - 1
    context_hashes = np.zeros(len(codes), np.int64)
    for distance in range(1, CONTEXT_LENGTH + 1):
        is_same_line = np.roll(line_indices, distance) == line_indices
        preceding_codes = np.where(is_same_line, np.roll(codes, distance), _PADDING_CODE)
        context_hashes = (context_hashes * HASH_BASE + preceding_codes + 1) & hash_mask
        ngram_hashes = (context_hashes * _NGRAM_HASH_MULTIPLIER + codes) & hash_mask
        context_counts = np.bincount(context_hashes)[context_hashes] - 1
        # A hash collision could make an n-gram seem more frequent than its context.
        ngram_counts = np.minimum(np.bincount(ngram_hashes)[ngram_hashes] - 1, context_counts)
        probabilities = (ngram_counts + BACKOFF_COUNT * probabilities) / (
            context_counts + BACKOFF_COUNT
        )
    return probabilities
