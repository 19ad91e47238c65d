"""Reading a corpus's auxiliary tables: metadata, places, collectors, poem types and map areas."""

import json
import logging
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import MouvanceError
from .files import read_lines
from .formats.table_reading import MissingHeaderError, read_table

logger = logging.getLogger(__name__)

METADATA_FILE_NAMES = ("metadata.csv", "metadata.tsv", "metadata.xlsx")
CATALOGUE_FILE_NAMES = (
    "places.csv",
    "collectors.csv",
    "poem_types.csv",
    "themetree.json",
    "viitteet_180221.txt",
    "areas.geojson",
    "polygon_to_place.csv",
    *METADATA_FILE_NAMES,
)
# The columns that can identify the poem in a metadata table, in order of preference.
_POEM_KEY_COLUMNS = (
    "poem_id",
    "poem id",
    "poem",
    "id",
    "nro",
    "file",
    "filename",
    "file name",
    "file_name",
)
_FALSE_VALUES = ("", "false", "no", "n", "f")
_TYPE_INDEX_COLUMN_COUNT = 4

type Ring = list[tuple[float, float]]  # The (longitude, latitude) vertices of a polygon boundary.


class Place(NamedTuple):
    """A geographic place where poems were collected."""

    name: str
    region: str = ""


class PoemType(NamedTuple):
    """A node in the hierarchy of poem types."""

    name: str
    parent: str | None = None  # The id of the parent type.
    description: str = ""


class TypeLink(NamedTuple):
    """The assignment of a poem to a type."""

    poem_id: str
    type_id: str
    is_minor: bool


class Area(NamedTuple):
    """A named area on the map."""

    name: str
    rings: list[Ring]


class MetadataTable(NamedTuple):
    """A table of poem metadata."""

    name: str  # The file name.
    rows: dict[str, dict[str, str]]  # The non-empty cells by column, keyed by poem id or file name.
    is_explicit: bool  # True if the user specified the file, False if it was found automatically.


@dataclass
class Catalogue:
    """The contents of all auxiliary tables of a corpus. Each dictionary is keyed by id."""

    metadata: list[MetadataTable] = field(default_factory=list)
    places: dict[str, Place] = field(default_factory=dict)
    collectors: dict[str, str] = field(default_factory=dict)
    types: dict[str, PoemType] = field(default_factory=dict)
    type_links: list[TypeLink] = field(default_factory=list)
    areas: dict[str, Area] = field(default_factory=dict)
    area_id_by_place_id: dict[str, str] = field(default_factory=dict)
    files: list[Path] = field(default_factory=list)  # The files that were read.


def find_catalogue_directories(inputs: Iterable[Path]) -> list[Path]:
    """Return the directory of each input, and its sibling `DIRECTORY-map` if that exists."""
    input_directories = [
        path if path.is_dir() else path.parent for path in map(Path.resolve, inputs)
    ]
    map_directories = [path.parent / f"{path.name}-map" for path in input_directories]
    return [path for path in dict.fromkeys(input_directories + map_directories) if path.is_dir()]


def read_catalogue(
    directories: Sequence[Path], encoding: str = "utf-8", metadata_paths: Sequence[Path] = ()
) -> Catalogue:
    """Read the auxiliary tables in `directories`, and the metadata tables at `metadata_paths`.

    If two rows have the same id, the later one overrides the earlier one.
    """
    catalogue = Catalogue()

    def collect_files(file_name: str) -> list[Path]:
        """Return the files called `file_name`, and add them to `catalogue.files`."""
        paths = [path for directory in directories if (path := directory / file_name).is_file()]
        catalogue.files += paths
        return paths

    def read_rows(file_name: str, *required_columns: str) -> Iterator[dict[str, str]]:
        for path in collect_files(file_name):
            try:
                for _, row in read_table(path, required_columns, encoding):
                    yield {column: " ".join(cell.split()) for column, cell in row.items()}
            except MissingHeaderError as error:
                # The user did not specify this file, and an unrelated one may have the same name.
                logger.warning(f"Skipped {error}")
                catalogue.files.remove(path)

    for row in read_rows("places.csv", "id"):
        name = row.get("parish") or row.get("name") or row["id"]
        catalogue.places[row["id"]] = Place(name, row.get("county") or row.get("region", ""))
    for row in read_rows("collectors.csv", "id", "name"):
        catalogue.collectors[row["id"]] = row["name"]
    for path in collect_files("themetree.json"):
        catalogue.types.update(_read_type_tree(path))
    for path in collect_files("viitteet_180221.txt"):
        catalogue.type_links += _read_type_index(path, encoding)
    for row in read_rows("poem_types.csv", "poem_id", "type_id"):
        # Stripping reduces a numeric zero, such as "0" or "0.0", to "".
        is_minor = row.get("type_is_minor", "").lower().strip("0., ") not in _FALSE_VALUES
        if row["type_id"]:
            catalogue.type_links.append(TypeLink(row["poem_id"], row["type_id"], is_minor))
    for path in collect_files("areas.geojson"):
        catalogue.areas.update(_read_areas(path))
    for row in read_rows("polygon_to_place.csv", "polygon_id", "place_id"):
        catalogue.area_id_by_place_id[row["place_id"]] = row["polygon_id"]

    explicit_paths = dict.fromkeys(path.resolve() for path in metadata_paths)
    default_paths = (directory / name for directory in directories for name in METADATA_FILE_NAMES)
    implicit_paths = [
        path for path in default_paths if path.is_file() and path not in explicit_paths
    ]
    for path in [*implicit_paths, *explicit_paths]:
        if table := _read_metadata(path, encoding, is_explicit=path in explicit_paths):
            catalogue.metadata.append(table)
            catalogue.files.append(path)
    return catalogue


