"""Select the cells that are worth scoring. Their number is linear in the length of the texts.

A line is *active* if it is still to be aligned. A *shingle* is a character n-gram.
"""

from bisect import bisect_right

import numpy as np

from ...kernels.arrays import Floats, Indices, Mask, compute_group_maxima, sort_unique
from ...kernels.ragged import concatenate_ranges
from ..witness import HASH_BASE, SPACE_CODE, EncodedLines

# A hit is an occurrence of one shingle in a line of each text. The budget of hits is per line, with
# a minimum that lets short texts use every shared shingle.
HIT_BUDGET_PER_LINE = 20
MIN_HIT_BUDGET = 300_000
MIN_SHINGLE_LENGTH = 3
SHINGLE_GROWTH_LINE_COUNTS = (1_500, 8_000, 30_000)  # At each, shingles get one character longer.
RARITY_SCALE = 4  # A hit's integer weight per unit of log inverse frequency.
LENGTH_SMOOTHING = 10  # Characters added to a line's length when its score is normalized.
DIAGONAL_TIE_BREAK = 1e-3  # The weight of a cell's distance from the main diagonal.
MAX_NEIGHBOUR_DISTANCE = 30  # A link predicts the columns of rows up to this many lines away.
BAND_RADIUS = 4  # The number of columns on each side of such a prediction.

_SAMPLING_MODULUS = 251
_WEIGHT_BITS, _HASH_BITS, _LINE_BITS = 6, 40, 22


def find_seed_cells(
    a: EncodedLines,
    b: EncodedLines,
    active_mask_a: Mask,
    active_mask_b: Mask,
    max_per_line: int = 3,
    min_relative_score: float = 0.6,
) -> Indices:
    """Return the ids of the cells whose two active lines share the most rare shingles.

    Each line keeps its `max_per_line` best cells that reach `min_relative_score` times its best.
    """
    row_count, column_count = len(active_mask_a), len(active_mask_b)
    cell_ids, weights = _find_hits(a, b, active_mask_a, active_mask_b)
    if not len(cell_ids):
        return cell_ids
    # The weight is packed into the low bits, because sorting plain integers is much the fastest.
    max_weight = (1 << _WEIGHT_BITS) - 1
    packed_hits = np.sort(cell_ids << _WEIGHT_BITS | weights)
    starts = np.flatnonzero(np.diff(packed_hits >> _WEIGHT_BITS, prepend=-1))
    cell_ids = packed_hits[starts] >> _WEIGHT_BITS
    weight_sums = np.add.reduceat(packed_hits & max_weight, starts)
    rows, columns = np.divmod(cell_ids, column_count)
    scores = weight_sums / np.sqrt(
        (a.lengths[rows] + LENGTH_SMOOTHING) * (b.lengths[columns] + LENGTH_SMOOTHING)
    )
    # Among the occurrences of a refrain, prefer the one at the same relative position.
    scores *= 1 - DIAGONAL_TIE_BREAK * np.abs(rows / row_count - columns / column_count)
    return cell_ids[
        select_top_per_group(rows, scores, row_count, max_per_line, min_relative_score)
        | select_top_per_group(columns, scores, column_count, max_per_line, min_relative_score)
    ]


def _find_hits(
    a: EncodedLines, b: EncodedLines, active_mask_a: Mask, active_mask_b: Mask
) -> tuple[Indices, Indices]:
    """Return the cell id of each hit within the budget, and its weight of `_WEIGHT_BITS` bits."""
    line_count = int(active_mask_a.sum() + active_mask_b.sum())
    shingle_length = MIN_SHINGLE_LENGTH + bisect_right(SHINGLE_GROWTH_LINE_COUNTS, line_count)
    hashes_a, rows = _hash_shingles(a, active_mask_a, shingle_length)
    hashes_b, columns = _hash_shingles(b, active_mask_b, shingle_length)
    # The following arrays have one element per shingle of `a`.
    starts_b = np.searchsorted(hashes_b, hashes_a)
    counts_b = np.searchsorted(hashes_b, hashes_a, "right") - starts_b
    counts_a = np.searchsorted(hashes_a, hashes_a, "right") - np.searchsorted(hashes_a, hashes_a)
    frequencies = np.maximum(counts_a, counts_b)
    # The budget is spent on the rarest shingles first. The frequency that exhausts it is sampled.
    costs = np.bincount(frequencies, counts_b)
    budget = max(HIT_BUDGET_PER_LINE * line_count, MIN_HIT_BUDGET)
    remaining_budgets = budget - (np.cumsum(costs) - costs)
    sampling_thresholds = _SAMPLING_MODULUS * remaining_budgets / np.maximum(costs, 1)
    is_sampled = hashes_a % _SAMPLING_MODULUS < sampling_thresholds[frequencies]
    hit_counts = np.where(is_sampled, counts_b, 0)
    hit_columns = columns[concatenate_ranges(starts_b, hit_counts)]
    cell_ids = np.repeat(rows * len(active_mask_b), hit_counts) + hit_columns
    rarities = RARITY_SCALE * np.log(1 + line_count / frequencies)
    weights = np.clip(rarities, 1, (1 << _WEIGHT_BITS) - 1).astype(np.int64)
    return cell_ids, np.repeat(weights, hit_counts)


