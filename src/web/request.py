"""The request object that views receive, which builds related URLs and the response."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from itertools import islice
from typing import Any, NamedTuple

from fastapi import Request
from fastapi.responses import HTMLResponse, Response

from ..data.formats.xlsx import MAX_ROW_COUNT
from ..data.tables import Table
from ..errors import MouvanceError
from ..index.query.names import get_lineage, get_term_label, get_term_lookup, get_term_reference
from ..index.store import Index
from ..index.terms import FACETS, Term
from .downloads import build_download_response
from .parameters import FILTER_NAMES, BaseParameters
from .urls import build_url, quote_value

# A view's tables by name. Only the requested one is built, and the first is the default.
type TableFactories = Mapping[str, Callable[[], Table]]

DEFAULT_PAGE_SIZE = 50
_TRANSIENT_PARAMETERS = ("page", "format", "table")  # Links do not inherit these.
_STANDALONE_SECURITY_POLICY = (
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; "
    "img-src 'self' data:; font-src data:; base-uri 'none'; frame-ancestors 'none'"
)


class Page[T](NamedTuple):
    """One page of a list of results."""

    items: Sequence[T]
    number: int  # From 1.
    page_count: int
    total_count: int  # The number of items on all pages.
    item_slice: slice  # The position of `items` in the whole list.


class TermFilter(NamedTuple):
    """One value of the `place`, `collector` or `type` parameter."""

    facet: str
    label: str  # The name to display, which is also valid as input.
    terms: list[Term]  # The terms that the value selects.
    similar_terms: list[Term]  # Terms with the same name, offered as alternatives.
    suggestions: list[str]  # If the value selects no term, the names that may have been meant.
    other_values: list[str]  # The other values of the same parameter.


def build_standalone_response(html: str) -> HTMLResponse:
    """Return a self-contained page, with a policy that allows its inline scripts and styles."""
    return HTMLResponse(html, headers={"Content-Security-Policy": _STANDALONE_SECURITY_POLICY})


class ViewRequest:
    """An HTTP request with its validated `params` and its raw `query`."""

    def __init__(self, http_request: Request, params: BaseParameters) -> None:
        self.app_state = http_request.app.state
        self.index: Index = self.app_state.index
        self.path = http_request.scope["path"]
        self.params = params
        query_params = http_request.query_params
        self.query = {key: query_params.getlist(key) for key in query_params}

    def __contains__(self, name: str) -> bool:
        return name in self.query

    @property
    def is_data_request(self) -> bool:
        return self.params.format != "html"

    @property
    def is_file_request(self) -> bool:
        """Whether the response is a file for people, whose columns are headed by titles."""
        return self.params.format not in ("html", "json")

    def get_raw_value(self, name: str) -> str:
        """Return the last value of parameter `name` as it was typed, or "" if it is absent."""
        return self.query.get(name, [""])[-1].strip()

    def replace_query(self, **query: list[str]) -> ViewRequest:
        """Return a copy of this request whose URLs are built from `query`."""
        request = copy(self)
        request.query = query
        return request

    def parse_term_filters(self) -> Iterator[TermFilter]:
        """Yield the places, collectors and types by which this request filters."""
        for facet in FACETS:
            facet_names, values = get_term_lookup(self.index, facet), self.query.get(facet, [])
            for value in dict.fromkeys(values):
                terms = facet_names.resolve_name(value)
                label = get_term_label(self.index, terms[0]) if len(terms) == 1 else value.strip()
                other_values = [other_value for other_value in values if other_value != value]
                namesakes = facet_names.find_namesakes(value)
                suggestions = [] if terms else facet_names.suggest_names(value)
                yield TermFilter(facet, label, terms, namesakes, suggestions, other_values)

    def derive_url(self, path: str = "", /, **overrides: Any) -> str:
        """Return this request's URL with `overrides` applied, and with `path` if one is given.

        An override of None removes the parameter.
        """
        inherited_query = {
            key: values for key, values in self.query.items() if key not in _TRANSIENT_PARAMETERS
        }
        return build_url(path or self.path, **inherited_query | overrides)

    def build_filtered_url(self, path: str, /, **query: Any) -> str:
        """Return the URL of `path` with `query` and this request's filters."""
        filters = {key: values for key, values in self.query.items() if key in FILTER_NAMES}
        return build_url(path, **query, **filters)

    def build_term_url(self, term: Term, path: str = "") -> str:
        """Return this request's URL with `term` added as a filter, in place of its ancestors."""
        term_lineage = get_lineage(self.index, term)
        facet_names = get_term_lookup(self.index, term.facet)
        unrelated_values = [
            value
            for value in self.query.get(term.facet, ())
            if not any(match in term_lineage for match in facet_names.resolve_name(value))
        ]
        return self.derive_url(
            path, **{term.facet: [*unrelated_values, facet_names.get_reference(term)]}
        )

    def create_term_url_builder(self, facet: str, path: str = "") -> Callable[[Term], str]:
        """Return an equivalent of `build_term_url` that is faster for many terms of `facet`."""
        if facet in self:
            return lambda term: self.build_term_url(term, path)
        base_url = self.derive_url(path)
        base_url += f"{'&' if '?' in base_url else '?'}{facet}="
        return lambda term: base_url + quote_value(get_term_reference(self.index, term))

    def paginate_items[T](
        self, items: Sequence[T], page_size: int = DEFAULT_PAGE_SIZE, default_index: int = 0
    ) -> Page[T]:
        """Return the page that `page` requests, or else the one with `items[default_index]`."""
        page_number = self.params.page or default_index // page_size + 1
        page_count = max(math.ceil(len(items) / page_size), 1)
        if page_number > page_count:
            raise MouvanceError(
                f"“page” must be a whole number from 1 to {page_count}, got {page_number}"
            )
        item_slice = slice((page_number - 1) * page_size, page_number * page_size)
        return Page(items[item_slice], page_number, page_count, len(items), item_slice)

    def render_template(
        self, template_name: str, status_code: int = 200, **context: Any
    ) -> HTMLResponse:
        template = self.app_state.templates.get_template(f"{template_name}.html")
        html = template.render(request=self, params=self.params, index=self.index, **context)
        return HTMLResponse(html, status_code)

    def send_table(self, table_factories: TableFactories, **summary: Any) -> Response:
        """Return the table that `table` requests: all its rows, or one page if `page` is given.

        `summary` holds the view's further keys for a JSON response.
        """
        table_name = self.params.table or next(iter(table_factories))
        if table_name not in table_factories:
            raise MouvanceError(
                f"“table” must be one of {', '.join(table_factories)}, got “{table_name}”"
            )
        row_count = summary.get("total", 0) if table_name == next(iter(table_factories)) else 0
        if self.params.format == "xlsx" and not self.params.page and row_count >= MAX_ROW_COUNT:
            raise MouvanceError(
                f"an Excel sheet has at most {MAX_ROW_COUNT:,} rows, and this table has "
                f"{row_count + 1:,}: use format=csv instead"
            )
        table = table_factories[table_name]()
        if self.params.page:
            start = (self.params.page - 1) * DEFAULT_PAGE_SIZE
            table = Table(table.header, islice(table.rows, start, start + DEFAULT_PAGE_SIZE))
        summary |= {"table": table_name, "tables": list(table_factories)}
        return build_download_response(table, table_name, self.params.format, summary)
