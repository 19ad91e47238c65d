"""The Lightning training loop that every network shares: devices, logs, checkpoints, resuming."""

import logging
import os
import re
import tempfile
import warnings
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any

import pytorch_lightning as pl
import torch
from lightning_fabric.plugins.environments import (  # type: ignore[attr-defined]
    ClusterEnvironment,
    LightningEnvironment,
    SLURMEnvironment,
)
from pytorch_lightning.callbacks import ModelCheckpoint, RichProgressBar
from pytorch_lightning.loggers import CSVLogger, WandbLogger
from pytorch_lightning.plugins import TorchCheckpointIO

from ..console import console
from ..data.files import replace_atomically
from ..kernels.device import choose_device, has_cpu_bfloat16
from ..memory import raise_malloc_thresholds
from . import slurm
from .callbacks import (
    LogEpochMetrics,
    RestoreSigtermHandler,
    ResumableEarlyStopping,
    ResumeAtNextEpoch,
    StopOnDivergence,
    ValidateAtLastStep,
)
from .curves import CURVES_FILE, plot_curves
from .optimization import ScheduledModule
from .records import FORMAT_VERSION, RECORD_FILE
from .run import Run
from .settings import check_minimum, check_setting

logger = logging.getLogger(__name__)

PRECISIONS = ("auto", "32-true", "bf16-mixed", "16-mixed")
ACCELERATORS = ("auto", "cpu", "cuda")
_POSITIVE_DURATION = re.compile(r"(?=.*[1-9])\d+(:\d+){3}")
_RUN_FILES = [RECORD_FILE, "model", "checkpoints", "logs", CURVES_FILE]
_RUN_FILES += ["metrics.json", "report.html", "predictions", "plots", "tables"]
_IRRELEVANT_WARNINGS = (
    "does not have many workers|log_every_n_steps|exists and is not empty|LeafSpec|`srun`"
)


@dataclass
class TrainerSettings:
    """Each field is described in conf/trainer/default.yaml."""

    max_epochs: int
    max_steps: int
    max_time: str | None
    patience: int | None
    keep_best: bool | None
    gradient_clip_val: float
    accelerator: str
    devices: int
    num_nodes: int
    precision: str

    def __post_init__(self) -> None:
        is_duration = self.max_time is None or bool(_POSITIVE_DURATION.fullmatch(self.max_time))
        check_setting("trainer.max_time", self.max_time, is_duration, "a positive DD:HH:MM:SS")
        for name, choices in {"precision": PRECISIONS, "accelerator": ACCELERATORS}.items():
            value = getattr(self, name)
            check_setting(
                f"trainer.{name}", value, value in choices, f"one of {', '.join(choices)}"
            )
        for name, limit in {"max_epochs": self.max_epochs, "max_steps": self.max_steps}.items():
            check_setting(
                f"trainer.{name}", limit, limit > 0 or limit == -1, ">= 1, or -1 for no limit"
            )
        check_minimum("trainer", self, ["devices", "num_nodes"], 1)
        if self.accelerator == "cuda":
            choose_device("cuda")
        slurm.check_task_count(self.devices, self.num_nodes)

    @property
    def process_count(self) -> int:
        return self.devices * self.num_nodes

    @property
    def time_limit(self) -> timedelta | None:
        if self.max_time is None:
            return None
        days, hours, minutes, seconds = map(int, self.max_time.split(":"))
        return timedelta(days=days, hours=hours, minutes=minutes, seconds=seconds)


def begin(run: Run) -> None:
    """Seed the random generators and write run.json.

    Call it after reading the data and before building the model. The files of an earlier run in
    the same directory are moved to a subdirectory `earlier-*`, unless that run is being resumed.

    Args:
        run: The run that a model's `train` method received.

    Example:
        >>> begin(run)
    """
    pl.seed_everything(run.settings.seed, verbose=False)
    if not run.is_main_process:
        return
    if (run.directory / RECORD_FILE).exists() and not run.settings.resume:
        archive_directory = Path(tempfile.mkdtemp(prefix="earlier-", dir=run.directory))
        for name in _RUN_FILES:
            if (run.directory / name).exists():
                (run.directory / name).rename(archive_directory / name)
        logger.info(f"Moved the earlier run to {archive_directory}")
    # The data settings have absolute paths, so the run can be resumed from any working directory.
    config = run.config | {"data": run.config["data"] | asdict(run.settings.data)}
    record: dict[str, Any] = {
        "identifier": run.identifier,
        "command": run.command,
        "config": config,
    }
    record["is_trial"] = run.is_trial
    run.write_json(RECORD_FILE, {"format_version": FORMAT_VERSION, **record})


def fit(
    run: Run,
    module: pl.LightningModule,
    data: pl.LightningDataModule,
    monitor: str,
    callbacks: Sequence[pl.Callback] = (),
) -> pl.Trainer:
    """Train a Lightning module with the run's `trainer` settings, and plot its curves.

    Afterwards the module is on the CPU, with the weights that `trainer.keep_best` selects.

    Args:
        run: The run that a model's `train` method received.
        module: The module to train.
        data: The training and validation batches. With DDP, each process must get its own shard.
        monitor: The logged metric to maximize, for checkpoints and early stopping.
        callbacks: Additional Lightning callbacks.

    Returns:
        The trainer, after fitting.

    Raises:
        MouvanceError: If the weights diverge.

    Example:
        >>> trainer = fit(run, module, data, monitor="dev_accuracy")
    """
    trainer = fit_stage(run, "", run.settings.trainer, module, data, monitor, callbacks)
    if run.is_main_process:
        plot_curves(run.directory)
    return trainer


