"""Annotations whose values come from a review sheet or the input, and not only from the model."""

from collections.abc import Mapping, Sequence

from ..data.multiword_tokens import split_value
from ..data.sentences import NORM, POS
from ..models.lemmatizer.block_annotator import Annotation, Guess
from ..models.lemmatizer.multiword.annotator import MultiwordAnnotation, SyntacticWord, list_words

_FUNCTION_WORD_TAGS = frozenset(("ADP", "AUX", "CCONJ", "DET", "PART", "SCONJ"))


class CorrectedAnnotation(Annotation):
    """An annotation from a review sheet. Unlike a model's, it replaces a lemma in the input."""

    edited_layers: Sequence[str] = ()  # These also replace the values in the input.


class CorrectedMultiwordAnnotation(CorrectedAnnotation, MultiwordAnnotation):  # type: ignore[misc]
    """A corrected multiword token, whose words are corrected too."""


def build_correction(
    lemma: str, layers: Mapping[str, str], edited_layers: Sequence[str], forms: Sequence[str] = ()
) -> CorrectedAnnotation:
    """Return a token's corrected annotation. `forms` are its words, one for each joined lemma."""
    guesses = [Guess(lemma, 1.0)]
    if len(forms) <= 1:
        annotation = CorrectedAnnotation(guesses, layers)
    else:
        annotation = CorrectedMultiwordAnnotation(guesses, layers)
        annotation.words = [
            SyntacticWord(form, build_correction(word_lemma, word_layers, edited_layers))
            for form, word_lemma, word_layers in zip(
                forms, split_value(lemma), split_layers(layers, len(forms)), strict=True
            )
        ]
    annotation.edited_layers = edited_layers
    return annotation


def split_layers(layers: Mapping[str, str], word_count: int) -> list[dict[str, str]]:
    """Return each word's values, in those of a token's `layers` that join `word_count` values."""
    columns = {name: split_value(value) for name, value in layers.items()}
    return [
        {name: values[index] for name, values in columns.items() if len(values) == word_count}
        for index in range(word_count)
    ]


def find_head_index(word_annotations: Sequence[Annotation]) -> int:
    """Return the index of a token's first content word, or 0 if it has none."""
    is_function_word = [item.layers.get(POS) in _FUNCTION_WORD_TAGS for item in word_annotations]
    return is_function_word.index(min(is_function_word))


def reduce_to_head_word(annotation: Annotation) -> Annotation:
    """Give a multiword token the tags of its first content word, for where it must be one word."""
    if not isinstance(annotation, MultiwordAnnotation):
        return annotation
    word_annotations = [word.annotation for word in annotation.words]
    head_layers = word_annotations[find_head_index(word_annotations)].layers
    layers = {name: value for name, value in head_layers.items() if name != NORM}
    if isinstance(annotation, CorrectedAnnotation):
        return build_correction(annotation.guesses[0].lemma, layers, annotation.edited_layers)
    return Annotation(annotation.guesses, layers)


def match_word_count(annotation: Annotation, kept_lemma: str) -> Annotation:
    """Return `annotation` as one word, unless `kept_lemma` has a part for each of its words."""
    is_matching = len(split_value(kept_lemma)) == len(list_words("", annotation))
    return annotation if is_matching else reduce_to_head_word(annotation)
