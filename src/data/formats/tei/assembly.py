"""Collecting the lines of a TEI text, with each word whole in the line in which it starts."""

from ...cleaning import HYPHENS
from ...documents import CONTINUATION, GAP, HEADING, VERSE, Line, Mark
from ...tokens import has_final_hyphen, is_word_continued
from ..line_builder import LineBuilder

_CONTINUATION_MARK = Mark(0, 0, CONTINUATION)
_HYPHENS = frozenset(f"{HYPHENS}\xad")


class LineAssembler:
    """Turns the text in `builder` into lines.

    Attributes:
        line_kind: The kind of the current line.
        line_label: The citation of the current line.
        is_continuation: Whether the current line continues the previous line's paragraph.
        starts_in_word: Whether the current line starts with the rest of the previous line's word.
        starts_new_word: Whether the markup states that the current line starts with a new word.
    """

    to_nfc = True

    def __init__(self) -> None:
        self.lines: list[Line] = []
        self.builder = LineBuilder()
        self.line_kind = VERSE
        self.line_label = ""
        self.is_continuation = False
        self.starts_in_word = False
        self.starts_new_word = False
        self._word_break_offset = -1  # Where the markup last split a word in the current line.

    def end_line(self, keep_empty: bool = False, keep_gap: bool = False) -> None:
        """Append the current line to `lines`, unless it is empty and not `keep_empty`.

        A line that is only a gap joins the previous line, so that later positions do not shift,
        unless `keep_empty` or `keep_gap`.
        """
        ends_in_word = self._word_break_offset == self.builder.length
        text, marks = self.builder.finish_line(self.to_nfc)
        if text and self.lines and self._continues_word(self.lines[-1], text):
            text, marks = self.move_first_word(text, marks)
        self.starts_in_word, self._word_break_offset = ends_in_word, -1
        self.starts_new_word = False
        is_gap = text[:1] == GAP and not text.strip(f"{GAP} ")
        if is_gap and self.lines and not (keep_empty or keep_gap):
            previous_line = self.lines[-1]
            self.lines[-1] = previous_line._replace(text=f"{previous_line.text} {GAP}".lstrip())
        elif text or keep_empty:
            if self.is_continuation:
                marks = (_CONTINUATION_MARK, *marks)
            pos = len(self.lines) + 1
            self.lines.append(Line(pos, text, self.line_kind, self.line_label, marks))

    def continue_word(self) -> None:
        """Join the next text to the last word, even if a line ends between them."""
        self.builder.join_next_text()
        if self.builder.length:
            self._word_break_offset = self.builder.length
        else:
            self.starts_in_word = True

    def has_trailing_hyphen(self) -> bool:
        suffix = self.builder.get_suffix()
        return suffix[-1:] in _HYPHENS and has_final_hyphen(suffix)

    def join_split_word(self) -> None:
        """Remove a final hyphen from the current line, and join the next text to its last word."""
        if self.has_trailing_hyphen():
            self.builder.drop_last_character()
        self.continue_word()

    def move_first_word(self, text: str, marks: tuple[Mark, ...]) -> tuple[str, tuple[Mark, ...]]:
        """Append the first word of `text` to the last line, and return the rest with its marks."""
        line = self.lines[-1]
        prefix = remove_final_hyphen(line.text)
        word, _, remainder = text.partition(" ")
        shift, remainder_start = len(prefix), len(word) + 1
        line_marks = [
            mark._replace(start=min(mark.start, shift), end=min(mark.end, shift))
            for mark in line.marks
        ]
        remainder_marks = []
        for start, end, kind, value in marks:
            if start < remainder_start:
                word_mark = Mark(shift + start, shift + min(end, len(word)), kind, value)
                _append_or_extend_mark(line_marks, word_mark)
            if start >= remainder_start or end > remainder_start:
                new_start = max(start - remainder_start, 0)
                remainder_marks.append(Mark(new_start, end - remainder_start, kind, value))
        self.lines[-1] = line._replace(text=prefix + word, marks=tuple(line_marks))
        return remainder, tuple(remainder_marks)

    def _continues_word(self, previous_line: Line, text: str) -> bool:
        last_character = previous_line.text[-1:]
        if self.starts_in_word:
            return last_character not in ("", GAP) and previous_line.kind == self.line_kind
        return (
            last_character in _HYPHENS
            and not self.starts_new_word
            and previous_line.kind == self.line_kind != HEADING
            and is_word_continued(previous_line.text, text)
        )


def remove_final_hyphen(text: str) -> str:
    return text[:-1] if has_final_hyphen(text) else text


def _append_or_extend_mark(marks: list[Mark], new_mark: Mark) -> None:
    for index, mark in enumerate(marks):
        is_adjacent = mark.start < mark.end == new_mark.start
        if is_adjacent and (mark.kind, mark.value) == (new_mark.kind, new_mark.value):
            marks[index] = mark._replace(end=new_mark.end)
            return
    marks.append(new_mark)
