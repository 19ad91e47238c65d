"""The training text and the lexicon of fine-tuning, which learns only from checked lemmas."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from random import Random

from ...data.datasets.lemma_corpus import LemmaCorpus, Splits
from ...data.multiword_tokens import join_multiword_tokens
from ...data.sentences import (
    LEMMA,
    NORM,
    Sentence,
    count_annotated_tokens,
    iterate_annotated_tokens,
)
from ...data.tokens import has_letter
from ...errors import MouvanceError
from ...models.lemmatizer.lemmatizer import Lemmatizer
from ...models.lemmatizer.lexicon import Lexicon
from ...models.lemmatizer.reranker.context_overrides import add_context_overrides
from .multiword.corrections import add_checked_splits, split_checked_tokens

logger = logging.getLogger(__name__)

REPLAY_WORDS_PER_CORRECTION, MIN_REPLAY_WORD_COUNT = 3, 1000
_ALL_CHECKED_HINT = "If you checked those too, add model.all_checked=true"


def load_fine_tuning_splits(corpus: LemmaCorpus) -> Splits:
    """Every correction must take effect, so no part of `data.train` is held out by default."""
    is_plain_file_list = type(corpus) is LemmaCorpus and corpus.train
    if not is_plain_file_list or corpus.dev_documents or corpus.test_documents:
        return corpus.splits()
    splits = replace(corpus, dev=corpus.dev or corpus.train, test=None).splits()
    return splits if corpus.dev else replace(splits, dev=[])


def select_checked_words(
    base_model: Lemmatizer, sources: Sequence[Sentence], all_checked: bool
) -> list[Sentence]:
    """Return the words of `sources` in the model's spelling, without unchecked annotations.

    In a review sheet, unchecked lemmas are blank. A file without blanks may be the model's own
    output with a few corrections, so there a lemma counts only if it differs from the model's.
    """
    sentences = list(map(join_multiword_tokens, sources))
    documents_with_blanks = {
        sentence.document for sentence in sentences if not all(sentence.lemmas)
    }
    predictions = base_model.lemmatize(sentence.forms for sentence in sentences)
    checked_sentences = []
    for sentence, predicted_lemmas in zip(sentences, predictions, strict=True):
        layers = sentence.layers
        if not (all_checked or sentence.document in documents_with_blanks):
            is_changed = list(map(str.__ne__, sentence.lemmas, predicted_lemmas, strict=True))
            layers = {
                name: tuple(
                    value if keep else "" for value, keep in zip(values, is_changed, strict=True)
                )
                for name, values in layers.items()
            }
        forms = tuple(map(base_model.annotator.respell_token, sentence.forms))
        checked_sentences.append(Sentence(forms, layers))
    word_count = sum(has_letter(form) for form, _ in iterate_annotated_tokens(checked_sentences))
    if not word_count:
        raise MouvanceError(
            "data.train has no corrections: the model already gives all of its lemmas. "
            + _ALL_CHECKED_HINT
        )
    logger.info(f"Learning from {word_count:,} corrected or confirmed words")
    if unchecked_count := count_annotated_tokens(sentences) - count_annotated_tokens(
        checked_sentences
    ):
        logger.warning(
            f"{unchecked_count:,} more words have the lemma that the model already gives, and are "
            f"treated as unchecked. {_ALL_CHECKED_HINT}"
        )
    return split_checked_tokens(base_model, checked_sentences, sources)


def sample_replay_data(lexicon: Lexicon, checked_sentences: Sequence[Sentence]) -> list[Sentence]:
    """Sample words from `lexicon`, on which the network also trains so as not to forget them."""
    size = max(
        MIN_REPLAY_WORD_COUNT,
        REPLAY_WORDS_PER_CORRECTION * count_annotated_tokens(checked_sentences),
    )
    forms = Random(0).sample(sorted(lexicon.forms), min(size, len(lexicon.forms)))
    lemmas = tuple(map(lexicon.get_most_frequent_lemma, forms))
    norms = tuple(map(lexicon.get_most_frequent_norm, forms, lemmas, strict=True))
    return [Sentence(tuple(forms), {LEMMA: lemmas, NORM: norms})] if forms else []


def add_corrections(
    base_model: Lemmatizer, checked_sentences: Sequence[Sentence], listed_lemmas: dict[str, int]
) -> Lemmatizer:
    """Return a model whose lexicon has the checked words. The tagger and weights are unchanged."""
    if (reranker := base_model.reranker) is not None:
        reranker = replace(
            reranker,
            lexicon=reranker.lexicon + Lexicon.from_sentences(checked_sentences, listed_lemmas),
            context_overrides=add_context_overrides(reranker.context_overrides, checked_sentences),
        )
    return Lemmatizer(
        base_model.transducer, reranker, add_checked_splits(base_model, checked_sentences)
    )
