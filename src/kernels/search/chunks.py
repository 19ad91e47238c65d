"""Process a sequence of chunks of pairs in threads that each have their own output."""

from collections.abc import Callable
from typing import Protocol

from ..pairs import Pairs
from ..threads import get_thread_count, run_in_threads

_MAX_PARTITION_COUNT = 8  # Each partition needs its own counters for every verse.


class PairChunks(Protocol):
    """A sequence of chunks, which several threads may read at once."""

    def __len__(self) -> int: ...

    def __getitem__(self, chunk_index: int, /) -> Pairs: ...


def count_partitions(chunks: PairChunks) -> int:
    return min(len(chunks), get_thread_count(), _MAX_PARTITION_COUNT)


def process_chunks(
    function: Callable[[int, Pairs], None], chunks: PairChunks, description: str
) -> None:
    """Call `function(partition, chunk)` for each chunk, with one thread for each partition.

    A chunk is in the same partition in every call. `description` labels the progress bar.
    """
    partition_count = count_partitions(chunks)

    def process_partition(partition: int) -> None:
        for chunk_index in range(partition, len(chunks), partition_count):
            function(partition, chunks[chunk_index])

    run_in_threads(process_partition, range(partition_count), description)
