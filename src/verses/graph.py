"""Build the weighted graph that Chinese Whispers clusters."""

from typing import Any, NamedTuple

import numpy as np

from ..kernels.jit import kernel, select_implementation
from ..kernels.pairs import Pairs
from ..kernels.prefetch import prefetch_element
from ..kernels.ragged import compute_offsets
from ..kernels.search.chunks import PairChunks, count_partitions, process_chunks

MAX_INTERPRETED_EDGES = 10_000
# Weights are integers up to this value, so their sums do not depend on the order of the edges.
MAX_WEIGHT = 65_535
_PREFETCH_DISTANCE = 16  # In pairs.


class Graph(NamedTuple):
    """An undirected weighted graph in CSR form, which stores each edge in both directions.

    Attributes:
        starts: Each node's offset in the other arrays, shape [node_count + 1].
        neighbours: Each edge's target node, uint32 [2 * edge_count].
        weights: Each edge's weight, scaled so that 65,535 means 1, uint16 [2 * edge_count].
    """

    starts: np.ndarray
    neighbours: np.ndarray
    weights: np.ndarray


def build_graph(pairs: Pairs | PairChunks, node_count: int, alpha: float) -> Graph:
    """Return the graph of the pairs above `alpha`, weighted by (similarity - alpha) / (1 - alpha).

    Chunks are divided among threads, each of which fills its own part of every row.
    """
    chunks = [pairs] if isinstance(pairs, Pairs) else pairs

    def apply_kernel(compiled_kernel: Any, *arguments: Any) -> None:
        def process_chunk(partition: int, chunk: Pairs) -> None:
            function = select_implementation(compiled_kernel, chunk.size, MAX_INTERPRETED_EDGES)
            function(chunk, np.float32(alpha), cursors[partition], *arguments)

        process_chunks(process_chunk, chunks, "Building the graph")

    cursors = np.zeros((count_partitions(chunks), node_count), np.int64)
    apply_kernel(_count_edges)
    starts = compute_offsets(cursors.sum(axis=0), np.int64)
    cursors = starts[:-1] + np.cumsum(cursors, axis=0) - cursors
    graph = Graph(starts, np.empty(starts[-1], np.uint32), np.empty(starts[-1], np.uint16))
    apply_kernel(_fill_edges, graph)
    return graph


@kernel
def _count_edges(pairs: Pairs, alpha: np.float32, degrees: np.ndarray) -> None:
    """Add each node's number of pairs above `alpha` to `degrees`."""
    for pair in range(len(pairs.first)):
        if pairs.similarity[pair] > alpha:
            degrees[np.uint32(pairs.first[pair])] += 1
            degrees[np.uint32(pairs.second[pair])] += 1


@kernel
def _fill_edges(pairs: Pairs, alpha: np.float32, cursors: np.ndarray, graph: Graph) -> None:
    """Write the pairs above `alpha` to `graph`. `cursors` holds each node's next free offset."""
    first, second, similarities = pairs
    _, neighbours, weights = graph
    last_pair = len(first) - 1
    for _ in range(2):
        for pair in range(len(first)):
            prefetch_element(cursors, first[min(pair + 2 * _PREFETCH_DISTANCE, last_pair)])
            later_cursor = cursors[first[min(pair + _PREFETCH_DISTANCE, last_pair)]]
            prefetch_element(neighbours, later_cursor)
            prefetch_element(weights, later_cursor)
            if similarities[pair] > alpha:
                unit_weight = np.float64(similarities[pair] - alpha) / (1 - np.float64(alpha))
                cursor = cursors[first[pair]]
                neighbours[cursor] = second[pair]
                weights[cursor] = np.ceil(min(1.0, unit_weight) * MAX_WEIGHT)
                cursors[first[pair]] = cursor + 1
        first, second = second, first
