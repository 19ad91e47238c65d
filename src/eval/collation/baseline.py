"""The baseline: progressive alignment by Needleman–Wunsch on spelling similarity."""

from collections.abc import Sequence

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Indel

from ...collation.rows import IndexTable, build_index_table, insert_rows
from ...collation.words import extract_words
from ...data.cleaning import clean_verses
from ...data.documents import Poem
from ...kernels.arrays import Indices

GAP_COST = 0.4


def collate_baseline(witnesses: Sequence[Poem]) -> IndexTable:
    """Align each witness, longest first, with the rows so far, and return the word indices.

    A word's score against a row is its similarity to the most similar word in that row.
    """
    words = [clean_verses([word.text for word in extract_words(poem)]) for poem in witnesses]
    witness_rows: dict[int, Indices] = {}
    row_count = 0
    for witness in sorted(range(len(words)), key=lambda index: -len(words[index])):
        forms, word_forms = np.unique(words[witness], return_inverse=True)
        row_similarities = np.zeros((len(forms), row_count), np.float32)
        for aligned_witness, rows in witness_rows.items():
            similarities = process.cdist(
                forms.tolist(), words[aligned_witness], scorer=Indel.normalized_similarity
            )
            row_similarities[:, rows] = np.maximum(row_similarities[:, rows], similarities)
        matched_rows = _align_needleman_wunsch(2 * row_similarities - 1, word_forms)
        word_rows, row_mapping, row_count = insert_rows(matched_rows, row_count)
        witness_rows = {index: row_mapping[rows] for index, rows in witness_rows.items()}
        witness_rows[witness] = word_rows
    return build_index_table([witness_rows[witness] for witness in range(len(words))])


def _align_needleman_wunsch(match_scores: np.ndarray, word_forms: Indices) -> Indices:
    """Return the row of each word, or -1. `match_scores` has shape [form_count, row_count].

    Each match is credited with the two gaps that it avoids, so that gaps themselves are free.
    """
    word_count, row_count = len(word_forms), match_scores.shape[1]
    scores = np.zeros((word_count + 1, row_count + 1), np.float32)
    for i, form in enumerate(word_forms):
        diagonal_scores = scores[i, :-1] + match_scores[form] + 2 * GAP_COST
        scores[i + 1, 1:] = np.maximum.accumulate(np.maximum(diagonal_scores, scores[i, 1:]))
    word_rows = np.full(word_count, -1)
    i, j = word_count, row_count
    while i and j:
        if scores[i, j] == scores[i - 1, j]:
            i -= 1
        elif scores[i, j] == scores[i, j - 1]:
            j -= 1
        else:
            i, j = i - 1, j - 1
            word_rows[i] = j
    return word_rows
