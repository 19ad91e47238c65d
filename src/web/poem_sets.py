"""Resolve query parameters to a set of poems: by search, verse, passage, lemma, ids or filters."""

from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import Field, StringConstraints

from ..errors import MouvanceError
from ..index.query.clusters import find_cluster_verses, find_wording_verses, get_verse_wording
from ..index.query.concordance import concordance
from ..index.query.filters import list_poems
from ..index.query.lemmas import search_lemmas
from ..index.query.names import find_poems_by_name, get_term_label, resolve_poem_id, resolve_terms
from ..index.query.passage_results import Passages
from ..index.query.passages import MAX_CONTEXT, MAX_DIST, Span, find_passages, get_passage_defaults
from ..index.query.results import Occurrences
from ..index.query.search import search_verses
from ..index.store import Index, NotFoundError
from .parameters import (
    Clustering,
    FilterParameters,
    Fraction,
    NonNegativeInteger,
    PoemIdParameters,
    ShortText,
    require_parameter,
)

MAX_LISTED_IDS = 1000
MAX_PASTED_LENGTH = 10_000  # In characters. The pasted lines must fit in a URL.

type Spelling = Literal["any", "exact", "lemma"]


class SearchParameters(FilterParameters):
    q: ShortText = ""
    spelling: Spelling = "any"

    def search_index(self, index: Index) -> Occurrences:
        if self.spelling == "lemma":
            return search_lemmas(index, self.q, self.filters)
        return search_verses(index, self.q, self.spelling == "exact", self.filters)


class VerseParameters(FilterParameters, PoemIdParameters):
    pos: NonNegativeInteger | None = None
    wording: NonNegativeInteger | None = None
    clustering: Clustering = "default"
    spelling: Spelling = "any"

    def find_occurrences(self, index: Index) -> Occurrences:
        """Return the occurrences of the verse's cluster, or of its wording if spelling=exact."""
        wording = self.resolve_wording(index)
        if self.spelling == "exact":
            return find_wording_verses(index, wording, self.filters)
        return find_cluster_verses(index, wording, self.clustering, self.filters)

    def resolve_wording(self, index: Index) -> int:
        """Return the wording number of the verse at `nro` and `pos`, or else `wording`."""
        if self.wording is not None and not self.nro:
            return validate_wording_number(index, self.wording)
        return get_verse_wording(
            index, self.resolve_poem_id(index), require_parameter(self.pos, "pos", "a line number")
        )


class PassageParameters(FilterParameters, PoemIdParameters):
    lines: Annotated[str, StringConstraints(max_length=MAX_PASTED_LENGTH)] = ""
    start: NonNegativeInteger | None = None
    end: NonNegativeInteger | None = None
    dist: Annotated[int, Field(ge=0, le=MAX_DIST)] | None = None
    hitfact: Fraction | None = None
    context: Annotated[int, Field(ge=0, le=MAX_CONTEXT)] = 2
    clustering: Clustering = "default"

    def resolve_span(self, index: Index) -> Span | None:
        """Return the span of a poem to search for, or None if the query is the pasted `lines`."""
        if self.lines:
            return None
        source_id = self.resolve_poem_id(index)
        start = require_parameter(self.start, "start", "a line number")
        end = start if self.end is None else self.end
        return Span(source_id, min(start, end), max(start, end))

    @property
    def search_settings(self) -> tuple[int, float, int, str]:
        """`dist`, `hitfact`, `context` and `clustering`, with defaults for the absent ones."""
        default_dist, default_hitfact = get_passage_defaults(bool(self.lines) or self.start is None)
        return (
            default_dist if self.dist is None else self.dist,
            default_hitfact if self.hitfact is None else self.hitfact,
            self.context,
            self.clustering,
        )

    def search_passages(self, index: Index) -> Passages:
        query = self.resolve_span(index) or self.lines
        return find_passages(index, query, *self.search_settings, self.filters)


class PoemSetParameters(SearchParameters, VerseParameters, PassageParameters):
    """The parameters of every view whose results define a set of poems."""

    lemma: ShortText = ""
    form: ShortText = ""
    source: Literal["cluster"] | None = None  # Runoregi's flag for a set given by `nro` and `pos`.


class PoemSet(NamedTuple):
    poem_numbers: np.ndarray
    title: str
    source_path: str = ""  # The path of the view whose results these poems are, if any.

    def select_longest(self, index: Index, limit: int) -> np.ndarray:
        """Return the numbers of the `limit` longest poems, in the set's order."""
        longest_indices = np.argsort(-index.verse_counts[self.poem_numbers], kind="stable")[:limit]
        return self.poem_numbers[np.sort(longest_indices)]


def resolve_poem_set(index: Index, params: PoemSetParameters) -> PoemSet:
    """Return the poems that `params` select, with a title that describes them."""
    if params.lines or params.start is not None:
        passages = params.search_passages(index)
        return PoemSet(_drop_repeats(passages.poems), "Poems with the passage", "/passage")
    if params.lemma:
        occurrences = concordance(index, params.lemma, form=params.form, filters=params.filters)
        title = f"Poems with “{params.form or occurrences.lemma}”"
        return PoemSet(_drop_repeats(occurrences.poems), title, "/lemma")
    if params.q:
        hits = params.search_index(index)
        return PoemSet(_drop_repeats(hits.poems), f"Poems with “{params.q}”", "/search")
    if params.pos is not None or params.wording is not None or params.source:
        title = f"Poems with “{index.fetch_wording_examples([params.resolve_wording(index)])[0]}”"
        return PoemSet(_drop_repeats(params.find_occurrences(index).poems), title, "/verse")
    if params.nro:
        poem_ids = resolve_listed_ids(index, params, MAX_LISTED_IDS)
        poem_numbers = np.array(list(map(index.get_poem_number, poem_ids)))
        return PoemSet(
            poem_numbers[params.filters.compute_mask(index)[poem_numbers]], "Chosen poems"
        )
    filter_labels = []
    for facet, name in params.filters.iterate_names():
        terms = resolve_terms(index, facet, name)
        filter_labels.append(get_term_label(index, terms[0]) if len(terms) == 1 else name)
    return PoemSet(list_poems(index, params.filters).poems, " · ".join(filter_labels) or "Poems")


def resolve_listed_ids(index: Index, params: PoemIdParameters, max_count: int) -> list[str]:
    """Return the distinct poem ids in `nro`, which may be repeated or hold a comma-separated list.

    A value is not split at its commas if it is itself the id or title of a poem.
    """
    names: list[str] = []
    for value in params.nro:
        if "," not in value or find_poems_by_name(index, value):
            names.append(value)
        else:
            names += filter(None, map(str.strip, value.split(",")))
    if not 0 < (name_count := len(set(names))) <= max_count:
        raise MouvanceError(
            f"“nro” must name from 1 to {max_count} poems, got {name_count}: "
            "tick them in a list of poems, or write nro=ID,ID"
        )
    return list(dict.fromkeys(resolve_poem_id(index, name) for name in names))


def validate_wording_number(index: Index, wording: int) -> int:
    """Return `wording`, or raise NotFoundError if `index` has no wording with that number."""
    if wording >= len(index.get_wording_clusters("default")):
        raise NotFoundError(f"{index.path.name} has no wording with the number {wording}")
    return wording


def _drop_repeats(poem_numbers: np.ndarray) -> np.ndarray:
    """Return each poem number once, in the order of first occurrence."""
    return poem_numbers[np.sort(np.unique(poem_numbers, return_index=True)[1])]
