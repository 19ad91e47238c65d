"""Resolving the paths in a corpus's settings to files, and selecting each file's reader."""

import logging
import os
import re
from collections.abc import Callable, Sequence
from glob import glob
from pathlib import Path
from textwrap import shorten
from typing import Any

from ...errors import MouvanceError
from ..formats.conllu import read_conllu_words
from ..formats.lemma_tsv import read_lemma_tsv
from ..formats.old_finnish_gold import read_old_finnish_gold
from ..formats.review import is_review_sheet, read_reviewed_sentences
from ..formats.vrt import read_vrt
from ..sentences import Sentence
from .downloads import DATASET_PREFIX, fetch_dataset_files

logger = logging.getLogger(__name__)

READER_BY_EXTENSION: dict[str, Callable[[Path, str], list[Sentence]]] = {
    ".conllu": read_conllu_words,
    ".vrt": read_vrt,
    ".json": read_old_finnish_gold,
    ".tsv": read_lemma_tsv,
    ".csv": read_lemma_tsv,
    ".txt": read_lemma_tsv,
    ".conll": read_lemma_tsv,
    ".xlsx": read_lemma_tsv,
}
# A JSON file in a directory is much more likely to be metadata than the old-Finnish gold standard.
_DIRECTORY_EXTENSIONS = READER_BY_EXTENSION.keys() - {".json"}
# Hidden files, Microsoft Office lock files and documentation.
_IGNORED_FILE_NAME = re.compile(r"\.|~\$|(readme|licen[cs]e|copying|citation|changelog)\b", re.I)
_MAX_FILE_LIST_LENGTH = 200  # In characters, for the warning about skipped files.


def read_corpus_file(path: Path, encoding: str) -> list[Sentence]:
    """Read an annotated file with the reader for its extension, by default as a token table."""
    read_sentences = READER_BY_EXTENSION.get(path.suffix.lower(), read_lemma_tsv)
    if read_sentences is read_lemma_tsv and is_review_sheet(path, encoding):
        read_sentences = read_reviewed_sentences
    return read_sentences(path, encoding)


def to_absolute_sources(sources: Any) -> list[str]:
    """Convert None, a path or a list of paths to a list of absolute paths and dataset patterns."""
    if sources is None:
        return []
    if not isinstance(sources, Sequence) or isinstance(sources, str):
        sources = [sources]
    return [
        source if source.startswith(DATASET_PREFIX) else str(Path(source).expanduser().absolute())
        for source in map(str, sources)
    ]


def find_corpus_files(sources: Sequence[str]) -> list[Path]:
    """Expand `sources`, each a file, a directory, a glob pattern or `dataset:PATTERN`, to files."""
    return [path for source in sources for path in _expand_source(source)]


def _expand_source(source: str) -> list[Path]:
    if source.startswith(DATASET_PREFIX):
        return fetch_dataset_files(source.removeprefix(DATASET_PREFIX))
    path = Path(source)
    if path.is_file():
        return [path]
    # Path.glob does not accept an absolute pattern.
    paths = _list_directory(path) if path.is_dir() else sorted(map(Path, glob(source)))  # noqa: PTH207
    if not paths:
        raise MouvanceError(f"{source}: no such file, or a directory without corpus files")
    return paths


def _list_directory(directory: Path) -> list[Path]:
    """Return the files under `directory` that have a corpus extension, and log the others."""
    corpus_paths: list[Path] = []
    skipped_paths: list[Path] = []
    for parent, subdirectory_names, file_names in os.walk(directory, followlinks=True):
        resolved_parent = Path(parent).resolve()
        # Do not enter hidden directories, or links to an ancestor, which would form a cycle.
        subdirectory_names[:] = [
            name
            for name in subdirectory_names
            if not name.startswith(".")
            and not resolved_parent.is_relative_to((resolved_parent / name).resolve())
        ]
        for file_name in file_names:
            if _IGNORED_FILE_NAME.match(file_name):
                continue
            path = Path(parent, file_name)
            if path.suffix.lower() in _DIRECTORY_EXTENSIONS:
                corpus_paths.append(path)
            else:
                skipped_paths.append(path)
    if skipped_paths:
        file_list = ", ".join(str(path.relative_to(directory)) for path in sorted(skipped_paths))
        logger.warning(
            f"In {directory}, skipped files that are not in a corpus format: "
            f"{shorten(file_list, _MAX_FILE_LIST_LENGTH)}"
        )
    return sorted(corpus_paths)
