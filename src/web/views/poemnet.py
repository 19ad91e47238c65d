"""`/poemnet`: the network of a set of poems and their similar poems."""

import numpy as np
from fastapi.responses import Response, StreamingResponse
from pydantic import Field

from ...index.query.gexf import stream_gexf
from ...index.query.networks import build_poem_network
from ...index.query.results import PoemInfo, fetch_poem_infos
from ..network_page import NetworkNode, NetworkParameters, render_network
from ..overview import Overview
from ..parameters import Fraction
from ..poem_sets import PoemSetParameters, resolve_poem_set
from ..registry import register_view
from ..request import ViewRequest
from ..urls import build_url


class PoemNetworkParameters(PoemSetParameters, NetworkParameters):
    min_similarity: Fraction = Field(0.1, alias="t")


@register_view("/poemnet")
def show_poem_network(request: ViewRequest, params: PoemNetworkParameters) -> Response:
    index = request.index
    poem_set = resolve_poem_set(index, params)
    start_poems = poem_set.select_longest(index, params.maxnodes).tolist()
    network = build_poem_network(
        index, start_poems, params.maxdepth, params.maxnodes, params.min_similarity
    )
    if params.format == "gexf":
        # GEXF holds the whole set, whatever its size, and the neighbours that the page draws.
        poem_numbers = np.union1d(poem_set.poem_numbers, list(network.depths)).astype(np.int64)
        return StreamingResponse(
            stream_gexf(index, poem_numbers, params.min_similarity),
            media_type="application/gexf+xml",
            headers={"Content-Disposition": 'attachment; filename="poems.gexf"'},
        )
    poems = fetch_poem_infos(index, network.depths)
    poem_ids = [poem.id for poem in poems]
    nodes = {poem.number: _build_node(poem) for poem in poems}
    set_size = len(poem_set.poem_numbers)
    title = f"Poems around {poems[0].title}" if set_size == 1 else f"{poem_set.title}: a network"
    return render_network(
        request,
        network,
        nodes,
        title,
        overview=Overview(request, np.array(list(nodes), int)),
        overview_request=request.replace_query(nro=poem_ids),
        poem_ids=poem_ids,
        set_size=set_size,
        start_count=len(start_poems),
    )


def _build_node(poem: PoemInfo) -> NetworkNode:
    _, year, place, *_ = poem.to_cells()
    caption = ", ".join(str(value) for value in (year, place) if value)
    return NetworkNode(poem.id, poem.title, caption, build_url("/poem", nro=poem.id))
