"""Annotating tokens through their syntactic words, with one result for each token."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice, product
from typing import NamedTuple

from ....data.multiword_tokens import WORD_SEPARATOR, split_value
from ....data.sentences import MSD, NO_FEATURES, POS
from ..block_annotator import Annotation, Guess
from .splitter import CONTEXT_RADIUS, BoundAnalysis, Split, TokenSplitter, format_bound_word
from .word_forms import restore_spelling

CACHE_SIZE = 100_000  # In distinct tokens.
# A token that is one word with at least this probability keeps its confidences unchanged.
CERTAIN_PROBABILITY = 0.999

type Sentences = Sequence[Sequence[str]]


class SyntacticWord(NamedTuple):
    """One word of a multiword token.

    Attributes:
        form: The word, such as `me` of `mecum`, or `le` of `du`.
        annotation: Its lemmas and tags.
    """

    form: str
    annotation: Annotation


class MultiwordAnnotation(Annotation):
    """The annotation of a token that is several syntactic words, such as `mecum`.

    Attributes:
        guesses: The best combinations of the words' lemmas, joined by "+": `ego+cum`.
        layers: The words' values, joined in the same way: `PRON+ADP`.
        words: The words, each with its own annotation.
    """

    words: Sequence[SyntacticWord] = ()


class MultiwordAnnotator:
    """Applies a splitter to tokens as they are written."""

    def __init__(self, splitter: TokenSplitter, respell_token: Callable[[str], str]) -> None:
        self.splitter, self._respell_token = splitter, respell_token
        self._split_token = lru_cache(CACHE_SIZE)(self._split_without_context)

    def normalize_token(self, token: str) -> str:
        return self._respell_token(token).lower()

    def annotate_block(
        self,
        sentences: Sentences,
        annotate_words: Callable[[Sentences], list[Annotation]],
        guess_count: int,
    ) -> list[Annotation]:
        """Return an annotation for each token. `annotate_words` returns one for each word."""
        splits = list(map(self.split_sentence, sentences))
        word_sentences = list(map(expand_tokens, sentences, splits, strict=True))
        annotations = iter(annotate_words(word_sentences))
        return [
            join_annotations(
                split, self._apply_bound_analyses(split.words, annotations), guess_count
            )
            if split
            else next(annotations)
            for split in chain.from_iterable(splits)
        ]

    def split_sentence(self, tokens: Sequence[str]) -> list[Split | None]:
        """Return each token's words as they are written, or None if it is certainly one word."""
        splits = list(map(self._split_token, tokens))
        for index, split in enumerate(splits):
            if split and self.normalize_token(tokens[index]) in self.splitter.ambiguous_tokens:
                start = max(index - CONTEXT_RADIUS, 0)
                window = list(map(self._respell_token, tokens[start : index + CONTEXT_RADIUS + 1]))
                split = self.splitter.split_in_context(window, index - start)
                splits[index] = self._restore_split(tokens[index], split)
        return splits

    def split_by_lemma(self, token: str, lemma: str) -> tuple[str, ...]:
        """Return a word of `token` for each part of `lemma` (`ego+cum`), or else `token`."""
        lemmas = split_value(lemma.lower())
        if len(lemmas) == 1:
            return (token,)
        words = self.splitter.find_words(self.normalize_token(token), lemmas)
        return self._restore_split(token, Split(words, 1.0)).words

    def _apply_bound_analyses(
        self, words: Sequence[str], annotations: Iterator[Annotation]
    ) -> list[Annotation]:
        """Take the annotations of a token's `words`, and correct those that contradict the token.

        The tagger does not see that a word is bound. Medieval Latin `que` is mostly the pronoun,
        but never in a multiword token.
        """
        word_annotations = list(islice(annotations, len(words)))
        for index, word in enumerate(words if len(words) > 1 else ()):
            key = format_bound_word(self.normalize_token(word), index)
            if analysis := self.splitter.bound_analyses.get(key):
                word_annotations[index] = _apply_analysis(word_annotations[index], analysis)
        return word_annotations

    def _split_without_context(self, token: str) -> Split | None:
        normalized_token = self.normalize_token(token)
        split = self.splitter.split_token(normalized_token)
        if split is None or (
            len(split.words) == 1
            and split.probability >= CERTAIN_PROBABILITY
            and normalized_token not in self.splitter.ambiguous_tokens
        ):
            return None
        return self._restore_split(token, split)

    def _restore_split(self, token: str, split: Split) -> Split:
        if len(split.words) == 1:
            return Split((token,), split.probability)
        words = restore_spelling(token, self.normalize_token(token), split.words)
        return Split(tuple(words), split.probability)


def expand_tokens(tokens: Sequence[str], splits: Sequence[Split | None]) -> list[str]:
    """Return the syntactic words of `tokens`. A token without a split is one word."""
    return [
        word
        for token, split in zip(tokens, splits, strict=True)
        for word in (split.words if split else (token,))
    ]


def _apply_analysis(annotation: Annotation, analysis: BoundAnalysis) -> Annotation:
    lemma, tag, features, probability = analysis
    guesses, layers = annotation
    if tag and layers.get(POS, tag) != tag:
        tags = {POS: tag, MSD: features}
        layers = {name: tags.get(name) or value for name, value in layers.items()}
    if guesses[0].lemma != lemma or guesses[0].confidence < probability:
        alternatives = [guess for guess in guesses if guess.lemma != lemma]
        guesses = [
            Guess(lemma, probability),
            *(Guess(other, (1 - probability) * confidence) for other, confidence in alternatives),
        ][: len(guesses)]
    return Annotation(guesses, layers)


def list_words(token: str, annotation: Annotation) -> Sequence[SyntacticWord]:
    """Return the syntactic words of `token`, which is itself one unless it is a multiword token."""
    if isinstance(annotation, MultiwordAnnotation):
        return annotation.words
    return [SyntacticWord(token, annotation)]


def join_annotations(
    split: Split, word_annotations: Sequence[Annotation], guess_count: int
) -> Annotation:
    """Return a token's annotation. Every confidence includes the probability of the split."""
    guesses = [Guess("", split.probability)]
    for index, annotation in enumerate(word_annotations):
        separator = WORD_SEPARATOR if index else ""
        guesses = [
            Guess(first.lemma + separator + second.lemma, first.confidence * second.confidence)
            for first, second in product(guesses, annotation.guesses)
        ]
        guesses = sorted(guesses, key=lambda guess: -guess.confidence)[:guess_count]
    if len(word_annotations) == 1:
        return Annotation(guesses, word_annotations[0].layers)
    token_annotation = MultiwordAnnotation(
        guesses,
        {
            layer: WORD_SEPARATOR.join(
                [annotation.layers.get(layer) or NO_FEATURES for annotation in word_annotations]
            )
            for layer in word_annotations[0].layers
        },
    )
    if split.probability < CERTAIN_PROBABILITY:
        word_annotations = [
            join_annotations(split, [annotation], guess_count) for annotation in word_annotations
        ]
    token_annotation.words = list(map(SyntacticWord, split.words, word_annotations, strict=True))
    return token_annotation
