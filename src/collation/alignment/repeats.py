"""Placement of a gap beside repeated words, as in an eye-skip or a dittography.

Such a gap fits equally well before and after the repeated words. The Viterbi algorithm puts it
after them, but its band cannot reach there if the anchors took the later of two long repetitions.
"""

import numpy as np

from ...kernels.arrays import Indices, Mask
from .profile import Profile

MIN_GAP_LENGTH = 4  # The band covers every position of a shorter gap.
MIN_REPEATED_WORDS = 2  # A single word often recurs by chance.


def shift_gaps_forward(forms: Indices, word_rows: Indices, profile: Profile) -> None:
    """Move each long gap in `word_rows` past the words that also match at its start.

    `word_rows` has the profile row of each of `forms`, or -1, and is changed in place.
    """
    words = np.flatnonzero(word_rows >= 0)
    rows = word_rows[words]
    word_steps, row_steps = np.diff(words), np.diff(rows)
    # A run is a sequence of words that match successive rows.
    run_starts = np.flatnonzero((word_steps > 1) | (row_steps > 1)) + 1
    run_lengths = np.diff(run_starts, append=len(words))
    shorter_steps, longer_steps = np.sort([word_steps, row_steps], 0)[:, run_starts - 1]
    gap_mask = (shorter_steps == 1) & (longer_steps > MIN_GAP_LENGTH)
    if not gap_mask.any():
        return
    majority_forms = profile.find_majority_forms()
    for start, length in zip(run_starts[gap_mask], run_lengths[gap_mask], strict=True):
        run = words[start : start + length]
        early_words, early_rows = np.add.outer(
            [words[start - 1], rows[start - 1]], run - run[0] + 1
        )
        if word_rows[early_words[0] - 1] != rows[start - 1]:
            continue  # The previous run has been shifted as a whole.
        is_insertion = early_words[0] < run[0]
        early_forms = forms[early_words] if is_insertion else majority_forms[early_rows]
        if (count := _count_leading(early_forms == forms[run])) >= MIN_REPEATED_WORDS:
            word_rows[run[:count]] = -1
            word_rows[early_words[:count]] = early_rows[:count]


def _count_leading(mask: Mask) -> int:
    return int(np.argmin(np.append(mask, False)))
