"""Assembling a line's reading text and marks from the text fragments between markup."""

from operator import attrgetter
from unicodedata import combining, normalize

from ..documents import Mark


class LineBuilder:
    """Concatenates text fragments, collapsing whitespace and tracking the offsets of marks."""

    def __init__(self) -> None:
        self.length = 0  # The number of characters in the current line.
        self.is_joining = False  # Whether the next text continues the last word.
        self._fragments: list[str] = []
        self._marks: list[Mark] = []
        self._open_marks: list[Mark] = []  # A stack of the marks whose end is not yet known.
        self.has_pending_space = False

    def add_text(self, text: str) -> None:
        fragment = " ".join(text.split())
        if not fragment:
            self.has_pending_space |= bool(text)
            return
        if self.length and not self.is_joining and (self.has_pending_space or text[0].isspace()):
            # A diacritic in an element of its own belongs to the preceding letter.
            fragment = fragment if combining(fragment[0]) else f" {fragment}"
        self._fragments.append(fragment)
        self.length += len(fragment)
        self.has_pending_space = text[-1].isspace()
        self.is_joining = False

    def join_next_text(self) -> None:
        """Make the next text continue the last word, ignoring any whitespace in between."""
        self.is_joining = True

    def drop_last_character(self) -> None:
        self._fragments[-1] = self._fragments[-1][:-1]
        self.length -= 1

    def get_suffix(self) -> str:
        """Return the last two characters of the current line."""
        if self._fragments and len(self._fragments[-1]) > 1:
            return self._fragments[-1][-2:]
        # Three fragments are needed if `drop_last_character` has emptied one of them.
        return "".join(fragment[-2:] for fragment in self._fragments[-3:])[-2:]

    def add_point_mark(self, kind: str, value: str) -> None:
        """Add a mark that covers no text, at the current offset."""
        self._marks.append(Mark(self.length, self.length, kind, value))

    def open_mark(self, kind: str, value: str = "") -> None:
        self._open_marks.append(Mark(self.length, self.length, kind, value))

    def close_mark(self) -> None:
        """End the most recently opened mark, and discard it if it covers no text."""
        mark = self._open_marks.pop()
        if mark.start < self.length:
            self._marks.append(Mark(mark.start, self.length, mark.kind, mark.value))

    def finish_line(self, to_nfc: bool = True) -> tuple[str, tuple[Mark, ...]]:
        """Return the current line's text and marks, and start a new line.

        Marks that are still open continue in the new line.
        """
        text, marks = "".join(self._fragments), self._marks
        if self._open_marks:
            marks += (
                mark._replace(end=self.length)
                for mark in self._open_marks
                if mark.start < self.length
            )
            self._open_marks = [mark._replace(start=0) for mark in self._open_marks]
        self._fragments = []
        self.length = 0
        self.is_joining = False
        if not marks:
            return normalize("NFC", text) if to_nfc else text, ()
        self._marks = []
        # Exclude a leading space from each mark, and clamp marks that covered a dropped character.
        for index, (start, end, kind, value) in enumerate(marks):
            if end > len(text) or (start < end and text[start] == " "):
                if text[start : start + 1] == " ":
                    start += 1
                marks[index] = Mark(min(start, len(text)), min(end, len(text)), kind, value)
        normalized_text = normalize("NFC", text) if to_nfc else text
        if normalized_text != text:
            nfc_offsets = _map_offsets_to_nfc(text, marks)
            marks = [
                mark._replace(start=nfc_offsets[mark.start], end=nfc_offsets[mark.end])
                for mark in marks
            ]
        return normalized_text, tuple(sorted(marks, key=attrgetter("start")))


def _map_offsets_to_nfc(text: str, marks: list[Mark]) -> dict[int, int]:
    """Map each start and end offset of `marks` in `text` to its offset in the NFC form of `text`.

    Characters never compose across a space, so the text before an offset's word is normalized only
    once, which keeps the running time linear.
    """
    nfc_offsets = {}
    prefix_end = 0
    prefix_nfc_length = 0  # The length of text[:prefix_end] in NFC.
    for offset in sorted({offset for mark in marks for offset in (mark.start, mark.end)}):
        word_start = max(text.rfind(" ", prefix_end, offset), prefix_end)
        prefix_nfc_length += len(normalize("NFC", text[prefix_end:word_start]))
        prefix_end = word_start
        nfc_offsets[offset] = prefix_nfc_length + len(normalize("NFC", text[word_start:offset]))
    return nfc_offsets
