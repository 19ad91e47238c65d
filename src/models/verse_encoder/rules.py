"""The interface between word models and word matching, and its rule-based implementation."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from ...data.cleaning import fold_spelling
from ...kernels.edits import EditCosts, create_empty_edit_costs
from ...kernels.packed import PackedTexts, pack_texts

# The rule-based weight of a word grows linearly with its length, between these limits.
_MIN_RULE_WEIGHT = 0.2
_FULL_WEIGHT_LENGTH = 5


class Scoring(NamedTuple):
    """The constants that turn word distances into match scores and verse similarities.

    The distance between two words is `1 - spelling_similarity + edits * edit_cost`. The field names
    are also Hydra settings and stored keys.

    Attributes:
        edits: The coefficient of the learned edit cost in the distance.
        same: The distance up to which two words have the match score 1.
        different: The distance from which they have the match score 0. It is linear in between.
        worst: The coefficient of the worst-matched word in the similarity of two verses. The mean
            over all their words has the coefficient `1 - worst`.
    """

    edits: float
    same: float
    different: float
    worst: float


class EncodedWords(NamedTuple):
    """A word model's output for a list of words.

    Attributes:
        folded: The folded spelling of each word.
        weights: Each word's weight, from 0 for a filler to 1 for a content word.
        edits: The edit costs of each word's letters.
    """

    folded: PackedTexts
    weights: np.ndarray
    edits: EditCosts


class WordModel(Protocol):
    """A model that supplies word matching with word weights, edit costs and scoring constants."""

    @property
    def scoring(self) -> Scoring: ...

    @property
    def alpha(self) -> float:
        """The default similarity threshold for clustering."""

    def encode_words(self, words: Sequence[str]) -> EncodedWords: ...


class RuleBasedModel:
    """A language-independent model: words match by spelling only, and short words weigh less."""

    scoring = Scoring(edits=0.0, same=0.1, different=0.6, worst=0.3)
    alpha = 0.75

    def encode_words(self, words: Sequence[str]) -> EncodedWords:
        """Return the folded spelling and length-based weight of each word, with no edit costs."""
        # The slice removes the empty string that `split` returns for an empty list of words.
        folded_words = fold_spelling("\n".join(words)).split("\n")[: len(words)]
        lengths = np.fromiter(map(len, words), np.float32, len(words))
        weights = np.clip((lengths - 1) / (_FULL_WEIGHT_LENGTH - 1), _MIN_RULE_WEIGHT, 1)
        return EncodedWords(pack_texts(folded_words), weights, create_empty_edit_costs())
