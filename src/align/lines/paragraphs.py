"""Link verses to their parts of a paragraph, where the other witness is written as prose.

The paragraphs are cut into *pieces* of a verse's length, which are matched with the verses like any
lines. Those links show roughly where each verse is. The paragraphs are then cut again at the ends
of these verses, and the new pieces are matched.
"""

from collections import Counter
from collections.abc import Iterable
from functools import partial
from itertools import pairwise

import numpy as np
import regex
from rapidfuzz import fuzz

from ...data.documents import Line, Poem
from ...kernels.arrays import Indices, sort_unique
from ...kernels.ragged import compute_offsets
from ..link import Link, Span, Spans, swap_span_sides
from ..witness import Witness, compute_link_scores
from .cells import MAX_REPLACED_LOG_ODDS, Cells
from .matcher import Matcher

MIN_PARAGRAPH_LENGTH = 2.5  # In median lines of the other witness.
MAX_LINKED_FRACTION = 0.8  # Of a paragraph's length. Above it, the paragraph's links are complete.
# The search runs only if the verses and the paragraphs share this fraction of their n-grams.
NGRAM_LENGTH, MIN_SHARED_NGRAM_FRACTION = 5, 0.2
MIN_VERSES_PER_PARAGRAPH = 2
CUT_SHIFTS = (0, -1, 1, -2, 2, -3, 3, -4, 4)  # In words. The first wins a tie.

_WORD = regex.compile(r"\p{Han}\p{P}*|[^\s\p{Han}]+")


class _Paragraphs:
    """The words of some lines, numbered consecutively. A *cut* is the number of the next word."""

    def __init__(self, lines: list[Line], piece_length: float) -> None:
        self.piece_length = piece_length
        words_by_line = [list(_WORD.finditer(line.text)) for line in lines]
        self.words = [word for words in words_by_line for word in words]
        word_counts = list(map(len, words_by_line))
        self.line_cuts = compute_offsets(word_counts, np.int64)
        self.positions = np.repeat([line.pos for line in lines], word_counts)
        folded_words = _build_witness(word[0] for word in self.words).folded
        self.folded_text = " ".join(folded_words)
        self.offsets = compute_offsets([len(word) + 1 for word in folded_words], np.int64)

    def get_span(self, start_cut: int, end_cut: int) -> tuple[int, int]:
        return self.words[start_cut].start(), self.words[end_cut - 1].end()

    def add_even_cuts(self, required_cuts: Iterable[int]) -> list[int]:
        """Return `required_cuts` with further ones that divide the text between them evenly."""
        cuts = sorted({*self.line_cuts.tolist(), *required_cuts})
        offsets = [
            np.linspace(start, end, max(round((end - start) / self.piece_length), 1) + 1)
            for start, end in pairwise(self.offsets[cuts].tolist())
        ]
        return sort_unique(self._find_nearest_cuts(np.concatenate(offsets))).tolist()

    def build_pieces(self, cuts: list[int]) -> Witness:
        return _build_witness(
            self.words[start].string[slice(*self.get_span(start, end))] if start < end else ""
            for start, end in pairwise(cuts)
        )

    def locate_verses(self, verses: Witness, cuts: list[int], links: Cells) -> list[int]:
        """Return the cuts at the ends of each linked verse, which is searched near its piece."""
        spans = []
        for row, piece in links.to_pairs():
            start, end = self.offsets[
                [cuts[max(piece - 1, 0)], cuts[min(piece + 2, len(cuts) - 1)]]
            ]
            match = fuzz.partial_ratio_alignment(verses.folded[row], self.folded_text[start:end])
            spans.append((start + match.dest_start, start + match.dest_end))  # type: ignore[union-attr]
        starts, ends = np.reshape(spans, (-1, 2)).T
        # Where two estimates of one boundary differ, the earlier one in this order is used.
        boundaries = self.offsets[self.line_cuts]
        for offsets in (starts, ends):
            following = np.searchsorted(boundaries, offsets).clip(1, len(boundaries) - 1)
            distances = np.minimum(
                boundaries[following] - offsets, offsets - boundaries[following - 1]
            )
            boundaries = np.sort(np.append(boundaries, offsets[distances > self.piece_length / 3]))
        return self._find_nearest_cuts(boundaries).tolist()

    def adjust_cuts(self, verses: Witness, cuts: list[int], links: Cells) -> list[int]:
        """Return `cuts`, each moved by a few words if that fits its two pieces' verses better."""
        cuts, line_cuts = list(cuts), set(self.line_cuts.tolist())
        verse_by_piece = {piece: verses.folded[row] for row, piece in links.to_pairs()}

        def score_cut(index: int, cut: int) -> float:
            before, offset, after = self.offsets[[cuts[index - 1], cut, cuts[index + 1]]]
            return sum(
                fuzz.ratio(verse_by_piece[piece], self.folded_text[start : end - 1])
                for piece, start, end in ((index - 1, before, offset), (index, offset, after))
                if piece in verse_by_piece
            )

        for index, cut in enumerate(cuts):
            if cut not in line_cuts:
                # A piece without a verse may become empty.
                first = cuts[index - 1] + (index - 1 in verse_by_piece)
                last = cuts[index + 1] - (index in verse_by_piece)
                valid_cuts = [cut + shift for shift in CUT_SHIFTS if first <= cut + shift <= last]
                cuts[index] = max(valid_cuts, key=partial(score_cut, index))
        return cuts

    def _find_nearest_cuts(self, offsets: np.ndarray) -> Indices:
        return np.searchsorted((self.offsets[:-1] + self.offsets[1:]) / 2, offsets)


