"""Seeding and chaining, which find the anchors of a witness in a profile.

An anchor is a word whose row in the profile is unambiguous, even if its passage has moved.

A seed is a (word, row) cell in which the row shares a rare form, stem or bigram with the witness.
A chain runs through seeds in the order of the witness's words. A step between two seeds costs more
the longer it is, and the more the two texts drift apart over it. A jump to any row costs as much as
a few rare words gain. The seeds of the best chain are the anchors, and its jumps divide them into
passages.
"""

from typing import NamedTuple

import numpy as np

from ...kernels.arrays import Floats, Indices, Mask, sort_unique
from ...kernels.jit import kernel
from ...kernels.ragged import concatenate_ranges
from .profile import Profile

# The seeds that each key of a word may give are SEEDS_PER_WITNESS divided by the number of words,
# clipped to these bounds.
SEEDS_PER_WITNESS = 100_000
MIN_SEEDS_PER_KEY, MAX_SEEDS_PER_KEY = 3, 24
MIN_SEED_ODDS = 3.0  # A seed is discarded unless its odds exceed this.
MAX_STEP_WORDS = 30  # A longer step is a jump.
MAX_COVERED_GAP = 4  # No other passage fits between anchors that are at most this many words apart.

# Costs, in log odds. Those of a step grow with the logarithm of its length and of its drift.
STEP_COST = 0.7
DRIFT_OPEN_COST, DRIFT_LOG_COST = 1.0, 1.2
MAX_FREE_DRIFT = 0.6  # A smaller drift comes only from rows that some witnesses lack.
JUMP_COST = 2.0  # Added to the logarithm of the number of possible targets.
# Where words are repeated, these break ties in favour of the nearer passage and of the later gap.
JUMP_DISTANCE_COST, LATE_GAP_BONUS = 0.1, 1e-8

_BIGRAM_KEY_MODULUS = 2**37 - 25


class Anchors(NamedTuple):
    """Parallel arrays with one element per anchor."""

    words: Indices  # Word indices, ascending.
    rows: Indices
    gains: Floats  # The anchor's log odds minus the cost of the step to it.
    passage_ids: Indices


class KeyIndex(NamedTuple):
    """Parallel arrays of keys (forms, stems or bigrams) and the profile rows that contain them."""

    keys: Indices
    rows: Indices


def compute_bigram_keys(forms: Indices, form_count: int) -> Indices:
    """Hash each two successive `forms` to a key that can be multiplied by a row count in int64."""
    return (forms[:-1] * form_count + forms[1:]) % _BIGRAM_KEY_MODULUS


def find_anchors(forms: Indices, profile: Profile, bigram_index: KeyIndex) -> Anchors:
    """Return the anchors of the witness whose words have `forms`.

    `bigram_index` lists the profile's bigrams, each with the row of its first word.
    """
    words, rows = np.divmod(_find_seeds(forms, profile, bigram_index), profile.row_count)
    odds = profile.compute_odds(forms[words], rows)
    keep_mask = odds > MIN_SEED_ODDS
    words, rows, log_odds = words[keep_mask], rows[keep_mask], np.log(odds[keep_mask])
    first_pass = _chain_seeds(words, rows, log_odds, profile, profile.row_ends[-1])
    # A short passage gains less than two jumps cost. A second pass chains only what the first left
    # uncovered, where a jump has few possible targets and is therefore cheaper.
    free_word_mask = _find_uncovered(first_pass.words, first_pass, profile, len(forms))
    free_row_mask = _find_uncovered(first_pass.rows, first_pass, profile, profile.row_count)
    free_mask = free_word_mask[words] & free_row_mask[rows]
    free_length = float(np.diff(profile.row_ends, prepend=0) @ free_row_mask)
    second_pass = _chain_seeds(
        words[free_mask], rows[free_mask], log_odds[free_mask], profile, free_length + 1
    )
    second_pass = second_pass._replace(passage_ids=second_pass.passage_ids + len(first_pass.words))
    order = np.argsort(np.append(first_pass.words, second_pass.words), kind="stable")
    fields = zip(first_pass, second_pass, strict=True)
    return Anchors(*(np.append(first, second)[order] for first, second in fields))


