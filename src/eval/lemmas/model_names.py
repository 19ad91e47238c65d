"""Name the evaluated models, and the groups of runs, after the settings that distinguish them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...data.files import shorten_paths
from ...training.records import RECORD_FILE
from ...training.sweeps import (
    SEED,
    RecordedRun,
    add_differing_seeds,
    find_differing_settings,
    format_labels,
)

MAX_LABEL_LENGTH = 60  # With longer labels, runs are named after their directories.
# The settings that a name such as `brnn, chunk 3` already shows.
_ARCHITECTURE_SETTINGS = {"model", "chunk"}


@dataclass
class RunOrigin:
    """The training run of a model. `settings` distinguish its group from the other runs'."""

    run_directory: Path
    seed: int
    group_name: str
    settings: dict[str, Any]


def read_model_run(model_directory: Path) -> RecordedRun | None:
    """Return the run that trained the model, or None if the model is not in a run's directory."""
    model_directory = model_directory.resolve()
    is_in_run = model_directory.name == "model" and (model_directory.parent / RECORD_FILE).is_file()
    return RecordedRun.read(model_directory.parent) if is_in_run else None


def name_models(
    model_directories: Sequence[Path], default_names: Sequence[str]
) -> list[tuple[str, RunOrigin | None]]:
    """Return a distinct name for each model, with its run if it has one.

    A model keeps its element of `default_names`, unless the runs differ in more than that shows.
    """
    runs_by_index = {
        index: run for index, path in enumerate(model_directories) if (run := read_model_run(path))
    }
    runs = list(runs_by_index.values())
    group_settings = find_differing_settings(runs)
    run_settings = add_differing_seeds(group_settings, runs)
    group_labels, run_labels = format_labels(group_settings), format_labels(run_settings)
    if any(len(label) > MAX_LABEL_LENGTH for label in group_labels):
        group_labels, run_labels = _label_by_directory(runs)
    has_unique_defaults = len({default_names[index] for index in runs_by_index}) == len(runs)
    keeps_defaults = has_unique_defaults and all(
        settings.keys() <= _ARCHITECTURE_SETTINGS for settings in run_settings
    )
    names = list(default_names)
    origins: list[RunOrigin | None] = [None] * len(names)
    for position, (index, run) in enumerate(runs_by_index.items()):
        group_name = group_labels[position] or names[index]
        origins[index] = RunOrigin(
            run.directory, run.settings[SEED], group_name, group_settings[position]
        )
        if not keeps_defaults:
            names[index] = run_labels[position] or names[index]
    name_counts = Counter(names)
    return [
        (f"{name} ({directory})" if name_counts[name] > 1 else name, origin)
        for name, directory, origin in zip(
            names, shorten_paths(model_directories), origins, strict=True
        )
    ]


def _label_by_directory(runs: Sequence[RecordedRun]) -> tuple[list[str], list[str]]:
    """Return the label of each run's group, such as `runs 0, 1`, and its own, such as `run 0`."""
    directory_names = shorten_paths(run.directory for run in runs)
    names_by_group: dict[str, list[str]] = {}
    for run, name in zip(runs, directory_names, strict=True):
        names_by_group.setdefault(run.group_key, []).append(name)
    group_labels = [
        f"{'runs' if len(names) > 1 else 'run'} {', '.join(names)}"
        for names in (names_by_group[run.group_key] for run in runs)
    ]
    return group_labels, [f"run {name}" for name in directory_names]
