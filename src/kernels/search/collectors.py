"""Collect the pairs that a search reports, keeping each verse's top k, in memory or in a file."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from itertools import batched
from threading import Lock
from typing import Any, BinaryIO

import numpy as np

from ..pairs import Pairs
from ..threads import run_in_threads
from .ranking import compact_pairs, compute_sort_key, count_degrees, find_kth_keys

_MIN_PRUNED_PAIR_COUNT = 1 << 22
_BYTES_PER_PAIR = 12
_CHUNKS_PER_BATCH = 16  # The chunks of a file that are filtered in memory at once.


class PairCollector(ABC):
    """Accept pairs from any thread in any order, and keep those among a verse's top `k`.

    With `is_self_search`, both indices of a pair refer to one corpus, and a pair is kept if it is
    in the top `k` of either verse. Ties go to the neighbour with the lower index. A verse ranks its
    pairs by their *sort keys*, which `compute_sort_key` defines.

    A collector is a sequence of chunks of pairs, which several threads may read at once.
    """

    def __init__(self, verse_count: int, k: int, is_self_search: bool) -> None:
        self.verse_count = verse_count
        self.k = k
        self.is_self_search = is_self_search
        self.pair_count = 0
        self._lock = Lock()
        self._max_unpruned_pairs = max(2 * verse_count * k, _MIN_PRUNED_PAIR_COUNT)

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def __getitem__(self, chunk_index: int) -> Pairs: ...

    def __iter__(self) -> Iterator[Pairs]:
        return map(self.__getitem__, range(len(self)))

    def add_pairs(self, pairs: Pairs) -> None:
        with self._lock:
            self._append_pairs(pairs)
            if self.pair_count > self._max_unpruned_pairs:
                self.prune_pairs()

    def prune_pairs(self) -> None:
        """Discard the pairs that are in no verse's top `k`."""
        degrees = self._count_degrees()
        verses_over_k = np.flatnonzero(degrees > self.k)
        if not len(verses_over_k):
            return
        min_keys = np.zeros(self.verse_count, np.int64)
        min_keys[verses_over_k] = self._find_kth_keys(verses_over_k, degrees[verses_over_k])
        self._filter_pairs(min_keys)

    def raise_threshold(self, alpha: float) -> None:
        """Discard the pairs whose similarity is at most `alpha`."""
        max_discarded_key = compute_sort_key(int(np.float32(alpha).view(np.int32)), 0)
        self._filter_pairs(np.full(self.verse_count, max_discarded_key + 1))

    def to_pairs(self) -> Pairs:
        return Pairs(*map(np.concatenate, zip(Pairs.create_empty(), *self, strict=True)))

    @abstractmethod
    def _append_pairs(self, pairs: Pairs) -> None: ...

    @abstractmethod
    def _filter_pairs(self, min_keys: np.ndarray) -> None:
        """Keep the pairs whose sort key reaches a verse's entry in `min_keys`."""

    def _count_degrees(self) -> np.ndarray:
        """Return the number of pairs that each verse ranks, shape [verse_count]."""
        return count_degrees(self, self.is_self_search, self.verse_count)

    def _find_kth_keys(self, verses: np.ndarray, degrees: np.ndarray) -> np.ndarray:
        """Return the k-th largest sort key of each of `verses`, which have `degrees` pairs."""
        return find_kth_keys(self, self.is_self_search, self.verse_count, verses, degrees, self.k)


class MemoryCollector(PairCollector):
    """Collect pairs in one growing buffer."""

    def __init__(self, verse_count: int, k: int, is_self_search: bool) -> None:
        super().__init__(verse_count, k, is_self_search)
        self._buffer = Pairs.create_empty()

    def __len__(self) -> int:
        return 1

    def __getitem__(self, chunk_index: int) -> Pairs:
        return self._buffer.select(slice(self.pair_count))

    def to_pairs(self) -> Pairs:
        self._resize_buffer(self.pair_count)
        return self._buffer

    def _append_pairs(self, pairs: Pairs) -> None:
        end = self.pair_count + pairs.size
        if end > self._buffer.size:
            self._resize_buffer(end + end // 16)
        for buffer_column, column in zip(self._buffer, pairs, strict=True):
            buffer_column[self.pair_count : end] = column
        self.pair_count = end

    def _resize_buffer(self, capacity: int) -> None:
        for column in self._buffer:
            # In place, because a copy would double the peak memory.
            column.resize(capacity, refcheck=False)

    def _filter_pairs(self, min_keys: np.ndarray) -> None:
        self.pair_count = compact_pairs(self[0], self.is_self_search, min_keys).size


class FileCollector(PairCollector):
    """Collect pairs in `file`, for when they do not fit in memory beside their graph.

    The file is a sequence of chunks, each of which has its three columns one after the other.
    """

    def __init__(self, verse_count: int, k: int, is_self_search: bool, file: BinaryIO) -> None:
        super().__init__(verse_count, k, is_self_search)
        self.file: Any = file
        self._chunk_ranges: list[range] = []  # Each chunk's pair indices in the file.
        self._read_lock = Lock()

    def __len__(self) -> int:
        return len(self._chunk_ranges)

    def __getitem__(self, chunk_index: int) -> Pairs:
        return self._read_chunk(self._chunk_ranges[chunk_index])

    def _read_chunk(self, chunk_range: range) -> Pairs:
        chunk = Pairs.create_empty(len(chunk_range))
        with self._read_lock:
            self.file.seek(chunk_range.start * _BYTES_PER_PAIR)
            for column in chunk:
                self.file.readinto(column)
        return chunk

    def _append_pairs(self, pairs: Pairs) -> None:
        self.file.seek(self.pair_count * _BYTES_PER_PAIR)
        self.file.writelines(pairs)
        self._chunk_ranges.append(range(self.pair_count, self.pair_count + pairs.size))
        self.pair_count += pairs.size

    def _filter_pairs(self, min_keys: np.ndarray) -> None:
        def filter_chunk(chunk_range: range) -> Pairs:
            return compact_pairs(self._read_chunk(chunk_range), self.is_self_search, min_keys)

        batches = batched(self._chunk_ranges, _CHUNKS_PER_BATCH, strict=False)
        self._chunk_ranges, self.pair_count = [], 0
        for batch in batches:
            for chunk in run_in_threads(filter_chunk, batch, "Discarding pairs"):
                self._append_pairs(chunk)
