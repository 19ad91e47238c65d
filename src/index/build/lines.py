"""Numbers the lines of a corpus, and writes them with the arrays that locate and search them."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import chain, compress, count, repeat
from operator import attrgetter

import numpy as np

from ...data.documents import PROSE, VERSE, Line, Poem
from ...kernels.ragged import compute_offsets
from ...verses.wordings import ClusteredVerses
from ..derived_arrays import build_paragraph_arrays, find_long_verses, select_wording_examples
from ..reading_order import ReadingOrder, compute_line_poems
from ..serialization import serialize_marks
from .database_writer import DatabaseWriter, Rows

_DIGIT = re.compile(r"\d")


class CorpusLines:
    """The lines of `poems` by line number. The verses that contain a letter come first.

    `letter_mask` is whether each verse contains a letter.
    """

    def __init__(self, poems: Sequence[Poem], letter_mask: np.ndarray) -> None:
        letter_flags, verse_count = iter(letter_mask.tolist()), int(letter_mask.sum())
        verse_starts = np.zeros(len(poems) + 1, np.int32)
        verse_lines: list[Line] = []
        other_lines: list[Line] = []
        prose_rows: list[tuple[int, int]] = []
        for poem_number, poem in enumerate(poems, 1):
            for line in poem.lines:
                if line.kind == VERSE and next(letter_flags):
                    verse_lines.append(line)
                    continue
                if line.kind == PROSE:
                    prose_rows.append((verse_count + len(other_lines), len(verse_lines)))
                other_lines.append(line)
            verse_starts[poem_number] = len(verse_lines)
        self.lines = verse_lines + other_lines
        self.marked_numbers = list(compress(count(), map(attrgetter("marks"), self.lines)))
        line_starts = compute_offsets([len(poem.lines) for poem in poems])
        self.other_starts = line_starts - verse_starts + verse_count
        self.prose_lines = np.array(prose_rows, np.int32).reshape(-1, 2).T.copy()
        self.reading_order = ReadingOrder(verse_starts, self.other_starts, self.prose_lines)

    def get_texts(self, line_numbers: np.ndarray) -> list[str]:
        return [self.lines[number].text for number in line_numbers.tolist()]

    @cached_property
    def marked_lines(self) -> dict[int, Line]:
        """The verses and prose lines that have marks, by rank."""
        ranks = self.reading_order.ranks[self.marked_numbers].tolist()
        return {
            rank: self.lines[number]
            for rank, number in zip(ranks, self.marked_numbers, strict=True)
            if rank >= 0
        }


def write_lines(writer: DatabaseWriter, corpus_lines: CorpusLines, verses: ClusteredVerses) -> None:
    lines, verse_count = corpus_lines.lines, len(verses.line_wordings)
    writer.add_rows("lines", _generate_line_rows(corpus_lines, verses))
    texts = [line.text for line in lines]
    verse_lengths = np.fromiter(map(len, texts), np.int32, verse_count)
    numeral_lines = np.fromiter(compress(count(), map(_DIGIT.search, texts)), np.int32)
    paragraph_lines = _find_paragraph_lines(corpus_lines, verses)
    writer.add_arrays(
        {
            "starts": verses.starts,
            "other_starts": corpus_lines.other_starts,
            "prose_lines": corpus_lines.prose_lines,
            "line_wordings": verses.line_wordings,
            "wording_examples": select_wording_examples(verses.line_wordings, verse_lengths),
            "numeral_lines": numeral_lines[corpus_lines.reading_order.ranks[numeral_lines] >= 0],
            **build_paragraph_arrays(paragraph_lines, corpus_lines.get_texts(paragraph_lines)),
        }
    )


def _find_paragraph_lines(corpus_lines: CorpusLines, verses: ClusteredVerses) -> np.ndarray:
    """Return the prose lines, the long verses, and the parts of paragraphs, in reading order."""
    order = corpus_lines.reading_order
    long_verses = find_long_verses(verses.line_wordings, verses.words.token_starts)
    paragraph_mask = np.zeros(len(order.lines), bool)  # By rank.
    paragraph_mask[order.ranks[np.append(long_verses, corpus_lines.prose_lines[0])]] = True
    for rank, line in corpus_lines.marked_lines.items():
        if line.is_continuation:
            paragraph_mask[max(rank - 1, 0) : rank + 1] = True
    return order.lines[paragraph_mask]


def _generate_line_rows(corpus_lines: CorpusLines, verses: ClusteredVerses) -> Rows:
    """Yield the rows from iterators that run no Python code for a line without marks."""
    lines = corpus_lines.lines
    marks_by_number = {
        number: serialize_marks(lines[number]) for number in corpus_lines.marked_numbers
    }
    yield from zip(
        count(),
        compute_line_poems(verses.starts, corpus_lines.other_starts).tolist(),
        *(map(attrgetter(field), lines) for field in ("pos", "kind", "text", "label")),
        chain(verses.line_wordings.tolist(), repeat(None)),
        map(marks_by_number.get, count(), repeat("")),
        strict=False,
    )
