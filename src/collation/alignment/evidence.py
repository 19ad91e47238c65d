"""The odds that two words belong in one row, relative to their meeting by chance.

The model is a mixture: a word is copied exactly, respelled, exchanged for a word that often stands
for it in this tradition, or replaced by any other word. The probability of a chance match is the
word's frequency, so a content word gives far more evidence than "and" or a comma. Respellings are
scored by the pair HMM that also scores lines.
"""

import re

import numpy as np

from ...align.pair_hmm import MAX_HMM_TEXT_LENGTH, PairHMM
from ...kernels.arrays import Floats, Indices
from ..words import FormVocabulary

COPY_WEIGHT, RESPELLING_WEIGHT, EXCHANGE_WEIGHT, REPLACEMENT_WEIGHT = 0.7, 0.25, 0.5, 0.2
# Two forms of a row train the pair HMM if it gives them log odds above this.
MIN_TRAINING_LOG_ODDS = 1.0
MIN_FREQUENCY = 3e-3  # A floor, because a text repeats its own rare words.
MAX_FREQUENCY = 0.4  # A cap, so that a copy is evidence even in a text of one repeated word.
# The prior frequency of a word of 1, 2, … letters, and the prior's weight in words per witness.
PRIOR_FREQUENCY_BY_LENGTH = np.array([0.05, 0.05, 0.03, 0.008, 0.003])
PRIOR_WORD_COUNT = 200
PUNCTUATION_FREQUENCY = 0.2
# The odds of punctuation against a word, and of a lacuna against anything else.
INCOMPATIBLE_ODDS = 0.01
MAX_CACHE_BITS = 22

_HASH_MULTIPLIER = 0x2545F4914F6CDD1D
_VOWEL_OR_H = re.compile("[aeiouh]")


