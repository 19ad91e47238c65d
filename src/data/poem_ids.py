"""Making poem ids unique: renaming poems from files of the same name, and merging duplicates."""

import os
from collections import defaultdict
from pathlib import Path
from unicodedata import normalize

from ..errors import MouvanceError
from .cleaning import clean_verses
from .directories import is_sup_volume
from .documents import Poem
from .formats.detection import FORMAT_BY_EXTENSION, Format, get_document_path


def is_named_after_file(poem: Poem) -> bool:
    """Return whether the last component of `poem.id` is the name of `poem.source`."""
    name = poem.id.rpartition("/")[2]
    # The substring test is fast, and avoids constructing a Path for most poems.
    if name not in normalize("NFC", poem.source):
        return False
    return name == normalize("NFC", get_document_path(poem.source).name)


def get_source_format(poem: Poem) -> Format | None:
    """Return the format that the extension of `poem.source` indicates, if any."""
    return FORMAT_BY_EXTENSION.get(poem.source[poem.source.rfind(".") :].lower())


def disambiguate_file_ids(poems: list[Poem]) -> None:
    """Rename, in place, the poems that have the same id because their files have the same stem.

    The new id is the file's path relative to the closest directory that contains all such files.
    """
    poems_by_id_and_path: dict[str, dict[Path, list[Poem]]] = defaultdict(lambda: defaultdict(list))
    for poem in poems:
        if is_named_after_file(poem) and get_source_format(poem) is not Format.TABLE:
            absolute_path = Path(os.path.abspath(poem.source))  # noqa: PTH100
            poems_by_id_and_path[poem.id][absolute_path].append(poem)
    for poems_by_path in poems_by_id_and_path.values():
        if len(poems_by_path) > 1:
            _rename_by_path(poems_by_path)


def _rename_by_path(poems_by_path: dict[Path, list[Poem]]) -> None:
    first_poem, *other_poems = (file_poems[0] for file_poems in poems_by_path.values())
    document_paths = list(map(get_document_path, poems_by_path))
    directories = {path.parent for path in document_paths}
    if len(directories) == 1 and all(_has_same_text(first_poem, poem) for poem in other_poems):
        return  # The files are one poem in several formats.
    common_directory = Path(os.path.commonpath(list(directories)))
    has_unique_stems = len(set(document_paths)) == len(poems_by_path)
    for path, file_poems in poems_by_path.items():
        id_path = get_document_path(path) if has_unique_stems else path
        for poem in file_poems:
            poem.id = normalize("NFC", id_path.relative_to(common_directory).as_posix())


def merge_duplicate_poems(poems: list[Poem]) -> list[Poem]:
    """Return one poem per id, with the metadata of all its copies.

    Copies must have the same text, except that an SKVR `sup_` volume may differ from its original.
    """
    poem_by_id: dict[str, Poem] = {}
    for poem in poems:
        existing_poem = poem_by_id.setdefault(poem.id, poem)
        if existing_poem is poem:
            continue
        may_differ = is_sup_volume(existing_poem.source) != is_sup_volume(poem.source)
        if not may_differ and not _has_same_text(existing_poem, poem):
            raise MouvanceError(
                f"poem {poem.id} has different texts in {existing_poem.source} and {poem.source}; "
                "rename one of the poems or remove one of the inputs"
            )
        preferred_poem, other_poem = sorted((existing_poem, poem), key=_rank_copy)
        if not _is_from_cluster_table(other_poem):
            preferred_poem.metadata = other_poem.metadata | preferred_poem.metadata
        poem_by_id[poem.id] = preferred_poem
    return list(poem_by_id.values())


def _rank_copy(poem: Poem) -> tuple[bool, bool, bool]:
    """Return a sort key that is lowest for the copy most likely to be the original source."""
    return (
        is_sup_volume(poem.source),
        _is_from_cluster_table(poem),
        get_source_format(poem) is Format.TABLE,
    )


def _is_from_cluster_table(poem: Poem) -> bool:
    """Return whether `poem` was read from the output of `mouvance cluster`."""
    return "cluster" in poem.metadata


def _has_same_text(first_poem: Poem, second_poem: Poem) -> bool:
    """Compare the cleaned verses, since two encodings may differ in marks and non-verse lines."""
    return _join_cleaned_verses(first_poem) == _join_cleaned_verses(second_poem)


def _join_cleaned_verses(poem: Poem) -> str:
    return "".join(clean_verses([line.text for line in poem.verses])).replace(" ", "")
