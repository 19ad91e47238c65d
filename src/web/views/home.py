"""`/`: the home page, with a summary of the corpus."""

import numpy as np
from fastapi.responses import HTMLResponse, Response

from ...data.tables import Table
from ...index.query.results import fetch_poem_infos
from ...index.store import Index
from ..overview import Overview
from ..parameters import BaseParameters
from ..registry import register_view
from ..request import ViewRequest
from ..urls import build_url

MAX_LISTED_CLUSTERS = 12
MAX_LISTED_POEMS = 8


@register_view("/")
def show_home(request: ViewRequest, params: BaseParameters) -> Response:
    index = request.index
    if request.is_data_request:
        count_table = Table(("count", "value"), index.info["counts"].items())
        overview = Overview(request, np.arange(len(index)))
        tables = {"counts": lambda: count_table, **overview.table_factories}
        return request.send_table(tables, **index.info)
    # This page is the most requested one and depends only on the URL prefix, so it is cached.
    cache_key = "home", build_url("/")
    html = index.get_cached(cache_key, lambda: _render_home(request.replace_query()).body)
    return HTMLResponse(html)


def _render_home(request: ViewRequest) -> Response:
    index = request.index
    return request.render_template(
        "home",
        overview=Overview(request, np.arange(len(index))),
        largest_clusters=_find_largest_clusters(index),
        first_poems=fetch_poem_infos(index, range(min(len(index), MAX_LISTED_POEMS))),
    )


def _find_largest_clusters(index: Index) -> list[tuple[int, str, int]]:
    """Return the wording number, text and verse count of the largest clusters, largest first."""
    cluster_sizes = index.get_cluster_sizes("default")
    limit = min(MAX_LISTED_CLUSTERS, int(np.count_nonzero(cluster_sizes)))
    if not limit:
        return []
    min_size = np.partition(cluster_sizes, -limit)[-limit]
    clusters = np.flatnonzero(cluster_sizes >= min_size)
    clusters = clusters[np.argsort(-cluster_sizes[clusters], kind="stable")[:limit]]
    texts = index.fetch_wording_examples(clusters)
    return list(zip(clusters.tolist(), texts, cluster_sizes[clusters].tolist(), strict=True))
