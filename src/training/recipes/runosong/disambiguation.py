"""Extend the labels of homographs to the rest of the corpus, by context only.

An occurrence gets the label of the same word in an equivalent verse. If there is none, it gets the
prediction of a log-linear classifier, or no label if the classifier is not confident.
"""

from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from typing import NamedTuple

from ..candidate_classifier import CandidateClassifier, Example

MIN_PROBABILITY = 0.9
L2_PENALTY = 1.0
STEM_LENGTH, ENDING_LENGTHS = 4, (1, 2, 3)
BOUNDARY = "|"  # The neighbour of a verse's first or last word.


class Vocabulary(NamedTuple):
    """What is known about words without their context."""

    candidate_lemmas: Mapping[str, Sequence[str]]  # Of each homograph.
    verbs: Container[str]  # The candidate lemmas that are verbs.
    cluster_lemmas: Mapping[int, Mapping[str, str]]  # Cluster id -> unambiguous word -> lemma.


class Occurrence(NamedTuple):
    """A homograph in a verse. Identical verses have equal occurrences."""

    words: tuple[str, ...]
    word_index: int
    cluster_id: int

    @property
    def word(self) -> str:
        return self.words[self.word_index]

    @property
    def cluster_key(self) -> tuple[int, str, int, int]:
        """Equal for corresponding words of equivalent verses, also if a verse repeats the word."""
        rank = self.words[: self.word_index].count(self.word)
        return self.cluster_id, self.word, rank, self.words.count(self.word)


def disambiguate_occurrences(
    occurrences: Sequence[Occurrence],
    labels: Mapping[Occurrence, str],
    vocabulary: Vocabulary,
) -> dict[Occurrence, str]:
    """Return `labels`, and the lemmas of those `occurrences` that their context determines."""
    lemmas_by_key = defaultdict(set)
    for occurrence, lemma in labels.items():
        lemmas_by_key[occurrence.cluster_key].add(lemma)
    results, remaining_occurrences = {}, []
    for occurrence in occurrences:
        if len(lemmas := lemmas_by_key.get(occurrence.cluster_key, set())) == 1:
            (results[occurrence],) = lemmas
        else:
            remaining_occurrences.append(occurrence)
    candidate_lemmas = vocabulary.candidate_lemmas
    classifier = CandidateClassifier(
        [_extract_features(occurrence, vocabulary) for occurrence in labels],
        [candidate_lemmas[occurrence.word].index(lemma) for occurrence, lemma in labels.items()],
        L2_PENALTY,
    )
    predictions = classifier.predict_candidates(
        _extract_features(occurrence, vocabulary) for occurrence in remaining_occurrences
    )
    for occurrence, (index, probability) in zip(remaining_occurrences, predictions, strict=True):
        if probability >= MIN_PROBABILITY:
            results[occurrence] = candidate_lemmas[occurrence.word][index]
    return results | dict(labels)


def _extract_features(occurrence: Occurrence, vocabulary: Vocabulary) -> Example:
    """Pair the context with each lemma, which dialect spellings share, and with its word class."""
    words, index, cluster_id = occurrence
    lemmas_by_word = vocabulary.cluster_lemmas[cluster_id]
    context = [f"word={occurrence.word}", f"position={index}", f"length={len(words)}"]
    for offset in (-1, 1):
        neighbour = words[index + offset] if 0 <= index + offset < len(words) else BOUNDARY
        context.append(f"{offset}:word={neighbour}")
        context.append(f"{offset}:lemma={lemmas_by_word.get(neighbour) or neighbour}")
        context += (f"{offset}:ending={neighbour[-length:]}" for length in ENDING_LENGTHS)
    for word in words[:index] + words[index + 1 :]:
        lemma = lemmas_by_word.get(word) or word
        context += f"lemma={lemma}", f"stem={word[:STEM_LENGTH]}", f"ending={word[-2:]}"
    parallel_lemmas = {lemma for word, lemma in lemmas_by_word.items() if word not in words}
    example = []
    for lemma in vocabulary.candidate_lemmas[occurrence.word]:
        classes = lemma, f"verb={lemma in vocabulary.verbs}"
        names = [f"{prefix} {name}" for prefix in classes for name in context]
        if lemma in parallel_lemmas:
            names += "parallel", f"{lemma} parallel"
        example.append(dict.fromkeys(names, 1.0))
    return example
