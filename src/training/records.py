"""A run's record, run.json: its identifier, its command and its config; and its score."""

import json
import re
from pathlib import Path
from statistics import fmean
from typing import Any

from ..errors import MouvanceError
from ..models.store.directory import CONFIG_FILE, read_config

RECORD_FILE = "run.json"
FORMAT_VERSION = 3
# The names, on a model's card, of the accuracy on lemmas and of those in the other layers.
LAYER_ACCURACY = re.compile(r"development accuracy(, \w+)? \(%\)")


def read_record(directory: Path) -> dict[str, Any]:
    """Return the record of the run in `directory`, migrated to the current format."""
    try:
        record = json.loads((directory / RECORD_FILE).read_bytes())
    except (OSError, ValueError) as error:
        raise MouvanceError(
            f"{directory} has no readable {RECORD_FILE}, so there is no run to resume or read; "
            "specify the directory of an earlier run"
        ) from error
    record = record if isinstance(record, dict) else {}
    version = record.get("format_version", 1)
    if version > FORMAT_VERSION:
        raise MouvanceError(
            f"{directory} is a run of format {version}, and this version reads up to format "
            f"{FORMAT_VERSION}; upgrade mouvance"
        )
    if not isinstance(record.get("config"), dict):
        raise MouvanceError(f"{directory / RECORD_FILE} is not the record of a mouvance run")
    if version < FORMAT_VERSION:
        from .migrations import migrate_config  # It imports PyTorch, which not all tasks need.

        migrate_config(record["config"])
    return record


def read_card_scores(directory: Path) -> dict[str, float]:
    """Return the scores on the card of the run's model, or none if the run has saved no model."""
    return read_config(directory / "model")["card"]["scores"] if has_model(directory) else {}


def read_dev_score(directory: Path) -> float | None:
    """Return the mean accuracy over the layers of the model's card, or else its first score."""
    scores = read_card_scores(directory)
    accuracies = [score for name, score in scores.items() if LAYER_ACCURACY.fullmatch(name)]
    return fmean(accuracies) if accuracies else next(iter(scores.values()), None)


def has_model(directory: Path) -> bool:
    """Return whether the run in `directory` has finished. Its model is saved last, atomically."""
    return (directory / "model" / CONFIG_FILE).is_file()
