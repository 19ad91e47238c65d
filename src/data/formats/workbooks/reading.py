"""Reading the sheets of a workbook with the reader for its format."""

import logging
import math
import os
from datetime import time
from pathlib import Path

from ....errors import MouvanceError
from ...cells import format_cell
from ...files import StrPath
from ..office_packages import ARCHIVE_ERRORS, open_archive
from .ods import read_ods_sheets
from .sheets import Sheet, VerticalMerge
from .xlsx import read_xlsx_sheets

logger = logging.getLogger(__name__)


def read_sheets(path: StrPath, max_row_number: float = math.inf) -> list[Sheet]:
    """Return the sheets of a workbook. Rows after `max_row_number` may be omitted."""
    extension = Path(path).suffix.lower()
    if extension == ".xls":
        return _read_xls_sheets(path, is_sample=max_row_number < math.inf)
    read_archive = read_ods_sheets if extension == ".ods" else read_xlsx_sheets
    try:
        with open_archive(path) as archive:
            return read_archive(archive, max_row_number)
    except ARCHIVE_ERRORS as error:
        raise MouvanceError(f"{path} cannot be read as a workbook: {error}") from error


def read_visible_sheets(path: StrPath) -> list[Sheet]:
    """Return the visible sheets that have cells, and log a warning that names the hidden ones."""
    sheets = read_sheets(path)
    if hidden_names := [sheet.name for sheet in sheets if sheet.is_hidden]:
        logger.warning(f"{path}: skipped hidden sheets: {', '.join(hidden_names)}")
    return [sheet for sheet in sheets if sheet.rows and not sheet.is_hidden]


def _read_xls_sheets(path: StrPath, is_sample: bool) -> list[Sheet]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    sheets = []
    try:
        with CalamineWorkbook.from_path(os.fspath(path)) as workbook:
            for metadata in workbook.sheets_metadata:
                sheet = Sheet(metadata.name, metadata.visible != SheetVisibleEnum.Visible)
                cells = workbook.get_sheet_by_name(metadata.name, load_merged_cells=True)
                for row_number, row in enumerate(cells.to_python(skip_empty_area=False), 1):
                    for column_index, cell in enumerate(row):
                        if cell == time() and not (is_sample or sheet.is_hidden):
                            raise MouvanceError(
                                f"{path}, row {row_number}: a date before 1900 cannot be read "
                                "from .xls; save the workbook as .xlsx"
                            )
                        sheet.set_cell(row_number, column_index, format_cell(cell))
                sheet.merges += (
                    VerticalMerge(column_index, first_row_index + 1, last_row_index + 1)
                    for (first_row_index, column_index), (
                        last_row_index,
                        _,
                    ) in cells.merged_cell_ranges
                )
                sheets.append(sheet)
    except (CalamineError, OSError) as error:
        raise MouvanceError(f"{path} cannot be read as a workbook: {error}") from error
    return sheets
