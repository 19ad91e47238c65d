"""Detection of words that one witness writes as one and another divides, as in today / to day."""

import numpy as np
from rapidfuzz.distance import Levenshtein

from ...kernels.arrays import Indices
from ...kernels.ragged import expand_rows
from ..rows import IndexTable
from .entries import RowEntries
from .spellings import SpellingClassifier

MAX_PART_COUNT = 3
LETTERS_PER_EDIT = 4  # The parts may differ from the whole word by one edit per this many letters.

_KEY_BASE = 2**20  # MAX_PART_COUNT digits in this base fit in an int64.


def find_divided_words(
    table: IndexTable, entries: RowEntries, classifier: SpellingClassifier
) -> list[tuple[int, Indices]]:
    """Return the entry of each word that another witness divides, with the entries of its parts."""
    texts = [classifier.folded_texts[form] for form in entries.forms.tolist()]
    lengths = np.array([len(text) for text in texts], np.int64)
    first_letters = np.array([ord(text[0]) for text in texts], np.int64)
    last_letters = np.array([ord(text[-1]) for text in texts], np.int64)
    # Each witness's entries in its own order, with -1 for punctuation and after its last word.
    entry_sequence = np.concatenate(
        [
            np.append(entries.cell_entries[np.argsort(column)[(column < 0).sum() :], witness], -1)
            for witness, column in enumerate(table.T)
        ]
    )
    divisions = []
    for part_count in range(min(MAX_PART_COUNT, len(entry_sequence)), 1, -1):
        ngrams = _find_distinct_ngrams(entry_sequence, part_count, entries)
        # Pair each n-gram with every entry of its rows, and filter the pairs by cheap tests.
        wholes, part_indices = expand_rows(entries.row_offsets, entries.rows[ngrams].ravel())
        ngram_indices = part_indices // part_count
        total_lengths = lengths[ngrams].sum(1)[ngram_indices]
        candidate_mask = lengths[wholes] > lengths[ngrams].max(1)[ngram_indices]
        candidate_mask &= (
            abs(lengths[wholes] - total_lengths) <= part_count - 1 + total_lengths // 8
        )
        candidate_mask &= first_letters[wholes] == first_letters[ngrams[ngram_indices, 0]]
        candidate_mask &= (last_letters[wholes] == last_letters[ngrams[ngram_indices, -1]]) | (
            total_lengths > 2 * LETTERS_PER_EDIT
        )
        candidate_parts = ngrams[ngram_indices[candidate_mask]]
        for whole, parts in zip(wholes[candidate_mask].tolist(), candidate_parts, strict=True):
            if _is_division(
                texts[whole], [texts[part] for part in parts]
            ) and classifier.is_divided_spelling(
                entries.forms[whole], entries.forms[parts].tolist()
            ):
                divisions.append((whole, parts))
    return divisions


def _find_distinct_ngrams(entry_sequence: Indices, length: int, entries: RowEntries) -> Indices:
    """Return the distinct runs of `length` entries whose rows ascend, shape [count, length]."""
    ngrams = np.lib.stride_tricks.sliding_window_view(entry_sequence, length)
    ngrams = ngrams[(ngrams >= 0).all(1)]
    keys = np.ravel_multi_index(tuple(ngrams.T % _KEY_BASE), (_KEY_BASE,) * length)
    ngrams = ngrams[np.unique(keys, return_index=True)[1]]
    return ngrams[(np.diff(entries.rows[ngrams]) > 0).all(1)]


def _is_division(whole: str, parts: list[str]) -> bool:
    """Return whether `parts` match `whole`, and match it worse without the first or last part."""
    distance, *partial_distances = (
        Levenshtein.distance(whole, _concatenate_parts(subset))
        for subset in (parts, parts[1:], parts[:-1])
    )
    # An inexact match needs a wider margin, so that an ending is not taken for a further word.
    margin = 2 if distance and len(whole) > LETTERS_PER_EDIT + 1 else 1
    return distance <= min(len(whole) // LETTERS_PER_EDIT, min(partial_distances) - margin)


def _concatenate_parts(parts: list[str]) -> str:
    """Join `parts` without doubling a letter at a boundary, as folded forms have no doubles."""
    whole = parts[0]
    for part in parts[1:]:
        whole += part.removeprefix(whole[-1])
    return whole
