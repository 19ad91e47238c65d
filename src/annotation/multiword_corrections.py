"""Apply review decisions with a model that splits tokens. A lemma such as `ego+cum` is a split."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from ..data.formats.review import Decision
from ..data.multiword_tokens import WORD_SEPARATOR, split_value
from ..data.sentences import NO_FEATURES
from ..models.lemmatizer.block_annotator import Annotation
from ..models.lemmatizer.lemmatizer import Lemmatizer
from ..models.lemmatizer.multiword.annotator import MultiwordAnnotator, join_annotations, list_words
from ..models.lemmatizer.multiword.splitter import Split
from .annotated_poem import AnnotatedPoem
from .corrected_annotations import build_correction, find_head_index


def correct_multiword_tokens(
    lemmatizer: Lemmatizer, poem: AnnotatedPoem, decisions: Mapping[int, Decision]
) -> dict[int, Annotation]:
    """Return the corrected annotations by token index, except where tokens cannot be split.

    If a decision changes a split, the new words are tagged in their context, and only the tags
    that the reviewer edited are taken from the sheet.
    """
    if lemmatizer.splitter is None or not decisions:
        return {}
    annotator = MultiwordAnnotator(lemmatizer.splitter, lemmatizer.annotator.respell_token)
    corrections: dict[int, Annotation] = {}
    new_words: dict[int, Sequence[str]] = {}
    for token_index, decision in decisions.items():
        segment, annotations, index = poem.tokens[token_index]
        if segment.has_syntactic_words:
            continue
        token, annotation = segment.words[index], annotations[index]
        words = corrected_words = tuple(word.form for word in list_words(token, annotation))
        if decision.lemma != annotation.guesses[0].lemma:
            corrected_words = annotator.split_by_lemma(token, decision.lemma)
        if corrected_words == words:
            corrections[token_index] = _apply_decision(decision, words, annotation, decision.layers)
        else:
            new_words[token_index] = corrected_words
    for token_index, annotation in _annotate_new_words(lemmatizer, poem, new_words):
        decision = decisions[token_index]
        corrections[token_index] = _apply_decision(
            decision, new_words[token_index], annotation, decision.edited_layers
        )
    return corrections


def _annotate_new_words(
    lemmatizer: Lemmatizer, poem: AnnotatedPoem, new_words: Mapping[int, Sequence[str]]
) -> Iterator[tuple[int, Annotation]]:
    """Yield the index of each token of `new_words`, and its annotation as those words."""
    left_contexts = {index: poem.get_left_context(index).split() for index in new_words}
    sentences = (
        [*left_contexts[index], *words, *poem.get_right_context(index).split()]
        for index, words in new_words.items()
    )
    for (index, words), annotations in zip(
        new_words.items(), lemmatizer.annotate(sentences, split_tokens=False), strict=True
    ):
        word_annotations = annotations[len(left_contexts[index]) :][: len(words)]
        yield index, join_annotations(Split(tuple(words), 1.0), word_annotations, 1)


def _apply_decision(
    decision: Decision, words: Sequence[str], annotation: Annotation, sheet_layers: Iterable[str]
) -> Annotation:
    """Return `annotation` with the decision's lemma, and with its values in `sheet_layers`.

    An unedited value that has another number of parts than `words` describes another split. An
    edited one belongs to the first content word.
    """
    layers = dict(annotation.layers)
    for name in sheet_layers:
        value = decision.layers[name]
        if len(split_value(value)) == len(words):
            layers[name] = value
        elif name in decision.edited_layers:
            word_annotations = [word.annotation for word in list_words("", annotation)]
            values = [item.layers.get(name) or NO_FEATURES for item in word_annotations]
            values[find_head_index(word_annotations)] = value
            layers[name] = WORD_SEPARATOR.join(values)
    is_split = len(split_value(decision.lemma)) == len(words)
    return build_correction(
        decision.lemma, layers, decision.edited_layers, words if is_split else ()
    )
