"""Selects poems by place, collector, type, year and notes, and counts poems by term and year."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from unicodedata import normalize

import numpy as np

from ...kernels.ragged import compute_offsets, expand_rows
from ..serialization import replace_surrogates
from ..store import Index
from ..terms import FACETS, Term
from .lookup import InvertedArray, cache_per_index, sort_unique
from .names import WORD_PATTERN, get_term_label, get_term_lookup, resolve_terms
from .results import ListedPoem, Results, fetch_poem_infos

_MAX_LABELS_IN_MESSAGE = 8


@dataclass(frozen=True)
class Filters:
    """Conditions that restrict a query to some poems. A poem must satisfy all of them.

    A place, collector or type is specified by its id, its name, or prefixes of words in its name.
    A tuple selects the poems that have all of its items.

    Attributes:
        place: A place, or a region, which includes its places.
        collector: A collector.
        type: A type, or a group, which includes its types.
        year_from: The earliest year, inclusive. Setting it excludes undated poems.
        year_to: The latest year, inclusive. Setting it excludes undated poems.
        notes: Prefixes of words in the poem's id, title, metadata, prose or footnotes.
        duplicates: If False, only the earliest poem of each group of near-duplicates is selected.
    """

    place: str | tuple[str, ...] = ""
    collector: str | tuple[str, ...] = ""
    type: str | tuple[str, ...] = ""
    year_from: int | None = None
    year_to: int | None = None
    notes: str = ""
    duplicates: bool = True

    def iterate_names(self) -> Iterator[tuple[str, str]]:
        """Iterate over the requested places, collectors and types.

        Returns:
            An iterator of (facet, name) pairs, without blank names.
        """
        for facet in FACETS:
            value = getattr(self, facet)
            for name in [value] if isinstance(value, str) else value:
                if name.strip():
                    yield facet, name.strip()

    def compute_mask(self, index: Index) -> np.ndarray:
        """Apply the filters to the poems of an index.

        Args:
            index: An open index.

        Returns:
            A boolean array that is True at the number of each selected poem.

        Raises:
            MouvanceError: The index has no such place, collector or type.
        """
        poem_mask = np.ones(len(index), bool)
        for facet, name in self.iterate_names():
            poem_mask &= _compute_term_mask(index, resolve_terms(index, facet, name))
        years = index.get_array("years")  # 0 means unknown.
        if self.year_from is not None:
            poem_mask &= (years > 0) & (years >= self.year_from)
        if self.year_to is not None:
            poem_mask &= (years > 0) & (years <= self.year_to)
        if self.notes.strip():
            poem_mask &= _compute_notes_mask(index, self.notes)
        if not self.duplicates:
            poem_mask &= index.get_array("originals") < 0
        return poem_mask

    def describe_ambiguities(self, index: Index) -> list[str]:
        """Find the names that denote several places, collectors or types.

        Args:
            index: An open index.

        Returns:
            For each such name, a message that lists the terms that it matches.
        """
        messages = []
        for facet, name in self.iterate_names():
            terms = get_term_lookup(index, facet).resolve_name(name)
            if len(terms) > 1:
                labels = [get_term_label(index, term) for term in terms[:_MAX_LABELS_IN_MESSAGE]]
                if len(terms) > len(labels):
                    labels.append("…")
                messages.append(f"“{name}” matches {len(terms):,} {facet}s: {'; '.join(labels)}")
        return messages


NO_FILTERS = Filters()


def list_poems(index: Index, filters: Filters = NO_FILTERS) -> Results[ListedPoem]:
    """List the poems that match the filters.

    Args:
        index: An open index.
        filters: The conditions that a poem must satisfy.

    Returns:
        A lazy sequence with each poem's id, metadata, verse count and first verse, in corpus order.

    Raises:
        MouvanceError: `filters` names a place, collector or type that the index does not have.

    Example:
        >>> [poem.poem_id for poem in list_poems(index, Filters(place="Orrwick"))]
        ['demo01', 'demo04', 'demo12']
    """
    poem_numbers = np.flatnonzero(filters.compute_mask(index))

    def read_poems(item_slice: slice) -> list[ListedPoem]:
        return list(map(ListedPoem, fetch_poem_infos(index, poem_numbers[item_slice])))

    return Results(poem_numbers, read_poems)


def filter_lines(index: Index, line_numbers: np.ndarray, filters: Filters) -> np.ndarray:
    """Return those of `line_numbers` whose poems match `filters`, in the same order."""
    return line_numbers[filters.compute_mask(index)[index.all_line_poems[line_numbers]]]


def count_poems_by_term(index: Index, poem_numbers: np.ndarray) -> np.ndarray:
    """Return, for each term, how many of the poems have it or one of its descendants."""
    link_indices = expand_rows(_get_link_starts(index), sort_unique(poem_numbers))[0]
    return np.bincount(index.get_array("poem_terms")[1][link_indices], minlength=len(index.terms))


@cache_per_index
def get_term_totals(index: Index) -> np.ndarray:
    """Return `count_poems_by_term` for the whole corpus."""
    return np.bincount(index.get_array("poem_terms")[1], minlength=len(index.terms))


@cache_per_index
def get_terms_by_parent(index: Index, facet: str) -> dict[int | None, list[Term]]:
    """Group the terms that have poems by parent: types in catalogue order, others by name."""
    poem_counts = get_term_totals(index)
    terms = [term for term in index.terms if term.facet == facet and poem_counts[term.number]]
    if facet != "type":
        terms.sort(key=lambda term: term.name)
    terms_by_parent = defaultdict(list)
    for term in terms:
        terms_by_parent[term.parent].append(term)
    return dict(terms_by_parent)


def count_poems_by_year(index: Index, poem_numbers: np.ndarray) -> Counter[int]:
    """Return how many of the poems each year has. Year 0 counts the undated poems."""
    counts = np.bincount(index.get_array("years")[sort_unique(poem_numbers)])
    years = np.flatnonzero(counts)
    return Counter(dict(zip(years.tolist(), counts[years].tolist(), strict=True)))


@cache_per_index
def _get_link_starts(index: Index) -> np.ndarray:
    """Return the offset of each poem's links in the array `poem_terms`."""
    return compute_offsets(np.bincount(index.get_array("poem_terms")[0], minlength=len(index)))


