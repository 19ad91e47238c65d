"""The result of aligning two witnesses."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from ..data.documents import Poem
from ..models.fasttext import WordVectors
from .link import Corrections, Link, Spans, swap_span_sides
from .link_rows import LinkedLines, get_link_columns, iterate_link_rows


@dataclass(repr=False)
class Alignment:
    """The links between the lines of two witnesses.

    `pandas.DataFrame(alignment)` is its table of links, and a notebook displays its first links.

    Attributes:
        a: The first witness.
        b: The second witness.
        method: The name of the method: "default", "paper" or "iteal".
        links: The links, sorted by their line in `a` and then by their line in `b`.
        echoes: Pairs of similar lines that are not linked, if they were requested.
        corrections: The corrections that were applied.
        vectors: The word vectors that the "paper" method used, or None for another method.
        spans: For each link `(link.a, link.b)` between a verse and a paragraph, the paragraph's
            `side` (0 or 1) and the verse's character offsets `start` and `end` in it.
    """

    a: Poem
    b: Poem
    method: str
    links: list[Link]
    echoes: list[Link] = field(default_factory=list)
    corrections: Corrections = field(default_factory=Corrections)
    vectors: WordVectors | None = None
    spans: Spans = field(default_factory=dict)

    def __repr__(self) -> str:
        return (
            f"<Alignment of {self.a.id} and {self.b.id}: {len(self.links):,} links ({self.method})>"
        )

    def __iter__(self) -> Iterator[dict[str, Any]]:
        """Yield a record for each link and each echo, which `pandas.DataFrame` accepts."""
        columns = get_link_columns([self.a, self.b], has_spans=bool(self.spans))
        for row in iterate_link_rows(self.iterate_linked_lines(self.links + self.echoes), columns):
            yield dict(zip(columns, row, strict=True))

    def _repr_html_(self) -> str:
        from .notebook import render_link_preview

        return render_link_preview(self, self.a, self.b, self.iterate_linked_lines(self.links))

    def iterate_linked_lines(self, links: Iterable[Link]) -> Iterator[LinkedLines]:
        """Look up the lines of links.

        Args:
            links: Links or echoes of this alignment.

        Returns:
            An iterator over each link with its two lines. Of a paragraph in `spans`, the text is
            only the linked part.
        """
        lines_a, lines_b = ({line.pos: line for line in poem.lines} for poem in (self.a, self.b))
        for link in links:
            lines = [lines_a[link.a], lines_b[link.b]]
            if span := self.spans.get((link.a, link.b)):
                text = lines[span.side].text[span.start : span.end]
                lines[span.side] = lines[span.side]._replace(text=text, marks=())
            yield LinkedLines(link, lines[0], lines[1], self.a, self.b, span)

    def swap_sides(self) -> Alignment:
        """Exchange the two witnesses.

        Returns:
            The same alignment from `b` to `a`, with its links and echoes sorted again.
        """
        return Alignment(
            self.b,
            self.a,
            self.method,
            sorted(link.swap_sides() for link in self.links),
            sorted(echo.swap_sides() for echo in self.echoes),
            self.corrections.swap_sides(),
            self.vectors,
            swap_span_sides(self.spans),
        )
