"""`/search`: the verses that contain the words of a query."""

import re
from collections.abc import Sequence

from fastapi.responses import RedirectResponse, Response

from ...data.cleaning import clean_verse
from ...data.tables import Table
from ...data.tokens import has_letter, tokenize
from ...index.query.filters import Filters, get_term_totals, list_poems
from ...index.query.names import find_poems_by_name, get_term_lookup
from ...index.query.results import Occurrence, Wording, fetch_poem_infos
from ...index.query.search import Hits, has_search_syntax, search_verses
from ...index.query.words import fetch_line_words, resolve_lemmas
from ...index.store import Index
from ...index.terms import FACETS, Term
from ..overview import Overview
from ..parameters import FILTER_NAMES
from ..poem_sets import SearchParameters
from ..registry import register_view
from ..request import ViewRequest
from ..urls import build_url

MAX_RELATED_LINKS = 8  # For each of poems, terms and lemmas.

_NUMBER = re.compile(r"\d+")


@register_view("/search")
def show_search_results(request: ViewRequest, params: SearchParameters) -> Response:
    index, query = request.index, params.q
    if not query and not request.is_data_request:
        if any(name in request for name in FILTER_NAMES):
            return RedirectResponse(request.derive_url("/poemlist"))
        return request.render_template("search")
    hits = params.search_index(index)
    overview = Overview(request, hits.poems)
    if request.is_data_request:
        tables = {
            "verses": hits.to_table,
            "wordings": lambda: Table(Wording._fields, hits.count_wordings()),
            **overview.table_factories,
        }
        return request.send_table(tables, q=query, total=len(hits), poems=overview.poem_count)
    matching_poems = fetch_poem_infos(index, find_poems_by_name(index, query)[:MAX_RELATED_LINKS])
    if len(matching_poems) == 1 and not _is_text_query(index, query):
        return RedirectResponse(build_url("/poem", nro=matching_poems[0].id))
    page = request.paginate_items(hits)
    lemmas = _find_query_lemmas(index, query)
    bold_words = hits.words if isinstance(hits, Hits) else set()
    if lemmas and params.spelling != "exact":
        line_numbers = hits.lines[page.item_slice].tolist()
        bold_words = bold_words | _find_lemma_forms(index, line_numbers, page.items, lemmas)
    return request.render_template(
        "search",
        hits=hits,
        page=page,
        bold_words=bold_words,
        overview=overview,
        matching_lemmas=lemmas[:MAX_RELATED_LINKS],
        matching_poems=matching_poems,
        matching_terms=_find_matching_terms(index, query),
        metadata_match_count=len(list_poems(index, Filters(notes=query))),
    )


def _is_text_query(index: Index, query: str) -> bool:
    """Return whether a query that is also a poem's id or title may be meant as a search.

    Search tolerates a missing number, but a hit without the title's numbers is not that title.
    """
    if has_search_syntax(query):
        return True
    hits = search_verses(index, query)
    return bool(hits) and set(_NUMBER.findall(query)) <= set(_NUMBER.findall(hits[0].text))


def _find_matching_terms(index: Index, query: str) -> list[Term]:
    """Return the places, collectors and types that have poems and whose names contain `query`."""
    terms = (
        term for facet in FACETS for term in get_term_lookup(index, facet).find_by_prefixes(query)
    )
    return [term for term in terms if get_term_totals(index)[term.number]][:MAX_RELATED_LINKS]


def _find_query_lemmas(index: Index, query: str) -> list[str]:
    words = (
        list(filter(has_letter, tokenize(query)))[:MAX_RELATED_LINKS] if index.has_lemmas else []
    )
    lemmas = (lemma for word in words for lemma in resolve_lemmas(index, word).values())
    return list(dict.fromkeys(lemmas))


def _find_lemma_forms(
    index: Index, line_numbers: list[int], verses: Sequence[Occurrence], lemmas: list[str]
) -> set[str]:
    """Return the cleaned words of `verses` that are forms of `lemmas`."""
    return {
        clean_verse(verse.text[word.start : word.end])
        for verse, words in zip(verses, fetch_line_words(index, line_numbers), strict=True)
        for word in words
        if word.lemma in lemmas
    }
