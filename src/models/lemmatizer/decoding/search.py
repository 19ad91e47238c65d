"""The options and the results of a decoder's search."""

from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ....kernels.packed import PackedTexts, pack_texts
from ..alphabet import FIRST_CHARACTER, Alphabet
from ..string_table import StringTable

MAX_SCORE_GAP = 12.0  # A hypothesis this many nats below the best one is pruned.


class Hypothesis(NamedTuple):
    """A lemma or normalized spelling that a decoder proposes.

    Attributes:
        symbols: Its symbol IDs, without padding or start and end symbols.
        score: Its log-probability.
    """

    symbols: list[int]
    score: float


class KnownWords:
    """Words that a search should prefer to keep. They are decoded on first use."""

    def __init__(self, alphabet: Alphabet, table: StringTable) -> None:
        self._table = table
        # The code point of each symbol, or 0 for a special symbol.
        self.symbol_letters = np.array([0] * FIRST_CHARACTER + list(map(ord, alphabet.characters)))

    @property
    def words(self) -> Collection[str]:
        return self._table.ids

    @cached_property
    def sorted_words(self) -> PackedTexts:
        return pack_texts(self._table.strings[1:])


class SearchOptions(NamedTuple):
    """The options of a decoder's search.

    Attributes:
        beam_width: The setting `model.beam`.
        hypothesis_count: The maximum number of hypotheses to return for each example.
        known_words: The lexicon's lemmas or spellings, which a search may use for pruning.
        is_greedy: Whether the most probable symbol at each step suffices, as in validation.
    """

    beam_width: int
    hypothesis_count: int
    known_words: KnownWords | None = None
    is_greedy: bool = False
