"""The encoder's input features: for each letter of a word, hashes of the letters around it."""

from collections.abc import Sequence
from unicodedata import normalize

import numpy as np

from ...kernels.jit import kernel
from ...kernels.packed import PackedTexts, pack_texts

# Each window is a number of letters before and after the current letter. Long windows identify a
# stem by the start of the word and a suffix by its end. Short ones generalize to unseen words.
_WINDOWS = np.array(
    [(0, 0), (1, 0), (0, 1), (1, 1), (2, 0), (0, 2), (2, 2), (7, 0), (7, 1), (0, 8), (1, 7)]
)
FEATURE_COUNT = len(_WINDOWS) + 1  # The last feature encodes the letter's position in the word.
ALPHABET_SIZE = 64  # The last index is shared by all letters outside the alphabet.
_MAX_BOUNDARY_DISTANCE = 9  # The position feature clips distances to the word's ends at this.
HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # 2**64 divided by the golden ratio.


def pack_decomposed(words: Sequence[str]) -> PackedTexts:
    """Pack `words` in Unicode NFD, so that each accent is a letter with its own learned cost."""
    return pack_texts([normalize("NFD", word) for word in words])


def build_alphabet(letters: np.ndarray) -> np.ndarray:
    """Return the `ALPHABET_SIZE - 1` most frequent code points of `letters`, in ascending order."""
    code_points, counts = np.unique(letters, return_counts=True)
    return np.sort(code_points[np.argsort(-counts, kind="stable")[: ALPHABET_SIZE - 1]])


def get_alphabet_indices(letters: np.ndarray, alphabet: np.ndarray) -> np.ndarray:
    """Return each letter's index in `alphabet`, or `ALPHABET_SIZE - 1` if it is not in it."""
    indices = np.searchsorted(alphabet, letters).clip(max=len(alphabet) - 1)
    return np.where(alphabet[indices] == letters, indices, ALPHABET_SIZE - 1).astype(np.uint8)


def extract_letter_features(words: PackedTexts, bucket_count: int) -> np.ndarray:
    """Return each letter's embedding indices, shape [letter_count, FEATURE_COUNT]."""
    features = np.empty((len(words.letters), FEATURE_COUNT), np.int32)
    _hash_windows(words, _WINDOWS, np.uint64(bucket_count), features)
    return features


@kernel
def _hash_windows(
    words: PackedTexts, windows: np.ndarray, bucket_count: np.uint64, features: np.ndarray
) -> None:
    """Fill `features`. A window includes a word boundary, as code point 0, if it reaches one."""
    letters, starts = words
    shift = np.uint64(32)
    for word_index in range(len(starts) - 1):
        start, end = starts[word_index], starts[word_index + 1]
        for letter_index in range(start, end):
            for window_index in range(len(windows)):
                window_first = max(start - 1, letter_index - windows[window_index, 0])
                window_last = min(end, letter_index + windows[window_index, 1])
                hash_value = np.uint64(window_index + 1) * HASH_MULTIPLIER
                for i in range(window_first, window_last + 1):
                    code_point = letters[i] if start <= i < end else np.uint32(0)
                    hash_value ^= (hash_value >> shift) ^ np.uint64(code_point)
                    hash_value *= HASH_MULTIPLIER
                # Map the high 32 bits of the hash to [0, bucket_count) without a division.
                features[letter_index, window_index] = (hash_value >> shift) * bucket_count >> shift
            start_distance = min(letter_index - start, _MAX_BOUNDARY_DISTANCE)
            end_distance = min(end - letter_index, _MAX_BOUNDARY_DISTANCE)
            features[letter_index, -1] = start_distance * _MAX_BOUNDARY_DISTANCE + end_distance - 1
