"""Exports the contents of an index as flat tables."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from ...data.files import StrPath
from ...data.tables import Table, write_tables
from ...errors import MouvanceError
from ...poems.relations import score_poem_pair
from ..serialization import CLUSTERINGS, SCORE_SCALE
from ..sources import reject_source_as_output
from ..store import Index
from .filters import get_term_totals, list_poems
from .formulas import find_formulas, formula_shares
from .lemmas import form_frequencies, lemma_frequencies
from .poems import SIMILAR_COLUMNS
from .results import BATCH_SIZE, build_poem_table

type TableBuilder = Callable[[Index], Table]

_LEMMA_TABLES = ("lemmas", "forms")
_JOIN_POEMS_AND_TERMS = "JOIN poems AS p ON p.number = poem JOIN terms AS t ON t.number = term"
_SELECT_VERSES = """
SELECT p.id, pos, kind, text, label, marks
FROM lines AS l JOIN poems AS p ON p.number = l.poem
ORDER BY l.poem, l.pos
"""
_SELECT_CLUSTERS = """
SELECT p.id, pos, l.text, cluster, tight, loose, w.text, label
FROM lines AS l JOIN poems AS p ON p.number = l.poem LEFT JOIN wordings AS w ON w.number = wording
WHERE kind = 'V'
ORDER BY l.poem, l.pos
"""
_SELECT_FOOTNOTES = """
SELECT p.id, f.value, coalesce(m.marks, '')
FROM poems AS p CROSS JOIN json_each(p.footnotes) AS f
    LEFT JOIN footnote_marks AS m ON m.poem = p.number AND m.footnote = f.key
