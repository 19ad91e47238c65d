"""Render a network of poems or of clusters as a page or as tables."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any, NamedTuple

import numpy as np
from fastapi.responses import Response
from pydantic import Field

from ..data.tables import Table
from ..index.query.networks import Network
from .graph_layout import compute_network_layout
from .parameters import BaseParameters
from .request import ViewRequest

MAX_NODES = 200
MAX_DEPTH = 5
MAX_LABEL_LENGTH = 40
# A node's strongest edges are drawn. Drawing more than this many would hide the nodes.
DRAWN_EDGES_PER_NODE = 3

# Estimates of the size of a node's text, in pixels.
_CHARACTER_WIDTH = 7.2
_CAPTION_WIDTH_RATIO = 0.75  # A caption's character width, relative to a label's.
_NODE_PADDING = 16

type WeightedEdge = tuple[tuple[int, int], float]


class NetworkNode(NamedTuple):
    id: str | int  # Identifies the node in downloaded tables.
    label: str
    caption: str
    url: str


class NetworkParameters(BaseParameters):
    maxdepth: Annotated[int, Field(ge=0, le=MAX_DEPTH)] = 2
    maxnodes: Annotated[int, Field(ge=1, le=MAX_NODES)] = 30


def render_network(
    request: ViewRequest,
    network: Network,
    nodes: Mapping[int, NetworkNode],
    title: str,
    **template_context: Any,
) -> Response:
    """Return the page or the data of `network`. `nodes` follows the order of `network.depths`."""
    edges = sorted(network.edges.items(), key=lambda edge: -edge[1])
    if request.is_data_request:
        edge_rows = [
            (nodes[source].id, nodes[target].id, weight) for (source, target), weight in edges
        ]
        node_rows = [
            (node.id, node.label, node.caption, network.depths[key]) for key, node in nodes.items()
        ]
        tables = {
            "edges": lambda: Table(("source", "target", "weight"), edge_rows),
            "nodes": lambda: Table(("id", "label", "note", "depth"), node_rows),
        }
        return request.send_table(tables, title=title)
    node_indices = {key: node_index for node_index, key in enumerate(nodes)}
    drawn_edges = {
        (node_indices[source], node_indices[target]): weight
        for (source, target), weight in _select_drawn_edges(network, edges)
    }
    short_labels = [_truncate_label(node.label) for node in nodes.values()]
    node_widths = [
        round(_CHARACTER_WIDTH * max(len(label), _CAPTION_WIDTH_RATIO * len(node.caption)))
        + _NODE_PADDING
        for label, node in zip(short_labels, nodes.values(), strict=True)
    ]
    centres, (width, height) = (
        compute_network_layout(node_widths, drawn_edges) if nodes else (np.zeros((0, 2)), (0, 0))
    )
    return request.render_template(
        "network",
        title=title,
        nodes=list(zip(nodes.values(), network.depths.values(), strict=True)),
        short_labels=short_labels,
        node_widths=node_widths,
        centres=centres.tolist(),
        edges=drawn_edges,
        width=width,
        height=height,
        MAX_DEPTH=MAX_DEPTH,
        MAX_NODES=MAX_NODES,
        **template_context,
    )


def _truncate_label(label: str) -> str:
    return label if len(label) <= MAX_LABEL_LENGTH else f"{label[: MAX_LABEL_LENGTH - 1]}…"


def _select_drawn_edges(network: Network, edges: Sequence[WeightedEdge]) -> Iterator[WeightedEdge]:
    """Yield each node's strongest edges, and its strongest edge to a node of lower depth.

    `edges` must be sorted by descending weight.
    """
    degrees = Counter[int]()
    nodes_with_parent: set[int] = set()
    for endpoints, weight in edges:
        shallower, deeper = sorted(endpoints, key=network.depths.__getitem__)
        is_parent_edge = (
            network.depths[shallower] < network.depths[deeper] and deeper not in nodes_with_parent
        )
        if is_parent_edge:
            nodes_with_parent.add(deeper)
        if is_parent_edge or min(degrees[shallower], degrees[deeper]) < DRAWN_EDGES_PER_NODE:
            yield endpoints, weight
        degrees.update(endpoints)
