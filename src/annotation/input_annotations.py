"""Keep the lemmas and tags that the input already has, in outputs that do not copy the input."""

from math import nan

from ..data.formats.conllu import LAYERS
from ..data.formats.token_lines import TokenBlock
from ..data.segments import Segment
from ..data.sentences import LEMMA
from ..models.lemmatizer.block_annotator import Annotation, Guess
from ..models.lemmatizer.multiword.annotator import MultiwordAnnotation, SyntacticWord
from .corrected_annotations import CorrectedAnnotation, reduce_to_head_word, split_layers


def read_input_annotations(segment: Segment) -> list[dict[str, str]]:
    """Return the values that the input gives each token, by layer, or [] if it can have none."""
    if isinstance(block := segment.origin, TokenBlock):
        return [block.get_annotations(row_index) for row_index in block.word_row_indices]
    if segment.origin is None:
        return []
    *_, tei_tokens = segment.origin
    return [
        {
            layer: value
            for element in reversed(token.elements)
            for layer in LAYERS
            if (value := element.get(layer))
        }
        for token in tei_tokens
    ]


def merge_annotation(
    annotation: Annotation, input_values: dict[str, str], max_guess_count: int | None = None
) -> Annotation:
    """Return `annotation` with `input_values`, except those that a review sheet replaces.

    The input's lemma has the model's confidence in it, or NaN if the model did not propose it. A
    multiword token stays split only if each of `input_values` has a part for each of its words.
    """
    if isinstance(annotation, CorrectedAnnotation):
        replaced_layers = {LEMMA, *annotation.edited_layers}
        input_values = {name: input_values[name] for name in input_values.keys() - replaced_layers}
    words = []
    if isinstance(annotation, MultiwordAnnotation):
        word_values = split_layers(input_values, len(annotation.words))
        if len(word_values[0]) == len(input_values):
            words = [
                SyntacticWord(form, merge_annotation(word_annotation, values, max_guess_count))
                for (form, word_annotation), values in zip(
                    annotation.words, word_values, strict=True
                )
            ]
    guesses, layers = annotation if words else reduce_to_head_word(annotation)
    layers = {**layers, **input_values}
    if lemma := layers.pop(LEMMA, None):
        other_guesses = [guess for guess in guesses if guess.lemma != lemma]
        guesses = [Guess(lemma, dict(guesses).get(lemma, nan)), *other_guesses][:max_guess_count]
    if not words:
        return Annotation(guesses, layers)
    merged_annotation = MultiwordAnnotation(guesses, layers)
    merged_annotation.words = words
    return merged_annotation
