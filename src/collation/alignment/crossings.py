"""Two words that a witness has in the opposite order to the profile.

"barley and honey" against "honey and barley" is a transposition, in which one of the nouns is
matched with itself, and not two replacements. If more words stand between the two, as in "the
fountain of truth, the spirit of piety", those words are matched, and the two replace each other.
"""

import numpy as np

from ...kernels.arrays import Floats, Indices, Mask, compute_group_maxima
from .profile import Profile

# Two words are transposed if each has a match above MIN_CROSSING_SCORE within MAX_CROSSING_WORDS,
# and the two matches cross.
MIN_CROSSING_SCORE, MAX_CROSSING_WORDS = 3.0, 4
MAX_GAP_WORDS = 1.5  # In words of an average witness. In a longer gap, words cross by chance.


def find_crossings(words: Indices, rows: Indices, scores: Floats, profile: Profile) -> Mask:
    """Mark the cells (`words`, `rows`), with match `scores`, that pair two transposed words."""
    strong_cells = np.flatnonzero(scores > MIN_CROSSING_SCORE)
    word_maxima, row_maxima = (
        compute_group_maxima(
            indices[strong_cells], scores[strong_cells], int(indices.max(initial=0)) + 1
        )
        for indices in (words, rows)
    )
    best_rows = np.zeros(len(word_maxima), np.int64)
    best_cells = strong_cells[scores[strong_cells] == word_maxima[words[strong_cells]]]
    best_rows[words[best_cells]] = rows[best_cells]
    best_words = np.zeros(len(row_maxima), np.int64)
    best_cells = strong_cells[scores[strong_cells] == row_maxima[rows[strong_cells]]]
    best_words[rows[best_cells]] = words[best_cells]
    word_offsets = best_words[rows] - words
    row_offsets = profile.row_positions[best_rows[words]] - profile.row_positions[rows]
    crossing_mask = word_offsets * row_offsets > 0
    crossing_mask &= np.maximum(abs(word_offsets), abs(row_offsets)) <= MAX_CROSSING_WORDS
    crossing_mask &= np.minimum(word_maxima[words], row_maxima[rows]) > scores + 1
    return crossing_mask


def match_exchanged_words(
    words: Indices, rows: Indices, word_rows: Indices, profile: Profile
) -> None:
    """Match each crossing cell (`words`, `rows`) whose word and row are in the same gap of a path.

    `word_rows` is the path: the row of each word, or -1. It is changed in place.
    """
    unmatched_mask = word_rows[words] < 0
    if not unmatched_mask.any():
        return
    words, rows = words[unmatched_mask], rows[unmatched_mask]
    previous_rows = np.maximum.accumulate(word_rows)[words]
    padded_rows = np.where(word_rows < 0, profile.row_count, word_rows)
    next_rows = np.minimum.accumulate(padded_rows[::-1])[::-1][words]
    gap_mask = (previous_rows < rows) & (rows < next_rows)
    row_starts = np.append(0, profile.row_ends)
    gap_mask &= row_starts[next_rows] - row_starts[previous_rows + 1] <= MAX_GAP_WORDS
    last_word = last_row = -1
    for word, row in zip(words[gap_mask].tolist(), rows[gap_mask].tolist(), strict=True):
        if word > last_word and row > last_row:
            word_rows[word] = last_row = row
            last_word = word
