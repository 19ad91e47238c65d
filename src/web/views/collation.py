"""`/collation`: a set of poems word by word, in the page that `mouvance collate` writes."""

from fastapi.responses import Response

from ...collation.aligner import collate
from ...collation.apparatus.tables import reading_table, word_table
from ...errors import MouvanceError
from ...index.query.results import fetch_poem_infos
from ..collation.page import render_collation
from ..poem_sets import PoemSetParameters, resolve_poem_set
from ..registry import register_view
from ..request import ViewRequest, build_standalone_response
from ..synopsis import MAX_COLLATED_POEMS, build_poem_links, load_compared_poems

MAX_LINKED_POEMS = 4  # The page's header fits this many links beside the one to the poem list.


@register_view("/collation")
def show_collation(request: ViewRequest, params: PoemSetParameters) -> Response:
    index = request.index
    poem_numbers = resolve_poem_set(index, params).poem_numbers
    if not 2 <= len(poem_numbers) <= MAX_COLLATED_POEMS:
        raise MouvanceError(
            f"the browser collates from 2 to {MAX_COLLATED_POEMS} poems, "
            f"and this set has {len(poem_numbers):,}"
        )
    poem_ids = [poem.id for poem in fetch_poem_infos(index, poem_numbers)]
    poems = load_compared_poems(index, poem_ids)
    collation = collate(poems)
    if request.is_data_request:
        words = word_table(collation)
        if request.is_file_request:
            titles = [poem.metadata["title"] for poem in poems]
            header = [title + suffix for suffix in ("", " word", " label") for title in titles]
            words.header = header[: len(words.header)]
        tables = {"words": lambda: words, "readings": lambda: reading_table(collation)}
        return request.send_table(tables, poems=poem_ids)
    header_links = [("The poems", request.derive_url("/poemlist"))]
    if len(poems) <= MAX_LINKED_POEMS:
        header_links += build_poem_links(poems)
    return build_standalone_response(render_collation(collation, header_links))
