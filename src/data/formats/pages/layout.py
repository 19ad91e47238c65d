"""The page model that ALTO and PAGE share, and the roles of their zone and line types."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from lxml import etree

from ...cleaning import HYPHENS
from ..styled_text import StyledText

type Element = etree._Element


class Role(StrEnum):
    """The function of a zone or line on its page. Messages show the value."""

    TEXT = "text"
    HEADING = "headings"
    DROP_CAPITAL = "drop capitals"
    PAGE_NUMBER = "numbering"
    RUNNING_TITLE = "running titles"
    QUIRE_MARK = "catchwords and signatures"
    MARGIN = "marginal text"
    INTERLINEAR = "interlinear text"
    FOOTNOTE = "footnotes"
    FIGURE = "text in figures, stamps and music"


TEXT_ROLES = (Role.TEXT, Role.HEADING, Role.DROP_CAPITAL)

# The types of the PAGE schema, of SegmOnto and its drafts, and the defaults of eScriptorium and
# Transkribus, in the form that `_normalize_type` gives them.
_TYPE_NAMES_BY_ROLE = {
    Role.TEXT: "main paragraph text body column table",
    Role.HEADING: "heading head headline title titlepage subheading subtitle rubric",
    Role.DROP_CAPITAL: "dropcapital dropcap initial",
    Role.PAGE_NUMBER: "pagenumber numbering pagination foliation folionumber linenumber",
    Role.RUNNING_TITLE: "header footer runningtitle runninghead pageheader pagefooter",
    Role.QUIRE_MARK: "catchword signaturemark signatures quiremarks quiremark",
    Role.MARGIN: "marginalia margin margintext marginal marginalnote commentary gloss "
    "topmargin bottommargin leftmargin rightmargin innermargin outermargin",
    Role.INTERLINEAR: "interlinear correction",
    Role.FOOTNOTE: "footnote footnotecontinued endnote",
    Role.FIGURE: "caption graphic figure illustration image decoration linedrawing chart map "
    "stamp seal digitizationartefact noise musicnotation musicline",
}
_ROLE_BY_TYPE_NAME = {
    name: role for role, names in _TYPE_NAMES_BY_ROLE.items() for name in names.split()
}
# SegmOnto's syntax is Type:subtype#number. LADaS writes Type-Subtype.
_TYPE_PARTS = re.compile(r"(.*?)(Zone|Line|Region|(?=[:#])|$)[:-]?([^#]*)", re.DOTALL)
_ZONE_NUMBER = re.compile(r"#(\d{1,9})$")
_CLOSING_PUNCTUATION = ".,;:!?)]"
_OPENING_PUNCTUATION = "(["


class Box(NamedTuple):
    """A bounding box, in the page's units, with the origin at the top left."""

    left: float
    top: float
    right: float
    bottom: float


@dataclass(eq=False, slots=True)
class Zone:
    """A block or region of a page. `role` is None if the zone has no known type."""

    role: Role | None
    box: Box | None
    number: int | None = None  # The 2 of SegmOnto's "MainZone#2".


@dataclass(eq=False, slots=True)
class TextLine:
    """A line as it stands on the page. `role` is None if neither it nor its zone has a type."""

    content: StyledText
    role: Role | None
    zone: Zone
    box: Box | None = None
    is_word_broken: bool = False  # Whether the file states that the last word continues.
    whole_word: str = ""  # That word without the break, if the file gives it.

    @property
    def text(self) -> str:
        return self.content.text


@dataclass(eq=False, slots=True)
class Page:
    """The lines of every zone of a page, in reading order."""

    path: Path
    lines: list[TextLine]
    is_alto: bool
    image_name: str = ""  # The stem of the page's image file.
    label: str = ""  # The page or folio number that the file or a METS file declares.


def create_zone(type_names: Iterable[str], box: Box | None) -> Zone:
    """Create a zone from its own types, followed by those of the elements that contain it."""
    type_names = list(type_names)
    number_match = next(filter(None, map(_ZONE_NUMBER.search, type_names)), None)
    return Zone(find_role(type_names), box, int(number_match[1]) if number_match else None)


def create_line(
    content: StyledText, type_names: Iterable[str], zone: Zone, box: Box | None
) -> TextLine:
    """Create a line. Its own type decides its role only in a zone that is read as text."""
    role = find_role(type_names)
    if role in (None, Role.TEXT) or zone.role not in (None, *TEXT_ROLES):
        role = zone.role or role
    return TextLine(content.normalize(), role, zone, box)


def find_role(type_names: Iterable[str]) -> Role | None:
    """Return the role of the first known type among `type_names`, or None."""
    for type_name in type_names:
        name, suffix, subtype = (
            map(_normalize_type, match.groups())
            if (match := _TYPE_PARTS.match(type_name))
            else ("", "", "")
        )
        role = _ROLE_BY_TYPE_NAME.get(name + suffix) or _ROLE_BY_TYPE_NAME.get(name)
        if role is Role.TEXT and _ROLE_BY_TYPE_NAME.get(subtype) is Role.HEADING:
            return Role.HEADING
        if role:
            return role
    return None


def sort_by_zone_number(lines: list[TextLine]) -> list[TextLine]:
    """Order `lines` by SegmOnto's zone numbers, if every main zone has one."""
    if any(line.zone.role is Role.TEXT and line.zone.number is None for line in lines):
        return lines
    # Any other zone, such as a heading, stays before the main zone that follows it in the file.
    number_by_line: dict[TextLine, float] = {}
    number = float("inf")
    for line in reversed(lines):
        if line.zone.role is Role.TEXT:
            number = line.zone.number or 0
        number_by_line[line] = number
    return sorted(lines, key=number_by_line.__getitem__)


def join_words(words: list[StyledText]) -> StyledText:
    """Join `words` with spaces, except next to punctuation that the file lists as a word."""
    line = StyledText()
    is_attached = True
    words = [word for word in words if word.text]
    for position, word in enumerate(words, 1):
        closing_characters = _CLOSING_PUNCTUATION + (HYPHENS if position == len(words) else "")
        if not is_attached and word.text.strip(closing_characters):
            line += StyledText(" ")
        line += word
        is_attached = not word.text.strip(_OPENING_PUNCTUATION)
    return line


def get_image_name(image_path: str | None) -> str:
    """Return the stem of `image_path`, which may use either kind of path separator."""
    return PureWindowsPath((image_path or "").strip()).stem


def _normalize_type(type_name: str) -> str:
    return "".join(filter(str.isalpha, type_name)).lower()
