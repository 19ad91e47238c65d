"""Render a line of a result list: with its matches in bold, and shortened if it is a paragraph."""

import re
from collections.abc import Collection, Iterator, Sequence

from markupsafe import Markup

from ..data.cleaning import clean_verse
from ..data.documents import Line
from .markup import InlineElement, Spans, render_line, slice_line

MAX_WHOLE_LINE_LENGTH = 300  # In characters, as is the next.
CONTEXT_LENGTH = 80  # On each side of a match.
MAX_EXCERPTS = 4  # Of one search result.
WORD_PATTERN = re.compile(r"[^\s_]+")


def render_search_hit(line: Line, bold_words: Collection[str]) -> Markup:
    """Return `line` as HTML, with the cleaned words `bold_words` in bold."""
    word_spans = [
        (match.span(), matched_words)
        for match in (WORD_PATTERN.finditer(line.text) if bold_words else ())
        if (matched_words := set(clean_verse(match[0]).split()).intersection(bold_words))
    ]
    # Longer words are rarer, so the text around them is the likeliest to be the query's.
    word_spans.sort(key=lambda item: -max(map(len, item[1])))
    bold_spans = [span for span, _ in word_spans]
    return _render_excerpts(line, bold_spans, bold_spans[:MAX_EXCERPTS])


def render_passage_line(
    line: Line, is_match: bool, word_ranges: Sequence[tuple[int, int]]
) -> Markup:
    """Return `line` as HTML. A match is bold: in `word_ranges`, or whole if there are none."""
    if not word_ranges:
        html = render_line(line) if is_match else _render_excerpts(line, [], [])
        return Markup("<b>{}</b>").format(html) if is_match else html
    word_spans = [
        match.span()
        for match in WORD_PATTERN.finditer(line.text)
        for _ in clean_verse(match[0]).split()
    ] or [(0, len(line.text))]
    last_index = len(word_spans) - 1
    spans = [
        (word_spans[min(start, last_index)][0], word_spans[min(stop - 1, last_index)][1])
        for start, stop in word_ranges
    ]
    return _render_excerpts(line, list(_merge_spans(spans)), spans)


def _render_excerpts(line: Line, bold_spans: Spans, required_spans: Spans) -> Markup:
    """Return a short line whole, and a long one around `required_spans` or else from its start."""
    text = line.text
    excerpts = [(0, len(text))]
    if len(text) > MAX_WHOLE_LINE_LENGTH:
        spans = required_spans or [(0, CONTEXT_LENGTH)]
        excerpts = list(_merge_spans([_add_context(text, *span) for span in spans]))
    fragments = [Markup("…")] if excerpts[0][0] else []
    for start, end in excerpts:
        elements = [
            InlineElement(bold_start - start, min(bold_end, end) - start, "<b>", "</b>")
            for bold_start, bold_end in bold_spans
            if start <= bold_start < end
        ]
        fragments.append(render_line(slice_line(line, start, end), elements))
        if end < len(text):
            fragments.append(Markup("…"))
    return Markup(" ").join(fragments)


def _add_context(text: str, start: int, end: int) -> tuple[int, int]:
    """Extend a span by about CONTEXT_LENGTH characters on each side, to a space if one is near."""
    context_start, context_end = start - CONTEXT_LENGTH, end + CONTEXT_LENGTH
    if context_start > 0 and (space := text.find(" ", context_start, start)) >= 0:
        context_start = space + 1
    if context_end < len(text) and (space := text.rfind(" ", end, context_end)) >= 0:
        context_end = space
    return max(context_start, 0), min(context_end, len(text))


def _merge_spans(spans: Spans) -> Iterator[tuple[int, int]]:
    """Yield the union of `spans` as sorted spans that do not overlap."""
    (start, end), *later_spans = sorted(spans)
    for next_start, next_end in later_spans:
        if next_start > end + 1:
            yield start, end
            start = next_start
        end = max(end, next_end)
    yield start, end
