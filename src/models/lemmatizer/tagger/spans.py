"""Batches of token spans, which index a text whose sentences are concatenated."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ....kernels.arrays import Indices


class SpanBatch(NamedTuple):
    token_indices: Tensor  # [span_count, length]. Padding repeats a span's last token.
    lengths: Tensor  # [span_count]

    @classmethod
    def from_ranges(cls, starts: Indices, lengths: Indices) -> SpanBatch:
        positions = np.minimum(np.arange(lengths.max()), lengths[:, None] - 1)
        return cls(torch.from_numpy(starts[:, None] + positions), torch.from_numpy(lengths))

    @property
    def token_mask(self) -> Tensor:
        """False at padding, [span_count, length]."""
        return torch.arange(self.token_indices.size(1)) < self.lengths[:, None]


def group_spans_by_length(lengths: Indices, batch_token_count: int) -> Iterator[Indices]:
    """Yield the indices of spans of similar length, about `batch_token_count` tokens at a time."""
    order = np.argsort(lengths, kind="stable")
    batch_indices = np.cumsum(lengths[order]) // batch_token_count
    yield from filter(len, np.split(order, np.flatnonzero(np.diff(batch_indices)) + 1))
