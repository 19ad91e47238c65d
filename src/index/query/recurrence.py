"""Finds and counts the runs of consecutive verses that recur in several poems.

Verses of one cluster count as equal. A group of near-duplicate poems counts as one witness to a
run, because otherwise every verse of a copied poem would be a formula.
"""

from typing import NamedTuple

import numpy as np

from ...kernels.ragged import compute_offsets, expand_rows
from ..store import Index
from .lookup import cache_per_index, count_distinct_values

MIN_WITNESSES = 2


class Runs(NamedTuple):
    """The occurrences of formulas, sorted by formula, then by witness, then in corpus order."""

    formula_numbers: np.ndarray  # Consecutive, from 0.
    first_lines: np.ndarray


class FormulaStatistics(NamedTuple):
    """Arrays that are indexed by formula number."""

    run_starts: np.ndarray  # The offsets of each formula's runs in `Runs`.
    poem_counts: np.ndarray
    place_counts: np.ndarray
    first_years: np.ndarray  # 0 if none of its poems is dated.
    last_years: np.ndarray


@cache_per_index
def find_recurring_runs(index: Index, length: int, clustering: str) -> Runs:
    """Return the runs of `length` verses that have at least two witnesses in the whole corpus."""
    line_poems = index.line_poems
    if length == 1:
        first_lines = np.arange(len(line_poems))
        keys = index.get_line_clusters(clustering).astype(np.int64)
    else:
        # A run can recur only if both of the runs that are one verse shorter in it recur.
        shorter_runs = find_recurring_runs(index, length - 1, clustering)
        line_formulas = np.full(len(line_poems), -1, np.int64)
        line_formulas[shorter_runs.first_lines] = shorter_runs.formula_numbers
        first_lines = np.flatnonzero(
            (line_formulas[:-1] >= 0)
            & (line_formulas[1:] >= 0)
            & (line_poems[:-1] == line_poems[1:])
        )
        packed_pairs = line_formulas[first_lines] << 32 | line_formulas[first_lines + 1]
        keys = np.unique(packed_pairs, return_inverse=True)[1]
    witness_order = np.argsort(_compute_witnesses(index)[line_poems[first_lines]], kind="stable")
    # Sorting packed (key, position) integers is a faster stable argsort.
    key_order = np.sort(keys[witness_order] << 32 | np.arange(len(keys))) & 0xFFFFFFFF
    order = witness_order[key_order]
    return select_recurring(index, keys[order], first_lines[order].astype(np.int32), MIN_WITNESSES)


def select_recurring(
    index: Index, keys: np.ndarray, first_lines: np.ndarray, min_witnesses: int
) -> Runs:
    """Return the runs whose key has at least `min_witnesses` witnesses, numbered by formula.

    The runs must be sorted by key, and then by witness.
    """
    new_key_mask = np.diff(keys, prepend=-1) != 0
    key_numbers = np.cumsum(new_key_mask) - 1
    witnesses = _compute_witnesses(index)[index.line_poems[first_lines]]
    new_witness_mask = new_key_mask | (np.diff(witnesses, prepend=-1) != 0)
    keep_mask = (np.bincount(key_numbers[new_witness_mask]) >= min_witnesses)[key_numbers]
    return Runs(np.cumsum(new_key_mask[keep_mask], dtype=np.int32) - 1, first_lines[keep_mask])


def compute_statistics(index: Index, runs: Runs) -> FormulaStatistics:
    run_starts = compute_offsets(np.bincount(runs.formula_numbers))
    formula_count = len(run_starts) - 1

    # Reduce the runs to the distinct (formula, poem) pairs.
    run_poems = index.line_poems[runs.first_lines]
    new_pair_mask = np.diff(run_poems, prepend=-1) != 0
    new_pair_mask[run_starts[:-1]] = True
    pair_formulas, pair_poems = runs.formula_numbers[new_pair_mask], run_poems[new_pair_mask]
    poem_counts = np.bincount(pair_formulas, minlength=formula_count)

    place_starts, places = _get_poem_places(index)
    place_indices, pair_indices = expand_rows(place_starts, pair_poems)
    place_counts = count_distinct_values(
        pair_formulas[pair_indices], places[place_indices], formula_count
    )

    years, pair_starts = index.get_array("years")[pair_poems], compute_offsets(poem_counts)[:-1]
    last_years = np.maximum.reduceat(years, pair_starts)
    # An unknown year, 0, is replaced by the formula's last year so that it is not the minimum.
    first_years = np.minimum.reduceat(
        np.where(years, years, last_years[pair_formulas]), pair_starts
    )
    return FormulaStatistics(run_starts, poem_counts, place_counts, first_years, last_years)


def count_formulaic_verses(index: Index, runs: Runs, length: int) -> np.ndarray:
    """Return, for each poem, how many of its verses are in at least one of `runs`."""
    line_mask = np.zeros(len(index.line_poems), bool)
    for offset in range(length):
        line_mask[runs.first_lines + offset] = True
    return np.bincount(index.line_poems[line_mask], minlength=len(index))


def _compute_witnesses(index: Index) -> np.ndarray:
    """Return, for each poem, the number of the earliest poem in its group of near-duplicates."""
    originals = index.get_array("originals")
    return np.where(originals < 0, np.arange(len(index), dtype=np.int32), originals)


@cache_per_index
def _get_poem_places(index: Index) -> tuple[np.ndarray, np.ndarray]:
    """Return each poem's offset into an array of places, and that array. Regions are excluded."""
    regions = {term.parent for term in index.terms}
    place_mask = np.array(
        [term.facet == "place" and term.number not in regions for term in index.terms], bool
    )
    link_poems, link_terms = index.get_array("poem_terms")
    link_mask = place_mask[link_terms]
    return compute_offsets(np.bincount(link_poems[link_mask], minlength=len(index))), link_terms[
        link_mask
    ]
