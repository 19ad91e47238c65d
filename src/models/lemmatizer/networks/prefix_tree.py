"""The distinct prefixes of each example's candidate lemmas, which a decoder scores only once."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..alphabet import PAD


class PrefixTree(NamedTuple):
    """A node for each distinct prefix of an example's sequences. Shorter prefixes come first."""

    level_sizes: list[int]  # The number of nodes at each depth.
    depths: Tensor  # [node_count], like the next four. A prefix of one symbol has the depth 0.
    symbols: Tensor  # The prefix's last symbol.
    parents: Tensor  # The parent's index in the previous level, or 0 at depth 0.
    example_indices: Tensor
    ranks: Tensor  # The node's index among those of its example.
    paths: Tensor  # [sequence_count, length]: each prefix's node. It is arbitrary at padding.


def build_prefix_tree(example_indices: Tensor, sequences: Tensor) -> PrefixTree:
    """`sequences` is [sequence_count, length], padded on the right with PAD."""
    keys = np.vstack([example_indices.cpu(), sequences.cpu().T])
    order = np.lexsort(keys[::-1])
    keys = keys[:, order]
    # After sorting, a prefix is new if it differs from that of the previous sequence.
    is_new = np.logical_or.accumulate(np.diff(keys, prepend=-1) != 0)[1:] & (keys[1:] != PAD)
    level_indices = is_new.cumsum(1) - 1  # [length, sequence_count]
    level_sizes = is_new.sum(1)
    depths, columns = is_new.nonzero()
    paths = np.empty(sequences.shape, np.int64)
    paths[order] = level_indices.T + level_sizes.cumsum() - level_sizes
    # Counted sequence by sequence, the nodes of one example are consecutive.
    positions = is_new.T.cumsum().reshape(sequences.shape) - 1
    examples = keys[0, columns]
    ranks = positions[columns, depths] - positions[keys[0].searchsorted(examples), 0]
    parents = level_indices[depths - 1, columns] * (depths > 0)
    arrays = depths, keys[depths + 1, columns], parents, examples, ranks
    tensors = (torch.from_numpy(array).to(sequences.device) for array in (*arrays, paths))
    return PrefixTree(level_sizes[level_sizes > 0].tolist(), *tensors)
