"""The job of `model=brnn`, `ctc` and `transformer`: from a lemmatized corpus to a saved model."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import chain

import pytorch_lightning as pl
import torch

from ...data.datasets.lemma_corpus import LemmaCorpus, Splits
from ...data.sentences import (
    NORM,
    Sentence,
    iterate_annotated_tokens,
    list_annotated_layers,
)
from ...data.tokens import has_letter
from ...errors import MouvanceError
from ...models.lemmatizer.alphabet import PAD, Alphabet
from ...models.lemmatizer.architecture import Architecture
from ...models.lemmatizer.lemmatizer import Lemmatizer
from ...models.lemmatizer.lexicon_counts import LAYERS
from ...models.lemmatizer.tagger.pretrained import load_pretrained_encoder
from ...models.lemmatizer.transducer import Transducer, get_transducer_class
from ...models.store.card import Card
from ...models.store.directory import find_model, read_config
from ..curves import plot_curves
from ..loop import begin, fit_stage
from ..run import Run
from .context_stages import ContextStages
from .fine_tuning import (
    add_corrections,
    load_fine_tuning_splits,
    sample_replay_data,
    select_checked_words,
)
from .multiword.corrections import split_dev_tokens
from .multiword.fitting import train_splitter
from .network_data import ChunkDataModule, SamplingSettings, WordDataModule
from .network_module import NETWORK_MONITOR, NetworkModule
from .reranker_module import RERANKER_STAGE
from .settings import LemmatizerSettings
from .summary import merge_cards, report_dev_scores
from .tagger_stage import TAGGER_STAGE
from .text import MAX_DEV_TOKEN_COUNT, select_dev_sentences, strip_sentence_marks
from .unlabeled import read_unlabeled_sentences

logger = logging.getLogger(__name__)

NETWORK_STAGE = ""


@dataclass
class LemmatizerTraining(LemmatizerSettings):
    def train(self, run: Run) -> None:
        corpus = run.data(LemmaCorpus)
        self.reject_unused_overrides(run)
        base_model = Lemmatizer.load(self.init) if self.init else None
        is_fine_tuning = base_model is not None and self.inherit
        splits = load_fine_tuning_splits(corpus) if is_fine_tuning else corpus.splits()
        job = self.apply_scale(splits, run.config["model"])
        if base_model and is_fine_tuning:
            job._fine_tune_model(run, corpus, splits, base_model)
        else:
            job._train_new_model(run, corpus, splits, base_model.transducer if base_model else None)

    def _train_new_model(
        self, run: Run, corpus: LemmaCorpus, splits: Splits, base: Transducer | None
    ) -> None:
        for split_name, sentences in (("training", splits.train), ("development", splits.dev)):
            if not any(has_letter(form) for form, _ in iterate_annotated_tokens(sentences)):
                raise MouvanceError(f"data={corpus.name} has no {split_name} words")
        train, synthetic, dev = map(
            strip_sentence_marks, (splits.train, splits.synthetic, splits.dev)
        )
        unlabeled_tokens = read_unlabeled_sentences(corpus, train)
        if self.lexicon and self.tagger.encoder:
            load_pretrained_encoder(self.tagger.encoder)  # Fail before training the network.
        network_train = [*train, *synthetic]
        has_norms = NORM in list_annotated_layers(network_train)
        architecture = self.derive_architecture(has_norms, base.architecture if base else None)
        begin(run)
        transducer = self._build_transducer(architecture, network_train, base)
        trainer = self._fit_network(run, corpus, transducer, network_train, dev)
        if self.lexicon and not transducer.architecture.joined:
            stages = ContextStages(run, self, transducer, trainer, splits, train, dev)
            model = stages.train_model(unlabeled_tokens, has_word_list=bool(corpus.words))
        else:
            model = Lemmatizer(transducer, None)
            model.splitter = train_splitter(splits, model.annotator.respell_token)
        if not run.is_main_process:
            return
        if lost_layers := [
            name
            for name in list_annotated_layers(train)
            if name in LAYERS and name not in model.layers
        ]:
            logger.warning(
                f"With these settings the model does not learn the layers {', '.join(lost_layers)}"
            )
        training_forms = {form.lower() for form, _ in iterate_annotated_tokens(train)}
        self._save_model(run, corpus, model, splits.dev, training_forms)

    def _fine_tune_model(
        self, run: Run, corpus: LemmaCorpus, splits: Splits, base_model: Lemmatizer
    ) -> None:
        checked_sentences = select_checked_words(base_model, splits.train, self.all_checked)
        splits.dev = split_dev_tokens(base_model, splits.dev)
        begin(run)
        replay_sentences = sample_replay_data(base_model.lexicon, checked_sentences)
        train = [*checked_sentences, *strip_sentence_marks(splits.synthetic), *replay_sentences]
        self._fit_network(
            run, corpus, base_model.transducer, train, strip_sentence_marks(splits.dev) or train
        )
        if run.is_main_process:
            model = add_corrections(base_model, checked_sentences, splits.lemma_counts)
            self._save_model(run, corpus, model, splits.dev, model.lexicon.forms)

    def _build_transducer(
        self, architecture: Architecture, sentences: Sequence[Sentence], base: Transducer | None
    ) -> Transducer:
        transducer_class = get_transducer_class(architecture)
        words: set[str] = set()
        for sentence in sentences:
            words.update(
                sentence.forms,
                sentence.lemmas,
                sentence.get_layer(NORM) if architecture.normalizes else (),
            )
        base_characters = base.alphabet.characters if base else []
        characters = set(chain.from_iterable(map(transducer_class.convert_case, words)))
        alphabet = Alphabet([*base_characters, *sorted(characters.difference(base_characters))])
        transducer = transducer_class(architecture, alphabet)
        if base:
            transducer.network.copy_weights(base.network)
        elif self.uniform_init:
            for name, parameter in transducer.network.named_parameters():
                torch.nn.init.uniform_(parameter, -self.uniform_init, self.uniform_init)
                if name.endswith("embedding.weight"):
                    parameter.data[PAD] = 0
        return transducer

    def _fit_network(
        self,
        run: Run,
        corpus: LemmaCorpus,
        transducer: Transducer,
        train: Sequence[Sentence],
        dev: Sequence[Sentence],
    ) -> pl.Trainer:
        """Train the network, and leave it on the trainer's device for inference."""
        if run.is_main_process:
            parameter_count = sum(
                parameter.numel() for parameter in transducer.network.parameters()
            )
            token_count = sum(len(sentence.forms) for sentence in train)
            logger.info(f"Data: {corpus.credit or corpus.name}")
            logger.info(
                f"Training {parameter_count:,} parameters on {token_count:,} tokens "
                f"in {run.directory}"
            )
        sampling = SamplingSettings(
            self.batch_size, self.frequency_power, self.min_epoch, self.max_epoch, self.augmentation
        )
        data_class = ChunkDataModule if transducer.architecture.joined else WordDataModule
        data = data_class(transducer, train, dev, sampling, run.settings.seed)
        module = NetworkModule(transducer.network.train(), self.optimiser, self.schedule)
        callbacks = self.optimiser.build_callbacks()
        trainer = fit_stage(
            run, NETWORK_STAGE, run.settings.trainer, module, data, NETWORK_MONITOR, callbacks
        )
        transducer.network.to(trainer.strategy.root_device)
        return trainer

    def _save_model(
        self,
        run: Run,
        corpus: LemmaCorpus,
        model: Lemmatizer,
        dev: Sequence[Sentence],
        training_forms: Collection[str],
    ) -> None:
        plot_curves(run.directory, [NETWORK_STAGE, TAGGER_STAGE, RERANKER_STAGE])
        dev = select_dev_sentences(dev, MAX_DEV_TOKEN_COUNT)
        scores = report_dev_scores(run, corpus, model, dev, training_forms) if dev else {}
        card = Card(corpus.name, corpus.licence, run.public_command, corpus.credit, scores=scores)
        if self.init:
            card = merge_cards(card, Card(**read_config(find_model(self.init))["card"]))
        model_directory = run.directory / "model"
        model.save(model_directory, card, self.half_weights)
        run.log_model(model_directory)
        logger.info(f"Model: {model_directory}")
