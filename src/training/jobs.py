"""Running a training or evaluation job from a composed Hydra config."""

import os
import secrets
import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hydra import compose, initialize_config_module
from hydra.errors import HydraException, OverrideParseException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from ..data.datasets.corpus_files import find_corpus_files
from ..data.datasets.lemma_corpus import LemmaCorpus
from ..errors import MouvanceError, import_extra
from . import slurm
from .records import RECORD_FILE, read_record
from .run import Run, get_override_key
from .settings import EvaluateSettings, SuiteSettings, TrainSettings, build_settings

_SCHEMA_BY_JOB = {"train": TrainSettings, "evaluate": EvaluateSettings, "suite": SuiteSettings}
_TRAINING_OUTPUTS = ("model", "checkpoints/best.ckpt", "checkpoints/last.ckpt", "curves.png")
# The settings inside a group that identify which of its options was selected.
_GROUP_IDENTITY_KEYS = ("_target_", "name", "encoder.name", "decoder.name", "decay_fraction")


def train(*overrides: str) -> Path:
    """Train a model, as `python train.py OVERRIDES…` does.

    Args:
        *overrides: Hydra overrides, such as "model=ctc" or "data.train=corpus.tsv".

    Returns:
        The directory of the trained model.

    Raises:
        MouvanceError: If a setting or the data is invalid, or training diverges.

    Example:
        >>> model_directory = train("model=brnn", "chunk=3", "trainer.max_epochs=1")
    """
    with convert_hydra_errors():
        set_slurm_run_name(overrides)
        config = _compose_config("train", overrides)
        return run_training(config, overrides, Path(config.output_dir))


def evaluate(*overrides: str) -> dict[str, Any]:
    """Run an evaluation, as `python evaluate.py OVERRIDES…` does.

    Args:
        *overrides: Hydra overrides, such as "task=lemmas" or "task.models=old-french".

    Returns:
        The metrics, which are also written to metrics.json in the output directory.

    Raises:
        MouvanceError: If a setting, the data or a model is invalid.

    Example:
        >>> metrics = evaluate("task=lemmas", "task.models=old-french", "data=geste")
    """
    with convert_hydra_errors():
        config = _compose_config("evaluate", overrides)
        return run_evaluation(config, overrides, Path(config.output_dir))


def run_suite(*overrides: str) -> dict[str, Any]:
    """Train and score a lemmatizer on each of several treebanks, as `mouvance suite` does.

    Args:
        *overrides: The overrides of `train`, and `task.split`, `task.treebanks` or
            `task.directory`.

    Returns:
        The metrics, which are also written to metrics.json in the output directory.

    Raises:
        MouvanceError: If a setting is invalid, or after the other treebanks if one has failed.

    Example:
        >>> metrics = run_suite("task.treebanks=[coptic,gothic]", "task.split=dev", "chunk=1")
    """
    with convert_hydra_errors():
        config = _compose_config("suite", overrides)
        return run_evaluation(config, overrides, Path(config.output_dir), job="suite")


def set_slurm_run_name(overrides: Sequence[str]) -> None:
    """Under Slurm, name the default `output_dir` of conf/train.yaml after the job."""
    if name := slurm.get_run_name(overrides):
        os.environ["MOUVANCE_RUN"] = name


def run_training(
    config: DictConfig, overrides: Sequence[str], directory: Path, is_trial: bool = False
) -> Path:
    record: dict[str, Any] = {}
    if config.resume is True or _is_requeued(overrides, directory):
        record = read_record(directory)
        config = _build_resumed_config(record, config, overrides)
    elif not (directory / RECORD_FILE).exists():
        for name in _TRAINING_OUTPUTS:
            if (directory / name).exists():
                raise MouvanceError(
                    f"output_dir={directory} contains {name} but no {RECORD_FILE}; refusing to "
                    "overwrite it. Use an empty directory."
                )
    with (
        _open_run("train", config, overrides, directory) as run,
        slurm.handle_stop_signals(directory, run.is_main_process),
    ):
        if "chunk" not in config.model:
            run.reject_overrides("chunk", reason="only a lemmatizer reads chunks")
        if config.data.get("dev") or config.data.get("dev_documents"):
            run.reject_overrides(
                "data.dev_fraction", reason="data.dev or data.dev_documents is set"
            )
        run.identifier = record.get("identifier", run.identifier)
        run.command = record.get("command", run.command)
        run.is_trial = record.get("is_trial", is_trial)
        if isinstance(corpus := run.settings.data, LemmaCorpus):
            find_corpus_files(corpus.test)  # Report a wrong path before training.
            run.settings.data = corpus.exclude_test_files()
        run.settings.model.train(run)
    return directory / "model"


