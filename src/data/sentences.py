"""Annotated sentences, which every reader of a training corpus returns."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

# The annotation layers that all formats share, named after the attributes of TEI's `w` element.
LEMMA = "lemma"
POS = "pos"  # Part of speech.
MSD = "msd"  # Morphosyntactic description.
NORM = "norm"  # Normalized spelling.
NO_FEATURES = "_"  # The `msd` of an annotated word that has no features, as in CoNLL-U.


class MultiwordToken(NamedTuple):
    """A token that is written as one word but is several syntactic words, such as `mecum`."""

    start: int  # The index of its first word in the sentence.
    end: int  # Exclusive.
    form: str
    # False if the corpus lists the words as tokens, and only their spacing or hyphens join them.
    is_declared: bool = True


@dataclass(frozen=True, slots=True)
class Sentence:
    """A sequence of word forms, with one value per form in each annotation layer.

    An empty value means "not annotated": the token is context, and is not trained on or scored.
    The forms are syntactic words, and `multiword_tokens` says which of them are written together.
    """

    forms: tuple[str, ...]
    layers: Mapping[str, tuple[str, ...]]
    document: str = ""
    multiword_tokens: tuple[MultiwordToken, ...] = ()

    @classmethod
    def from_pairs(cls, pairs: Iterable[Sequence[str]], document: str = "") -> Sentence:
        """Create a sentence from (form, lemma) pairs."""
        return cls.from_rows(pairs, [LEMMA], document)

    @classmethod
    def from_rows(
        cls, rows: Iterable[Sequence[str]], layers: Sequence[str], document: str = ""
    ) -> Sentence:
        """Create a sentence from rows that contain a form and then one value per layer."""
        forms, *layer_values = zip(*rows, strict=True)
        return cls(forms, dict(zip(layers, layer_values, strict=True)), document)

    @property
    def lemmas(self) -> tuple[str, ...]:
        return self.layers[LEMMA]

    def get_layer(self, name: str) -> tuple[str, ...]:
        """Return the values of layer `name`, or empty strings if the sentence has no such layer."""
        return self.layers.get(name) or ("",) * len(self.forms)

    def slice_tokens(self, span: slice) -> Sentence:
        """Return the tokens in `span`, with their annotations, as a new sentence."""
        layers = {name: values[span] for name, values in self.layers.items()}
        start, end, _ = span.indices(len(self.forms))
        multiword_tokens = tuple(
            token._replace(start=token.start - start, end=token.end - start)
            for token in self.multiword_tokens
            if start <= token.start and token.end <= end
        )
        return Sentence(self.forms[span], layers, self.document, multiword_tokens)


def iterate_tokens(sentences: Iterable[Sentence], layer: str = LEMMA) -> Iterator[tuple[str, str]]:
    """Yield every token's form and its value in `layer`, which is "" if it is not annotated."""
    for sentence in sentences:
        yield from zip(sentence.forms, sentence.get_layer(layer), strict=True)


def iterate_annotated_tokens(
    sentences: Iterable[Sentence], layer: str = LEMMA
) -> Iterator[tuple[str, str]]:
    """Yield the form and value of each token that is annotated in `layer`."""
    return (token for token in iterate_tokens(sentences, layer) if token[1])


def count_annotated_tokens(sentences: Iterable[Sentence]) -> int:
    return sum(sum(map(bool, sentence.lemmas)) for sentence in sentences)


def list_annotated_layers(sentences: Iterable[Sentence]) -> list[str]:
    """Return the names of the layers in which at least one token is annotated."""
    names = (
        name for sentence in sentences for name, values in sentence.layers.items() if any(values)
    )
    return list(dict.fromkeys(names))


def drop_empty_layers(sentences: Sequence[Sentence]) -> list[Sentence]:
    """Remove each layer other than the lemma that has no value in any of `sentences`."""
    used_layers = {LEMMA} | {
        name
        for sentence in sentences
        for name, values in sentence.layers.items()
        if set(values) - {"", NO_FEATURES}
    }
    return [
        replace(
            sentence,
            layers={
                name: values for name, values in sentence.layers.items() if name in used_layers
            },
        )
        for sentence in sentences
    ]


def split_into_chunks(length: int, chunk_size: int) -> list[slice]:
    """Return slices that cover `length` items, `chunk_size` at a time. The last may be shorter.

    This is how the lemmatizer paper splits a sentence.
    """
    return [slice(start, min(start + chunk_size, length)) for start in range(0, length, chunk_size)]
