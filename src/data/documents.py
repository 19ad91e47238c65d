"""The document types that every reader returns. A witness of a text is also a `Poem`.

A line's `text` is its reading text: the words of the author or singer, with the editor's
punctuation and square brackets. All other markup of the source is stored in separate fields, so
that only a format's reader has to know that format.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

# Values of `Line.kind`. They are the tag names of SKVR's XML.
VERSE = "V"
PROSE = "L"
HEADING = "CPT"
REMARK = "K"

# Values of `Mark.kind` other than type styles.
NOTE = "note"
REFRAIN = "refrain"
PAGE = "page"
FOREIGN = "foreign"
NORMALIZED = "normalized"
LEMMA = "lemma"  # Covers a word that the source has lemmatized. The value is the lemma.
CONTINUATION = "continuation"  # At offset 0 of a line that continues the previous line's paragraph.

# The `Poem.metadata` field in which a witness such as A* or Ac has the id of its manuscript, A.
MANUSCRIPT_FIELD = "manuscript"

GAP = "…"  # Represents lost or illegible text in the reading text.


class Mark(NamedTuple):
    """Markup that the source attaches to the span `text[start:end]` of a line.

    A note, a refrain and the start of a page cover no text, so their `start` equals their `end`.

    Attributes:
        start: The character offset at which the span starts, from 0.
        end: The character offset at which the span ends, exclusive.
        kind: A type style such as "italic", or another annotation such as "foreign", "note",
            "refrain" or "page".
        value: The number of a note or page, the words of a refrain, or other data of the mark.
    """

    start: int
    end: int
    kind: str
    value: str = ""


class Line(NamedTuple):
    """One line of a poem.

    Attributes:
        pos: The position in the poem, from 1, counting lines of every kind. In a plain text file,
            this is the line number.
        text: The reading text.
        kind: "V" for a verse, "L" for prose, "CPT" for a heading or "K" for an editor's remark.
        label: The edition's full citation of every word in the line, such as "12", "1.7" or
            "B04K1V2", or "" if it has none. It is text, and consecutive lines can share it.
        marks: The styled spans, notes and other markup of the line.
    """

    pos: int
    text: str
    kind: str = VERSE
    label: str = ""
    marks: tuple[Mark, ...] = ()

    @property
    def citation(self) -> str:
        """The label, or the position if the line has no label."""
        return self.label or str(self.pos)

    @property
    def is_continuation(self) -> bool:
        """Whether the line continues the paragraph of the previous line, as after TEI's `lb`."""
        return any(mark.kind == CONTINUATION for mark in self.marks)


@dataclass(slots=True)
class Poem:
    """A poem, or a witness of a text.

    Attributes:
        id: The identifier, which is unique in a corpus.
        lines: The lines of every kind, in order.
        source: The name of the file that the poem was read from.
        metadata: The source's metadata, such as the place and year, by field name.
        footnotes: The texts of the footnotes. The one that starts with "#12" belongs to the note
            mark with the value "12".
        footnote_marks: The styled spans of each footnote that has any, by its index in `footnotes`.
        notices: Messages for the user about how the source was read, such as "skipped the
            translation".
    """

    id: str
    lines: list[Line]
    source: str = ""
    metadata: dict[str, str] = field(default_factory=dict)
    footnotes: list[str] = field(default_factory=list)
    footnote_marks: dict[int, tuple[Mark, ...]] = field(default_factory=dict)
    notices: tuple[str, ...] = field(default=(), compare=False)

    @property
    def verses(self) -> list[Line]:
        """The lines that are verses."""
        return [line for line in self.lines if line.kind == VERSE]

    @property
    def reading_lines(self) -> list[Line]:
        """The verse and prose lines, without headings and the editor's remarks."""
        return [line for line in self.lines if line.kind in (VERSE, PROSE)]
