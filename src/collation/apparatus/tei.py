"""Export of a collation as a TEI apparatus in parallel segmentation.

Every entry names all witnesses, so that a witness's text can be recovered by selecting its
readings. For the same reason, a moved passage is written where its witness has it.

The document is streamed. Only the root declares the TEI namespace; the other elements have plain
tags and inherit it in the output, since lxml would otherwise repeat the declaration on each.
"""

import codecs
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple, TextIO

import numpy as np
from lxml import etree

from ...data.files import StrPath, open_output
from ...data.formats.xml import replace_invalid_xml_characters
from ..model import Collation, get_base_index
from ..words import find_line_starts
from .locations import UnitLocator, find_shared_paragraph_rows
from .moved_lemmas import find_moved_lemmas, isolate_segments
from .segments import Reading, Segmenter
from .tei_header import build_header, build_xml_ids
from .variation_units import sort_rows_by_base

_TEI_NAMESPACE = "http://www.tei-c.org/ns/1.0"

type _MixedContent = list[str | etree._Element]
type _WordIndices = list[list[int]]  # For each witness, the indices of its words in a segment.


class _ReadingElement(NamedTuple):
    """A `lem` or `rdg` element, whose text is that of the first of `witnesses`."""

    attributes: dict[str, str]
    witnesses: Sequence[int]


class _DecodingWriter:
    """Lets lxml, which writes UTF-8 bytes, write to a text stream such as a notebook's stdout."""

    def __init__(self, file: TextIO) -> None:
        self.file = file
        self.decoder = codecs.getincrementaldecoder("utf-8")()

    def write(self, data: bytes) -> None:
        self.file.write(self.decoder.decode(data))


def write_tei_apparatus(
    path: StrPath | None, collation: Collation, base: str | None = None, spelling: bool = True
) -> None:
    """Write the apparatus to `path`. The `lem` of an entry is the chosen lemma, or the base's."""
    body_writer = _BodyWriter(
        sort_rows_by_base(collation, base), get_base_index(collation, base), spelling
    )
    header = build_header(collation.witness_ids, body_writer.xml_ids, spelling)
    with open_output(path) as file:
        with etree.xmlfile(_DecodingWriter(file), encoding="UTF-8") as xml_file:
            xml_file.write_declaration()
            with xml_file.element(f"{{{_TEI_NAMESPACE}}}TEI", nsmap={None: _TEI_NAMESPACE}):
                xml_file.write("\n", header, "\n")
                with xml_file.element("text"), xml_file.element("body"):
                    body_writer.write_paragraphs(xml_file)
                xml_file.write("\n")
        file.write("\n")


