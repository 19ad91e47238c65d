"""Detection of a witness's moved passages, which are put back so that alignment is monotonic."""

from collections.abc import Callable

import numpy as np

from ...kernels.arrays import Floats, Indices, Mask, sort_unique
from ...kernels.chains import find_max_weight_chain
from ..word_order import analyze_word_order
from .anchors import Anchors
from .profile import Profile
from .verses import MAX_VERSE_WORDS

# Fewer anchors out of order are a transposition, which keeps its witness's order.
MIN_MOVED_ANCHORS = 4
# The gain that a move needs, about that of four rare words.
MOVE_THRESHOLD = 12.0
# The threshold rises with the logarithm of the move's distance, in units of DISTANCE_UNIT_WORDS.
DISTANCE_PENALTY, DISTANCE_UNIT_WORDS = 1.5, 10
# It falls with the logarithm of the witness's number of clear moves per MOVE_RATE_WORDS words.
MOVE_RATE_BONUS, MOVE_RATE_WORDS = 2.5, 500
MIN_MATCHED_FRACTION = 0.25  # Of a short moved passage's words, for it to stay moved.
MAX_MARGIN_WORDS = 6  # A moved passage extends at most this far beyond its anchors.


def undo_moves(
    word_count: int, anchors: Anchors, profile: Profile, get_verse_ids: Callable[[], Indices]
) -> tuple[Indices, Indices, Indices]:
    """Reorder a witness's `word_count` words to follow the profile. A verse moves as a whole.

    Returns the word indices in the new order, and the accepted anchors as ascending positions in
    that order and as ascending rows.
    """
    if (np.diff(anchors.rows) > 0).all():
        return np.arange(word_count), anchors.words, anchors.rows
    words, rows, moved_mask = _select_anchors(anchors, profile)
    if not moved_mask.any():
        return np.arange(word_count), words, rows
    verse_ids = get_verse_ids()
    keep_mask = _find_dominant_anchors(verse_ids[words], rows, profile)
    words, rows, moved_mask = words[keep_mask], rows[keep_mask], moved_mask[keep_mask]
    # The words between two anchors are divided in proportion to the free space, in the profile,
    # after the first anchor and before the second.
    row_order = np.argsort(rows)
    positions = profile.row_positions[rows[row_order]]
    free_space = np.diff(positions, prepend=-0.5, append=profile.row_ends[-1] + 0.5) - 1
    free_space = np.clip(free_space, 0.01, MAX_MARGIN_WORDS)
    space_before, space_after = np.empty((2, len(rows)))
    space_before[row_order], space_after[row_order] = free_space[:-1], free_space[1:]
    gap_lengths = np.diff(words) - 1
    trailing_counts = np.round(
        gap_lengths * space_after[:-1] / (space_after[:-1] + space_before[1:])
    )
    # Beside an anchor that has not moved, a moved passage gets no more words than it has space for.
    trailing_counts = np.where(
        moved_mask[:-1] & ~moved_mask[1:],
        np.minimum(trailing_counts, np.round(space_after[:-1])),
        trailing_counts,
    )
    trailing_counts = np.where(
        ~moved_mask[:-1] & moved_mask[1:],
        np.maximum(trailing_counts, gap_lengths - np.round(space_before[1:])),
        trailing_counts,
    )
    last_words = _round_to_verse_ends(words[:-1] + trailing_counts, words, verse_ids)
    word_anchors = np.searchsorted(last_words, np.arange(word_count))
    word_order = np.argsort(rows[word_anchors], kind="stable")
    return word_order, np.argsort(word_order)[words[row_order]], rows[row_order]


def revert_unmatched_moves(witness_rows: list[Indices], witness_ids: list[str]) -> list[Indices]:
    """Return to its witness's order each moved passage that has hardly any counterpart.

    Such a passage remains where later revisions have aligned its counterpart elsewhere.
    """
    row_counts = np.bincount(np.concatenate(witness_rows))
    # The sort key of a row. A reverted word gets one between that of the word before and the next.
    witness_keys = [rows.astype(float) for rows in witness_rows]
    for witness, (rows, keys) in enumerate(zip(witness_rows, witness_keys, strict=True)):
        for passage in analyze_word_order(rows).find_moved_rows():
            words = np.flatnonzero((rows >= passage.start) & (rows < passage.stop))
            matched_count = np.count_nonzero(row_counts[rows[words]] > 1)
            if matched_count < min(MIN_MOVED_ANCHORS, MIN_MATCHED_FRACTION * len(words)):
                keys[words] = np.nan
        if (reverted_mask := np.isnan(keys)).any():
            indices = np.arange(len(rows))
            previous_words = np.maximum.accumulate(np.where(reverted_mask, -1, indices))
            id_rank = sorted(witness_ids).index(witness_ids[witness])
            offsets = (id_rank + (indices + 1) / (len(rows) + 1)) / len(witness_rows)
            keys[reverted_mask] = (np.append(rows, -1)[previous_words] + offsets)[reverted_mask]
    if all(map(np.array_equal, witness_keys, witness_rows, strict=True)):
        return witness_rows
    all_keys = sort_unique(np.concatenate(witness_keys))
    return [np.searchsorted(all_keys, keys) for keys in witness_keys]


