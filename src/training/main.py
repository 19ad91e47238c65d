"""The Hydra entry points of `train.py`, `evaluate.py` and `mouvance suite`."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

import hydra
from hydra.core.config_store import ConfigStore
from hydra.core.hydra_config import HydraConfig
from hydra.core.plugins import Plugins
from hydra.types import RunMode
from hydra_plugins.hydra_submitit_launcher.config import SlurmQueueConf
from omegaconf import DictConfig, OmegaConf

from ..console import exit_on_user_error
from ..errors import MouvanceError
from . import slurm, tuning
from .jobs import (
    convert_hydra_errors,
    reject_search_overrides,
    run_evaluation,
    run_training,
    set_slurm_run_name,
)
from .records import read_dev_score


def launch_training() -> None:
    """Run the training job, or the sweep, that `sys.argv` configures."""
    set_slurm_run_name(sys.argv[1:])
    _enable_requeue_on_timeout()
    _call_hydra_entry_point(_run_training_job)


def launch_evaluation() -> None:
    """Run the evaluation job, or the sweep, that `sys.argv` configures."""
    _call_hydra_entry_point(_run_evaluation_job)


def launch_suite() -> None:
    """Run the suite of treebanks, or the sweep of suites, that `sys.argv` configures."""
    _enable_requeue_on_timeout()
    _call_hydra_entry_point(_run_suite_job)


def _call_hydra_entry_point(entry_point: Callable[[], None]) -> None:
    os.environ["HYDRA_FULL_ERROR"] = "1"  # Hydra then raises its errors instead of printing them.
    tuning.set_sweeper_defaults()
    with exit_on_user_error(), convert_hydra_errors(), tuning.convert_study_errors():
        entry_point()


@hydra.main("pkg://mouvance.conf", "train")
def _run_training_job(config: DictConfig) -> float | None:
    """Return the development score, which a sweeper maximizes."""
    with _open_job(config) as (overrides, directory):
        is_trial = tuning.is_trial()
        run_training(config, overrides, directory, is_trial)
        score = read_dev_score(directory)
        return tuning.require_score(score) if is_trial else score


@hydra.main("pkg://mouvance.conf", "evaluate")
def _run_evaluation_job(config: DictConfig) -> float | None:
    return _run_task("evaluate", config)


@hydra.main("pkg://mouvance.conf", "suite")
def _run_suite_job(config: DictConfig) -> float | None:
    return _run_task("suite", config)


def _run_task(job: str, config: DictConfig) -> float | None:
    """Return the development score. A score on the test text is never returned to a sweeper."""
    with _open_job(config) as (overrides, directory):
        if is_trial := tuning.is_trial():
            tuning.require_dev_split(config)
        return run_evaluation(config, overrides, directory, job, is_trial).get("dev_score")


@contextmanager
def _open_job(config: DictConfig) -> Iterator[tuple[list[str], Path]]:
    """Yield the overrides and the output directory of the current Hydra job."""
    hydra_config = HydraConfig.get()
    output_directory = Path(hydra_config.runtime.output_dir)
    is_sweep = hydra_config.mode != RunMode.RUN
    try:
        if is_sweep:
            _check_sweep_devices(config)
        # Hydra adds the job's overrides to an error that reaches it, which helps only in a sweep.
        with nullcontext() if is_sweep else exit_on_user_error():
            overrides = list(hydra_config.overrides.task)
            if not is_sweep:
                reject_search_overrides(overrides)
            yield overrides, output_directory
    finally:
        # Hydra creates the directory even if the run never starts. Remove it if it is empty.
        with suppress(OSError):
            output_directory.rmdir()


def _check_sweep_devices(config: DictConfig) -> None:
    """Reject a multi-device sweep unless Slurm launches its processes.

    Lightning would launch each additional process with the command line of the whole sweep.
    """
    device_count = OmegaConf.select(config, "trainer.devices", default=1)
    if device_count != 1 and slurm.get_task_count() == 1:
        raise MouvanceError(
            f"a sweep with trainer.devices={device_count} requires hydra/launcher=submitit_slurm "
            f"and hydra.launcher.tasks_per_node={device_count}"
        )


def _enable_requeue_on_timeout() -> None:
    """Make submitit's launcher requeue timed-out jobs by default, since a requeued run resumes."""
    Plugins.instance()  # Plugin discovery registers the defaults that are replaced below.
    launcher_config = SlurmQueueConf(max_num_timeout=slurm.MAX_TIMEOUT_REQUEUES)
    ConfigStore.instance().store("submitit_slurm", launcher_config, "hydra/launcher", replace=True)


if __name__ == "__main__":
    # Lightning launches its additional processes as `python -m MODULE ARGUMENTS`.
    launch_training()
