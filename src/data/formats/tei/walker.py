"""Traversing a TEI text and splitting it into lines at block elements and line breaks."""

import re
import sys
from collections.abc import Callable
from functools import cached_property
from typing import Any

from ....errors import MouvanceError
from ...documents import FOREIGN, HEADING, PROSE, VERSE, Line
from ...tokens import is_word_continued
from .assembly import LineAssembler
from .breaks import has_spaced_breaks
from .citations import CitationTracker
from .languages import detect_main_language
from .names import (
    DIVISION_ELEMENTS,
    VERSE_ELEMENTS,
    XML_ID,
    XML_LANG,
    Element,
    get_local_name,
    get_referenced_ids,
    has_ancestor,
    to_tags,
)
from .sections import Sections
from .texts import TeiText

# The part of a node that a fragment of reading text comes from. TEXT and TAIL are the names of
# lxml's attributes. WHOLE is for text that replaces the node, such as an entity's.
TEXT = "text"
TAIL = "tail"
WHOLE = "whole"

_KIND_BY_BLOCK_ELEMENT = {
    "lg": VERSE,
    **dict.fromkeys(
        """p ab speaker stage trailer item cell u opener closer salute signed dateline byline body
        sp castItem epigraph argument addrLine""".split(),  # noqa: SIM905
        PROSE,
    ),
    **dict.fromkeys(DIVISION_ELEMENTS, PROSE),
    "head": HEADING,
}
_BREAK_ELEMENTS = ("lb", "pb", "cb", "gb", "milestone")
_WORD_BREAK_TYPES = ("worddiv", "inWord")  # Older EpiDoc's equivalents of break="no".
_CLOSING_PUNCTUATION = re.compile(r"[,.;:·\u0387\u037e](?:\s|$)")
_INDENTATION = re.compile(r"\s*\n\s*")
# libxml2 accepts 256 levels of nesting, each of which takes up to a dozen frames to traverse.
_MIN_RECURSION_LIMIT = 5000

type Handler = Callable[[Element], None]


