"""Passage search, as in section 5.3 of the verse paper."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ...data.cleaning import clean_verses, to_strings
from ...data.tokens import has_letter
from ...errors import MouvanceError
from ..store import Index, NotFoundError
from .external_lines import resolve_external_lines
from .filters import NO_FILTERS, Filters
from .lookup import count_distinct_values, get_lines_by_cluster, sort_unique
from .passage_results import Passage, PassageBuilder, Passages, QueryLine
from .poems import fetch_prose_numbers, fetch_verse_numbers
from .prose_matching import ProseMatches, find_in_paragraphs
from .results import fetch_poem_infos

MAX_DIST = 100
MAX_CONTEXT = 100

_SPAN_DIST, _SPAN_HITFACT = 1, 0.5
# External lines mostly come from books that combine many sources, so they get looser defaults.
_EXTERNAL_DIST, _EXTERNAL_HITFACT = 3, 0.2
_ROUNDING_TOLERANCE = 1e-9


class NoVersesError(NotFoundError):
    """The queried span contains only headings or remarks, or lies outside the poem."""


class Span(NamedTuple):
    """A range of a poem's lines.

    Attributes:
        poem_id: The poem's id.
        start: The position of the first line, counting lines of every kind from 1.
        end: The position of the last line, inclusive.
    """

    poem_id: str
    start: int
    end: int


class _Runs(NamedTuple):
    """Runs of matching lines, as parallel arrays."""

    starts: np.ndarray  # With `stops`, each run's range of the hits.
    stops: np.ndarray
    matched_counts: np.ndarray  # How many of the query's distinct verses each run contains.


def get_passage_defaults(is_external: bool) -> tuple[int, float]:
    """Return the default `dist` and `hitfact` for external lines or for a span of a poem."""
    return (_EXTERNAL_DIST, _EXTERNAL_HITFACT) if is_external else (_SPAN_DIST, _SPAN_HITFACT)


def find_passages(
    index: Index,
    query: Span | str | Iterable[str],
    dist: int | None = None,
    hitfact: float | None = None,
    context: int = 2,
    clustering: str = "default",
    filters: Filters = NO_FILTERS,
) -> Passages:
    """Find the runs of verses that are equivalent to a query's verses, in any order.

    The query's lines are also found inside prose, in nearly the same spelling. A query of prose is
    searched for clause by clause. In a span with both kinds of lines, the verses are the query.

    Args:
        index: An open index.
        query: A span of a poem, or up to 1,000 external lines, as one text or as an iterable.
        dist: The maximum number of other verses between two matching ones, from 0 to 100. The
            default is 1 for a span and 3 for external lines.
        hitfact: The minimum fraction of the query's distinct verses that a passage must contain.
            The default is 0.5 for a span and 0.2 for external lines.
        context: The number of verses to include before and after a passage, from 0 to 100.
        clustering: `default`, `tight` or `loose`.
        filters: The conditions that the poems of the results must satisfy.

    Returns:
        A lazy sequence of passages, those that match the most verses first.

    Raises:
        MouvanceError: The span's poem does not exist, the query has no lines or too many, or
            another argument is invalid.

    Example:
        >>> passage = find_passages(index, Span("demo01", 1, 4))[0]
        >>> passage.poem_id, passage.start, passage.end
        ('demo01', 1, 4)
    """
    if isinstance(query, tuple) and not all(isinstance(item, str) for item in query):
        query = Span(*query)
    elif not isinstance(query, str):
        query = "\n".join(to_strings(query))
    default_dist, default_hitfact = get_passage_defaults(isinstance(query, str))
    dist = default_dist if dist is None else dist
    hitfact = default_hitfact if hitfact is None else hitfact
    _validate_range("dist", dist, MAX_DIST)
    _validate_range("hitfact", hitfact, 1)
    _validate_range("context", context, MAX_CONTEXT)

    verses = _resolve_query(index, query)
    keys = _compute_query_keys(index, verses, clustering)
    prose_matches = find_in_paragraphs(index, clean_verses([text for text, _ in verses]))
    distinct_keys = np.unique(keys)
    hit_lines, key_indices = _find_hits(index, keys, prose_matches, clustering, filters)

    runs = _group_into_runs(index, hit_lines, key_indices, dist)
    accepted_mask = runs.matched_counts >= hitfact * len(distinct_keys) - _ROUNDING_TOLERANCE
    run_indices = np.flatnonzero(accepted_mask)
    run_indices = run_indices[np.argsort(-runs.matched_counts[run_indices], kind="stable")]
    poem_numbers = index.all_line_poems[hit_lines[runs.starts[run_indices]]]
    passage_builder = PassageBuilder(index, hit_lines, prose_matches, context)

    def read_passages(item_slice: slice) -> list[Passage]:
        poems = fetch_poem_infos(index, poem_numbers[item_slice])
        columns = (column[run_indices[item_slice]].tolist() for column in runs)
        return list(map(passage_builder.build_passage, poems, *columns, strict=True))

    hit_counts = np.bincount(key_indices, minlength=len(distinct_keys))
    return Passages(
        poem_numbers,
        read_passages,
        query_lines=_build_query_lines(
            verses, keys.tolist(), hit_counts[np.searchsorted(distinct_keys, keys)].tolist()
        ),
        matched_counts=runs.matched_counts[run_indices],
        max_rejected_count=int(runs.matched_counts[~accepted_mask].max(initial=0)),
    )


def _validate_range(name: str, value: float, maximum: float) -> None:
    if not 0 <= value <= maximum:
        raise MouvanceError(f"{name} must be between 0 and {maximum}, got {value}")


def _resolve_query(index: Index, query: Span | str) -> list[tuple[str, int | None]]:
    """Return each distinct verse of the query with its wording number, or None if it has none."""
    if isinstance(query, str):
        return resolve_external_lines(index, query)
    poem_id, start, end = query
    poem_number = index.get_poem_number(poem_id)

    def select_lines(line_by_pos: dict[int, int]) -> list[int]:
        return [number for pos, number in line_by_pos.items() if start <= pos <= end]

    if verse_numbers := select_lines(fetch_verse_numbers(index, poem_number)):
        line_by_wording: dict[int, int] = {}
        for wording, number in zip(
            index.line_wordings[verse_numbers].tolist(), verse_numbers, strict=True
        ):
            line_by_wording.setdefault(wording, number)
        rows = index.fetch_by_number("t.text", "lines", line_by_wording.values())
        return [(text, wording) for (text,), wording in zip(rows, line_by_wording, strict=True)]
    prose_lines = index.fetch_lines(select_lines(fetch_prose_numbers(index, poem_number)))
    prose = "\n".join(line.text for line in prose_lines)
    if not has_letter(prose):
        raise NoVersesError(
            f"the poem {poem_id} has no verses or prose from position {start} to {end}"
        )
    return resolve_external_lines(index, prose)


def _compute_query_keys(
    index: Index, verses: Sequence[tuple[str, int | None]], clustering: str
) -> np.ndarray:
    """Return each query line's cluster, or a negative number of its own if it has none."""
    clusters = index.get_wording_clusters(clustering)
    keys = [
        -i if wording is None else clusters[wording] for i, (_, wording) in enumerate(verses, 1)
    ]
    return np.array(keys, np.int64)


