"""Writes a new index file in a background thread while the build continues."""

import io
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from pathlib import Path
from typing import Any, Self

import numpy as np

from ..serialization import APPLICATION_ID, FORMAT_VERSION

type Rows = Iterable[Sequence[Any]]

_SCHEMA_PATH = Path(__file__).parents[1] / "schema.sql"
# One INSERT for a thousand rows is twice as fast as one per row, and runs without the GIL.
_VALUES_PER_STATEMENT = 8000


class DatabaseWriter:
    """A context manager that queues inserts, and commits them if its block raises no exception."""

    def __init__(self, path: Path) -> None:
        self._connection = sqlite3.connect(path, check_same_thread=False)
        self._executor = ThreadPoolExecutor(1)
        self._futures: list[Future[Any]] = []
        self._is_closing = False
        # No journal is needed, because the file is renamed to the output only when it is complete.
        setup_script = (
            "PRAGMA page_size = 16384; PRAGMA journal_mode = OFF;"
            f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION};"
            "BEGIN;" + _SCHEMA_PATH.read_text(encoding="utf-8")
        )
        self._futures.append(self._executor.submit(self._connection.executescript, setup_script))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, exception_type: object, *_: object) -> None:
        try:
            if exception_type is None:
                for future in self._futures:
                    future.result()
                self._connection.commit()
        finally:
            self._is_closing = True
            self._executor.shutdown(cancel_futures=True)
            self._connection.close()

    def add_rows(self, table: str, rows: Rows) -> None:
        """Queue an insert. `rows` is consumed later, in the background thread."""
        self._futures.append(self._executor.submit(self._insert_rows, table, iter(rows)))

    def add_arrays(self, arrays: Mapping[str, np.ndarray]) -> None:
        for name, array in arrays.items():
            self.add_rows("arrays", _generate_array_row(name, array))

    def _insert_rows(self, table: str, rows: Iterator[Sequence[Any]]) -> None:
        for first_row in rows:
            batch = [first_row, *islice(rows, _VALUES_PER_STATEMENT // len(first_row))]
            if self._is_closing:
                return
            row_placeholders = f"({','.join('?' * len(first_row))})"
            placeholders = ",".join([row_placeholders] * len(batch))
            values = list(chain.from_iterable(batch))
            self._connection.execute(f"INSERT INTO {table} VALUES {placeholders}", values)


def serialize_array(array: np.ndarray) -> bytes:
    buffer = io.BytesIO()
    np.save(buffer, array, allow_pickle=False)
    return buffer.getvalue()


def _generate_array_row(name: str, array: np.ndarray) -> Rows:
    """Yield the array's row. As a generator, it serializes the array in the background thread."""
    data = serialize_array(array)
    yield name, zlib.crc32(data), data
