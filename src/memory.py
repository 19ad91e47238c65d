"""Control of the garbage collector and of the memory allocator."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

# glibc adapts its thresholds only to blocks of up to 32 MiB.
MALLOC_THRESHOLD_BYTES = 31 * 2**20


@contextmanager
def disable_gc() -> Iterator[None]:
    """Disable the cyclic garbage collector while many acyclic objects are allocated.

    On millions of new objects, collection would take longer than the allocating code.
    """
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def raise_malloc_thresholds() -> None:
    """Make glibc keep freed memory, so that each training step does not fault it in again.

    Freeing a memory-mapped block raises the mmap threshold to its size, and the threshold for
    returning memory to the system to twice that; see mallopt(3). Other allocators are unaffected.
    """
    bytes(MALLOC_THRESHOLD_BYTES)
