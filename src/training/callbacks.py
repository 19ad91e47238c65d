"""The Lightning callbacks of the shared training loop."""

import logging
import signal
import threading
from typing import Any

import pytorch_lightning as pl
import torch
from pytorch_lightning.callbacks import EarlyStopping

from ..errors import MouvanceError

logger = logging.getLogger(__name__)

MAX_WEIGHT = 65_504  # The largest float16. The weights of a converging model stay below 100.
DIVERGENCE_CHECK_INTERVAL = 25  # In steps.


class StopOnDivergence(pl.Callback):
    """Checks the weights instead of the loss, which under loss scaling may be infinite."""

    def __init__(self, stage: str) -> None:
        self.component = f"the {stage}" if stage else "the network"

    def on_train_batch_end(self, trainer: pl.Trainer, module: pl.LightningModule, *_: Any) -> None:
        if trainer.global_step % DIVERGENCE_CHECK_INTERVAL == 0:
            self.on_validation_start(trainer, module)

    def on_validation_start(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        weights = [parameter.detach() for parameter in pl_module.parameters() if parameter.numel()]
        largest_weight = torch.nn.utils.get_total_norm(weights, torch.inf)
        if not largest_weight < MAX_WEIGHT:
            raise MouvanceError(
                f"{self.component} diverged by step {trainer.global_step}, with a weight of "
                f"{largest_weight:.3g}, so no model was saved; lower its learning rate"
            )


class ResumableEarlyStopping(EarlyStopping):
    """A run that stopped early stays stopped on resuming, unless `patience` has been raised."""

    @property
    def state_key(self) -> str:
        return EarlyStopping(self.monitor, mode=self.mode).state_key

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        super().load_state_dict(state_dict | {"patience": self.patience})

    def on_train_start(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        trainer.should_stop = self.wait_count >= self.patience


class ResumeAtNextEpoch(pl.Callback):
    """Marks a checkpoint's epoch as complete, because checkpoints are saved only at its end.

    With `max_steps`, Lightning would resume inside that epoch and end it again without validation.
    """

    def on_load_checkpoint(self, trainer: pl.Trainer, _: Any, checkpoint: dict[str, Any]) -> None:
        for counters in checkpoint["loops"]["fit_loop"]["epoch_progress"].values():
            counters["completed"] = counters["processed"]

    def on_train_start(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        trainer.fit_loop.epoch_loop.restarting = False


class RestoreSigtermHandler(pl.Callback):
    """Lightning installs its own handler, which would exit with status 0."""

    def __init__(self, launchers: list[Any]) -> None:
        self.handler, self.launchers = signal.getsignal(signal.SIGTERM), launchers

    def on_train_start(self, *_: Any) -> None:
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, self.handler)

    def on_exception(self, trainer: pl.Trainer, _: Any, exception: BaseException) -> None:
        if isinstance(exception, SystemExit):
            for launcher in self.launchers:
                launcher.kill(signal.SIGTERM)  # Stops the DDP processes that it started.


class ValidateAtLastStep(pl.Callback):
    """Lightning validates after `should_stop` is set, but not on reaching `max_steps`."""

    def on_train_batch_end(self, trainer: pl.Trainer, *_: Any) -> None:
        if trainer.global_step == trainer.max_steps:
            trainer.should_stop = True


class LogEpochMetrics(pl.Callback):
    """Logs one line per epoch, for output on which a progress bar cannot be redrawn."""

    def on_train_epoch_end(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        metrics = (f"{name} {value:.4f}" for name, value in trainer.progress_bar_metrics.items())
        line = (
            f"Epoch {trainer.current_epoch + 1}, step {trainer.global_step}: {', '.join(metrics)}"
        )
        if trainer.is_global_zero:
            logger.info(line)
