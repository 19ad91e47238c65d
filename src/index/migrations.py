"""Presents an index of format 1 or 2 as one of the current format.

The file is never modified, and opening it converts nothing. Temporary views replace the tables that
have changed, and a poem's lines or an array are converted on first use.
"""

import json
import sqlite3
from functools import cached_property, lru_cache
from typing import override

import numpy as np

from ..data.cleaning import clean_verses
from ..data.documents import PROSE, Line
from ..data.formats.skvr import parse_inline_markup
from ..kernels.ragged import compute_offsets
from ..verses.vocabulary import Vocabulary
from .database import Database
from .derived_arrays import build_paragraph_arrays, find_long_verses, select_wording_examples
from .serialization import (
    PARAGRAPH_PREFIX,
    VOCABULARY_ARRAY_NAMES,
    serialize_marks,
    serialize_vocabulary,
)

FORMAT_1_INFO_KEYS = (
    "title",
    "method",
    "seed",
    "encoding",
    "format",
    "mouvance",
    "verse_method",
    "counts",
    "suggestion_trials",
)

_CREATE_FORMAT_2_TABLES = """
PRAGMA temp_store = MEMORY;
CREATE TEMP TABLE footnote_marks (poem, footnote, marks);
"""
_CREATE_FORMAT_1_VIEWS = """
CREATE TEMP VIEW arrays AS SELECT name, NULL AS crc32, data FROM main.arrays;
CREATE TEMP VIEW lines AS SELECT
    number, poem, pos, kind, line_text(poem, number) AS text, line_label(poem, number) AS label,
    wording, line_marks(poem, number) AS marks
FROM main.lines;
CREATE TEMP VIEW poems AS SELECT
    number, id, title, year, verses, first_verse(number) AS first_verse, duplicate_of, source,
    metadata, footnotes
FROM main.poems;
"""
# Format 1's cleaning split a word at a digit, and kept the vowel marks of Hebrew and Arabic.
# This selects each wording that may be affected, with the number of its first line.
_SELECT_AFFECTED_WORDINGS = """
SELECT wording, min(number) FROM main.lines
WHERE wording NOT NULL AND text GLOB '*[0-9\u0591-\u06ff]*'
    AND poem IN (SELECT value FROM json_each(?))
GROUP BY wording
"""
_SELECT_NUMERAL_LINES = (
    "SELECT number FROM main.lines WHERE wording NOT NULL AND text GLOB '*[0-9]*'"
)
_POEM_CACHE_SIZE = 2000


class Format2Adapter:
    """Adds tables to `connection`, and loads arrays as the current format defines them."""

    def __init__(self, database: Database, connection: sqlite3.Connection) -> None:
        self._database = database
        connection.executescript(_CREATE_FORMAT_2_TABLES)

    def load_array(self, name: str) -> np.ndarray:
        database = self._database
        if name.startswith(PARAGRAPH_PREFIX):
            return self._paragraph_arrays[name]
        if name == "prose_lines":
            return self._locate_prose_lines()
        if name == "wording_examples":
            line_lengths = self._read_verse_column("length(text)")
            return select_wording_examples(database.get_array("line_wordings"), line_lengths)
        if name == "word_starts":  # Format 2 lemmatized no prose.
            word_counts = np.diff(database.read_stored_array(name))
            return compute_offsets(np.insert(word_counts, database.get_array("prose_lines")[1], 0))
        return database.read_stored_array(name)

    def _locate_prose_lines(self) -> np.ndarray:
        query = "SELECT number, poem << 32 | pos FROM main.lines WHERE number >= ? AND kind = ?"
        rows = self._database.fetch_rows(query, self._get_verse_count(), PROSE)
        line_numbers, locations = np.array(rows, np.int64).reshape(-1, 2).T
        verse_locations = self._read_verse_column("poem << 32 | pos") if rows else locations
        return np.array([line_numbers, np.searchsorted(verse_locations, locations)], np.int32)

    @cached_property
    def _paragraph_arrays(self) -> dict[str, np.ndarray]:
        long_verses = find_long_verses(
            self._database.get_array("line_wordings"), self._database.get_array("token_starts")
        )
        rows = self._database.fetch_rows(
            "SELECT number, text FROM lines WHERE number IN (SELECT value FROM json_each(?) "
            "UNION SELECT number FROM main.lines WHERE number >= ? AND kind = ?) "
            "ORDER BY poem, pos",
            json.dumps(long_verses.tolist()),
            self._get_verse_count(),
            PROSE,
        )
        line_numbers = np.array([number for number, _ in rows], np.int32)
        return build_paragraph_arrays(line_numbers, [text for _, text in rows])

    def _get_verse_count(self) -> int:
        return int(self._database.get_array("starts")[-1])

    def _read_verse_column(self, expression: str) -> np.ndarray:
        """Return the integer value of a SQL `expression` for each verse."""
        query = f"SELECT {expression} FROM main.lines WHERE number < ? ORDER BY number"
        rows = self._database.stream_rows(query, self._get_verse_count())
        return np.fromiter((value for (value,) in rows), np.int64)


