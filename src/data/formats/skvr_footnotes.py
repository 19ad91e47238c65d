"""Splitting SKVR's REFS element, which holds all the footnotes of a poem as one text.

A note starts with a sign such as "#12". Most start on a new line, but some volumes run them
together, and a sign inside a note may also be a cross-reference.
"""

import re
from collections.abc import Sequence
from itertools import pairwise

from ..documents import NOTE, Line
from .styled_text import StyledText

_NOTE_SIGN = re.compile(r"#((?:\[\w\])?\d+)?")
# Double brackets enclose the notes that the digital edition adds.
_LINE_INITIAL_SIGN = re.compile(rf"\n\s*+(?:\[\[)?{_NOTE_SIGN.pattern}")
# What precedes a sign that starts a note although its number is repeated: a dash, or the number
# of a text whose notes are numbered separately, as in "1100 a. #1".
_NOTE_SEPARATOR = re.compile(r"(?:\s-|(?P<text_number>\n\s*(?:\d[\d-]* ?[a-z]?\.?|[a-z]\.)))\s*\Z")
_SHARED_NOTE_PREFIX = re.compile(r"#\d+†?,\s*\Z")  # As in "#14,#15 Kr.: miekkojana".
_MAX_PREFIX_LENGTH = 20
# The number of a note whose "#" is missing: "4 Päällä" on a new line, or after "." or "-".
_UNSIGNED_NUMBER = re.compile(r"(?:\n|[.-]\s)\s*+(\d+)†?\s+[A-ZÄÖ]")
_SPACE_IN_SIGN = re.compile(r"#( )\d")
_BRACKETED_SIGN = re.compile(r"\[\[(#\d+†?) ?")


def split_footnotes(content: StyledText, lines: Sequence[Line]) -> list[StyledText]:
    """Return the footnotes in `content`, normalized. `lines` are the lines that refer to them."""
    content = StyledText("\n") + content
    for sign in reversed(list(_SPACE_IN_SIGN.finditer(content.text))):
        content = content.replace_span(*sign.span(1), "")
    content = _restore_missing_signs(content, lines)
    footnotes = []
    for start, end in pairwise([0, *_find_note_starts(content.text), len(content.text)]):
        if start == end or content.text[start:end].isspace():
            continue
        footnote = content[start:end].normalize()
        if footnote.text.endswith(". -") and end < len(content.text):
            footnote = footnote[: -len(" -")]
        if match := _BRACKETED_SIGN.match(footnote.text):
            footnote = footnote.replace_span(*match.span(), f"{match[1]} [[")
        footnotes.append(footnote)
    return footnotes


def _find_note_starts(text: str) -> list[int]:
    initial_signs = {sign.end(): sign for sign in _LINE_INITIAL_SIGN.finditer(text)}
    starts = [sign.start() for sign in initial_signs.values()]
    if len(starts) == text.count("#"):
        return starts
    used_numbers = {sign[1] for sign in initial_signs.values()}
    for sign in _NOTE_SIGN.finditer(text):
        number, start = sign[1], sign.start()
        prefix_span = max(start - _MAX_PREFIX_LENGTH, 0), start
        if (
            sign.end() in initial_signs
            or not number
            or _SHARED_NOTE_PREFIX.search(text, *prefix_span)
        ):
            continue
        separator = _NOTE_SEPARATOR.search(text, *prefix_span)
        if separator and separator["text_number"] and number == "1":
            starts.append(separator.start())
        if separator or number not in used_numbers:
            used_numbers.add(number)
            starts.append(start - len("[[") if text.endswith("[[", 0, start) else start)
    return sorted(starts)


def _restore_missing_signs(content: StyledText, lines: Sequence[Line]) -> StyledText:
    """Insert "#" before a number that follows the previous note and that `lines` refer to."""
    for match in reversed(list(_UNSIGNED_NUMBER.finditer(content.text))):
        number, start = match[1], match.start(1)
        previous_sign = _NOTE_SIGN.match(content.text, max(content.text.rfind("#", 0, start), 0))
        if (
            previous_sign
            and previous_sign[1] == str(int(number) - 1)
            and not re.search(rf"#{number}(?!\d)", content.text)
            and any(
                mark.kind == NOTE and mark.value.rstrip("†") == number
                for line in lines
                for mark in line.marks
            )
        ):
            content = content.replace_span(start, start, "#")
    return content
