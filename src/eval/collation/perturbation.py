"""Synthetic copies of a tradition, in which random passages of each witness move or disappear."""

import random

from ...collation.words import extract_words
from .gold import Tradition

WORDS_PER_CHANGE = 500  # A witness gets one move and one omission per this many words.
MIN_PASSAGE_WORDS, MAX_PASSAGE_WORDS = 10, 120  # Before the passage is extended to whole units.


def perturb_tradition(
    tradition: Tradition, seed: int = 0, words_per_change: int = WORDS_PER_CHANGE
) -> Tradition:
    """Return a copy of `tradition` with moves and omissions.

    Each word keeps its gold unit, so a moved passage is expected beside its counterpart.
    """
    rng = random.Random(seed)
    witness_cells = {}
    for poem, units in zip(tradition.witnesses, tradition.word_units, strict=True):
        words = list(zip(units.tolist(), (word.text for word in extract_words(poem)), strict=True))
        for change_index in range(2 * max(len(words) // words_per_change, 1)):
            length = rng.randint(MIN_PASSAGE_WORDS, MAX_PASSAGE_WORDS)
            start = rng.randint(0, max(len(words) - length, 0))
            start, stop = _find_unit_start(words, start), _find_unit_start(words, start + length)
            passage, words = words[start:stop], words[:start] + words[stop:]
            if change_index % 2:  # Omissions and moves alternate.
                target = _find_unit_start(words, rng.randint(0, len(words)))
                words[target:target] = passage
        witness_cells[poem.id] = words
    return Tradition.from_cells(tradition.name, witness_cells, tradition.is_word_level)


def _find_unit_start(words: list[tuple[int, str]], index: int) -> int:
    """Return the first unit boundary at or after `index` in the (unit, text) pairs `words`."""
    while 0 < index < len(words) and words[index][0] == words[index - 1][0]:
        index += 1
    return index
