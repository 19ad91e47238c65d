"""Prepare a poem's footnotes for display, with their numbers, styles and referring lines."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from markupsafe import Markup

from ..data.documents import NOTE, Line, Poem
from .markup import get_footnote_number, render_line, slice_line

_NUMBER_PATTERN = re.compile(r"#((?:\[\w\])?\d+)")
# A footnote that several markers share starts with all of their numbers, as in "#14,#15".
_PREFIX_PATTERN = re.compile(rf"(?:{_NUMBER_PATTERN.pattern}†?(?:,?\s*(?=#\d)|\s*))*")


class Footnote(NamedTuple):
    numbers: list[str]
    anchor_numbers: list[str]  # Those of `numbers` that no earlier footnote has.
    line_positions: list[int]  # For each number that has a marker, the first line with it.
    html: Markup


def parse_footnotes(poem: Poem) -> list[Footnote]:
    # The lines are reversed so that the first reference to a footnote overwrites later ones.
    position_by_number = {
        get_footnote_number(mark): line.pos
        for line in reversed(poem.lines)
        for mark in line.marks
        if mark.kind == NOTE
    }
    footnotes, used_numbers = [], set[str]()
    for numbers, line in split_footnotes(poem):
        positions = dict.fromkeys(filter(None, map(position_by_number.get, numbers)))
        footnotes.append(
            Footnote(
                numbers,
                [number for number in numbers if number not in used_numbers],
                list(positions),
                render_line(line),
            )
        )
        used_numbers.update(numbers)
    return footnotes


def split_footnotes(poem: Poem) -> Iterator[tuple[list[str], Line]]:
    """Yield the numbers with which each footnote starts, and its remaining text with its marks."""
    for footnote_index, text in enumerate(poem.footnotes):
        prefix = match[0] if (match := _PREFIX_PATTERN.match(text)) else ""
        line = Line(0, text, marks=poem.footnote_marks.get(footnote_index, ()))
        numbers = list(dict.fromkeys(_NUMBER_PATTERN.findall(prefix)))
        yield numbers, slice_line(line, len(prefix), len(text))
