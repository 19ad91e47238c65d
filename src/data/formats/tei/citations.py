"""Tracking the full citation, such as `1.7`, of the current position in a TEI text.

A citation has one level for each numbered element around the position and for each milestone in
effect, ordered by the rank of their units. A verse's number is the last level. The numbers of
written lines and pages are used where they refine the citation, or where the text has no other.
"""

from bisect import insort
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from .line_numbers import BreakNumbering, VerseNumbering
from .names import DIVISION_ELEMENTS, XML_ID, Element, get_local_name, has_ancestor, to_tags
from .reference_system import (
    find_declared_references,
    find_declared_units,
)
from .references import Reference, is_subdivision, join_citation

_BOOK_RANK, _CHAPTER_RANK, _PARAGRAPH_RANK, _SECTION_RANK, _VERSE_RANK, _FINEST_RANK = range(1, 7)
_RANK_BY_UNIT = {
    unit: rank
    for rank, units in {
        _BOOK_RANK: "book liber buch livre libro act",
        _CHAPTER_RANK: "chapter chap caput capitulum kapitel chapitre capitolo psalm poem letter"
        " canto scene",
        _SECTION_RANK: "section sect paragraph par § abschnitt stanza strophe laisse",
        _VERSE_RANK: "verse vers verset versus subsection sentence",
    }.items()
    for unit in units.split()
}
_RANK_BY_BLOCK = {"text": 0, "p": _PARAGRAPH_RANK, "lg": _SECTION_RANK, "ab": _VERSE_RANK}
_RANK_BY_BLOCK |= dict.fromkeys(("item", "u"), _VERSE_RANK)
_LAYOUT_UNITS = ("page", "card", "column", "folio")  # Milestones that are never cited.
_GROUP_ELEMENTS = frozenset((*DIVISION_ELEMENTS, "lg"))
_ELEMENTS_WITHOUT_CITABLE_ID = _GROUP_ELEMENTS | {"body", "sp", "text", "seg", "s"}
_UNCITED_DIVISION_TYPES = ("edition", "translation")


class _Level(NamedTuple):
    rank: int
    reference: Reference
    element: Element
    scope: Element | None  # The level ends with this element, or else with the text.
    is_required: bool  # Whether it is cited even for a verse whose own number is unambiguous.


