"""`/poemlist`: a set of poems as a list."""

from fastapi.responses import Response

from ...index.query.filters import get_terms_by_parent
from ...index.query.names import get_lineage
from ...index.query.results import build_poem_table, list_poem_infos
from ...index.terms import Term
from ..overview import Overview
from ..poem_sets import PoemSetParameters, resolve_poem_set
from ..registry import register_view
from ..request import ViewRequest


@register_view("/poemlist")
def show_poem_list(request: ViewRequest, params: PoemSetParameters) -> Response:
    index = request.index
    poem_set = resolve_poem_set(index, params)
    poems = list_poem_infos(index, poem_set.poem_numbers)
    overview = Overview(request, poem_set.poem_numbers)
    if request.is_data_request:
        tables = {"poems": lambda: build_poem_table(poems), **overview.table_factories}
        return request.send_table(tables, title=poem_set.title, total=len(poems))
    term = None if poem_set.source_path else _find_single_filter_term(request)
    return request.render_template(
        "poemlist",
        poem_set=poem_set,
        page=request.paginate_items(poems),
        overview=overview,
        filter_term=term,
        ancestors=get_lineage(index, term)[:-1] if term else [],
        has_child_terms=bool(term and term.number in get_terms_by_parent(index, term.facet)),
    )


def _find_single_filter_term(request: ViewRequest) -> Term | None:
    """Return the term by which `request` filters, or None unless there is exactly one."""
    terms = [term for term_filter in request.parse_term_filters() for term in term_filter.terms]
    return terms[0] if len(terms) == 1 else None