def link_paragraphs(
    a: Witness, b: Witness, links: list[Link], forbidden: set[tuple[int, int]]
) -> tuple[list[Link], Spans]:
    """Return `links` with those between verses and paragraphs, and the spans of the latter.

    The new links replace the incomplete ones of their paragraphs, except those that are forced.
    """
    spans: Spans = {}
    if columns := _find_paragraphs(a, b, links, side=1):
        links, spans = _link_verses(a, b, columns, links)
    if rows := _find_paragraphs(b, a, links, side=0):
        swapped_links, swapped_spans = _link_verses(
            b, a, rows, [link.swap_sides() for link in links]
        )
        links = [link.swap_sides() for link in swapped_links]
        spans |= swap_span_sides(swapped_spans)
    if not spans:
        return links, spans
    links = [link for link in links if link[:2] not in forbidden]
    return links, {link[:2]: spans[link[:2]] for link in links if link[:2] in spans}


def _link_verses(
    a: Witness, b: Witness, columns: list[int], links: list[Link]
) -> tuple[list[Link], Spans]:
    """Link the verses of `a` to the paragraphs `columns` of `b`."""
    paragraph_positions = {b.positions[column] for column in columns}
    linked_positions = {link.a for link in links if link.b not in paragraph_positions}
    short_rows = np.flatnonzero(a.lengths < MIN_PARAGRAPH_LENGTH * a.median_length).tolist()
    rows = [row for row in short_rows if a.positions[row] not in linked_positions]
    if not _share_ngrams([a.folded[i] for i in rows], [b.folded[j] for j in columns]):
        return links, {}
    lines_a, lines_b = a.poem.reading_lines, b.poem.reading_lines
    verses = Witness.from_poem(Poem("", [lines_a[row] for row in rows]))
    paragraphs = _Paragraphs([lines_b[column] for column in columns], a.median_length + 1)
    new_links, spans = _match_pieces(verses, paragraphs)
    forced_positions = {link.a for link in links if link.kind == "forced"}
    verse_counts = Counter(link.b for link in new_links)
    new_links = [link for link in new_links if verse_counts[link.b] >= MIN_VERSES_PER_PARAGRAPH]
    positions_a, positions_b = {link.a for link in new_links}, {link.b for link in new_links}
    links = [
        link
        for link in links
        if link.kind == "forced" or not (link.a in positions_a or link.b in positions_b)
    ]
    links += (link for link in new_links if link.a not in forced_positions)
    return links, {link[:2]: spans[link[:2]] for link in new_links}


def _find_paragraphs(a: Witness, b: Witness, links: list[Link], side: int) -> list[int]:
    """Return the columns of the long lines of `b` that are longer than the lines linked to them.

    `side` is the index of `b`'s line in a link.
    """
    columns = np.flatnonzero(b.lengths >= MIN_PARAGRAPH_LENGTH * a.median_length).tolist()
    linked_lengths = {b.positions[column]: 0 for column in columns}
    for link in links if columns else ():
        if link[side] in linked_lengths:
            pair = link[:2]
            linked_lengths[pair[side]] += a.lengths[a.index_by_pos[pair[1 - side]]]
    return [
        column
        for column, linked_length in zip(columns, linked_lengths.values(), strict=True)
        if linked_length < MAX_LINKED_FRACTION * b.lengths[column]
    ]


def _share_ngrams(*texts: list[str]) -> bool:
    ngrams_a, ngrams_b = (
        {text[start : start + NGRAM_LENGTH] for start in range(len(text) - NGRAM_LENGTH + 1)}
        for text in ("".join(lines).replace(" ", "") for lines in texts)
    )
    return len(ngrams_a & ngrams_b) > MIN_SHARED_NGRAM_FRACTION * min(len(ngrams_a), len(ngrams_b))


def _match_pieces(verses: Witness, paragraphs: _Paragraphs) -> tuple[list[Link], Spans]:
    def match_verses(cuts: list[int]) -> Cells:
        no_ids = np.zeros(0, np.int64)
        cells = Matcher(verses, paragraphs.build_pieces(cuts), no_ids, no_ids).find_links()
        return cells[verses.has_letters[cells.rows] & (cells.log_odds >= MAX_REPLACED_LOG_ODDS)]

    cuts = paragraphs.add_even_cuts([])
    cuts = paragraphs.add_even_cuts(paragraphs.locate_verses(verses, cuts, match_verses(cuts)))
    cells = match_verses(cuts)
    cuts = paragraphs.adjust_cuts(verses, cuts, cells)
    pieces = paragraphs.build_pieces(cuts)
    scores = compute_link_scores(verses, pieces, cells.rows, cells.columns)
    links, spans = [], {}
    for (row, piece), score in zip(cells.to_pairs(), scores.tolist(), strict=True):
        pair = verses.positions[row], int(paragraphs.positions[cuts[piece]])
        links.append(Link(*pair, score, "merged"))
        spans[pair] = Span(1, *paragraphs.get_span(cuts[piece], cuts[piece + 1]))
    return links, spans


def _build_witness(texts: Iterable[str]) -> Witness:
    return Witness.from_poem(Poem("", [Line(pos, text) for pos, text in enumerate(texts, 1)]))
