"""Sequence alignment as a maximum-weight chain: index pairs that increase in both sequences."""

import numpy as np
from numpy.typing import NDArray

from .arrays import Floats, Indices
from .jit import kernel


@kernel
def find_max_weight_chain(rows: Indices, columns: Indices, weights: Floats) -> Indices:
    """Return the ascending candidate indices of the chain with the maximum total weight.

    In a chain, rows and columns both increase strictly. This takes O(n log n) time, with a Fenwick
    tree of the best chain that ends before each column. Other Numba functions can call it.

    Args:
        rows: Each candidate's row, in ascending order, shape [candidate_count].
        columns: Each candidate's column, shape [candidate_count].
        weights: Each candidate's weight, shape [candidate_count].
    """
    candidate_count, column_count = len(rows), 0
    for column in columns:
        column_count = max(column_count, column + 1)
    # Candidate k is node k + 1, and node 0 is the empty chain.
    tree = np.zeros(column_count + 1, np.int64)
    predecessors = np.zeros(candidate_count + 1, np.int64)
    chain_lengths = np.zeros(candidate_count + 1, np.int64)
    chain_weights = np.zeros(candidate_count + 1, np.float64)
    best_node = row_start = 0
    for node in range(1, candidate_count + 1):
        tree_index = columns[node - 1]
        while tree_index > 0:
            if chain_weights[tree[tree_index]] > chain_weights[predecessors[node]]:
                predecessors[node] = tree[tree_index]
            tree_index -= tree_index & -tree_index
        chain_weights[node] = chain_weights[predecessors[node]] + weights[node - 1]
        chain_lengths[node] = chain_lengths[predecessors[node]] + 1
        if chain_weights[node] > chain_weights[best_node]:
            best_node = node
        if node == candidate_count or rows[node] != rows[node - 1]:
            # A row is inserted into the tree only when it is complete, so no chain uses it twice.
            for row_node in range(row_start + 1, node + 1):
                tree_index = columns[row_node - 1] + 1
                while tree_index <= column_count:
                    if chain_weights[row_node] > chain_weights[tree[tree_index]]:
                        tree[tree_index] = row_node
                    tree_index += tree_index & -tree_index
            row_start = node
    chain = np.zeros(chain_lengths[best_node], np.int64)
    while best_node:
        chain[chain_lengths[best_node] - 1] = best_node - 1
        best_node = predecessors[best_node]
    return chain


def find_monotone_pairs(weights: NDArray[np.floating]) -> tuple[Indices, Indices]:
    """Return the rows and columns of the maximum-weight chain of positive cells in `weights`."""
    rows, columns = np.divmod(np.flatnonzero(weights > 0), max(weights.shape[1], 1))
    chain = find_max_weight_chain(rows, columns, weights[rows, columns].astype(np.float64))
    return rows[chain], columns[chain]
