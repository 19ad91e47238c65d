"""Queries about formulas: verses, and runs of verses, that recur in several poems."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from ...data.documents import Line
from ...errors import MouvanceError
from ..store import Index, NotFoundError
from .filters import NO_FILTERS, Filters, filter_lines
from .poems import fetch_verse_numbers
from .records import Records
from .recurrence import (
    MIN_WITNESSES,
    Runs,
    compute_statistics,
    count_formulaic_verses,
    find_recurring_runs,
    select_recurring,
)
from .results import fetch_poem_infos, format_label_range

SORT_ORDERS = ("poems", "places", "years", "occurrences")
MAX_FORMULA_LENGTH = 20


class Formula(NamedTuple):
    formula: str  # Its most frequent wording, with " / " between verses.
    occurrences: int
    poems: int
    places: int
    first_year: int | None
    last_year: int | None
    poem_id: str  # With `pos`, the first occurrence of that wording.
    pos: int
    label: str  # The edition's citation of the verse at `pos`.


class FormulaShare(NamedTuple):
    poem_id: str
    verses: int
    formulaic: int  # The number of its verses that are in a formula.
    share: float  # formulaic / verses
    title: str
    year: int | None
    place: str
    region: str
    collector: str
    types: str
    duplicate_of: str | None


class FormulaRun(NamedTuple):
    poem_id: str
    start: int  # The position of its first verse.
    end: int  # The position of its last verse.
    verses: str
    title: str
    year: int | None
    place: str
    region: str
    collector: str
    types: str
    duplicate_of: str | None
    label: str  # The edition's citation of the run.


class FormulaRuns(Records[FormulaRun]):
    """The occurrences of one formula, in corpus order. `formula` is the query's verses."""

    def __init__(self, index: Index, query_line: int, length: int, first_lines: np.ndarray) -> None:
        super().__init__(FormulaRun, index.line_poems[first_lines], self._read_runs)
        self._index, self._length, self._first_lines = index, length, first_lines
        self.formula = index.fetch_wording_examples(
            index.line_wordings[query_line : query_line + length]
        )

    def fetch_verses(self, item_slice: slice) -> list[list[Line]]:
        """Return the lines of each occurrence in `item_slice`."""
        line_numbers = _expand_runs(self._first_lines[item_slice], self._length)
        lines = self._index.fetch_lines(line_numbers.ravel())
        return [lines[start : start + self._length] for start in range(0, len(lines), self._length)]

    def _read_runs(self, item_slice: slice) -> list[FormulaRun]:
        poems, runs = fetch_poem_infos(self._index, self.poems[item_slice]), []
        for poem, lines in zip(poems, self.fetch_verses(item_slice), strict=True):
            text = " / ".join(line.text for line in lines)
            cells = poem.id, lines[0].pos, lines[-1].pos, text, *poem.to_cells()
            runs.append(FormulaRun._make((*cells, format_label_range(lines[0], lines[-1]))))
        return runs


def find_formulas(
    index: Index,
    length: int = 1,
    sort: str = "poems",
    min_poems: int = 2,
    clustering: str = "default",
    filters: Filters = NO_FILTERS,
) -> Records[Formula]:
    """Find the runs of verses that recur in several poems. Verses of one cluster count as equal.

    Args:
        index: An open index.
        length: The number of consecutive verses in a formula, from 1 to 20.
        sort: The descending sort key: `poems`, `places`, `occurrences`, or `years` for the time
            from the first occurrence to the last.
        min_poems: The minimum number of poems with the formula. Near-duplicates count as one.
        clustering: `default`, `tight` or `loose`.
        filters: The conditions that select the poems to search.

    Returns:
        A lazy sequence with each formula's most frequent wording, counts, and first and last year.

    Raises:
        MouvanceError: An argument is invalid.

    Example:
        >>> couplets = [row.formula for row in find_formulas(index, length=2, sort="places")]
    """
    if sort not in SORT_ORDERS:
        raise MouvanceError(f"sort must be one of {', '.join(SORT_ORDERS)}, got “{sort}”")
    runs = _select_runs(index, length, min_poems, clustering, filters)
    run_starts, poem_counts, place_counts, first_years, last_years = (
        index.get_cached(("formulas", length, clustering), lambda: compute_statistics(index, runs))
        if runs is find_recurring_runs(index, length, clustering)
        else compute_statistics(index, runs)
    )
    run_counts = np.diff(run_starts)
    primary_key, secondary_key = {
        "poems": (poem_counts, run_counts),
        "places": (place_counts, poem_counts),
        "years": (last_years - first_years, poem_counts),
        "occurrences": (run_counts, poem_counts),
    }[sort]
    order = np.lexsort((-secondary_key, -primary_key))

    def read_formulas(item_slice: slice) -> list[Formula]:
        numbers = order[item_slice]
        run_groups = (runs.first_lines[run_starts[i] : run_starts[i + 1]] for i in numbers)
        first_lines = np.array([_pick_example(index, group, length) for group in run_groups], int)
        wordings = index.line_wordings[_expand_runs(first_lines, length)]
        texts = index.fetch_wording_examples(wordings.ravel())
        locations = index.fetch_by_number(
            "(SELECT id FROM poems WHERE number = t.poem), t.pos, t.label", "lines", first_lines
        )
        rows = zip(
            [" / ".join(texts[start : start + length]) for start in range(0, len(texts), length)],
            run_counts[numbers].tolist(),
            poem_counts[numbers].tolist(),
            place_counts[numbers].tolist(),
            [year or None for year in first_years[numbers].tolist()],
            [year or None for year in last_years[numbers].tolist()],
            locations,
            strict=True,
        )
        return [Formula._make((*cells, *location)) for *cells, location in rows]

    return Records(Formula, order, read_formulas)


