"""Run every comparison between the poems of a corpus that an index stores."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ..verses.wordings import ClusteredVerses
from .similar import SimilarPairs, find_originals, find_similar_pairs
from .suggestions import BandTrials, TypeSuggestion, suggest_types


class CorpusComparison(NamedTuple):
    similar_pairs: SimilarPairs
    originals: np.ndarray  # The result of `find_originals`, shape [poem_count].
    suggestions: list[TypeSuggestion]
    band_trials: list[BandTrials]


def compare_corpus(
    verses: ClusteredVerses,
    poem_ids: Sequence[str],
    years: np.ndarray,
    type_matrix: csr_array,
    method: str,
) -> CorpusComparison:
    """Find the similar pairs by `method`, and derive near-duplicates and types from them."""
    similar_pairs = find_similar_pairs(verses, poem_ids, method)
    suggestions, trials = suggest_types(similar_pairs, type_matrix)
    return CorpusComparison(
        similar_pairs, find_originals(similar_pairs, years), suggestions, trials
    )
