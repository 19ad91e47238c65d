"""Selecting the sections of a TEI text that are the text itself, as EpiDoc and CTS define them."""

from typing import NamedTuple

from .names import Element, get_local_name, has_text

_DESCRIPTION_BY_SECTION = {
    "edition": "other editions",
    "front": "front matter",
    "back": "back matter",
    "head": "heading outside the edition",
}


class Sections(NamedTuple):
    """The parts of a `text` element.

    Attributes:
        roots: The elements to read, in document order.
        scope: The innermost element that contains all the text of `roots`.
        skipped_names: A description of each kind of section that has text and is not read.
    """

    roots: list[Element]
    scope: Element
    skipped_names: list[str]


def select_sections(text_element: Element) -> Sections:
    """Select the edition of each `body` that has one. Otherwise, select all of `text_element`."""
    bodies = text_element.findall("{*}body") or text_element.findall("{*}group//{*}text/{*}body")
    roots = list(map(_select_edition, bodies))
    skipped_sections = list(text_element.iter("{*}front", "{*}back"))
    for body, root in zip(bodies, roots, strict=True):
        if root is not body:
            children = body.iterchildren("{*}*")
            skipped_sections += (child for child in children if child is not root)
    skipped_names = dict.fromkeys(map(_describe_section, filter(has_text, skipped_sections)))
    return Sections(
        [text_element] if roots == bodies else roots,
        roots[0] if len(roots) == 1 else text_element,
        list(skipped_names),
    )


def is_in_edition(element: Element) -> bool:
    return any(division.get("type") == "edition" for division in element.iterancestors("{*}div"))


def _select_edition(body: Element) -> Element:
    """Return the primary `div type="edition"` of `body`, else its first one, else `body`."""
    return min(
        body.iterfind("{*}div[@type='edition']"),
        key=lambda edition: (not has_text(edition), edition.get("subtype") != "primary"),
        default=body,
    )


def _describe_section(section: Element) -> str:
    name = get_local_name(section)
    if name == "div" and (division_type := section.get("type")):
        return _DESCRIPTION_BY_SECTION.get(division_type, division_type)
    return _DESCRIPTION_BY_SECTION.get(name, "text outside the edition")
