"""Reading poems from records: table rows, JSON Lines or DataFrame rows.

A record contains one line, a stanza or a whole poem.
"""

import json
import logging
import re
from collections.abc import Iterable, Mapping
from typing import Any
from unicodedata import normalize

from ...errors import MouvanceError
from ..cells import format_cell
from ..cleaning import replace_no_break_spaces
from ..documents import HEADING, PROSE, REMARK, VERSE, Line, Mark, Poem
from ..files import StrPath, read_lines
from ..tokens import has_letter
from .table_reading import NumberedRecords, read_table

logger = logging.getLogger(__name__)

# A spreadsheet may write 3 as 3.0, 3,0 or 3E+00.
_POSITION = re.compile(r"\d{1,9}(?:[.,]0*)?|\d(?:[.,]\d+)?[eE]\+?0*[0-8]")
# What spreadsheets and their users call the row that sums up a table, in several languages.
_TOTAL_LABEL = re.compile(
    r"(?:(?:grand |sub-?)?totals?|totale|totaal|totalt|sum|summa|summe|somme|count|yhteensä|kokku"
    r"|gesamt(?:ergebnis|summe)?|ergebnis|итого|всего):?",
    re.IGNORECASE,
)
_KIND_BY_VERSE_TYPE = {
    **dict.fromkeys(("", "V", "VERSE", "LINE"), VERSE),
    **dict.fromkeys(("L", "PROSE"), PROSE),
    **dict.fromkeys(("CPT", "HEAD", "HEADING", "TITLE"), HEADING),
    **dict.fromkeys(("K", "REMARK", "COMMENT", "NOTE"), REMARK),
}
_SKVR_POEM_ID = re.compile(r"skvr\d{8}")


def read_verse_table(path: StrPath, encoding: str) -> list[Poem]:
    return _build_poems(read_table(path, ("poem_id", "text"), encoding), str(path))


def read_json_lines(path: StrPath, encoding: str) -> list[Poem]:
    """Read poems from JSON Lines.

    If the first record has `poem_id`, the records are treated as the rows of a table. Otherwise
    each record is a whole poem with `id` and `text`, as in passim's input.
    """
    records = []
    for line_number, line in enumerate(read_lines(path, encoding), 1):
        if not line.strip():
            continue
        try:
            records.append((line_number, json.loads(line)))
        except (ValueError, RecursionError) as error:
            raise MouvanceError(
                f"{path}, line {line_number}: not a JSON record ({error})"
            ) from error
    first_record = records[0][1] if records else None
    if isinstance(first_record, dict) and "poem_id" in first_record:
        return parse_records(records, str(path))
    return [poem for record in records for poem in parse_records([record], str(path))]


def parse_records(records: Iterable[tuple[int, Any]], source: str) -> list[Poem]:
    """Convert (line number, mapping) pairs to poems. Each needs `text`, and `poem_id` or `id`."""
    return _build_poems(_normalize_records(records, source), source)


def _normalize_records(records: Iterable[tuple[int, Any]], source: str) -> NumberedRecords:
    """Yield `records` as table rows, with lower-case keys and string values."""
    for line_number, record in records:
        items = record.items() if isinstance(record, Mapping) else ()
        row = {str(key).strip().lower(): _format_field(key, value) for key, value in items}
        if "poem_id" not in row and "id" in row:
            row["poem_id"] = row.pop("id")
        if not {"poem_id", "text"} <= row.keys():
            raise MouvanceError(
                f"{source}, line {line_number}: expected the fields poem_id (or id) and text"
            )
        yield line_number, row


def _format_field(key: Any, value: Any) -> str:
    if isinstance(value, list):
        separator = "\n" if key == "text" else "; "
        value = separator.join(map(format_cell, value))
    return normalize("NFC", format_cell(value))


