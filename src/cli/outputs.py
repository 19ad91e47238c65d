"""The check of every command's `--output`, and writing one result to several outputs."""

import shutil
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any

from typer.core import TyperCommand

from ..data.files import replace_atomically
from ..data.overwriting.check import (
    check_output_path,
    check_writable,
    find_input_directory,
    is_directory_name,
    reject_output,
)
from ..data.overwriting.checksums import read_recorded_checksum
from ..data.overwriting.file_kinds import FileKind, identify_file_kind
from ..data.tables import get_table_format
from ..errors import MouvanceError
from ..termination import exit_on_termination

# The metavars of an `--output` that is not an ordinary file.
DIRECTORY = "DIRECTORY"
FILE_OR_DIRECTORY = "FILE|DIRECTORY"
INDEX = "INDEX"


class CheckedCommand(TyperCommand):
    """A command whose `--output` is checked against all its other paths before it runs.

    `build_app` gives every command this class.
    """

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        # The values as typed have the trailing slash that their conversion to `Path` drops.
        typed_values = self.make_parser(ctx).parse_args(list(args))[0]
        remaining_arguments = super().parse_args(ctx, args)
        if option := self._find_output_option():
            input_paths = [
                value
                for name, values in ctx.params.items()
                for value in to_value_list(values)
                if name != option.name and isinstance(value, Path)
            ]
            for output in to_value_list(typed_values.get(option.name, "-")):
                _check_output(str(output), option.metavar, input_paths)
        return remaining_arguments

    def invoke(self, ctx: Any) -> Any:
        # Lightning and Uvicorn handle signals themselves, in commands that have no --output.
        with exit_on_termination() if self._find_output_option() else nullcontext():
            return super().invoke(ctx)

    def _find_output_option(self) -> Any:
        return next((option for option in self.params if "--output" in option.opts), None)


def to_value_list(value: Any) -> list[Any]:
    """Return the values of a parameter, whether it is repeatable, single or absent."""
    return list(value) if isinstance(value, list | tuple) else [] if value is None else [value]


def get_output_paths(output: Sequence[Path] | None) -> Sequence[Path | None]:
    """Return the distinct values of `--output`, or [None] for standard output."""
    return list(dict.fromkeys(output)) if output else [None]


def get_table_paths(output: Sequence[Path] | None) -> Sequence[Path | None]:
    """Return `get_output_paths(output)`, after checking that each has the extension of a table."""
    paths = get_output_paths(output)
    for path in paths:
        get_table_format(path)
    return paths


def copy_output(path: Path, other_paths: Sequence[Path]) -> None:
    """Copy the output file at `path` to each of `other_paths`."""
    for other_path in other_paths:
        if other_path.resolve() != path.resolve():
            with replace_atomically(other_path) as temporary_path:
                shutil.copyfile(path, temporary_path)


def _check_output(output: str, metavar: str | None, input_paths: list[Path]) -> None:
    path = Path(output)
    is_directory = path.is_dir() or is_directory_name(output)
    if metavar == DIRECTORY or (metavar == FILE_OR_DIRECTORY and is_directory):
        if path.exists() and not path.is_dir():
            raise MouvanceError(f"{path} is a file, but the output must be a directory")
        check_writable(path)
        return
    check_output_path(output, input_paths, [FileKind.INDEX] if metavar == INDEX else [])
    if output == "-" or not path.is_file():
        return
    if (directory := find_input_directory(path, input_paths)) and _is_corpus_file(path):
        reject_output(path, f"is one of the inputs, as a file in {directory}")
    # Only `lemmatize` writes running text, so other commands need not wait for their result.
    is_text = path.suffix.lower() == ".txt" and identify_file_kind(path) is FileKind.TEXT
    if is_text and metavar != FILE_OR_DIRECTORY and not read_recorded_checksum(path):
        reject_output(path, f"is {FileKind.TEXT.value}")


def _is_corpus_file(path: Path) -> bool:
    """Return whether a file in an input directory is the user's, or would be read as a source."""
    from ..data.formats.detection import FORMAT_BY_EXTENSION, is_mouvance_output
    from ..data.formats.reading import read_poem_file

    if not path.stat().st_size or identify_file_kind(path) in (FileKind.GENERATED, FileKind.INDEX):
        return False
    is_recorded = read_recorded_checksum(path) is not None
    with suppress(MouvanceError):
        if is_mouvance_output(path, "utf-8"):
            return False
        if is_recorded and path.suffix.lower() in FORMAT_BY_EXTENSION:
            return bool(read_poem_file(path, "utf-8"))
    return not is_recorded
