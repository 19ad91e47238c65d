"""A network's input: words in context as symbol IDs, padded into batches."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..alphabet import PAD, SEPARATOR, Alphabet

# A focus word between its neighbours. A position outside the sentence holds "".
type Window = tuple[str, ...]

MAX_WORD_LENGTH = 100


class Example(NamedTuple):
    source: list[int]
    focus_start: int  # The focus is the span of `source` that is to be lemmatized.
    focus_length: int
    lemma: list[int]
    norm: Sequence[int] = ()


class Batch(NamedTuple):
    """Examples as symbol IDs, padded on the right with 0.

    Attributes:
        source: The input, [batch, source_length].
        focus_starts: The start in `source` of the span to lemmatize, [batch].
        focus_lengths: The length of that span, [batch].
        lemmas: The gold lemmas, [batch, lemma_length]. An unannotated row is all padding.
        norms: The gold normalized spellings, [batch, norm_length], likewise.
    """

    source: Tensor
    focus_starts: Tensor
    focus_lengths: Tensor
    lemmas: Tensor
    norms: Tensor


def get_focus_index(chunk: int) -> int:
    """Return the focus word's index in a window. An even window has more words after it."""
    return (chunk - 1) // 2


def extract_window(words: Sequence[str], index: int, chunk: int, neighbour_letters: int) -> Window:
    """Return `words[index]` and the nearest `neighbour_letters` of each neighbour, lowercased."""
    left_indices = range(index - get_focus_index(chunk), index)
    right_indices = range(index + 1, index + 1 + chunk // 2)
    left = (words[i][-neighbour_letters:] if i >= 0 else "" for i in left_indices)
    right = (words[i][:neighbour_letters] if i < len(words) else "" for i in right_indices)
    return tuple(map(str.lower, (*left, words[index][:MAX_WORD_LENGTH], *right)))


def build_word_example(
    alphabet: Alphabet, window: Window, lemma: str = "", norm: str = ""
) -> Example:
    """Return an example whose focus is the window's focus word and a separator on each side."""
    focus_index = get_focus_index(len(window))
    left = alphabet.encode_chunk(["", *window[:focus_index]])
    right = alphabet.encode_chunk([*window[focus_index + 1 :], ""])
    focus = [SEPARATOR, *alphabet.encode_word(window[focus_index]), SEPARATOR]
    targets = alphabet.encode_word(lemma), alphabet.encode_word(norm)
    return Example(left + focus + right, len(left), len(focus), *targets)


def build_chunk_example(
    alphabet: Alphabet, forms: Sequence[str], lemmas: Sequence[str] = ()
) -> Example:
    """Return an example whose focus is the whole chunk, as in the lemmatizer paper."""
    source = alphabet.encode_chunk(forms)
    return Example(source, 0, len(source), alphabet.encode_chunk(lemmas))


def collate_examples(examples: Sequence[Example]) -> Batch:
    sources, focus_starts, focus_lengths, lemmas, norms = zip(*examples, strict=True)
    return Batch(
        pad_sequences(sources),
        torch.tensor(focus_starts),
        torch.tensor(focus_lengths),
        pad_sequences(lemmas),
        pad_sequences(norms),
    )


def get_length_key(example: Example) -> tuple[int, int]:
    return len(example.source), example.focus_length


def group_by_length(
    examples: Sequence[Example], max_symbol_count: int, allow_padding: bool
) -> Iterator[list[int]]:
    """Yield batches of example indices, each of about `max_symbol_count` source symbols.

    Without `allow_padding`, all sources in a batch have the same length.
    """
    batch: list[int] = []
    for index in sorted(range(len(examples)), key=lambda i: get_length_key(examples[i])):
        length = len(examples[index].source)
        needs_padding = batch and length > len(examples[batch[0]].source)
        if len(batch) * length > max_symbol_count or (needs_padding and not allow_padding):
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


def pad_sequences(sequences: Sequence[Sequence[int]]) -> Tensor:
    """Return a [len(sequences), max(longest length, 1)] tensor, padded with PAD."""
    lengths = np.fromiter(map(len, sequences), np.int64, len(sequences))
    padded = np.full((len(sequences), lengths.max(initial=1)), PAD)
    padded[np.arange(padded.shape[1]) < lengths[:, None]] = list(chain.from_iterable(sequences))
    return torch.from_numpy(padded)
