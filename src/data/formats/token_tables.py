"""Reading and annotating a table with one token per row, such as an export of Pyrrha.

As with CoNLL-U, the table is split into blocks that preserve every row and cell.
"""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from ...errors import MouvanceError
from ..cells import escape_formula
from ..files import read_lines
from ..sentences import LEMMA
from .conllu import LAYERS
from .detection import FORMAT_BY_EXTENSION, Format
from .lemma_columns import BOUNDARY_ROLES, FORM, ColumnIndices, match_header_names
from .lemma_tsv import CLOSING_PUNCTUATION, SENTENCE_TERMINATORS, join_quoted_lines, split_line
from .table_reading import MAX_HEADER_LINE_NUMBER, WORKBOOK_EXTENSIONS, read_workbook_rows
from .token_lines import EMPTY_VALUES, TokenBlock

MAX_BLOCK_TOKEN_COUNT = 300  # A table of unpunctuated text marks no sentence.
_MAX_HEADER_LENGTH = 2000  # Matching names in a book on one line would be slow.
_DELIMITERS = "\t,;"
# A table with one of these columns has lines of text, or is a review sheet or a concordance.
_OTHER_TABLE_COLUMNS = frozenset(("text", "before", "left"))


@dataclass
class TableBlock(TokenBlock):
    """The rows of one sentence of a token table. `columns` is the table's header.

    Attributes:
        column_indices: The index of the column of the form, and of each layer that has one.
        tsv_rows: `rows` as they are written in TSV. A TSV input's own quoting is preserved.
    """

    column_indices: ColumnIndices = field(default_factory=dict)
    tsv_rows: list[list[str]] = field(default_factory=list)

    def get_annotations(self, row_index: int) -> dict[str, str]:
        cells = self.rows[row_index]
        values = {layer: cells[self.column_indices[layer]] for layer in self.get_layers()}
        return {layer: value for layer, value in values.items() if value not in EMPTY_VALUES}

    def get_layers(self) -> list[str]:
        """Return the layers that have a column."""
        return [layer for layer in LAYERS if layer in self.column_indices]

    def annotate_row(
        self, row_index: int, values: Mapping[str, str], overwritten_layers: Container[str]
    ) -> None:
        """Write `values` into the row's empty cells, and into those of `overwritten_layers`."""
        cells, tsv_cells = self.rows[row_index], self.tsv_rows[row_index]
        form_index = self.column_indices[FORM]
        for layer in values.keys() & self.get_layers():
            index, value = self.column_indices[layer], values[layer]
            if layer in overwritten_layers or cells[index] in EMPTY_VALUES:
                is_form = value == cells[form_index]  # A quotation mark is quoted like its form.
                tsv_cells[index] = tsv_cells[form_index] if is_form else escape_token_cell(value)
                cells[index] = value


def escape_token_cell(value: str) -> str:
    """Escape a TSV value that a spreadsheet would evaluate as a formula.

    A single character is never escaped: it is not a formula, and programs also read this format.
    """
    return value if len(value) < 2 or value[0].isalpha() else escape_formula(value)


def is_token_table(path: Path, encoding: str) -> bool:
    """Return whether the file is a table whose header names a column of forms."""
    return _find_header(path, encoding) is not None


def read_table_blocks(path: Path, encoding: str) -> Iterator[TableBlock]:
    """Yield the blocks of a token table, without its header and any title above that.

    A block ends at a blank row, where a sentence or document column changes, and after a sentence
    terminator with the punctuation that follows it.
    """
    header_location = _find_header(path, encoding)
    assert header_location  # The caller has checked `is_token_table`.
    header_number, delimiter = header_location
    rows = islice(enumerate(_read_rows(path, encoding, delimiter), 1), header_number - 1, None)
    _, (header, _) = next(rows)
    column_indices = match_header_names(header)
    boundary_indices = [column_indices[role] for role in BOUNDARY_ROLES if role in column_indices]
    block = TableBlock(header_number + 1, columns=header, column_indices=column_indices)
    is_terminated = False
    previous_key: list[str] = []
    for row_number, (cells, tsv_cells) in rows:
        padding = [""] * (len(header) - len(cells))
        cells, tsv_cells = cells + padding, tsv_cells + padding
        if any(cells[len(header) :]):
            raise MouvanceError(
                f"{path}, line {row_number}: {len(cells)} cells under {len(header)} columns"
            )
        if cells != header and (form := cells[column_indices[FORM]]):
            key = [cells[index] for index in boundary_indices]
            if block.forms and (
                key != previous_key
                or (is_terminated and form not in CLOSING_PUNCTUATION)
                or not any(block.rows[-1])
                or len(block.forms) >= MAX_BLOCK_TOKEN_COUNT
            ):
                yield block
                block = TableBlock(row_number, columns=header, column_indices=column_indices)
                is_terminated = False
            is_terminated |= form in SENTENCE_TERMINATORS
            previous_key = key
            block.word_row_indices.append(len(block.rows))
            block.forms.append(form)
        block.rows.append(cells[: len(header)])
        block.tsv_rows.append(tsv_cells[: len(header)])
    yield block


def _find_header(path: Path, encoding: str) -> tuple[int, str] | None:
    """Return the row number of a token table's header and the delimiter, or None."""
    file_format = FORMAT_BY_EXTENSION.get(path.suffix.lower(), Format.TEXT)
    if file_format not in (Format.TABLE, Format.TEXT) or not path.is_file():
        return None
    is_table = file_format is Format.TABLE
    max_row_count = MAX_HEADER_LINE_NUMBER if is_table else 1
    delimiters = "\t" if path.suffix.lower() in WORKBOOK_EXTENSIONS else _DELIMITERS
    for delimiter in delimiters:
        rows = islice(_read_rows(path, encoding, delimiter), max_row_count)
        for row_number, (cells, _) in enumerate(rows, 1):
            if sum(map(len, cells)) > _MAX_HEADER_LENGTH:
                break
            if not _OTHER_TABLE_COLUMNS.isdisjoint(map(str.lower, cells)):
                return None
            roles = match_header_names(cells)
            # Anywhere but at the top of a table, "form" without "lemma" may be a word of the text.
            if FORM in roles and (LEMMA in roles or (is_table and row_number == 1)):
                return row_number, delimiter
    return None


def _read_rows(path: Path, encoding: str, delimiter: str) -> Iterator[tuple[list[str], list[str]]]:
    """Yield each row's cells, and the same cells as they are written in TSV."""
    if path.suffix.lower() in WORKBOOK_EXTENSIONS:
        for row in read_workbook_rows(path):
            yield [cell.strip() for cell in row], _escape_row(row)
        return
    for line in join_quoted_lines(read_lines(path, encoding), delimiter):
        cells, raw_cells = split_line(line, delimiter), line.split("\t")
        is_tsv = delimiter == "\t" and len(cells) == len(raw_cells)
        yield cells, raw_cells if is_tsv else _escape_row(cells)


def _escape_row(cells: Sequence[str]) -> list[str]:
    return [escape_token_cell(" ".join(cell.split())) for cell in cells]
