"""Reading a corpus of poems from files, directories and in-memory data."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any
from unicodedata import normalize

from ..console import track_progress
from ..errors import MouvanceError
from ..memory import disable_gc
from .cleaning import to_strings
from .directories import drop_duplicate_volumes, find_source_files, log_skipped_files
from .documents import VERSE, Poem
from .files import StrPath, spool_input
from .formats.detection import Format, get_document_path
from .formats.reading import NoPoemsError, read_poem_file
from .formats.verse_tables import parse_records
from .notices import log_notices
from .poem_ids import (
    disambiguate_file_ids,
    get_source_format,
    is_named_after_file,
    merge_duplicate_poems,
)

# One or more paths, or in-memory data: a DataFrame, records, poems, or a dict or Series that maps
# poem ids to texts.
type Inputs = StrPath | Iterable[Any]

IN_MEMORY_SOURCE = "the data given"  # The `Poem.source` of in-memory data.
_READER_THREAD_COUNT = 2


def read_poems(inputs: Inputs, encoding: str = "utf-8", *, allow_prose: bool = False) -> list[Poem]:
    """Read poems from files and directories in any supported format, or from in-memory data.

    Args:
        inputs: One or more paths, where "-" is standard input; or a DataFrame or records with
            `poem_id` and `text`; or poems; or a dict or Series that maps poem ids to texts.
        encoding: The encoding of text files that have no byte-order mark.
        allow_prose: Whether to accept an input that has prose but no verse.

    Returns:
        The poems in input order. A poem that occurs more than once is returned once.

    Raises:
        MouvanceError: If an input cannot be read or has no verse, or if two poems have the same
            id and different texts.

    Example:
        >>> read_poems([{"poem_id": "a", "text": "Savu saarella palaa"}])[0].verses[0].text
        'Savu saarella palaa'
    """
    entries = _to_entry_list(inputs)
    paths = get_input_paths(entries)
    with disable_gc():
        if len(paths) < len(entries):
            poems = _convert_in_memory_entries(entries)
            _check_has_text(poems, IN_MEMORY_SOURCE, allow_prose=allow_prose)
            return merge_duplicate_poems(poems)
        paths = drop_duplicate_volumes(paths)
        poems = []
        poem_lists = _read_concurrently(partial(_read_input, encoding=encoding), paths)
        for path, input_poems in zip(paths, poem_lists, strict=True):
            poems += input_poems
            try:
                _check_has_text(input_poems, path, allow_prose=allow_prose)
            except MouvanceError:
                log_notices(input_poems)  # What was skipped may explain the error.
                raise
        log_notices(poems)
        disambiguate_file_ids(poems)
        return merge_duplicate_poems(poems)


def to_poems(inputs: Inputs) -> list[Poem]:
    """Return `inputs` as a list if they are poems, and otherwise read them with `read_poems`."""
    entries = _to_entry_list(inputs)
    return entries if all(isinstance(entry, Poem) for entry in entries) else read_poems(entries)


def get_input_paths(inputs: Inputs) -> list[Path]:
    """Return the entries of `inputs` that are paths."""
    return [Path(entry) for entry in _to_entry_list(inputs) if isinstance(entry, str | os.PathLike)]


def _to_entry_list(inputs: Any) -> list[Any]:
    """Convert any value of `Inputs` to a list of paths, poems or records."""
    if isinstance(inputs, str | os.PathLike | Poem):
        return [inputs]
    if hasattr(inputs, "columns"):  # A DataFrame.
        return (inputs.reset_index() if any(inputs.index.names) else inputs).to_dict("records")
    if hasattr(inputs, "items"):  # A dict or a Series.
        return [{"poem_id": poem_id, "text": _join_lines(text)} for poem_id, text in inputs.items()]
    return list(inputs)


def _join_lines(text: Any) -> Any:
    """Join `text` with newlines if it is an iterable of lines, and otherwise return it as is."""
    is_line_iterable = isinstance(text, Iterable) and not isinstance(text, str)
    return "\n".join(to_strings(text)) if is_line_iterable else text


def _convert_in_memory_entries(entries: list[Any]) -> list[Poem]:
    if all(isinstance(entry, Poem) for entry in entries):
        return entries
    if not all(isinstance(entry, Mapping) for entry in entries):
        type_names = ", ".join(sorted({type(entry).__name__ for entry in entries}))
        raise MouvanceError(
            "inputs must be all paths, all poems, or all records with poem_id and text, "
            f"got {type_names}"
        )
    return parse_records(enumerate(entries, 1), IN_MEMORY_SOURCE)


def _check_has_text(poems: list[Poem], source: StrPath, allow_prose: bool) -> None:
    lines = (line for poem in poems for line in poem.reading_lines if line.text)
    if any(allow_prose or line.kind == VERSE for line in lines):
        return
    message = f"{source} contains no verse"
    if line_kinds := sorted({line.kind for poem in poems for line in poem.lines if line.text}):
        message += f", only lines of kind {', '.join(line_kinds)}"
    raise MouvanceError(message)


def _read_concurrently(
    read_path: Callable[[Path], list[Poem]], paths: list[Path]
) -> Iterator[list[Poem]]:
    """Yield `read_path(path)` for each of `paths`, in order.

    lxml releases the GIL while it parses a file, so a second thread can meanwhile build the lines
    of another file.
    """
    if len(paths) < 2:
        yield from map(read_path, paths)
        return
    with ThreadPoolExecutor(_READER_THREAD_COUNT) as executor:
        yield from executor.map(read_path, paths)


def _read_input(path: Path, encoding: str) -> list[Poem]:
    if path.is_dir():
        return _read_directory(path, encoding)
    with spool_input(path) as (readable_path, source_name):
        poems = read_poem_file(readable_path, encoding)
    for poem in poems:
        poem.source = source_name
    return poems


def _read_directory(directory: Path, encoding: str) -> list[Poem]:
    def read_path(path: Path) -> list[Poem]:
        try:
            return read_poem_file(path, encoding)
        except NoPoemsError:
            return []

    paths = drop_duplicate_volumes(find_source_files(directory, encoding))
    poems: list[Poem] = []
    empty_paths = []
    poem_lists = _read_concurrently(read_path, paths)
    for path, file_poems in zip(track_progress(paths, "Reading"), poem_lists, strict=True):
        if not any(poem.lines for poem in file_poems):
            empty_paths.append(path)
            continue
        if is_named_after_file(file_poems[0]):
            relative_path = get_document_path(path).relative_to(get_document_path(directory))
            file_poems[0].id = normalize("NFC", "/".join(relative_path.parts)) or file_poems[0].id
        poems += file_poems
    log_skipped_files(directory, "files that contain no poems", empty_paths)
    if not poems:
        raise MouvanceError(
            f"{directory} contains no poems; expected SKVR XML, TEI, ALTO, PAGE, .txt or .docx "
            "files, or a table with the columns poem_id and text"
        )
    return _drop_lemmatized_copies(directory, poems)


def _drop_lemmatized_copies(directory: Path, poems: list[Poem]) -> list[Poem]:
    """Remove the poems of TEI files that `mouvance lemmatize` wrote from another of the files.

    Such a copy has the same reading text as its original, and more `lemma` attributes.
    """
    paths_by_text = defaultdict(list)
    for poem in poems:
        if is_named_after_file(poem) and get_source_format(poem) is Format.XML:
            paths_by_text[tuple(line.text for line in poem.lines)].append(Path(poem.source))
    copy_paths: list[Path] = []
    for paths in paths_by_text.values():
        if len(paths) > 1:
            lemma_counts = {path: path.read_bytes().count(b" lemma=") for path in paths}
            copy_paths += (
                path for path in paths if lemma_counts[path] > min(lemma_counts.values())
            )
    log_skipped_files(directory, "lemmatized copies of other files", copy_paths)
    copy_sources = set(map(str, copy_paths))
    return [poem for poem in poems if poem.source not in copy_sources]
