"""Reading PAGE, in the schemas from 2010 to 2019 and in Transkribus's dialect."""

import math
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from lxml import etree

from ..styled_text import StyledText
from .custom_tags import (
    CustomTag,
    apply_tags,
    apply_text_style,
    get_tag_property,
    is_struck_through,
    parse_custom_tags,
)
from .layout import (
    Box,
    Element,
    Page,
    TextLine,
    create_line,
    create_zone,
    get_image_name,
    join_words,
    sort_by_zone_number,
)

_COORDINATE = re.compile(r"-?\d+(?:\.\d+)?")
_REGION_SUFFIXES = ("Region", "TableCell")  # TableCell is Transkribus's extension.


def read_page_xml_pages(root: Element, path: Path) -> list[Page]:
    """Return the page of a parsed PAGE file, in a list."""
    return [
        Page(path, _read_page_lines(page), False, get_image_name(page.get("imageFilename")))
        for page in root.iterchildren("{*}Page")
    ]


def _read_page_lines(page: Element) -> list[TextLine]:
    regions = list(_iterate_regions(page))
    region_by_id = {region.get("id"): region for region in regions}
    listed_regions = dict.fromkeys(
        region_by_id[region_id]
        for reading_order in page.iterchildren("{*}ReadingOrder")
        for region_id in _iterate_region_ids(reading_order)
        if region_id in region_by_id
    )
    # A region that the reading order omits follows its parent, or else all the listed regions.
    ordered_regions: dict[Element, None] = {}
    for region in listed_regions:
        ordered_regions[region] = None
        ordered_regions |= dict.fromkeys(
            child for child in _iterate_regions(region) if child not in listed_regions
        )
    ordered_regions |= dict.fromkeys(regions)
    lines = [line for region in ordered_regions for line in _read_region_lines(region)]
    return lines if listed_regions else sort_by_zone_number(lines)


def _iterate_region_ids(group: Element) -> Iterator[str]:
    """Yield the region ids in a group of the reading order, descending into nested groups."""
    for member in _sort_by_index(group.iterchildren(etree.Element)):
        if region_id := member.get("regionRef"):
            yield region_id
        yield from _iterate_region_ids(member)


def _iterate_regions(parent: Element) -> Iterator[Element]:
    """Yield the regions in `parent` at any depth, with the cells of a table row by row."""
    children = (
        child
        for child in parent.iterchildren(etree.Element)
        if child.tag.endswith(_REGION_SUFFIXES)
    )
    for region in sorted(_sort_by_index(children), key=_get_cell_position):
        yield region
        yield from _iterate_regions(region)


def _get_cell_position(region: Element) -> tuple[float, float]:
    cell = region.find("{*}Roles/{*}TableCellRole")
    if cell is None:
        return _parse_index(region.get("row")), _parse_index(region.get("col"))
    return _parse_index(cell.get("rowIndex")), _parse_index(cell.get("columnIndex"))


def _sort_by_index(elements: Iterable[Element]) -> list[Element]:
    """Sort by `index` or `readingOrder`. An element with neither follows its predecessor."""
    index_by_element = {}
    index = -math.inf
    for element in elements:
        value = element.get("index") or get_tag_property(
            _read_tags(element), "readingOrder", "index"
        )
        index_by_element[element] = index = _parse_index(value, default=index)
    return sorted(index_by_element, key=index_by_element.__getitem__)


def _parse_index(value: str | None, default: float = math.inf) -> float:
    try:
        return int(value or "")
    except ValueError:
        return default


def _read_region_lines(region: Element) -> list[TextLine]:
    containers = (
        element
        for element in (region, *region.iterancestors())
        if element.tag.endswith(_REGION_SUFFIXES)
    )
    # The text of a figure is usually typed as a paragraph, so a container's type has priority.
    *_, outermost_region = containers
    type_names = _list_types(region)
    if not outermost_region.tag.endswith(("TextRegion", "TableRegion")):
        type_names.insert(0, etree.QName(outermost_region).localname)
    zone = create_zone([*type_names, *_list_types(outermost_region)], _read_box(region))
    lines = []
    previous_tags: list[CustomTag] = []
    for element in _sort_by_index(region.iterchildren("{*}TextLine")):
        tags = _read_tags(element)
        content = apply_tags(_read_line_content(element), tags, previous_tags)
        lines.append(create_line(content, _list_types(element), zone, _read_box(element)))
        previous_tags = tags
    # A region's own text repeats that of its lines and nested regions, if they have any.
    if any(
        _read_text(element) for element in region.iterdescendants("{*}TextLine", "{*}TextRegion")
    ):
        return lines
    if any(line.text for line in lines) or not (text := _read_text(region).strip()):
        return lines
    return [create_line(StyledText(line), (), zone, None) for line in text.splitlines()]


def _read_line_content(line: Element) -> StyledText:
    """Return the text of `line`, or else of its words or their glyphs, with their text styles."""
    words = _sort_by_index(line.iterchildren("{*}Word"))
    word_texts = [
        _read_text(word) or "".join(map(_read_text, _sort_by_index(word.iterchildren("{*}Glyph"))))
        for word in words
    ]
    line_text = _read_text(line)
    content = StyledText(line_text) if line_text else join_words(list(map(StyledText, word_texts)))
    line_style = _read_style(line)
    if is_struck_through(line_style):
        return StyledText()
    content = apply_text_style(content, line_style)
    end = 0
    for word, word_text in zip(words, word_texts, strict=True):
        if (start := content.text.find(word_text, end)) >= 0:
            end = start + len(word_text)
            style = _read_style(word)
            if is_struck_through(style):  # Spaces preserve the offsets of the line's custom tags.
                content = content.replace_span(start, end, " " * len(word_text))
            else:
                content = apply_text_style(content, style, start, end)
    return content


def _read_text(element: Element) -> str:
    """Return the text of the non-empty `TextEquiv` with the lowest index."""
    alternatives = sorted(
        element.iterchildren("{*}TextEquiv"), key=lambda child: _parse_index(child.get("index"))
    )
    texts = (
        "".join(map(str, text_element.itertext()))
        for alternative in alternatives
        for tag in ("{*}Unicode", "{*}PlainText")
        for text_element in alternative.iterchildren(tag)
    )
    return next((text for text in texts if text.strip()), "")


def _read_style(element: Element) -> dict[str, str]:
    return {
        str(key): str(value)
        for style in element.iterchildren("{*}TextStyle")
        for key, value in style.items()
    }


def _read_tags(element: Element) -> list[CustomTag]:
    return parse_custom_tags(element.get("custom", ""))


def _list_types(element: Element) -> list[str]:
    return [get_tag_property(_read_tags(element), "structure", "type"), element.get("type", "")]


def _read_box(element: Element) -> Box | None:
    coords = element.find("{*}Coords")
    if coords is None:
        return None
    # Before 2013, each point was an element.
    points = coords.get("points") or " ".join(
        f"{point.get('x')},{point.get('y')}" for point in coords
    )
    values = list(map(float, _COORDINATE.findall(points)))
    if len(values) < 2:
        return None
    x_values, y_values = values[::2], values[1::2]
    return Box(min(x_values), min(y_values), max(x_values), max(y_values))
