"""The log-odds that two lines are the same verse: the pair HMM's score, calibrated for verse."""

import math
from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import LCSseq

from ...kernels.arrays import Floats, Indices
from ..pair_hmm import MAX_HMM_TEXT_LENGTH, PairHMM
from ..witness import Witness, compute_lcs_similarities

# Unrelated verses share rhymes and phrases more often than a character model predicts. Undamaged
# lines therefore get a penalty, and log-odds above a threshold are scaled down.
INTACT_LINE_PENALTY = 1.25
DAMPING_THRESHOLD, DAMPING_SLOPE = 1.0, 0.45
FULL_REWRITE_PROBABILITY = 0.08  # That two versions of a verse have nothing in common.
# A refrain is so predictable that the HMM gives it little weight. The log-odds therefore have a
# floor, which rises linearly from 0 at this similarity to IDENTICAL_LOG_ODDS for identical lines.
MIN_FLOOR_SIMILARITY, IDENTICAL_LOG_ODDS = 0.8, 4.5

# A line that is too long for the HMM is scored by its longest common subsequence (LCS).
LOG_ODDS_PER_MATCH = 0.4
MAX_PARAGRAPH_LOG_ODDS = 90.0  # What a complete match is worth, however long the lines are.
LCS_NOISE_SCALE = 1.5  # Random variation of the LCS length, per cube root of the line length.
MAX_CHARACTER_LCS_LENGTH = 2_000  # Longer lines are compared by word prefixes, not by characters.
WORD_PREFIX_LENGTH = 4
MAX_LENGTH_RATIO = (
    8  # A line that is shorter by more than this factor is at most a part of the other.
)


def compute_line_log_odds(
    hmm: PairHMM, a: Witness, b: Witness, rows: Indices, columns: Indices
) -> Floats:
    """Return the log-likelihood ratio of each pair of lines `rows[k]`, `columns[k]`."""
    is_long = np.maximum(hmm.a.lengths[rows], hmm.b.lengths[columns]) > MAX_HMM_TEXT_LENGTH
    log_odds = np.empty(len(rows))
    log_odds[is_long] = [
        _compute_paragraph_log_odds(a.folded[row], b.folded[column])
        for row, column in zip(rows[is_long].tolist(), columns[is_long].tolist(), strict=True)
    ]
    log_odds[~is_long] = _compute_verse_log_odds(hmm, a, b, rows[~is_long], columns[~is_long])
    return log_odds


def _compute_verse_log_odds(
    hmm: PairHMM, a: Witness, b: Witness, rows: Indices, columns: Indices
) -> Floats:
    is_intact = ~(a.is_damaged[rows] | b.is_damaged[columns])
    log_odds = hmm.compute_log_odds(rows, columns) - INTACT_LINE_PENALTY * is_intact
    damped_log_odds = DAMPING_THRESHOLD + DAMPING_SLOPE * (log_odds - DAMPING_THRESHOLD)
    log_odds = np.logaddexp(np.minimum(log_odds, damped_log_odds), np.log(FULL_REWRITE_PROBABILITY))
    weak_indices = np.flatnonzero(is_intact & (log_odds < IDENTICAL_LOG_ODDS))
    similarities = compute_lcs_similarities(
        a.folded, b.folded, rows[weak_indices], columns[weak_indices]
    )
    has_floor = similarities > MIN_FLOOR_SIMILARITY
    floor_indices = weak_indices[has_floor]
    floors = _compute_floor(similarities[has_floor])
    log_odds[floor_indices] = np.maximum(log_odds[floor_indices], floors)
    return log_odds


def _compute_paragraph_log_odds(a: str, b: str) -> float:
    """Score the LCS of `a` and `b` against a baseline: the LCS with the words of `b` reversed."""
    if max(len(a), len(b)) > MAX_LENGTH_RATIO * min(len(a), len(b)):
        return math.log(FULL_REWRITE_PROBABILITY)
    words_b = b.split()
    sequences: tuple[Sequence[str], ...] = a, b, " ".join(reversed(words_b))
    if min(len(a), len(b)) > MAX_CHARACTER_LCS_LENGTH:
        sequences = tuple(
            [word[:WORD_PREFIX_LENGTH] for word in words]
            for words in (a.split(), words_b, words_b[::-1])
        )
    sequence_a, sequence_b, reversed_b = sequences
    lcs_length = LCSseq.similarity(sequence_a, sequence_b)
    baseline_length = LCSseq.similarity(sequence_a, reversed_b)
    noise = LCS_NOISE_SCALE * min(map(len, sequences)) ** (1 / 3)
    mean_length = (len(sequence_a) + len(sequence_b)) / 2
    match_weight = min(LOG_ODDS_PER_MATCH, MAX_PARAGRAPH_LOG_ODDS / mean_length)
    log_odds = (lcs_length - baseline_length - noise) * match_weight
    floor = _compute_floor(lcs_length / mean_length)
    return float(max(log_odds, floor, math.log(FULL_REWRITE_PROBABILITY)))


def _compute_floor[T: (float, Floats)](similarity: T) -> T:
    return IDENTICAL_LOG_ODDS * (similarity - MIN_FLOOR_SIMILARITY) / (1 - MIN_FLOOR_SIMILARITY)
