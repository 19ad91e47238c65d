"""Export of a collation as a formatted XLSX workbook."""

from collections.abc import Iterable, Sequence
from itertools import repeat
from typing import Any

import numpy as np

from ...data.files import StrPath
from ...data.formats.xlsx import create_workbook, write_row
from ...data.tables import Table
from ..cell_states import CellState
from ..model import Collation, compare_cells, get_base_index
from .tables import reading_table, word_table
from .variation_units import find_lemma_witnesses

# The legend text and the XlsxWriter format properties of each state.
_CELL_STYLES: dict[CellState, tuple[str, dict[str, Any]]] = {
    CellState.SAME: ("As {reference}", {}),
    CellState.SPELLING: ("Another spelling or punctuation", {"font_color": "#1F5A76"}),
    CellState.VARIANT: ("Another word, or an added one", {"bg_color": "#FBD9BF", "bold": True}),
    CellState.OMITTED: ("Omitted", {"bg_color": "#FDF0E4"}),
    CellState.LACUNA: ("Lost: a lacuna, or outside a fragment", {"bg_color": "#DDDDDD"}),
}
_MOVED_STYLE = {"italic": True, "underline": 1}

# A column is as wide as this quantile of its cells' lengths, in a sample of its rows.
_WIDTH_QUANTILE = 0.995
_WIDTH_SAMPLE_SIZE = 2000
_MAX_COLUMN_WIDTH = 60


def write_workbook(
    path: StrPath, collation: Collation, base: str | None = None, spelling: bool = True
) -> None:
    """Write the sheets Words (marked against `base` or the majority), Readings and Key."""
    base_index = get_base_index(collation, base)
    lemma_witnesses = find_lemma_witnesses(collation, base_index)
    format_indices = compare_cells(collation, base_index).classify_cells(lemma_witnesses)
    if not spelling:
        format_indices[format_indices == CellState.SPELLING] = CellState.SAME
    # `word_formats` has one format per state, and then the same formats for moved words.
    format_indices += len(_CELL_STYLES) * collation.moved_mask
    words, readings = word_table(collation), reading_table(collation, base, spelling)
    with create_workbook(path) as workbook:
        word_formats = [
            workbook.add_format(style | extra_style)
            for extra_style in ({}, _MOVED_STYLE)
            for _, style in _CELL_STYLES.values()
        ]
        location_count = len(words.header) - len(collation.words)
        location_formats = [workbook.add_format({"font_color": "#888888"})] * location_count
        word_row_formats = (
            [*(word_formats[index] for index in row.tolist()), *location_formats]
            for row in format_indices
        )
        _add_sheet(workbook, "Words", words, word_row_formats)

        odd_unit_formats, even_unit_formats = (
            [workbook.add_format({"text_wrap": True, "valign": "top"} | shading)]
            * len(readings.header)
            for shading in ({}, {"bg_color": "#F1EFE8"})
        )
        reading_row_formats = (
            odd_unit_formats if row[0] % 2 else even_unit_formats for row in readings.rows
        )
        _add_sheet(workbook, "Readings", readings, reading_row_formats)

        reference = base or "most witnesses"
        legend_rows = [[text.format(reference=reference)] for text, _ in _CELL_STYLES.values()]
        legend_rows.append(["Moved: the witness has it elsewhere"])
        legend_formats = ([cell_format] for cell_format in word_formats)
        _add_sheet(workbook, "Key", Table(["A cell of Words"], legend_rows), legend_formats)


def _add_sheet(
    workbook: Any, name: str, table: Table, row_formats: Iterable[Sequence[Any]]
) -> None:
    """Write `table` to a new sheet. `row_formats` has the cell formats of each data row."""
    rows = list(table.rows)
    sheet = workbook.add_worksheet(name)
    sheet.freeze_panes(1, 0)
    sample_rows = rows[:: len(rows) // _WIDTH_SAMPLE_SIZE + 1]
    for column, title in enumerate(table.header):
        lengths = [len(str(row[column] or "")) for row in sample_rows] or [0]
        width = max(np.quantile(lengths, _WIDTH_QUANTILE, method="higher"), len(title))
        sheet.set_column(column, column, min(width + 3, _MAX_COLUMN_WIDTH))
    write_row(sheet, 0, table.header, repeat(workbook.add_format({"bold": True, "bottom": 1})))
    for row_index, (row, cell_formats) in enumerate(zip(rows, row_formats, strict=False), 1):
        write_row(sheet, row_index, row, cell_formats)
