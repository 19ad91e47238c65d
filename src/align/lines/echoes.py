"""Find echoes: pairs of similar lines that are not linked, such as a formula repeated elsewhere."""

import numpy as np

from ...kernels.arrays import Indices, sort_unique
from ...kernels.ragged import concatenate_ranges
from ..link import Link
from ..witness import Witness, compute_lcs_similarities, compute_link_scores, encode_lines
from .candidates import DIAGONAL_TIE_BREAK, find_seed_cells, select_top_per_group

MIN_ECHO_SIMILARITY = 0.75  # Of the folded lines.
MAX_ECHOES_PER_LINE = 10
MIN_RELATIVE_SEED_SCORE = 0.2


def find_echoes(a: Witness, b: Witness, links: list[Link]) -> list[Link]:
    """Return, for each line, the most similar lines that it is not linked to.

    Among equally similar lines, those nearest to the same relative position are preferred.
    """
    # A formula is searched for only once, however often it occurs.
    (texts_a, text_ids_a), (texts_b, text_ids_b) = _deduplicate_lines(a), _deduplicate_lines(b)
    similar_a, similar_b = _find_similar_texts(texts_a, texts_b)
    rows, columns = _expand_to_lines(similar_a, similar_b, text_ids_a, text_ids_b)
    reverse_columns, reverse_rows = _expand_to_lines(similar_b, similar_a, text_ids_b, text_ids_a)
    cell_ids = sort_unique(
        np.append(rows * len(b) + columns, reverse_rows * len(b) + reverse_columns)
    )
    linked_ids = [a.index_by_pos[link.a] * len(b) + b.index_by_pos[link.b] for link in links]
    rows, columns = np.divmod(cell_ids[~np.isin(cell_ids, linked_ids)], len(b))
    scores = compute_link_scores(a, b, rows, columns)
    # The quarter-line offset breaks the tie between lines equally far before and after.
    diagonal_distances = np.abs(rows / len(a) - (columns + 0.25) / len(b))
    priorities = scores + DIAGONAL_TIE_BREAK * (1 - diagonal_distances)
    keep_mask = select_top_per_group(rows, priorities, len(a), MAX_ECHOES_PER_LINE, 0)
    keep_mask |= select_top_per_group(columns, priorities, len(b), MAX_ECHOES_PER_LINE, 0)
    rows, columns, scores = rows[keep_mask], columns[keep_mask], scores[keep_mask]
    return [
        Link(a.positions[row], b.positions[column], score, "echo")
        for row, column, score in zip(rows.tolist(), columns.tolist(), scores.tolist(), strict=True)
    ]


def _deduplicate_lines(witness: Witness) -> tuple[list[str], Indices]:
    """Return the distinct folded texts and each line's text id. A damaged line counts as empty."""
    texts = (
        "" if is_damaged else text
        for text, is_damaged in zip(witness.folded, witness.is_damaged.tolist(), strict=True)
    )
    id_by_text: dict[str, int] = {}
    text_ids = [id_by_text.setdefault(text, len(id_by_text)) for text in texts]
    return list(id_by_text), np.array(text_ids, np.int64)


def _find_similar_texts(texts_a: list[str], texts_b: list[str]) -> tuple[Indices, Indices]:
    """Return the text ids of the pairs that reach `MIN_ECHO_SIMILARITY`."""
    nonempty_mask_a, nonempty_mask_b = (
        np.array([bool(text) for text in texts]) for texts in (texts_a, texts_b)
    )
    encoded_a, encoded_b = encode_lines(texts_a, texts_b)
    cell_ids = find_seed_cells(
        encoded_a,
        encoded_b,
        nonempty_mask_a,
        nonempty_mask_b,
        max_per_line=MAX_ECHOES_PER_LINE + 1,
        min_relative_score=MIN_RELATIVE_SEED_SCORE,
    )
    ids_a, ids_b = np.divmod(cell_ids, len(texts_b))
    is_similar = compute_lcs_similarities(texts_a, texts_b, ids_a, ids_b) >= MIN_ECHO_SIMILARITY
    return ids_a[is_similar], ids_b[is_similar]


def _expand_to_lines(
    similar_a: Indices, similar_b: Indices, text_ids_a: Indices, text_ids_b: Indices
) -> tuple[Indices, Indices]:
    """Convert pairs of text ids to rows and columns.

    Every line with text `similar_a[k]` is paired with the few lines with text `similar_b[k]` that
    are nearest to its own relative position.
    """
    row_count, column_count = len(text_ids_a), len(text_ids_b)
    # These keys sort the lines by text id and then by index.
    keys_a = np.sort(text_ids_a * row_count + np.arange(row_count))
    keys_b = np.sort(text_ids_b * column_count + np.arange(column_count))
    starts_a = np.searchsorted(keys_a, similar_a * row_count)
    counts_a = np.searchsorted(keys_a, (similar_a + 1) * row_count) - starts_a
    rows = keys_a[concatenate_ranges(starts_a, counts_a)] % row_count
    first_keys_b = np.repeat(similar_b, counts_a) * column_count
    starts_b = np.searchsorted(keys_b, first_keys_b)
    ends_b = np.searchsorted(keys_b, first_keys_b + column_count)
    window_centers = np.searchsorted(keys_b, first_keys_b + rows * column_count // row_count)
    window_lengths = np.minimum(ends_b - starts_b, MAX_ECHOES_PER_LINE + 1)
    window_starts = np.clip(window_centers - window_lengths // 2, starts_b, ends_b - window_lengths)
    columns = keys_b[concatenate_ranges(window_starts, window_lengths)] % column_count
    return np.repeat(rows, window_lengths), columns
