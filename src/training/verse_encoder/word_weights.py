"""Estimating each word's target weight from how often singers omit it."""

import numpy as np

from .examples import pack_keys
from .slots import Slots

_FILLER_LIST_COVERAGE = 3000  # A filler list is assumed to cover this many most frequent words.
# A word's weight falls linearly from 1 to 0 as its omission rate rises through this range.
_OMISSION_RATE_RANGE = (0.25, 0.55)
# The prior omission rate and its strength in frames, as (word lengths, values) for interpolation.
# The longer a word is, the more evidence is needed to classify it as a filler.
_PRIOR_RATE_BY_LENGTH = ((2, 4), (0.5, 0))
_PRIOR_STRENGTH_BY_LENGTH = ((3, 6, 9), (1, 4, 12))


def estimate_word_weights(
    slots: Slots, listed_weights: np.ndarray, word_counts: np.ndarray, word_lengths: np.ndarray
) -> np.ndarray:
    """Return each word's weight, from 0 for a filler to 1 for a content word.

    A word's omission rate is the smoothed fraction of its frames in which the other verse omits it
    or replaces it with a listed filler. `listed_weights` overrides the estimate, and is NaN for
    words that are not in the filler list.
    """
    # A substitution is evidence about both of its words.
    is_substitution = slots.second_words >= 0
    word_ids = np.concatenate([slots.first_words, slots.second_words[is_substitution]])
    partner_ids = np.concatenate([slots.second_words, slots.first_words[is_substitution]])
    frames = np.concatenate([slots.frames, slots.frames[is_substitution]])
    is_omitted = (partner_ids < 0) | (listed_weights[partner_ids] == 0)

    # The slots of one word in one frame together count as one observation.
    _, group_ids = np.unique(pack_keys(word_ids, frames), return_inverse=True)
    slot_weights = 1 / np.bincount(group_ids)[group_ids]
    frame_counts = np.bincount(word_ids, slot_weights, len(word_counts))
    omission_counts = np.bincount(word_ids, slot_weights * is_omitted, len(word_counts))

    prior_rates = np.interp(word_lengths, *_PRIOR_RATE_BY_LENGTH)
    prior_counts = np.interp(word_lengths, *_PRIOR_STRENGTH_BY_LENGTH)
    omission_rates = (omission_counts + prior_counts * prior_rates) / (frame_counts + prior_counts)
    weights = np.interp(omission_rates, _OMISSION_RATE_RANGE, (1, 0))
    is_listed = ~np.isnan(listed_weights)
    if is_listed.any():
        weights[np.argsort(-word_counts, kind="stable")[:_FILLER_LIST_COVERAGE]] = 1
    return np.where(is_listed, listed_weights, weights).astype(np.float32)
