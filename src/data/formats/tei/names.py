"""Accessing the names and references of TEI elements, with or without the TEI namespace."""

from lxml import etree

Element = etree._Element
XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"

VERSE_ELEMENTS = ("l", "line")
DIVISION_ELEMENTS = ("div", *(f"div{depth}" for depth in range(8)))


class _LocalNames(dict[object, str]):
    """A cache of the local name of each tag. The tag of a comment or an entity is a function."""

    def __missing__(self, tag: object) -> str:
        self[tag] = tag.rpartition("}")[2] if isinstance(tag, str) else ""
        return self[tag]


_LOCAL_NAMES = _LocalNames()


def get_local_name(node: Element | None) -> str:
    """Return the tag without its namespace, or "" if `node` is not an element."""
    return "" if node is None else _LOCAL_NAMES[node.tag]


def to_tags(*local_names: str) -> list[str]:
    """Return the patterns with which lxml matches `local_names` in any namespace."""
    return [f"{{*}}{name}" for name in local_names]


def get_referenced_ids(element: Element, attribute: str) -> list[str]:
    """Return the ids that `attribute` points to: wit="#A #B" gives ["A", "B"]."""
    return [pointer.rpartition("#")[2] for pointer in element.get(attribute, "").split()]


def has_text(element: Element) -> bool:
    """Return whether `element` contains anything but whitespace. An entity counts as text."""
    return any(text.strip() for text in element.itertext())


def has_ancestor(element: Element, *local_names: str) -> bool:
    return next(element.iterancestors(*to_tags(*local_names)), None) is not None


def get_adjacent_next(element: Element) -> Element | None:
    """Return the next sibling of `element`, or None if text lies between them."""
    return None if (element.tail or "").strip() else element.getnext()


def get_adjacent_previous(element: Element) -> Element | None:
    """Return the previous sibling of `element`, or None if text lies between them."""
    sibling = element.getprevious()
    return None if sibling is None or (sibling.tail or "").strip() else sibling
