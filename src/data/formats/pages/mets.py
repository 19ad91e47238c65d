"""Reading the order and numbers of a document's pages from a METS file."""

import math
from collections import defaultdict
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote

from lxml import etree

from ..detection import ALTO_ROOT_NAME, FORMAT_BY_EXTENSION, PAGE_ROOT_NAMES, Format, read_root_name
from ..xml import parse_xml

_HREF = "{http://www.w3.org/1999/xlink}href"
_GROUND_TRUTH_GROUP = "OCR-D-GT"  # The prefix of the file groups that hold OCR-D's ground truth.


class MetsPage(NamedTuple):
    """A page of the structural map that has at least one XML file."""

    label: str  # The page or folio number, or "".
    paths: list[Path]  # Its ALTO and PAGE files on disk, ground truth first and PAGE before ALTO.
    file_name: str  # The name of its first XML file, for a message if `paths` is empty.


def read_mets_pages(mets_path: Path) -> list[MetsPage]:
    """Return the pages in physical order. Only files under the METS file's directory are used."""
    root = parse_xml(mets_path)
    paths_by_name = defaultdict(list)
    for path in sorted(mets_path.parent.rglob("*")):
        paths_by_name[path.name].append(path)
    files = list(root.iterfind("{*}fileSec//{*}file"))
    index_by_id = {file.get("ID"): index for index, file in enumerate(files)}
    is_ground_truth_by_id = {file.get("ID"): _is_ground_truth(file) for file in files}
    location_by_id = {
        file.get("ID"): PurePosixPath(unquote(location.get(_HREF, "")).replace("\\", "/"))
        for file in files
        for location in file.iterchildren("{*}FLocat", reversed=True)
    }
    pages = []
    for division in _list_page_divisions(root):
        pointers = (element for fptr in division.iterchildren("{*}fptr") for element in fptr.iter())
        file_ids = {pointer.get("FILEID") for pointer in pointers} & location_by_id.keys()
        # A later file holds the result of a later processing step.
        locations = {
            file_id: location_by_id[file_id]
            for file_id in sorted(file_ids, key=index_by_id.__getitem__, reverse=True)
            if FORMAT_BY_EXTENSION.get(location_by_id[file_id].suffix.lower()) is Format.XML
        }
        rank_by_path = {
            path: (not is_ground_truth_by_id[file_id], root_name == ALTO_ROOT_NAME)
            for file_id, location in locations.items()
            for path in _find_local_files(location, paths_by_name[location.name], mets_path.parent)
            if (root_name := read_root_name(path)) in PAGE_ROOT_NAMES
        }
        if locations:
            paths = sorted(rank_by_path, key=rank_by_path.__getitem__)
            file_name = next(iter(locations.values())).name
            pages.append(MetsPage(division.get("ORDERLABEL", ""), paths, file_name))
    return pages


def _is_ground_truth(file: etree._Element) -> bool:
    groups = file.iterancestors("{*}fileGrp")
    return any(group.get("USE", "").startswith(_GROUND_TRUTH_GROUP) for group in groups)


def _list_page_divisions(root: etree._Element) -> list[etree._Element]:
    struct_maps = root.findall("{*}structMap")
    physical_maps = [item for item in struct_maps if item.get("TYPE", "").lower() == "physical"]
    divisions = [
        division
        for struct_map in (physical_maps or struct_maps)[:1]
        for division in struct_map.iter("{*}div")
        if division.find("{*}fptr") is not None and division.find("{*}div/{*}fptr") is None
    ]
    # ORDER counts among siblings, so it orders only the pages of one parent.
    parent_indices: dict[etree._Element | None, int] = {}
    for division in divisions:
        parent_indices.setdefault(division.getparent(), len(parent_indices))

    def get_sort_key(division: etree._Element) -> tuple[int, float]:
        order = division.get("ORDER", "").strip()
        return parent_indices[division.getparent()], int(order) if order.isdecimal() else math.inf

    return sorted(divisions, key=get_sort_key)


def _find_local_files(location: PurePosixPath, paths: list[Path], directory: Path) -> list[Path]:
    """Select, among the `paths` that have its file name, the one that `location` refers to.

    A library's METS file has URLs, so a downloaded page is also recognized by its name alone.
    """
    matching_paths = [
        path
        for path in paths
        if f"/{location}".endswith(f"/{path.relative_to(directory).as_posix()}")
    ]
    if matching_paths:
        return [max(matching_paths, key=lambda path: len(path.parts))]
    return paths if len(paths) == 1 else []
