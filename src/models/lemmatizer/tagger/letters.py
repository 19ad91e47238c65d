"""A convolution over a word's letters, which relates words that share no affix feature."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ....data.cleaning import to_code_points
from ..networks.linear import Linear
from .features import Words

# A letter's ID is its code point modulo this prime, so that no alphabet is stored.
LETTER_ID_COUNT = 1021
PADDING, WORD_START, WORD_END, MASKED_LETTER = "\0\1\2\3"
PREFIX_LENGTH, SUFFIX_LENGTH = 4, 8  # The letters that are read of a longer word.
EMBEDDING_SIZE, KERNEL_SIZE = 24, 4
OUTPUT_SCALE = 0.3  # Initially, the letters and the affix features then have similar norms.


def index_letters(words: Words) -> Tensor:
    """Return the letter IDs of each word between its boundary marks, [word_count, length]."""
    max_length = PREFIX_LENGTH + SUFFIX_LENGTH
    rows = []
    for word in map(str.lower, words):
        letters = word[:PREFIX_LENGTH] + word[-SUFFIX_LENGTH:] if len(word) > max_length else word
        rows.append(f"{WORD_START}{letters}{WORD_END}".ljust(max_length + 2, PADDING))
    code_points = to_code_points("".join(rows)).astype(np.int64)
    return torch.from_numpy(code_points % LETTER_ID_COUNT).view(len(rows), max_length + 2)


class LetterEncoder(nn.Module):
    def __init__(self, filter_count: int, output_size: int, dropout: float) -> None:
        super().__init__()
        self.embedding = nn.Embedding(LETTER_ID_COUNT, EMBEDDING_SIZE, padding_idx=ord(PADDING))
        self.filters = Linear(KERNEL_SIZE * EMBEDDING_SIZE, filter_count)
        self.projection = Linear(filter_count, output_size)
        self.dropout = nn.Dropout(dropout)

    def forward(self, letter_ids: Tensor) -> Tensor:
        """Map [word_count, length] to [word_count, output_size]."""
        windows = self.embedding(letter_ids.unfold(1, KERNEL_SIZE, 1)).flatten(2)
        maxima = functional.relu(self.filters(windows).amax(1))
        return OUTPUT_SCALE * self.projection(self.dropout(maxima))
