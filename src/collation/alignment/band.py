"""Viterbi alignment of one witness with a profile HMM, in a band around the anchors.

A path runs through the witness's words and the profile's rows. Each step matches a word with a row,
inserts a word, or deletes a row. A long gap, which may mix insertions and deletions, is expensive
to open but free to extend, so nothing is gained by scattering matches over an omission or an
unrelated passage. A row that few witnesses have can be skipped almost for free.

Of two paths with nearly equal scores, the one that matches words earlier wins. An eye-skip
therefore keeps the first of the repeated words, and of two transposed words, the one that comes
first in the witness is matched.
"""

import numpy as np
from numba.extending import register_jitable

from ...kernels.arrays import Floats, Indices
from ...kernels.jit import kernel
from ...kernels.ragged import concatenate_ranges
from .crossings import find_crossings, match_exchanged_words
from .profile import Profile
from .repeats import shift_gaps_forward

# Costs and margins are in natural log odds, like the match scores.
SHORT_GAP_OPEN, SHORT_GAP_EXTEND = 1.5, 0.7
LONG_GAP_OPEN = 11.0
END_GAP_OPEN = 5.0  # For a long gap at the start or the end, as in a fragment.
LACUNA_COST = 0.15  # For each row that a lacuna stands for, and for inserting the lacuna itself.
# Within these margins, a path that inserts later or matches earlier is preferred.
LATE_INSERT_MARGIN, EARLY_MATCH_MARGIN = 1.0, 0.01
CROSSING_COST = 4.0  # For matching two transposed words with each other.
ANCHOR_SLACK = 6  # The band extends past this many anchors, because some anchors are wrong.
BAND_RADIUS = 30  # The maximum distance, in words, from the line between two anchors.

# The states of the HMM. _BEST stands for whichever state has the best score at a node.
_BEST, _INSERT, _LONG_GAP, _DELETE, _SKIP, _MATCH = range(6)
# A node's traceback byte has its best state in the low three bits. Bit `_STATE_BITS + state` says
# that a gap in that state extends an earlier one. The top bit says that the long gap reaches the
# node by an insertion.
_STATE_BITS = 3
_STATE_MASK = (1 << _STATE_BITS) - 1
_LONG_GAP_EXTENDS = 1 << (_STATE_BITS + _LONG_GAP)
_LONG_GAP_INSERTS = 1 << 7
_IMPOSSIBLE = -1e18


def align_in_band(
    forms: Indices, profile: Profile, anchor_words: Indices, anchor_rows: Indices
) -> Indices:
    """Return the profile row of each word, or -1 for an inserted word.

    `anchor_words` and `anchor_rows` must both ascend. The returned rows ascend too.
    """
    band_low, band_high = _compute_band(len(forms), profile, anchor_words, anchor_rows)
    # At node (i, j), i words and j rows are consumed. A match leads to it from (i - 1, j - 1).
    first_rows = np.maximum(band_low[1:] - 1, band_low[:-1])
    candidate_counts = np.maximum(np.minimum(band_high[1:], band_high[:-1] + 1) - first_rows, 0)
    node_offsets = np.concatenate([[0], np.cumsum(band_high - band_low + 1)])
    words = np.repeat(np.arange(len(forms)), candidate_counts)
    rows = concatenate_ranges(first_rows, candidate_counts)
    first_nodes = node_offsets[1:-1] + first_rows + 1 - band_low[1:]
    match_scores = np.full(node_offsets[-1], _IMPOSSIBLE)
    scores = np.log(profile.compute_odds(forms[words], rows))
    crossing_mask = find_crossings(words, rows, scores, profile)
    scores[crossing_mask] = -CROSSING_COST
    match_scores[concatenate_ranges(first_nodes, candidate_counts)] = scores
    presence = np.concatenate([[1], profile.presence_probabilities, [1]])
    ends_in_lacuna, starts_in_lacuna = profile.evidence.damage_masks[:, forms]
    at_lacuna_mask = np.append(False, ends_in_lacuna) | np.append(starts_in_lacuna, False)
    word_rows = np.full(len(forms), -1)
    find_best_path(
        band_low,
        band_high,
        node_offsets,
        match_scores,
        np.log(presence),
        np.log(1 - presence + 1e-9),
        np.where(at_lacuna_mask, -LACUNA_COST, _IMPOSSIBLE),
        word_rows,
    )
    match_exchanged_words(words[crossing_mask], rows[crossing_mask], word_rows, profile)
    shift_gaps_forward(forms, word_rows, profile)
    return word_rows


def _compute_band(
    word_count: int, profile: Profile, anchor_words: Indices, anchor_rows: Indices
) -> tuple[Indices, Indices]:
    """Return the minimum and maximum number of consumed rows after 0 to `word_count` words."""
    # Sentinel anchors stand before the start and after the end.
    positions = np.concatenate(
        [[-0.5], profile.row_positions[anchor_rows], [profile.row_ends[-1] + 0.5]]
    )
    words = np.concatenate([[-1], anchor_words, [word_count]])
    rows = np.concatenate([[0], anchor_rows, [profile.row_count]])
    prefix_lengths = np.arange(word_count + 1)
    next_anchors = np.searchsorted(words, prefix_lengths)
    # The band's centre follows the diagonal of the nearer anchor, up to the midpoint of the two.
    words_since = prefix_lengths - words[next_anchors - 1]
    words_until = words[next_anchors] - prefix_lengths
    midpoints = (positions[next_anchors - 1] + positions[next_anchors]) / 2
    centres = np.where(
        words_since <= words_until,
        np.minimum(positions[next_anchors - 1] + words_since, midpoints),
        np.maximum(positions[next_anchors] - words_until, midpoints),
    )
    earlier_centres = centres[np.maximum(prefix_lengths - ANCHOR_SLACK, 0)]
    later_centres = centres[np.minimum(prefix_lengths + ANCHOR_SLACK, word_count)]
    band_low = np.maximum(
        rows[np.maximum(next_anchors - ANCHOR_SLACK, 0)],
        profile.find_rows_at(earlier_centres - BAND_RADIUS),
    )
    band_high = np.minimum(
        rows[np.minimum(next_anchors + ANCHOR_SLACK - 1, len(rows) - 1)],
        profile.find_rows_at(later_centres + BAND_RADIUS) + 1,
    )
    band_low[0], band_high[-1] = 0, profile.row_count
    band_high[:-1] = np.maximum(band_high[:-1], band_low[1:])
    return band_low, band_high