class CitationTracker:
    """Computes citations from the elements that a traversal reports, in document order.

    Attributes:
        is_stale: Whether the citation may have changed since `compute_label` was last called.
        verse: The verse element that contains the current position, if any.
    """

    def __init__(self, document: Element, scope: Element) -> None:
        self.is_stale = False
        self.verse: Element | None = None
        self._document = document
        self._scope = scope
        self._declared_references = find_declared_references(document)
        self._declared_units = find_declared_units(document)
        self._verse_numbering = VerseNumbering(scope, self._is_division)
        self._levels: list[_Level] = []
        self._prefixes: dict[bool, tuple[str, str]] = {}  # A cache for `_get_prefix`.
        self._breaks: dict[str, Element] = {}  # The last `pb`, `cb` and `lb`.
        self._edition_by_unit: dict[str, str] = {}
        self._block_id = ""

    def enter_element(self, element: Element, name: str) -> None:
        """Add the level of a division, block or segment whose local name is `name`, if any."""
        self.is_stale = True
        if name not in _ELEMENTS_WITHOUT_CITABLE_ID:
            self._block_id = element.get(XML_ID, "")
        unit = (element.get("subtype") or element.get("type") or "").lower()
        is_required = self._is_division(element)
        rank = _RANK_BY_BLOCK.get(name, _RANK_BY_UNIT.get(unit) if name == "seg" else None)
        if is_required:
            rank = _RANK_BY_UNIT.get(unit, 0)
        reference = self._get_reference(element)
        if not reference.number and name in _GROUP_ELEMENTS:
            reference = Reference(self._verse_numbering.infer_group_number(element))
            rank = rank or 0
        if rank is not None and reference.number:
            outer_ranks = (level.rank for level in self._levels if level.scope is level.element)
            self._add_level(
                _Level(max([rank, *outer_ranks]), reference, element, element, is_required)
            )

    def leave_element(self, element: Element) -> None:
        self.is_stale = True
        if self._block_id and self._block_id == element.get(XML_ID):
            self._block_id = ""
        if any(level.scope is element for level in self._levels):
            self._levels = [level for level in self._levels if level.scope is not element]
            self._prefixes = {}

    def pass_break(self, element: Element, name: str) -> None:
        """Record a `pb`, `cb` or `lb`, unless it belongs to another edition than the first one."""
        if name == "lb" and not self._has_labelled_breaks:
            return
        if self._is_in_first_edition(element, name):
            self.is_stale = True
            self._breaks[name] = element
            if name == "pb":
                self._breaks.pop("cb", None)

    def pass_milestone(self, element: Element) -> None:
        unit = element.get("unit", "").lower()
        reference = self._get_reference(element)
        rank = self._get_milestone_rank(element, unit)
        if rank is None or not reference.number or not self._is_in_first_edition(element, unit):
            return
        containers = [level for level in self._levels if level.scope is level.element]
        divisions = [level for level in containers if level.is_required]
        if divisions and rank <= divisions[-1].rank:
            if is_subdivision(reference.number, divisions[-1].reference.number):
                rank = divisions[-1].rank + 1
            elif rank == divisions[-1].rank or self._declared_references:
                return  # The milestone belongs to an alternative citation scheme.
        scope = next((level.element for level in reversed(containers) if level.rank < rank), None)
        self._levels = [level for level in self._levels if level.rank < rank or level in containers]
        is_declared = element in self._declared_references
        self._add_level(_Level(rank, reference, element, scope, is_declared))

    def compute_label(self) -> str:
        """Return the citation of the current position, or "" if the text gives none."""
        self.is_stale = False
        if self.verse is not None:
            return self._compute_verse_label(self.verse) or self._compute_page_label()
        prefix, last_number = self._get_prefix(include_optional=True)
        line_break = self._breaks.get("lb")
        line_number = line_id = None
        if line_break is not None:
            inferred_numbers = self._break_numbering.inferred_numbers
            line_number = line_break.get("n") or inferred_numbers.get(line_break)
            line_id = line_break.get(XML_ID)
        if prefix:
            if line_number and self._is_break_cited(self._breaks["lb"]):
                return join_citation(prefix, last_number, Reference(line_number))
            page = self._compute_page_label() if self._is_sole_division() else ""
            return f"{prefix} ({page})" if page else prefix
        if not line_number:
            return line_id or self._compute_page_label() or self._block_id
        page = "" if self._break_numbering.is_unique else self._format_page()
        return join_citation(page, page, Reference(line_number))

    def _compute_verse_label(self, verse: Element) -> str:
        numbering = self._verse_numbering
        reference = self._declared_references.get(verse)
        is_declared = reference is not None
        if reference is None:
            number = verse.get("n", "").strip()
            if not number and (self._levels or numbering.has_numbers):
                number = numbering.inferred_numbers.get(verse, "")
            number = number or verse.get(XML_ID, "")
            if not self._levels:
                return number
            reference = Reference(number)
        if not reference.number or (not is_declared and numbering.is_quoted_in_prose(verse)):
            return self._get_prefix(include_optional=True)[0]
        prefix = self._get_prefix(include_optional=True)
        if (required_prefix := self._get_prefix(include_optional=False)) != prefix:
            is_ambiguous = numbering.restarts_in_division or not numbering.has_numbers
            prefix = prefix if is_ambiguous else required_prefix
        return join_citation(*prefix, reference)

    def _compute_page_label(self) -> str:
        """Return the page as the citation of a line in a text that records its written lines."""
        return self._format_page() if "pb" in self._breaks and self._is_cited_by_page else ""

    def _format_page(self) -> str:
        """Return the page and column, such as `12r`, `12ra` or `12.2`."""
        page, column = (
            self._breaks[name].get("n", "") if name in self._breaks else "" for name in ("pb", "cb")
        )
        if column.isalpha():
            return page + column
        return join_citation(page, page, Reference(column)) if column else page

    def _get_prefix(self, include_optional: bool) -> tuple[str, str]:
        """Return the citation of the current levels, and the number of the last of them."""
        if include_optional not in self._prefixes:
            prefix = last_number = ""
            for level in self._levels:
                if not (include_optional or level.is_required):
                    continue
                number = level.reference.number
                if level.scope is not level.element and is_subdivision(number, last_number):
                    prefix = prefix.removesuffix(last_number) + number
                else:
                    prefix = join_citation(prefix, last_number, level.reference)
                last_number = number
            self._prefixes[include_optional] = prefix, last_number
        return self._prefixes[include_optional]

    def _add_level(self, level: _Level) -> None:
        insort(self._levels, level, key=attrgetter("rank"))
        self._prefixes = {}
        self.is_stale = True

    def _get_reference(self, element: Element) -> Reference:
        declared_reference = self._declared_references.get(element)
        return declared_reference or Reference(element.get("n", "").strip())

    def _get_milestone_rank(self, element: Element, unit: str) -> int | None:
        if unit in _RANK_BY_UNIT:
            return _RANK_BY_UNIT[unit]
        is_declared_unit = unit in self._declared_units and unit not in _LAYOUT_UNITS
        if is_declared_unit and unit == self._declared_units[0] and self._declared_units[1:]:
            return _BOOK_RANK
        return _FINEST_RANK if is_declared_unit or element in self._declared_references else None

    def _is_in_first_edition(self, element: Element, unit: str) -> bool:
        edition = element.get("ed", "")
        return not edition or self._edition_by_unit.setdefault(unit, edition) == edition

    def _is_division(self, element: Element) -> bool:
        """Return whether the number of `element` is part of every citation inside it."""
        if self._declared_references:
            return element in self._declared_references
        return (
            get_local_name(element) in DIVISION_ELEMENTS
            and not element.get("n", "urn:").startswith("urn:")
            and element.get("type") not in _UNCITED_DIVISION_TYPES
            and not self._has_depths_as_numbers
        )

    def _is_sole_division(self) -> bool:
        """Return whether the only current level is a division that contains the whole text."""
        level, *other_levels = self._levels
        return not other_levels and self._divisions == [level.element]

    def _is_break_cited(self, line_break: Element) -> bool:
        """Return whether the number of `line_break` counts the lines of the innermost level."""
        level = self._levels[-1]
        if self._declared_references:
            return line_break in self._declared_references
        if level.scope is not level.element:
            return False
        if level.element.get("type") == "textpart" and has_ancestor(line_break, "ab"):
            return level.element.get("subtype") != "verse"  # EpiDoc cites by part and line.
        numbering = self._break_numbering
        return numbering.restarts_in_each_unit or (numbering.is_unique and level.rank < _VERSE_RANK)

    @cached_property
    def _has_labelled_breaks(self) -> bool:
        return any(lb.get("n") or lb.get(XML_ID) for lb in self._scope.iter("{*}lb"))

    @cached_property
    def _is_cited_by_page(self) -> bool:
        has_written_lines = any(lb.get("break") != "no" for lb in self._scope.iter("{*}lb"))
        return has_written_lines and not self._verse_numbering.has_numbers

    @cached_property
    def _divisions(self) -> list[Element]:
        return list(filter(self._is_division, self._scope.iter(*to_tags(*DIVISION_ELEMENTS))))

    @cached_property
    def _break_numbering(self) -> BreakNumbering:
        def is_unit(element: Element) -> bool:
            is_block = get_local_name(element) in _RANK_BY_BLOCK
            return bool(element.get("n")) if is_block else self._is_division(element)

        return BreakNumbering(self._scope, is_unit)

    @cached_property
    def _has_depths_as_numbers(self) -> bool:
        """Whether a division's `n` is its nesting depth, as in the Deutsches Textarchiv."""
        tags = to_tags(*DIVISION_ELEMENTS)
        divisions = [division for division in self._scope.iter(*tags) if division.get("n")]
        for division in divisions:
            depth = 1 + sum(bool(ancestor.get("n")) for ancestor in division.iterancestors(*tags))
            if division.get("n") != str(depth):
                return False
        identifiers = self._document.iterfind("{*}teiHeader//{*}idno")
        has_equal_siblings = len({division.getparent() for division in divisions}) < len(divisions)
        return has_equal_siblings or any("DTA" in idno.get("type", "") for idno in identifiers)
