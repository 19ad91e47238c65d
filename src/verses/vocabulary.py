"""The vocabulary of a corpus's wordings (distinct cleaned verses), with an inverted index."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ..data.cleaning import fold_spelling
from ..kernels.packed import PackedTexts, pack_texts
from ..kernels.ragged import compute_offsets
from .words import tokenize_verses


@dataclass
class Vocabulary:
    """Words, with IDs in alphabetical order. An index stores each array under its field's name.

    Attributes:
        packed_words: The words as UTF-8 bytes, each followed by a newline.
        packed_folds: The words' spelling folds, in the same form.
        tokens: The word IDs of all wordings, concatenated.
        token_starts: Each wording's offset in `tokens`, shape [wording_count + 1].
        postings: For each word in turn, the sorted IDs of the wordings in which it occurs.
        posting_starts: Each word's offset in `postings`, shape [word_count + 1].
    """

    packed_words: np.ndarray
    packed_folds: np.ndarray
    tokens: np.ndarray
    token_starts: np.ndarray
    postings: np.ndarray
    posting_starts: np.ndarray

    @classmethod
    def from_wordings(cls, wordings: Sequence[str]) -> Self:
        unsorted_words, verses = tokenize_verses(wordings)
        order = sorted(range(len(unsorted_words)), key=unsorted_words.__getitem__)
        word_lines = "".join([f"{unsorted_words[index]}\n" for index in order])
        tokens = np.argsort(order).astype(np.int32)[verses.words]
        token_counts = np.diff(verses.starts)
        wording_ids = np.repeat(np.arange(len(token_counts), dtype=np.int32), token_counts)
        return cls(
            packed_words=_encode_lines(word_lines),
            packed_folds=_encode_lines(fold_spelling(word_lines)),
            tokens=tokens,
            token_starts=compute_offsets(token_counts),
            postings=np.sort(tokens.astype(np.int64) << 32 | wording_ids).astype(np.int32),
            posting_starts=compute_offsets(np.bincount(tokens, minlength=len(order))),
        )

    @cached_property
    def words(self) -> list[str]:
        return _decode_lines(self.packed_words)

    @cached_property
    def folds(self) -> list[str]:
        return _decode_lines(self.packed_folds)

    @cached_property
    def fold_letters(self) -> PackedTexts:
        return pack_texts(self.folds)


def _encode_lines(lines: str) -> np.ndarray:
    return np.frombuffer(lines.encode(), np.uint8)


def _decode_lines(encoded_lines: np.ndarray) -> list[str]:
    return encoded_lines.tobytes().decode().split("\n")[:-1]