def fit_stage(
    run: Run,
    stage: str,
    settings: TrainerSettings,
    module: pl.LightningModule,
    data: pl.LightningDataModule,
    monitor: str,
    callbacks: Sequence[pl.Callback] = (),
    *,
    can_resume: bool = True,
) -> pl.Trainer:
    """Train one of a run's networks, with checkpoints and logs in the subdirectory `stage`.

    Every DDP process must call this for each stage, and gets the selected weights.
    """
    _silence_lightning()
    raise_malloc_thresholds()
    directory = get_checkpoint_directory(run, stage)
    uses_cuda = choose_device(settings.accelerator) == "cuda"
    precision = settings.precision
    patience = settings.patience
    trainer = pl.Trainer(
        accelerator="cuda" if uses_cuda else "cpu",
        devices=settings.devices,
        num_nodes=settings.num_nodes,
        strategy="ddp" if settings.process_count > 1 else "auto",
        precision=_select_precision(uses_cuda, module) if precision == "auto" else precision,  # type: ignore[arg-type]
        deterministic="warn" if uses_cuda else None,
        max_epochs=settings.max_epochs,
        max_steps=settings.max_steps,
        max_time=settings.time_limit,
        gradient_clip_val=settings.gradient_clip_val,
        logger=[
            CSVLogger(run.directory, name=str(Path("logs", stage))),
            WandbLogger(experiment=run.tracker),
        ],
        callbacks=[
            StopOnDivergence(stage),
            *callbacks,
            ValidateAtLastStep(),
            ResumeAtNextEpoch(),
            RestoreSigtermHandler(run.launchers),
            *([ResumableEarlyStopping(monitor, patience=patience, mode="max")] if patience else []),
            RichProgressBar(console_kwargs={"stderr": True})
            if console.is_terminal
            else LogEpochMetrics(),
            ModelCheckpoint(directory, "best", monitor, mode="max", enable_version_counter=False),
            ModelCheckpoint(directory, "last", enable_version_counter=False),
        ],
        plugins=[_AtomicCheckpointIO(), *select_cluster_environment()],
        enable_progress_bar=console.is_terminal,
        enable_model_summary=False,
        num_sanity_val_steps=0,
        reload_dataloaders_every_n_epochs=1,
        use_distributed_sampler=False,
        default_root_dir=directory,  # Under Slurm, Lightning resumes any hpc_ckpt_* found here.
    )
    if trainer.strategy.launcher:
        run.launchers.append(trainer.strategy.launcher)
    last_path = directory / "last.ckpt"
    resume_path = last_path if can_resume and run.settings.resume and last_path.exists() else None
    trainer.fit(module, datamodule=data, ckpt_path=resume_path, weights_only=True)
    weights = None
    if trainer.is_global_zero:
        keeps_best = settings.keep_best
        if keeps_best is None:  # After a decay, a better earlier score is mostly noise.
            keeps_best = not (isinstance(module, ScheduledModule) and module.has_decayed)
        selected_path = directory / "best.ckpt" if keeps_best else last_path
        checkpoint = torch.load(selected_path, "cpu", weights_only=True)
        module.on_load_checkpoint(checkpoint)
        weights = checkpoint["state_dict"]
    module.load_state_dict(trainer.strategy.broadcast(weights))  # type: ignore[arg-type]
    return trainer


def get_checkpoint_directory(run: Run, stage: str) -> Path:
    return run.directory / "checkpoints" / stage


def select_cluster_environment() -> list[ClusterEnvironment]:
    """By default Lightning assumes that srun started every Slurm job, and requeues it itself."""
    if slurm.get_task_count() > 1:
        return [SLURMEnvironment(auto_requeue=False)]
    return [LightningEnvironment()] if slurm.is_slurm_job() and "RANK" not in os.environ else []


class _AtomicCheckpointIO(TorchCheckpointIO):
    def save_checkpoint(
        self, checkpoint: dict[str, Any], path: Any, storage_options: Any = None
    ) -> None:
        with replace_atomically(path, is_internal=True) as temporary_path:
            torch.save(checkpoint, temporary_path)


def _select_precision(uses_cuda: bool, module: pl.LightningModule) -> str:
    if not uses_cuda:
        return "bf16-mixed" if has_cpu_bfloat16() else "32-true"
    # cuDNN may run an LSTM in float16 whatever autocast requests, and float16 needs loss scaling.
    is_recurrent = any(isinstance(submodule, torch.nn.RNNBase) for submodule in module.modules())
    has_bfloat16 = torch.cuda.is_bf16_supported(including_emulation=False)
    return "bf16-mixed" if has_bfloat16 and not is_recurrent else "16-mixed"


def _silence_lightning() -> None:
    for name in ("pytorch_lightning", "lightning_fabric"):
        logging.getLogger(name).setLevel(logging.WARNING)
    warnings.filterwarnings("ignore", f".*({_IRRELEVANT_WARNINGS})")
