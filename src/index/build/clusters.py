"""Computes the stored arrays of a clustering: each cluster's neighbours and spanning tree."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import minimum_spanning_tree

from ...kernels.pairs import Pairs
from ...verses.wordings import ClusteredVerses
from ..serialization import SCORE_SCALE

MAX_NEIGHBOURS = 30
# Neighbours are ranked by the sum of their pairs' scores raised to this power. A high power lets
# one close pair outrank the many weak pairs that a large cluster has.
_RANKING_EXPONENT = 10


def build_cluster_arrays(verses: ClusteredVerses, clustering: str) -> dict[str, np.ndarray]:
    """Return the arrays of one clustering by their stored names."""
    clusters, edges = verses.clusters[clustering], verses.edges
    first_clusters, second_clusters = clusters[edges.first], clusters[edges.second]
    internal_mask = first_clusters == second_clusters
    cluster_pairs = Pairs(first_clusters, second_clusters, edges.similarity).select(~internal_mask)
    return {
        f"clusters_{clustering}": clusters,
        f"neighbours_{clustering}": _build_neighbour_table(cluster_pairs, len(clusters)),
        f"tree_{clustering}": _build_spanning_trees(edges.select(internal_mask), clusters),
    }


def _build_neighbour_table(cluster_pairs: Pairs, wording_count: int) -> np.ndarray:
    """Return each cluster's best neighbours, shape [4, link_count], sorted by cluster and rank.

    The rows are the cluster, its neighbour, the number of wording pairs between the two, and the
    best score of those pairs.
    """
    lower = np.minimum(cluster_pairs.first, cluster_pairs.second)
    higher = np.maximum(cluster_pairs.first, cluster_pairs.second)
    scores = np.rint(cluster_pairs.similarity * SCORE_SCALE).astype(np.int64)
    # Packing a pair with its score lets one sort group the pairs and put the best score last.
    pair_keys, scores = np.divmod(
        np.sort((lower.astype(np.int64) * wording_count + higher) * (SCORE_SCALE + 1) + scores),
        SCORE_SCALE + 1,
    )
    last_indices = np.flatnonzero(np.diff(pair_keys, append=-1))
    strengths = np.diff(
        np.cumsum((scores / SCORE_SCALE) ** _RANKING_EXPONENT)[last_indices], prepend=0
    )
    lower, higher = np.divmod(pair_keys[last_indices], max(wording_count, 1))
    pair_counts, best_scores = np.diff(last_indices, prepend=-1), scores[last_indices]
    both_directions = np.append(lower, higher), np.append(higher, lower)
    table = np.array([*both_directions, *np.tile((pair_counts, best_scores), 2)], np.int32)
    table = table[:, np.lexsort((-np.tile(strengths, 2), table[0]))]
    ranks = np.arange(table.shape[1]) - np.searchsorted(table[0], table[0])
    return np.ascontiguousarray(table[:, ranks < MAX_NEIGHBOURS])


def _build_spanning_trees(edges: Pairs, clusters: np.ndarray) -> np.ndarray:
    """Return each cluster's maximum spanning tree, shape [4, edge_count], sorted by cluster.

    The rows are the cluster, the edge's two wordings, and their score.
    """
    # A cost of 0 would mean no edge, so costs are 2 - similarity.
    costs = csr_array((2 - edges.similarity, edges[:2]), shape=(len(clusters),) * 2)
    tree = minimum_spanning_tree(costs).tocoo()
    scores = np.rint((2 - tree.data) * SCORE_SCALE)
    table = np.array([clusters[tree.row], tree.row, tree.col, scores], np.int32)
    return np.ascontiguousarray(table[:, np.argsort(table[0], kind="stable")])
