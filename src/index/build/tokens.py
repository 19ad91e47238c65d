"""Splits the verses and prose into tokens, and keeps the words that the input has lemmatized."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import count, pairwise
from typing import NamedTuple

import numpy as np

from ...data.documents import LEMMA, Line
from ...data.tokens import find_token_starts, is_word_continued, tokenize
from ...kernels.ragged import compute_offsets

_POEM_BATCH_SIZE = 1000


class Tokens(NamedTuple):
    """The tokens of all lines, concatenated."""

    spellings: list[str]  # The distinct tokens, as written.
    spelling_numbers: np.ndarray  # Each token's index in `spellings`.
    line_ranks: np.ndarray
    spans: np.ndarray  # Shape [2, token_count]: the start and end offsets in the line's text.


class InputWord(NamedTuple):
    """A word with the lemma that the input gives it."""

    line_rank: int
    start: int
    end: int
    spelling: str
    lemma: str


def find_input_words(line_by_rank: Mapping[int, Line]) -> list[InputWord]:
    return [
        InputWord(rank, start, end, line.text[start:end], lemma)
        for rank, line in line_by_rank.items()
        for start, end, kind, lemma in line.marks
        if kind == LEMMA and start < end and lemma
    ]


def tokenize_lines(
    texts: Sequence[str], poem_starts: np.ndarray, elisions: Collection[str]
) -> Tokens:
    """Tokenize each batch of poems as one text.

    A word that is hyphenated across two lines belongs to the first of them.
    """
    number_by_spelling: dict[str, int] = defaultdict(count().__next__)
    batches = [np.zeros((4, 0), np.int32)]
    first_lines = set(poem_starts.tolist())
    for start, stop in pairwise([*poem_starts[::_POEM_BATCH_SIZE], len(texts)]):
        # Each line follows one separator: a newline if it continues a word, otherwise a space.
        text = "".join(
            ("\n" if i not in first_lines and is_word_continued(texts[i - 1], texts[i]) else " ")
            + texts[i]
            for i in range(start, stop)
        )
        tokens = tokenize(text, elisions)
        line_lengths = np.fromiter(map(len, texts[start:stop]), np.int32)
        line_offsets = compute_offsets(line_lengths + 1) + 1
        token_offsets = np.array(find_token_starts(text, tokens), np.int32)
        line_indices = np.searchsorted(line_offsets, token_offsets, "right") - 1
        span_starts = token_offsets - line_offsets[line_indices]
        token_lengths = np.fromiter(map(len, tokens), np.int32)
        span_ends = np.minimum(span_starts + token_lengths, line_lengths[line_indices])
        spelling_numbers = np.fromiter(map(number_by_spelling.__getitem__, tokens), np.int32)
        batches.append(
            np.array([spelling_numbers, line_indices + start, span_starts, span_ends], np.int32)
        )
    table = np.hstack(batches)
    return Tokens(list(number_by_spelling), table[0], table[1], table[2:])


def merge_input_words(tokens: Tokens, words: Sequence[InputWord]) -> tuple[Tokens, np.ndarray]:
    """Replace the tokens that overlap `words` with those words, since the input's boundaries win.

    Return the tokens, and each one's index in `words`, or -1.
    """
    if not words:
        return tokens, np.full(len(tokens.line_ranks), -1, np.int32)
    number_by_spelling = defaultdict(
        count(len(tokens.spellings)).__next__, zip(tokens.spellings, count(), strict=False)
    )
    word_rows = [(number_by_spelling[word.spelling], *word[:3]) for word in words]
    table = np.hstack([np.vstack(tokens[1:]), np.array(word_rows, np.int32).T])
    word_indices = np.maximum(np.arange(-len(tokens.line_ranks), len(words)), -1)
    starts, ends = table[1].astype(np.int64) << 32 | table[2:]

    # A token overlaps a word if more words start before its end than end up to its start.
    word_mask = word_indices >= 0
    started_counts = np.searchsorted(np.sort(starts[word_mask]), ends)
    ended_counts = np.searchsorted(np.sort(ends[word_mask]), starts, "right")
    order = np.flatnonzero(word_mask | (started_counts == ended_counts))
    order = order[np.argsort(starts[order], kind="stable")]
    table = table[:, order]
    return Tokens(list(number_by_spelling), table[0], table[1], table[2:]), word_indices[order]
