"""Fine-tuning on multiword tokens, whose checked lemmas (`ego+cum`) also say how to split them."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from typing import NamedTuple

from ....data.multiword_tokens import (
    iterate_surface_tokens,
    join_multiword_tokens,
    list_declared_tokens,
    split_value,
)
from ....data.sentences import POS, MultiwordToken, Sentence
from ....models.lemmatizer.lemmatizer import Lemmatizer
from ....models.lemmatizer.multiword.annotator import MultiwordAnnotator
from ....models.lemmatizer.multiword.splitter import TokenSplitter, format_bound_word
from ....models.lemmatizer.spelling import strip_editorial_marks
from .fitting import NO_TAG, group_words

CORRECTION_COUNT = 2  # A checked token counts as this many tokens of the training text.
# These weights are added for a checked split between both of its neighbours, and beside either.
BOTH_NEIGHBOURS_WEIGHT, NEIGHBOUR_WEIGHT = 30.0, 6.0


class CheckedSplit(NamedTuple):
    tokens: Sequence[str]  # The sentence, in the model's spelling.
    token_index: int
    words: str  # In lowercase, joined by tabs.

    @property
    def token(self) -> str:
        return self.tokens[self.token_index].lower()


def split_checked_tokens(
    model: Lemmatizer, token_sentences: Sequence[Sentence], sources: Sequence[Sentence]
) -> list[Sentence]:
    """Return `token_sentences` as syntactic words.

    They are `sources` as surface tokens, with the unchecked values removed. A token is split as its
    source declares, or else as its lemma implies, or else as `model` predicts.
    """
    annotator = (
        MultiwordAnnotator(splitter, model.annotator.respell_token)
        if (splitter := model.splitter)
        else None
    )
    return [
        _split_sentence(annotator, sentence, source)
        for sentence, source in zip(token_sentences, sources, strict=True)
    ]


def split_dev_tokens(model: Lemmatizer, sentences: Sequence[Sentence]) -> list[Sentence]:
    """Return `sentences` as syntactic words, even if they have lemmas such as `ego+cum`."""
    return split_checked_tokens(model, list(map(join_multiword_tokens, sentences)), sentences)


def _split_sentence(
    annotator: MultiwordAnnotator | None, sentence: Sentence, source: Sentence
) -> Sentence:
    layers = list(sentence.layers)
    rows: list[tuple[str, ...]] = []
    tokens = []
    predictions = annotator.split_sentence(sentence.forms) if annotator else []
    for index, (start, end, _, _) in enumerate(list_declared_tokens(source)):
        form, lemma = sentence.forms[index], sentence.lemmas[index]
        words: Sequence[str] = (form,)
        columns: list[Sequence[str]] = [[sentence.layers[name][index]] for name in layers]
        if end - start > 1:
            words = list(map(strip_editorial_marks, source.forms[start:end]))
            columns = [source.layers[name][start:end] if lemma else () for name in layers]
        elif annotator and lemma:
            words = annotator.split_by_lemma(form, lemma)
            columns = [split_value(value) if len(words) > 1 else [value] for (value,) in columns]
        elif annotator and (prediction := predictions[index]):
            words = prediction.words
        columns = [column if len(column) == len(words) else [""] * len(words) for column in columns]
        if len(words) > 1:
            tokens.append(MultiwordToken(len(rows), len(rows) + len(words), form))
        rows += zip(words, *columns, strict=True)
    if not tokens:
        return sentence
    return replace(
        Sentence.from_rows(rows, layers, sentence.document), multiword_tokens=tuple(tokens)
    )


def add_checked_splits(model: Lemmatizer, sentences: Sequence[Sentence]) -> TokenSplitter | None:
    """Return the splitter of `model`, changed to split the checked tokens as `sentences` do."""
    if not (model.splitter or any(sentence.multiword_tokens for sentence in sentences)):
        return None
    splitter = TokenSplitter(**deepcopy((model.splitter or TokenSplitter()).to_document()))
    respell_token = model.annotator.respell_token
    word_classes = dict(splitter.word_classes)
    checked_splits: list[CheckedSplit] = []
    for sentence in sentences:
        words = [respell_token(form).lower() for form in sentence.forms]
        for word, lemma, tag in zip(words, sentence.lemmas, sentence.get_layer(POS), strict=True):
            if lemma:
                word_classes.setdefault(word, (tag or NO_TAG, 1))
        for token in sentence.multiword_tokens:
            for index in range(token.start, token.end):
                key, lemma = (
                    format_bound_word(words[index], index - token.start),
                    sentence.lemmas[index],
                )
                if (
                    lemma
                    and key in splitter.bound_analyses
                    and splitter.bound_analyses[key][0] != lemma
                ):
                    del splitter.bound_analyses[key]  # It would override the correction.
        tokens = list(iterate_surface_tokens(sentence))
        forms = [respell_token(token.form) for token in tokens]
        checked_splits += (
            CheckedSplit(forms, index, "\t".join(words[token.start : token.end]))
            for index, token in enumerate(tokens)
            if sentence.lemmas[token.start]
        )
    _add_split_counts(splitter, checked_splits)
    splitter = replace(splitter, vocabulary=group_words(word_classes))
    _add_context_weights(splitter, checked_splits)
    return splitter


def _add_split_counts(splitter: TokenSplitter, checked_splits: Sequence[CheckedSplit]) -> None:
    """Count the splits of the tokens that are ever split."""
    for split in checked_splits:
        if "\t" in split.words and split.token not in splitter.split_counts:
            _, frequency = splitter.classify_word(split.token)
            counts = {split.token: 2 ** (frequency - 1)} if frequency else {}
            splitter.split_counts[split.token] = counts
    for split in checked_splits:
        if split.token in splitter.split_counts:
            counts = splitter.split_counts[split.token]
            counts[split.words] = counts.get(split.words, 0) + CORRECTION_COUNT


def _add_context_weights(splitter: TokenSplitter, checked_splits: Sequence[CheckedSplit]) -> None:
    new_weights: dict[str, float] = {}
    for split in checked_splits:
        if split.token in splitter.ambiguous_tokens:
            _, both, previous, following, *_ = splitter.extract_context_features(*split)
            new_weights[both] = BOTH_NEIGHBOURS_WEIGHT
            predicted_words, _ = splitter.split_in_context(split.tokens, split.token_index)
            if "\t".join(predicted_words) != split.words:
                new_weights[previous] = new_weights[following] = NEIGHBOUR_WEIGHT
    for feature, weight in new_weights.items():
        splitter.context_weights[feature] = splitter.context_weights.get(feature, 0.0) + weight
