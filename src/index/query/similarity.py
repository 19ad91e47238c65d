"""Scores arbitrary pairs of verses with the method that built the index's clusters."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...kernels.pairs import Pairs
from ...verses.methods import choose_method
from ..store import Index


class PairScores(NamedTuple):
    scores: list[float]
    threshold: float  # Two verses are equivalent if their score exceeds it.


def score_verse_pairs(index: Index, text_pairs: Sequence[tuple[str, str]]) -> PairScores:
    """Return the similarity of each pair of cleaned verses."""
    number_by_text: dict[str, int] = {}
    number_pairs = [
        [number_by_text.setdefault(text, len(number_by_text)) for text in pair]
        for pair in text_pairs
    ]
    first_numbers, second_numbers = np.array(number_pairs, np.int32).reshape(-1, 2).T.copy()
    pairs = Pairs(first_numbers, second_numbers, np.zeros(len(text_pairs), np.float32))
    texts = list(number_by_text)
    method = choose_method(index.info["verse_method"], texts)
    if text_pairs:
        method.score_pairs(texts, np.ones(len(texts)), pairs)  # It fills `pairs.similarity`.
    return PairScores(pairs.similarity.tolist(), method.alpha)
