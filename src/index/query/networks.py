"""Builds dendrograms of poems, and similarity networks of poems and of clusters."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.sparse import csr_array
from scipy.spatial.distance import squareform

from ...kernels.ragged import expand_rows
from ..store import Index
from .clusters import get_cluster_links

MIN_CLUSTER_SIMILARITY = 0.25  # Verses that are less similar have at most one word in common.

# Each node's neighbours with their scores, by descending score.
type Adjacency = dict[int, dict[int, float]]


class Network(NamedTuple):
    depths: dict[int, int]  # Each node's distance from the nearest start node.
    edges: dict[tuple[int, int], float]  # The score of each (lower node, higher node) pair.


def build_poem_dendrogram(index: Index, poem_numbers: np.ndarray) -> np.ndarray:
    """Return SciPy's matrix of average linkage on the cosine of the poems' loose cluster sets."""
    if len(poem_numbers) < 2:
        return np.zeros((0, 4))
    line_numbers, rows = expand_rows(index.get_array("starts"), poem_numbers)
    line_clusters = index.get_line_clusters("loose")[line_numbers]
    clusters, columns = np.unique(line_clusters, return_inverse=True)
    shape = len(poem_numbers), len(clusters)
    incidence = csr_array((np.ones(len(rows)), (rows, columns)), shape).sign()
    common_counts = (incidence @ incidence.T).toarray()
    norms = np.sqrt(np.maximum(common_counts.diagonal(), 1))
    distances = np.clip(1 - common_counts / norms / norms[:, None], 0, 1)
    return linkage(squareform(distances, checks=False), "average")


def build_poem_network(
    index: Index, poem_numbers: Sequence[int], depth: int, max_nodes: int, threshold: float
) -> Network:
    """Return the network around some poems, with an edge where `sim` is at least `threshold`."""

    def fetch_neighbours(nodes: Sequence[int], _: object) -> Adjacency:
        query = "SELECT other, sim FROM similar_poems WHERE poem = ? AND sim >= ? ORDER BY rank"
        return {node: dict(index.fetch_rows(query, node, threshold)) for node in nodes}

    return _expand_network(poem_numbers, fetch_neighbours, depth, max_nodes)


def build_cluster_network(
    index: Index, cluster: int, clustering: str, depth: int, max_nodes: int
) -> Network:
    """Return the network around a cluster, scored by the clusters' most frequent wordings.

    The stored scores are not used, because the pairs that link two clusters are often atypical
    members of both.
    """
    from .similarity import score_verse_pairs

    def fetch_neighbours(nodes: Sequence[int], allowed: Collection[int] | None) -> Adjacency:
        pairs = [
            (node, neighbour)
            for node in nodes
            for neighbour in get_cluster_links(index, node, clustering)[0]
            if allowed is None or neighbour in allowed
        ]
        endpoints = list({node for pair in pairs for node in pair})
        texts = dict(zip(endpoints, index.fetch_wordings(endpoints), strict=True))
        text_pairs = [(texts[node], texts[neighbour]) for node, neighbour in pairs]
        scores = score_verse_pairs(index, text_pairs).scores
        adjacency: Adjacency = {node: {} for node in nodes}
        for score, (node, neighbour) in sorted(zip(scores, pairs, strict=True), reverse=True):
            if score >= MIN_CLUSTER_SIMILARITY:
                adjacency[node][neighbour] = round(score, 3)
        return adjacency

    return _expand_network([cluster], fetch_neighbours, depth, max_nodes)


def _expand_network(
    start_nodes: Sequence[int],
    fetch_neighbours: Callable[[Sequence[int], Collection[int] | None], Adjacency],
    depth: int,
    max_nodes: int,
) -> Network:
    """Add the closest nodes, one step at a time, and connect all of the nodes.

    A step adds nodes only if every node of the previous step was added, so no node is left out in
    favour of a more distant one. `fetch_neighbours(nodes, allowed)` may omit neighbours outside
    `allowed`, unless that is None.
    """
    start_nodes = start_nodes[:max_nodes]
    adjacency = fetch_neighbours(start_nodes, None)
    for remaining_steps in range(depth, 0, -1):
        candidates = sorted(
            (
                (score, neighbour)
                for scores in adjacency.values()
                for neighbour, score in scores.items()
                if neighbour not in adjacency
            ),
            key=lambda candidate: -candidate[0],
        )
        node_budget = max_nodes - len(adjacency)
        new_nodes = list(dict.fromkeys(node for _, node in candidates))[:node_budget]
        is_last_step = remaining_steps == 1 or len(new_nodes) == node_budget
        adjacency |= fetch_neighbours(new_nodes, {*adjacency, *new_nodes} if is_last_step else None)
    edges = {
        (min(node, neighbour), max(node, neighbour)): score
        for node, scores in adjacency.items()
        for neighbour, score in scores.items()
        if neighbour in adjacency
    }
    depths = _compute_depths(start_nodes, edges)
    return Network({node: depths[node] for node in adjacency}, edges)


def _compute_depths(start_nodes: Sequence[int], edges: Iterable[tuple[int, int]]) -> dict[int, int]:
    """Return each node's distance from the start, which can be less than the step that added it."""
    neighbours = defaultdict(list)
    for source, target in edges:
        neighbours[source].append(target)
        neighbours[target].append(source)
    depths, queue = dict.fromkeys(start_nodes, 0), list(start_nodes)
    for node in queue:
        unvisited = [neighbour for neighbour in neighbours[node] if neighbour not in depths]
        depths |= dict.fromkeys(unvisited, depths[node] + 1)
        queue += unvisited
    return depths