class TextWalker(LineAssembler):
    """Builds the lines of the editor's text, or of one witness, in a single pass over the tree.

    This class handles blocks, breaks and attached variants. Its subclasses add words and editorial
    markup in `build_handlers`. The content of an element that has no handler is read as text.
    """

    def __init__(self, text: TeiText) -> None:
        super().__init__()
        self.poem_id, self.source, self.document, self.apparatus = text[:4]
        self.witness_id, self.applied_hands = text.witness_id, text.applied_hands
        self.has_verses = True  # Whether the text has any `l` or `line` element.
        # While this is not None, text is skipped up to the end of this element or id.
        self.skip_until: str | Element | None = None
        self.current_entity: Element | None = None  # The outermost entity being expanded.
        self._citation: CitationTracker
        self._main_language: str | None = None
        self._is_splitting_at_lb = False
        self._is_in_paragraph = False  # Whether the lines of the innermost block are running text.
        self._is_after_indentation = False  # Whether the last text only lays out the XML source.
        self.is_in_word = False  # True inside a `w` whose whitespace is only source formatting.
        self.has_word_text = False  # Whether that `w` has added any text yet.
        self.is_after_token = False  # Whether the last text ended a `w`, or a `pc` after one.
        # A break after a hyphen. The next text determines whether it splits a word.
        self._pending_break: Element | None = None
        self._handlers = self.build_handlers()
        self._handlers_by_tag: dict[Any, Handler] = {}  # A cache of `_handlers`.

    def build_handlers(self) -> dict[str, Handler]:
        """Return the handlers by local name, which is "" for entities and comments."""
        return {
            **dict.fromkeys(_KIND_BY_BLOCK_ELEMENT, self._read_block),
            **dict.fromkeys(VERSE_ELEMENTS, self._read_verse),
            **dict.fromkeys(_BREAK_ELEMENTS, self.read_break),
            **dict.fromkeys(("space", "caesura"), lambda _: self.builder.add_text(" ")),
            **dict.fromkeys(("seg", "s", "text"), self._read_citable_span),
        }

    def read_lines(self, sections: Sections) -> list[Line]:
        """Return the lines of `sections`. If they have no `l`, each written line is a verse."""
        sys.setrecursionlimit(max(sys.getrecursionlimit(), _MIN_RECURSION_LIMIT))
        verses = sections.scope.iter(*to_tags(*VERSE_ELEMENTS))
        self.has_verses = any(not has_ancestor(verse, "note") for verse in verses)
        self.line_kind = PROSE if self.has_verses else VERSE
        self._is_splitting_at_lb = not self.has_verses
        self._main_language = detect_main_language(sections.scope)
        self._citation = CitationTracker(self.document, sections.scope)
        for root in sections.roots:
            self.read_content(root)
            self._end_block()
        if isinstance(self.skip_until, str) and self.skip_until:
            raise MouvanceError(
                f"{self.source}: a span ends at #{self.skip_until}, "
                "but no later element has that xml:id"
            )
        return self.lines

    def read_content(self, element: Element) -> None:
        """Read the text and children of `element`."""
        if text := element.text:
            self.read_text(text, element, TEXT)
        for child in element:
            self.read_node(child)
            if tail := child.tail:
                self.read_text(tail, child, TAIL)

    def read_node(self, node: Element) -> None:
        """Read `node`, without its tail, using the handler for its name."""
        if (handler := self._handlers_by_tag.get(node.tag)) is None:
            handler = self._handlers.get(get_local_name(node), self.read_content)
            self._handlers_by_tag[node.tag] = handler
        if self.apparatus.entries_by_start_id and self.witness_id:
            self._read_attached_variants(node)
        language = self._main_language is not None and node.get(XML_LANG)
        if language and language.partition("-")[0] != self._main_language:
            self.builder.open_mark(FOREIGN, language)
            handler(node)
            self.builder.close_mark()
        else:
            handler(node)
        if self.skip_until is not None and self.skip_until in (node, node.get(XML_ID)):
            self.skip_until = None

    def read_text(self, text: str, node: Element, node_part: str) -> None:
        """Read `text`, which comes from `node_part` (TEXT, TAIL or WHOLE) of `node`."""
        if self.skip_until is not None:
            return
        if text.isspace():
            if not self.is_in_word:
                self.builder.add_text(text)
                self._is_after_indentation = "\n" in text
            return
        if self._is_after_indentation:
            self._is_after_indentation = False
            if _CLOSING_PUNCTUATION.match(text):
                self.builder.join_next_text()
        if self._pending_break is not None:
            break_element, self._pending_break = self._pending_break, None
            if is_word_continued(self.builder.get_suffix(), text.lstrip()):
                self.join_split_word()
            else:
                self._apply_break(break_element)
        if self.is_in_word and self.has_word_text:
            self.builder.join_next_text()
        if self._citation.is_stale:
            self._update_label(text)
        if self.current_entity is not None:
            node, node_part = self.current_entity, WHOLE
        self.is_after_token = False
        if self.is_in_word:
            text = _INDENTATION.sub("", text).strip()
            self.has_word_text = True
        self.append_text(text, node, node_part)

    def append_text(self, text: str, node: Element, node_part: str) -> None:
        """Append `text` to the current line. A subclass can record `node` and `node_part`."""
        self.builder.add_text(text)

    def read_break(self, element: Element) -> None:
        name = get_local_name(element)
        self._is_after_indentation = False
        if witness_ids := self.apparatus.witness_ids:
            cited_ids = get_referenced_ids(element, "edRef")
            is_witness_specific = any(cited_id in witness_ids for cited_id in cited_ids)
            if is_witness_specific and (self.witness_id or witness_ids[0]) not in cited_ids:
                return
        self.record_break(element, name)
        break_value = "no" if element.get("type") in _WORD_BREAK_TYPES else element.get("break")
        if break_value == "no" or (self.is_in_word and self.has_word_text and name != "milestone"):
            self._pending_break = None
            self.join_split_word()
        elif name == "milestone":
            return
        elif not break_value and self._is_between_letters(element) and self._has_spaced_breaks:
            self.continue_word()
        elif not break_value and self.has_trailing_hyphen():
            if name == "lb" or self._pending_break is None:
                self._pending_break = element
        else:
            self._apply_break(element)

    def _is_between_letters(self, element: Element) -> bool:
        """Return whether `element` directly follows a letter and precedes a lowercase letter."""
        return (
            (element.tail or "")[:1].islower()
            and not (self.builder.has_pending_space or self.is_after_token)
            and self.builder.get_suffix()[-1:].isalpha()
        )

    @cached_property
    def _has_spaced_breaks(self) -> bool:
        return has_spaced_breaks(self.document)

    def record_break(self, element: Element, name: str) -> None:
        """Update the citation with a break or milestone whose local name is `name`."""
        if name == "milestone":
            self._citation.pass_milestone(element)
        else:
            self._citation.pass_break(element, name)

    def _read_citable_span(self, element: Element) -> None:
        self._citation.enter_element(element, get_local_name(element))
        self.read_content(element)
        self._citation.leave_element(element)

    def _read_block(self, element: Element) -> None:
        name = get_local_name(element)
        self._end_block()
        outer_state = self.line_kind, self._is_splitting_at_lb, self._is_in_paragraph
        is_typed_block = self.has_verses or name == "head"
        self.line_kind = _KIND_BY_BLOCK_ELEMENT[name] if is_typed_block else VERSE
        self._is_in_paragraph = _is_paragraph(element, name)
        self._is_splitting_at_lb = name == "lg" or not is_typed_block
        self._citation.enter_element(element, name)
        self.read_content(element)
        self._end_block()
        self._citation.leave_element(element)
        self.line_kind, self._is_splitting_at_lb, self._is_in_paragraph = outer_state

    def _read_verse(self, element: Element) -> None:
        builder, citation = self.builder, self._citation
        self._end_block()
        outer_state = self.line_kind, self._is_splitting_at_lb, citation.verse
        self.line_kind, self._is_splitting_at_lb, citation.verse = VERSE, False, element
        line_count = len(self.lines)
        self.line_label = citation.compute_label()
        self.read_content(element)
        # A verse whose text is lost keeps its position. One in a skipped span does not.
        is_skipped = self.skip_until is not None and not builder.length
        self._end_block(keep_empty=len(self.lines) == line_count and not is_skipped)
        self.line_kind, self._is_splitting_at_lb, citation.verse = outer_state
        citation.is_stale = True

    def _end_block(self, keep_empty: bool = False) -> None:
        if self.builder.length or keep_empty:
            self.end_line(keep_empty, keep_gap=bool(self.witness_id) and self._is_splitting_at_lb)
        self._pending_break = None
        self.is_continuation = False

    def _wrap_line(self) -> None:
        """End the current line, if it has text, and continue its block in a new one."""
        if self.builder.length:
            self._end_block()
            self.starts_new_word = True  # Any hyphen has been interpreted at the break.
            self.is_continuation = self._is_in_paragraph

    def _update_label(self, next_text: str) -> None:
        """Start a new line if `next_text` has another citation. Verses and headings stay whole."""
        builder = self.builder
        if builder.length and (self._citation.verse is not None or self.line_kind == HEADING):
            return
        label = self._citation.compute_label()
        if builder.length and label != self.line_label:
            is_adjacent = not (builder.has_pending_space or next_text[0].isspace())
            starts_word = next_text[0].isalnum() and builder.get_suffix()[-1] in ",.;:!?·"
            if builder.is_joining or (is_adjacent and not starts_word):
                self.continue_word()
            self._wrap_line()
        self.line_label = label

    def _apply_break(self, element: Element) -> None:
        """Separate words at a break element, and start a new line if it is a delimiting `lb`."""
        if (
            self._is_splitting_at_lb
            and get_local_name(element) == "lb"
            and not self.builder.is_joining
        ):
            self._wrap_line()
        self.builder.add_text(" ")

    def _read_attached_variants(self, start_element: Element) -> None:
        """Replace the text that starts at `start_element` with the witness's variant, if any."""
        start_name = get_local_name(start_element)
        for entry in self.apparatus.entries_by_start_id.get(start_element.get(XML_ID) or "", ()):
            reading = self.apparatus.select_reading(entry, self.witness_id, self.applied_hands)
            if reading is None or get_local_name(reading) != "rdg" or self.skip_until is not None:
                continue
            if start_name in _KIND_BY_BLOCK_ELEMENT or start_name in VERSE_ELEMENTS:
                self._end_block()
            if start_name != "anchor":
                self.builder.add_text(" ")
            self.read_content(reading)
            # Without a `to`, the replaced text ends at an inline entry or with the start element.
            is_inline = start_name == "anchor" or start_element in entry.iterancestors()
            default_end = entry if is_inline else start_element
            self.skip_until = next(iter(get_referenced_ids(entry, "to")), default_end)


def _is_paragraph(block: Element, name: str) -> bool:
    """Return whether `block` is running text, rather than a container of separate lines."""
    if name == "ab":
        return bool(block.get("n")) or get_local_name(block.getparent()) != "body"
    return name not in ("lg", "body")
