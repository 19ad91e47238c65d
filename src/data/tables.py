"""The `Table` result type, and writing tables as TSV, CSV, JSON, XLSX or Parquet."""

import csv
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, MutableMapping, Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from ..errors import MouvanceError, import_extra
from .cells import escape_formula
from .files import StrPath, is_standard_stream, open_output, replace_atomically
from .formats.xlsx import write_xlsx_table

type Row = Sequence[Any]

TABLE_FORMATS = ("tsv", "csv", "json", "xlsx", "parquet")


class Table(dict[str, list[Any]]):
    """A tabular result: a dictionary that maps each column's name to the list of its values.

    `pandas.DataFrame` and `json.dumps` accept it. The columns are built when the first one is
    requested, so that a large table can be written row by row.

    Attributes:
        header: The column names.
        rows: The rows, each with one value per column. This may be a lazy iterator, which can be
            consumed only once; requesting a column converts it to a list.
    """

    def __init__(self, header: Sequence[str], rows: Iterable[Row]) -> None:
        """Create a table without consuming `rows`.

        Args:
            header: The column names.
            rows: The rows, each with one value per column.
        """
        self.header = header
        self.rows = rows
        self._unbuilt_columns: list[list[Any]] = [[] for _ in header]
        self.update(zip(header, self._unbuilt_columns, strict=True))

    def __getitem__(self, name: str) -> list[Any]:
        if self._unbuilt_columns:
            self.rows = list(self.rows)
            for index, column in enumerate(self._unbuilt_columns):
                column += [row[index] for row in self.rows]
            self._unbuilt_columns = []
        return super().__getitem__(name)

    def __iter__(self) -> Iterator[str]:
        return super().__iter__()  # If it were inherited, `dict(table)` would skip `__getitem__`.

    if not TYPE_CHECKING:
        # Unlike the methods of `dict`, these call `__getitem__`.
        get, items, values, __eq__ = Mapping.get, Mapping.items, Mapping.values, Mapping.__eq__
        popitem, setdefault = MutableMapping.popitem, MutableMapping.setdefault

        def pop(self, name: str, *default: Any) -> Any:
            """Remove a column from the dictionary.

            Args:
                name: The column's name.
                *default: The result if there is no such column.

            Returns:
                The column.
            """
            self.get(name)
            return super().pop(name, *default)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __reduce__(self) -> tuple[Any, ...]:
        self.rows = list(self.rows)
        return Table, (self.header, self.rows), None, None, iter(self.items())

    def __repr__(self) -> str:
        return f"Table({', '.join(self.header)})"


def iterate_records(table: Table) -> Iterator[dict[str, Any]]:
    """Yield each row of `table` as a dictionary, which `pandas.DataFrame` accepts."""
    return (dict(zip(table.header, row, strict=True)) for row in table.rows)


def get_table_format(path: StrPath | None) -> str:
    """Return the member of `TABLE_FORMATS` that the extension of `path` selects."""
    if path is None or is_standard_stream(path):
        return "tsv"
    extension = Path(path).suffix.lower().lstrip(".")
    if extension in ("", "txt"):
        return "tsv"
    if extension not in TABLE_FORMATS:
        raise MouvanceError(
            f"{path}: the extension must be one of {', '.join(TABLE_FORMATS)}, got {extension}"
        )
    return extension


def write_table(path: StrPath | None, header: Sequence[str], rows: Iterable[Row]) -> None:
    """Write a table atomically, in the format that the extension of `path` selects.

    If `path` is None or "-", write TSV to standard output.
    """
    output_format = get_table_format(path)
    if path is not None and output_format in _BINARY_WRITERS:
        _BINARY_WRITERS[output_format](path, header, rows)
        return
    with open_output(path) as file:
        if output_format == "json":
            _write_json(file, header, rows)
        else:
            write_delimited(file, header, rows, "," if output_format == "csv" else "\t")


def write_tables(paths: Sequence[StrPath | None], table: Table) -> None:
    """Write `table` to each of `paths` with `write_table`."""
    rows = list(table.rows) if len(paths) > 1 else table.rows
    for path in paths:
        write_table(path, table.header, rows)


def write_delimited(
    file: TextIO, header: Sequence[str], rows: Iterable[Row], delimiter: str
) -> None:
    """Write CSV or TSV to `file`, escaping cells that a spreadsheet would run as formulas."""
    writer = csv.writer(file, delimiter=delimiter, lineterminator="\n")
    writer.writerows(map(escape_formula, row) for row in chain([header], rows))


def _write_json(file: TextIO, header: Sequence[str], rows: Iterable[Row]) -> None:
    file.write("[")
    for row_index, row in enumerate(rows):
        file.write(",\n" if row_index else "\n")
        file.write(json.dumps(dict(zip(header, row, strict=True)), ensure_ascii=False))
    file.write("\n]\n")


def _write_parquet(path: StrPath, header: Sequence[str], rows: Iterable[Row]) -> None:
    with replace_atomically(path) as temporary_path:
        pyarrow = import_extra("pyarrow", "parquet")
        columns = list(zip(*rows, strict=True)) or [()] * len(header)
        table = pyarrow.table([pyarrow.array(column) for column in columns], names=list(header))
        import_extra("pyarrow.parquet", "parquet").write_table(table, temporary_path)


_BINARY_WRITERS: dict[str, Callable[[StrPath, Sequence[str], Iterable[Row]], None]] = {
    "xlsx": write_xlsx_table,
    "parquet": _write_parquet,
}
