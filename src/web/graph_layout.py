"""Compute the coordinates at which dendrograms and networks are drawn."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import leaves_list
from scipy.sparse.csgraph import shortest_path

# Network dimensions are in pixels.
NODE_HEIGHT = 46
_NODE_HORIZONTAL_GAP = 14
# The size of a network of _BASE_NODE_COUNT nodes, before overlapping labels are moved apart. The
# area grows with the number of nodes, until each side is _MAX_SCALE times as long.
_BASE_SIZE = (900, 560)
_BASE_NODE_COUNT = 25
_MAX_SCALE = 2
_MAX_EDGE_LENGTH = 1.5  # An edge's target length is this minus its similarity.
_STRESS_ITERATIONS = 80


class TreeNode(NamedTuple):
    """A leaf of a dendrogram, or the merge of two subtrees."""

    x: float  # The linkage distance, from 0 to 1.
    y: float  # The vertical position, in rows.
    child_points: list[tuple[float, float]]  # The (x, y) of each child; empty for a leaf.
    leaf_rows: slice


def compute_tree_layout(linkage: np.ndarray, leaf_count: int) -> tuple[list[int], list[TreeNode]]:
    """Return the leaves from top to bottom, and the inner nodes, for a SciPy `linkage` matrix."""
    leaf_order = leaves_list(linkage).tolist() if leaf_count > 1 else list(range(leaf_count))
    nodes = {
        leaf: TreeNode(0, row + 0.5, [], slice(row, row + 1)) for row, leaf in enumerate(leaf_order)
    }
    for node_id, (upper_id, lower_id, distance, _) in enumerate(linkage.tolist(), leaf_count):
        upper, lower = nodes[int(upper_id)], nodes[int(lower_id)]
        nodes[node_id] = TreeNode(
            x=distance,
            y=(upper.y + lower.y) / 2,
            child_points=[(upper.x, upper.y), (lower.x, lower.y)],
            leaf_rows=slice(upper.leaf_rows.start, lower.leaf_rows.stop),
        )
    return leaf_order, [node for node in nodes.values() if node.child_points]


def compute_network_layout(
    label_widths: Sequence[float], edges: Mapping[tuple[int, int], float]
) -> tuple[np.ndarray, tuple[float, float]]:
    """Return the centres of the labels, shape [node_count, 2], and the drawing's width and height.

    `edges` maps a pair of node indices to their similarity. No two labels overlap.
    """
    centres = _minimize_stress(len(label_widths), edges)
    scale = min(np.sqrt(len(label_widths) / _BASE_NODE_COUNT), _MAX_SCALE)
    centres *= np.array(_BASE_SIZE) * scale / np.maximum(np.ptp(centres, axis=0), 0.5)
    label_sizes = np.array([(width + _NODE_HORIZONTAL_GAP, NODE_HEIGHT) for width in label_widths])
    _remove_overlaps(centres, label_sizes[:, 0])
    centres -= (centres - label_sizes / 2).min(axis=0)
    width, height = (centres + label_sizes / 2).max(axis=0).round().tolist()
    return centres.round(), (width, height)


def _remove_overlaps(centres: np.ndarray, label_widths: np.ndarray) -> None:
    """Move each label in `centres` up or down to the nearest free position, middle ones first."""
    x, y = centres[:, 0], centres[:, 1]
    fixed_nodes: list[int] = []
    for node in np.argsort(np.abs(y - np.median(y))).tolist():
        min_x_distances = (label_widths[fixed_nodes] + label_widths[node]) / 2
        occupied_y = y[fixed_nodes][np.abs(x[fixed_nodes] - x[node]) < min_x_distances]
        candidates = np.concatenate(([y[node]], occupied_y - NODE_HEIGHT, occupied_y + NODE_HEIGHT))
        free_mask = np.all(np.abs(candidates[:, None] - occupied_y) > NODE_HEIGHT - 0.01, axis=1)
        free_y = candidates[free_mask]
        y[node] = free_y[np.argmin(np.abs(free_y - y[node]))]
        fixed_nodes.append(node)


def _minimize_stress(node_count: int, edges: Mapping[tuple[int, int], float]) -> np.ndarray:
    """Return points, shape [node_count, 2], whose distances approximate the shortest paths.

    The method is stress majorization, with each point held as a complex number.
    """
    edge_lengths = np.zeros((node_count, node_count))
    for (first, second), similarity in edges.items():
        edge_lengths[first, second] = _MAX_EDGE_LENGTH - similarity
    distances = shortest_path(edge_lengths, directed=False)
    distances[np.isinf(distances)] = distances[np.isfinite(distances)].max() + 1
    weights = 1 / np.where(distances > 0, distances, np.inf) ** 2
    points = np.random.default_rng(0).normal(size=(node_count, 2)) @ np.array([1, 1j])
    for _ in range(_STRESS_ITERATIONS if node_count > 1 else 0):
        differences = points[:, None] - points
        targets = points + distances * differences / np.maximum(np.abs(differences), 1e-9)
        points = (weights * targets).sum(axis=1) / weights.sum(axis=1)
    points -= points.mean()
    points *= np.exp(-0.5j * np.angle((points**2).sum()))  # Make the principal axis horizontal.
    return np.column_stack([points.real, points.imag])
