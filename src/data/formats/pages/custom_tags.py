"""Parsing the `custom` attribute that Transkribus, eScriptorium and Kraken add to PAGE elements.

Its syntax is `structure {type:heading;} abbrev {offset:4; length:3; expansion:dominus;}`.
"""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ...documents import GAP
from ..styled_text import StyledText

_TAG = re.compile(r"([\w-]++)\s*+\{([^{}]*+)\}")
_ESCAPED_CHARACTER = re.compile(r"\\u([0-9a-fA-F]{4})")
_REPLACEMENT_KEY_BY_TAG = {"abbrev": "expansion", "sic": "correction"}
_STYLE_BY_ATTRIBUTE = {
    "italic": "italic",
    "underlined": "underline",
    "superscript": "superscript",
    "subscript": "subscript",
    "smallCaps": "smallcaps",
    "letterSpaced": "spaced",
}
_TRUE_VALUES = ("true", "1")


class CustomTag(NamedTuple):
    name: str
    properties: Mapping[str, str]


def parse_custom_tags(custom: str) -> list[CustomTag]:
    tags = []
    for name, body in _TAG.findall(custom):
        pairs = (item.partition(":") for item in body.split(";"))
        tags.append(CustomTag(name, {key.strip(): _unescape(value) for key, _, value in pairs}))
    return tags


def get_tag_property(tags: Sequence[CustomTag], tag_name: str, key: str) -> str:
    """Return the value of `key` in the first tag named `tag_name`, or ""."""
    return next((tag.properties.get(key, "") for tag in tags if tag.name == tag_name), "")


def apply_text_style(
    content: StyledText, attributes: Mapping[str, str], start: int = 0, end: int | None = None
) -> StyledText:
    """Mark `content[start:end]` with the styles that a `TextStyle`'s `attributes` set."""
    for attribute, style in _STYLE_BY_ATTRIBUTE.items():
        if attributes.get(attribute) in _TRUE_VALUES:
            content = content.add_style(style, start, end)
    return content


def is_struck_through(attributes: Mapping[str, str]) -> bool:
    return attributes.get("strikethrough") in _TRUE_VALUES


def apply_tags(
    content: StyledText, tags: Sequence[CustomTag], previous_tags: Sequence[CustomTag]
) -> StyledText:
    """Return the reading text of a line, given its tags and those of the line before it."""
    replacements = []
    for tag in tags:
        if not (span := _get_span(content.text, tag)):
            continue
        if tag.name == "textStyle":
            content = apply_text_style(content, tag.properties, *span)
        if (replacement := _get_replacement(tag, previous_tags)) is not None:
            replacements.append((*span, replacement))
    limit = len(content.text)
    # Replacing from the end keeps the remaining offsets valid.
    for start, end, replacement in sorted(replacements, reverse=True):
        if start < limit or start == end == limit:
            content = content.replace_span(start, min(end, limit), replacement)
            limit = start
    return content


def _get_replacement(tag: CustomTag, previous_tags: Sequence[CustomTag]) -> str | None:
    """Return the text that is read instead of the span of `tag`, or None to keep the span."""
    if tag.name == "gap":
        return GAP
    if is_struck_through(tag.properties):
        return ""
    key = _REPLACEMENT_KEY_BY_TAG.get(tag.name)
    if not key or not (replacement := tag.properties.get(key)):
        return None
    # A tag that crosses a line break is repeated, with its whole value, on the next line.
    is_repeated = tag.properties.get("offset") == "0" and any(
        previous.properties.get(key) == replacement
        and previous.properties.get("continued") in _TRUE_VALUES
        and tag.properties.get("continued") in _TRUE_VALUES
        for previous in previous_tags
    )
    return "" if is_repeated else replacement


def _get_span(text: str, tag: CustomTag) -> tuple[int, int] | None:
    """Return the character span of `tag`. Transkribus counts in UTF-16 code units."""
    offset, length = tag.properties.get("offset", ""), tag.properties.get("length", "0")
    if not (offset.isdecimal() and length.isdecimal()):
        return None
    code_units = text.encode("utf-16-le")
    start, end = (
        len(code_units[: 2 * unit_count].decode("utf-16-le", "ignore"))
        for unit_count in (int(offset), int(offset) + int(length))
    )
    return start, end


def _unescape(value: str) -> str:
    text = _ESCAPED_CHARACTER.sub(lambda match: chr(int(match[1], 16)), value.strip())
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
