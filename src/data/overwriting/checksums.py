"""The checksum of each file that mouvance wrote, stored in the user's state directory.

Lemmatized text and most tables cannot be told from a user's own files by their content. A checksum
shows that a file is an earlier output, and whether it has been edited since.
"""

import hashlib
import os
from contextlib import suppress
from pathlib import Path


def compute_checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def record_checksum(path: Path) -> None:
    """Store the checksum of the output at `path`, unless the state directory is read-only."""
    with suppress(OSError):
        record_path = _get_record_path(path)
        record_path.parent.mkdir(0o700, parents=True, exist_ok=True)
        record_path.write_text(compute_checksum(path), "ascii")


def read_recorded_checksum(path: Path) -> str | None:
    """Return the checksum of the last output that was written to `path`, if there is one."""
    try:
        return _get_record_path(path).read_text("ascii", "replace") or None
    except OSError:
        return None


def _get_record_path(path: Path) -> Path:
    from platformdirs import user_state_path

    path_digest = hashlib.sha256(os.fsencode(path.resolve())).hexdigest()
    return user_state_path("mouvance", appauthor=False) / "outputs" / path_digest
