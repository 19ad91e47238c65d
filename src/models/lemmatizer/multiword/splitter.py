"""The model that splits a token into syntactic words.

A token of the training text is split as it is there, by its neighbours if it is ambiguous. Any
other known word stays whole. An unknown token gets the best segmentation into known affixes and a
host. Tokens and words are in the model's spelling, and lowercase unless they are context.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from math import exp, log
from typing import Any, NamedTuple

from rapidfuzz.distance import Indel

from ..spelling import classify_case
from .segmentation import EDGE, UNKNOWN_CLASS, Affix, SegmentationSearch, WordClass

CONTEXT_RADIUS = 2
CANDIDATE_COUNT = 12  # The number of an unknown token's segmentations that are scored in full.

type BoundAnalysis = tuple[str, str, str, float]  # Lemma, part of speech, features, probability.


class Split(NamedTuple):
    words: tuple[str, ...]  # One word if the token stays whole.
    probability: float


@dataclass
class TokenSplitter:
    """The fields are JSON values. The tables that index them are built on first use."""

    # Token -> its words, joined by tabs -> count, for each token that is split at least once.
    split_counts: dict[str, dict[str, int]] = field(default_factory=dict)
    # Each item is a word class followed by its words, joined by tabs.
    vocabulary: list[tuple[str, int, str]] = field(default_factory=list)
    affixes: Sequence[Sequence[Any]] = ()  # The fields of each `Affix`.
    segmentation_weights: dict[str, float] = field(default_factory=dict)
    context_weights: dict[str, float] = field(default_factory=dict)
    # The words that have one lemma and part of speech in multiword tokens, by `format_bound_word`.
    bound_analyses: dict[str, BoundAnalysis] = field(default_factory=dict)

    def to_document(self) -> dict[str, Any]:
        return {item.name: getattr(self, item.name) for item in fields(self)}

    @cached_property
    def word_classes(self) -> dict[str, WordClass]:
        word_classes: dict[str, WordClass] = {}
        for tag, frequency, words in self.vocabulary:
            word_classes |= dict.fromkeys(words.split("\t"), (tag, frequency))
        return word_classes

    @cached_property
    def ambiguous_tokens(self) -> set[str]:
        return {token for token, counts in self.split_counts.items() if len(counts) > 1}

    def classify_word(self, word: str) -> WordClass:
        return self.word_classes.get(word, UNKNOWN_CLASS)

    def split_token(self, token: str) -> Split | None:
        """Return the best split without context, or None if `token` is certainly one word."""
        if token in self.split_counts:
            return self._list_known_splits(token)[0]
        if token in self.word_classes or " " in token:
            return None
        return next(iter(self._list_segmentations(token, CANDIDATE_COUNT)), None)

    def find_words(self, token: str, lemmas: Sequence[str]) -> tuple[str, ...]:
        """Return the split of `token` that is most like `lemmas`, or the token if there is none."""
        splits = [*self._list_known_splits(token), *self._list_segmentations(token, None)]
        candidates = [split.words for split in splits]
        first_lemma, last_lemma = lemmas[0], lemmas[-1].lstrip("-")
        candidates += [
            (token.removesuffix(last_lemma), last_lemma) * token[1:].endswith(last_lemma),
            (first_lemma, token.removeprefix(first_lemma)) * token[:-1].startswith(first_lemma),
        ]
        return max(
            (words for words in candidates if len(words) == len(lemmas) and all(words)),
            key=lambda words: sum(map(Indel.normalized_similarity, words, lemmas, strict=True)),
            default=(token,),
        )

    def split_in_context(self, tokens: Sequence[str], index: int) -> Split:
        """Return the best split of `tokens[index]`, which must be ambiguous."""
        scored_splits = []
        for words, count in self.split_counts[tokens[index].lower()].items():
            features = self.extract_context_features(tokens, index, words)
            score = sum(self.context_weights.get(feature, 0.0) for feature in features)
            scored_splits.append((tuple(words.split("\t")), log(count) + score))
        return _normalize_scores(scored_splits)[0]

    def extract_context_features(self, tokens: Sequence[str], index: int, words: str) -> list[str]:
        """Return the features of splitting `tokens[index]` into the tab-joined `words`.

        The first four are the split itself, and the split with both neighbours, with the previous
        token, and with the following token.
        """
        window = [
            tokens[position] if 0 <= position < len(tokens) else EDGE
            for position in range(index - CONTEXT_RADIUS, index + CONTEXT_RADIUS + 1)
        ]
        second_previous, previous, token, following, second_following = map(str.lower, window)
        contexts = [
            f"-1 {previous}",
            f"+1 {following}",
            f"-2 {second_previous}",
            f"+2 {second_following}",
            f"-t {self.classify_word(previous)[0]}",
            f"+t {self.classify_word(following)[0]}",
            f"-s {previous[-2:]}",
            f"+s {following[-2:]}",
            f"-c {classify_case(window[CONTEXT_RADIUS - 1])}",
            f"+c {classify_case(window[CONTEXT_RADIUS + 1])}",
        ]
        label, word_count = f"{token}\t{words}", words.count("\t") + 1
        return [
            label,
            f"{label}\t{previous} {following}",
            *(f"{label}\t{context}" for context in contexts),
            *(f"{word_count}\t{context}" for context in contexts),
        ]

    def _list_known_splits(self, token: str) -> list[Split]:
        counts = self.split_counts.get(token, {})
        return _normalize_scores((tuple(words.split("\t")), log(n)) for words, n in counts.items())

    def _list_segmentations(self, token: str, candidate_count: int | None) -> list[Split]:
        segmentations = self._search.find_segmentations(token, self.classify_word, candidate_count)
        return _normalize_scores((words, score) for score, _, words in segmentations)

    @cached_property
    def _search(self) -> SegmentationSearch:
        return SegmentationSearch(map(Affix._make, self.affixes), self.segmentation_weights)


def format_bound_word(word: str, index: int) -> str:
    """Return the key of the word at `index` in its token: `cum+` in cumque, `+cum` in mecum."""
    return f"+{word}" if index else f"{word}+"


def _normalize_scores(scored_splits: Iterable[tuple[tuple[str, ...], float]]) -> list[Split]:
    """Apply a softmax, and sort by decreasing probability."""
    ranked_splits = sorted(scored_splits, key=lambda item: -item[1])
    masses = [exp(score - ranked_splits[0][1]) for _, score in ranked_splits]
    total_mass = sum(masses)
    return [
        Split(words, mass / total_mass)
        for (words, _), mass in zip(ranked_splits, masses, strict=True)
    ]
