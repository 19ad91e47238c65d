"""`/versions`: two poems in the page that `mouvance align` writes."""

from fastapi.responses import Response

from ...align.pairwise import align_pair
from ...align.tables.writers import build_link_table
from ..parameters import PoemPairParameters
from ..registry import register_view
from ..request import ViewRequest, build_standalone_response
from ..synopsis import build_poem_links, load_compared_poems
from ..versions.page import render_versions


@register_view("/versions")
def show_versions(request: ViewRequest, params: PoemPairParameters) -> Response:
    first, second = load_compared_poems(request.index, params.resolve_poem_ids(request.index))
    if request.is_data_request:
        table = build_link_table([first, second], [align_pair(first, second)])
        return request.send_table({"links": lambda: table}, poem_id_1=first.id, poem_id_2=second.id)
    header_links = build_poem_links([first, second])
    return build_standalone_response(render_versions(first, second, header_links))
