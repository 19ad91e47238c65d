"""Align poems of an index verse by verse, and prepare the synoptic table for display."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from markupsafe import Markup

from ..align.tables.corpus_synopsis import build_corpus_synopsis
from ..align.tables.synopsis import Row, synoptic_table
from ..align.tables.writers import tabulate_rows
from ..data.documents import Line, Poem
from ..data.tables import Table
from ..errors import MouvanceError
from ..index.query.poems import fetch_verse_numbers, get_poem
from ..index.query.results import fetch_poem_infos
from ..index.store import Index
from .markup import render_differences, render_line
from .urls import build_url

MAX_COMPARED_POEMS = 50
MAX_COLLATED_POEMS = 200
MAX_COMPARED_VERSES = 200_000  # Summed over the compared poems.
CELLS_PER_PAGE = 4000


class DisplayCell(NamedTuple):
    """One poem's part of a row of the HTML table."""

    lines: Sequence[tuple[Line, Markup]]  # Each line with its HTML.
    is_positional: bool = False


_EMPTY_CELL = DisplayCell(())


class DisplayRow(NamedTuple):
    """A row of the HTML table: one set of aligned verses, or a run of unpaired verses."""

    is_unpaired: bool
    cells: list[DisplayCell]


@lru_cache(maxsize=16)  # So that paging and downloading do not align the poems again.
def align_poems(index: Index, *poem_ids: str) -> Sequence[Row]:
    poems = load_compared_poems(index, poem_ids)
    if len(poems) <= 2:
        return synoptic_table(poems)
    return build_corpus_synopsis(poems, [_fetch_clusters(index, poem.id) for poem in poems])


def _fetch_clusters(index: Index, poem_id: str) -> dict[int, int]:
    """Return the cluster of each of a poem's verses, by its `pos`."""
    verse_numbers = fetch_verse_numbers(index, index.get_poem_number(poem_id))
    clusters = index.get_line_clusters("default")[list(verse_numbers.values())]
    return dict(zip(verse_numbers, clusters.tolist(), strict=True))


def load_compared_poems(index: Index, poem_ids: Sequence[str]) -> list[Poem]:
    """Return the poems, each with its title in the index as `metadata["title"]`."""
    poem_infos = fetch_poem_infos(index, map(index.get_poem_number, poem_ids))
    verse_count = sum(poem_info.verses for poem_info in poem_infos)
    if verse_count > MAX_COMPARED_VERSES:
        raise MouvanceError(
            f"the browser compares at most {MAX_COMPARED_VERSES:,} verses, and these poems have "
            f"{verse_count:,}: use `mouvance align` instead"
        )
    poems = [get_poem(index, poem_info.id) for poem_info in poem_infos]
    for poem, poem_info in zip(poems, poem_infos, strict=True):
        poem.metadata["title"] = poem_info.title
    return poems


def build_poem_links(poems: Sequence[Poem]) -> list[tuple[str, str]]:
    """Return each poem's title and URL, for the header of a self-contained page."""
    return [(poem.metadata["title"], build_url("/poem", nro=poem.id)) for poem in poems]


def count_filled_cells(row: Row) -> int:
    return len(row) - row.count(None)


def render_rows(rows: Sequence[Row]) -> Iterator[DisplayRow]:
    """Yield `rows` as HTML, with each run of unpaired verses merged into one row.

    In a table of two poems, the letters that differ are marked, except in a link by position.
    """
    for is_unpaired, run in groupby(rows, lambda row: count_filled_cells(row) == 1):
        if is_unpaired:
            yield DisplayRow(True, list(map(_render_cell, zip(*run, strict=True))))
        else:
            yield from (DisplayRow(False, _render_paired_cells(row)) for row in run)


def _render_cell(column: Sequence[Line | None]) -> DisplayCell:
    return DisplayCell([(line, render_line(line)) for line in column if line])


def _render_paired_cells(row: Row) -> list[DisplayCell]:
    if len(row) == 2 and not row.positional_columns:
        first, second = filter(None, row)
        first_html, second_html = render_differences(first, second)
        return [DisplayCell([(first, first_html)]), DisplayCell([(second, second_html)])]
    return [
        DisplayCell([(line, render_line(line))], column in row.positional_columns)
        if line
        else _EMPTY_CELL
        for column, line in enumerate(row)
    ]


def build_synopsis_table(rows: Sequence[Row], poem_names: Sequence[str] = ()) -> Table:
    """Return a table with a position column and a text column for each poem.

    A label column follows for each poem that has labels, and `by_position` if any line is in its
    row by position alone. Without `poem_names`, there must be two poems, which are numbered.
    """
    names = poem_names or ["1", "2"]

    def name_column(column: int, field: str) -> str:
        if not poem_names:
            return f"{field}_{names[column]}"
        return names[column] if field == "text" else f"{names[column]} {field}"

    columns = range(len(names))
    fields = [(column, field) for column in columns for field in ("pos", "text")]
    fields += [
        (column, "label")
        for column in columns
        if any((line := row[column]) and line.label for row in rows)
    ]
    header = [name_column(*field) for field in fields]
    return tabulate_rows(rows, dict(zip(fields, header, strict=True)), names)
