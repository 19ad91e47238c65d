"""Reading text files, and writing files and directories atomically."""

import codecs
import io
import os
import secrets
import shutil
import sys
import tempfile
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from ..errors import MouvanceError
from ..termination import exit_on_termination
from .overwriting.check import (
    check_not_directory,
    check_output_path,
    check_replacement,
    check_writable,
)
from .overwriting.checksums import record_checksum
from .overwriting.file_kinds import FileKind

type StrPath = str | os.PathLike[str]

MAX_LINE_LENGTH = 20_000_000
# Keyed by the first two bytes of each byte-order mark.
_ENCODING_BY_BOM = {
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8[:2]: "utf-8",
}


def is_standard_stream(path: StrPath | None) -> bool:
    return path is None or os.fspath(path) == "-"


def read_lines(path: StrPath, encoding: str = "utf-8", to_nfc: bool = True) -> Iterator[str]:
    """Yield the lines of a text file, without line endings or a byte-order mark.

    A `path` of "-" is standard input. A byte-order mark overrides `encoding`. If `to_nfc`, each
    line is normalized to NFC.
    """
    is_stdin = is_standard_stream(path)
    source_name = "standard input" if is_stdin else path
    try:
        codecs.lookup(encoding)
        with open(0 if is_stdin else path, "rb", closefd=not is_stdin) as binary_file:
            encoding = _ENCODING_BY_BOM.get(binary_file.peek(2)[:2], encoding)
            text_file = io.TextIOWrapper(binary_file, encoding)
            lines = iter(lambda: text_file.readline(MAX_LINE_LENGTH + 1), "")
            for line_number, line in enumerate(lines, 1):
                line = line.rstrip("\n").lstrip("\ufeff")
                if len(line) > MAX_LINE_LENGTH:
                    raise MouvanceError(
                        f"{source_name}, line {line_number}: over the limit of "
                        f"{MAX_LINE_LENGTH:,} characters per line"
                    )
                if "\0" in line:
                    raise _build_encoding_error(source_name, encoding)
                yield unicodedata.normalize("NFC", line) if to_nfc else line
    except UnicodeError as error:
        raise _build_encoding_error(source_name, encoding) from error
    except LookupError as error:
        raise MouvanceError(f"--encoding {encoding} is not a known encoding") from error
    except OSError as error:
        raise MouvanceError(f"{source_name}: {error.strerror}") from error


def _build_encoding_error(source_name: StrPath, encoding: str) -> MouvanceError:
    return MouvanceError(
        f"{source_name} is not valid {encoding} text; "
        "specify its encoding with --encoding, such as --encoding cp1252"
    )


@contextmanager
def spool_input(path: Path) -> Iterator[tuple[Path, str]]:
    """Yield a path at which the input can be read repeatedly, and its name for messages.

    Standard input and named pipes are copied to a temporary file, because format detection has to
    read their content before the reader does.
    """
    is_stdin = is_standard_stream(path)
    if not (is_stdin or path.is_fifo()):
        yield path, str(path)
        return
    source_name = "standard input" if is_stdin else str(path)
    with tempfile.TemporaryDirectory() as temporary_directory:
        spool_path = Path(temporary_directory) / ("stdin" if is_stdin else path.name)
        with (
            spool_path.open("wb") as spool_file,
            open(0 if is_stdin else path, "rb", closefd=not is_stdin) as pipe,
        ):
            shutil.copyfileobj(pipe, spool_file)
        try:
            yield spool_path, source_name
        except MouvanceError as error:
            raise MouvanceError(str(error).replace(str(spool_path), source_name)) from error


@contextmanager
def replace_atomically(path: StrPath, *, is_internal: bool = False) -> Iterator[Path]:
    """Yield a temporary path for a file or directory that replaces `path` if the block succeeds.

    An existing file is replaced only if the output check allows it, unless `is_internal`, which is
    for the files whose names mouvance chooses in a directory of its own, such as a run's.
    """
    if Path(path).exists() and not (Path(path).is_file() or Path(path).is_dir()):
        with _report_write_errors(path):
            yield Path(path)  # A device or pipe, such as /dev/null, is never replaced.
        return
    target_path = Path(path).resolve()
    # On Windows, the file would inherit the private permissions that mkdtemp sets.
    temporary_directory = target_path.parent / f".partial-{secrets.token_hex(6)}"
    temporary_path = temporary_directory / target_path.name
    with exit_on_termination(), _report_write_errors(path):
        check_writable(Path(path))
        if target_path.is_file() and not is_internal:
            check_output_path(path, allowed_kinds=[FileKind.INDEX])  # It may be a new index.
        try:
            temporary_directory.mkdir(parents=True)
            if target_path.exists() and os.name == "posix":
                temporary_directory.chmod(0o700)  # The file being replaced may be private.
            yield temporary_path
            is_user_file = temporary_path.is_file() and not is_internal
            if is_user_file and target_path.is_file():
                check_replacement(Path(path), temporary_path)
            _move_into_place(temporary_path, target_path)
            if is_user_file:
                record_checksum(target_path)
        finally:
            shutil.rmtree(temporary_directory, ignore_errors=True)


def _move_into_place(temporary_path: Path, target_path: Path) -> None:
    if target_path.exists():
        shutil.copymode(target_path, temporary_path)
    if temporary_path.is_dir() and target_path.is_dir():
        # A rename cannot replace a non-empty directory, so move the existing one away first.
        target_path.rename(temporary_path.with_name(f"{target_path.name}.old"))
    temporary_path.replace(target_path)


@contextmanager
def _report_write_errors(path: StrPath) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise MouvanceError(f"cannot write {path}: {error.strerror or error}") from error


@contextmanager
def open_output(
    path: StrPath | None, encoding: str = "utf-8", *, is_internal: bool = False
) -> Iterator[TextIO]:
    """Open a text file with `replace_atomically`. A `path` of None or "-" is standard output."""
    if path is None or is_standard_stream(path) or os.fspath(path) == "/dev/stdout":
        yield sys.stdout
        sys.stdout.flush()  # Raise a full disk's error here; at exit it would only be printed.
        return
    check_not_directory(path)
    with (
        replace_atomically(path, is_internal=is_internal) as temporary_path,
        temporary_path.open("w", encoding=encoding, newline="") as file,
    ):
        yield file


def shorten_paths(paths: Iterable[StrPath]) -> list[str]:
    """Return `paths` in the form for an output, which must not reveal local directories.

    A relative path inside the working directory is kept. Any other path is cut to its file name,
    with as many parent directories as are needed to distinguish it from the rest of `paths`.
    """
    paths = [Path(path) for path in paths]
    absolute_parts = [Path(os.path.normpath(path.absolute())).parts for path in paths]
    suffix_counts = Counter(
        parts[start:] for parts in set(absolute_parts) for start in range(len(parts))
    )
    short_paths = []
    for path, parts in zip(paths, absolute_parts, strict=True):
        if path.anchor or ".." in path.parts:
            suffixes = (parts[start:] for start in range(len(parts) - 1, 0, -1))
            unique_suffixes = (suffix for suffix in suffixes if suffix_counts[suffix] == 1)
            path = Path(*next(unique_suffixes, parts[1:]))
        short_paths.append(path.as_posix())
    return short_paths
