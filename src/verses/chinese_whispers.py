"""Graph clustering by Chinese Whispers (Biemann 2006), as in section 3.3 of the verse paper.

Every node starts with a label of its own. In each round, the nodes are visited in random order, and
each takes the label that has the most votes among its neighbours.

The time goes to cache misses, which three things reduce without changing the result:

- A node's label and its number of occurrences are one integer, its *record*.
- A node's *margin* is a lower bound on the votes for its label minus those for any other label. A
  node whose margin is not negative cannot change, and is skipped.
- Votes are first summed in a small table, by the low bits of their labels. Each sum is an upper
  bound for its labels, so a label wins if its exact votes exceed every other sum.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.extending import register_jitable

from ..kernels.jit import allocation_free_kernel, select_implementation
from ..kernels.prefetch import prefetch_element
from ..kernels.shuffle import shuffle_array
from .graph import MAX_INTERPRETED_EDGES, MAX_WEIGHT, Graph

MAX_ROUNDS = 100
# Margins are int32, scaled down so that no node's votes need more than this many bits. Between two
# visits, each neighbour changes at most twice, which lowers a margin by at most 4 times its vote.
_MARGIN_BITS = 28
_INITIAL_MARGIN = -(1 << 30)  # So low that the node's votes are counted at its next visit.
_SLOT_MASK = (1 << 12) - 1  # The label bits that index the small table.
_NODES_PER_BATCH = 2048
_PREFETCH_DISTANCE = 3  # In nodes.
_MAX_PREFETCHED_EDGES = 384  # Of one node. The CPU's own prefetcher continues from there.
_EDGES_PER_CACHE_LINE = 16


class _State(NamedTuple):
    """The state and the buffers of one clustering.

    Attributes:
        label_bits: The number of a record's low bits that are the label.
        margin_shift: The number of low bits that are dropped from a margin, rounding down.
        records: Each node's record, uint32 if all fit and otherwise int64, shape [node_count].
        margins: Each node's margin, shape [node_count].
        votes: A zeroed buffer for the votes by label, shape [2 ** label_bits].
        neighbour_records: A buffer for the records of one node's neighbours, shape [max_degree].
        pending_nodes: A buffer for the nodes of one batch whose margins are negative.
    """

    label_bits: int
    margin_shift: int
    records: np.ndarray
    margins: np.ndarray
    votes: np.ndarray
    neighbour_records: np.ndarray
    pending_nodes: np.ndarray


def run_chinese_whispers(graph: Graph, occurrences: np.ndarray, seed: int = 0) -> np.ndarray:
    """Return each node's cluster label, shape [node_count].

    A neighbour's vote is the weight of its edge times its entry in `occurrences`.
    """
    rng = np.random.default_rng(seed)
    node_count = len(occurrences)
    label_bits = node_count.bit_length()
    labels = np.arange(node_count, dtype=np.uint32)
    shuffle_array(labels, rng)
    records = occurrences.astype(np.int64) << label_bits | labels
    if records.max(initial=0) <= np.iinfo(np.uint32).max:
        records = records.astype(np.uint32)
    degrees = np.diff(graph.starts)
    state = _State(
        label_bits,
        margin_shift=max(0, (MAX_WEIGHT * int(occurrences.sum())).bit_length() - _MARGIN_BITS),
        records=records,
        margins=np.full(node_count, _INITIAL_MARGIN, np.int32),
        votes=np.zeros(1 << label_bits, np.int64),
        neighbour_records=np.empty(degrees.max(initial=0), records.dtype),
        pending_nodes=np.zeros(_NODES_PER_BATCH + 2 * _PREFETCH_DISTANCE + 1, np.uint32),
    )
    visit_order = np.flatnonzero(degrees).astype(np.uint32)
    run_round = select_implementation(_run_round, len(graph.neighbours), MAX_INTERPRETED_EDGES)
    for round_index in range(MAX_ROUNDS):
        shuffle_array(visit_order, rng)
        # Nearly all labels change in the first round, so recounting is faster than margins.
        if not run_round(graph, visit_order, state, round_index > 0):
            break
    return (records & (1 << label_bits) - 1).astype(np.int32)


def renumber_clusters_by_size(labels: np.ndarray, occurrences: np.ndarray) -> np.ndarray:
    """Renumber `labels` from 1, by descending total `occurrences` and then by first member."""
    _, first_members, cluster_indices = np.unique(labels, return_index=True, return_inverse=True)
    cluster_sizes = np.bincount(cluster_indices, occurrences)
    new_labels = np.empty(len(first_members), np.int32)
    new_labels[np.lexsort((first_members, -cluster_sizes))] = np.arange(1, len(first_members) + 1)
    return new_labels[cluster_indices]


@allocation_free_kernel
def _run_round(
    graph: Graph, visit_order: np.ndarray, state: _State, should_update_margins: bool
) -> int:
    """Update the label of each node in `visit_order`, and return the number that changed."""
    margins, pending_nodes = state.margins, state.pending_nodes
    change_count = 0
    for start in range(0, len(visit_order), _NODES_PER_BATCH):
        batch = visit_order[start : start + _NODES_PER_BATCH]
        # The list only guides prefetching, since a change can make further margins negative.
        pending_count = pending_index = 0
        for node in batch:
            pending_nodes[np.uint64(pending_count)] = node
            pending_count += int(margins[node] < 0)
        for node in batch:
            if node == pending_nodes[np.uint64(pending_index)]:
                pending_index += 1
                _prefetch_nodes(graph, state, pending_index)
            if margins[node] < 0:
                change_count += _update_label(graph, state, node, should_update_margins)
    return change_count


@register_jitable(forceinline=True, _nrt=False)
def _prefetch_nodes(graph: Graph, state: _State, pending_index: int) -> None:
    """Prefetch for three later nodes, in the order in which the addresses depend on each other."""
    starts, neighbours, weights = graph
    node = state.pending_nodes[pending_index + 2 * _PREFETCH_DISTANCE]
    prefetch_element(starts, node)
    prefetch_element(state.records, node)
    node = state.pending_nodes[pending_index + _PREFETCH_DISTANCE]
    stop = min(starts[node + 1], starts[node] + _MAX_PREFETCHED_EDGES) + _EDGES_PER_CACHE_LINE - 1
    for edge in range(starts[node], stop, _EDGES_PER_CACHE_LINE):
        prefetch_element(neighbours, edge)
        prefetch_element(weights, edge)
    node = state.pending_nodes[pending_index]
    for edge in range(starts[node], min(starts[node + 1], starts[node] + _EDGES_PER_CACHE_LINE)):
        prefetch_element(state.records, neighbours[np.uint64(edge)])


@register_jitable(forceinline=True, _nrt=False)
def _update_label(graph: Graph, state: _State, node: Any, should_update_margins: bool) -> bool:
    """Give `node` the label with the most votes, and return whether its label changed."""
    label_bits, margin_shift, records, margins, _, neighbour_records, _ = state
    label_mask = (1 << label_bits) - 1
    start, stop = graph.starts[node], graph.starts[node + 1]
    neighbours, weights = graph.neighbours[start:stop], graph.weights[start:stop]
    for i in range(len(neighbours)):
        neighbour_records[i] = records[neighbours[i]]
    record = np.int64(records[node])
    old_label = record & label_mask
    for slot_mask in (_SLOT_MASK & label_mask, label_mask):
        label, margin = _select_label(state, weights, old_label, slot_mask)
        if margin > 0:
            break
    records[node] = record - old_label + label
    if should_update_margins:
        margins[node] = margin >> margin_shift
    if should_update_margins and label != old_label:
        for neighbour in neighbours:
            prefetch_element(margins, neighbour)
        for i in range(len(neighbours)):
            neighbour_label = np.int64(neighbour_records[i]) & label_mask
            # +1 for a neighbour with the new label, -2 with the old label, and otherwise -1.
            factor = 2 * (neighbour_label == label) - 1 - (neighbour_label == old_label)
            vote = np.int64(weights[i]) * (record >> label_bits)
            margins[neighbours[i]] += vote * factor >> margin_shift
    return bool(label != old_label)


@register_jitable(forceinline=True, _nrt=False)
def _select_label(
    state: _State, weights: np.ndarray, old_label: Any, slot_mask: int
) -> tuple[Any, Any]:
    """Return the best label among `state.neighbour_records`, and a lower bound on its margin.

    `weights` are the weights of the node's edges. Votes are summed by `label & slot_mask`. The
    label is the winner if its margin is positive, or if `slot_mask` includes all bits of a label.
    """
    label_bits, votes, records = state.label_bits, state.votes, state.neighbour_records
    label_mask = (1 << label_bits) - 1
    degree = np.uint64(len(weights))
    for i in range(degree):
        record = np.int64(records[i])
        votes[np.uint64(record & slot_mask)] += (record >> label_bits) * np.int64(weights[i])
    best_label, best_votes, runner_up_votes = old_label, 0, 0
    if slot_mask == label_mask:
        best_votes, votes[old_label] = votes[old_label], 0
    for i in range(degree):
        slot = np.uint64(np.int64(records[i]) & slot_mask)
        slot_votes, votes[slot] = votes[slot], 0
        if slot_votes < runner_up_votes:
            continue
        label = np.int64(records[i]) & label_mask
        runner_up_votes = min(best_votes, slot_votes)
        # A tie goes to the node's old label, or else to the lowest, which depends on the seed.
        if slot_votes > best_votes or (
            slot_votes == best_votes and best_label != old_label and label < best_label
        ):
            best_label, best_votes = label, slot_votes
    exact_votes: Any = 0
    for i in range(degree):
        record = np.int64(records[i])
        vote = np.int64(np.uint32(record >> label_bits)) * np.int64(weights[i])
        exact_votes += vote if record & label_mask == best_label else 0
    return best_label, exact_votes - max(runner_up_votes, best_votes - exact_votes)