def _chain_seeds(
    words: Indices, rows: Indices, log_odds: Floats, profile: Profile, jump_target_count: float
) -> Anchors:
    """Return the seeds of the best chain, if a jump can lead to `jump_target_count` words."""
    jump_cost = JUMP_COST + np.log(jump_target_count)
    predecessors, jump_flags, gains, seed = _score_chains(
        words, profile.row_positions[rows], log_odds, jump_cost
    )
    chain, predecessor_list = [], predecessors.tolist()
    while seed >= 0:
        chain.append(seed)
        seed = predecessor_list[seed]
    chain.reverse()
    return Anchors(words[chain], rows[chain], gains[chain], np.cumsum(jump_flags[chain]))


def _find_uncovered(
    anchor_indices: Indices, anchors: Anchors, profile: Profile, length: int
) -> Mask:
    """Mark the words or rows that are neither anchors nor between two close anchors.

    `anchor_indices` is `anchors.words` or `anchors.rows`, and `length` the number of words or rows.
    """
    row_gaps = np.diff(profile.row_positions[anchors.rows])
    word_gaps = np.diff(anchors.words)
    close_mask = (word_gaps <= MAX_COVERED_GAP) & (row_gaps > 0) & (row_gaps <= MAX_COVERED_GAP)
    uncovered_mask = np.ones(length, bool)
    uncovered_mask[anchor_indices] = False
    gap_indices = concatenate_ranges(
        anchor_indices[:-1][close_mask], np.diff(anchor_indices)[close_mask]
    )
    uncovered_mask[gap_indices] = False
    return uncovered_mask