class Format1Adapter(Format2Adapter):
    """Also replaces the tables and arrays that format 2 changed."""

    def __init__(self, database: Database, connection: sqlite3.Connection) -> None:
        super().__init__(database, connection)
        get_lines = lru_cache(_POEM_CACHE_SIZE)(self._convert_lines)

        def get_first_verse(poem_number: int) -> str:
            span = database.get_verse_slice(poem_number)
            return get_lines(poem_number)[span.start].text if span.stop > span.start else ""

        connection.create_function("line_text", 2, lambda poem, line: get_lines(poem)[line].text)
        connection.create_function("line_label", 2, lambda poem, line: get_lines(poem)[line].label)
        connection.create_function(
            "line_marks", 2, lambda poem, line: serialize_marks(get_lines(poem)[line])
        )
        connection.create_function("first_verse", 1, get_first_verse)
        connection.executescript(_CREATE_FORMAT_1_VIEWS)

    @override
    def load_array(self, name: str) -> np.ndarray:
        if name.startswith("cluster_numbers_"):
            # Tables that users exported from format 1 contain these numbers, so they are kept.
            return self._database.get_array(name.replace("cluster_numbers_", "clusters_"))
        if name == "numeral_lines":
            return np.array(self._database.fetch_rows(_SELECT_NUMERAL_LINES), np.int32).ravel()
        if name in VOCABULARY_ARRAY_NAMES and self._rebuilt_vocabulary:
            return serialize_vocabulary(self._rebuilt_vocabulary)[name]
        return super().load_array(name)

    def _convert_lines(self, poem_number: int) -> dict[int, Line]:
        """Return a poem's lines by line number, parsing the SKVR markup that format 1 retained."""
        rows = self._database.fetch_poem_rows(
            "number, pos, text, kind, label", "main.lines", poem_number
        )
        lines = [Line(*row[1:]) for row in rows]
        (poem_row,) = self._database.fetch_by_number(
            "t.source, t.metadata, t.footnotes", "main.poems", [poem_number]
        )
        if _is_skvr(*poem_row):
            lines = parse_inline_markup(lines)
        return {row[0]: line for row, line in zip(rows, lines, strict=True)}

    @cached_property
    def _rebuilt_vocabulary(self) -> Vocabulary | None:
        """The vocabulary under the current cleaning rules, or None if it equals the stored one."""
        database = self._database
        poem_rows = database.fetch_rows(
            "SELECT number, source, metadata, footnotes FROM main.poems"
        )
        non_skvr_poems = [number for number, *cells in poem_rows if not _is_skvr(*cells)]
        if not non_skvr_poems:
            return None
        line_by_wording = dict(
            database.fetch_rows(_SELECT_AFFECTED_WORDINGS, json.dumps(non_skvr_poems))
        )
        lines = database.fetch_lines(line_by_wording.values())
        cleaned_texts = clean_verses([line.text for line in lines])
        if cleaned_texts == database.fetch_wordings(line_by_wording):
            return None
        replacements = dict(zip(line_by_wording, cleaned_texts, strict=True))
        wordings = database.stream_rows("SELECT number, text FROM wordings ORDER BY number")
        return Vocabulary.from_wordings(
            [replacements.get(number) or text for number, text in wordings]
        )


def _is_skvr(source: str, metadata_json: str, footnotes_json: str) -> bool:
    """Return whether the SKVR reader produced a poem, which format 1 did not record.

    Only that reader produced upper-case metadata keys. It was also the only XML reader to produce
    the keys `place_id`, `collector_id` and `year`, or footnotes that start with `#`.
    """
    keys = json.loads(metadata_json).keys()
    has_skvr_fields = footnotes_json.startswith('["#') or bool(
        keys & {"place_id", "collector_id", "year"}
    )
    return (has_skvr_fields and source.lower().endswith(".xml")) or any(map(str.isupper, keys))
