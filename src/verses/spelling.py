"""Learn a corpus's spelling variation from pairs of verses that are confidently copies.

Two letters are similar if they are aligned in those pairs more often than by chance. A letter is
silent after a given letter, as h is in gh, if one of the copies often lacks it there. A letter that
is predictable from the two before it has a low weight.
"""

from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from ..kernels.packed import PackedTexts
from ..kernels.pairs import Pairs
from ..kernels.ragged import compute_offsets, concatenate_ranges

# Letter IDs are frequency ranks. All rarer letters share the last ID, and match only if equal.
_MAX_LETTER_IDS = 2048
_RARE_LETTER_ID = _MAX_LETTER_IDS - 1
_CONTEXT_BUCKET_COUNT = 1 << 20

# The prior probabilities that a letter is copied unchanged and that it is deleted, and the number
# of observations that the prior is worth.
_PRIOR_COPY_RATE = 0.9
_PRIOR_DELETION_RATE = 0.02
_PRIOR_COUNT = 10
_SILENT_DELETION_RATE = 0.5  # A letter that is deleted this often costs nothing to skip.
_SILENT_LETTER_WEIGHT = 0.3
_MAX_REPLACED_RUN = 2  # A longer run of replaced letters is a different word, and is ignored.
# Two letters have similarity 1 if their log odds of being aligned reach this fraction of the log
# odds of each being aligned with itself. At the negative of it they have _MIN_SIMILARITY.
_EQUIVALENT_RELATIVE_LOG_ODDS = 0.6
_MIN_SIMILARITY = -0.2

_CONTEXT_SMOOTHING_COUNT = 5
_SURPRISAL_OFFSET = 0.5
_SURPRISAL_EXPONENT = 0.7

# For the candidate search, letters above this similarity are merged, and letters below this skip
# cost are removed.
_MIN_MERGED_SIMILARITY = 0.7
_MIN_RETAINED_SKIP_COST = 0.3


class SpellingModel(NamedTuple):
    """A corpus's lines, and the weights and costs with which their letters are aligned.

    Attributes:
        lines: The folded lines.
        letter_ids: Each letter's frequency rank in the alphabet, shape [letter_count].
        context_ids: A hash of each letter and the preceding one, shape [letter_count].
        surprisals: Each letter's damped trigram surprisal, with mean 1, shape [letter_count].
        context_weights: By context ID, the factor from a letter's surprisal to its weight.
        skip_costs: By context ID, the cost of skipping a letter, from 0 to 1.
        letter_similarities: By two letter IDs, a similarity from _MIN_SIMILARITY to 1.
    """

    lines: PackedTexts
    letter_ids: np.ndarray
    context_ids: np.ndarray
    surprisals: np.ndarray
    context_weights: np.ndarray
    skip_costs: np.ndarray
    letter_similarities: np.ndarray


def initialize_spelling_model(lines: PackedTexts) -> SpellingModel:
    """Return the model of `lines` with the prior similarities and skip costs."""
    letter_counts = np.bincount(lines.letters)
    ranks = np.argsort(np.argsort(-letter_counts, kind="stable")).clip(max=_RARE_LETTER_ID)
    letter_ids = ranks.astype(np.uint16)[lines.letters]
    context_ids = _hash_contexts(np.roll(lines.letters, 1), lines.letters)
    trigram_ids = _hash_contexts(np.roll(context_ids, 1), lines.letters)
    trigram_counts = np.bincount(trigram_ids).astype(np.float32)[trigram_ids]
    bigram_counts = np.bincount(context_ids).astype(np.float32)[context_ids]
    surprisals = np.log(
        np.maximum(1, (np.roll(bigram_counts, 1) + _CONTEXT_SMOOTHING_COUNT) / trigram_counts)
    )
    surprisals = (surprisals + _SURPRISAL_OFFSET) ** _SURPRISAL_EXPONENT
    surprisals /= surprisals.mean()
    unset = np.zeros(0, np.float32)
    model = SpellingModel(lines, letter_ids, context_ids, surprisals, unset, unset, unset)
    return fit_spelling_model(model, Pairs.create_empty())


def fit_spelling_model(model: SpellingModel, copies: Pairs) -> SpellingModel:
    """Return `model` with its similarities, skip costs and weights estimated from `copies`."""
    first_offsets, second_offsets, deleted_offsets = _align_copies(model.lines, copies)
    aligned_offsets = np.concatenate([first_offsets, second_offsets])
    skip_costs = _estimate_skip_costs(model.context_ids, deleted_offsets, aligned_offsets)
    return model._replace(
        context_weights=_SILENT_LETTER_WEIGHT + (1 - _SILENT_LETTER_WEIGHT) * skip_costs,
        skip_costs=skip_costs,
        letter_similarities=_estimate_similarities(model.letter_ids, first_offsets, second_offsets),
    )


