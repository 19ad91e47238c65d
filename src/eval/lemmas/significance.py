"""A paired test between two groups of runs, over both training seeds and test sentences.

The difference D between the groups' mean accuracies would change with other sentences and with
other seeds. Its variance has these terms:

    V_sentences   the cluster-robust variance of D over the S sentences, each scored by both groups
                  and averaged over their seeds, with S - 1 degrees of freedom
    s² / n        for each group, where s² is the variance of the accuracies of its n runs, with
                  n - 1 degrees of freedom; 0 for a system that has no seed

Runs with the same seed share their initial weights, so their scores can be highly correlated. If
both groups have the same seeds, one term s² / n of the differences by seed replaces those two.

The margin of error at the level alpha is sqrt(sum(t² * V)), in which each term V has the quantile t
of Student's distribution for its own degrees of freedom. The p-value is the alpha at which the
margin equals |D|. The test is conservative: it rejects only if a t-test over sentences and a t-test
over seeds both would. With two or three seeds, both a bootstrap over seeds and the
Welch-Satterthwaite degrees of freedom reject too often.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, special

from .accuracy import MIN_TOKEN_COUNT, SIGNIFICANCE_LEVEL, compute_minimum_p_value

MIN_SENTENCE_COUNT = 10
MIN_P_VALUE = 1e-10  # A smaller p-value is reported as this bound.


class GroupDifference(NamedTuple):
    """The difference in percentage points. The other fields are None if the data is too little."""

    difference: float
    interval: list[float] | None
    p: float | None


def compare_groups(
    first_counts: NDArray[np.number],
    second_counts: NDArray[np.number],
    lengths: NDArray[np.number],
    is_paired_by_seed: bool,
) -> GroupDifference:
    """Test whether two groups have the same expected accuracy.

    Args:
        first_counts: The number of correct tokens, shape [run_count, sentence_count]. A single row
            is a system without a seed, such as a baseline.
        second_counts: The same for the other group, whose number of runs may differ.
        lengths: The number of scored tokens, shape [sentence_count], each at least 1.
        is_paired_by_seed: Whether each row has the same seed in both groups.

    Returns:
        The first group's mean accuracy minus the second's, its 95% interval and two-sided p-value.
    """
    token_count, sentence_count = lengths.sum(), len(lengths)
    sentence_differences = first_counts.mean(0) - second_counts.mean(0)
    difference = float(sentence_differences.sum() / token_count)
    if token_count < MIN_TOKEN_COUNT or sentence_count < MIN_SENTENCE_COUNT:
        return GroupDifference(100 * difference, None, None)

    residuals = sentence_differences - difference * lengths
    terms = [(sentence_count * residuals.var(ddof=1) / token_count**2, sentence_count - 1)]
    samples = [first_counts - second_counts] if is_paired_by_seed else [first_counts, second_counts]
    for counts in samples:
        if (run_count := len(counts)) > 1:
            terms.append(((counts.sum(1) / token_count).var(ddof=1) / run_count, run_count - 1))
    variances, degrees_of_freedom = np.array(terms).T

    def compute_margin(level: float) -> float:
        return float(np.sqrt(special.stdtrit(degrees_of_freedom, level / 2) ** 2 @ variances))

    p = minimum_p = max(compute_minimum_p_value(sentence_differences), MIN_P_VALUE)
    if abs(difference) <= compute_margin(1):  # The difference is 0, up to rounding.
        p = 1.0
    elif abs(difference) < compute_margin(minimum_p):
        p = optimize.brentq(lambda level: compute_margin(level) - abs(difference), minimum_p, 1)
    margin = compute_margin(SIGNIFICANCE_LEVEL)
    interval = [100 * (difference - margin), 100 * (difference + margin)]
    has_interval = margin > 0 and minimum_p < SIGNIFICANCE_LEVEL
    return GroupDifference(100 * difference, interval if has_interval else None, p)


def adjust_p_values(p_values: Sequence[float | None]) -> list[float | None]:
    """Return the p-values with Holm's correction for multiple comparisons. None stays None."""
    ranked = sorted((p, index) for index, p in enumerate(p_values) if p is not None)
    adjusted_values: list[float | None] = [None] * len(p_values)
    running_maximum = 0.0
    for rank, (p, index) in enumerate(ranked):
        running_maximum = max(running_maximum, min(1.0, (len(ranked) - rank) * p))
        adjusted_values[index] = running_maximum
    return adjusted_values
