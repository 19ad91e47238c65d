"""Reading Word documents: one line per paragraph or line break, with tracked changes accepted."""

from collections.abc import Iterator
from pathlib import Path
from unicodedata import normalize

from docx.oxml.ns import qn
from lxml import etree

from ...errors import MouvanceError
from ..documents import HEADING, NOTE, VERSE, Line, Poem
from ..tokens import is_word_continued
from .docx_styles import Element, Properties, StyleSheet, is_set, list_mark_kinds, read_properties
from .line_builder import LineBuilder
from .office_packages import ARCHIVE_ERRORS, open_archive, parse_part, read_relationships
from .styled_text import StyledText, add_footnote, merge_adjacent_marks

_PARAGRAPH, _RUN, _TEXT = qn("w:p"), qn("w:r"), qn("w:t")
# Tracked deletions, a word's phonetic guide, and the copy of a text box for old versions of Word.
_UNREAD_CONTAINERS = (qn("w:del"), qn("w:moveFrom"), qn("w:rt"), "{*}Fallback")
_NOTE_REFERENCES = (qn("w:footnoteReference"), qn("w:endnoteReference"))
_BREAKS = (qn("w:br"), qn("w:cr"))
_TEXT_BY_TAG = {qn("w:tab"): " ", qn("w:ptab"): " ", qn("w:noBreakHyphen"): "-"}
_NOTICE_BY_PROPERTY = {
    "vanish": "skipped hidden text",
    "strike": "skipped struck-through text",
    "dstrike": "skipped struck-through text",
}


def read_docx(path: Path) -> Poem:
    poem = Poem(normalize("NFC", path.stem), [], str(path))
    try:
        with open_archive(path) as archive:
            document_name = read_relationships(archive, "")["officeDocument"]
            body = parse_part(archive, document_name).findall(qn("w:body"))[0]
            part_names = read_relationships(archive, document_name)
            styles, footnotes, endnotes = (
                parse_part(archive, part_names[name]) if name in part_names else etree.Element(name)
                for name in ("styles", "footnotes", "endnotes")
            )
        notes = {(note.tag, note.get(qn("w:id"), "")): note for note in (*footnotes, *endnotes)}
        lines = list(_DocumentReader(poem, StyleSheet(styles), notes).read_lines(body))
    except ARCHIVE_ERRORS as error:
        raise MouvanceError(f"{path} cannot be read as a Word document") from error
    poem.lines = [line._replace(pos=pos) for pos, line in enumerate(lines, 1) if line.text]
    if body.find(".//{*}oMath") is not None:
        poem.notices += ("skipped equations",)
    return poem


class _DocumentReader:
    """Reads the body or one note, and adds the footnotes and notices that it meets to `poem`."""

    def __init__(
        self, poem: Poem, styles: StyleSheet, notes: dict[tuple[str, str], Element]
    ) -> None:
        self._poem = poem
        self._styles = styles
        self._notes = notes
        self._builder = LineBuilder()
        self._kind = VERSE
        self._is_after_page_break = False
        self._has_custom_note_mark = False  # Whether the next text is a note's own symbol.

    def read_lines(self, container: Element) -> Iterator[Line]:
        """Yield the lines in `container`, including empty ones, with a `pos` of 0."""
        for paragraph in container.iter(_PARAGRAPH):
            if next(paragraph.iterancestors(*_UNREAD_CONTAINERS), None) is not None:
                continue
            properties = read_properties(paragraph, "w:pPr")
            if not self._builder.length:
                self._kind = HEADING if self._styles.is_heading(properties) else VERSE
            for run in _iterate_runs(paragraph):
                yield from self._read_run(run, self._styles.resolve_run(run, properties))
            if not self._is_merged_with_next(paragraph, properties):
                yield self._finish_line()

    def _is_merged_with_next(self, paragraph: Element, properties: Properties) -> bool:
        """Return whether the paragraph's mark is deleted or hidden, and a paragraph follows."""
        mark = self._styles.resolve_run(paragraph.find(qn("w:pPr")), properties)
        # With specVanish, the mark separates a heading from the text that runs on after it.
        is_hidden = is_set(mark, "vanish") and not is_set(mark, "specVanish")
        if not (is_hidden or "del" in mark or "moveFrom" in mark):
            return False
        next_block = next(paragraph.itersiblings(_PARAGRAPH, qn("w:tbl")), None)
        return next_block is not None and next_block.tag == _PARAGRAPH

    def _read_run(self, run: Element, properties: Properties) -> Iterator[Line]:
        for name, notice in _NOTICE_BY_PROPERTY.items():
            if is_set(properties, name):
                if run.findtext(_TEXT, "").strip():
                    self._add_notice(notice)
                return
        mark_kinds = list_mark_kinds(properties)
        for mark_kind in mark_kinds:
            self._builder.open_mark(mark_kind)
        for child in run:
            if child.tag in _BREAKS and child.get(qn("w:type")) in ("page", "column"):
                self._builder.add_text(" ")
                self._is_after_page_break = True
            elif child.tag in _BREAKS:
                yield self._finish_line()
            elif child.tag in _NOTE_REFERENCES:
                self._add_note(child)
            elif child.tag == qn("w:commentReference"):
                self._add_notice("skipped comments")
            elif text := _get_text(child):
                self._add_text(text)
        self._has_custom_note_mark = False
        for _ in mark_kinds:
            self._builder.close_mark()

    def _add_text(self, text: str) -> None:
        if self._has_custom_note_mark:
            return
        suffix = self._builder.get_suffix() if self._is_after_page_break else ""
        if is_word_continued(suffix, text):
            self._builder.drop_last_character()
            self._builder.join_next_text()
        self._is_after_page_break = False
        self._builder.add_text(text)

    def _add_note(self, reference: Element) -> None:
        poem = self._poem
        number = str(len(poem.footnotes) + 1)
        self._builder.add_point_mark(NOTE, number)
        self._has_custom_note_mark = reference.get(qn("w:customMarkFollows")) in ("1", "true")
        note = self._notes.get(
            (reference.tag.removesuffix("Reference"), reference.get(qn("w:id"), ""))
        )
        footnote = StyledText(f"#{number}")
        if note is not None:
            for line in _DocumentReader(poem, self._styles, {}).read_lines(note):
                footnote += StyledText(" ") + StyledText(line.text, line.marks)
        add_footnote(poem, footnote.normalize())

    def _add_notice(self, notice: str) -> None:
        if notice not in self._poem.notices:
            self._poem.notices += (notice,)

    def _finish_line(self) -> Line:
        text, marks = self._builder.finish_line()
        return Line(0, text, self._kind, "", merge_adjacent_marks(text, marks))


def _iterate_runs(paragraph: Element) -> Iterator[Element]:
    """Yield the runs of `paragraph` that are not deleted, without those of nested paragraphs."""
    for run in paragraph.iter(_RUN):
        if next(run.iterancestors(_PARAGRAPH, *_UNREAD_CONTAINERS)) is paragraph:
            yield run


def _get_text(element: Element) -> str:
    """Return the text of a child of a run. A symbol is its code point in its own font."""
    if element.tag == _TEXT:
        return element.text or ""
    if element.tag == qn("w:sym"):
        return bytes.fromhex(element.get(qn("w:char"), "").zfill(4)).decode("utf-16-be", "replace")
    return _TEXT_BY_TAG.get(element.tag, "")
