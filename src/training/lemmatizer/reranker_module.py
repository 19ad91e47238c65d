"""The settings, the Lightning modules and the training stage of the reranker's hidden layer.

The layer learns a correction to the linear scores, by full-batch gradient descent.
"""

import logging
from dataclasses import dataclass, replace
from math import ceil
from typing import Any, NamedTuple

import numpy as np
import pytorch_lightning as pl
import torch
from torch import Tensor
from torch.nn import functional
from torch.utils.data import DataLoader

from ...kernels.arrays import Indices
from ...models.lemmatizer.reranker.mlp import RerankerMLP
from ...models.lemmatizer.reranker.model import NULL_LOGIT
from ...models.lemmatizer.segment_softmax import compute_log_softmax
from ..loop import fit_stage, get_checkpoint_directory
from ..run import Run
from ..settings import check_minimum, check_setting
from .linear_weights import RankingExamples

logger = logging.getLogger(__name__)

RERANKER_STAGE = "reranker"
MONITOR = "reranker_dev_log_likelihood"
EPOCH_STEP_COUNT = 20
VALIDATION_FRACTION = 0.1
MAX_TRAINING_PROBABILITY = (
    0.997  # A token whose gold lemma is more probable has no useful gradient.
)
WEIGHT_INIT_STD = 0.1
STD_OFFSET = 0.1  # Added to each feature's standard deviation, which may be 0.
PADDING_LOGIT = -1e4


@dataclass
class RerankerSettings:
    """Each field is described under `reranker` in conf/model/brnn.yaml."""

    hidden: int
    steps: int
    learning_rate: float
    weight_decay: float

    def __post_init__(self) -> None:
        group, rate = "model.reranker", self.learning_rate
        check_minimum(group, self, ["hidden"], 1)
        check_minimum(group, self, ["steps", "weight_decay"], 0)
        check_setting(f"{group}.learning_rate", rate, rate > 0, "> 0")


class RankingBatch(NamedTuple):
    features: Tensor  # [candidate_count, feature_count], standardized.
    linear_scores: Tensor  # [candidate_count]
    candidate_mask: Tensor  # [token_count, max_candidates]: one true cell per candidate.
    labels: Tensor  # [token_count]. The label max_candidates means that no candidate is correct.


class RerankerDataModule(pl.LightningDataModule):
    """Holds out VALIDATION_FRACTION of the tokens. Each process trains on a shard of the rest."""

    def __init__(self, examples: RankingExamples, seed: int) -> None:
        super().__init__()
        self.examples, counts = examples, examples.candidate_counts
        self.token_starts = np.cumsum(counts) - counts
        self.feature_means = torch.from_numpy(examples.features.mean(0))
        self.feature_stds = torch.from_numpy(examples.features.std(0) + STD_OFFSET)
        order = np.random.default_rng(seed).permutation(len(counts))
        self.dev_tokens, train_tokens = np.split(order, [ceil(VALIDATION_FRACTION * len(order))])
        probabilities = np.exp(compute_log_softmax(examples.linear_scores, counts, NULL_LOGIT))
        gold_probabilities = np.add.reduceat(probabilities * examples.is_correct, self.token_starts)
        self.train_tokens = train_tokens[
            gold_probabilities[train_tokens] < MAX_TRAINING_PROBABILITY
        ]

    def train_dataloader(self) -> DataLoader[RankingBatch]:
        assert self.trainer is not None
        shard = self.train_tokens[self.trainer.global_rank :: self.trainer.world_size]
        return self._build_loader(shard, EPOCH_STEP_COUNT)

    def val_dataloader(self) -> DataLoader[RankingBatch]:
        return self._build_loader(self.dev_tokens, 1)

    def _build_loader(self, token_indices: Indices, repeat_count: int) -> DataLoader[RankingBatch]:
        examples = self.examples
        columns = np.arange(examples.candidate_counts.max())
        candidate_mask = columns < examples.candidate_counts[token_indices, None]
        rows = (self.token_starts[token_indices, None] + columns)[candidate_mask]
        is_correct = np.zeros_like(candidate_mask)
        is_correct[candidate_mask] = examples.is_correct[rows]
        batch = RankingBatch(
            (torch.from_numpy(examples.features[rows]) - self.feature_means) / self.feature_stds,
            torch.from_numpy(examples.linear_scores[rows]).float(),
            torch.from_numpy(candidate_mask),
            torch.from_numpy(np.where(is_correct.any(1), is_correct.argmax(1), len(columns))),
        )
        batches: Any = [batch] * repeat_count
        return DataLoader(batches, batch_size=None)


