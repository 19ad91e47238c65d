"""Queries about one verse: its cluster, neighbouring clusters, and the links inside a cluster.

A `cluster` parameter is the number of the cluster's most frequent wording, as in `Index.clusters`.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...kernels.ragged import compute_offsets
from ..serialization import SCORE_SCALE
from ..store import Index, NotFoundError
from .filters import NO_FILTERS, Filters, filter_lines
from .lookup import get_lines_by_cluster, get_lines_by_wording
from .poems import fetch_verse_numbers
from .results import Occurrences


class Neighbour(NamedTuple):
    """A cluster whose wordings are similar to those of another cluster."""

    cluster: int  # Its displayed number.
    text: str
    verses: int  # Its verse count in the poems that match the filters.
    pairs: int  # The number of wording pairs that link the two clusters.
    score: float  # The best score of those pairs.
    wording: int  # The number of its most frequent wording, which is `text`.


class ChainLink(NamedTuple):
    """Two wordings that are adjacent in their cluster's spanning tree."""

    first: str
    second: str
    score: float


def get_verse_wording(index: Index, poem_id: str, pos: int) -> int:
    """Return the wording number of the verse at `pos`, or raise `NotFoundError`."""
    line_number = fetch_verse_numbers(index, index.get_poem_number(poem_id)).get(pos)
    if line_number is None:
        raise NotFoundError(f"the poem {poem_id} has no verse with letters at position {pos}")
    return int(index.line_wordings[line_number])


def verse_cluster(
    index: Index,
    poem_id: str,
    pos: int,
    clustering: str = "default",
    filters: Filters = NO_FILTERS,
) -> Occurrences:
    """Find all verses that are equivalent to one verse.

    Args:
        index: An open index.
        poem_id: The id of the verse's poem.
        pos: The verse's position among the poem's lines of every kind, from 1.
        clustering: `default`, `tight` or `loose`.
        filters: The conditions that the poems of the results must satisfy.

    Returns:
        A lazy sequence of the verses of that verse's cluster, in corpus order.

    Raises:
        MouvanceError: The poem does not exist or has no verse with a letter at `pos`, or
            `clustering` or `filters` is invalid.

    Example:
        >>> [verse.poem_id for verse in verse_cluster(index, "demo01", 1)[:2]]
        ['demo01', 'demo02']
    """
    return find_cluster_verses(index, get_verse_wording(index, poem_id, pos), clustering, filters)


def find_cluster_verses(
    index: Index, wording: int, clustering: str = "default", filters: Filters = NO_FILTERS
) -> Occurrences:
    """Return the verses of the cluster that contains the wording, in corpus order."""
    cluster = index.get_wording_clusters(clustering)[wording]
    line_numbers = get_lines_by_cluster(index, clustering).find_positions([cluster])
    return Occurrences(index, filter_lines(index, line_numbers, filters), clustering)


def find_wording_verses(index: Index, wording: int, filters: Filters = NO_FILTERS) -> Occurrences:
    """Return the verses that have exactly this wording, in corpus order."""
    line_numbers = get_lines_by_wording(index).find_positions([wording])
    return Occurrences(index, filter_lines(index, line_numbers, filters))


def count_cluster_verses(
    index: Index, clusters: Sequence[int], clustering: str, filters: Filters = NO_FILTERS
) -> list[int]:
    """Return the verse count of each of `clusters` in the poems that match `filters`."""
    lines_by_cluster, keys = get_lines_by_cluster(index, clustering), np.array(clusters, np.int64)
    sizes = lines_by_cluster.count_positions(keys)
    if filters == NO_FILTERS:
        return sizes.tolist()
    line_mask = filters.compute_mask(index)[index.line_poems[lines_by_cluster.find_positions(keys)]]
    cumulative_counts = compute_offsets(line_mask)
    return np.diff(cumulative_counts[compute_offsets(sizes)]).tolist()


def find_neighbouring_clusters(
    index: Index, cluster: int, clustering: str = "default", filters: Filters = NO_FILTERS
) -> list[Neighbour]:
    """Return the neighbours of `cluster`, the most strongly linked first."""
    neighbours, pair_counts, scores = get_cluster_links(index, cluster, clustering)
    rows = zip(
        index.get_cluster_numbers(clustering)[neighbours].tolist(),
        index.fetch_wording_examples(neighbours),
        count_cluster_verses(index, neighbours, clustering, filters),
        pair_counts,
        scores,
        neighbours,
        strict=True,
    )
    return [Neighbour(*row) for row in rows]


def get_cluster_links(
    index: Index, cluster: int, clustering: str
) -> tuple[list[int], list[int], list[float]]:
    """Return the neighbours of `cluster`, with each one's count and best score of wording pairs."""
    links = _select_cluster_columns(index.get_array(f"neighbours_{clustering}"), cluster)
    _, neighbours, pair_counts, scores = links
    return neighbours.tolist(), pair_counts.tolist(), (scores / SCORE_SCALE).tolist()


def find_linking_chain(
    index: Index, first_wording: int, second_wording: int, clustering: str = "default"
) -> list[ChainLink]:
    """Return the path between two wordings that maximizes the score of its weakest link.

    That is their path in the maximum spanning tree. It is empty if their clusters differ.
    """
    cluster = int(index.get_wording_clusters(clustering)[first_wording])
    tree = _select_cluster_columns(index.get_array(f"tree_{clustering}"), cluster)
    adjacency: dict[int, dict[int, int]] = {}
    for source, target, score in tree[1:].T.tolist():
        adjacency.setdefault(source, {})[target] = score
        adjacency.setdefault(target, {})[source] = score

    # A breadth-first search from the end of the path gives each wording its next hop.
    next_hops, queue = {second_wording: second_wording}, [second_wording]
    for wording in queue:
        unvisited = [other for other in adjacency.get(wording, ()) if other not in next_hops]
        next_hops |= dict.fromkeys(unvisited, wording)
        queue += unvisited
    if first_wording not in next_hops:
        return []
    path = [first_wording]
    while path[-1] != second_wording:
        path.append(next_hops[path[-1]])

    texts = dict(zip(path, index.fetch_wording_examples(path), strict=True))
    return [
        ChainLink(texts[source], texts[target], adjacency[source][target] / SCORE_SCALE)
        for source, target in pairwise(path)
    ]


def _select_cluster_columns(table: np.ndarray, cluster: int) -> np.ndarray:
    """Return the columns of `table` whose first row, which is sorted, equals `cluster`."""
    start, stop = np.searchsorted(table[0], np.array([cluster, cluster + 1], table.dtype))
    return table[:, start:stop]
