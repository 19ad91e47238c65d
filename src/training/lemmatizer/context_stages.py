"""The stages of training that follow the network's: the tagger's, and then the reranker's."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import pytorch_lightning as pl

from ...data.datasets.lemma_corpus import Splits
from ...data.sentences import Sentence
from ...models.lemmatizer.block_annotator import Block
from ...models.lemmatizer.lemmatizer import Lemmatizer
from ...models.lemmatizer.lexicon import Lexicon
from ...models.lemmatizer.reranker.model import Reranker
from ...models.lemmatizer.tagger.features import Words
from ...models.lemmatizer.tagger.network import Tagger
from ...models.lemmatizer.transducer import Transducer
from ..run import Run
from .linear_weights import (
    RankingExamples,
    fit_reranker_weights,
    fit_tag_weights,
    set_prior_weights,
)
from .multiword.fitting import train_splitter
from .reranker_module import train_reranker_mlp
from .settings import LemmatizerSettings
from .tagger_stage import train_tagger
from .text import MAX_DEV_TOKEN_COUNT, select_dev_sentences, select_tagger_sentences
from .unlabeled import convert_to_words, infer_lemma_counts
from .word_vectors import compute_word_vectors

logger = logging.getLogger(__name__)

MAX_TAGGER_DEV_TOKEN_COUNT = 2000  # For validating the tagger after each epoch.
# A corpus has verbatim lemmas if this many of its sentences have editorial marks in a lemma.
MIN_VERBATIM_SENTENCE_COUNT = 10


@dataclass
class ContextStages:
    run: Run
    settings: LemmatizerSettings
    transducer: Transducer
    network_trainer: pl.Trainer
    splits: Splits
    train: Sequence[Sentence]  # The sentences of `splits`, without their editorial marks.
    dev: Sequence[Sentence]

    def train_model(self, unlabeled_tokens: Sequence[Words], has_word_list: bool) -> Lemmatizer:
        lexicon = self._build_lexicon(self.splits.lemma_counts)
        untagged_model = self._build_model(lexicon, None)
        splitter = train_splitter(self.splits, untagged_model.annotator.respell_token)
        untagged_model.splitter = splitter
        unlabeled_words = convert_to_words(untagged_model, unlabeled_tokens)
        tagger, tagger_step_count = self._train_tagger(lexicon, unlabeled_words)
        model = self._build_model(lexicon, tagger)
        block, examples = self._fit_linear_weights(model)
        if unlabeled_words:
            counts = infer_lemma_counts(model, unlabeled_words)
            if has_word_list:  # It says which lemmas exist, and the text only which are frequent.
                counts = {
                    lemma: counts[lemma] for lemma in self.splits.lemma_counts if lemma in counts
                }
            logger.info(f"Inferred {len(counts):,} lemmas from data.unlabeled")
            lexicon = self._build_lexicon(Counter(self.splits.lemma_counts) + Counter(counts))
            model = self._build_model(lexicon, tagger)
            block, examples = self._fit_linear_weights(model)
        if model.reranker and examples and self.settings.reranker.steps:
            step_counts = self.network_trainer.global_step, tagger_step_count
            upstream_state = [*step_counts, self.run.settings.trainer.keep_best]
            settings = self.settings.reranker
            model.reranker.mlp = train_reranker_mlp(self.run, settings, examples, upstream_state)
        fit_tag_weights(model.annotator, block, self._held_out_sentences)
        model.splitter = splitter
        return model

    @cached_property
    def _held_out_sentences(self) -> list[Sentence]:
        return select_dev_sentences(self.splits.dev, MAX_DEV_TOKEN_COUNT)

    def _build_lexicon(self, listed_lemmas: dict[str, int]) -> Lexicon:
        lexicon = Lexicon.from_sentences(self.train, listed_lemmas)
        sentence_pairs = zip(self.train, self.splits.train, strict=True)
        verbatim_count = sum(stripped.lemmas != raw.lemmas for stripped, raw in sentence_pairs)
        lexicon.tables.has_verbatim_lemmas = verbatim_count >= MIN_VERBATIM_SENTENCE_COUNT
        return lexicon

    def _build_model(self, lexicon: Lexicon, tagger: Tagger | None) -> Lemmatizer:
        settled_count, scope = self.settings.settled_count, self.settings.tagger.scope
        reranker = Reranker(lexicon, tagger, settled_count, tagger_scope=scope)
        set_prior_weights(reranker)
        return Lemmatizer(self.transducer, reranker)

    def _train_tagger(
        self, lexicon: Lexicon, unlabeled_words: Sequence[Words]
    ) -> tuple[Tagger | None, int]:
        """Return the tagger, if the settings and the text call for one, and its step count."""
        settings = self.settings.tagger
        train = select_tagger_sentences(self.train, lexicon, settings.scope)
        if settings.passes == 0 or not train:
            return None, 0
        dev = select_tagger_sentences(self.dev, lexicon, settings.scope) or self.dev
        word_vectors = None
        if unlabeled_words:
            word_vectors = compute_word_vectors([*unlabeled_words, *(s.forms for s in self.train)])
        return train_tagger(
            self.run,
            settings,
            train,
            select_dev_sentences(dev, MAX_TAGGER_DEV_TOKEN_COUNT),
            word_vectors,
            epoch_count=max(self.network_trainer.current_epoch, 1),
        )

    def _fit_linear_weights(self, model: Lemmatizer) -> tuple[Block, RankingExamples | None]:
        sentences = self._held_out_sentences
        block = model.annotator.build_block([sentence.forms for sentence in sentences])
        if not (model.reranker and block.candidates):
            return block, None
        return block, fit_reranker_weights(model.reranker, block.candidates, sentences)
