"""Converting any input to a stream of tokenized segments that record their source positions."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any
from unicodedata import normalize

from .documents import FOREIGN, HEADING, PROSE, VERSE, Line, Poem
from .files import read_lines
from .formats.detection import Format, detect_format
from .formats.reading import read_poem_file
from .formats.token_lines import has_range_rows, read_conllu_blocks, read_vrt_blocks
from .notices import log_notices
from .tokens import has_letter, is_word_continued, tokenize

if TYPE_CHECKING:
    from .formats.tei.names import Element
    from .formats.tei.tracing import TracingReader

# A line of over twice this many characters is split into segments of about this length.
TARGET_SEGMENT_LENGTH = 20_000
MAX_SENTENCE_TOKEN_COUNT = 300
# A line of at least this many characters that does not end its sentence may be wrapped prose.
MIN_WRAPPED_LINE_LENGTH = 45

_LANGUAGE_SAMPLE_SIZE = 3000  # In tokens of the main language.
_SENTENCE_TERMINATORS = frozenset(".!?")
_FIRST_WORD_AND_REMAINDER = re.compile(r"(\S*)\s*(.*)", re.DOTALL)
# Text up to the last sentence end before the target length, or else to the first space after it.
_NEXT_SEGMENT = re.compile(
    rf".{{{TARGET_SEGMENT_LENGTH // 2},{TARGET_SEGMENT_LENGTH}}}[.!?]\s+"
    rf"|.{{{TARGET_SEGMENT_LENGTH},}}?\s+",
    re.DOTALL,
)

# Given a multilingual text's tokens by language, return the key of the language to annotate. The
# main language has the key None.
type LanguageSelector = Callable[[Mapping[str | None, list[str]]], str | None]


@dataclass(slots=True)
class Segment:
    """A tokenized line, a part of a very long line, or a sentence of CoNLL-U or VRT."""

    words: list[str]  # The tokens as written. A word split by a line break contains a newline.
    text: str
    file: str
    poem_id: str
    line_number: int
    label: str = ""
    first_position: int = 1  # The position of the first token in the line, from 1.
    is_line_end: bool = True
    is_continued: bool = False  # Whether the last sentence continues in the next segment.
    is_sentence: bool = False  # Whether the input marks the segment as exactly one sentence.
    has_syntactic_words: bool = False  # Whether the input has already split its multiword tokens.
    # What a writer needs to insert annotations into the input: a `TokenBlock` for CoNLL-U and VRT,
    # or (reader, line, tokens) for TEI.
    origin: Any = None


@dataclass
class Segmenter:
    """Splits files, poems and lines into segments, and counts what it skips."""

    tokenized: bool = False  # Whether the input has one sentence per line, with spaced tokens.
    elisions: Collection[str] = ()
    encoding: str = "utf-8"
    # Keyed by a description for the user.
    skipped_counts: Counter[str] = field(default_factory=Counter)
    select_language: LanguageSelector | None = None  # By default, the main language is annotated.
    splits_tokens: bool = (
        False  # Whether the model splits tokens, and so needs `has_syntactic_words`.
    )
    _noticed_poems: list[Poem] = field(default_factory=list)

    def log_notices(self) -> None:
        """Log what the readers skipped in the files that have been segmented."""
        log_notices(self._noticed_poems)

    def tokenize_text(self, text: str) -> list[str]:
        return text.split() if self.tokenized else tokenize(text, self.elisions)

    def segment_file(self, path: Path, source_name: str) -> Iterator[Segment]:
        """Yield the segments of a file in any format, with `source_name` as their `file`."""
        file_format = detect_format(path, self.encoding)
        stem = normalize("NFC", path.stem)
        if file_format is Format.TEXT:
            yield from self.segment_lines(read_lines(path, self.encoding), source_name, stem)
        elif file_format in (Format.CONLLU, Format.VRT):
            read_blocks = read_conllu_blocks if file_format is Format.CONLLU else read_vrt_blocks
            has_syntactic_words = (
                self.splits_tokens
                and file_format is Format.CONLLU
                and has_range_rows(path, self.encoding)
            )
            for block in read_blocks(path, self.encoding):
                line_number = block.first_line_number + (
                    block.word_row_indices[0] if block.word_row_indices else 0
                )
                yield Segment(
                    block.forms,
                    block.get_text(),
                    source_name,
                    stem,
                    line_number,
                    is_sentence=True,
                    has_syntactic_words=has_syntactic_words,
                    origin=block,
                )
        elif file_format is Format.XML and (root := parse_tei_root(path)) is not None:
            yield from self.segment_tei(root, path, source_name)
        elif file_format is Format.PAGES:
            for poem in read_poem_file(path, self.encoding):
                self._record_notices(poem)
                for line, next_line in pairwise([*poem.lines, Line(0, "")]):
                    is_continued = line.kind == next_line.kind and next_line.text[:1].islower()
                    yield from self._segment_line(line, source_name, poem.id, is_continued)
        elif file_format is Format.DOCX:
            for poem in read_poem_file(path, self.encoding):
                self._record_notices(poem)
                yield from self.segment_lines(_iterate_with_blank_lines(poem), source_name, poem.id)
        else:
            for poem in read_poem_file(path, self.encoding):
                self._record_notices(poem)
                yield from self.segment_poem(poem, source_name)

    def segment_lines(
        self, texts: Iterable[str], source_name: str = "", poem_id: str = ""
    ) -> Iterator[Segment]:
        """Yield the segments of running text, in which words and sentences may span lines."""
        lines = (Line(pos, text.strip()) for pos, text in enumerate(texts, 1))
        if self.tokenized:
            for line in lines:
                yield from self._segment_line(line, source_name, poem_id, is_continued=False)
        else:
            for line, is_continued in _join_hyphenated_words(lines):
                yield from self._segment_line(line, source_name, poem_id, is_continued)

    def segment_poem(self, poem: Poem, source_name: str) -> Iterator[Segment]:
        """Yield the segments of the verses, prose and headings of `poem`."""
        for line in poem.lines:
            if line.kind in (VERSE, PROSE, HEADING):
                yield from self._segment_line(line, source_name, poem.id, is_continued=False)
            else:
                self.skipped_counts["editors' remarks and refrains"] += 1

    def segment_tei(self, root: Element, path: Path, source_name: str) -> Iterator[Segment]:
        """Yield one segment per line of a parsed TEI file, without foreign-language tokens."""
        from .formats.tei.documents import read_document
        from .formats.tei.texts import iterate_texts
        from .formats.tei.tracing import TracingReader, get_token_language

        for text in iterate_texts(root, path):
            reader = TracingReader(text._replace(source=source_name))
            poem = read_document(reader)
            self._record_notices(poem)
            lines = poem.lines
            language = self._select_tei_language(reader, lines)
            for line, next_line in zip(lines, [*lines[1:], Line(0, "")], strict=False):
                tokens = reader.tokenize_line(line, self.tokenize_text)
                if language or _has_foreign_text(line):
                    native_tokens = []
                    for token in tokens:
                        if get_token_language(line, token) != language:
                            self.skipped_counts["foreign words"] += has_letter(token.text)
                        else:
                            native_tokens.append(token)
                    tokens = native_tokens
                yield Segment(
                    [normalize("NFC", token.text) for token in tokens],
                    normalize("NFC", line.text),
                    source_name,
                    poem.id,
                    line.pos,
                    line.label,
                    is_continued=next_line.is_continuation
                    or (not reader.has_verses and _is_wrapped(line.text, next_line.text)),
                    origin=(reader, line, tokens),
                )

    def _select_tei_language(self, reader: TracingReader, lines: list[Line]) -> str | None:
        """Return the language of the tokens to annotate, or None for the main language."""
        from .formats.tei.tracing import get_token_language

        if not (self.select_language and any(map(_has_foreign_text, lines))):
            return None
        tokens_by_language: dict[str | None, list[str]] = defaultdict(list)
        for line in lines:
            if _has_foreign_text(line) or len(tokens_by_language[None]) < _LANGUAGE_SAMPLE_SIZE:
                for token in reader.tokenize_line(line, self.tokenize_text):
                    tokens_by_language[get_token_language(line, token)].append(token.text)
        return self.select_language(tokens_by_language)

    def _record_notices(self, poem: Poem) -> None:
        if poem.notices:
            self._noticed_poems.append(Poem(poem.id, [], poem.source, notices=poem.notices))

    def _segment_line(
        self, line: Line, source_name: str, poem_id: str, is_continued: bool
    ) -> Iterator[Segment]:
        """Yield `line` as one segment, or as several if it is very long.

        `is_continued` is whether the line's last sentence continues in the next line.
        """
        start = 0
        first_position = 1
        while True:
            is_too_long = len(line.text) - start > 2 * TARGET_SEGMENT_LENGTH
            split_match = _NEXT_SEGMENT.match(line.text, start) if is_too_long else None
            text = line.text[start : split_match.end() if split_match else None]
            words = self.tokenize_text(text)
            if split_match and words:
                is_segment_continued = words[-1] not in _SENTENCE_TERMINATORS
            else:
                is_segment_continued = is_continued
            yield Segment(
                words,
                text.strip(),
                source_name,
                poem_id,
                line.pos,
                line.label,
                first_position,
                is_line_end=not split_match,
                is_continued=is_segment_continued,
                is_sentence=self.tokenized,
            )
            if not split_match:
                return
            start = split_match.end()
            first_position += len(words)


def parse_tei_root(path: Path) -> Element | None:
    """Parse an XML file, and return its root element if it is TEI and otherwise None."""
    from .formats.skvr import is_skvr
    from .formats.tei.documents import is_tei
    from .formats.xml import parse_xml

    root = parse_xml(path)
    return root if not is_skvr(root) and is_tei(root) else None


def split_into_sentences(segments: Iterable[Segment]) -> Iterator[list[str]]:
    """Regroup the tokens of `segments` into sentences for a tagger.

    A sentence ends at a terminator before a capital, at `MAX_SENTENCE_TOKEN_COUNT` tokens, and at
    the end of a segment that is not continued. Some of the yielded lists may be empty.
    """
    sentence: list[str] = []
    for segment in segments:
        if segment.is_sentence:
            yield sentence + segment.words
            sentence = []
            continue
        for word in segment.words:
            if sentence and (
                (sentence[-1] in _SENTENCE_TERMINATORS and word[0].isupper())
                or len(sentence) >= MAX_SENTENCE_TOKEN_COUNT
            ):
                yield sentence
                sentence = []
            sentence.append(word)
        if not segment.is_continued:
            yield sentence
            sentence = []
    yield sentence


def _has_foreign_text(line: Line) -> bool:
    return any(mark.kind == FOREIGN for mark in line.marks)


def _iterate_with_blank_lines(poem: Poem) -> Iterator[str]:
    """Yield the text at each position of `poem`, or "" where it has no line."""
    text_by_pos = {line.pos: line.text for line in poem.lines}
    return (text_by_pos.get(pos, "") for pos in range(1, max(text_by_pos, default=0) + 1))


def _join_hyphenated_words(lines: Iterable[Line]) -> Iterator[tuple[Line, bool]]:
    """Move the second part of each word split by a line break to the line where the word starts.

    Yield each line, and whether its last sentence continues in the next line.
    """
    # The previous line, followed by any lines that became empty when their text moved to it.
    pending_lines: list[Line] = []
    for line in lines:
        previous_text = pending_lines[0].text if pending_lines else ""
        has_split_word = bool(pending_lines) and is_word_continued(previous_text, line.text)
        if has_split_word and (match := _FIRST_WORD_AND_REMAINDER.match(line.text)):
            pending_lines[0] = pending_lines[0]._replace(text=f"{previous_text}\n{match[1]}")
            line = line._replace(text=match[2])
            if not line.text:
                pending_lines.append(line)
                continue
        is_continued = has_split_word or _is_wrapped(previous_text, line.text)
        yield from ((pending_line, is_continued) for pending_line in pending_lines)
        pending_lines = [line]
    yield from ((pending_line, False) for pending_line in pending_lines)


def _is_wrapped(line: str, next_line: str) -> bool:
    """Return whether `line` looks like prose that was wrapped in the middle of a sentence."""
    return (
        len(line) >= MIN_WRAPPED_LINE_LENGTH
        and line[-1] not in _SENTENCE_TERMINATORS
        and next_line[:1].islower()
    )
