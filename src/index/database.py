"""Read-only, thread-safe access to the tables and arrays of an index file."""

import io
import json
import os
import sqlite3
import threading
import zlib
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePath
from tokenize import TokenError
from typing import Any, Self
from urllib.parse import quote

import numpy as np

from ..data.documents import Line
from ..data.files import StrPath
from ..errors import MouvanceError
from .serialization import APPLICATION_ID, FORMAT_VERSION, deserialize_line

_FETCH_SIZE = 5000
_FINAL_PUNCTUATION = " ,;:."
_LINE_COLUMNS = "t.pos, t.text, t.kind, t.label, t.marks"


class DamagedIndexError(MouvanceError):
    """The index file is corrupt or incomplete."""


class Database:
    """An index file, opened read-only. Its methods raise `DamagedIndexError` if it is corrupt."""

    def __init__(self, path: StrPath) -> None:
        self.path = Path(path)
        if not self.path.is_file():
            raise MouvanceError(
                f"{path}: no such file. Build an index with `mouvance index INPUT -o FILE`."
            )
        # All threads share one connection, so that rebuilding the file cannot mix two indexes.
        self._lock = threading.RLock()
        self._cache: dict[Hashable, Any] = {}
        with self._guard_access():
            uri = build_sqlite_uri(self.path.resolve())
            self._connection = sqlite3.connect(uri, uri=True, check_same_thread=False)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the file. Query results that have not been read yet become unreadable."""
        with self._lock:
            self._connection.close()

    def fetch_rows(self, query: str, *parameters: Any) -> list[Any]:
        """Run a SQL query.

        Args:
            query: A statement that only reads.
            *parameters: The values of the statement's placeholders.

        Returns:
            All result rows, as tuples.
        """
        with self._guard_access():
            return self._connection.execute(query, parameters).fetchall()

    def stream_rows(self, query: str, *parameters: Any) -> Iterator[Any]:
        """Run a SQL query whose result is too large to hold in memory.

        Args:
            query: A statement that only reads.
            *parameters: The values of the statement's placeholders.

        Returns:
            An iterator over the result rows. Other threads can query while it is being consumed.
        """
        with self._guard_access():
            cursor = self._connection.execute(query, parameters)
        while True:
            with self._guard_access():
                batch = cursor.fetchmany(_FETCH_SIZE)
            if not batch:
                return
            yield from batch

    def fetch_by_number(self, columns: str, table: str, numbers: Iterable[int]) -> list[Any]:
        """Fetch rows by their primary key.

        Args:
            columns: A SQL select list, in which the table is called `t`.
            table: The table's name.
            numbers: Values of the column `number`.

        Returns:
            The rows, in the order of `numbers`.
        """
        return self.fetch_rows(
            f"SELECT {columns} FROM json_each(?) AS requested "
            f"CROSS JOIN {table} AS t ON t.number = requested.value",
            json.dumps([int(number) for number in numbers]),
        )

    def fetch_poem_rows(self, columns: str, table: str, poem_number: int) -> list[Any]:
        """Fetch the rows of one poem from a table of lines.

        Args:
            columns: A SQL select list, in which the table is called `t`.
            table: The table's name.
            poem_number: The poem's number in the index.

        Returns:
            A row for each line of any kind, in the order of the poem.
        """
        return self.fetch_rows(
            f"SELECT {columns} FROM {table} AS t "
            "WHERE number >= ? AND number < ? OR number >= ? AND number < ? ORDER BY t.pos",
            *self.get_array("starts")[poem_number : poem_number + 2].tolist(),
            *self.get_array("other_starts")[poem_number : poem_number + 2].tolist(),
        )

    def fetch_lines(self, line_numbers: Iterable[int]) -> list[Line]:
        """Fetch lines with their labels and marks.

        Args:
            line_numbers: The lines' numbers in the index.

        Returns:
            The lines, in the order of `line_numbers`.
        """
        rows = self.fetch_by_number(_LINE_COLUMNS, "lines", line_numbers)
        return list(map(deserialize_line, rows))

    def fetch_poem_lines(self, poem_number: int) -> list[Line]:
        """Fetch the text of a poem.

        Args:
            poem_number: The poem's number in the index.

        Returns:
            Its lines of every kind, in order.
        """
        rows = self.fetch_poem_rows(_LINE_COLUMNS, "lines", poem_number)
        return list(map(deserialize_line, rows))

    def fetch_wordings(self, wording_numbers: Iterable[int]) -> list[str]:
        """Fetch the texts of wordings, which are the corpus's distinct cleaned verses.

        Args:
            wording_numbers: The wordings' numbers in the index.

        Returns:
            The texts, in the order of `wording_numbers`. They are keys, not texts to display.
        """
        return [text for (text,) in self.fetch_by_number("t.text", "wordings", wording_numbers)]

    def fetch_wording_examples(self, wording_numbers: np.ndarray | Sequence[int]) -> list[str]:
        """Fetch the texts that represent wordings to a reader.

        Args:
            wording_numbers: The wordings' numbers in the index.

        Returns:
            For each wording, its shortest verse as written, without a final comma or stop.
        """
        line_numbers = self.get_array("wording_examples")[np.asarray(wording_numbers, np.int64)]
        rows = self.fetch_by_number("t.text", "lines", line_numbers.tolist())
        return [text.rstrip(_FINAL_PUNCTUATION) for (text,) in rows]

    def get_verse_slice(self, poem_number: int) -> slice:
        """Locate the verses of a poem.

        Args:
            poem_number: The poem's number in the index.

        Returns:
            The line numbers of its verses that contain a letter.
        """
        start, stop = self.get_array("starts")[poem_number : poem_number + 2].tolist()
        return slice(start, stop)

    def get_array(self, name: str) -> np.ndarray:
        """Get an array, which is loaded on first use and then cached.

        Args:
            name: The array's name in the table `arrays` of the current format.

        Returns:
            The array, which all callers share and none may modify.

        Raises:
            DamagedIndexError: The array is missing or corrupt.
        """
        return self.get_cached(name, lambda: self._load_array(name))

    def read_stored_array(self, name: str) -> np.ndarray:
        """Read an array from the file, without caching or migrating it.

        Args:
            name: The array's name in the table `arrays`.

        Returns:
            The array.

        Raises:
            DamagedIndexError: The array is missing, fails its checksum or cannot be parsed.
        """
        rows = self.fetch_rows("SELECT crc32, data FROM arrays WHERE name = ?", name)
        if not rows:
            raise self._build_damage_error(f"the array {name} is missing")
        checksum, data = rows[0]
        try:
            if checksum is not None and checksum != zlib.crc32(data):
                raise self._build_damage_error(f"the array {name} fails its checksum")
            return np.load(io.BytesIO(data), allow_pickle=False)
        except (ValueError, TypeError, EOFError, SyntaxError, TokenError) as error:
            raise self._build_damage_error(f"the array {name} cannot be parsed") from error

    def get_cached[T](self, key: Hashable, compute: Callable[[], T]) -> T:
        """Get a value that is derived from the index, and cache it for the index's lifetime.

        Args:
            key: The cache key.
            compute: The function that computes the value if it is not in the cache.

        Returns:
            The cached value.
        """
        if key not in self._cache:
            self._cache[key] = compute()
        return self._cache[key]

    def _load_array(self, name: str) -> np.ndarray:
        return self.read_stored_array(name)

    def _build_damage_error(self, cause: str) -> DamagedIndexError:
        return DamagedIndexError(
            f"{self.path.name} is damaged: {cause}. Rebuild it with `mouvance index`."
        )

    def _read_format_version(self) -> int:
        if self.fetch_rows("PRAGMA application_id") != [(APPLICATION_ID,)]:
            raise MouvanceError(f"{self.path} is not an index. Build one with `mouvance index`.")
        ((version,),) = self.fetch_rows("PRAGMA user_version")
        if version > FORMAT_VERSION:
            raise MouvanceError(
                f"{self.path} has index format {version}, but this version of mouvance reads "
                f"formats up to {FORMAT_VERSION}: upgrade mouvance"
            )
        return version

    @contextmanager
    def _guard_access(self) -> Iterator[None]:
        """Hold the connection's lock, and convert read errors to `DamagedIndexError`."""
        try:
            with self._lock:
                yield
        except (sqlite3.DatabaseError, json.JSONDecodeError) as error:
            raise self._build_damage_error(
                f"it is corrupt, truncated or not an index ({error})"
            ) from error


def build_sqlite_uri(path: PurePath) -> str:
    """Return the URI that opens `path` read-only.

    SQLite accepts no host name in a URI, so the server of a Windows share goes into the path.
    """
    quoted_path = quote(os.fsencode(path.as_posix()), safe="/:")
    return f"file:///{quoted_path.removeprefix('/')}?mode=ro"
