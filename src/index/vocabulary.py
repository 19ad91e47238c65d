"""A stored vocabulary, with the lookups by spelling that queries derive from it on first use."""

from bisect import bisect_left
from functools import cached_property

import numpy as np

from ..data.cleaning import fold_spelling
from ..verses.vocabulary import Vocabulary


class SearchableVocabulary(Vocabulary):
    """Finds the numbers of words by their spelling, their folded spelling or its first letter."""

    def find_word_range(self, word: str, is_prefix: bool) -> tuple[int, int]:
        """Return the range of the sorted words that equal `word`, or that start with it."""
        upper_bound = word + ("\U0010ffff" if is_prefix else "\0")
        return bisect_left(self.words, word), bisect_left(self.words, upper_bound)

    def find_by_fold(self, word: str) -> np.ndarray:
        """Return the numbers of the words that equal `word` after folding."""
        hashes, word_numbers = self._fold_hashes
        key = hash(fold_spelling(word))
        return word_numbers[hashes.searchsorted(key) : hashes.searchsorted(key, "right")]

    def find_by_initial(self, word: str) -> np.ndarray:
        """Return the numbers of the words that start with the same letter after folding."""
        letter = fold_spelling(word)[:1] or "\0"  # Modifier letters fold to an empty string.
        if letter not in self._words_by_initial:
            word_numbers = np.flatnonzero(self._initials == ord(letter))
            self._words_by_initial[letter] = word_numbers.astype(np.int32)
        return self._words_by_initial[letter]

    @cached_property
    def letter_bitsets(self) -> np.ndarray:
        """For each word, an integer with the bit `code_point % 64` of each folded letter set."""
        letters, starts = self.fold_letters
        bits = np.append(np.int64(1) << (letters & 63).astype(np.int64), 0)
        return np.bitwise_or.reduceat(bits, starts[:-1])

    @cached_property
    def _words_by_initial(self) -> dict[str, np.ndarray]:
        return {}

    @cached_property
    def _initials(self) -> np.ndarray:
        """The first code point of each word's folded spelling, or 0 if that is empty."""
        letters, starts = self.fold_letters
        return np.append(letters, np.uint32(0))[starts[:-1]] * (np.diff(starts) > 0)

    @cached_property
    def _fold_hashes(self) -> tuple[np.ndarray, np.ndarray]:
        """The sorted hashes of the folded spellings, and the word number of each."""
        hashes = np.fromiter(map(hash, self.folds), np.int64)
        order = np.argsort(hashes).astype(np.int32)
        return hashes[order], order
