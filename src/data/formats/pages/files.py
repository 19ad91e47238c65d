"""Grouping page files into documents, and reading a document as one poem.

A document is a page file, a METS file with the pages that it lists, or a directory of page files.
"""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from unicodedata import normalize

from ....errors import MouvanceError
from ...documents import Poem
from ...notices import abbreviate_list
from ..detection import (
    ALTO_ROOT_NAME,
    FORMAT_BY_EXTENSION,
    METS_ROOT_NAME,
    PAGE_ROOT_NAMES,
    Format,
    get_document_path,
    is_visible_name,
    read_root_name,
)
from ..xml import parse_xml
from .alto import read_alto_pages
from .layout import Page
from .mets import MetsPage, read_mets_pages
from .page_xml import read_page_xml_pages
from .reading_text import build_lines

_NUMBER = re.compile(r"(\d+)")
# Transkribus exports each format to a subdirectory with one of these names.
_EXPORT_DIRECTORY_NAMES = ("page", "alto", "txt")
_EXPORT_METADATA_ROOT_NAMES = ("trpDocMetadata", "trpDoc")


def read_page_document(path: Path) -> Poem:
    """Read a page file, a METS file or a directory of page files."""
    pages: list[Page] = []
    missing_names = []
    for listed_page in _list_pages(path):
        if not listed_page.paths:
            missing_names.append(listed_page.file_name)
            continue
        file_pages = _read_best_file(listed_page.paths)
        if len(file_pages) == 1 and listed_page.label:
            file_pages[0].label = listed_page.label
        pages += file_pages
    if not pages:
        raise MouvanceError(f"{path} has no ALTO or PAGE page, or its page files are missing")
    copies = _find_alto_copies(pages) if path.is_dir() else {}
    pages = [page for page in pages if page not in copies]
    lines, notices = build_lines(pages)
    if missing_names:
        notices.append(f"skipped pages whose files are missing: {abbreviate_list(missing_names)}")
    if copies:
        notices.append(f"skipped ALTO copies of PAGE files: {abbreviate_list(copies.values())}")
    if len(pages) > 1 and path.is_dir():
        notices.append("read the pages as one text; pass them as files to keep them separate")
    poem_id = normalize("NFC", get_document_path(path).name)
    return Poem(poem_id, lines, str(path), notices=tuple(notices))


def list_page_files(path: Path) -> list[Path]:
    """Return the ALTO and PAGE files of the document at `path`, in page order."""
    return [page_path for page in _list_pages(path) for page_path in page.paths]


def group_page_files(paths: Sequence[Path]) -> tuple[list[Path], list[Path]]:
    """Replace the page files among the `paths` of a corpus with their METS file or directory.

    Return the resulting paths, and the files that are skipped: copies of a page in another format,
    pages that their METS file does not list, and an export's metadata.
    """
    root_names = {path: read_root_name(path) for path in paths if _has_xml_extension(path)}
    source_by_path: dict[Path, Path | None] = {}  # None for a file that is skipped.
    for path, root_name in root_names.items():
        if root_name in _EXPORT_METADATA_ROOT_NAMES:
            source_by_path[path] = None
        elif root_name == METS_ROOT_NAME:
            listed_paths = [item for item in list_page_files(path) if item not in source_by_path]
            source_by_path |= dict.fromkeys([path, *listed_paths], path if listed_paths else None)
    page_paths = [path for path, name in root_names.items() if name in PAGE_ROOT_NAMES]
    # The directories whose pages are read through a METS file, or in another format.
    covered_directories = {path.parent for path in page_paths if path in source_by_path}
    file_counts = Counter(path.parent for path in paths)
    page_counts = Counter(path.parent for path in page_paths)
    directory_by_page: dict[tuple[Path, str], Path] = {}
    for path in sorted(page_paths, key=lambda path: (path not in source_by_path, _is_alto(path))):
        if directory_by_page.setdefault(_get_page_key(path), path.parent) != path.parent:
            covered_directories.add(path.parent)
    for path in page_paths:
        # A single page among files of other formats is a witness like them.
        is_alone = page_counts[path.parent] == 1 < file_counts[path.parent]
        source = path if is_alone else path.parent
        source_by_path.setdefault(path, None if path.parent in covered_directories else source)
    for path in paths:
        if path.suffix.lower() == ".txt" and _get_page_key(path) in directory_by_page:
            source_by_path[path] = None
    sources = dict.fromkeys(source_by_path.get(path, path) for path in paths)
    skipped_paths = [path for path in paths if source_by_path.get(path, path) is None]
    return list(filter(None, sources)), skipped_paths


