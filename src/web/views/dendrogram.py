"""`/dendrogram`: the hierarchical clustering of a set of poems."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from fastapi.responses import Response
from pydantic import Field

from ...data.tables import Table
from ...index.query.networks import build_poem_dendrogram
from ...index.query.results import PoemInfo, build_poem_table, fetch_poem_infos
from ..graph_layout import TreeNode, compute_tree_layout
from ..poem_sets import PoemSetParameters, resolve_poem_set
from ..registry import register_view
from ..request import ViewRequest

MAX_LEAVES = 2000


class DendrogramParameters(PoemSetParameters):
    limit: Annotated[int, Field(ge=1, le=MAX_LEAVES)] = 200


@register_view("/dendrogram")
def show_dendrogram(request: ViewRequest, params: DendrogramParameters) -> Response:
    index = request.index
    poem_set = resolve_poem_set(index, params)
    poem_numbers = poem_set.select_longest(index, params.limit)
    poems, linkage = (
        fetch_poem_infos(index, poem_numbers),
        build_poem_dendrogram(index, poem_numbers),
    )
    leaf_order, inner_nodes = compute_tree_layout(linkage, len(poems))
    leaves = [poems[leaf] for leaf in leaf_order]
    total_count = len(poem_set.poem_numbers)
    if request.is_data_request:
        tables = {
            "poems": lambda: build_poem_table(leaves),
            "joins": lambda: _build_join_table(poems, linkage),
        }
        return request.send_table(tables, title=poem_set.title, total=total_count)
    return request.render_template(
        "dendrogram",
        title=poem_set.title,
        total_count=total_count,
        leaves=leaves,
        leaf_ids=[poem.id for poem in leaves],
        inner_nodes=inner_nodes,
        branch_path="".join(map(_format_branch_path, inner_nodes)),
        MAX_LEAVES=MAX_LEAVES,
    )


def _build_join_table(poems: Sequence[PoemInfo], linkage: np.ndarray) -> Table:
    """Return a row for each merge in the SciPy `linkage` matrix of `poems`."""
    join_names = [f"join {number}" for number in range(1, len(linkage) + 1)]
    node_names = [poem.id for poem in poems] + join_names
    rows = [
        (name, node_names[int(left)], node_names[int(right)], round(1 - distance, 4), int(count))
        for name, (left, right, distance, count) in zip(join_names, linkage.tolist(), strict=True)
    ]
    return Table(("join", "left", "right", "similarity", "poems"), rows)


def _format_branch_path(node: TreeNode) -> str:
    """Return the SVG path between a node's children: x is 1000 × similarity, and y is in rows."""
    (upper_distance, upper_y), (lower_distance, lower_y) = node.child_points
    upper_x, node_x, lower_x = (
        round(1000 * (1 - distance)) for distance in (upper_distance, node.x, lower_distance)
    )
    return f"M{upper_x} {upper_y:.2f}H{node_x}V{lower_y:.2f}H{lower_x}"
