"""The columns and rows of the table of links."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from ..data.documents import Line, Poem
from .link import Link, Span

SCORE_DECIMALS = 4

# For each column name, a field of `LinkedLines` and the attribute of it that the column holds.
type LinkColumns = dict[str, tuple[str, str]]


class LinkedLines(NamedTuple):
    """A link with its lines and witnesses and, for a verse in a paragraph, its offsets there."""

    link: Link
    a: Line
    b: Line
    poem_a: Poem
    poem_b: Poem
    span: Span | None


def get_link_columns(poems: Sequence[Poem], has_spans: bool = False) -> LinkColumns:
    """Return the columns of the table of links. The HTML page's download uses them too."""
    columns = {
        "line_a": ("a", "pos"),
        "line_b": ("b", "pos"),
        "score": ("link", "score"),
        "kind": ("link", "kind"),
        "text_a": ("a", "text"),
        "text_b": ("b", "text"),
    }
    if any(map(has_labels, poems)):
        columns |= {"label_a": ("a", "label"), "label_b": ("b", "label")}
    if len(poems) > 2:
        columns |= {"witness_a": ("poem_a", "id"), "witness_b": ("poem_b", "id")}
    if has_spans:
        columns |= {"start": ("span", "start"), "end": ("span", "end")}
    return columns


def iterate_link_rows(
    linked_lines: Iterable[LinkedLines], columns: LinkColumns
) -> Iterator[list[Any]]:
    """Yield the values of `columns` for each link."""
    for item in linked_lines:
        rounded_link = item.link._replace(score=round(item.link.score, SCORE_DECIMALS))
        sources = item._asdict() | {"link": rounded_link}
        yield [getattr(sources[source], attribute, None) for source, attribute in columns.values()]


def has_labels(poem: Poem) -> bool:
    return any(line.label for line in poem.lines)