def _has_xml_extension(path: Path) -> bool:
    return FORMAT_BY_EXTENSION.get(path.suffix.lower()) is Format.XML


def _is_alto(path: Path) -> bool:
    return read_root_name(path) == ALTO_ROOT_NAME


def _get_page_key(path: Path) -> tuple[Path, str]:
    """Return a key that the files of one page in different formats share."""
    is_in_export_directory = path.parent.name.lower() in _EXPORT_DIRECTORY_NAMES
    return path.parent.parent if is_in_export_directory else path.parent, path.stem


def _list_pages(path: Path) -> list[MetsPage]:
    if not path.is_dir():
        is_mets = read_root_name(path) == METS_ROOT_NAME
        return read_mets_pages(path) if is_mets else [MetsPage("", [path], path.name)]
    page_paths = sorted(_list_files(path, PAGE_ROOT_NAMES), key=_get_natural_sort_key)
    pages = {item.stem: MetsPage("", [], item.name) for item in page_paths}
    for page_path in sorted(page_paths, key=_is_alto):  # PAGE has more types than ALTO.
        pages[page_path.stem].paths.append(page_path)
    # The `page` or `alto` subdirectory of an export is ordered by the METS file above it.
    listed_pages = {}
    if path.name.lower() in _EXPORT_DIRECTORY_NAMES:
        for mets_path in _list_files(path.parent, [METS_ROOT_NAME]):
            for label, paths, _ in read_mets_pages(mets_path):
                for stem in {item.stem for item in paths} & pages.keys():
                    listed_pages[stem] = pages.pop(stem)._replace(label=label)
    return [*listed_pages.values(), *pages.values()]


def _list_files(directory: Path, root_names: Sequence[str]) -> list[Path]:
    return [
        path
        for path in directory.iterdir()
        if is_visible_name(path.name) and _has_xml_extension(path)
        if read_root_name(path) in root_names
    ]


def _get_natural_sort_key(path: Path) -> tuple[list[str | int], str]:
    """Return a key by which f2r sorts before f2v, and both before f10r."""
    parts = _NUMBER.split(path.stem.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], path.name


def _read_best_file(paths: Sequence[Path]) -> list[Page]:
    """Read the first of a page's files that has text."""
    pages = []
    for path in paths:
        root = parse_xml(path)
        is_alto = root.tag.endswith(ALTO_ROOT_NAME)
        pages = read_alto_pages(root, path) if is_alto else read_page_xml_pages(root, path)
        if any(line.text for page in pages for line in page.lines):
            break
    return pages


def _find_alto_copies(pages: list[Page]) -> dict[Page, str]:
    """Map each ALTO page that has the image or the letters of a PAGE page to its file's name."""
    if len({page.is_alto for page in pages}) == 1:
        return {}
    keys_by_page = {}
    for page in pages:
        letters = sorted(filter(str.isalpha, "".join(line.text for line in page.lines)))
        keys_by_page[page] = {page.image_name, "".join(letters)} - {""} if letters else set()
    page_xml_keys = {key for page in pages if not page.is_alto for key in keys_by_page[page]}
    return {
        page: page.path.name
        for page in pages
        if page.is_alto and keys_by_page[page] & page_xml_keys
    }
