"""Writes the network of similar poems as GEXF, the format of Gephi."""

import io
import json
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import batched
from pathlib import Path
from typing import Any

import numpy as np
from lxml import etree

from ...data.files import StrPath, is_standard_stream, open_output
from ...data.formats.xml import replace_invalid_xml_characters
from ...errors import MouvanceError
from ..sources import reject_source_as_output
from ..store import Index
from .filters import NO_FILTERS, Filters
from .results import BATCH_SIZE, POEM_COLUMNS, PoemInfo, fetch_poem_infos

DEFAULT_THRESHOLD = 0.2

_ELEMENT_CACHE_SIZE = 1024
_NAMESPACE = "http://www.gexf.net/1.2draft"
_NODE_ATTRIBUTES = (*POEM_COLUMNS, "verses", "first_verse")
_EDGE_ATTRIBUTES = ("sim_raw",)
_INTEGER_ATTRIBUTES = ("year", "verses", "sim_raw")
# A pair can be stored in both directions, so the rows are grouped. The unary + keeps SQLite from
# using `other` for an index lookup.
_SELECT_EDGES = """
SELECT min(poem, other), max(poem, other), max(sim), max(sim_raw) FROM similar_poems
WHERE poem IN (SELECT value FROM json_each(?1)) AND sim >= ?2
    AND +other IN (SELECT value FROM json_each(?1))
GROUP BY 1, 2
"""


def export_network(
    index: Index,
    output: StrPath | None = None,
    threshold: float = DEFAULT_THRESHOLD,
    filters: Filters = NO_FILTERS,
) -> tuple[int, int]:
    """Write the network of similar poems as GEXF, with a node for each poem and its metadata.

    Args:
        index: An open index.
        output: The `.gexf` file to write, or None for standard output.
        threshold: The minimum `sim` of an edge, from 0 to 1. `sim` is also the edge's weight.
        filters: The conditions that select the poems.

    Returns:
        The node count and the edge count.

    Raises:
        MouvanceError: `output` has another extension, is a source file of the index or cannot be
            written, or `threshold` or `filters` is invalid.

    Example:
        >>> node_count, edge_count = export_network(index, "poems.gexf", threshold=0.3)
    """
    if not is_standard_stream(output) and Path(output or "").suffix.lower() != ".gexf":
        raise MouvanceError(f"output must have the extension .gexf for Gephi, got {output}")
    reject_source_as_output(index, output)
    poem_numbers, edge_count = np.flatnonzero(filters.compute_mask(index)), 0
    with open_output(output) as file:
        for chunk in stream_gexf(index, poem_numbers, threshold):
            edge_count += chunk.count("<edge ")  # Attribute values have their "<" escaped.
            file.write(chunk)
    return len(poem_numbers), edge_count


def stream_gexf(
    index: Index, poem_numbers: np.ndarray, threshold: float = DEFAULT_THRESHOLD
) -> Iterator[str]:
    """Yield the GEXF document of the poems in chunks, each of which ends with a complete tag."""
    if not 0 <= threshold <= 1:
        raise MouvanceError(f"threshold must be between 0 and 1, got {threshold}")
    buffer = io.BytesIO()
    with etree.xmlfile(buffer, encoding="UTF-8") as writer:
        writer.write_declaration()
        with (
            writer.element("gexf", nsmap={None: _NAMESPACE}, version="1.2"),
            writer.element("graph", mode="static", defaultedgetype="undirected"),
        ):
            writer.write("\n", _build_declarations("node", _NODE_ATTRIBUTES))
            writer.write("\n", _build_declarations("edge", _EDGE_ATTRIBUTES), "\n")
            node_ids: dict[int, str] = {}  # By poem number.
            with writer.element("nodes"):
                for batch in batched(poem_numbers.tolist(), BATCH_SIZE, strict=False):
                    for poem in fetch_poem_infos(index, batch):
                        node_ids[poem.number] = replace_invalid_xml_characters(poem.id)
                        _write_node(writer, node_ids[poem.number], poem)
                    writer.flush()
                    yield _drain_buffer(buffer)
            with writer.element("edges"):
                rows = index.stream_rows(_SELECT_EDGES, json.dumps(list(node_ids)), threshold)
                for numbered_rows in batched(enumerate(rows), BATCH_SIZE, strict=False):
                    _write_edges(writer, numbered_rows, node_ids)
                    writer.flush()
                    yield _drain_buffer(buffer)
    yield _drain_buffer(buffer) + "\n"


def _build_declarations(element_class: str, names: Sequence[str]) -> etree._Element:
    declarations = etree.Element("attributes", {"class": element_class})
    for name in names:
        value_type = "integer" if name in _INTEGER_ATTRIBUTES else "string"
        etree.SubElement(declarations, "attribute", id=name, title=name, type=value_type)
    return declarations


def _write_node(writer: Any, node_id: str, poem: PoemInfo) -> None:
    attributes = {"id": node_id, "label": replace_invalid_xml_characters(poem.title)}
    values = *poem.to_cells(), poem.verses, poem.first_verse
    with writer.element("node", attributes), writer.element("attvalues"):
        for name, value in zip(_NODE_ATTRIBUTES, values, strict=True):
            if value not in ("", None):
                writer.write(_build_attribute_value(name, value))
    writer.write("\n")


def _write_edges(
    writer: Any, numbered_rows: Sequence[tuple[int, Any]], node_ids: dict[int, str]
) -> None:
    for number, (source, target, similarity, aligned_count) in numbered_rows:
        attributes = {
            "id": str(number),
            "source": node_ids[source],
            "target": node_ids[target],
            "weight": str(similarity),
        }
        with writer.element("edge", attributes):
            writer.write(_build_edge_values(aligned_count))
        writer.write("\n")


# Building an element takes longer than writing it, and most values repeat, so these are cached.
@lru_cache(_ELEMENT_CACHE_SIZE)
def _build_attribute_value(name: str, value: str | int) -> etree._Element:
    text = replace_invalid_xml_characters(str(value))
    return etree.Element("attvalue", {"for": name, "value": text})


@lru_cache(_ELEMENT_CACHE_SIZE)
def _build_edge_values(aligned_count: int) -> etree._Element:
    values = etree.Element("attvalues")
    etree.SubElement(values, "attvalue", {"for": "sim_raw", "value": str(aligned_count)})
    return values


def _drain_buffer(buffer: io.BytesIO) -> str:
    text = buffer.getvalue().decode()
    buffer.seek(0)
    buffer.truncate()
    return text
