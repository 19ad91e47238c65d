"""`/passage`: the passages that are similar to a span of a poem or to pasted lines."""

from typing import Any

from fastapi.responses import Response

from ...data.documents import PROSE, VERSE
from ...data.tables import Table
from ...index.query.passage_results import PASSAGE_COLUMNS, QueryLine
from ...index.query.passages import NoVersesError, Span
from ...index.query.results import fetch_poem_infos, format_label_range
from ...index.store import Index
from ..overview import Overview
from ..poem_sets import PassageParameters
from ..registry import register_view
from ..request import ViewRequest

PASSAGES_PER_PAGE = 20


@register_view("/passage")
def show_passages(request: ViewRequest, params: PassageParameters) -> Response:
    index = request.index
    if not params.nro and not params.lines and not request.is_data_request:
        return request.render_template("passage", span=None)
    span = params.resolve_span(index)
    span_context = _describe_span(index, span) if span else {"span": None}
    try:
        passages = params.search_passages(index)
    except NoVersesError:
        if request.is_data_request:
            return request.send_table(
                {"passages": lambda: Table(PASSAGE_COLUMNS, [])}, total=0, poems=0
            )
        return request.render_template("passage", **span_context)
    overview = Overview(request, passages.poems)
    if request.is_data_request:
        tables = {
            "passages": passages.to_table,
            "sought": lambda: Table(QueryLine._fields, passages.sought),
            **overview.table_factories,
        }
        return request.send_table(
            tables, total=len(passages), poems=overview.poem_count, unknown=passages.unknown
        )
    return request.render_template(
        "passage",
        passages=passages,
        page=request.paginate_items(passages, PASSAGES_PER_PAGE),
        overview=overview,
        **span_context,
    )


def _describe_span(index: Index, span: Span) -> dict[str, Any]:
    """Return the template's variables about the selected lines."""
    poem_number = index.get_poem_number(span.poem_id)
    lines = [
        line for line in index.fetch_poem_lines(poem_number) if span.start <= line.pos <= span.end
    ]
    return {
        "span": span,
        "source_poem": fetch_poem_infos(index, [poem_number])[0],
        "span_label": format_label_range(lines[0], lines[-1]) if lines else "",
        "has_unused_prose": {line.kind for line in lines} >= {VERSE, PROSE},
    }
