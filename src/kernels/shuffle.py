"""Shuffle a large array faster than NumPy does, with the same result."""

import numpy as np

from .jit import allocation_free_kernel

_MIN_COMPILED_SIZE = 1 << 16  # For a smaller array, the kernel is not worth loading.


def shuffle_array(values: np.ndarray, rng: np.random.Generator) -> None:
    """Shuffle fewer than 2³² `values` in place, consuming `rng` exactly as `rng.shuffle` does."""
    remaining_count = len(values)
    while remaining_count >= _MIN_COMPILED_SIZE:
        # Each element but the first needs at least one draw, so no draw is left over.
        draws = rng.integers(1 << 32, size=remaining_count - 1, dtype=np.uint32)
        remaining_count = _swap_elements(values, remaining_count, draws)
    rng.shuffle(values[:remaining_count])


@allocation_free_kernel
def _swap_elements(values: np.ndarray, remaining_count: int, draws: np.ndarray) -> int:
    """Continue a Fisher–Yates shuffle of `values[:remaining_count]`, and return the new count.

    `draws` is overwritten with the accepted indices. With rejection sampling in a loop of its own,
    neither loop has an unpredictable branch, and the cache misses of the swaps overlap.
    """
    last_index, mask, swap_count = remaining_count - 1, 0xFFFFFFFF, 0
    for draw in draws:
        while mask >> 1 >= last_index - swap_count:
            mask >>= 1
        draws[np.uint64(swap_count)] = draw & mask
        swap_count += draw & mask <= last_index - swap_count
    for swap in range(swap_count):
        i, j = np.uint64(last_index - swap), draws[swap]
        values[i], values[j] = values[j], values[i]
    return remaining_count - swap_count