def formula_shares(
    index: Index,
    length: int = 1,
    min_poems: int = 2,
    clustering: str = "default",
    filters: Filters = NO_FILTERS,
) -> Records[FormulaShare]:
    """Compute the fraction of each poem's verses that are in the formulas of `find_formulas`.

    Args:
        index: An open index.
        length: The number of consecutive verses in a formula, from 1 to 20.
        min_poems: The minimum number of poems with a formula. Near-duplicates count as one.
        clustering: `default`, `tight` or `loose`.
        filters: The conditions that select the poems to search and list.

    Returns:
        A lazy sequence of poems by descending `share`, which is `formulaic / verses`.

    Raises:
        MouvanceError: An argument is invalid.

    Example:
        >>> fractions = {row.poem_id: row.share for row in formula_shares(index)}
    """
    runs = _select_runs(index, length, min_poems, clustering, filters)
    formulaic_counts = count_formulaic_verses(index, runs, length)
    fractions = formulaic_counts / np.maximum(index.verse_counts, 1)
    poem_numbers = np.flatnonzero(filters.compute_mask(index))
    order = np.lexsort((-formulaic_counts[poem_numbers], -fractions[poem_numbers]))
    poem_numbers = poem_numbers[order]

    def read_rows(item_slice: slice) -> list[FormulaShare]:
        numbers = poem_numbers[item_slice]
        columns = formulaic_counts[numbers].tolist(), fractions[numbers].round(3).tolist()
        return [
            FormulaShare(poem.id, poem.verses, count, fraction, *poem.to_cells())
            for poem, count, fraction in zip(
                fetch_poem_infos(index, numbers), *columns, strict=True
            )
        ]

    return Records(FormulaShare, poem_numbers, read_rows)


def compute_formulaic_fraction(
    index: Index, poem_number: int, clustering: str = "default"
) -> float:
    """Return the fraction of a poem's verses that occur outside it and its near-duplicates."""
    formulaic_counts = index.get_cached(
        ("formulaic", clustering),
        lambda: count_formulaic_verses(index, find_recurring_runs(index, 1, clustering), 1),
    )
    return float(formulaic_counts[poem_number] / max(index.verse_counts[poem_number], 1))


def find_formula_runs(
    index: Index,
    poem_id: str,
    pos: int,
    length: int,
    clustering: str = "default",
    filters: Filters = NO_FILTERS,
) -> FormulaRuns:
    """Return every run that is equivalent to the `length` verses from position `pos` of a poem."""
    _validate_length(length)
    poem_number = index.get_poem_number(poem_id)
    query_line = fetch_verse_numbers(index, poem_number).get(pos)
    if query_line is None or query_line + length > index.get_verse_slice(poem_number).stop:
        raise NotFoundError(f"the poem {poem_id} has no run of {length} verses at position {pos}")
    clusters, line_poems = index.get_line_clusters(clustering), index.line_poems
    first_lines = np.flatnonzero(clusters[: len(clusters) - length + 1] == clusters[query_line])
    first_lines = first_lines[line_poems[first_lines] == line_poems[first_lines + length - 1]]
    first_lines = filter_lines(index, first_lines, filters)
    for offset in range(1, length):
        first_lines = first_lines[clusters[first_lines + offset] == clusters[query_line + offset]]
    return FormulaRuns(index, query_line, length, first_lines)


def _select_runs(
    index: Index, length: int, min_poems: int, clustering: str, filters: Filters
) -> Runs:
    """Return the runs that recur among the filtered poems: the cached object, if all runs do."""
    _validate_length(length)
    if min_poems < MIN_WITNESSES:
        raise MouvanceError(f"min_poems must be at least {MIN_WITNESSES}, got {min_poems}")
    runs, poem_mask = find_recurring_runs(index, length, clustering), filters.compute_mask(index)
    if poem_mask.all() and min_poems == MIN_WITNESSES:
        return runs
    run_mask = poem_mask[index.line_poems[runs.first_lines]]
    return select_recurring(
        index, runs.formula_numbers[run_mask], runs.first_lines[run_mask], min_poems
    )


def _expand_runs(first_lines: np.ndarray, length: int) -> np.ndarray:
    """Return the line numbers of each run, shape [run_count, length]."""
    return first_lines[:, None] + np.arange(length)


def _pick_example(index: Index, first_lines: np.ndarray, length: int) -> int:
    """Return the first line of the first run that has the runs' most frequent wording.

    A tie goes to the lowest wording numbers, which are the most frequent verses of the corpus.
    """
    wordings = list(map(tuple, index.line_wordings[_expand_runs(first_lines, length)].tolist()))
    counts = Counter(wordings)
    top_wording = min(counts, key=lambda wording: (-counts[wording], sum(wording)))
    return int(first_lines[wordings.index(top_wording)])


def _validate_length(length: int) -> None:
    if not 1 <= length <= MAX_FORMULA_LENGTH:
        raise MouvanceError(f"length must be between 1 and {MAX_FORMULA_LENGTH}, got {length}")
