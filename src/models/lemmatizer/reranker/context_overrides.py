"""Lemmas that a reviewer checked, each stored with the word's two neighbours.

A checked lemma overrides the model wherever the word occurs between the same neighbours. Elsewhere
the word may be a homograph, so the lemma only gets a bonus, which grows with the number of matching
neighbours and with the number of contexts in which the lemma was checked.
"""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from ....data.sentences import Sentence
from ..segment_softmax import Scores
from .candidates import CandidateBatch

BONUS_BY_MATCH_COUNT = (0.5, 1.5, 30.0)  # For zero, one and two matching neighbours.

# Form -> (previous word, next word, lemma) for each checked context.
type ContextOverrides = dict[str, list[tuple[str, str, str]]]


def add_context_overrides(
    overrides: ContextOverrides, sentences: Sequence[Sentence]
) -> ContextOverrides:
    """Return `overrides` plus the lemmas of `sentences`, which win where a context repeats."""
    lemmas_by_trigram = {
        (previous_word, form, next_word): lemma
        for form, contexts in overrides.items()
        for previous_word, next_word, lemma in contexts
    }
    for sentence in sentences:
        pairs = zip(_iterate_trigrams(sentence.forms), sentence.lemmas, strict=True)
        lemmas_by_trigram |= {trigram: lemma for trigram, lemma in pairs if lemma}
    merged_overrides: ContextOverrides = {}
    for (previous_word, form, next_word), lemma in lemmas_by_trigram.items():
        merged_overrides.setdefault(form, []).append((previous_word, next_word, lemma))
    return merged_overrides


def compute_override_bonuses(overrides: ContextOverrides, batch: CandidateBatch) -> Scores:
    """Return the bonus of each candidate, [candidate_count]."""
    trigrams = list(chain.from_iterable(map(_iterate_trigrams, batch.sentences)))
    bonuses = np.zeros(len(batch.table_rows))
    candidates = zip(batch.candidate_token_indices.tolist(), batch.table_rows.tolist(), strict=True)
    for index, (token_index, row) in enumerate(candidates):
        previous_word, form, next_word = trigrams[token_index]
        match_counts = [
            (checked_previous == previous_word) + (checked_next == next_word)
            for checked_previous, checked_next, lemma in overrides.get(form, ())
            if lemma == batch.table.lemmas[row]
        ]
        if match_counts:
            bonuses[index] = BONUS_BY_MATCH_COUNT[max(match_counts)] + np.log(len(match_counts))
    return bonuses


def _iterate_trigrams(words: Sequence[str]) -> Iterator[tuple[str, str, str]]:
    padded_words = ["", *map(str.lower, words), ""]
    return zip(padded_words, padded_words[1:], padded_words[2:], strict=False)
