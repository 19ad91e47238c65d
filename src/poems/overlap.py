"""Count the verses that two poems share in order, by maximum-weight alignment."""

import numpy as np
from scipy.sparse import csr_array, eye_array

from ..kernels.chains import find_max_weight_chain
from ..kernels.jit import kernel, select_implementation
from ..kernels.ragged import expand_rows
from ..kernels.threads import run_in_threads

_BLOCK_SIZE = 2000  # First poems per parallel task.
_MIN_VERSES_TO_COMPILE = 20_000
# The nth repeat of a verse is matched against only this many repeats on either side of the other
# poem's nth. Without the band, a refrain would cost time and memory quadratic in its repeats.
MAX_BAND_RADIUS = 256
# In a very long poem the band narrows, so that about twice this many matches are considered.
_MATCH_BUDGET = 1 << 20


def count_aligned_clusters(first_clusters: np.ndarray, second_clusters: np.ndarray) -> int:
    """Return the number of aligned verses of two poems, given the cluster of each verse."""
    clusters, line_keys = np.unique(np.append(first_clusters, second_clusters), return_inverse=True)
    poem_starts = np.array([0, len(first_clusters), len(line_keys)], np.int32)
    identity = eye_array(len(clusters), format="csr")
    aligned_counts = count_aligned_verses(
        poem_starts, line_keys.astype(np.int32), identity, np.array([0]), np.array([1])
    )
    return int(aligned_counts[0])


def count_aligned_verses(
    poem_starts: np.ndarray,
    line_keys: np.ndarray,
    key_weights: csr_array,
    first_poems: np.ndarray,
    second_poems: np.ndarray,
) -> np.ndarray:
    """Return the number of aligned verses of each pair of poems, shape [pair_count].

    Poem `p` is `line_keys[poem_starts[p] : poem_starts[p + 1]]`. Matching verses with keys `i` and
    `j` has weight `key_weights[i, j]`. The pairs must be sorted by `first_poems`.
    """
    aligned_counts = np.zeros(len(first_poems), np.int32)
    key_count = key_weights.shape[1]
    distinct_first_poems = np.unique(first_poems)
    second_poems = second_poems.astype(np.int32, copy=False)
    verse_count = int(np.diff(poem_starts)[second_poems].sum())
    align_pairs = select_implementation(_align_pairs, verse_count, _MIN_VERSES_TO_COMPILE)

    def align_block(start: int) -> None:
        block_poems = distinct_first_poems[start : start + _BLOCK_SIZE]
        lines, line_poems = expand_rows(poem_starts, block_poems)
        weight_indices, entry_lines = expand_rows(key_weights.indptr, line_keys[lines])
        entry_keys = key_weights.indices[weight_indices].astype(np.int64)
        entry_poems = line_poems[entry_lines]
        order = np.argsort(entry_poems * key_count + entry_keys, kind="stable")
        pair_starts = np.append(
            np.searchsorted(first_poems, block_poems),
            np.searchsorted(first_poems, block_poems[-1], "right"),
        )
        key_starts, key_ends, repeat_counts = (np.zeros(key_count, np.int32) for _ in range(3))
        align_pairs(
            pair_starts,
            np.searchsorted(entry_poems, np.arange(len(block_poems) + 1)),
            entry_keys[order],
            (lines[entry_lines] - poem_starts[block_poems][entry_poems])[order],
            key_weights.data[weight_indices][order].astype(np.float64),
            poem_starts,
            line_keys,
            second_poems,
            key_starts,
            key_ends,
            repeat_counts,
            aligned_counts,
        )

    run_in_threads(align_block, range(0, len(distinct_first_poems), _BLOCK_SIZE), "Aligning poems")
    return aligned_counts


@kernel
def _align_pairs(
    pair_starts: np.ndarray,
    entry_starts: np.ndarray,
    entry_keys: np.ndarray,
    entry_offsets: np.ndarray,
    entry_weights: np.ndarray,
    poem_starts: np.ndarray,
    line_keys: np.ndarray,
    second_poems: np.ndarray,
    key_starts: np.ndarray,
    key_ends: np.ndarray,
    repeat_counts: np.ndarray,
    aligned_counts: np.ndarray,
) -> None:
    """Write the number of aligned verses of each pair in one block to `aligned_counts`.

    `pair_starts` and `entry_starts` delimit the pairs and the entries of each first poem. Entry
    `e` means that key `entry_keys[e]` matches the verse at `entry_offsets[e]` of that poem with
    weight `entry_weights[e]`. A poem's entries are sorted by key. `key_starts`, `key_ends` and
    `repeat_counts` are zeroed scratch arrays of shape [key_count].
    """
    for poem in range(len(pair_starts) - 1):
        for entry in range(entry_starts[poem], entry_starts[poem + 1]):
            if not key_ends[entry_keys[entry]]:
                key_starts[entry_keys[entry]] = entry
            key_ends[entry_keys[entry]] = entry + 1
        for pair in range(pair_starts[poem], pair_starts[poem + 1]):
            lines = range(poem_starts[second_poems[pair]], poem_starts[second_poems[pair] + 1])
            radius = max(1, min(MAX_BAND_RADIUS, _MATCH_BUDGET // max(1, len(lines))))
            match_count = 0
            for line in lines:
                key = line_keys[line]
                match_count += min(key_ends[key] - key_starts[key], 2 * radius)
                repeat_counts[key] = 0
            rows, columns = np.zeros(match_count, np.int64), np.zeros(match_count, np.int64)
            weights = np.zeros(match_count, np.float64)
            match_index = 0
            for line in lines:
                key = line_keys[line]
                band_centre = min(key_starts[key] + repeat_counts[key], key_ends[key] - radius)
                band_start = max(key_starts[key], band_centre - radius)
                repeat_counts[key] += 1
                for entry in range(band_start, min(band_start + 2 * radius, key_ends[key])):
                    rows[match_index] = line
                    columns[match_index] = entry_offsets[entry]
                    weights[match_index] = entry_weights[entry]
                    match_index += 1
            aligned_counts[pair] = len(find_max_weight_chain(rows, columns, weights))
        for entry in range(entry_starts[poem], entry_starts[poem + 1]):
            key_starts[entry_keys[entry]] = key_ends[entry_keys[entry]] = 0
