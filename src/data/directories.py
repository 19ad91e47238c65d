"""Selecting the source files in a corpus directory, and reporting the files that are skipped."""

import logging
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from .catalogue import CATALOGUE_FILE_NAMES
from .formats.detection import (
    FORMAT_BY_EXTENSION,
    Format,
    has_verse_header,
    is_mouvance_output,
    is_visible_name,
)
from .notices import abbreviate_list
from .overwriting.checksums import compute_checksum, read_recorded_checksum

logger = logging.getLogger(__name__)

MAX_LOGGED_FILE_COUNT = 8
# The stems of documentation files, and of the type index that a clone of SKVR includes.
_AUXILIARY_STEM = re.compile(r"(?i:readme|licen[cs]e)|SOURCE|tyyppiluettelo|viitteet_\d+|themetree")
_SUP_VOLUME_PREFIX = "sup_skvr_"


def find_source_files(
    directory: Path, encoding: str, is_fallback_source: Callable[[Path, str], bool] | None = None
) -> list[Path]:
    """Return the files under `directory` that may contain poems, sorted by depth and then path.

    The pages of one document are represented by their METS file, or else by their directory. If no
    file contains poems, the files for which `is_fallback_source(path, encoding)` holds are used.
    """
    source_paths, unsupported_paths, output_paths = [], [], []
    paths = _walk_directory(directory, set())
    for path in sorted(paths, key=lambda path: (len(path.parts), path)):
        file_format = FORMAT_BY_EXTENSION.get(path.suffix.lower())
        if path.name in CATALOGUE_FILE_NAMES:
            continue
        if file_format is None or _AUXILIARY_STEM.fullmatch(path.stem) or not path.is_file():
            unsupported_paths.append(path)
        elif is_mouvance_output(path, encoding):
            output_paths.append(path)
        elif file_format is Format.TABLE and not has_verse_header(path, encoding):
            unsupported_paths.append(path)
        else:
            source_paths.append(path)
    if generated_paths := _find_generated_texts(source_paths):
        source_paths = [path for path in source_paths if path not in generated_paths]
        output_paths += sorted(generated_paths)
    if not source_paths:
        # CoNLL-U that resembles mouvance's output cannot have been generated from this directory.
        source_paths = [path for path in output_paths if path.suffix.lower() == ".conllu"]
        output_paths = [path for path in output_paths if path not in source_paths]
    if not source_paths and is_fallback_source:
        source_paths = [
            path
            for path in unsupported_paths
            if path.suffix.lower() in FORMAT_BY_EXTENSION and is_fallback_source(path, encoding)
        ]
        unsupported_paths = sorted(set(unsupported_paths) - set(source_paths))
    if any(FORMAT_BY_EXTENSION[path.suffix.lower()] is Format.XML for path in source_paths):
        from .formats.pages.files import group_page_files

        source_paths, redundant_paths = group_page_files(source_paths)
        description = "other formats of the pages, unlisted pages and export metadata"
        log_skipped_files(directory, description, redundant_paths)
    log_skipped_files(directory, "files that are not poems", unsupported_paths)
    log_skipped_files(directory, "mouvance's own output files", output_paths)
    return source_paths


def drop_duplicate_volumes(paths: Sequence[Path]) -> list[Path]:
    """Remove each `sup_skvr_` volume whose `skvr_` counterpart is also in `paths`.

    SKVR publishes each volume twice. The `sup_` copy has richer markup and small text changes.
    """
    volume_names = {path.stem.rstrip(".") for path in paths}
    duplicate_paths = [
        path
        for path in paths
        if is_sup_volume(path.name) and path.stem.removeprefix("sup_").rstrip(".") in volume_names
    ]
    if duplicate_paths:
        directory = duplicate_paths[0].parent
        log_skipped_files(directory, "duplicates of the skvr_ volumes", duplicate_paths)
    return [path for path in paths if path not in duplicate_paths]


def is_sup_volume(source: str) -> bool:
    """Return whether `source` names SKVR's second, `sup_` copy of a volume."""
    return Path(source).name.startswith(_SUP_VOLUME_PREFIX)


def log_skipped_files(directory: Path, description: str, paths: Iterable[Path]) -> None:
    """Log a warning that lists `paths` relative to `directory`, unless there are none."""
    names = [Path(os.path.relpath(path, directory)).as_posix() for path in paths]
    if names:
        file_list = abbreviate_list(names, MAX_LOGGED_FILE_COUNT)
        logger.warning(f"In {directory}, skipped {description}: {file_list}")


def _find_generated_texts(paths: Sequence[Path]) -> set[Path]:
    """Return the plain texts that mouvance wrote, unless all `paths` are such outputs."""
    checksums = {
        path: checksum
        for path in paths
        if FORMAT_BY_EXTENSION[path.suffix.lower()] is Format.TEXT
        and (checksum := read_recorded_checksum(path))
    }
    if len(checksums) == len(paths):
        return set()
    return {path for path, checksum in checksums.items() if checksum == compute_checksum(path)}


def _walk_directory(directory: Path, visited_directories: set[Path]) -> Iterator[Path]:
    """Yield the visible files under `directory`, following each symbolic link at most once."""
    visited_directories.add(directory.resolve())
    for path in sorted(directory.iterdir(), key=lambda path: (path.is_symlink(), path)):
        if not is_visible_name(path.name):
            continue
        if not path.is_dir():
            yield path
        elif path.resolve() not in visited_directories:
            yield from _walk_directory(path, visited_directories)
