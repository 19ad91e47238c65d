"""Store, sort and merge scored pairs of indices, such as the edges of a similarity graph."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np


class Pairs(NamedTuple):
    """Scored pairs of verses, poems or words, as three arrays of shape [pair_count].

    Attributes:
        first: The index of each pair's first item, int32.
        second: The index of each pair's second item, int32.
        similarity: Each pair's score, float32.
    """

    first: np.ndarray
    second: np.ndarray
    similarity: np.ndarray

    @classmethod
    def create_empty(cls, pair_count: int = 0) -> Pairs:
        """Return `pair_count` uninitialized pairs."""
        first, second = np.empty(pair_count, np.int32), np.empty(pair_count, np.int32)
        return cls(first, second, np.empty(pair_count, np.float32))

    @property
    def size(self) -> int:
        return len(self.first)

    def select(self, selector: Any) -> Pairs:
        """Return the pairs at `selector`: a mask, an index array, or a slice for a view."""
        return Pairs(self.first[selector], self.second[selector], self.similarity[selector])

    def map_indices(self, index_map: np.ndarray) -> Pairs:
        """Replace each index `i` by `index_map[i]`, as from a subset to the whole corpus."""
        index_map = index_map.astype(np.int32)
        return Pairs(index_map[self.first], index_map[self.second], self.similarity)

    def rank_neighbours(self) -> Pairs:
        """Return the pairs sorted by `first`, then by descending similarity, then by `second`."""
        order = np.argsort(self.first.astype(np.int64) << 32 | self.second)
        # Positive floats have the order of their bit patterns, so the complement reverses it.
        keys = self.first[order].astype(np.int64) << 32 | ~self.similarity[order].view(np.uint32)
        return self.select(order[np.argsort(keys, kind="stable")])


def build_unique_pairs(first: np.ndarray, second: np.ndarray) -> Pairs:
    """Return the sorted unique unordered pairs, with the lower index first and similarity 0."""
    keys = np.minimum(first, second).astype(np.int64)
    keys <<= 32
    keys |= np.maximum(first, second)
    keys.sort()
    keys = keys[np.append(True, keys[1:] != keys[:-1])[: len(keys)]]
    similarity = np.zeros(len(keys), np.float32)
    return Pairs((keys >> 32).astype(np.int32), keys.astype(np.int32), similarity)


def merge_pairs(*pair_sets: Pairs) -> Pairs:
    """Return the sorted union of `pair_sets`. A repeated pair gets its maximum similarity."""
    pairs = Pairs(*map(np.concatenate, zip(*pair_sets, strict=True)))
    keys = pairs.first.astype(np.int64) << 32 | pairs.second
    order = np.argsort(keys, kind="stable")  # The stable sort merges sorted runs in one pass.
    group_starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    max_similarity = np.maximum.reduceat(pairs.similarity[order], group_starts)
    unique_indices = order[group_starts]
    return Pairs(pairs.first[unique_indices], pairs.second[unique_indices], max_similarity)


def count_endpoints(columns: Iterable[np.ndarray], node_count: int) -> np.ndarray:
    """Return each index's count in all `columns`, shape [node_count], without 64-bit copies."""
    counts = np.zeros(node_count, np.int64)
    for endpoints in columns:
        np.add.at(counts, endpoints, 1)
    return counts