def _find_seeds(forms: Indices, profile: Profile, bigram_index: KeyIndex) -> Indices:
    """Return the seeds as ascending cell numbers, `word * row_count + row`."""
    word_count, row_count, stems = len(forms), profile.row_count, profile.evidence.stems
    max_hits = int(np.clip(SEEDS_PER_WITNESS // word_count, MIN_SEEDS_PER_KEY, MAX_SEEDS_PER_KEY))
    all_words = np.arange(word_count)
    expected_rows = profile.find_rows_at(all_words * profile.row_ends[-1] / word_count)
    bigram_keys = compute_bigram_keys(forms, profile.evidence.form_count)
    hit_words, hit_rows, hit_counts = _look_up_keys(
        bigram_keys, expected_rows[:-1], bigram_index, row_count, max_hits, keep_frequent=True
    )
    cell_batches = [hit_words * row_count + hit_rows]
    # A word whose bigrams on both sides are unique needs no further seeds.
    unique_bigram_mask = np.zeros(word_count + 1, bool)
    unique_bigram_mask[1:-1] = hit_counts == 1
    ambiguous_words = all_words[~(unique_bigram_mask[1:] & unique_bigram_mask[:-1])]
    for word_keys, key_index in (
        (forms, KeyIndex(profile.entry_forms, profile.entry_rows)),
        (stems[forms], KeyIndex(stems[profile.entry_forms], profile.entry_rows)),
    ):
        queries, hit_rows, _ = _look_up_keys(
            word_keys[ambiguous_words],
            expected_rows[ambiguous_words],
            key_index,
            row_count,
            max_hits,
        )
        cell_batches.append(ambiguous_words[queries] * row_count + hit_rows)
    return _add_neighbour_cells(sort_unique(np.concatenate(cell_batches)), word_count, profile)


def _add_neighbour_cells(cells: Indices, word_count: int, profile: Profile) -> Indices:
    """Add the diagonal neighbours of `cells`, whose words may be similar without sharing a key."""
    words, rows = np.divmod(cells, profile.row_count)
    cell_batches = [cells]
    for offset in (-1, 1):
        neighbour_words = words + offset
        neighbour_rows = profile.find_rows_at(profile.row_positions + offset)[rows]
        in_bounds_mask = (neighbour_words >= 0) & (neighbour_words < word_count)
        cell_batches.append((neighbour_words * profile.row_count + neighbour_rows)[in_bounds_mask])
    return sort_unique(np.concatenate(cell_batches))


def _look_up_keys(
    keys: Indices,
    expected_rows: Indices,
    key_index: KeyIndex,
    row_count: int,
    max_hits: int,
    keep_frequent: bool = False,
) -> tuple[Indices, Indices, Indices]:
    """Return each hit's index into `keys`, each hit's row, and each key's total number of rows.

    A key with more than `max_hits` rows has no hits, unless `keep_frequent` is set; then its hits
    are the `max_hits` rows nearest to its element of `expected_rows`.
    """
    entries = sort_unique(key_index.keys * row_count + key_index.rows)
    order = np.argsort(keys)  # `searchsorted` is several times faster on sorted queries.
    key_offsets = keys[order] * row_count
    starts, centres, stops = (
        np.searchsorted(entries, key_offsets + row) for row in (0, expected_rows[order], row_count)
    )
    match_counts = stops - starts
    hit_counts = np.minimum(match_counts, max_hits) * (keep_frequent | (match_counts <= max_hits))
    hit_starts = np.clip(centres - hit_counts // 2, starts, stops - hit_counts)
    key_row_counts = np.empty(len(keys), np.int64)
    key_row_counts[order] = match_counts
    hit_rows = entries[concatenate_ranges(hit_starts, hit_counts)] % row_count
    return np.repeat(order, hit_counts), hit_rows, key_row_counts


@kernel
def _score_chains(
    words: Indices, positions: Floats, log_odds: Floats, jump_cost: float
) -> tuple[Indices, Indices, Floats, int]:
    """Find the best chain that ends at each seed. `positions` are those of the seeds' rows.

    Returns each seed's predecessor (-1 for none), a flag for whether it is reached by a jump, and
    its gain; and the last seed of the best chain, or -1 if no chain has a positive score.
    """
    scores, gains = np.zeros(len(words)), np.zeros(len(words))
    predecessors, jump_flags = np.zeros(len(words), np.int64), np.zeros(len(words), np.int64)
    best_seed = -1  # Among all seeds so far.
    jump_origin = -1  # The best seed of an earlier word.
    for seed in range(len(words)):
        if seed and words[seed] != words[seed - 1]:
            jump_origin = best_seed
        has_origin = jump_origin >= 0 and scores[jump_origin] > 0
        origin_score = scores[jump_origin] if has_origin else 0.0
        origin_offset = positions[jump_origin] - words[jump_origin] if has_origin else 0.0
        predecessors[seed], jump_flags[seed] = jump_origin if has_origin else -1, 1
        drift = abs(positions[seed] - words[seed] - origin_offset)
        late_bonus = LATE_GAP_BONUS * words[seed]
        score = origin_score - jump_cost - JUMP_DISTANCE_COST * np.log(1 + drift) + late_bonus
        for previous in range(seed - 1, -1, -1):
            word_step = words[seed] - words[previous]
            row_step = positions[seed] - positions[previous]
            if word_step > MAX_STEP_WORDS:
                break
            if word_step and 0 < row_step <= MAX_STEP_WORDS and scores[previous] > score:
                drift = abs(row_step - word_step)
                cost = STEP_COST * np.log(word_step) + STEP_COST
                if drift > MAX_FREE_DRIFT:
                    cost += DRIFT_OPEN_COST + DRIFT_LOG_COST * np.log(1 + drift) - late_bonus
                if scores[previous] - cost > score:
                    score = scores[previous] - cost
                    predecessors[seed], jump_flags[seed] = previous, 0
        scores[seed] = score + log_odds[seed]
        if jump_flags[seed]:
            gains[seed] = log_odds[seed]
        else:
            gains[seed] = scores[seed] - scores[predecessors[seed]]
        if best_seed < 0 or scores[seed] > scores[best_seed]:
            best_seed = seed
    last_seed = best_seed if best_seed >= 0 and scores[best_seed] > 0 else -1
    return predecessors, jump_flags, gains, last_seed