def normalize_lines(model: SpellingModel) -> PackedTexts:
    """Return the lines without spaces and silent letters, and with similar letters merged."""
    letters, starts = model.lines
    similarities = model.letter_similarities
    merge_mask = (similarities > _MIN_MERGED_SIMILARITY) | np.eye(len(similarities), dtype=bool)
    # The first similar letter is the most frequent one.
    letter_ids = merge_mask.argmax(axis=1).astype(np.uint32)[model.letter_ids]
    is_audible = model.skip_costs >= _MIN_RETAINED_SKIP_COST
    keep_mask = (letters != ord(" ")) & is_audible[model.context_ids]
    codes = np.where(letter_ids == _RARE_LETTER_ID, letters + _MAX_LETTER_IDS, letter_ids + 1)
    lengths = np.add.reduceat(keep_mask, starts[:-1], dtype=np.int64)
    return PackedTexts(codes[keep_mask], compute_offsets(lengths, np.int64))


def _estimate_similarities(
    letter_ids: np.ndarray, first_offsets: np.ndarray, second_offsets: np.ndarray
) -> np.ndarray:
    """Return the similarity of every two letter IDs, given the offsets of aligned letters."""
    frequencies = np.bincount(letter_ids) / len(letter_ids)
    id_count = len(frequencies)
    counts = np.zeros((id_count, id_count))
    np.add.at(counts, (letter_ids[first_offsets], letter_ids[second_offsets]), 1)
    prior = _PRIOR_COPY_RATE * np.eye(id_count) + (1 - _PRIOR_COPY_RATE) * frequencies
    counts += counts.T + _PRIOR_COUNT * prior
    log_odds = np.log(counts / counts.sum(axis=1, keepdims=True) / frequencies)
    scales = np.sqrt(np.maximum(np.diag(log_odds), 1))
    relative_log_odds = (log_odds + log_odds.T) / 2 / np.outer(scales, scales)
    similarities = np.interp(
        relative_log_odds,
        (-_EQUIVALENT_RELATIVE_LOG_ODDS, _EQUIVALENT_RELATIVE_LOG_ODDS),
        (_MIN_SIMILARITY, 1),
    ).astype(np.float32)
    similarities[_RARE_LETTER_ID:] = similarities[:, _RARE_LETTER_ID:] = _MIN_SIMILARITY
    return similarities


def _estimate_skip_costs(
    context_ids: np.ndarray, deleted_offsets: np.ndarray, aligned_offsets: np.ndarray
) -> np.ndarray:
    """Return the skip cost by context ID, which falls from 1 to 0 as the deletion rate rises."""
    observations = context_ids[np.concatenate([deleted_offsets, aligned_offsets])]
    contexts, context_indices = np.unique(observations, return_inverse=True)
    deletion_counts = np.bincount(context_indices[: len(deleted_offsets)], minlength=len(contexts))
    total_counts = np.bincount(context_indices, minlength=len(contexts))
    deletion_rates = (deletion_counts + _PRIOR_DELETION_RATE * _PRIOR_COUNT) / (
        total_counts + _PRIOR_COUNT
    )
    skip_costs = np.ones(_CONTEXT_BUCKET_COUNT, np.float32)
    skip_costs[contexts] = np.interp(
        np.log(deletion_rates), np.log((_PRIOR_DELETION_RATE, _SILENT_DELETION_RATE)), (1, 0)
    )
    return skip_costs


def _align_copies(lines: PackedTexts, copies: Pairs) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Align each pair of lines by Levenshtein distance, and return offsets in `lines.letters`.

    Returns:
        The aligned letters of the first lines, their counterparts in the second lines, and the
        single letters that only one line of a pair has.
    """
    letters, starts = lines
    aligned_runs, deleted_offsets = [], []
    for first, second in zip(copies.first.tolist(), copies.second.tolist(), strict=True):
        a_start, a_end = starts[first : first + 2].tolist()
        b_start, b_end = starts[second : second + 2].tolist()
        a_letters, b_letters = letters[a_start:a_end].tolist(), letters[b_start:b_end].tolist()
        for tag, i, i_end, j, j_end in Levenshtein.opcodes(a_letters, b_letters).as_list():
            if tag == "equal" or (tag == "replace" and i_end - i <= _MAX_REPLACED_RUN):
                aligned_runs.append((a_start + i, b_start + j, i_end - i))
            elif (i_end - i) + (j_end - j) == 1:
                deleted_offsets.append(a_start + i if tag == "delete" else b_start + j)
    first_starts, second_starts, run_lengths = np.array(aligned_runs, np.int64).reshape(-1, 3).T
    return (
        concatenate_ranges(first_starts, run_lengths),
        concatenate_ranges(second_starts, run_lengths),
        np.array(deleted_offsets, np.int64),
    )


def _hash_contexts(preceding: np.ndarray, letters: np.ndarray) -> np.ndarray:
    """Hash each pair of uint32 values to a bucket below _CONTEXT_BUCKET_COUNT."""
    hashes = (preceding * np.uint32(0x01000193) + letters) * np.uint32(0x9E3779B1)
    return hashes // np.uint32((1 << 32) // _CONTEXT_BUCKET_COUNT)