def _find_hits(
    index: Index, keys: np.ndarray, prose_matches: ProseMatches, clustering: str, filters: Filters
) -> tuple[np.ndarray, np.ndarray]:
    """Return the distinct pairs of a line and a matching key's index, in reading order."""
    distinct_keys, key_indices = np.unique(keys, return_inverse=True)
    cluster_indices = np.flatnonzero(distinct_keys >= 0)
    lines_by_cluster, clusters = (
        get_lines_by_cluster(index, clustering),
        distinct_keys[cluster_indices],
    )
    hit_lines = np.append(lines_by_cluster.find_positions(clusters), prose_matches.line_numbers)
    hit_keys = np.append(
        np.repeat(cluster_indices, lines_by_cluster.count_positions(clusters)),
        key_indices[prose_matches.text_indices],
    )
    order = index.reading_order
    packed_hits = order.ranks[hit_lines].astype(np.int64) << 32 | hit_keys
    packed_hits = sort_unique(
        packed_hits[filters.compute_mask(index)[index.all_line_poems[hit_lines]]]
    )
    return order.lines[packed_hits >> 32], packed_hits & 0xFFFFFFFF


def _build_query_lines(
    verses: Sequence[tuple[str, int | None]], keys: Sequence[int], hit_counts: Sequence[int]
) -> list[QueryLine]:
    query_lines = []
    first_text_by_key: dict[int, str] = {}
    for (text, wording), key, hit_count in zip(verses, keys, hit_counts, strict=True):
        query_lines.append(QueryLine(text, wording, hit_count, first_text_by_key.get(key)))
        first_text_by_key.setdefault(key, text)
    return query_lines


def _group_into_runs(
    index: Index, hit_lines: np.ndarray, key_indices: np.ndarray, dist: int
) -> _Runs:
    """Split `hit_lines` at each new poem and at each gap of over `dist` lines.

    Prose does not count in a gap between two verses.
    """
    order = index.reading_order
    verse_mask = hit_lines < order.verse_count
    steps = np.where(
        verse_mask & np.roll(verse_mask, 1),
        np.diff(hit_lines, prepend=0),
        np.diff(order.ranks[hit_lines], prepend=0),
    )
    start_mask = (steps > dist + 1) | (np.diff(index.all_line_poems[hit_lines], prepend=-1) != 0)
    bounds = np.append(np.flatnonzero(start_mask), len(hit_lines))
    matched_counts = count_distinct_values(np.cumsum(start_mask) - 1, key_indices, len(bounds) - 1)
    return _Runs(bounds[:-1], bounds[1:], matched_counts)