class RerankerModule(pl.LightningModule):
    def __init__(
        self, mlp: RerankerMLP, settings: RerankerSettings, upstream_state: list[int]
    ) -> None:
        super().__init__()
        self.mlp, self.settings, self.upstream_state = mlp, settings, upstream_state

    def forward(self, batch: RankingBatch) -> Tensor:
        """Return logits, [token_count, max_candidates + 1]."""
        scores = batch.linear_scores + self.mlp(batch.features)
        logits = scores.new_full(batch.candidate_mask.shape, PADDING_LOGIT)
        return functional.pad(
            logits.masked_scatter(batch.candidate_mask, scores), (0, 1), value=NULL_LOGIT
        )

    def training_step(self, batch: RankingBatch) -> Tensor:
        loss = functional.cross_entropy(self(batch), batch.labels, reduction="sum")
        mean_loss = loss / max(len(batch.labels), 1)
        self.log(
            "reranker_loss", mean_loss, on_step=False, on_epoch=True, prog_bar=True, batch_size=1
        )
        # The weight decay is relative to the sum over all tokens, and DDP averages the gradients.
        return loss * self.trainer.world_size

    def validation_step(self, batch: RankingBatch) -> None:
        logits = self(batch)
        metrics = {
            MONITOR: -functional.cross_entropy(logits, batch.labels),
            "reranker_dev_accuracy": (logits[:, :-1].argmax(1) == batch.labels).float().mean(),
        }
        self.log_dict(metrics, prog_bar=True, batch_size=len(logits), sync_dist=True)

    def configure_optimizers(self) -> torch.optim.Optimizer:
        rate, weight_decay = self.settings.learning_rate, self.settings.weight_decay
        return torch.optim.Adam(self.parameters(), rate, weight_decay=weight_decay)

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["upstream_state"] = self.upstream_state


def train_reranker_mlp(
    run: Run, settings: RerankerSettings, examples: RankingExamples, upstream_state: list[int]
) -> RerankerMLP:
    """Return a layer that takes unstandardized features.

    `upstream_state` identifies the weights of the networks that produced the features. A checkpoint
    of the reranker with another `upstream_state` is obsolete, and is not resumed.
    """
    generator = torch.Generator().manual_seed(run.settings.seed)
    weight = torch.randn(examples.features.shape[1], settings.hidden, generator=generator)
    mlp = RerankerMLP(
        WEIGHT_INIT_STD * weight, torch.zeros(settings.hidden), torch.zeros(settings.hidden)
    )
    data = RerankerDataModule(examples, run.settings.seed)
    limits = replace(
        run.settings.trainer,
        max_epochs=-1,
        max_steps=settings.steps,
        max_time=None,
        gradient_clip_val=0.0,
        precision="32-true",
    )
    last_path = get_checkpoint_directory(run, RERANKER_STAGE) / "last.ckpt"
    can_resume = (
        run.settings.resume
        and last_path.exists()
        and torch.load(last_path, "cpu", weights_only=True)["upstream_state"] == upstream_state
    )
    if run.is_main_process:
        logger.info(f"Training the reranker for {settings.steps:,} steps")
    module = RerankerModule(mlp, settings, upstream_state)
    fit_stage(run, RERANKER_STAGE, limits, module, data, MONITOR, can_resume=can_resume)
    weight = mlp.weight.detach() / data.feature_stds[:, None]
    return RerankerMLP(
        weight, mlp.bias.detach() - data.feature_means @ weight, mlp.output_weight.detach()
    )
