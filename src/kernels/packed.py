"""Pack many texts into one array of code points, which compiled kernels can read."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ..data.cleaning import to_code_points
from .ragged import compute_offsets, concatenate_ranges


class PackedTexts(NamedTuple):
    """Concatenated texts, of which text `i` is `letters[starts[i] : starts[i + 1]]`.

    Attributes:
        letters: The code points of all texts, shape [letter_count].
        starts: Each text's offset, followed by `letter_count`, shape [text_count + 1].
    """

    letters: np.ndarray
    starts: np.ndarray

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.starts)

    def select(self, text_indices: np.ndarray) -> PackedTexts:
        lengths = self.starts[text_indices + 1] - self.starts[text_indices]
        letters = self.letters[concatenate_ranges(self.starts[text_indices], lengths)]
        return PackedTexts(letters, compute_offsets(lengths, np.int64))

    def map_letters(self, encode_letter: Callable[[str], int]) -> PackedTexts:
        """Replace each letter by `encode_letter(letter)`, or drop it if that is -1."""
        code_table = np.zeros(self.letters.max(initial=0) + 1, np.int32)
        code_table[self.letters] = 1
        alphabet = np.flatnonzero(code_table)
        code_table[alphabet] = [encode_letter(chr(code)) for code in alphabet.tolist()]
        codes = code_table[self.letters]
        dropped_offsets = np.flatnonzero(codes < 0)
        starts = self.starts - np.searchsorted(dropped_offsets, self.starts)
        return PackedTexts(np.delete(codes, dropped_offsets).view(np.uint32), starts)


def pack_texts(texts: Sequence[str]) -> PackedTexts:
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    return PackedTexts(to_code_points("".join(texts)), compute_offsets(lengths, np.int64))
