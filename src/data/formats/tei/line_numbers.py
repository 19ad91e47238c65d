"""Analysing how a text numbers its verses and written lines, and inferring the omitted numbers."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from functools import cached_property

from .names import VERSE_ELEMENTS, XML_ID, Element, get_local_name, has_ancestor, to_tags

# Lines inside these elements are outside the sequence of the text's own lines.
_UNCOUNTED_CONTAINERS = frozenset(("note", "rdg", "del", "orig", "sic", "figure", "fw"))
_MAX_NUMBER_DIGITS = 9

type Groups = dict[Element | None, list[Element]]  # Lines, by the closest citable ancestor.


class VerseNumbering:
    """The numbers of the verses under `scope`.

    `is_division` tests whether an element is a division whose number is always cited.
    """

    def __init__(self, scope: Element, is_division: Callable[[Element], bool]) -> None:
        self._scope = scope
        self._is_division = is_division
        self._positions: dict[Element, str] = {}
        self._examined_parents: set[Element] = set()

    def infer_group_number(self, group: Element) -> str:
        """Return the position of a division or stanza among siblings that all count from 1.

        Return "" if the verse numbers do not restart in `group`.
        """
        parent = group.getparent()
        if self.has_numbers and parent is not None and parent not in self._examined_parents:
            self._examined_parents.add(parent)
            siblings = [
                sibling
                for sibling in parent.iterchildren(group.tag)
                if (verse := sibling.find(".//{*}l")) is not None and verse.get("n") == "1"
            ]
            if len(siblings) > 1:
                self._positions |= {sibling: str(n) for n, sibling in enumerate(siblings, 1)}
        return self._positions.get(group, "")

    @cached_property
    def has_numbers(self) -> bool:
        return any(verse.get("n") for verse in self._iterate_verses())

    @cached_property
    def restarts_in_division(self) -> bool:
        """Whether the numbers restart inside a division, for example in each stanza."""
        for verses in _group_lines(self._iterate_verses(), self._is_division).values():
            numbered_verses = [verse for verse in verses if verse.get("n") and not _is_tail(verse)]
            first_number = numbered_verses[0].get("n") if numbered_verses else None
            if sum(verse.get("n") == first_number for verse in numbered_verses) > 1:
                return True
        return False

    @cached_property
    def inferred_numbers(self) -> dict[Element, str]:
        """The numbers of the verses that have no `n`, where they follow from the others."""
        has_stanza_numbers = not self.has_numbers or self.restarts_in_division

        def is_unit(element: Element) -> bool:
            is_stanza = has_stanza_numbers and get_local_name(element) == "lg"
            return bool(element.get("n")) if is_stanza else self._is_division(element)

        verses = (verse for verse in self._iterate_verses() if not self.is_quoted_in_prose(verse))
        groups = _group_lines(verses, is_unit)
        if self.has_numbers:
            return _interpolate_numbers(groups.values())
        return {
            verse: str(index + 1)
            for unit, unit_verses in groups.items()
            if unit is not None
            for verse, index in _index_lines(unit_verses)
            if not verse.get(XML_ID)
        }

    def is_quoted_in_prose(self, verse: Element) -> bool:
        return verse in self._quoted_verses

    @cached_property
    def _quoted_verses(self) -> set[Element]:
        return {
            verse
            for quotation in self._scope.iter("{*}quote", "{*}cit")
            if has_ancestor(quotation, "p")
            for verse in quotation.iter("{*}l")
        }

    def _iterate_verses(self) -> Iterable[Element]:
        return self._scope.iter(*to_tags(*VERSE_ELEMENTS))


class BreakNumbering:
    """The numbers of the `lb` elements under `scope`.

    Attributes:
        is_unique: Whether no number occurs twice in the text.
        restarts_in_each_unit: Whether each element for which `is_unit` holds counts from 1.
        inferred_numbers: The numbers of the breaks that have no `n`.
    """

    def __init__(self, scope: Element, is_unit: Callable[[Element], bool]) -> None:
        is_numbered = any(element.get("n") for element in scope.iter("{*}lb"))
        groups = _group_lines(scope.iter("{*}lb"), is_unit) if is_numbered else {}
        numbers_by_unit = {
            unit: numbers
            for unit, breaks in groups.items()
            if (numbers := [number for element in breaks if (number := element.get("n"))])
        }
        is_one_layout = not any(lb.get("edRef") for breaks in groups.values() for lb in breaks)
        self.inferred_numbers = _interpolate_numbers(groups.values()) if is_one_layout else {}
        self.is_unique = _is_unique([n for numbers in numbers_by_unit.values() for n in numbers])
        self.restarts_in_each_unit = all(
            _is_unique(numbers) and "1" in (numbers[0], self.inferred_numbers.get(groups[unit][0]))
            for unit, numbers in numbers_by_unit.items()
            if unit is not None
        )


def _is_unique(numbers: Collection[str]) -> bool:
    return len(set(numbers)) == len(numbers)


def _is_tail(line: Element) -> bool:
    """Return whether `line` completes a verse that another speaker began."""
    return line.get("part") in ("M", "F")


def _group_lines(lines: Iterable[Element], is_unit: Callable[[Element], bool]) -> Groups:
    groups: Groups = defaultdict(list)
    group_by_parent: dict[Element | None, list[Element]] = {}
    for line in lines:
        if (parent := line.getparent()) not in group_by_parent:
            ancestors = list(line.iterancestors())
            is_counted = _UNCOUNTED_CONTAINERS.isdisjoint(map(get_local_name, ancestors))
            unit = next(filter(is_unit, ancestors), None)
            group_by_parent[parent] = groups[unit] if is_counted else []
        group_by_parent[parent].append(line)
    return groups


def _index_lines(lines: list[Element]) -> Iterable[tuple[Element, int]]:
    """Yield each of `lines` with its index. The parts of a divided verse share an index."""
    index = -1
    for line in lines:
        index += index < 0 or not _is_tail(line)
        yield line, index


def _interpolate_numbers(groups: Iterable[list[Element]]) -> dict[Element, str]:
    """Number the lines without `n` in a text that numbers, for example, every fifth line.

    Lines between two numbers are numbered if the count agrees with both. Lines before the first
    number or after the last are numbered only if counting has been confirmed in this way.
    """
    confirmed_numbers: dict[Element, str] = {}
    extrapolated_numbers: dict[Element, str] = {}
    for lines in groups:
        unnumbered_lines: list[tuple[Element, int]] = []
        offset = None  # The last number minus the index of its line.
        for line, index in _index_lines(lines):
            if not (number := line.get("n")):
                unnumbered_lines.append((line, index))
            elif number.isdecimal() and len(number) <= _MAX_NUMBER_DIGITS:
                next_offset = int(number) - index
                if next_offset == (1 if offset is None else offset):
                    confirmed_numbers |= _apply_offset(unnumbered_lines, next_offset)
                elif offset is None and next_offset > 0:
                    extrapolated_numbers |= _apply_offset(unnumbered_lines, next_offset)
                unnumbered_lines, offset = [], next_offset
        # A division can be too short to have a number.
        extrapolated_numbers |= _apply_offset(unnumbered_lines, 1 if offset is None else offset)
    return confirmed_numbers | extrapolated_numbers if confirmed_numbers else {}


def _apply_offset(lines: list[tuple[Element, int]], offset: int) -> dict[Element, str]:
    return {line: str(index + offset) for line, index in lines}
