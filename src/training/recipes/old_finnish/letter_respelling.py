"""Respell modern words letter by letter, with probabilities counted in aligned attested spellings.

Each modern letter is written as a string, which is often that letter and may be empty. The string
is sampled from those observed in the longest matching context, with Witten-Bell backoff.
"""

from collections import defaultdict
from collections.abc import Iterable
from random import Random

from rapidfuzz.distance import Levenshtein

type Context = tuple[str, ...]

BOUNDARY = "#"
MAX_LOOKAHEAD = 4  # In letters.
BACKOFF_WEIGHT = 1.0  # The pseudocount for backing off, per distinct outcome of a context.


class LetterRespeller:
    def __init__(self, pairs: Iterable[tuple[str, str]], rng: Random) -> None:
        """Each of `pairs` is a modern word and one of its old spellings."""
        outcomes_by_context: dict[Context, list[str]] = defaultdict(list)
        for word, spelling in pairs:
            outcomes = align_letters(word, spelling)
            for index, outcome in enumerate(outcomes):
                for context in _list_contexts(word, outcomes[:index]):
                    outcomes_by_context[context].append(outcome)
        # The outcomes, and their count together with the pseudocount for backing off.
        self._distributions = {
            context: (outcomes, len(outcomes) + BACKOFF_WEIGHT * len(set(outcomes)))
            for context, outcomes in outcomes_by_context.items()
        }
        self._rng = rng

    def respell_word(self, word: str) -> str:
        outcomes: list[str] = []
        for letter in word:
            outcomes.append(self._sample_outcome(_list_contexts(word, outcomes), letter))
        return "".join(outcomes) or word

    def _sample_outcome(self, contexts: Iterable[Context], default: str) -> str:
        for outcomes, total_count in filter(None, map(self._distributions.get, contexts)):
            if (index := int(self._rng.random() * total_count)) < len(outcomes):
                return outcomes[index]
        return default


def align_letters(word: str, spelling: str) -> list[str]:
    """Return the substring of `spelling` that corresponds to each letter of `word`."""
    outcomes = list(word)
    prefixes = [""] * (len(word) + 1)  # What is inserted before each letter, and at the end.
    for edit in Levenshtein.editops(word, spelling):
        if edit.tag == "insert":
            prefixes[edit.src_pos] += spelling[edit.dest_pos]
        else:
            outcomes[edit.src_pos] = spelling[edit.dest_pos] if edit.tag == "replace" else ""
    outcomes[-1] += prefixes.pop()
    return list(map(str.__add__, prefixes, outcomes, strict=True))


def _list_contexts(word: str, preceding_outcomes: list[str]) -> list[Context]:
    """Return the contexts of the first letter of `word` that has no outcome yet, longest first."""
    index = len(preceding_outcomes)
    left = (BOUNDARY * 2 + word)[index : index + 2]
    right = (word + BOUNDARY)[index : index + 1 + MAX_LOOKAHEAD]
    previous = preceding_outcomes[-1] if index else BOUNDARY
    return [
        (left, right, previous),
        (left[-1], right[:3], previous),
        (left[-1], right[:2], previous),
        (right[:2],),
        (right[0], BOUNDARY),
    ]
