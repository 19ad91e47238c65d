"""Neighbour joining (Saitou and Nei), as a kernel because the bootstrap builds many trees."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import shortest_path

from ...kernels.arrays import Floats, Indices
from ...kernels.jit import kernel

MIN_BRANCH_LENGTH = 1e-9  # A shorter branch only results from how a tie is broken.


class JoinedTree(NamedTuple):
    """An unrooted tree, in which each node but the last has a branch to a later node.

    The leaves are the first nodes, in the order of the distance matrix. The last node has three
    children.

    Attributes:
        parents: The later node of each branch, shape [2 * leaf_count - 3].
        lengths: The length of each branch, which is not negative.
    """

    parents: Indices
    lengths: Floats

    def find_central_node(self) -> int:
        """Return the inner node whose farthest leaf is nearest."""
        node_count = len(self.parents) + 1
        branches = (self.lengths + MIN_BRANCH_LENGTH, (np.arange(node_count - 1), self.parents))
        graph = csr_array(branches, shape=(node_count, node_count))
        leaf_count = node_count // 2 + 1
        return leaf_count + int(shortest_path(graph, directed=False)[leaf_count:].max(1).argmin())

    def list_splits(self) -> list[int]:
        """Return, for each branch, the bit set of the leaves on the side that lacks leaf 0."""
        leaf_count = (len(self.parents) + 3) // 2
        leaf_sets = [1 << leaf for leaf in range(leaf_count)] + [0] * (leaf_count - 2)
        for node, parent in enumerate(self.parents.tolist()):
            leaf_sets[parent] |= leaf_sets[node]
        all_leaves = leaf_sets.pop()
        return [leaves ^ all_leaves if leaves & 1 else leaves for leaves in leaf_sets]


def join_neighbours(distances: Floats) -> JoinedTree:
    """Return the tree of three or more leaves with the symmetric matrix `distances`."""
    branch_count = 2 * len(distances) - 3
    parents, lengths = np.zeros(branch_count, np.int64), np.zeros(branch_count)
    _fill_branches(np.array(distances, np.float64, order="C"), parents, lengths)
    return JoinedTree(parents, np.where(lengths < MIN_BRANCH_LENGTH, 0, lengths))


@kernel
def _fill_branches(distances: Floats, parents: Indices, lengths: Floats) -> None:
    """Join the nodes that are left, which occupy the first `count` rows of `distances`."""
    leaf_count = len(distances)
    nodes, sums = np.zeros(leaf_count, np.int64), np.zeros(leaf_count)
    for i in range(leaf_count):
        nodes[i] = i
        for j in range(leaf_count):
            sums[i] += distances[i, j]
    for count in range(leaf_count, 2, -1):
        a, b, min_criterion = 0, 1, np.inf
        for i in range(count):
            for j in range(i + 1, count):
                criterion = (count - 2) * distances[i, j] - sums[i] - sums[j]
                if criterion < min_criterion:
                    a, b, min_criterion = i, j, criterion
        distance, parent = distances[a, b], 2 * leaf_count - count
        parents[nodes[a]] = parents[nodes[b]] = parent
        lengths[nodes[a]] = (distance + (sums[a] - sums[b]) / (count - 2)) / 2
        lengths[nodes[b]] = distance - lengths[nodes[a]]
        # The parent takes row a, and the last row moves to row b.
        nodes[a], sums[a], last = parent, 0.0, count - 1
        for i in range(count):
            if i != a and i != b:
                new_distance = (distances[a, i] + distances[b, i] - distance) / 2
                sums[i] += new_distance - distances[a, i] - distances[b, i]
                sums[a] += new_distance
                distances[a, i] = distances[i, a] = new_distance
        nodes[b], sums[b] = nodes[last], sums[last]
        for i in range(last):
            distances[b, i] = distances[i, b] = distances[last, i] if i != b else 0.0
    # The last parent is one of the two nodes that are left.
    child = min(nodes[0], nodes[1])
    parents[child], lengths[child] = len(parents), distances[0, 1]