def _hash_shingles(lines: EncodedLines, active_mask: Mask, length: int) -> tuple[Indices, Indices]:
    """Return the sorted hashes of each active line's distinct shingles, and the line of each."""
    # Spaces are dropped, because scribes divide words inconsistently.
    keep_mask = active_mask[lines.line_indices] & (lines.codes != SPACE_CODE)
    codes, line_indices = lines.codes[keep_mask], lines.line_indices[keep_mask]
    shingle_count = max(len(codes) - length + 1, 0)
    hashes = np.zeros(shingle_count, np.int64)
    for offset in range(length):
        hashes = hashes * HASH_BASE + codes[offset : offset + shingle_count]
    start_lines, end_lines = line_indices[:shingle_count], line_indices[length - 1 :]
    is_within_line = start_lines == end_lines[:shingle_count]
    hashes = hashes[is_within_line] & ((1 << _HASH_BITS) - 1)
    keys = sort_unique(hashes << _LINE_BITS | start_lines[is_within_line])
    return keys >> _LINE_BITS, keys & ((1 << _LINE_BITS) - 1)


def select_top_per_group(
    groups: Indices, scores: Floats, group_count: int, rank_count: int, min_relative_score: float
) -> Mask:
    """Return a mask of the elements with one of the `rank_count` highest scores of their group.

    An element must also reach `min_relative_score` times the highest score of its group.
    """
    maxima = compute_group_maxima(groups, scores, group_count)
    selected_mask = np.zeros(len(groups), bool)
    remaining = np.flatnonzero(scores >= min_relative_score * maxima[groups])
    for _ in range(rank_count):
        maxima = compute_group_maxima(groups[remaining], scores[remaining], group_count)
        is_maximum = scores[remaining] == maxima[groups[remaining]]
        selected_mask[remaining[is_maximum]] = True
        remaining = remaining[~is_maximum]
    return selected_mask


def add_diagonal_neighbours(cell_ids: Indices, row_count: int, column_count: int) -> Indices:
    """Return `cell_ids` together with the previous and the next cell on the diagonal of each."""
    offsets = np.arange(-1, 2)
    rows, columns = (indices[:, None] + offsets for indices in np.divmod(cell_ids, column_count))
    is_in_bounds = (rows >= 0) & (rows < row_count) & (columns >= 0) & (columns < column_count)
    return (rows * column_count + columns)[is_in_bounds]


def predict_cells_from_links(
    link_rows: Indices, link_columns: Indices, active_mask_a: Mask, active_mask_b: Mask
) -> tuple[Indices, Indices]:
    """Pair each active row with the active columns that its previous and next link predict."""
    order = np.argsort(link_rows, kind="stable")
    link_rows = np.concatenate([[-1], link_rows[order], [len(active_mask_a)]])
    link_columns = np.concatenate([[-1], link_columns[order], [len(active_mask_b)]])
    active_rows = np.flatnonzero(active_mask_a)
    previous_links = np.searchsorted(link_rows, active_rows) - 1
    next_links = np.searchsorted(link_rows, active_rows, "right")
    previous_distances = active_rows - link_rows[previous_links]
    next_distances = link_rows[next_links] - active_rows
    previous_columns, next_columns = link_columns[previous_links], link_columns[next_links]
    interpolated_columns = previous_columns + (
        (next_columns - previous_columns)
        * previous_distances
        // (previous_distances + next_distances)
    )
    predictions = [(active_rows, interpolated_columns)]
    # Each link predicts the column on its own diagonal, and the column next to its own.
    for distances, centers in (
        (previous_distances, previous_columns + previous_distances),
        (next_distances, next_columns - next_distances),
        (previous_distances, previous_columns + 1),
        (next_distances, next_columns - 1),
    ):
        is_near = distances <= MAX_NEIGHBOUR_DISTANCE
        bands = centers[is_near, None] + np.arange(-BAND_RADIUS, BAND_RADIUS + 1)
        predictions.append((np.repeat(active_rows[is_near], 2 * BAND_RADIUS + 1), bands.ravel()))
    rows, columns = (np.concatenate(arrays) for arrays in zip(*predictions, strict=True))
    # A column that is out of bounds on either side selects the appended False.
    is_active = np.append(active_mask_b, False)[np.clip(columns, -1, len(active_mask_b))]
    return rows[is_active], columns[is_active]
