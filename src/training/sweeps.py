"""Finding the runs of a sweep, and the settings that distinguish them."""

import json
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import MouvanceError
from .records import RECORD_FILE, read_record
from .run import get_override_key

SEED = "seed"
# These do not affect the trained model, or repeat another setting.
_IGNORED_SETTING = re.compile(
    r"output_dir|resume|logger(\..*)?|model\.chunk|data\.(licence|credit)"
)
_DEFAULT_OPTION = "default"  # Stands for the option of a Hydra group that was not overridden.
_SIGNIFICANT_DIGITS = 3


@dataclass
class RecordedRun:
    """A training run as its run.json describes it.

    Attributes:
        directory: The run's directory.
        command: The command line that repeats the run.
        settings: The value of each setting that affects the model, by its dotted key.
        overrides: The value that the command line gives for each key, as it was typed.
        is_trial: Whether the run is a trial of a hyperparameter search.
    """

    directory: Path
    command: str
    settings: dict[str, Any]
    overrides: dict[str, str]
    is_trial: bool

    @classmethod
    def read(cls, directory: Path) -> RecordedRun:
        record = read_record(directory)
        if "command" not in record or SEED not in record["config"]:
            raise MouvanceError(f"{directory / RECORD_FILE} has no command or no seed")
        overrides = {
            get_override_key(argument): argument.partition("=")[2]
            for argument in shlex.split(record["command"])
            if "=" in argument
        }
        settings = flatten_settings(record["config"])
        return cls(directory, record["command"], settings, overrides, record.get("is_trial", False))

    @property
    def group_key(self) -> str:
        """A string that is equal for exactly those runs that differ at most in their seed."""
        return json.dumps(self.settings | {SEED: None}, sort_keys=True)


def flatten_settings(config: Mapping[str, Any]) -> dict[str, Any]:
    """Return the settings in `config` that affect the model, by their dotted keys."""

    def iterate_leaves(node: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
        for key, value in node.items():
            if isinstance(value, Mapping):
                yield from iterate_leaves(value, f"{prefix}{key}.")
            else:
                yield f"{prefix}{key}", value

    leaves = iterate_leaves(config, "")
    return {key: value for key, value in leaves if not _IGNORED_SETTING.fullmatch(key)}


def find_run_directories(directory: Path) -> list[Path]:
    """Return the directories of all runs at or below `directory`, with 2 sorted before 10.

    The earlier runs that are archived inside a run's directory are not included.
    """
    run_directories = []
    for parent, subdirectory_names, file_names in directory.walk():
        if RECORD_FILE in file_names:
            run_directories.append(parent)
            # A sweep may have been written into the directory of a single run.
            subdirectory_names[:] = filter(str.isdecimal, subdirectory_names)
        subdirectory_names[:] = [name for name in subdirectory_names if not name.startswith(".")]
    return sort_paths_numerically(run_directories)


def sort_paths_numerically(paths: Sequence[Path]) -> list[Path]:
    return sorted(paths, key=lambda path: re.sub(r"\d+", lambda m: m[0].zfill(20), str(path)))


def find_differing_settings(runs: Sequence[RecordedRun]) -> list[dict[str, Any]]:
    """Return, for each run, the settings other than the seed that distinguish its group.

    The keys are those of the users' overrides where these suffice, so `model=ctc` is one setting
    instead of all those that it changes. Runs of different groups always get different values.
    """
    runs_by_group: dict[str, list[RecordedRun]] = {}
    for run in runs:
        runs_by_group.setdefault(run.group_key, []).append(run)
    groups = list(runs_by_group.values())
    setting_keys = dict.fromkeys(key for run in runs for key in run.settings if key != SEED)
    override_keys = dict.fromkeys(
        key
        for run in runs
        for key in run.overrides
        if key != SEED and not _IGNORED_SETTING.fullmatch(key)
    )
    all_columns = {key: [group[0].settings.get(key) for group in groups] for key in setting_keys}
    all_columns = {key: values for key, values in all_columns.items() if _count_rows([values]) > 1}
    columns: dict[str, list[Any]] = {}
    has_implied_differences = not all_columns.keys() <= override_keys.keys()
    for key in override_keys:
        if key in all_columns:
            columns[key] = all_columns[key]
        elif key not in setting_keys and has_implied_differences:  # A Hydra group.
            options = [_get_option(group, key) for group in groups]
            if len(set(options)) > 1:
                columns[key] = options
    # A default may have changed between two runs, or a run may have been resumed with new limits.
    has_group_column = not columns.keys() <= all_columns.keys()
    for key, values in all_columns.items():
        row_count = _count_rows(list(columns.values()))
        if not has_group_column or _count_rows([*columns.values(), values]) > row_count:
            columns[key] = values
    group_indices = {key: index for index, key in enumerate(runs_by_group)}
    return [
        {key: values[group_indices[run.group_key]] for key, values in columns.items()}
        for run in runs
    ]


def format_labels(settings_by_run: Sequence[Mapping[str, Any]]) -> list[str]:
    """Return a label such as `chunk=3 seed=1` for each run.

    Floats are rounded and paths are shortened, unless that would make different labels equal.
    """
    full_labels, short_labels = (
        [
            " ".join(f"{key}={format_value(value, is_short)}" for key, value in settings.items())
            for settings in settings_by_run
        ]
        for is_short in (False, True)
    )
    return short_labels if len(set(short_labels)) == len(set(full_labels)) else full_labels


def add_differing_seeds(
    settings_by_run: Sequence[dict[str, Any]], runs: Sequence[RecordedRun]
) -> list[dict[str, Any]]:
    """Append each run's seed to its settings, unless all runs have the same seed."""
    seeds = [run.settings[SEED] for run in runs]
    return [
        settings | ({SEED: seed} if len(set(seeds)) > 1 else {})
        for settings, seed in zip(settings_by_run, seeds, strict=True)
    ]


def format_value(value: Any, is_short: bool = False) -> str:
    """Format a setting's value as in a Hydra override."""
    match value:
        case float() if is_short:
            return f"{value:.{_SIGNIFICANT_DIGITS}g}"
        case str():
            return Path(value).name if is_short and Path(value).is_absolute() else value
        case [item]:
            return format_value(item, is_short)
        case list():
            return f"[{','.join(format_value(item, is_short) for item in value)}]"
    return json.dumps(value)


def _get_option(group: Sequence[RecordedRun], key: str) -> str:
    return next((run.overrides[key] for run in group if key in run.overrides), _DEFAULT_OPTION)


def _count_rows(columns: Sequence[Sequence[Any]]) -> int:
    """Return the number of distinct rows in a table of JSON values."""
    return len(set(map(json.dumps, zip(*columns, strict=True))))
