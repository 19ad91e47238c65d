"""Reading a TEI document while recording where in the tree each part of the text comes from."""

import re
from collections.abc import Callable
from typing import NamedTuple

from ...documents import FOREIGN, Line, Mark
from ...tokens import find_token_starts
from .assembly import remove_final_hyphen
from .names import Element
from .reading import TeiReader
from .texts import TeiText

# The kind of mark that covers an outermost `w`. Its value is the element's index among all `w`s.
_WORD_MARK = "w"
# Text that whitespace normalization does not change, so that its offsets map one-to-one.
_VERBATIM_TEXT = re.compile(r"\S+(?: \S+)*")


class Fragment(NamedTuple):
    """A span of a line's text, and its source in the tree."""

    start: int  # Character offsets in the line.
    end: int
    node: Element
    node_part: str  # TEXT, TAIL or WHOLE.
    node_offset: int  # The character offset in the node's text or tail.


class Token(NamedTuple):
    """A token of a line."""

    text: str
    start: int  # The character offset in the line.
    elements: list[Element]  # The existing `w` of the token, or one per part; may be empty.


class TracingReader(TeiReader):
    """A reader that maps the reading text back to the tree, so that it can be annotated."""

    to_nfc = False  # Offsets must count the characters as they are in the file.

    def __init__(self, text: TeiText) -> None:
        super().__init__(text)
        self.fragments: list[Fragment] = []
        self.fragment_ranges: list[range] = []  # The indices of each line's fragments.
        self._word_elements: list[Element] = []
        self._line_start_index = 0  # The index of the current line's first fragment.
        self._word_depth = 0

    def append_text(self, text: str, node: Element, node_part: str) -> None:
        builder = self.builder
        previous_end = 0
        for match in _VERBATIM_TEXT.finditer(text):
            builder.add_text(text[previous_end : match.end()])
            previous_end = match.end()
            start = builder.length - len(match[0])
            self.fragments.append(Fragment(start, builder.length, node, node_part, match.start()))
        builder.add_text(text[previous_end:])

    def join_split_word(self) -> None:
        previous_length = self.builder.length
        super().join_split_word()
        if self.builder.length < previous_length:
            self._drop_hyphen()

    def move_first_word(self, text: str, marks: tuple[Mark, ...]) -> tuple[str, tuple[Mark, ...]]:
        shift, word_length = len(remove_final_hyphen(self.lines[-1].text)), len(text.split()[0])
        fragments = self.fragments[self._line_start_index :]
        del self.fragments[self._line_start_index :]
        if shift < len(self.lines[-1].text):
            self._drop_hyphen()
        self.fragments += _slice_fragments(fragments, 0, word_length, shift)
        self._line_start_index = len(self.fragments)
        self.fragment_ranges[-1] = range(self.fragment_ranges[-1].start, self._line_start_index)
        self.fragments += _slice_fragments(fragments, word_length + 1, len(text), 0)
        return super().move_first_word(text, marks)

    def _drop_hyphen(self) -> None:
        """Shorten the last fragment. Its hyphen stays in the file, between two fragments."""
        fragment = self.fragments.pop()
        if fragment.end - fragment.start > 1:
            self.fragments.append(fragment._replace(end=fragment.end - 1))

    def end_line(self, keep_empty: bool = False, keep_gap: bool = False) -> None:
        super().end_line(keep_empty, keep_gap)
        if len(self.lines) > len(self.fragment_ranges):
            self.fragment_ranges.append(range(self._line_start_index, len(self.fragments)))
        self._line_start_index = len(self.fragments)

    def read_word(self, element: Element) -> None:
        mark_kind = "" if self._word_depth else _WORD_MARK
        self.builder.open_mark(mark_kind, str(len(self._word_elements)))
        self._word_elements.append(element)
        self._word_depth += 1
        super().read_word(element)
        self._word_depth -= 1
        self.builder.close_mark()

    def tokenize_line(self, line: Line, tokenize: Callable[[str], list[str]]) -> list[Token]:
        """Return one token per `w` in `line`, and apply `tokenize` to the text between them."""
        tokens: list[Token] = []

        def add_unmarked_tokens(start: int, end: int) -> None:
            text = line.text[start:end]
            if words := tokenize(text):
                offsets = find_token_starts(text, words)
                tokens.extend(
                    Token(word, start + offset, [])
                    for word, offset in zip(words, offsets, strict=True)
                )

        previous_end = 0
        for start, end, kind, value in line.marks:
            if kind != _WORD_MARK:
                continue
            element = self._word_elements[int(value)]
            is_adjacent_to_word = start == previous_end and tokens and tokens[-1].elements
            if is_adjacent_to_word and element.get("part") in ("M", "F"):
                _, word_start, elements = tokens.pop()
                tokens.append(Token(line.text[word_start:end], word_start, [*elements, element]))
            else:
                add_unmarked_tokens(previous_end, start)
                tokens.append(Token(line.text[start:end], start, [element]))
            previous_end = end
        add_unmarked_tokens(previous_end, len(line.text))
        return tokens


def _slice_fragments(
    fragments: list[Fragment], start: int, end: int, new_start: int
) -> list[Fragment]:
    """Return the parts of `fragments` from `start` to `end`, shifted to begin at `new_start`."""
    return [
        fragment._replace(
            start=max(fragment.start, start) - start + new_start,
            end=min(fragment.end, end) - start + new_start,
            node_offset=fragment.node_offset + max(start - fragment.start, 0),
        )
        for fragment in fragments
        if max(fragment.start, start) < min(fragment.end, end)
    ]


def get_token_language(line: Line, token: Token) -> str | None:
    """Return the primary language subtag of a foreign token, or "" if it has no xml:lang.

    Return None for a token in the text's main language.
    """
    languages = [
        language
        for start, end, kind, language in line.marks
        if kind == FOREIGN and start <= token.start < end
    ]
    return next(filter(None, reversed(languages)), "").partition("-")[0] if languages else None