def run_evaluation(
    config: DictConfig,
    overrides: Sequence[str],
    directory: Path,
    job: str = "evaluate",
    is_trial: bool = False,
) -> dict[str, Any]:
    with _open_run(job, config, overrides, directory) as run:
        run.is_trial = is_trial
        metrics = run.settings.task.evaluate(run)
        run.write_json("metrics.json", metrics)
        run.tracker.summary.update(metrics)
    return metrics


@contextmanager
def convert_hydra_errors() -> Iterator[None]:
    """Re-raise an error of Hydra or OmegaConf as a one-line MouvanceError."""
    try:
        yield
    except OverrideParseException as error:
        key, _, value = error.override.partition("=")
        raise MouvanceError(
            f"cannot parse the override {error.override}: write KEY=VALUE, and quote a value with "
            f"spaces, accents or punctuation twice, as in \"{key}='{value or 'VALUE'}'\""
        ) from error
    except (HydraException, OmegaConfBaseException) as error:
        message = str(error).partition("Config search path")[0].partition("To append")[0]
        if "hydra/sweeper/optuna" in message:
            import_extra("optuna", "tuning")
            import_extra("hydra_plugins.hydra_optuna_sweeper", "tuning")
        if "Could not override" in message:
            message += "There is no such setting; --help lists them."
        raise MouvanceError(" ".join(message.split())) from error


@contextmanager
def _open_run(
    job: str, config: DictConfig, overrides: Sequence[str], directory: Path
) -> Iterator[Run]:
    settings = build_settings(config, _SCHEMA_BY_JOB[job])
    resolved_config: Any = OmegaConf.to_container(config, resolve=True)
    command = _format_command(job, overrides)
    run = Run(directory, settings, resolved_config, command, job, secrets.token_hex(4), overrides)
    directory.mkdir(parents=True, exist_ok=True)
    has_failed = True
    try:
        yield run
        has_failed = False
    finally:
        run.finish_tracking(has_failed)


def reject_search_overrides(overrides: Sequence[str]) -> None:
    """Reject `search=` outside a sweep, where Hydra would ignore the search space."""
    for override in overrides:
        if get_override_key(override) == "search":
            raise MouvanceError(f"{override} has no effect without -m; add -m to the command line")


def _compose_config(name: str, overrides: Sequence[str]) -> DictConfig:
    reject_search_overrides(overrides)
    with initialize_config_module("mouvance.conf"):
        return compose(name, list(overrides))


def _format_command(job: str, overrides: Sequence[str]) -> str:
    program = ["mouvance", job] if job == "suite" else ["python", f"{job}.py"]
    # A trial's overrides include the values that `search` sampled.
    arguments = [item for item in overrides if not item.startswith(("output_dir=", "search="))]
    return shlex.join([*program, *arguments])


def _is_requeued(overrides: Sequence[str], directory: Path) -> bool:
    """Slurm restarts a pre-empted job with its original command line."""
    if not (slurm.was_requeued() and (directory / RECORD_FILE).exists()):
        return False
    return read_record(directory)["command"] == _format_command("train", overrides)


def _build_resumed_config(
    record: dict[str, Any], new_config: DictConfig, overrides: Sequence[str]
) -> DictConfig:
    """Return the recorded config, with only the `trainer` and `logger` overrides applied."""
    config = DictConfig(record["config"] | {"resume": True})
    original_arguments = shlex.split(record["command"])
    for override in overrides:
        key = get_override_key(override)
        if key.startswith(("trainer.", "logger")):
            OmegaConf.update(config, key, OmegaConf.select(new_config, key))
        elif override not in original_arguments and not _is_unchanged(key, config, new_config):
            raise MouvanceError(
                f"{override} has no effect on a resumed run, in which only trainer.* and logger "
                f"can be changed. The original command was: {record['command']}"
            )
    return config


def _is_unchanged(key: str, old_config: DictConfig, new_config: DictConfig) -> bool:
    """Return whether `key` has the same value in both configs, or as a group the same option."""
    old_value, new_value = OmegaConf.select(old_config, key), OmegaConf.select(new_config, key)
    if isinstance(old_value, DictConfig) and isinstance(new_value, DictConfig):
        return all(
            OmegaConf.select(old_value, name) == OmegaConf.select(new_value, name)
            for name in _GROUP_IDENTITY_KEYS
        )
    return key in ("resume", "output_dir") or (old_value is not None and old_value == new_value)
