"""The HTML representation of an alignment in a notebook."""

from collections.abc import Iterator
from html import escape
from itertools import islice

from ..data.documents import Poem
from ..data.formats.html import DIFFERENCE_STYLE, render_cell, render_preview
from .character_diff import Segments, diff_characters
from .link_rows import LinkedLines

MAX_PREVIEW_LINKS = 50


def render_link_preview(
    result: object, a: Poem, b: Poem, linked_lines: Iterator[LinkedLines]
) -> str:
    """Return an HTML table of the first links, titled with the `repr` of `result`."""
    rows = [[render_cell(escape(title), tag="th") for title in ("", a.id, "", b.id, "link")]]
    for link, line_a, line_b, *_ in islice(linked_lines, MAX_PREVIEW_LINKS):
        html_a, html_b = map(_render_segments, diff_characters(line_a.text, line_b.text))
        cells = str(link.a), html_a, str(link.b), html_b, f"{link.kind}, {link.score:.2f}"
        rows.append(list(map(render_cell, cells)))
    is_truncated = next(linked_lines, None) is not None
    return render_preview(result, [rows], is_truncated, f"{MAX_PREVIEW_LINKS} links")


def _render_segments(segments: Segments) -> str:
    return "".join(
        f'<span style="{DIFFERENCE_STYLE}">{escape(text)}</span>' if is_different else escape(text)
        for text, is_different in segments
    )