ORDER BY p.number, f.key
"""
_SELECT_SUGGESTED_TYPES = f"""
SELECT p.id, t.id, t.name, support, accuracy FROM suggested_types {_JOIN_POEMS_AND_TERMS}
ORDER BY poem, support DESC
"""


def export_table(index: Index, name: str, output: StrPath | None = None) -> None:
    """Write a table of the index to a file.

    Args:
        index: An open index.
        name: A table name that `get_table` accepts.
        output: The file to write, whose extension selects the format: `.tsv`, `.csv`, `.xlsx`,
            `.json` or `.parquet`. None writes TSV to standard output.

    Raises:
        MouvanceError: `get_table` rejects `name`, or `output` is the index, is one of its source
            files or cannot be written.

    Example:
        >>> export_table(index, "clusters", "clusters.csv")
    """
    write_table_safely(index, get_table(index, name), output)


def write_table_safely(index: Index, table: Table, output: StrPath | None) -> None:
    """Write `table` to `output`, unless that is the index or one of its source files."""
    reject_source_as_output(index, output, table.header)
    write_tables([output], table)


def get_table(index: Index, name: str) -> Table:
    """Get a table of the index.

    Args:
        index: An open index.
        name: A name that `mouvance export INDEX` lists, such as `poems`, `verses`, `clusters` or
            `similar-poems`. Case is ignored, and `_` may replace `-`.

    Returns:
        The header and a lazy iterator of rows, which `pandas.DataFrame` accepts.

    Raises:
        MouvanceError: There is no such table, or it needs lemmas and the index has none.

    Example:
        >>> get_table(index, "footnotes").header
        ('poem_id', 'footnote', 'marks')
    """
    build_table = TABLE_BUILDERS.get(name.lower().replace("_", "-"))
    if build_table is None:
        raise MouvanceError(f"unknown table “{name}”; choose from {', '.join(TABLE_BUILDERS)}")
    return build_table(index)


def list_table_names(index: Index) -> list[str]:
    return [name for name in TABLE_BUILDERS if index.has_lemmas or name not in _LEMMA_TABLES]


def _make_sql_builder(column_names: str, query: str) -> TableBuilder:
    return lambda index: Table(column_names.split(), index.stream_rows(query))


def _make_link_builder(facet: str) -> TableBuilder:
    minor_header, minor_column = (" type_is_minor", ", minor") if facet == "type" else ("", "")
    return _make_sql_builder(
        f"poem_id {facet}_id name{minor_header}",
        f"SELECT p.id, t.id, t.name{minor_column} FROM poem_terms {_JOIN_POEMS_AND_TERMS} "
        f"WHERE facet = '{facet}' ORDER BY poem, term",
    )


def _build_metadata_table(index: Index) -> Table:
    poems = index.stream_rows("SELECT id, metadata FROM poems ORDER BY number")
    rows = (
        (poem_id, field, value)
        for poem_id, metadata_json in poems
        for field, value in json.loads(metadata_json).items()
    )
    return Table(("poem_id", "field", "value"), rows)


def _build_pair_table(index: Index, where_clause: str = "") -> Table:
    poem_ids = [poem_id for (poem_id,) in index.fetch_rows("SELECT id FROM poems ORDER BY number")]
    lengths = index.verse_counts.tolist()
    pairs = index.stream_rows(
        f"SELECT poem, other, sim_raw, sim, duplicate FROM similar_poems {where_clause} "
        "ORDER BY poem, rank"
    )
    rows = (
        (
            poem_ids[first],
            poem_ids[second],
            *score_poem_pair(lengths[first], lengths[second], *values),
        )
        for first, second, *values in pairs
    )
    return Table(SIMILAR_COLUMNS, rows)


def _build_neighbour_table(index: Index) -> Table:
    def generate_rows() -> Iterator[tuple[Any, ...]]:
        for clustering in CLUSTERINGS:
            links = index.get_array(f"neighbours_{clustering}")
            for start in range(0, links.shape[1], BATCH_SIZE):
                clusters, neighbours, *statistics = links[:, start : start + BATCH_SIZE].tolist()
                numbers = index.get_cluster_numbers(clustering)[[clusters, neighbours]].tolist()
                texts = map(index.fetch_wording_examples, (clusters, neighbours))
                for *cells, score in zip(*numbers, *texts, *statistics, strict=True):
                    yield clustering, *cells, score / SCORE_SCALE

    header = ["clustering", "cluster_1", "cluster_2", "text_1", "text_2", "pairs", "score"]
    return Table(header, generate_rows())


def _build_term_table(index: Index, facet: str) -> Table:
    poem_counts = get_term_totals(index).tolist()
    id_by_number = {None: None} | {term.number: term.id for term in index.terms}
    rows = (
        (term.id, term.name, id_by_number[term.parent], poem_counts[term.number], term.description)
        for term in index.terms
        if term.facet == facet
    )
    return Table((f"{facet}_id", "name", "parent_id", "poems", "description"), rows)


TABLE_BUILDERS: dict[str, TableBuilder] = {
    "poems": lambda index: build_poem_table(list_poems(index)),
    "metadata": _build_metadata_table,
    "footnotes": _make_sql_builder("poem_id footnote marks", _SELECT_FOOTNOTES),
    "verses": _make_sql_builder("poem_id pos verse_type text label marks", _SELECT_VERSES),
    "clusters": _make_sql_builder(
        "poem_id pos text cluster tight loose cleaned label", _SELECT_CLUSTERS
    ),
    "neighbouring-clusters": _build_neighbour_table,
    "formulas": lambda index: find_formulas(index).to_table(),
    "formula-shares": lambda index: formula_shares(index).to_table(),
    "lemmas": lambda index: lemma_frequencies(index).to_table(),
    "forms": lambda index: form_frequencies(index).to_table(),
    "similar-poems": _build_pair_table,
    "duplicates": partial(_build_pair_table, where_clause="WHERE duplicate"),
    "places": partial(_build_term_table, facet="place"),
    "collectors": partial(_build_term_table, facet="collector"),
    "types": partial(_build_term_table, facet="type"),
    "poem-places": _make_link_builder("place"),
    "poem-collectors": _make_link_builder("collector"),
    "poem-types": _make_link_builder("type"),
    "suggested-types": _make_sql_builder(
        "poem_id type_id name support accuracy", _SELECT_SUGGESTED_TYPES
    ),
    "sources": _make_sql_builder("name sha256 poems", "SELECT * FROM sources"),
    "settings": _make_sql_builder("key value", "SELECT * FROM info"),
}
