"""`/multidiff`: several poems aligned in one synoptic table."""

from typing import Annotated

from fastapi.responses import Response
from pydantic import Field

from ...index.query.results import fetch_poem_infos
from ..parameters import PoemIdParameters
from ..poem_sets import resolve_listed_ids
from ..registry import register_view
from ..request import ViewRequest
from ..synopsis import (
    CELLS_PER_PAGE,
    MAX_COMPARED_POEMS,
    align_poems,
    build_synopsis_table,
    count_filled_cells,
    render_rows,
)


class SynopsisParameters(PoemIdParameters):
    # A row is shown if at least this many poems have a verse in it.
    least: Annotated[int, Field(ge=1, le=MAX_COMPARED_POEMS)] = 1


@register_view("/multidiff")
def show_synopsis(request: ViewRequest, params: SynopsisParameters) -> Response:
    index = request.index
    poem_ids = resolve_listed_ids(index, params, MAX_COMPARED_POEMS)
    poems = fetch_poem_infos(index, map(index.get_poem_number, poem_ids))
    rows = [row for row in align_poems(index, *poem_ids) if count_filled_cells(row) >= params.least]
    if request.is_data_request:
        poem_names = [poem.title for poem in poems] if request.is_file_request else poem_ids
        tables = {"synopsis": lambda: build_synopsis_table(rows, poem_names)}
        return request.send_table(tables, poems=poem_ids)
    first_poem_start = next((row_index for row_index, row in enumerate(rows) if row[0]), 0)
    rows_per_page = CELLS_PER_PAGE // len(poem_ids)
    page = request.paginate_items(rows, rows_per_page, default_index=first_poem_start)
    return request.render_template(
        "multidiff",
        poems=poems,
        poem_ids=poem_ids,
        page=page,
        rows=render_rows(page.items),
        has_positional_lines=any(row.positional_columns for row in page.items),
    )
