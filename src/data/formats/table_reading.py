"""Reading tables that have a header row from CSV, TSV and spreadsheet workbooks."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from ...errors import MouvanceError
from ..cells import unescape_formula
from ..files import StrPath, read_lines
from ..notices import abbreviate_list
from .delimited import parse_delimited_rows, parse_header_cells
from .workbooks.sheets import Sheet

logger = logging.getLogger(__name__)

type NumberedRecords = Iterator[tuple[int, dict[str, str]]]  # (line number, cells by column name)

WORKBOOK_EXTENSIONS = (".xlsx", ".xlsm", ".xls", ".ods")
MAX_HEADER_LINE_NUMBER = 50  # The header is searched for in this many initial lines.


class MissingHeaderError(MouvanceError):
    """The table has no header with the required columns."""


def read_table(
    path: StrPath, required_columns: Sequence[str], encoding: str = "utf-8"
) -> NumberedRecords:
    """Yield each row's line number and its cells, keyed by lower-case column name.

    The header is the first line that has `required_columns`; it also determines the delimiter.
    For a workbook, yield the rows of every sheet that has such a header.
    """
    if Path(path).suffix.lower() in WORKBOOK_EXTENSIONS:
        yield from _read_workbook_records(path, required_columns)
        return
    lines = read_lines(path, encoding)
    for line_number, line in enumerate(islice(lines, MAX_HEADER_LINE_NUMBER), 1):
        for delimiter in "\t,;":
            if columns := _match_header(parse_header_cells(line, delimiter), required_columns):
                rows = parse_delimited_rows(path, [line, *lines], delimiter, line_number)
                yield from _build_records(path, columns, islice(rows, 1, None), delimiter)
                return
    raise _build_missing_header_error(path, required_columns)


def read_workbook_rows(path: StrPath) -> list[list[str]]:
    """Return the rows of a workbook's visible sheets, with an empty row after each sheet.

    A column that is empty throughout its sheet is omitted.
    """
    from .workbooks.reading import read_visible_sheets

    rows = []
    for sheet in read_visible_sheets(path):
        sheet.fill_merged_cells()
        rows += [*sheet.list_rows(), []]
    return rows


def _read_workbook_records(path: StrPath, required_columns: Sequence[str]) -> NumberedRecords:
    from .workbooks.reading import read_visible_sheets

    skipped_sheet_names = []
    sheets = read_visible_sheets(path)
    for sheet in sheets:
        for row_number in range(1, MAX_HEADER_LINE_NUMBER + 1):
            cells = sheet.rows.get(row_number, {})
            if columns := _match_header(list(cells.values()), required_columns):
                column_by_index = dict(zip(cells, columns, strict=True))
                yield from _read_sheet_records(path, sheet, row_number, column_by_index)
                break
        else:
            skipped_sheet_names.append(sheet.name)
    if len(skipped_sheet_names) == len(sheets):
        raise _build_missing_header_error(path, required_columns)
    if skipped_sheet_names:
        logger.warning(
            f"{path}: skipped sheets without the columns {', '.join(required_columns)}: "
            f"{', '.join(skipped_sheet_names)}"
        )


def _read_sheet_records(
    path: StrPath, sheet: Sheet, header_row_number: int, column_by_index: dict[int, str]
) -> NumberedRecords:
    # A verse that spans several rows is still one verse, and a tall header cell is not data.
    sheet.merges = [
        merge
        for merge in sheet.merges
        if merge.first_row_number > header_row_number
        and column_by_index.get(merge.column_index) != "text"
    ]
    sheet.fill_merged_cells()
    rows = {number: cells for number, cells in sheet.rows.items() if number > header_row_number}
    if numbers := [
        number for number, cells in rows.items() if cells.keys() - column_by_index.keys()
    ]:
        logger.warning(
            f"{path}, sheet {sheet.name}: skipped cells in columns without a header, in rows "
            f"{abbreviate_list(map(str, numbers))}"
        )
    data_rows = (
        (number, [cells.get(index, "") for index in column_by_index])
        for number, cells in rows.items()
    )
    yield from _build_records(path, list(column_by_index.values()), data_rows)


def _match_header(cells: Sequence[str], required_columns: Sequence[str]) -> list[str]:
    """Return the lower-case column names if `cells` has all `required_columns`, or else []."""
    # "Poem ID", "poem-id" and, failing those, "id" are accepted for poem_id.
    column_by_alias = {
        column.replace("_", separator): column for column in required_columns for separator in " -"
    }
    names = (" ".join(cell.lower().split()) for cell in cells)
    columns = [column_by_alias.get(name, name) for name in names]
    if "poem_id" in required_columns and "poem_id" not in columns:
        columns = ["poem_id" if column == "id" else column for column in columns]
    return columns if set(required_columns) <= set(columns) else []


def _build_records(
    path: StrPath, columns: list[str], rows: Iterable[tuple[int, list[str]]], delimiter: str = ""
) -> NumberedRecords:
    """Yield the non-blank `rows` as records. `delimiter` is "" for the rows of a workbook."""
    for column in columns:
        if column and columns.count(column) > 1:
            raise MouvanceError(f"{path}: two columns are named {column}; rename one of them")
    for line_number, cells in rows:
        if not "".join(cells).strip():
            continue
        if "".join(cells[len(columns) :]).strip():
            raise MouvanceError(
                f"{path}, line {line_number}: {len(cells)} cells under {len(columns)} columns; "
                f"enclose text that contains {delimiter!r} in double quotes"
            )
        values = map(unescape_formula, cells) if delimiter else cells
        named_values = zip(columns, chain(values, [""] * len(columns)), strict=False)
        yield line_number, {column: value for column, value in named_values if column}


def _build_missing_header_error(
    path: StrPath, required_columns: Sequence[str]
) -> MissingHeaderError:
    return MissingHeaderError(
        f"{path}: found no header with the columns {', '.join(required_columns)}"
    )
