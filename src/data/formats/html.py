"""Plain HTML tables for the notebook representations of results."""

from collections.abc import Iterable, Sequence
from html import escape

# A semi-transparent colour is legible on both dark and light notebook themes.
DIFFERENCE_STYLE = "background:#e8833a55"


def render_cell(content_html: str, style: str = "", tag: str = "td") -> str:
    """Return a table cell around `content_html`, which the caller has escaped."""
    return f'<{tag} style="text-align:start;padding:1px 6px;{style}">{content_html}</{tag}>'


def render_preview(
    result: object, tables: Iterable[Sequence[list[str]]], is_truncated: bool, shown_part: str
) -> str:
    """Return `tables` of rendered cells under the `repr` of `result`.

    If `is_truncated`, the title says that only the first `shown_part` ("50 links") are shown.
    """
    title = repr(result).strip("<>") + f". The first {shown_part} are shown." * is_truncated
    body = "".join(
        '<table style="margin:0 0 1em">'
        + "".join(f"<tr>{''.join(row)}</tr>" for row in rows)
        + "</table>"
        for rows in tables
    )
    # These classes stop MathJax from typesetting text between two dollar signs.
    return f'<div class="tex2jax_ignore mathjax_ignore"><p>{escape(title)}</p>{body}</div>'
