"""Resolving the formatting of a Word run from its own properties and from its styles.

The rules are those of ECMA-376, part 1, sections 17.7.2 and 17.7.3.
"""

from collections.abc import Iterator
from functools import cache

from docx.oxml.ns import qn
from lxml import etree

type Element = etree._Element
type Properties = dict[str, str]  # The value of each property element, by its local name.

# If both the paragraph's and the run's style set one of these, they cancel each other.
_TOGGLE_PROPERTIES = ("i", "smallCaps", "strike", "vanish")
_OFF_VALUES = ("0", "false", "off", "none", "")
_MARK_KIND_BY_PROPERTY = {"i": "italic", "u": "underline", "smallCaps": "smallcaps"}
_VERTICAL_ALIGNMENTS = ("superscript", "subscript")
_HEADING_STYLE_NAMES = ("heading", "title", "subtitle")
_BODY_TEXT_LEVEL = "9"


class StyleSheet:
    """The styles of one document."""

    def __init__(self, styles: Element) -> None:
        self._style_by_id = {
            style.get(qn("w:styleId")): style for style in styles.iter(qn("w:style"))
        }
        self._default_style_ids = {
            style.get(qn("w:type")): style_id or ""
            for style_id, style in self._style_by_id.items()
            if style.get(qn("w:default"), "") not in _OFF_VALUES
        }
        self._defaults = read_properties(styles.find(f".//{qn('w:rPrDefault')}"), "w:rPr")
        self._merge_styles = cache(self._merge_styles_uncached)

    def resolve_run(self, run: Element | None, paragraph_properties: Properties) -> Properties:
        """Return the effective properties of a run, or of the `pPr` that holds a paragraph mark."""
        properties = read_properties(run, "w:rPr")
        paragraph_style_id = self._get_paragraph_style_id(paragraph_properties)
        return self._merge_styles(paragraph_style_id, properties.get("rStyle", "")) | properties

    def is_heading(self, paragraph_properties: Properties) -> bool:
        """Return whether the paragraph has an outline level, or a style based on a heading's."""
        if level := paragraph_properties.get("outlineLvl"):
            return level != _BODY_TEXT_LEVEL
        for style in self._iterate_base_styles(self._get_paragraph_style_id(paragraph_properties)):
            if _get_value(style, "w:name").lower().startswith(_HEADING_STYLE_NAMES):
                return True
            if level := read_properties(style, "w:pPr").get("outlineLvl"):
                return level != _BODY_TEXT_LEVEL
        return False

    def _get_paragraph_style_id(self, paragraph_properties: Properties) -> str:
        return paragraph_properties.get("pStyle") or self._default_style_ids.get("paragraph", "")

    def _merge_styles_uncached(
        self, paragraph_style_id: str, character_style_id: str
    ) -> Properties:
        paragraph_style = self._resolve_style(paragraph_style_id)
        character_style = self._resolve_style(character_style_id)
        properties = self._defaults | paragraph_style | character_style
        for name in _TOGGLE_PROPERTIES:
            if is_set(paragraph_style, name) or is_set(character_style, name):
                is_cancelled = is_set(paragraph_style, name) and is_set(character_style, name)
                properties[name] = self._defaults.get(name, "0") if is_cancelled else "1"
        return properties

    def _resolve_style(self, style_id: str) -> Properties:
        properties: Properties = {}
        for style in self._iterate_base_styles(style_id):
            properties = read_properties(style, "w:rPr") | properties
        return properties

    def _iterate_base_styles(self, style_id: str) -> Iterator[Element]:
        """Yield the style with `style_id`, and then each style that it inherits from."""
        visited_ids = set()
        while style_id in self._style_by_id and style_id not in visited_ids:
            visited_ids.add(style_id)
            yield self._style_by_id[style_id]
            style_id = _get_value(self._style_by_id[style_id], "w:basedOn")


def read_properties(parent: Element | None, tag: str) -> Properties:
    """Return the properties in the child `tag` of `parent`. One without a value is "1"."""
    if parent is None:
        return {}
    return {
        element.tag.rpartition("}")[2]: element.get(qn("w:val"), "1")
        for container in parent.iterchildren(qn(tag))
        for element in container.iterchildren(etree.Element)
    }


def is_set(properties: Properties, name: str) -> bool:
    return properties.get(name, "") not in _OFF_VALUES


def list_mark_kinds(properties: Properties) -> list[str]:
    """Return the type styles, as values of `Mark.kind`, that the run `properties` set."""
    kinds = [kind for name, kind in _MARK_KIND_BY_PROPERTY.items() if is_set(properties, name)]
    alignment = properties.get("vertAlign", "")
    return [*kinds, alignment] if alignment in _VERTICAL_ALIGNMENTS else kinds


def _get_value(parent: Element, tag: str) -> str:
    return next((child.get(qn("w:val"), "") for child in parent.iterchildren(qn(tag))), "")
