"""The default method: score and classify the matcher's links, and extend them over split lines."""

from collections import Counter
from collections.abc import Iterable
from itertools import product

import numpy as np
from rapidfuzz.distance import Indel, Levenshtein

from ...kernels.arrays import Floats, Indices
from ...kernels.chains import find_max_weight_chain
from ..link import Corrections, Link
from ..witness import Witness, compute_lcs_similarities, compute_link_scores
from .cells import MAX_REPLACED_LOG_ODDS, Cells
from .matcher import Matcher

MAX_SPLIT_PARTS = 4
# A further line joins a split only if it reduces the edit distance by this fraction of its length,
# and by at least this many characters.
MIN_PART_GAIN_FRACTION, MIN_PART_GAIN = 0.25, 4
MAX_REWORDED_SIMILARITY = 0.6  # Of the folded lines. Below it, a link is "reworded".
MIN_REPETITION_SIMILARITY = 0.7  # At this similarity, a line repeats the preceding line.

type IndexPair = tuple[int, int]
type LinkAttributes = dict[IndexPair, tuple[float, str]]  # The score and kind of each link.


def find_default_links(a: Witness, b: Witness, corrections: Corrections) -> list[Link]:
    forced, forbidden = (
        {(a.index_by_pos[pos_a], b.index_by_pos[pos_b]) for pos_a, pos_b in pairs}
        for pairs in (corrections.forced, corrections.forbidden)
    )
    matcher = Matcher(a, b, _to_cell_ids(forced, len(b)), _to_cell_ids(forbidden, len(b)))
    cells = matcher.find_links()
    cells = cells[a.has_letters[cells.rows] | b.has_letters[cells.columns]]
    _uncross_repetitions(a, b, cells, forced | forbidden)
    scores = compute_link_scores(a, b, cells.rows, cells.columns)
    attributes = zip(scores.tolist(), _classify_links(a, b, cells, scores), strict=True)
    links = dict(zip(cells.to_pairs(), attributes, strict=True))
    supported_pairs = cells[cells.log_odds > 0].to_pairs()
    multiline_links = _find_multiline_links(a, b, supported_pairs, forced, forbidden)
    # A part of a split or merged line may have been linked elsewhere, by its position alone.
    rows, columns = {i for i, _ in multiline_links}, {j for _, j in multiline_links}
    links = {(i, j): links[i, j] for i, j in links if i not in rows and j not in columns}
    return [
        Link(a.positions[i], b.positions[j], score, kind)
        for (i, j), (score, kind) in (links | multiline_links).items()
    ]


def _to_cell_ids(pairs: Iterable[IndexPair], column_count: int) -> Indices:
    return np.array([row * column_count + column for row, column in pairs], np.int64)


def _uncross_repetitions(
    a: Witness, b: Witness, links: Cells, corrected_pairs: set[IndexPair]
) -> None:
    """Link a line and its immediate repetition in order, even in a moved passage, in place."""
    rows, columns = links.rows, links.columns
    crossings = np.flatnonzero((np.diff(rows) == 1) & (np.diff(columns) == -1))
    similarities = np.minimum(
        compute_lcs_similarities(a.folded, a.folded, rows[crossings], rows[crossings + 1]),
        compute_lcs_similarities(b.folded, b.folded, columns[crossings], columns[crossings + 1]),
    )
    for start in crossings[similarities >= MIN_REPETITION_SIMILARITY].tolist():
        crossing = slice(start, start + 2)
        if corrected_pairs.isdisjoint(product(rows[crossing].tolist(), columns[crossing].tolist())):
            columns[crossing] = np.sort(columns[crossing])


