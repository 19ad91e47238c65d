"""The verse encoder's training examples, and the integer keys that represent pairs of words."""

from typing import NamedTuple

import numpy as np


class Examples(NamedTuple):
    """Labelled word pairs and weighted single words. Each word is an index into `vocabulary`."""

    vocabulary: list[str]
    first_words: np.ndarray  # [pair_count]
    second_words: np.ndarray  # [pair_count]
    is_variant: np.ndarray  # [pair_count], whether the two words are forms of the same word.
    single_words: np.ndarray  # [single_word_count]
    target_weights: np.ndarray  # [single_word_count], from 0 for a filler to 1 for a content word.
    common_words: list[str]  # The corpus's most frequent words, which are stored with the model.
    user_pair_count: int = 0  # The number of pairs, at the end, that come from a user's labels.


def pack_keys(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Combine two arrays of non-negative 32-bit integers into one array of 64-bit keys."""
    return first.astype(np.int64) << 32 | second


def unpack_keys(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the two arrays from which `pack_keys` made `keys`."""
    return keys >> 32, keys & 0xFFFFFFFF
