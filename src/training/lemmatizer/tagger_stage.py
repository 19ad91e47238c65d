"""The tagger's settings, and its stage of training."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from math import ceil

import torch

from ...data.sentences import Sentence
from ...models.lemmatizer.reranker.model import TAGGER_SCOPES
from ...models.lemmatizer.tagger.network import Tagger, TaggerArchitecture
from ...models.lemmatizer.tagger.pretrained import load_pretrained_encoder
from ..loop import TrainerSettings, fit_stage
from ..optimization import OptimiserSettings
from ..run import Run
from ..settings import AutomaticFloat, AutomaticInt, check_minimum, check_rates, check_setting
from .scaling import compute_tagger_passes
from .tagger_data import EncodedText, TaggerDataModule
from .tagger_module import MONITOR, TaggerModule
from .tagger_vocabulary import collect_classes, count_features, find_homographs
from .word_vectors import WordVectors

logger = logging.getLogger(__name__)

TAGGER_STAGE = "tagger"
WARMUP_STEPS = 20
MIN_EPOCH_STEP_COUNT = 25
# Batches grow with the text until a pass has this many steps, up to MAX_BATCH_GROWTH times.
PASS_STEP_COUNT, MAX_BATCH_GROWTH = 100, 3
TIME_LIMIT_FRACTION = 0.5  # Of `trainer.max_time`.


@dataclass
class TaggerSettings(TaggerArchitecture):
    """Each field is described under `tagger` in conf/model/brnn.yaml."""

    hidden: AutomaticInt
    dropout: AutomaticFloat
    scope: str
    passes: float | None
    max_tokens: int
    batch_tokens: int
    learning_rate: AutomaticFloat
    weight_decay: AutomaticFloat
    augmentation: AutomaticFloat

    def __post_init__(self) -> None:
        group, rate, hidden = "model.tagger", self.learning_rate, self.hidden
        check_minimum(
            group, self, ["embedding", "hidden", "layers", "max_tokens", "batch_tokens"], 1
        )
        check_minimum(group, self, ["letter_filters", "passes", "weight_decay"], 0)
        check_rates(group, self, ["dropout", "augmentation"])
        is_scope = self.scope in TAGGER_SCOPES
        check_setting(f"{group}.scope", self.scope, is_scope, " or ".join(TAGGER_SCOPES))
        check_setting(f"{group}.hidden", hidden, hidden is None or hidden % 2 == 0, "even")
        check_setting(f"{group}.learning_rate", rate, rate is None or rate > 0, "> 0")

    def compute_batch_size(self, token_count: int) -> int:
        """Return the tokens per batch for a text of `token_count` tokens."""
        preferred_size = max(self.batch_tokens, token_count // PASS_STEP_COUNT)
        return min(preferred_size, MAX_BATCH_GROWTH * self.batch_tokens)

    def count_batches(self, token_count: int, epoch_count: int) -> int:
        """Return the number of batches for `token_count` tokens and `epoch_count` epochs."""
        batch_size = self.compute_batch_size(token_count)
        passes = self.passes or compute_tagger_passes(token_count)
        epoch_batch_count = max(passes * token_count / batch_size, MIN_EPOCH_STEP_COUNT)
        return ceil(min(epoch_count * epoch_batch_count, self.max_tokens / batch_size))


def train_tagger(
    run: Run,
    settings: TaggerSettings,
    train_sentences: Sequence[Sentence],
    dev_sentences: Sequence[Sentence],
    word_vectors: WordVectors | None,
    epoch_count: int,
) -> tuple[Tagger, int]:
    """Train for `epoch_count` epochs within the trainer's limits. Return also the step count."""
    torch.manual_seed(seed := run.settings.seed)
    feature_counts, homographs = count_features(train_sentences), find_homographs(train_sentences)
    architecture = TaggerArchitecture(
        *(getattr(settings, f.name) for f in fields(TaggerArchitecture))
    )
    encoder = settings.encoder and load_pretrained_encoder(settings.encoder)[1]
    pretrained_size = encoder.config.hidden_size if encoder else 0
    classes = collect_classes(train_sentences, homographs)
    tagger = Tagger(architecture, list(feature_counts), classes, pretrained_size)
    train_text, dev_text = (
        EncodedText(tagger, sentences, homographs, word_vectors.words if word_vectors else ())
        for sentences in (train_sentences, dev_sentences)
    )

    token_count = len(train_text.word_ids)
    batch_size = settings.compute_batch_size(token_count)
    limits = _derive_limits(run.settings.trainer, settings.count_batches(token_count, epoch_count))
    if run.is_main_process:
        logger.info(f"Training the tagger for {limits.max_steps:,} steps")
    epoch_step_count = ceil(limits.max_steps / epoch_count)
    data = TaggerDataModule(
        train_text, dev_text, batch_size, epoch_step_count, settings.augmentation, seed
    )
    optimiser = OptimiserSettings(
        "muon", settings.learning_rate, settings.weight_decay, WARMUP_STEPS
    )
    module = TaggerModule(tagger, [*feature_counts.values()], word_vectors, batch_size, optimiser)
    trainer = fit_stage(run, TAGGER_STAGE, limits, module, data, MONITOR)
    return module.export_tagger().to(trainer.strategy.root_device).eval(), trainer.global_step


def _derive_limits(settings: TrainerSettings, batch_count: int) -> TrainerSettings:
    step_count = ceil(batch_count / settings.process_count)
    if settings.max_steps > 0:
        step_count = min(step_count, settings.max_steps)
    max_time = None
    if settings.time_limit:
        max_time = f"0:0:0:{ceil(settings.time_limit.total_seconds() * TIME_LIMIT_FRACTION)}"
    return replace(
        settings, max_epochs=-1, max_steps=step_count, max_time=max_time, gradient_clip_val=0.0
    )