@kernel
def find_best_path(
    band_low: Indices,
    band_high: Indices,
    node_offsets: Indices,
    match_scores: Floats,
    log_present: Floats,
    log_absent: Floats,
    lacuna_scores: Floats,
    word_rows: Indices,
) -> float:
    """Write the row of each matched word to `word_rows`, and return the best path's score.

    All scores are logarithms. Node (i, j) has the index `node_offsets[i] + j - band_low[i]` in
    `match_scores`. `log_present[j]` and `log_absent[j]` score the witness having and lacking row
    j - 1. `lacuna_scores[i]` scores lacking a row after i words because of a lacuna.
    """
    word_count, row_count = len(word_rows), band_high[-1]
    traceback = np.zeros(len(match_scores), np.uint8)
    # The scores of the states _BEST, _INSERT and _LONG_GAP at each node (i - 1, j).
    previous = np.full((row_count + 1, 3), _IMPOSSIBLE)
    best = 0.0
    for i in range(word_count + 1):
        long_delete_open = END_GAP_OPEN if i == 0 or i == word_count else LONG_GAP_OPEN
        is_lacuna = i > 0 and lacuna_scores[i] == lacuna_scores[i - 1] == -LACUNA_COST
        insert_open = LACUNA_COST if is_lacuna else SHORT_GAP_OPEN
        best = delete = long_gap = _IMPOSSIBLE
        diagonal = previous[band_low[i] - 1, _BEST] if band_low[i] else _IMPOSSIBLE
        for j in range(band_low[i], band_high[i] + 1):
            node = node_offsets[i] + j - band_low[i]
            # `above` is the best score of (i - 1, j), and `best` is still that of (i, j - 1).
            above = previous[j, _BEST]
            long_insert_open = END_GAP_OPEN if j == 0 or j == row_count else LONG_GAP_OPEN

            insert, insert_extends = _select_better(
                previous[j, _INSERT] - SHORT_GAP_EXTEND, 1, above - insert_open, 0, 0.0
            )
            extension, _ = _select_better(
                log_absent[j], 0, log_present[j] - SHORT_GAP_EXTEND, 0, 0.0
            )
            delete, delete_extends = _select_better(
                delete + extension, 1, best + log_present[j] - SHORT_GAP_OPEN, 0, 0.0
            )
            long_gap, long_flags = _select_better(
                long_gap,
                _LONG_GAP_EXTENDS,
                previous[j, _LONG_GAP],
                _LONG_GAP_EXTENDS | _LONG_GAP_INSERTS,
                0.0,
            )
            long_gap, long_flags = _select_better(
                long_gap, long_flags, best - long_delete_open, 0, EARLY_MATCH_MARGIN
            )
            long_gap, long_flags = _select_better(
                long_gap,
                long_flags,
                above - long_insert_open,
                _LONG_GAP_INSERTS,
                EARLY_MATCH_MARGIN,
            )
            skip, _ = _select_better(log_absent[j], 0, lacuna_scores[i], 0, 0.0)
            match = diagonal + log_present[j] + match_scores[node]

            best, state = _select_better(delete, _DELETE, best + skip, _SKIP, 0.0)
            best, state = _select_better(insert, _INSERT, best, state, LATE_INSERT_MARGIN)
            best, state = _select_better(best, state, long_gap, _LONG_GAP, 0.0)
            best, state = _select_better(best, state, match, _MATCH, EARLY_MATCH_MARGIN)
            best = best if node else 0.0

            previous[j, _BEST] = best
            previous[j, _INSERT] = insert
            previous[j, _LONG_GAP] = long_gap
            diagonal = above
            extension_flags = insert_extends << _INSERT | delete_extends << _DELETE
            traceback[node] = state | extension_flags << _STATE_BITS | long_flags

    i, j, state = word_count, row_count, _BEST
    while i:
        flags = traceback[node_offsets[i] + j - band_low[i]]
        state = flags & _STATE_MASK if state == _BEST else state
        if state == _MATCH:
            word_rows[i - 1] = j - 1
        is_insertion = state == _INSERT or (state == _LONG_GAP and flags & _LONG_GAP_INSERTS > 0)
        i, j = i - (is_insertion or state == _MATCH), j - (not is_insertion)
        is_extension = state < _SKIP and (flags >> _STATE_BITS >> state) & 1 > 0
        state = state if is_extension else _BEST
    return best


@register_jitable
def _select_better(
    score: float, tag: int, other_score: float, other_tag: int, margin: float
) -> tuple[float, int]:
    """Return the other score and tag if that score is higher by more than `margin`."""
    return (other_score, other_tag) if other_score > score + margin else (score, tag)
