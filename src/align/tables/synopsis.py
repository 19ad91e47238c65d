"""Build the synoptic table, which has a row for each verse and a column for each witness.

A witness's *rank* is its index in the order of `get_canonical_key`, longest first. The lines of all
witnesses are numbered consecutively, in the order of the ranks.
"""

from collections.abc import Sequence

import numpy as np

from ...data.documents import Line, Poem
from ...kernels.arrays import Indices
from ...kernels.chains import find_max_weight_chain
from ...kernels.ragged import compute_offsets
from ..alignment import Alignment
from ..line_links import MOVED_PENALTY, LineLinks
from ..lines.position import MAX_STEP
from ..link import Link
from ..pairwise import get_canonical_key
from .grouping import LinePair, group_lines
from .partners import align_with_nearest_poems

FORCED_PRIORITY = 100.0
PART_PRIORITY = 0.5  # It is constant, so that a split line shares the row of its first part.


class Row(tuple[Line | None, ...]):
    """The lines of one verse, with None for each witness that lacks it.

    Attributes:
        positional_columns: The indices of the lines that are linked by their position alone.
    """

    positional_columns: tuple[int, ...] = ()


def synoptic_table(
    poems: Sequence[Poem], alignments: Sequence[Alignment] | None = None
) -> list[Row]:
    """Arrange all lines of all witnesses in rows, so that linked lines share a row.

    Every line occurs exactly once, and a moved line shares the row of its counterpart. The first
    poem keeps its order. The order of `poems` does not affect which lines share a row.

    Args:
        poems: The witnesses.
        alignments: Alignments of pairs of these same `Poem` objects. By default each poem is
            aligned with up to three similar poems, so that the time is not quadratic in their
            number.

    Returns:
        The rows in reading order. Each has one element per poem: a `Line`, or None for a gap.
        A row's `positional_columns` lists the lines that are in it by their position alone.

    Raises:
        MouvanceError: If `alignments` is None and the witnesses exceed a size limit.

    Example:
        >>> alignment = align_pair(["a title", "the river ran heavy"], ["the river ran heavy"])
        >>> rows = synoptic_table([alignment.a, alignment.b], [alignment])
        >>> [[line and line.pos for line in row] for row in rows]
        [[1, None], [2, 1]]
    """
    columns = rank_poems(poems)
    ranked_poems = [poems[column] for column in columns]
    if alignments is None:
        alignments = align_with_nearest_poems(ranked_poems)
    return build_rows(ranked_poems, columns, *_collect_links(ranked_poems, alignments))


def rank_poems(poems: Sequence[Poem]) -> list[int]:
    """Return the index in `poems`, which is the table's column, of each rank."""
    return sorted(range(len(poems)), key=lambda column: get_canonical_key(poems[column]))


def build_rows(
    ranked_poems: list[Poem], columns: list[int], links: LineLinks, forbidden: list[LinePair]
) -> list[Row]:
    """Return the table in which linked lines share rows, given each rank's column."""
    line_counts = [len(poem.lines) for poem in ranked_poems]
    line_ranks = np.repeat(np.arange(len(columns)), line_counts)
    group_ids, positional_mask = group_lines(line_ranks, links, forbidden)
    groups_by_rank = np.split(group_ids, np.cumsum(line_counts)[:-1])
    ranks = sorted(range(len(columns)), key=lambda rank: columns[rank] > 0)
    row_by_group = _order_groups([groups_by_rank[rank] for rank in ranks], len(group_ids))
    line_rows, line_columns = row_by_group[group_ids], np.array(columns, np.int64)[line_ranks]
    cells = np.full((line_rows.max(initial=-1) + 1, len(columns)), None)
    lines = (line for poem in ranked_poems for line in poem.lines)
    cells[line_rows, line_columns] = np.fromiter(lines, object, len(line_ranks))
    rows = list(map(Row, cells.tolist()))
    positional_cells = np.stack([line_rows, line_columns], 1)[positional_mask]
    for row_index, column in sorted(positional_cells.tolist()):
        rows[row_index].positional_columns += (column,)
    return rows


def _collect_links(
    ranked_poems: list[Poem], alignments: Sequence[Alignment]
) -> tuple[LineLinks, list[LinePair]]:
    """Return the links of all `alignments`, and their forbidden pairs."""
    offsets = compute_offsets([len(poem.lines) for poem in ranked_poems]).tolist()
    numbers_by_poem = {
        id(poem): {line.pos: number for number, line in enumerate(poem.lines, offset)}
        for poem, offset in zip(ranked_poems, offsets, strict=False)
    }
    edges, forbidden = [], list[LinePair]()
    for alignment in alignments:
        numbers_a, numbers_b = numbers_by_poem[id(alignment.a)], numbers_by_poem[id(alignment.b)]
        for link in alignment.links:
            line_a, line_b = sorted((numbers_a[link.a], numbers_b[link.b]))
            edges.append((line_a, line_b, _get_link_priority(link), link.is_positional))
        forbidden += ((numbers_a[a], numbers_b[b]) for a, b in alignment.corrections.forbidden)
    records = np.array(sorted(edges), "i8,i8,f8,?")
    return LineLinks(*(records[f"f{field}"] for field in range(4))), forbidden


def _get_link_priority(link: Link) -> float:
    if link.kind in ("split", "merged"):
        return PART_PRIORITY
    return (
        FORCED_PRIORITY
        if link.kind == "forced"
        else link.score - MOVED_PENALTY * (link.kind == "moved")
    )


def _order_groups(groups_by_witness: list[Indices], group_count: int) -> Indices:
    """Return the row index of each group id, given the group of each line of each witness.

    Witnesses are added in turn. Each new row is inserted after the row of its preceding line.
    """
    ordered_groups = np.zeros(0, np.int64)
    row_by_group = np.full(group_count, -1)
    for groups in groups_by_witness:
        rows = row_by_group[groups]
        is_new = rows < 0
        new_rows = _find_anchor_rows(rows)[is_new]
        order = np.argsort(np.append(np.arange(len(ordered_groups)), new_rows), kind="stable")
        ordered_groups = np.append(ordered_groups, groups[is_new])[order]
        row_by_group[ordered_groups] = np.arange(len(ordered_groups))
    return row_by_group


def _find_anchor_rows(rows: Indices) -> Indices:
    """Return the row that each line would follow, given each line's row, or -1 if it has none.

    That is the row of the last preceding line that is in order. A line inside a moved passage
    moves with it instead.
    """
    lines = np.flatnonzero(rows >= 0)
    line_rows = rows[lines]
    is_moved = np.ones(len(lines), bool)
    is_moved[find_max_weight_chain(lines, line_rows, np.ones(len(lines)))] = False
    ordered_rows = np.maximum.accumulate(np.where(is_moved, -1, line_rows))
    steps = np.diff(line_rows)
    is_in_passage = np.zeros(len(lines), bool)
    is_in_passage[:-1] = is_moved[:-1] & is_moved[1:] & (steps > 0) & (steps <= MAX_STEP)
    anchor_rows = np.append(-1, np.where(is_in_passage, line_rows, ordered_rows))
    return anchor_rows[np.cumsum(rows >= 0)]