def _find_dominant_anchors(verse_ids: Indices, rows: Indices, profile: Profile) -> Mask:
    """Mark the anchors of each verse's longest run, and of runs that are a move in themselves.

    A run has successive rows. The others are mostly common words that continue an adjacent passage
    by chance. `verse_ids` and `rows` have one element per anchor.
    """
    ranks = np.argsort(np.argsort(rows))
    run_start_mask = (np.diff(verse_ids) != 0) | (np.diff(ranks) != 1)
    run_start_mask |= np.diff(profile.row_positions[rows]) > MAX_VERSE_WORDS
    run_ids = np.append(0, np.cumsum(run_start_mask))
    run_lengths = np.bincount(run_ids)
    run_verses = verse_ids[np.append(True, run_start_mask)]
    order = np.lexsort((-run_lengths, run_verses))
    keep_mask = run_lengths >= MIN_MOVED_ANCHORS
    keep_mask[order] |= np.diff(run_verses[order], prepend=-1) > 0
    return keep_mask[run_ids]


def _round_to_verse_ends(last_words: Floats, anchor_words: Indices, verse_ids: Indices) -> Indices:
    """Move each of `last_words` to the nearest end of a verse between the anchors around it."""
    verse_ends = np.flatnonzero(np.diff(verse_ids, prepend=-1, append=-1)) - 1
    indices = np.searchsorted(verse_ends, last_words)
    candidates = np.stack([verse_ends[indices - 1], verse_ends[indices], last_words])
    distances = np.abs(candidates - last_words)
    distances[-1] = len(verse_ids)  # The last resort, if the two anchors are in one verse.
    distances[(candidates < anchor_words[:-1]) | (candidates >= anchor_words[1:])] = np.inf
    return candidates[distances.argmin(0), np.arange(len(last_words))].astype(np.int64)


def _select_anchors(anchors: Anchors, profile: Profile) -> tuple[Indices, Indices, Mask]:
    """Return the words, rows and moved flags of the anchors that are in order or clearly moved."""
    words, rows, gains, passage_ids = anchors
    moved_mask = np.ones(len(words), bool)
    moved_mask[find_max_weight_chain(words, rows, np.maximum(gains, 0.1))] = False
    # A run is a sequence of anchors of one passage that are all moved or all in order.
    passage_order = np.argsort(passage_ids, kind="stable")
    run_keys = (2 * passage_ids + moved_mask)[passage_order]
    run_ids = np.empty(len(words), np.int64)
    run_ids[passage_order] = np.cumsum(np.diff(run_keys, prepend=-1) != 0)
    # If the witness has a passage twice, its rows go to the run in order, or else the better run.
    run_gains = np.bincount(run_ids, gains)
    priority_order = np.lexsort((-run_gains[run_ids], moved_mask, rows))
    keep_mask = np.zeros(len(words), bool)
    keep_mask[priority_order] = np.diff(rows[priority_order], prepend=-1) > 0
    remaining_counts = np.bincount(run_ids, keep_mask)
    remaining_gains = np.bincount(run_ids, gains * keep_mask)
    # A distant match is more often a formula that recurs by chance, but less often so in a witness
    # with many moves.
    positions = profile.row_positions[rows]
    expected_positions = np.interp(words, words[~moved_mask], positions[~moved_mask])
    distance_sums = np.bincount(run_ids, np.abs(positions - expected_positions))
    run_distances = distance_sums / np.maximum(np.bincount(run_ids), 1)
    distance_penalties = DISTANCE_PENALTY * np.log1p(run_distances / DISTANCE_UNIT_WORDS)
    margins = remaining_gains - MOVE_THRESHOLD - distance_penalties
    margins[(remaining_counts < MIN_MOVED_ANCHORS) | (remaining_gains < run_gains / 3)] = -np.inf
    clear_move_count = np.count_nonzero(margins[np.unique(run_ids[moved_mask])] > 0)
    move_rate = clear_move_count * MOVE_RATE_WORDS / max(words[-1], MOVE_RATE_WORDS)
    margins += MOVE_RATE_BONUS * np.log1p(move_rate)
    keep_mask &= ~moved_mask | (margins > 0)[run_ids]
    return words[keep_mask], rows[keep_mask], moved_mask[keep_mask]
