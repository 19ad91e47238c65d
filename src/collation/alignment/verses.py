"""Detection of verses: short lines on whose breaks the witnesses agree, unlike a page's lines."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ...kernels.arrays import Indices, Mask
from ..words import FormVocabulary, Word
from .anchors import compute_bigram_keys

MAX_VERSE_WORDS = 14
# By this much, others must break a line more often where a witness does than where it does not.
MIN_BREAK_AGREEMENT = 0.6
PRIOR_COUNT = 3  # This many disagreeing breaks are added, since a few may agree by chance.


class VerseIndex:
    """Finds the verses of each witness. The work is done on first use."""

    def __init__(self, vocabulary: FormVocabulary, words: Sequence[Sequence[Word]]) -> None:
        self._vocabulary, self._words = vocabulary, words

    def get_verse_ids(self, witness: int) -> Indices:
        """Return an ascending id for each word. Outside a verse, each word has its own."""
        break_mask = self._break_masks[witness]
        if self._break_agreements[witness] < MIN_BREAK_AGREEMENT:
            return np.arange(len(break_mask) + 1)
        line_ids = np.append(0, np.cumsum(break_mask))
        long_line_mask = np.bincount(line_ids)[line_ids[1:]] > MAX_VERSE_WORDS
        return np.append(0, np.cumsum(break_mask | long_line_mask))

    @cached_property
    def _break_masks(self) -> list[Mask]:
        """For each witness, whether a line ends after each word but the last."""
        return [
            np.array(["\n" in word.trailing_space for word in words[:-1]], bool)
            for words in self._words
        ]

    @cached_property
    def _break_agreements(self) -> list[float]:
        form_count = len(self._vocabulary.texts)
        keys = [compute_bigram_keys(forms, form_count) for forms in self._vocabulary.witness_forms]
        _, bigram_ids, counts = np.unique(
            np.concatenate(keys), return_inverse=True, return_counts=True
        )
        break_counts = np.bincount(bigram_ids, np.concatenate(self._break_masks))
        witness_bigrams = np.split(bigram_ids, np.cumsum(list(map(len, keys)))[:-1])
        agreements = []
        for bigrams, break_mask in zip(witness_bigrams, self._break_masks, strict=True):
            shared_mask = counts[bigrams] > 1
            bigrams, own_mask = bigrams[shared_mask], break_mask[shared_mask]
            # The fraction of each bigram's other occurrences that have a line break.
            fractions = (break_counts[bigrams] - own_mask) / (counts[bigrams] - 1)
            at_breaks = fractions[own_mask].sum() / (own_mask.sum() + PRIOR_COUNT)
            elsewhere = (fractions[~own_mask].sum() + 1) / ((~own_mask).sum() + 1)
            agreements.append(float(at_breaks - elsewhere))
        return agreements