def _read_metadata(path: Path, encoding: str, is_explicit: bool) -> MetadataTable | None:
    """Read metadata. If it is unusable, raise an error if `is_explicit`, or else skip it."""
    for key_column in _POEM_KEY_COLUMNS:
        try:
            rows = [row for _, row in read_table(path, [key_column], encoding)]
        except MissingHeaderError:
            continue
        if rows and rows[0].keys() == {key_column, "field", "value"}:
            if not is_explicit:
                logger.warning(f"Skipped {path}: it is an export; pass it to --metadata to read it")
                return None
            rows = [
                {row["field"].lower(): row["value"], key_column: row[key_column]} for row in rows
            ]
        return MetadataTable(path.name, _merge_rows_by_poem(rows, key_column), is_explicit)
    message = f"{path}: found no column that identifies the poems, such as poem_id, id or file"
    if is_explicit:
        raise MouvanceError(message)
    logger.warning(f"Skipped {message}")
    return None


def _merge_rows_by_poem(rows: list[dict[str, str]], key_column: str) -> dict[str, dict[str, str]]:
    """Merge each poem's rows, such as one per type, joining a column's values with "; "."""
    cells_by_poem: dict[str, dict[str, str]] = {}
    for row in rows:
        merged_cells = cells_by_poem.setdefault(row.pop(key_column).strip(), {})
        for column, cell in row.items():
            previous_values = merged_cells[column].split("; ") if column in merged_cells else []
            if (value := cell.strip()) and value not in previous_values:
                merged_cells[column] = "; ".join([*previous_values, value])
    return cells_by_poem


def _read_type_index(path: Path, encoding: str) -> Iterator[TypeLink]:
    """Read SKVR's type index, which is tab-separated and has no header.

    Column 1 is the type id, column 4 is the poem id, and "*" in column 5 marks a minor link.
    """
    for line_number, line in enumerate(read_lines(path, encoding), 1):
        if not line.strip():
            continue
        cells = [cell.strip() for cell in line.split("\t")]
        if len(cells) < _TYPE_INDEX_COLUMN_COUNT:
            raise MouvanceError(
                f"{path}, line {line_number}: expected {_TYPE_INDEX_COLUMN_COUNT} tab-separated "
                f"cells, got {len(cells)}"
            )
        yield TypeLink(cells[3], cells[0], "*" in cells[4:5])


def _read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError) as error:
        raise MouvanceError(f"{path} cannot be read as JSON: {error}") from error


def _read_type_tree(path: Path) -> dict[str, PoemType]:
    types: dict[str, PoemType] = {}

    def add_nodes(nodes: Any, parent_id: str | None) -> None:
        for node in nodes:
            description = " ".join(node.get(key) or "" for key in ("description", "comparison"))
            type_id = str(node["id"])
            # Keep the first occurrence, so that an id repeated in its own subtree makes no cycle.
            types.setdefault(type_id, PoemType(str(node["name"]), parent_id, description.strip()))
            add_nodes(node.get("branch") or [], type_id)

    try:
        add_nodes(_read_json(path), None)
    except (KeyError, TypeError, AttributeError) as error:
        raise MouvanceError(
            f"{path}: expected a list of types, each with an id, a name and an optional branch"
        ) from error
    return types


def _read_areas(path: Path) -> dict[str, Area]:
    areas = {}
    try:
        for feature in _read_json(path)["features"]:
            geometry = feature["geometry"]
            properties = feature.get("properties") or {}
            if not geometry or geometry["type"] not in ("Polygon", "MultiPolygon"):
                continue
            coordinates = geometry["coordinates"]
            polygons = [coordinates] if geometry["type"] == "Polygon" else coordinates
            rings = [
                [(_parse_coordinate(point[0]), _parse_coordinate(point[1])) for point in ring]
                for polygon in polygons
                for ring in polygon
                if ring
            ]
            area_id = str(properties["id"] if "id" in properties else feature["id"])
            name = properties.get("parish_name") or properties.get("name") or area_id
            if rings:
                areas[area_id.removesuffix(".0")] = Area(str(name), rings)
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise MouvanceError(
            f"{path}: expected a GeoJSON FeatureCollection of polygons, each with an id"
        ) from error
    return areas


def _parse_coordinate(value: Any) -> float:
    coordinate = float(value)
    if not math.isfinite(coordinate):
        raise ValueError(f"a coordinate must be finite, got {value}")
    return coordinate
