"""Suggest types for untyped poems by a vote of their neighbours (the paper's section 5.4)."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ..kernels.ragged import compute_offsets
from .similar import SimilarPairs

VOTER_COUNT = 10
VOTE_EXPONENT = 2  # A neighbour's vote is its similarity raised to this power.
# Added to the sum of the votes, so that a few weakly similar neighbours give little support.
VOTE_SMOOTHING = 0.02
# The lower bound of each band of support. A type with less than the first is not suggested.
SUPPORT_BANDS = (0.2, 0.4, 0.6, 0.8)
MAX_SUGGESTIONS_PER_POEM = 3
MIN_TRIALS_FOR_ACCURACY = 30


class TypeSuggestion(NamedTuple):
    poem: int
    term: int
    support: float  # The type's fraction of the votes.
    accuracy: float | None  # That of the support band, or None if the band has too few trials.


class BandTrials(NamedTuple):
    """Leave-one-out results on the typed poems for one band of support.

    The field names are stored as keys in indexes and in evaluation metrics.
    """

    support_from: float  # The band's lower bound.
    trials: int  # The number of suggestions.
    right: int  # The number of correct suggestions.


def build_type_matrix(poem_type_pairs: list[tuple[int, int]], poem_count: int) -> csr_array:
    """Return a matrix of shape [poem_count, term_count] that is 1 where a poem has a type."""
    poems, terms = np.array(poem_type_pairs, np.int64).reshape(-1, 2).T
    return csr_array((np.ones(len(poems)), (poems, terms)), (poem_count, terms.max(initial=0) + 1))


def compute_typed_mask(type_matrix: csr_array) -> np.ndarray:
    """Return whether each poem has at least one type, shape [poem_count]."""
    return np.diff(type_matrix.indptr) > 0


def rank_typed_neighbours(pairs: SimilarPairs, type_matrix: csr_array) -> np.ndarray:
    """Return each pair's rank, from 1, among the typed neighbours of its first poem.

    The rank is 0 where the second poem has no type.
    """
    typed_mask = compute_typed_mask(type_matrix)[pairs.second]
    cumulative_counts = compute_offsets(typed_mask)
    group_starts = np.searchsorted(pairs.first, pairs.first)
    return (cumulative_counts[1:] - cumulative_counts[group_starts]) * typed_mask


def suggest_types(
    pairs: SimilarPairs, type_matrix: csr_array
) -> tuple[list[TypeSuggestion], list[BandTrials]]:
    """Return the suggestions for untyped poems, and each support band's results on typed poems."""
    poems, terms, support = _vote_on_types(pairs, type_matrix)
    if not len(poems):
        return [], []

    bands = np.searchsorted(SUPPORT_BANDS, support, "right") - 1
    typed_mask = compute_typed_mask(type_matrix)[poems]
    correct_mask = type_matrix[poems, terms] > 0
    band_trials: list[BandTrials] = []
    accuracies: list[float | None] = []
    for band, lower_bound in enumerate(SUPPORT_BANDS):
        trial_count = int(np.sum(typed_mask & (bands == band)))
        correct_count = int(np.sum(correct_mask & (bands == band)))
        band_trials.append(BandTrials(lower_bound, trial_count, correct_count))
        has_enough_trials = trial_count >= MIN_TRIALS_FOR_ACCURACY
        accuracies.append(round(correct_count / trial_count, 3) if has_enough_trials else None)
    untyped_columns = (column[~typed_mask].tolist() for column in (poems, terms, support, bands))
    suggestions = [
        TypeSuggestion(poem, term, round(vote_fraction, 3), accuracies[band])
        for poem, term, vote_fraction, band in zip(*untyped_columns, strict=True)
    ]
    return suggestions, band_trials


def _vote_on_types(
    pairs: SimilarPairs, type_matrix: csr_array
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the poem, term and support of each poem's best types, by poem and best first."""
    poem_count = type_matrix.shape[0]
    ranks = rank_typed_neighbours(pairs, type_matrix)
    voter_mask = (ranks > 0) & (ranks <= VOTER_COUNT)
    coordinates = pairs.first[voter_mask], pairs.second[voter_mask]
    weights = csr_array(
        (pairs.similarity[voter_mask] ** VOTE_EXPONENT, coordinates), shape=(poem_count, poem_count)
    )
    votes = (weights @ type_matrix).tocoo()
    support = votes.data / (weights.sum(axis=1)[votes.row] + VOTE_SMOOTHING)
    order = np.lexsort((votes.col, -support, votes.row))
    poems, terms, support = votes.row[order], votes.col[order], support[order]
    type_ranks = np.arange(len(poems)) - np.searchsorted(poems, poems)
    keep_mask = (type_ranks < MAX_SUGGESTIONS_PER_POEM) & (support >= SUPPORT_BANDS[0])
    return poems[keep_mask], terms[keep_mask], support[keep_mask]
