"""Converting between a sentence's syntactic words and its surface tokens."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from .sentences import MSD, NO_FEATURES, MultiwordToken, Sentence
from .tokens import has_letter

WORD_SEPARATOR = "+"  # Between the values of a multiword token's words: ego+cum.


def iterate_surface_tokens(sentence: Sentence) -> Iterator[MultiwordToken]:
    """Yield the span of words of every token, including the tokens that are a single word."""
    token_by_start = {token.start: token for token in sentence.multiword_tokens}
    index = 0
    while index < len(sentence.forms):
        token = token_by_start.get(index) or MultiwordToken(index, index + 1, sentence.forms[index])
        yield token
        index = token.end


def list_declared_tokens(sentence: Sentence) -> list[MultiwordToken]:
    """Return the tokens as the corpus lists them: words that only spacing joins stay separate."""
    declared_tokens = tuple(token for token in sentence.multiword_tokens if token.is_declared)
    return list(iterate_surface_tokens(replace(sentence, multiword_tokens=declared_tokens)))


def join_multiword_tokens(sentence: Sentence) -> Sentence:
    """Return `sentence` with one form, and one value per layer, for each declared token."""
    if not sentence.multiword_tokens:
        return sentence
    tokens = list_declared_tokens(sentence)
    layers = {
        name: tuple(join_values(values[token.start : token.end], name) for token in tokens)
        for name, values in sentence.layers.items()
    }
    return Sentence(tuple(token.form for token in tokens), layers, sentence.document)


def join_values(word_values: Sequence[str], layer: str) -> str:
    """Return a token's value in `layer`, or "" if one of its words has no value.

    Features are merged, and the earliest word decides a conflict. Other values are joined by "+".
    """
    if not all(word_values):
        return ""
    if layer != MSD or len(word_values) == 1:
        return WORD_SEPARATOR.join(word_values)
    feature_by_name = {
        feature.partition("=")[0].lower(): feature
        for features in reversed(word_values)
        if features != NO_FEATURES
        for feature in features.split("|")
    }
    return "|".join(feature_by_name[name] for name in sorted(feature_by_name)) or NO_FEATURES


def split_value(value: str) -> list[str]:
    """Return the values that "+" joins in `value`. A value such as "+" or "C++" is a single one."""
    word_values = value.split(WORD_SEPARATOR)
    return word_values if all(word_values) else [value]


def attach_words(sentence: Sentence, attached_indices: Collection[int]) -> Sentence:
    """Return `sentence` with each word at `attached_indices` in one token with the previous word.

    The multiword tokens that `sentence` already has are not changed.
    """
    if not attached_indices:
        return sentence
    tokens = list(sentence.multiword_tokens)
    covered_indices = {index for token in tokens for index in range(token.start, token.end)}
    boundaries = [
        index
        for index in range(len(sentence.forms) + 1)
        if not (0 < index < len(sentence.forms) and index in attached_indices)
        or not covered_indices.isdisjoint((index - 1, index))
    ]
    tokens += (
        MultiwordToken(start, end, "".join(sentence.forms[start:end]), is_declared=False)
        for start, end in pairwise(boundaries)
        if end - start > 1
    )
    return replace(sentence, multiword_tokens=tuple(sorted(tokens)))


def attach_clitics(sentence: Sentence, clitics: Collection[str]) -> Sentence:
    """Make a multiword token of each of `clitics` and its host, and remove the clitic's hyphen.

    `clitics` are lowercase forms as the corpus writes them. One that ends in a hyphen (κ-) is
    attached to the next word, and any other (-que, que) to the previous word.
    """
    forms, attached_indices = list(sentence.forms), set()
    for index, form in enumerate(sentence.forms):
        if form.lower() in clitics:
            host_index = index + 1 if form.endswith("-") else index - 1
            if 0 <= host_index < len(forms) and has_letter(forms[host_index]):
                forms[index] = form.strip("-") or form
                attached_indices.add(max(index, host_index))
    return attach_words(replace(sentence, forms=tuple(forms)), attached_indices)
