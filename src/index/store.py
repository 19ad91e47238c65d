"""An open index of any supported format, with the data that queries derive from its arrays."""

import json
import re
from collections import defaultdict
from collections.abc import Collection
from functools import cached_property
from typing import Any, override
from unicodedata import normalize

import numpy as np

from ..data.files import StrPath
from ..errors import MouvanceError
from .database import Database
from .migrations import FORMAT_1_INFO_KEYS, Format1Adapter, Format2Adapter
from .reading_order import ReadingOrder, compute_line_poems
from .serialization import (
    CLUSTERINGS,
    INFO_KEYS,
    PARAGRAPH_PREFIX,
    VOCABULARY_ARRAY_NAMES,
    replace_surrogates,
)
from .terms import Term
from .vocabulary import SearchableVocabulary

_ADAPTER_CLASSES = {1: Format1Adapter, 2: Format2Adapter}  # By format version.
_NUMERAL = re.compile(r"(?<![^\W_])\d+(?![^\W_])")


class NotFoundError(MouvanceError):
    """The index has no such poem, verse, place, collector or type."""


class Index(Database):
    """An index file, opened read-only. Threads can share it, and its length is its poem count.

    Use it as a context manager, or call `close`.

    Args:
        path: The file that `build_index` wrote.

    Attributes:
        path: The file's path.
        info: The settings and counts of the build.
        has_lemmas: Whether the index has lemmas, from its input or from a lemmatizer.

    Raises:
        MouvanceError: The file is missing, is not an index, is damaged or has a later format.
    """

    def __init__(self, path: StrPath) -> None:
        super().__init__(path)
        self._adapter: Format2Adapter | None = None
        try:
            version = self._read_format_version()
            if adapter_class := _ADAPTER_CLASSES.get(version):
                with self._guard_access():
                    self._adapter = adapter_class(self, self._connection)
            self.info = self._read_info(FORMAT_1_INFO_KEYS if version == 1 else INFO_KEYS)
            self.has_lemmas = "lemmas" in self.info["counts"]
        except MouvanceError:
            self.close()
            raise

    def __len__(self) -> int:
        return len(self.verse_counts)

    def get_poem_number(self, poem_id: str) -> int:
        """Look up a poem by its id.

        Args:
            poem_id: The id. If no poem has it as it is, its NFC normalization is tried.

        Returns:
            The poem's number in the index, from 0.

        Raises:
            NotFoundError: No poem has this id.
        """
        sanitized_id = replace_surrogates(poem_id)
        rows = self.fetch_rows(
            "SELECT number FROM poems WHERE id IN (?1, ?2) ORDER BY id != ?1",
            sanitized_id,
            normalize("NFC", sanitized_id),
        )
        if not rows:
            raise NotFoundError(f"{self.path.name} has no poem with the id “{poem_id}”")
        return rows[0][0]

    def get_wording_clusters(self, clustering: str) -> np.ndarray:
        """Get the cluster of each wording.

        Args:
            clustering: `default`, `tight` or `loose`.

        Returns:
            For each wording, the number of the most frequent wording in its cluster.

        Raises:
            MouvanceError: `clustering` has another value.
        """
        _validate_clustering(clustering)
        return self.get_array(f"clusters_{clustering}")

    def get_cluster_numbers(self, clustering: str) -> np.ndarray:
        """Get the cluster numbers that users see, in results and in `mouvance cluster`'s table.

        Args:
            clustering: `default`, `tight` or `loose`.

        Returns:
            For each wording, the displayed number of its cluster.

        Raises:
            MouvanceError: `clustering` has another value.
        """
        _validate_clustering(clustering)
        return self.get_array(f"cluster_numbers_{clustering}")

    def get_line_clusters(self, clustering: str) -> np.ndarray:
        """Get the cluster of each verse.

        Args:
            clustering: `default`, `tight` or `loose`.

        Returns:
            For each verse, the number of the most frequent wording in its cluster.

        Raises:
            MouvanceError: `clustering` has another value.
        """
        return self.get_cached(
            ("line_clusters", clustering),
            lambda: self.get_wording_clusters(clustering)[self.line_wordings],
        )

    def get_cluster_sizes(self, clustering: str) -> np.ndarray:
        """Get the size of each cluster.

        Args:
            clustering: `default`, `tight` or `loose`.

        Returns:
            The verse count of each cluster, indexed by the number of its most frequent wording.

        Raises:
            MouvanceError: `clustering` has another value.
        """
        return self.get_cached(
            ("cluster_sizes", clustering),
            lambda: np.bincount(self.get_line_clusters(clustering)).astype(np.int32),
        )

    @property
    def line_wordings(self) -> np.ndarray:
        """The wording number of each verse."""
        return self.get_array("line_wordings")

    @cached_property
    def numerals(self) -> dict[str, np.ndarray]:
        """The line numbers of the lines with each standalone numeral, which wordings omit."""
        line_numbers = self.get_array("numeral_lines").tolist()
        rows = self.fetch_by_number("t.text", "lines", line_numbers)
        lines_by_numeral = defaultdict(list)
        for line_number, (text,) in zip(line_numbers, rows, strict=True):
            for numeral in set(find_numerals(text)):
                lines_by_numeral[numeral].append(line_number)
        return {numeral: np.array(lines) for numeral, lines in lines_by_numeral.items()}

    @cached_property
    def verse_counts(self) -> np.ndarray:
        """The verse count of each poem."""
        return np.diff(self.get_array("starts"))

    @cached_property
    def line_poems(self) -> np.ndarray:
        """The poem number of each verse."""
        return self.all_line_poems[: self.get_array("starts")[-1]]

    @cached_property
    def all_line_poems(self) -> np.ndarray:
        """The poem number of each line of any kind."""
        return compute_line_poems(self.get_array("starts"), self.get_array("other_starts"))

    @cached_property
    def reading_order(self) -> ReadingOrder:
        """The order of the verses and prose lines."""
        return ReadingOrder(*map(self.get_array, ("starts", "other_starts", "prose_lines")))

    @cached_property
    def terms(self) -> list[Term]:
        """All places, collectors and types, indexed by term number."""
        return [Term(*row) for row in self.fetch_rows("SELECT * FROM terms ORDER BY number")]

    @cached_property
    def vocabulary(self) -> SearchableVocabulary:
        """The words of the wordings, with their posting lists."""
        return SearchableVocabulary(*map(self.get_array, VOCABULARY_ARRAY_NAMES))

    @cached_property
    def paragraph_vocabulary(self) -> SearchableVocabulary:
        """The words of the prose lines and long verses. Wording i is `paragraph_lines[i]`."""
        arrays = (self.get_array(PARAGRAPH_PREFIX + name) for name in VOCABULARY_ARRAY_NAMES)
        return SearchableVocabulary(*arrays)

    @property
    def paragraph_lines(self) -> np.ndarray:
        """The numbers of the prose lines and long verses that have a letter, in reading order."""
        return self.get_array(f"{PARAGRAPH_PREFIX}lines")

    @override
    def _load_array(self, name: str) -> np.ndarray:
        return self._adapter.load_array(name) if self._adapter else self.read_stored_array(name)

    def _read_info(self, expected_keys: Collection[str]) -> dict[str, Any]:
        with self._guard_access():
            info = {key: json.loads(value) for key, value in self.fetch_rows("SELECT * FROM info")}
        for key in expected_keys:
            if key not in info:
                raise self._build_damage_error(f"the key {key} is missing from the table info")
        for key in info:
            if key not in expected_keys:
                raise self._build_damage_error(f"the table info has the unknown key {key}")
        return info


def find_numerals(text: str) -> list[str]:
    """Return the digit sequences of `text` that touch no letter."""
    return _NUMERAL.findall(text)


def _validate_clustering(clustering: str) -> None:
    if clustering not in CLUSTERINGS:
        raise MouvanceError(f"clustering must be default, tight or loose, got “{clustering}”")
