"""The Hydra group `model/optimiser`, and a Lightning module that applies it with a schedule."""

from dataclasses import dataclass, field
from typing import Any

import pytorch_lightning as pl
import torch
from hydra.utils import get_class
from pytorch_lightning.callbacks import Timer, WeightAveraging
from torch import nn

from ..errors import MouvanceError
from .muon import Muon
from .schedules import Schedule
from .settings import AutomaticFloat, check_minimum, check_rates, check_setting

FUSED_OPTIMIZERS = {"adamw": torch.optim.AdamW, "sgd": torch.optim.SGD}
AVERAGING_WARMUP_STEPS = 10
MAX_DECAYED_FACTOR = 0.1


@dataclass
class OptimiserSettings:
    """Each field is described in conf/model/optimiser/muon.yaml."""

    name: str
    learning_rate: AutomaticFloat
    weight_decay: AutomaticFloat
    warmup_steps: int
    label_smoothing: float = 0.0
    average: float = 0.0
    options: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        group, rate = "model.optimiser", self.learning_rate
        is_known = self.name in ("muon", *FUSED_OPTIMIZERS) or "." in self.name
        check_setting(f"{group}.name", self.name, is_known, "muon, adamw, sgd or an import path")
        check_setting(f"{group}.learning_rate", rate, rate is None or rate > 0, "> 0")
        check_minimum(group, self, ["weight_decay", "warmup_steps"], 0)
        check_rates(group, self, ["label_smoothing", "average"])

    def build_optimizer(self, network: nn.Module, precision: str) -> torch.optim.Optimizer:
        options = {"lr": self.learning_rate, "weight_decay": self.weight_decay, **self.options}
        try:
            if self.name == "muon":
                return Muon(network, use_bfloat16=precision == "bf16-mixed", **options)
            if self.name in FUSED_OPTIMIZERS:
                # With loss scaling, a fused optimizer's gradients would be clipped while scaled.
                fused = precision != "16-mixed"
                return FUSED_OPTIMIZERS[self.name](network.parameters(), fused=fused, **options)
            return get_class(self.name)(network.parameters(), **options)
        except (ImportError, TypeError, ValueError) as error:
            raise MouvanceError(
                f"cannot build model.optimiser.name={self.name} with the arguments {options}: "
                f"{str(error).splitlines()[0]}"
            ) from error

    def build_callbacks(self) -> list[pl.Callback]:
        """Return the callback for an exponential moving average of the weights, if it is on."""

        def update_averages(averages: Any, weights: Any, update_count: Any) -> None:
            warmup_decay = (1 + int(update_count)) / (AVERAGING_WARMUP_STEPS + int(update_count))
            torch._foreach_lerp_(averages, weights, 1 - min(self.average, warmup_decay))

        if not self.average:
            return []
        return [WeightAveraging(use_buffers=False, multi_avg_fn=update_averages)]


class ScheduledModule(pl.LightningModule):
    """Optimizes `network` with a linear warmup and then `schedule`. A subclass adds the loss."""

    def __init__(
        self, network: nn.Module, optimiser: OptimiserSettings, schedule: Schedule
    ) -> None:
        super().__init__()
        self.network, self.optimiser_settings, self.schedule = network, optimiser, schedule

    @property
    def has_decayed(self) -> bool:
        """Whether the learning rate has fallen to a small fraction of its setting."""
        group = self.trainer.optimizers[0].param_groups[0]
        return bool(group["lr"] < MAX_DECAYED_FACTOR * self.optimiser_settings.learning_rate)

    def configure_optimizers(self) -> Any:
        optimizer = self.optimiser_settings.build_optimizer(self.network, self.trainer.precision)
        scheduler = torch.optim.lr_scheduler.LambdaLR(optimizer, self._compute_rate_factor)
        return [optimizer], [{"scheduler": scheduler, "interval": "step"}]

    def configure_gradient_clipping(self, *_: Any, **__: Any) -> None:
        # Lightning's implementation rejects every fused optimizer under mixed precision.
        if max_norm := self.trainer.gradient_clip_val:
            nn.utils.clip_grad_norm_(self.parameters(), max_norm, foreach=True)

    def _compute_rate_factor(self, completed_steps: int) -> float:
        step = completed_steps + 1
        warmup_factor = min(1, step / max(self.optimiser_settings.warmup_steps, 1))
        progress = self._measure_progress() if completed_steps else 0.0
        return warmup_factor * self.schedule.compute_factor(step, progress)

    def _measure_progress(self) -> float:
        """Return the completed fraction of training, by the limit on epochs, steps or time."""
        trainer = self.trainer
        batch_count = trainer.fit_loop.epoch_loop.batch_progress.current.ready
        epoch_count = trainer.current_epoch + batch_count / trainer.num_training_batches
        # A limit of -1, which means no limit, gives a negative fraction.
        fractions = [
            0.0,
            epoch_count / (trainer.max_epochs or -1),
            trainer.global_step / trainer.max_steps,
        ]
        # Processes must use the same rate, and their clocks differ, so DDP ignores the time.
        for callback in trainer.callbacks:  # type: ignore[attr-defined]
            if isinstance(callback, Timer) and trainer.world_size == 1:
                elapsed_time = callback.time_elapsed()
                fractions.append(elapsed_time / (elapsed_time + (callback.time_remaining() or 0)))
        return min(max(fractions), 1.0)
