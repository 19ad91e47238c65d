"""A softmax over each segment of an array, where a segment holds one token's candidates."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...kernels.arrays import Indices

type Scores = NDArray[np.floating[Any]]


def compute_log_softmax(
    scores: Scores, segment_sizes: Indices, null_logit: float = -np.inf
) -> Scores:
    """Normalize `scores` within each segment.

    `null_logit` is the score of an additional outcome in each segment: no candidate is correct.
    """
    starts = np.cumsum(segment_sizes) - segment_sizes
    maxima = np.maximum(np.maximum.reduceat(scores, starts), null_logit)
    shifted_scores = scores - np.repeat(maxima, segment_sizes)
    totals = np.add.reduceat(np.exp(shifted_scores), starts) + np.exp(null_logit - maxima)
    return shifted_scores - np.repeat(np.log(totals), segment_sizes)