class _BodyWriter:
    def __init__(
        self, collation: Collation, base_index: int | None, include_spelling: bool
    ) -> None:
        self.words = collation.words
        self.base_index = base_index
        self.include_spelling = include_spelling
        self.xml_ids = build_xml_ids(collation.witness_ids)
        self.pointers = [f"#{xml_id}" for xml_id in self.xml_ids]
        self.line_starts = list(map(find_line_starts, collation.words))
        linear = collation.restore_moved_passages()
        self.segmenter = Segmenter(linear, base_index)
        self.locator = UnitLocator(linear)
        # The citation of the current `ab`, which its line breaks do not repeat.
        self.paragraph_label = ""
        source_rows = np.zeros(len(linear.table), np.int64)
        for witness in range(len(self.words)):
            source_rows[linear.get_word_rows(witness)] = collation.get_word_rows(witness)
        # The cells that are empty only because their witness has the word at another position.
        self.moved_away_mask = (collation.table[source_rows] >= 0) & (linear.table < 0)
        self.moved_lemmas = find_moved_lemmas(collation, linear, source_rows, base_index)

    def write_paragraphs(self, xml_file: Any) -> None:
        """Write an `ab` for each paragraph that all witnesses share, or one for the whole text."""
        paragraph_rows = find_shared_paragraph_rows(self.segmenter.collation)
        for segments in self._group_segments(paragraph_rows):
            self.paragraph_label = self._find_shared_label(segments) if paragraph_rows else ""
            attributes = {"n": replace_invalid_xml_characters(self.paragraph_label)}
            with xml_file.element("ab", attributes if self.paragraph_label else {}):
                for rows in segments:
                    self._write_segment(xml_file, rows)
                xml_file.write("\n")

    def _group_segments(self, paragraph_rows: list[int]) -> list[list[range]]:
        """Return the segments of each paragraph. No paragraph starts inside an entry."""
        segmenter = self.segmenter
        entry_row_mask = segmenter.spelling_row_mask & self.include_spelling
        entry_row_mask |= segmenter.variant_row_mask
        paragraphs: list[list[range]] = [[]]
        segments = segmenter.find_segments(self.include_spelling)
        for rows in isolate_segments(segments, self.moved_lemmas):
            first, last = (bisect_left(paragraph_rows, row) for row in (rows.start, rows.stop))
            starts = paragraph_rows[first:last]
            if not starts:
                paragraphs[-1].append(rows)
                continue
            if entry_row_mask[rows.start : rows.stop].any():
                starts = [row for row in starts if row == rows.start]
            for start, stop in pairwise(sorted({rows.start, *starts, rows.stop})):
                if start in starts and paragraphs[-1]:
                    paragraphs.append([])
                paragraphs[-1].append(range(start, stop))
        return paragraphs

    def _find_shared_label(self, segments: list[range]) -> str:
        """Return the citation that all words in `segments` have, or "" if they have several."""
        rows = range(segments[0].start, segments[-1].stop)
        witness_indices = zip(self.words, self.segmenter.get_word_indices(rows), strict=True)
        labels = {
            words[index].line.label for words, indices in witness_indices for index in indices
        }
        return labels.pop() if len(labels) == 1 else ""

    def _write_segment(self, xml_file: Any, rows: range) -> None:
        """Write a segment as text if all witnesses agree, and otherwise as an `app`."""
        segmenter = self.segmenter
        word_indices = segmenter.get_word_indices(rows)
        readings = segmenter.collect_readings(rows, word_indices, self.include_spelling)
        moved_lemma = self.moved_lemmas.get((rows.start, rows.stop))
        lemma_witness = (
            moved_lemma.unmoved_witness if moved_lemma else segmenter.get_lemma_witness(rows)
        )
        elements = self._list_reading_elements(rows, word_indices, readings)
        if len(elements) == 1 and not moved_lemma:
            xml_file.write(" ", *self._build_content(word_indices, elements[0].witnesses))
            return
        elements.sort(key=lambda element: lemma_witness not in element.witnesses)
        # A line break before the first word goes before the entry, not into its readings.
        xml_file.write(" ", *self._build_line_breaks(word_indices, range(len(self.words)), 0))
        kind = segmenter.classify_segment(rows, readings) if len(readings) > 1 else "lacuna"
        kind = "variant" if moved_lemma else kind
        with xml_file.element("app", {"type": kind} | self._cite_segment(rows)):
            if moved_lemma and lemma_witness is None:
                with xml_file.element("lem", source=self._format_pointers(moved_lemma.witnesses)):
                    xml_file.write(replace_invalid_xml_characters(moved_lemma.text))
            for attributes, witnesses in elements:
                tag = "lem" if lemma_witness in witnesses else "rdg"
                content = self._build_content(word_indices, witnesses, first_break_offset=1)
                with xml_file.element(tag, {"wit": self._format_pointers(witnesses)} | attributes):
                    xml_file.write(*content)

    def _cite_segment(self, rows: range) -> dict[str, str]:
        """Return `loc`, the citation in the base or else the first witness, if there is one."""
        witness = self.base_index or 0
        location = self.locator.locate(rows, witness)
        label = location and self.words[witness][location.word_index].line.label
        # `loc` is a whitespace-separated list of citations.
        return {"loc": "_".join(replace_invalid_xml_characters(label).split())} if label else {}

    def _list_reading_elements(
        self, rows: range, word_indices: _WordIndices, readings: list[Reading]
    ) -> list[_ReadingElement]:
        """Return the elements for `readings` and for the lacunae in `rows`."""
        if not rows:
            return [_ReadingElement({"type": "omission"}, range(len(self.words)))]
        join_words = self.segmenter.join_words
        elements = []
        for rank, (number, text, witnesses) in enumerate(readings):
            attributes = {"n": str(number)}
            if rank and readings[rank - 1].number == number:
                attributes["type"] = "spelling"
            ordered_witnesses = list(witnesses)
            if not self.include_spelling and len(witnesses) > 1:
                # The element's text must come from a witness that has the reading's spelling.
                for index, witness in enumerate(witnesses):
                    if join_words(witness, word_indices[witness]) == text:
                        ordered_witnesses.insert(0, ordered_witnesses.pop(index))
                        break
            if text:
                elements.append(_ReadingElement(attributes, ordered_witnesses))
                continue
            moved_mask = self.moved_away_mask[rows.start : rows.stop].any(0).tolist()
            for kind, is_moved in (("moved", True), ("omission", False)):
                group = [
                    witness for witness in ordered_witnesses if moved_mask[witness] == is_moved
                ]
                if group:
                    elements.append(_ReadingElement(attributes | {"type": kind}, group))
        lacuna_mask = self.segmenter.cells.excluded_mask[rows.start : rows.stop].all(0)
        lacuna_groups = defaultdict(list)
        for witness in lacuna_mask.nonzero()[0].tolist():
            lacuna_groups[join_words(witness, word_indices[witness])].append(witness)
        elements += [_ReadingElement({"type": "lacuna"}, group) for group in lacuna_groups.values()]
        return elements

    def _build_content(
        self, word_indices: _WordIndices, witnesses: Sequence[int], first_break_offset: int = 0
    ) -> _MixedContent:
        """Return the words of the first of `witnesses`, with the line breaks of all of them.

        Line breaks are omitted before the words at offsets below `first_break_offset`.
        """
        words = self.words[witnesses[0]]
        content: _MixedContent = []
        for offset, word_index in enumerate(word_indices[witnesses[0]]):
            if offset:
                content.append(" ")
            if offset >= first_break_offset:
                content += self._build_line_breaks(word_indices, witnesses, offset)
            first_part, *parts = replace_invalid_xml_characters(words[word_index].text).split("\n")
            content.append(first_part)
            for part in parts:
                content += ["\n", self._build_word_break(word_indices, witnesses, offset), part]
        return content

    def _build_line_breaks(
        self, word_indices: _WordIndices, witnesses: Sequence[int], offset: int
    ) -> _MixedContent:
        """Return `lb` elements for the `witnesses` in which the word at `offset` starts a line."""
        witnesses_by_label: dict[str, list[int]] = {}
        for witness in witnesses:
            indices, line_starts = word_indices[witness], self.line_starts[witness]
            if offset < len(indices) and indices[offset] in line_starts:
                witnesses_by_label.setdefault(line_starts[indices[offset]], []).append(witness)
        content: _MixedContent = ["\n"] if witnesses_by_label else []
        for label, group in witnesses_by_label.items():
            attributes = (
                {"n": replace_invalid_xml_characters(label)}
                if label != self.paragraph_label
                else {}
            )
            if len(group) < len(self.words):
                attributes["edRef"] = self._format_pointers(group)
            content.append(etree.Element("lb", attributes))
        return content

    def _build_word_break(
        self, word_indices: _WordIndices, witnesses: Sequence[int], offset: int
    ) -> etree._Element:
        """Return an `lb` for the `witnesses` that have a line break inside the word at `offset`.

        That the word continues on the next line is a heuristic, hence `break="maybe"`.
        """
        group = [
            witness
            for witness in witnesses
            if offset < len(word_indices[witness])
            and "\n" in self.words[witness][word_indices[witness][offset]].text
        ]
        return etree.Element("lb", {"break": "maybe", "edRef": self._format_pointers(group)})

    def _format_pointers(self, witnesses: Sequence[int]) -> str:
        return " ".join([self.pointers[witness] for witness in sorted(witnesses)])
