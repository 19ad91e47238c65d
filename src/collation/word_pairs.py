"""Pair the words of two linked lines."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..data.cleaning import clean_verse_for_display, restore_spelling
from ..data.documents import Line, Poem
from ..kernels.arrays import Floats, Indices
from ..kernels.chains import find_monotone_pairs
from ..kernels.numerals import clean_verses_with_numbers
from ..kernels.spelling import compute_word_similarities
from ..models.fasttext import WordVectors, split_unaccented_words
from .aligner import collate
from .variation.transpositions import MAX_COMMON_WORD_DISTANCE, MAX_TRANSPOSITION_DISTANCE

MIN_PAIR_SIMILARITY = 0.5  # Two words in order are paired above this similarity of spelling.
MIN_TRANSPOSITION_SIMILARITY = 0.75  # The same for two words out of order.
MAX_COMMON_WORD_LENGTH = 3  # A word of at most this many letters is assumed to be common.
MAX_MATRIX_CELLS = 1_000_000  # Lines with a larger similarity matrix are collated instead.


@dataclass
class WordAlignment:
    """The correspondence between the words of two lines.

    Attributes:
        a: The cleaned words of the first line.
        b: The cleaned words of the second line.
        similarity: The similarity of spelling or, with word vectors, their cosine, shape
            [len(a), len(b)]. It is empty for lines that exceed `MAX_MATRIX_CELLS`.
        pairs: The indices of the similarly spelled words that are in the same order in both lines.
        transposed: The indices of the similarly spelled words that are out of order.
        transport: With word vectors, the transport plan of the Word Mover's Distance: the fraction
            of the line that moves between each two words. Otherwise None.
    """

    a: list[str]
    b: list[str]
    similarity: NDArray[np.float32]
    pairs: list[tuple[int, int]]
    transposed: list[tuple[int, int]]
    transport: Floats | None = None


def align_words(a: str, b: str, vectors: WordVectors | None = None) -> WordAlignment:
    """Pair the words of two lines by their spelling.

    Args:
        a: The text of the first line.
        b: The text of the second line.
        vectors: Word vectors, with which the result has the cosines and the transport plan of the
            "paper" method. They do not affect how words are paired.

    Returns:
        The words of both lines, their pairs, and their similarity matrix.

    Raises:
        MouvanceError: If `vectors` is given and POT is not installed.

    Example:
        >>> word_alignment = align_words("The river ran heavy", "heuy the ryuer ran")
        >>> word_alignment.pairs, word_alignment.transposed
        ([(0, 1), (1, 2), (2, 3)], [(3, 0)])
    """
    words_a, words_b = (
        [word for word in text.split() if not vectors or split_unaccented_words(word)]
        for text in clean_verses_with_numbers([a, b])
    )
    shown_a, shown_b = _restore_words(words_a, a), _restore_words(words_b, b)
    if len(words_a) * len(words_b) > MAX_MATRIX_CELLS:
        return _align_by_collation(shown_a, shown_b)
    similarity = compute_word_similarities(words_a, words_b)
    rows, columns = find_monotone_pairs(similarity - MIN_PAIR_SIMILARITY)
    pairs = list(zip(rows.tolist(), columns.tolist(), strict=True))
    transposed_pairs = _find_transpositions(words_a, similarity, rows, columns)
    alignment = WordAlignment(shown_a, shown_b, similarity, pairs, transposed_pairs)
    if vectors and words_a and words_b:
        from ..align.lines.published.paper import compute_word_movers_distance

        embeddings_a, embeddings_b = (
            vectors.encode(split_unaccented_words(" ".join(words))) for words in (words_a, words_b)
        )
        alignment.similarity = embeddings_a @ embeddings_b.T
        _, alignment.transport = compute_word_movers_distance(embeddings_a, embeddings_b)
    return alignment


def _restore_words(cleaned_words: list[str], text: str) -> list[str]:
    """Undo the case folding of the `cleaned_words` of `text`, which turns τῷ into τῶι."""
    if text.casefold() == text.lower():
        return cleaned_words
    return restore_spelling(cleaned_words, clean_verse_for_display(text).split())


def _find_transpositions(
    words_a: list[str], similarity: NDArray[np.float32], rows: Indices, columns: Indices
) -> list[tuple[int, int]]:
    """Greedily pair similar words that are not among the in-order pairs `rows`, `columns`.

    Each word must be near the index that the in-order pairs predict from its counterpart.
    """
    row_count, column_count = similarity.shape
    candidate_mask = similarity >= MIN_TRANSPOSITION_SIMILARITY
    candidate_mask[rows] = candidate_mask[:, columns] = False
    if not candidate_mask.any():
        return []
    rows, columns = np.r_[-1, rows, row_count], np.r_[-1, columns, column_count]
    candidates = sorted(
        np.argwhere(candidate_mask).tolist(), key=lambda cell: -similarity[tuple(cell)]
    )
    column_by_row: dict[int, int] = {}
    for i, j in candidates:
        distance = max(abs(j - np.interp(i, rows, columns)), abs(i - np.interp(j, columns, rows)))
        max_distance = (
            MAX_COMMON_WORD_DISTANCE
            if len(words_a[i]) <= MAX_COMMON_WORD_LENGTH
            else MAX_TRANSPOSITION_DISTANCE
        )
        if distance <= max_distance and i not in column_by_row and j not in column_by_row.values():
            column_by_row[i] = j
    return list(column_by_row.items())


def _align_by_collation(a: list[str], b: list[str]) -> WordAlignment:
    collation = collate([Poem("", [Line(1, " ".join(words))]) for words in (a, b)])
    table, is_moved_row = collation.table, collation.moved_mask.any(1)
    # A transposed word is paired with the other witness's word in the row that it points to.
    rows, witness_indices = np.nonzero(collation.transposition_rows >= 0)
    transposed_rows = table[collation.transposition_rows[rows, witness_indices]]
    transposed_rows[np.arange(len(rows)), witness_indices] = table[rows, witness_indices]
    pairs, transposed_pairs = (
        [(i, j) for i, j in word_indices.tolist() if min(i, j) >= 0]
        for word_indices in (
            table[~is_moved_row],
            np.vstack([table[is_moved_row], transposed_rows]),
        )
    )
    return WordAlignment(a, b, np.zeros((0, 0), np.float32), pairs, transposed_pairs)
