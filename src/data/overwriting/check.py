"""The one check of an output path, which every writer and every command applies.

`check_output_path` needs only paths, so it runs before any work. `check_replacement` also sees the
finished output, and decides the one case that is left: a text or table of unknown origin.
"""

import os
import stat
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from ...errors import MouvanceError
from .checksums import compute_checksum, read_recorded_checksum
from .file_kinds import FileKind, identify_file_kind, read_sample

_PROTECTED_KINDS = (
    FileKind.INDEX,
    FileKind.MODEL,
    FileKind.RUN,
    FileKind.REVIEW_SHEET,
    FileKind.CORRECTIONS,
)
_WRITE_PERMISSIONS = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH
_STDIN_DESCRIPTOR, _STDOUT_DESCRIPTOR = 0, 1


def check_output_path(
    output: str | os.PathLike[str] | None,
    inputs: Iterable[str | os.PathLike[str]] = (),
    allowed_kinds: Collection[FileKind] = (),
) -> None:
    """Raise `MouvanceError` unless a file may be written to `output`.

    Args:
        output: The output file. None and "-" are standard output.
        inputs: The files and directories that the output is computed from.
        allowed_kinds: The protected kinds of file that this output is meant to replace.
    """
    input_paths = [Path(input_path) for input_path in inputs if os.fspath(input_path) != "-"]
    if output is None or os.fspath(output) == "-":
        for input_path in input_paths:
            if _is_open_as(input_path, _STDOUT_DESCRIPTOR):
                raise MouvanceError(f"standard output is redirected to the input {input_path}")
        return
    path = Path(output)
    check_not_directory(output)
    check_writable(path)
    if not path.is_file():
        return
    if any(input_path.exists() and path.samefile(input_path) for input_path in input_paths):
        reject_output(path, "is one of the inputs")
    if _is_open_as(path, _STDIN_DESCRIPTOR):
        reject_output(path, "is one of the inputs, as standard input")
    kind = identify_file_kind(path)
    if kind in allowed_kinds:
        return
    if kind in _PROTECTED_KINDS:
        reject_output(path, f"is {kind.value}")
    recorded_checksum = read_recorded_checksum(path)
    if recorded_checksum and recorded_checksum == compute_checksum(path):
        return
    if recorded_checksum and kind is not FileKind.OTHER:
        reject_output(path, "has been changed since mouvance wrote it")
    if kind is FileKind.DOCUMENT:
        reject_output(path, f"is {kind.value}")


def check_replacement(path: Path, new_path: Path) -> None:
    """Raise `MouvanceError` unless the finished output at `new_path` may replace the file `path`.

    A text or table without a recorded checksum may be an output of an earlier release or of another
    machine. It counts as one if it equals the new output, or if both are tables with one header.
    """
    is_index = identify_file_kind(new_path) is FileKind.INDEX
    check_output_path(path, allowed_kinds=[FileKind.INDEX] if is_index else [])
    kind = identify_file_kind(path)
    if kind not in (FileKind.TABLE, FileKind.TEXT) or read_recorded_checksum(path):
        return
    if kind is FileKind.TABLE and _has_same_header(path, new_path):
        return
    if compute_checksum(path) != compute_checksum(new_path):
        reject_output(path, f"is {kind.value}")


def check_writable(path: Path) -> None:
    """Raise `MouvanceError` if `path` is write-protected, even for root, or cannot be created."""
    if path.exists():
        if not (path.stat().st_mode & _WRITE_PERMISSIONS and os.access(path, os.W_OK)):
            reject_output(path, "is write-protected")
        return
    parent = next(parent for parent in path.resolve().parents if parent.exists())
    if not parent.is_dir():
        raise MouvanceError(f"cannot write {path}: {parent} is not a directory")
    if not os.access(parent, os.W_OK):
        raise MouvanceError(f"cannot write {path}: the directory {parent} is write-protected")


def check_not_directory(output: str | os.PathLike[str]) -> None:
    if Path(output).is_dir() or is_directory_name(output):
        raise MouvanceError(f"{output} is a directory, but the output must be a file")


def is_directory_name(output: str | os.PathLike[str]) -> bool:
    """Return whether `output` ends in a separator, which converting it to a `Path` would drop."""
    return os.fspath(output).endswith(("/", os.sep))


def find_input_directory(path: Path, input_paths: Iterable[Path]) -> Path | None:
    """Return the first of `input_paths` that is a directory and contains `path`, at any depth."""
    # A linked subdirectory belongs to the directory that has the link, too.
    typed_parents = Path(os.path.normpath(path.absolute())).parents
    parents = {*path.resolve().parents, *(parent.resolve() for parent in typed_parents)}
    return next((directory for directory in input_paths if directory.resolve() in parents), None)


def _is_open_as(path: Path, descriptor: int) -> bool:
    with suppress(OSError):
        return path.is_file() and os.path.samestat(path.stat(), os.fstat(descriptor))
    return False


def _has_same_header(path: Path, new_path: Path) -> bool:
    header, new_header = (read_sample(file).splitlines()[:1] for file in (path, new_path))
    # `lemmatize` copies the header of a token table, which all such tables have in common.
    return header == new_header and not header[0].lower().startswith(b"form")


def reject_output(path: Path, reason: str) -> NoReturn:
    raise MouvanceError(
        f"{path} {reason}; refusing to overwrite it. Specify another output, or remove that file."
    )