@cache_per_index
def _get_links_by_term(index: Index) -> InvertedArray:
    return InvertedArray(index.get_array("poem_terms")[1], len(index.terms))


def _compute_term_mask(index: Index, terms: list[Term]) -> np.ndarray:
    """Return whether each poem has at least one of `terms`."""
    link_indices = _get_links_by_term(index).find_positions([term.number for term in terms])
    poem_mask = np.zeros(len(index), bool)
    poem_mask[index.get_array("poem_terms")[0][link_indices]] = True
    return poem_mask


def _compute_notes_mask(index: Index, text: str) -> np.ndarray:
    """Return whether each poem's notes contain every word of `text` as the prefix of a word."""
    poem_mask = np.zeros(len(index), bool)
    words = set(WORD_PATTERN.findall(normalize("NFC", replace_surrogates(text))))
    # Only quoted letters and digits reach FTS5, so no user input is interpreted as its syntax.
    prefixes = [f'"{word}"*' for word in sorted(words, key=len, reverse=True)]
    # A short prefix makes FTS5 merge thousands of words, so try the longest one alone first.
    if len(prefixes) > 1 and not index.fetch_rows("SELECT 1 FROM notes(?) LIMIT 1", prefixes[0]):
        return poem_mask
    if prefixes:
        ((poem_numbers_json,),) = index.fetch_rows(
            "SELECT json_group_array(rowid) FROM notes(?)", " ".join(prefixes)
        )
        poem_mask[json.loads(poem_numbers_json)] = True
    return poem_mask
