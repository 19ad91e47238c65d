"""The sheet type that every workbook reader returns."""

from bisect import bisect_right
from dataclasses import dataclass, field
from typing import NamedTuple
from unicodedata import normalize


class VerticalMerge(NamedTuple):
    """The first column of a merged range of cells. Both row numbers are inclusive."""

    column_index: int
    first_row_number: int
    last_row_number: int


@dataclass
class Sheet:
    """The filled cells of a sheet. Rows are numbered from 1, and columns indexed from 0."""

    name: str
    is_hidden: bool
    rows: dict[int, dict[int, str]] = field(default_factory=dict)
    merges: list[VerticalMerge] = field(default_factory=list)

    def set_cell(self, row_number: int, column_index: int, text: str) -> None:
        """Store `text` in NFC, unless it is blank."""
        if text and not text.isspace():
            self.rows.setdefault(row_number, {})[column_index] = normalize("NFC", text)

    def list_rows(self) -> list[list[str]]:
        """Return the rows from the first, without empty columns. An empty row has no cells."""
        column_indices = sorted({index for cells in self.rows.values() for index in cells})
        rows: list[list[str]] = [[]] * max(self.rows, default=0)
        for row_number, cells in self.rows.items():
            rows[row_number - 1] = [cells.get(index, "") for index in column_indices]
        return rows

    def fill_merged_cells(self) -> None:
        """Copy the value of each merged cell to every non-empty row that it spans."""
        row_numbers = sorted(self.rows)
        for column_index, first_row_number, last_row_number in self.merges:
            if text := self.rows.get(first_row_number, {}).get(column_index):
                start = bisect_right(row_numbers, first_row_number)
                for row_number in row_numbers[start : bisect_right(row_numbers, last_row_number)]:
                    self.rows[row_number][column_index] = text
