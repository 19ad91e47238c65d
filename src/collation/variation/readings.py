"""Grouping of each row's words into readings, regardless of spelling and word division."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from ...kernels.arrays import Indices, Mask
from ...kernels.ragged import expand_rows
from ..rows import IndexTable
from ..words import FormVocabulary
from .entries import RowEntries
from .spellings import Relation, SpellingClassifier
from .word_division import find_divided_words

# Every form of a row is compared with this many of the row's most frequent forms.
MAX_COMPARED_FORMS = 12


class CellReadings(NamedTuple):
    """The arrays `Collation.readings` and `Collation.joined_mask`."""

    readings: IndexTable
    joined_mask: Mask


def assign_readings(table: IndexTable, vocabulary: FormVocabulary) -> CellReadings:
    """Return the reading id of each cell, which is the reading's most frequent form in the row."""
    cell_forms = _build_form_table(table, vocabulary)
    entries = RowEntries.from_cells(cell_forms, max(len(vocabulary.texts), 1))
    padded_forms = np.append(entries.forms, -1)  # The entry index -1 has the form -1.
    has_words = np.diff(entries.row_offsets) > 0
    majority_forms = np.where(has_words, padded_forms[entries.row_offsets[:-1]], -1)
    classifier = SpellingClassifier(vocabulary, cell_forms, majority_forms)
    entry_readings = padded_forms[_merge_spellings(entries, classifier)]
    readings = entry_readings[entries.cell_entries].astype(np.int32)
    joined_mask = np.zeros(table.shape, bool)
    # A witness that writes several words as one gets the readings of the parts, in all their rows.
    for whole_entry, part_entries in find_divided_words(table, entries, classifier):
        whole_row, part_rows = entries.rows[whole_entry], entries.rows[part_entries]
        other_rows = part_rows[part_rows != whole_row]
        witness_mask = readings[whole_row] == entry_readings[whole_entry]
        witness_mask &= ((table[other_rows] < 0) & ~joined_mask[other_rows]).all(0)
        readings[np.ix_(part_rows, witness_mask)] = entry_readings[part_entries, None]
        joined_mask[np.ix_(other_rows, witness_mask)] = True
    return CellReadings(readings, joined_mask)


def _build_form_table(table: IndexTable, vocabulary: FormVocabulary) -> Indices:
    """Return the form of each cell, or -1 for an empty cell or for punctuation."""
    form_mapping = np.where(vocabulary.find_punctuation(), -1, np.arange(len(vocabulary.texts)))
    columns = [
        np.append(form_mapping[forms], -1)[table[:, witness]]
        for witness, forms in enumerate(vocabulary.witness_forms)
    ]
    return np.stack(columns, 1)


def _merge_spellings(entries: RowEntries, classifier: SpellingClassifier) -> Indices:
    """Return the most frequent entry of each entry's reading, followed by the index -1.

    Spellings of spellings are one reading, unless that would unite two distinct words.
    """
    entries_a, entries_b = expand_rows(entries.row_offsets, entries.rows)
    compare_mask = (entries_a < entries_b) & (
        entries_a < entries.row_offsets[entries.rows[entries_a]] + MAX_COMPARED_FORMS
    )
    pairs = np.stack([entries_a[compare_mask], entries_b[compare_mask]], 1)
    relations = classifier.classify_pairs(*entries.forms[pairs.T])
    distinct_pairs = set(map(tuple, pairs[relations == Relation.DISTINCT].tolist()))
    groups: dict[int, list[int]] = {}  # The sorted entries of each merged entry's reading.
    for relation in (Relation.SPELLING, Relation.FRAGMENT):
        for a, b in pairs[relations == relation].tolist():
            group_a, group_b = groups.get(a, [a]), groups.get(b, [b])
            if group_a is group_b:
                continue
            if relation == Relation.FRAGMENT and any(
                entry in groups and classifier.is_damaged(entries.forms[entry]) for entry in (a, b)
            ):
                continue  # A fragment that fits two words joins only the more frequent.
            group = sorted(group_a + group_b)
            if distinct_pairs.isdisjoint(combinations(group, 2)):
                groups |= dict.fromkeys(group, group)
    labels = np.append(np.arange(len(entries.forms)), -1)
    labels[list(groups)] = [group[0] for group in groups.values()]
    return labels
