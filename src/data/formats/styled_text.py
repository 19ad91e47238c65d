"""Text with marks that can be sliced and concatenated before it becomes a line or a footnote."""

from dataclasses import dataclass
from itertools import pairwise
from unicodedata import normalize

from ..documents import Mark, Poem
from .line_builder import LineBuilder


@dataclass(slots=True)
class StyledText:
    """A string, and marks that each cover at least one of its characters."""

    text: str = ""
    marks: tuple[Mark, ...] = ()

    def __add__(self, other: StyledText) -> StyledText:
        if not other.marks:
            return StyledText(self.text + other.text, self.marks)
        offset = len(self.text)
        shifted_marks = (
            Mark(start + offset, end + offset, kind, value)
            for start, end, kind, value in other.marks
        )
        return StyledText(self.text + other.text, (*self.marks, *shifted_marks))

    def __getitem__(self, span: slice) -> StyledText:
        if not self.marks:
            return StyledText(self.text[span])
        span_start, span_end, _ = span.indices(len(self.text))
        marks = [
            Mark(max(start - span_start, 0), min(end, span_end) - span_start, kind, value)
            for start, end, kind, value in self.marks
            if start < span_end and span_start < end and span_start < span_end
        ]
        return StyledText(self.text[span], tuple(marks))

    def add_style(self, kind: str, start: int = 0, end: int | None = None) -> StyledText:
        """Return a copy with a mark of `kind` on `text[start:end]`, unless that span is empty."""
        start, end, _ = slice(start, end).indices(len(self.text))
        return StyledText(self.text, (*self.marks, Mark(start, end, kind))) if start < end else self

    def replace_span(self, start: int, end: int, replacement: str) -> StyledText:
        """Return a copy in which `replacement` stands for `text[start:end]`."""
        return self[:start] + StyledText(replacement) + self[end:]

    def normalize(self) -> StyledText:
        """Return a copy in NFC, with single spaces, and with adjacent equal marks merged."""
        if not self.marks:
            return StyledText(normalize("NFC", " ".join(self.text.split())))
        builder = LineBuilder()
        offsets = {0, len(self.text), *(offset for mark in self.marks for offset in mark[:2])}
        for start, end in pairwise(sorted(offsets)):
            kinds = {mark.kind for mark in self.marks if mark.start <= start < mark.end}
            for kind in sorted(kinds):
                builder.open_mark(kind)
            builder.add_text(self.text[start:end])
            for _ in kinds:
                builder.close_mark()
        text, marks = builder.finish_line()
        return StyledText(text, merge_adjacent_marks(text, marks))


def add_footnote(poem: Poem, footnote: StyledText) -> None:
    if footnote.marks:
        poem.footnote_marks[len(poem.footnotes)] = footnote.marks
    poem.footnotes.append(footnote.text)


def merge_adjacent_marks(text: str, marks: tuple[Mark, ...]) -> tuple[Mark, ...]:
    """Merge the spans of one kind that at most a space separates. `marks` are sorted by start."""
    merged_marks: list[Mark] = []
    last_index_by_kind: dict[str, int] = {}
    for mark in marks:
        index = last_index_by_kind.get(mark.kind) if mark.start < mark.end else None
        if index is not None and text[merged_marks[index].end : mark.start] in ("", " "):
            merged_marks[index] = merged_marks[index]._replace(end=mark.end)
        else:
            last_index_by_kind[mark.kind] = len(merged_marks)
            merged_marks.append(mark)
    return tuple(merged_marks)
