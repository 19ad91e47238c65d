"""Preparing the sentences that a lemmatizer trains on."""

from collections.abc import Sequence
from itertools import chain

from ...data.sentences import LEMMA, Sentence
from ...models.lemmatizer.lexicon import Lexicon
from ...models.lemmatizer.reranker.model import HOMOGRAPHS
from ...models.lemmatizer.spelling import strip_editorial_marks, strip_empty_elements

MAX_DEV_TOKEN_COUNT = 40_000  # For fitting the reranker, and for the final scores.


def strip_sentence_marks(sentences: Sequence[Sentence]) -> list[Sentence]:
    """Strip the editorial marks from each form, and from each lemma that equals its form."""
    unique_forms = set(chain.from_iterable(sentence.forms for sentence in sentences))
    stripped_forms = {form: strip_editorial_marks(form) for form in unique_forms}
    results = []
    for sentence in sentences:
        forms = tuple(map(stripped_forms.__getitem__, sentence.forms))
        if forms != sentence.forms:
            lemmas = tuple(
                form if lemma == strip_empty_elements(raw_form) else lemma
                for raw_form, form, lemma in zip(
                    sentence.forms, forms, sentence.lemmas, strict=True
                )
            )
            sentence = Sentence(forms, {**sentence.layers, LEMMA: lemmas}, sentence.document)
        results.append(sentence)
    return results


def select_tagger_sentences(
    sentences: Sequence[Sentence], lexicon: Lexicon, scope: str
) -> Sequence[Sentence]:
    """Return the sentences that a tagger reads with `model.tagger.scope=scope`."""
    if scope != HOMOGRAPHS:
        return sentences
    return [sentence for sentence in sentences if any(map(lexicon.is_homograph, sentence.forms))]


def select_dev_sentences(sentences: Sequence[Sentence], max_token_count: int) -> list[Sentence]:
    """Return the first sentences that have a lemma, cut to `max_token_count` tokens in all."""
    results, remaining_count = [], max_token_count
    for sentence in sentences:
        if remaining_count <= 0:
            break
        if any(sentence.lemmas):
            results.append(sentence.slice_tokens(slice(remaining_count)))
            remaining_count -= len(sentence.forms)
    return results
