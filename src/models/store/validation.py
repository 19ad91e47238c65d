"""Checking that a stored model has exactly the keys that the code expects."""

from collections.abc import Collection
from pathlib import Path

from ...errors import MouvanceError


def check_stored_keys(
    model_directory: Path, key_type: str, keys: Collection[str], expected_keys: Collection[str]
) -> None:
    """Raise MouvanceError if `keys` lacks one of `expected_keys` or contains any other key.

    Ignoring an unknown key, or using a default for a missing one, would silently change the
    model's predictions. `key_type` names the keys in the message, such as `tensor` or `setting`.
    """
    problems = [f"{key_type} {key!r} is missing" for key in expected_keys if key not in keys]
    problems += [f"{key_type} {key!r} is unknown" for key in keys if key not in expected_keys]
    if problems:
        raise MouvanceError(f"cannot load the model in {model_directory}: {'; '.join(problems)}")