def _classify_links(a: Witness, b: Witness, links: Cells, scores: Floats) -> list[str]:
    """Return the kind of each one-to-one link. `links` must be sorted by row."""
    # The longest monotone chain of links is in order. Scores mainly break ties between chains.
    is_moved = np.ones(len(scores), bool)
    is_moved[find_max_weight_chain(links.rows, links.columns, 1 + scores / 100)] = False
    is_damaged = a.is_damaged[links.rows] | b.is_damaged[links.columns]
    folded_similarities = compute_lcs_similarities(a.folded, b.folded, links.rows, links.columns)
    is_reworded = folded_similarities < MAX_REWORDED_SIMILARITY
    masks_by_kind = {  # The first that applies is the kind.
        "replaced": (links.log_odds < MAX_REPLACED_LOG_ODDS) & is_reworded & ~is_damaged,
        "moved": is_moved,
        "damaged": is_damaged,
        "identical": scores == 1,
        "reworded": is_reworded,
    }
    return np.select(list(masks_by_kind.values()), list(masks_by_kind), "variant").tolist()


def _find_multiline_links(
    a: Witness,
    b: Witness,
    pairs: list[IndexPair],
    forced: set[IndexPair],
    forbidden: set[IndexPair],
) -> LinkAttributes:
    """Return the "split" and "merged" links that result from extending the linked `pairs`."""
    if forced:  # The editor has already split a line that has several forced links.
        row_counts, column_counts = (Counter(pair[side] for pair in forced) for side in (0, 1))
        pairs = [(i, j) for i, j in pairs if row_counts[i] < 2 and column_counts[j] < 2]
    linked_rows, linked_columns = ({pair[side] for pair in (*pairs, *forced)} for side in (0, 1))
    links: LinkAttributes = {}
    for row, columns, score in _find_splits(a, b, pairs, linked_columns, forbidden):
        links |= {(row, column): (score, "split") for column in columns}
    swapped_pairs = [(j, i) for i, j in pairs if (i, j) not in links]
    swapped_forbidden = {(j, i) for i, j in forbidden}
    for column, rows, score in _find_splits(b, a, swapped_pairs, linked_rows, swapped_forbidden):
        links |= {(row, column): (score, "merged") for row in rows}
    return links


def _find_splits(
    a: Witness,
    b: Witness,
    pairs: list[IndexPair],
    linked_columns: set[int],
    forbidden: set[IndexPair],
) -> list[tuple[int, range, float]]:
    """Return `(row, columns, score)` for each line of `a` that spans several lines of `b`.

    Each linked pair is extended greedily over adjacent unlinked lines of `b`, which are then added
    to `linked_columns`.
    """
    splits = []
    for row, column in pairs:
        if column - 1 in linked_columns and column + 1 in linked_columns:
            continue
        if a.is_damaged[row] or b.is_damaged[column]:
            continue  # A damaged line is short without being part of a split.
        parts = range(column, column + 1)
        while len(parts) < MAX_SPLIT_PARTS:
            distance = _compute_edit_distance(a, row, b, parts)
            extensions = []
            for part in (parts.start - 1, parts.stop):
                if not 0 <= part < len(b) or part in linked_columns or (row, part) in forbidden:
                    continue
                extended_parts = range(min(part, parts.start), max(part + 1, parts.stop))
                gain = distance - _compute_edit_distance(a, row, b, extended_parts)
                min_gain = max(MIN_PART_GAIN_FRACTION * len(b.folded[part]), MIN_PART_GAIN)
                if gain >= min_gain and not b.is_damaged[part]:
                    extensions.append((gain, extended_parts.start, extended_parts))
            if not extensions:
                break
            _, _, parts = max(extensions)
            linked_columns.update(parts)
        if len(parts) > 1:
            joined_text = " ".join(b.cleaned[parts.start : parts.stop])
            splits.append((row, parts, Indel.normalized_similarity(a.cleaned[row], joined_text)))
    return splits


def _compute_edit_distance(a: Witness, row: int, b: Witness, columns: range) -> int:
    return Levenshtein.distance(a.folded[row], " ".join(b.folded[columns.start : columns.stop]))
