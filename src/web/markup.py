"""Render a line as HTML: its escaped text, the source's marks, and highlights that a page adds."""

import re
from collections.abc import Collection, Iterable, Mapping
from html import escape
from itertools import pairwise
from typing import NamedTuple

import regex
from markupsafe import Markup

from ..align.character_diff import diff_characters
from ..data.documents import NOTE, PAGE, REFRAIN, Line, Mark

_STYLE_TAGS = {
    "italic": ("<i>", "</i>"),
    "foreign": ("<i>", "</i>"),
    "superscript": ("<sup>", "</sup>"),
    "subscript": ("<sub>", "</sub>"),
    "underline": ("<u>", "</u>"),
    **{kind: (f'<span class="{kind}">', "</span>") for kind in ("smallcaps", "spaced", "tied")},
}
_EDITORIAL_TAGS = '<span class="editorial">', "</span>"
_BRACKETED_PATTERN = re.compile(r"\[[^\[\]]*\]")
_LETTERS_OR_SPACE_PATTERN = regex.compile(
    r"(?V1)[[\p{L}\p{N}]--ʼ][[\p{L}\p{N}\p{M}]--ʼ]*|(?P<space>[\s_]+)"
)
# In characters. A longer line is prose, and its differences are not marked.
_MAX_DIFF_LENGTH = 2000

type Spans = list[tuple[int, int]]


class InlineElement(NamedTuple):
    """An HTML element around `text[start:end]`."""

    start: int
    end: int
    opening_tag: str
    closing_tag: str


def render_line(
    line: Line,
    extra_elements: Iterable[InlineElement] = (),
    footnote_numbers: Collection[str] = (),
) -> Markup:
    """Return `line` as HTML, with `extra_elements` around parts of its text.

    A note marker becomes a link if its number is among `footnote_numbers`.
    """
    text = line.text
    if not (line.marks or extra_elements):
        html = escape(text)
        return Markup(_BRACKETED_PATTERN.sub(_wrap_brackets, html) if "[" in html else html)
    elements = list(extra_elements)
    elements += [
        InlineElement(*match.span(), *_EDITORIAL_TAGS)
        for match in _BRACKETED_PATTERN.finditer(text)
    ]
    insertions: dict[int, str] = {}
    for mark in line.marks:
        if mark.kind in _STYLE_TAGS:
            elements.append(InlineElement(mark.start, mark.end, *_STYLE_TAGS[mark.kind]))
        elif mark.kind in (NOTE, PAGE, REFRAIN):
            html = _render_insertion(mark, text, footnote_numbers)
            insertions[mark.end] = insertions.get(mark.end, "") + html
    return Markup(_nest_elements(text, elements, insertions))


def render_differences(first: Line, second: Line) -> tuple[Markup, Markup]:
    """Return two lines as HTML, with `<mark>` around the letters that differ."""
    first_html, second_html = (
        render_line(line, [InlineElement(*span, "<mark>", "</mark>") for span in spans])
        for line, spans in zip(
            (first, second), find_differing_spans(first.text, second.text), strict=True
        )
    )
    return first_html, second_html


def find_differing_spans(first: str, second: str) -> tuple[Spans, Spans]:
    """Return the (start, end) offsets at which each text differs from the other.

    Only letters are compared, because brackets and punctuation come from the editors.
    """
    if first == second or max(len(first), len(second)) > _MAX_DIFF_LENGTH:
        return [], []
    first_letters, first_offsets = _extract_letters(first)
    second_letters, second_offsets = _extract_letters(second)
    first_segments, second_segments = diff_characters(first_letters, second_letters)
    return (
        _map_to_spans(first_segments, first_offsets),
        _map_to_spans(second_segments, second_offsets),
    )


def slice_line(line: Line, start: int, end: int) -> Line:
    """Return the part `text[start:end]` of `line`, with the marks that are in it."""
    marks = tuple(
        mark._replace(start=max(mark.start, start) - start, end=min(mark.end, end) - start)
        for mark in line.marks
        if mark.start <= end and mark.end >= start
    )
    return line._replace(text=line.text[start:end], marks=marks)


def get_footnote_number(mark: Mark) -> str:
    return mark.value.rstrip("†")


def _wrap_brackets(match: re.Match[str]) -> str:
    return match[0].join(_EDITORIAL_TAGS)


def _render_insertion(mark: Mark, text: str, footnote_numbers: Collection[str]) -> str:
    """Return the HTML of a refrain, page break or note marker, which `text` does not contain."""
    content = escape(mark.value)
    if mark.kind == REFRAIN:
        space_before = " " if text[mark.start - 1 : mark.start].strip() else ""
        space_after = " " if text[mark.end : mark.end + 1].isalnum() else ""
        return f'{space_before}<i class="refrain">{content}</i>{space_after}'
    if mark.kind == PAGE:
        return f'<sup class="marker page-break" title="Page break in the source">{content}</sup>'
    if (number := get_footnote_number(mark)) in footnote_numbers:
        content = f'<a href="#note-{number}" aria-label="Footnote {number}">{content}</a>'
    return f'<sup class="marker">{content}</sup>'


def _nest_elements(text: str, elements: list[InlineElement], insertions: Mapping[int, str]) -> str:
    """Return `text` as well-formed HTML with `elements`, and with `insertions` at their offsets.

    Where two elements overlap, the later one is closed and reopened. An insertion is outside all
    elements.
    """
    element_offsets = (offset for element in elements for offset in (element.start, element.end))
    boundaries = sorted({0, len(text), *insertions, *element_offsets})
    fragments = [insertions.get(0, "")]
    open_elements: list[InlineElement] = []
    for start, end in pairwise(boundaries):
        active_elements = [element for element in elements if element.start <= start < element.end]
        while open_elements != active_elements[: len(open_elements)]:
            fragments.append(open_elements.pop().closing_tag)
        fragments += [element.opening_tag for element in active_elements[len(open_elements) :]]
        fragments.append(escape(text[start:end]))
        open_elements = active_elements
        if end in insertions or end == boundaries[-1]:
            fragments += [element.closing_tag for element in reversed(open_elements)]
            fragments.append(insertions.get(end, ""))
            open_elements = []
    return "".join(fragments)


def _extract_letters(text: str) -> tuple[str, list[int]]:
    """Return the words of `text` joined by spaces, and each character's offset (-1 for a space)."""
    letters, offsets = list[str](), list[int]()
    for match in _LETTERS_OR_SPACE_PATTERN.finditer(text):
        if not match["space"]:
            letters += match[0]
            offsets += range(*match.span())
        elif letters and letters[-1] != " ":
            letters.append(" ")
            offsets.append(-1)
    return "".join(letters).rstrip(), offsets


def _map_to_spans(segments: Iterable[tuple[str, bool]], offsets: list[int]) -> Spans:
    """Return the spans of the original text that the differing `segments` cover."""
    spans: Spans = []
    segment_start = 0
    for segment, is_different in segments:
        segment_end = segment_start + len(segment)
        if is_different:
            for offset in offsets[segment_start:segment_end]:
                if spans and spans[-1][1] == offset:
                    spans[-1] = spans[-1][0], offset + 1
                elif offset >= 0:
                    spans.append((offset, offset + 1))
        segment_start = segment_end
    return spans
