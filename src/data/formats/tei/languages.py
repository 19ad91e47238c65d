"""Determining the main language of a TEI text from its xml:lang attributes."""

from collections import Counter
from typing import Any

from .names import XML_LANG, Element, get_local_name, to_tags

# Their text is often in the editor's language, so it does not count.
_EDITORIAL_ELEMENTS = ("note", "head", "desc", "bibl")


def detect_main_language(text_element: Element) -> str | None:
    """Return the language code that covers the most characters of `text_element`.

    The root's xml:lang is not sufficient, because it is often the language of the header. Return
    None if no descendant has an xml:lang, so that none can be foreign.
    """
    tagged_elements: Any = text_element.xpath("descendant::*/@xml:lang/..")
    if not tagged_elements:
        return None
    editorial_elements = text_element.iterdescendants(*to_tags(*_EDITORIAL_ELEMENTS))
    character_counts: Counter[str | None] = Counter()
    for element in dict.fromkeys((text_element, *tagged_elements, *editorial_elements)):
        character_count = sum(len(text.strip()) for text in element.itertext())
        character_counts[_get_language(element)] += character_count
        if element is not text_element:  # Its characters were also counted for an ancestor.
            character_counts[_get_language(next(element.iterancestors()))] -= character_count
    del character_counts[None]
    return max(character_counts, key=character_counts.__getitem__, default="") or ""


def _get_language(element: Element) -> str | None:
    """Return the primary subtag of the element's own or inherited xml:lang, or "".

    Return None inside one of `_EDITORIAL_ELEMENTS`.
    """
    nodes = (element, *element.iterancestors())
    if any(get_local_name(node) in _EDITORIAL_ELEMENTS for node in nodes):
        return None
    return next(filter(None, (node.get(XML_LANG) for node in nodes)), "").partition("-")[0]