def _build_poems(rows: NumberedRecords, source: str) -> list[Poem]:
    """Group `rows`, in any order, into poems. Without `pos`, lines are numbered in row order."""
    lines_by_poem: dict[str, dict[int, Line]] = {}
    # The distinct values of each metadata column. The innermost dictionary is an ordered set.
    metadata_by_poem: dict[str, dict[str, dict[str, None]]] = {}
    has_skvr_markup = False
    for line_number, row in rows:
        poem_id = replace_no_break_spaces(row.pop("poem_id")).strip()
        if poem_id not in lines_by_poem and _is_total_row(poem_id, row):
            logger.warning(f"{source}, line {line_number}: skipped the row of totals")
            continue
        if poem_id.endswith(".0") and poem_id[:-2].isdecimal():  # pandas may write 12 as 12.0.
            poem_id = poem_id[:-2]
        if not poem_id:
            raise MouvanceError(f"{source}, line {line_number}: poem_id is empty")
        if not lines_by_poem:
            # These columns identify the FILTER project's verses.csv, whose text has SKVR's markup.
            has_skvr_markup = "verse_type" in row and "label" not in row
        line_by_pos = lines_by_poem.setdefault(poem_id, {})
        try:
            line = _pop_line(row, default_pos=len(line_by_pos) + 1)
        except ValueError as error:
            raise MouvanceError(f"{source}, line {line_number}: {error}") from error
        # A row without text adds only metadata to a line, as under a merged cell.
        if line_by_pos.setdefault(line.pos, line) != line and line.text:
            raise MouvanceError(
                f"{source}, line {line_number}: {poem_id} has two lines at pos {line.pos}"
            )
        for column, cell in row.items():
            if value := replace_no_break_spaces(cell).strip():
                metadata_by_poem.setdefault(poem_id, {}).setdefault(column, {})[value] = None

    kind_by_verse_type = _map_verse_types(
        {line.kind for line_by_pos in lines_by_poem.values() for line in line_by_pos.values()}
    )
    poems = []
    for poem_id, line_by_pos in lines_by_poem.items():
        lines = [
            line
            if (kind := kind_by_verse_type[line.kind]) == line.kind
            else line._replace(kind=kind)
            for line in sorted(line_by_pos.values())
        ]
        lines = _split_multiline_cells(lines)
        if has_skvr_markup and _SKVR_POEM_ID.fullmatch(poem_id):
            from .skvr import parse_inline_markup

            lines = parse_inline_markup(lines)
        values_by_column = metadata_by_poem.get(poem_id, {})
        metadata = {column: "; ".join(values) for column, values in values_by_column.items()}
        poems.append(Poem(poem_id, lines, source, metadata))
    return poems


def _is_total_row(poem_id: str, row: Mapping[str, str]) -> bool:
    """Return whether the row has a label such as "Total" instead of an id, and no words as text."""
    if poem_id:
        return bool(_TOTAL_LABEL.fullmatch(poem_id)) and not has_letter(row["text"])
    return any(_TOTAL_LABEL.fullmatch(cell.strip()) for cell in row.values())


def _parse_position(text: str) -> int:
    if _POSITION.fullmatch(text) and (number := float(text.replace(",", "."))).is_integer():
        return int(number)
    raise ValueError(f"pos must be a whole number, got {text!r}")


def _pop_line(row: dict[str, str], default_pos: int) -> Line:
    """Remove the line's columns from `row`, and return a line with `verse_type` as its kind."""
    pos = _parse_position(row.pop("pos").strip()) if "pos" in row else default_pos
    marks: tuple[Mark, ...] = ()
    if row.get("marks", "").startswith("[["):  # The JSON that an index exports.
        try:
            marks = tuple(
                Mark(int(start), int(end), *map(str, kind_and_value))
                for start, end, *kind_and_value in json.loads(row.pop("marks"))
            )
        except (ValueError, TypeError) as error:
            raise ValueError("marks must be a JSON list of [start, end, kind, value]") from error
    verse_type = row.pop("verse_type", "").strip()
    label = row.pop("label", "").strip()
    return Line(pos, replace_no_break_spaces(row.pop("text")).strip(), verse_type, label, marks)


def _map_verse_types(verse_types: set[str]) -> dict[str, str]:
    """Map each value of the `verse_type` column to a line kind.

    If the column contains "V", an unknown upper-case value is a tag of SKVR's XML and remains its
    own kind. Any other unknown value, such as "hexameter", is a verse.
    """
    kind_by_verse_type = {}
    for verse_type in verse_types:
        default_kind = verse_type if verse_type.isupper() and VERSE in verse_types else VERSE
        kind_by_verse_type[verse_type] = _KIND_BY_VERSE_TYPE.get(verse_type.upper(), default_kind)
    return kind_by_verse_type


def _split_multiline_cells(lines: list[Line]) -> list[Line]:
    """Split the lines that contain line breaks, and then number all lines as in a text file."""
    if not any("\n" in line.text or "\r" in line.text for line in lines):
        return lines
    split_texts = ((text.strip(), line) for line in lines for text in line.text.splitlines())
    return [
        Line(pos, text, line.kind, line.label)
        for pos, (text, line) in enumerate(split_texts, 1)
        if text
    ]
