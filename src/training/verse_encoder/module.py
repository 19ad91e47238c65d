"""The verse encoder's Lightning module, which defines its loss and its optimizer."""

from typing import Any

import pytorch_lightning as pl
import torch
from torch import Tensor
from torch.nn import functional

from ...models.verse_encoder.network import DECISION_BOUNDARY_COST, LetterNetwork, WordBatch

_WEIGHT_DECAY = 0.05


class EncoderModule(pl.LightningModule):
    """Trains `network` to classify word pairs by their edit cost and to predict word weights."""

    def __init__(
        self, network: LetterNetwork, learning_rate: float, dropout: float, label_noise: float
    ) -> None:
        super().__init__()
        self.network = network
        self.learning_rate = learning_rate
        self.dropout = dropout
        self.label_noise = label_noise

    def training_step(self, batch: WordBatch) -> Tensor:
        edit_costs, weight_logits = self.network(batch, self.dropout)
        label_signs = 2 * batch.is_variant - 1
        log_likelihoods = functional.logsigmoid((DECISION_BOUNDARY_COST - edit_costs) * label_signs)
        # Mined labels are often wrong. The loss -log(noise + (1 - noise) * likelihood) limits the
        # cost of any one of them to -log(noise).
        noise = self.label_noise * batch.is_mined
        loss = -torch.logaddexp(noise.log(), (1 - noise).log() + log_likelihoods).mean()
        if len(weight_logits):
            loss = loss + functional.binary_cross_entropy_with_logits(
                weight_logits, batch.target_weights
            )
        self.log("loss", loss, prog_bar=True, batch_size=len(edit_costs))
        return loss

    def validation_step(self, batch: WordBatch) -> None:
        edit_costs, _ = self.network(batch)
        is_correct = (edit_costs < DECISION_BOUNDARY_COST) == batch.is_variant.bool()
        accuracy = is_correct.float().mean()
        self.log(
            "dev_accuracy", accuracy, prog_bar=True, batch_size=len(edit_costs), sync_dist=True
        )

    def configure_optimizers(self) -> Any:
        """Use AdamW, with a learning rate that decays linearly to 0 at the last step."""
        optimizer = torch.optim.AdamW(
            self.parameters(), self.learning_rate, weight_decay=_WEIGHT_DECAY, fused=True
        )
        step_count = self.trainer.estimated_stepping_batches
        scheduler = torch.optim.lr_scheduler.LambdaLR(
            optimizer, lambda step: max(0, 1 - step / step_count)
        )
        return {
            "optimizer": optimizer,
            "lr_scheduler": {"scheduler": scheduler, "interval": "step"},
        }
