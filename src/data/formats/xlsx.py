"""Writing XLSX workbooks, in which strings never become formulas or links."""

import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import repeat
from tempfile import TemporaryDirectory
from typing import Any

from ...errors import MouvanceError
from ..files import StrPath, replace_atomically

MAX_ROW_COUNT = 1_048_576
MAX_CELL_LENGTH = 32_767
_WORKBOOK_OPTIONS = {
    "constant_memory": True,
    "strings_to_formulas": False,
    "strings_to_urls": False,
}


class _SheetLimitError(MouvanceError):
    """A row exceeds a limit of the format. `create_workbook` adds the path to the message."""

    def __init__(self, sheet: Any, row_index: int) -> None:
        super().__init__(
            f"row {row_index + 1:,} of sheet {sheet.name} exceeds XLSX's limits of "
            f"{MAX_ROW_COUNT:,} rows and {MAX_CELL_LENGTH:,} characters per cell; "
            "write CSV or TSV instead"
        )


@contextmanager
def create_workbook(path: StrPath) -> Iterator[Any]:
    """Yield an `xlsxwriter.Workbook` that atomically replaces `path`. Write its rows in order."""
    import xlsxwriter

    # The archive is built in memory: after a failed write, an open ZipFile reports a second error.
    archive = io.BytesIO()
    with replace_atomically(path) as temporary_path, TemporaryDirectory() as sheet_directory:
        workbook = xlsxwriter.Workbook(archive, {**_WORKBOOK_OPTIONS, "tmpdir": sheet_directory})
        try:
            yield workbook
            workbook.close()
        except _SheetLimitError as error:
            raise MouvanceError(f"{path}: {error}") from error
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None  # The OSError that it wraps.
        finally:
            for writer in (workbook, *workbook.worksheets()):
                with suppress(OSError, AttributeError):
                    writer.fh.close()
        temporary_path.write_bytes(archive.getbuffer())


def write_row(
    sheet: Any, row_index: int, values: Iterable[Any], cell_formats: Iterable[Any] | None = None
) -> None:
    """Write `values` to row `row_index` of `sheet`, each with its format from `cell_formats`."""
    cells = zip(values, repeat(None) if cell_formats is None else cell_formats, strict=False)
    for column_index, (value, cell_format) in enumerate(cells):
        write_cell = sheet.write_string if value and isinstance(value, str) else sheet.write
        if write_cell(row_index, column_index, value, cell_format):  # Non-zero is an error code.
            raise _SheetLimitError(sheet, row_index)


def write_xlsx_table(path: StrPath, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Write a workbook with one sheet that has a bold, frozen `header` and unformatted `rows`."""
    with create_workbook(path) as workbook:
        sheet = workbook.add_worksheet()
        sheet.freeze_panes(1, 0)
        # XlsxWriter's own write_row is faster than writing cell by cell. Without this handler, it
        # would write the string "{=...}" as an array formula, regardless of the workbook's options.
        sheet.add_write_handler(str, type(sheet).write_string)
        write_row(sheet, 0, header, repeat(workbook.add_format({"bold": True})))
        for row_index, row in enumerate(rows, 1):
            if sheet.write_row(row_index, 0, row):
                raise _SheetLimitError(sheet, row_index)
