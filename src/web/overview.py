"""Summarize a set of poems: a map, a timeline, and its counts by place, collector and type."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..data.tables import Table
from ..index.query.filters import NO_FILTERS, count_poems_by_term, count_poems_by_year
from ..index.query.lookup import cache_per_index, sort_unique
from ..index.store import Index
from ..index.terms import Term
from .maps import MapViewport
from .parameters import MAX_YEAR, FilterParameters
from .request import TableFactories, ViewRequest

MAX_TIMELINE_BARS = 40
TIMELINE_BIN_WIDTHS = (1, 5, 10, 25, 50, 100, 500)  # In years.
# The index's facets, with regions (places that contain other places) as a separate facet.
OVERVIEW_FACETS = ("region", "place", "collector", "type")


class TimelineBar(NamedTuple):
    first_year: int
    last_year: int
    poem_count: int


class RankedTerms(Sequence[tuple[Term, int]]):
    """The (term, poem count) pairs of `term_numbers` with a nonzero count, largest count first.

    Pairs are created on access, because a page shows only a few of thousands.
    """

    def __init__(
        self, terms: list[Term], term_numbers: np.ndarray, poem_counts: np.ndarray
    ) -> None:
        self._terms = terms
        self._poem_counts = poem_counts
        used_numbers = term_numbers[poem_counts[term_numbers] > 0]
        self._ranking = used_numbers[np.argsort(-poem_counts[used_numbers], kind="stable")]

    def __len__(self) -> int:
        return len(self._ranking)

    def __getitem__(self, item: Any) -> Any:
        term_numbers = self._ranking[item]
        if not isinstance(item, slice):
            return self._terms[term_numbers], int(self._poem_counts[term_numbers])
        terms = map(self._terms.__getitem__, term_numbers.tolist())
        return list(zip(terms, self._poem_counts[term_numbers].tolist(), strict=True))


class Overview:
    """The statistics of the distinct poems in `poem_numbers`, most computed on first use."""

    def __init__(self, request: ViewRequest, poem_numbers: np.ndarray) -> None:
        self._index = request.index
        self._corpus_map = request.app_state.corpus_map
        self._poem_numbers = sort_unique(poem_numbers)
        params = request.params
        self._filters = params.filters if isinstance(params, FilterParameters) else NO_FILTERS
        self._counts_by_year = count_poems_by_year(self._index, self._poem_numbers)
        self.undated_count = self._counts_by_year.pop(0, 0)
        self.poem_count = len(self._poem_numbers)

    @cached_property
    def ranked_terms(self) -> dict[str, RankedTerms]:
        """The terms of each of OVERVIEW_FACETS, with their poem counts."""
        poem_counts = count_poems_by_term(self._index, self._poem_numbers)
        return {
            facet: RankedTerms(self._index.terms, term_numbers, poem_counts)
            for facet, term_numbers in _group_terms_by_facet(self._index).items()
        }

    @cached_property
    def map_viewport(self) -> MapViewport | None:
        return self._corpus_map.build_viewport(self.ranked_terms["place"][:])

    @cached_property
    def unmapped_count(self) -> int:
        """The number of poems that have no place with a polygon."""
        return int(np.count_nonzero(~_compute_mapped_mask(self._index)[self._poem_numbers]))

    @cached_property
    def timeline_bars(self) -> list[TimelineBar]:
        if not self._counts_by_year:
            return []
        first_year, last_year = min(self._counts_by_year), max(self._counts_by_year)
        bin_width = next(
            width
            for width in TIMELINE_BIN_WIDTHS
            if (last_year - first_year) // width < MAX_TIMELINE_BARS
        )
        bin_counts = Counter[int]()
        for year, poem_count in self._counts_by_year.items():
            bin_counts[year - year % bin_width] += poem_count
        # A bar links to the poems of its years, so its range is clipped to the year filters.
        min_year, max_year = self._filters.year_from or 0, self._filters.year_to or MAX_YEAR
        return [
            TimelineBar(
                max(start, min_year), min(start + bin_width - 1, max_year), bin_counts[start]
            )
            for start in range(first_year - first_year % bin_width, last_year + 1, bin_width)
        ]

    @property
    def table_factories(self) -> TableFactories:
        return {
            "places": lambda: self._build_term_table("place"),
            "regions": lambda: self._build_term_table("region"),
            "collectors": lambda: self._build_term_table("collector"),
            "types": lambda: self._build_term_table("type"),
            "years": self._build_year_table,
        }

    def _build_term_table(self, facet: str) -> Table:
        term_names = {None: None} | {term.number: term.name for term in self._index.terms}
        rows = [
            (term.id, term.name, poem_count, term_names[term.parent])
            for term, poem_count in self.ranked_terms[facet][:]
        ]
        return Table((f"{facet}_id", "name", "poems", "parent"), rows)

    def _build_year_table(self) -> Table:
        undated_rows = [(None, self.undated_count)] if self.undated_count else []
        return Table(("year", "poems"), [*self._counts_by_year.items(), *undated_rows])


@cache_per_index
def _group_terms_by_facet(index: Index) -> dict[str, np.ndarray]:
    """Return the term numbers of each of OVERVIEW_FACETS. Types that have subtypes are omitted."""
    parent_numbers = {term.parent for term in index.terms}
    term_numbers: dict[str, list[int]] = {facet: [] for facet in OVERVIEW_FACETS}
    for term in index.terms:
        if term.number not in parent_numbers:
            term_numbers[term.facet].append(term.number)
        elif term.facet == "place":
            term_numbers["region"].append(term.number)
    return {facet: np.array(numbers, np.int64) for facet, numbers in term_numbers.items()}


@cache_per_index
def _compute_mapped_mask(index: Index) -> np.ndarray:
    """Return whether each poem has a place with a polygon, shape [poem_count]."""
    polygon_mask = np.array([term.area is not None for term in index.terms], bool)
    poem_numbers, term_numbers = index.get_array("poem_terms")
    mapped_mask = np.zeros(len(index), bool)
    mapped_mask[poem_numbers[polygon_mask[term_numbers]]] = True
    return mapped_mask
