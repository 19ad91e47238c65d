"""`/terms`: the types, places or collectors, one level of their hierarchy at a time."""

from typing import Literal

from fastapi.responses import Response

from ...data.tables import Table
from ...index.query.filters import get_term_totals, get_terms_by_parent
from ...index.query.names import get_lineage, get_term_label, get_term_lookup, resolve_terms
from ..parameters import BaseParameters, ShortText
from ..registry import register_view
from ..request import ViewRequest

TERMS_PER_PAGE = 300


class TermListParameters(BaseParameters):
    facet: Literal["type", "place", "collector"] = "type"
    under: ShortText = ""
    q: ShortText = ""


@register_view("/terms")
def show_term_list(request: ViewRequest, params: TermListParameters) -> Response:
    index, facet = request.index, params.facet
    parent = resolve_terms(index, facet, params.under)[0] if params.under else None
    poem_counts = get_term_totals(index).tolist()
    children_by_parent = get_terms_by_parent(index, facet)
    if params.q:
        matching_terms = get_term_lookup(index, facet).find_by_prefixes(params.q)
        terms = [term for term in matching_terms if poem_counts[term.number]]
        terms.sort(key=lambda term: -poem_counts[term.number])
    else:
        terms = children_by_parent.get(parent.number if parent else None, [])
    if request.is_data_request:
        rows = (
            (
                term.id,
                term.name,
                poem_counts[term.number],
                term.description,
                get_term_label(index, term),
            )
            for term in terms
        )
        table = Table((f"{facet}_id", "name", "poems", "description", "label"), rows)
        return request.send_table({f"{facet}s": lambda: table}, total=len(terms))
    return request.render_template(
        "terms",
        facet=facet,
        page=request.paginate_items(terms, TERMS_PER_PAGE),
        poem_counts=poem_counts,
        children_by_parent=children_by_parent,
        breadcrumbs=get_lineage(index, parent) if parent else [],
    )
