"""Hyperparameter search with Hydra's Optuna sweeper, which the `tuning` extra installs."""

from collections.abc import Iterator
from contextlib import contextmanager

from hydra.core.config_store import ConfigStore
from hydra.core.hydra_config import HydraConfig
from hydra.core.plugins import Plugins
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf

from ..console import exit_on_user_error
from ..errors import MouvanceError

_SWEEPER_PACKAGE = "hydra_plugins.hydra_optuna_sweeper"
_EMPTY_STUDY_MESSAGES = ("No trials are completed", "Record does not exist")  # By storage class.


def set_sweeper_defaults() -> None:
    """Make `hydra/sweeper=optuna` maximize the score, and continue after a failed trial.

    The plugin's own defaults minimize the score, and end the sweep at the first failure.
    """
    Plugins.instance()  # Plugin discovery registers the defaults that are replaced below.
    try:
        from hydra_plugins.hydra_optuna_sweeper.config import OptunaSweeperConf
    except ModuleNotFoundError:
        return
    sweeper_config = OptunaSweeperConf(direction="maximize", max_failure_rate=1.0, n_jobs=1)
    ConfigStore.instance().store("optuna", sweeper_config, "hydra/sweeper", replace=True)


def is_trial() -> bool:
    """Return whether the Optuna sweeper launched the current Hydra job."""
    hydra_config = HydraConfig.get()
    is_sweep = hydra_config.mode != RunMode.RUN
    return is_sweep and hydra_config.sweeper["_target_"].startswith(_SWEEPER_PACKAGE)


def require_score(score: float | None) -> float:
    """Return `score`. If it is None, exit the sweep, because no other trial would have one."""
    with exit_on_user_error():
        if score is None:
            raise MouvanceError(
                "tuning requires a development score, and this model's card has none; "
                "for fine-tuning, specify data.dev"
            )
    return score


def require_dev_split(config: DictConfig) -> None:
    """Exit the sweep unless its task scores the development text."""
    with exit_on_user_error():
        if (split := OmegaConf.select(config, "task.split")) != "dev":
            raise MouvanceError(f"tuning requires task.split=dev, got {split or 'null'}")


@contextmanager
def convert_study_errors() -> Iterator[None]:
    """Re-raise Optuna's errors at the end of a study with failed trials as MouvanceErrors."""
    try:
        yield
    except ValueError as error:
        if not str(error).startswith(_EMPTY_STUDY_MESSAGES):
            raise
        raise MouvanceError("every trial failed; the messages above give the causes") from error
    except RuntimeError as error:  # The plugin suppresses this only after a successful trial.
        if not str(error).startswith("`Study.stop`"):
            raise
        raise MouvanceError(
            "all trials of the grid have run, but the last one failed, so the sweeper wrote no "
            "optimization_results.yaml; mouvance evaluate output_dir=DIRECTORY compares the others"
        ) from error