class WordEvidence:
    """Scores pairs of forms, which are given as indices into a `FormVocabulary`."""

    def __init__(self, vocabulary: FormVocabulary) -> None:
        self.form_count = len(vocabulary.texts)
        self.punctuation_mask = vocabulary.find_punctuation()
        self.lacuna_mask = vocabulary.find_lacunae()
        self.damage_masks = vocabulary.find_damaged_ends()
        self.frequencies = np.where(
            self.punctuation_mask, PUNCTUATION_FREQUENCY, _estimate_frequencies(vocabulary)
        )
        texts = [text[:MAX_HMM_TEXT_LENGTH] for text in vocabulary.texts]
        # A stem is the first letter and three more consonants, which most spellings share.
        stem_texts = [_VOWEL_OR_H.sub("", text[1:])[:3] + text[0] for text in texts]
        self.stems = np.unique(stem_texts, return_inverse=True)[1]
        self.pair_hmm = PairHMM(texts, texts)
        # The sorted keys of the pairs that scribes exchange, followed by a sentinel.
        self.exchange_keys = np.array([self.form_count**2])
        self.exchange_odds = np.zeros(1)
        word_count = sum(map(len, vocabulary.witness_forms))
        cache_size = 1 << min(word_count.bit_length() + 5, MAX_CACHE_BITS)
        self.cache_keys, self.cache_odds = np.full(cache_size, -1), np.zeros(cache_size)

    def train(self, first_forms: Indices, second_forms: Indices, form_row_counts: Indices) -> None:
        """Learn spellings and exchanges from pairs of different forms that share a row.

        `form_row_counts` has, for each form, the number of rows that contain it.
        """
        keys = self._encode_pairs(first_forms, second_forms)
        keys, pair_counts = np.unique(keys, return_counts=True)
        forms_a, forms_b = np.divmod(keys, self.form_count)
        similar_mask = self.pair_hmm.compute_log_odds(forms_a, forms_b) > MIN_TRAINING_LOG_ODDS
        similar_a, similar_b = forms_a[similar_mask], forms_b[similar_mask]
        # Most letters are copied, so about as many identical pairs are added to the training data.
        copied_forms = np.flatnonzero(form_row_counts)
        copied_forms = copied_forms[:: max(len(copied_forms) // max(len(similar_a), 1), 1)]
        self.pair_hmm.learn_spelling(
            np.concatenate([similar_a, similar_b, copied_forms]),
            np.concatenate([similar_b, similar_a, copied_forms]),
        )
        # The counts include the row that is being scored, which is no evidence for itself.
        repeated_mask = pair_counts > 1
        forms_a, forms_b = forms_a[repeated_mask], forms_b[repeated_mask]
        odds = (pair_counts[repeated_mask] - 1) / np.sqrt(
            (form_row_counts[forms_a] + 1)
            * (form_row_counts[forms_b] + 1)
            * self.frequencies[forms_a]
            * self.frequencies[forms_b]
        )
        self.exchange_keys = np.append(keys[repeated_mask], self.form_count**2)
        self.exchange_odds = np.append(odds, 0)
        self.cache_keys[:] = -1

    def compute_odds(self, first_forms: Indices, second_forms: Indices) -> Floats:
        """Return the odds of each pair of forms.

        The same few pairs recur in every witness, so the odds are kept in a direct-mapped cache.
        """
        keys = self._encode_pairs(first_forms, second_forms)
        slots = (keys * _HASH_MULTIPLIER >> 32) & (len(self.cache_odds) - 1)
        odds = self.cache_odds[slots]
        misses = np.flatnonzero(self.cache_keys[slots] != keys)
        missing_keys, inverse = np.unique(keys[misses], return_inverse=True)
        odds[misses] = self._compute_uncached_odds(missing_keys)[inverse]
        self.cache_keys[slots[misses]], self.cache_odds[slots[misses]] = keys[misses], odds[misses]
        return odds

    def _encode_pairs(self, forms_a: Indices, forms_b: Indices) -> Indices:
        return np.minimum(forms_a, forms_b) * self.form_count + np.maximum(forms_a, forms_b)

    def _compute_uncached_odds(self, keys: Indices) -> Floats:
        forms_a, forms_b = np.divmod(keys, self.form_count)
        max_odds = 1 / np.sqrt(self.frequencies[forms_a] * self.frequencies[forms_b])
        respelling_odds = 1 / (
            np.exp(-self.pair_hmm.compute_log_odds(forms_a, forms_b)) + 1 / max_odds
        )
        exchanges = np.searchsorted(self.exchange_keys, keys)
        exchange_odds = self.exchange_odds[exchanges] * (self.exchange_keys[exchanges] == keys)
        odds = np.maximum(
            REPLACEMENT_WEIGHT,
            RESPELLING_WEIGHT * respelling_odds + EXCHANGE_WEIGHT * exchange_odds,
        )
        incompatible_mask = self.punctuation_mask[forms_a] != self.punctuation_mask[forms_b]
        incompatible_mask |= self.lacuna_mask[forms_a] | self.lacuna_mask[forms_b]
        odds[incompatible_mask] = INCOMPATIBLE_ODDS
        return np.where(forms_a == forms_b, (COPY_WEIGHT + RESPELLING_WEIGHT) * max_odds, odds)


def _estimate_frequencies(vocabulary: FormVocabulary) -> Floats:
    """Return each form's relative frequency, not counting one occurrence per witness.

    The counts of a short text are unreliable, so they are smoothed with a prior by word length.
    """
    witness_count = len(vocabulary.witness_forms)
    counts = np.bincount(np.concatenate(vocabulary.witness_forms), minlength=len(vocabulary.texts))
    lengths = [len(text) for text in vocabulary.texts]
    length_classes = np.minimum(lengths, len(PRIOR_FREQUENCY_BY_LENGTH)).astype(int) - 1
    prior_weight = PRIOR_WORD_COUNT * witness_count
    prior_counts = prior_weight * PRIOR_FREQUENCY_BY_LENGTH[length_classes]
    smoothed_counts = np.maximum(counts - witness_count, 0) + prior_counts
    return np.clip(smoothed_counts / (counts.sum() + prior_weight), MIN_FREQUENCY, MAX_FREQUENCY)
