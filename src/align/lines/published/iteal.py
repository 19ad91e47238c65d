"""The method of iteal (Jänicke and Wrisley), as section II-B of the alignment paper describes it.

Two words *match* when their Levenshtein similarity reaches a threshold. Two lines are linked when

    (matching words of line A + matching words of line B) / (words of both lines)  >=  coverage

and `ngram` matches are consecutive in both lines. If runs may be `broken`, one other word may
stand between two of those matches, in either line.

Matches are computed once, between the two vocabularies. Then, for one line of A at a time, each of
its words is assigned a bit. Every word of B gets the bits of the words that it matches, and through
an inverted index every line of B gets the union of its words' bits, which gives the coverage. For
the few lines that reach the coverage, let R(k, j) be the set of words of A's line at which a run of
k matches ends on B's word j:

    R(1, j) = bits(j),    R(k + 1, j) = bits(j) & (R(k, j - 1) << 1).

A broken run may also continue from R(k, j - 2), and with a shift of 2. The lines are linked if any
R(ngram, j) is not empty.
"""

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from ....errors import MouvanceError
from ....kernels.arrays import Floats, Indices
from ....kernels.jit import kernel
from ....kernels.lanes import count_bits
from ....models.fasttext import split_unaccented_words
from ...link import Link
from ...methods import ItealSettings
from ...witness import Witness

MAX_LINE_PAIRS = 2_500_000_000  # This method compares all pairs of lines.
MAX_WORDS_PER_LINE = 60  # Each word is one bit of a 64-bit integer.
MAX_LINKS_PER_LINE = 100

_BLOCK_SIZE = 1_000  # The rows of the word similarity matrix that are in memory at once.
_FLOAT32_TOLERANCE = 1e-6

type Ragged = tuple[Indices, Indices]  # Concatenated lists, and the offset of each.


def find_iteal_links(a: Witness, b: Witness, settings: ItealSettings) -> list[Link]:
    if len(a) * len(b) > MAX_LINE_PAIRS:
        raise MouvanceError(
            f"{len(a):,} by {len(b):,} lines exceed iteal's limit of {MAX_LINE_PAIRS:,} pairs of "
            "lines; use the default method"
        )
    (vocabulary_a, lines_a), (vocabulary_b, lines_b) = _encode_words(a), _encode_words(b)
    word_matches = _find_word_matches(vocabulary_a, vocabulary_b, settings.similarity)
    postings = _build_inverted_index(lines_b, len(vocabulary_b))
    criteria = settings.coverage, min(settings.ngram, MAX_WORDS_PER_LINE + 1), settings.broken
    buffers = (
        np.zeros(len(vocabulary_b), np.int64),
        np.zeros(len(b), np.int64),
        np.zeros(len(b), np.int64),
    )
    capacity = MAX_LINKS_PER_LINE * (len(a) + len(b))
    cell_ids, scores = np.empty(capacity, np.int64), np.empty(capacity)
    link_count = _link_lines(
        lines_a, lines_b, word_matches, postings, criteria, buffers, cell_ids, scores
    )
    if link_count == capacity:
        raise MouvanceError(
            f"iteal found more than {MAX_LINKS_PER_LINE} links per line with "
            f"similarity={settings.similarity} and coverage={settings.coverage}; increase either"
        )
    cell_ids, scores = cell_ids[:link_count], scores[:link_count]
    return [
        Link(a.positions[cell_id // len(b)], b.positions[cell_id % len(b)], score, "similar")
        for cell_id, score in zip(cell_ids.tolist(), scores.tolist(), strict=True)
    ]


def _encode_words(witness: Witness) -> tuple[list[str], Ragged]:
    """Return the vocabulary of `witness`, and the word ids of each of its lines."""
    id_by_word: dict[str, int] = {}
    lines = [split_unaccented_words(text)[:MAX_WORDS_PER_LINE] for text in witness.cleaned]
    word_ids = [id_by_word.setdefault(word, len(id_by_word)) for line in lines for word in line]
    return list(id_by_word), (np.array(word_ids, np.int64), np.cumsum([0, *map(len, lines)]))


def _build_inverted_index(lines: Ragged, vocabulary_size: int) -> Ragged:
    """Return, for each word id, the index of the line of each of its occurrences."""
    word_ids, offsets = lines
    order = np.argsort(word_ids, kind="stable")
    line_indices = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
    return line_indices[order], np.searchsorted(word_ids[order], np.arange(vocabulary_size + 1))


def _find_word_matches(a: list[str], b: list[str], min_similarity: float) -> Ragged:
    """Return, for each word of `a`, the indices of the words of `b` that match it."""
    blocks = []
    for start in range(0, len(a), _BLOCK_SIZE):
        similarities = process.cdist(
            a[start : start + _BLOCK_SIZE], b, scorer=Levenshtein.normalized_similarity
        )
        is_match = similarities >= min_similarity - _FLOAT32_TOLERANCE
        blocks.append(np.flatnonzero(is_match) + start * len(b))
    indices_a, indices_b = np.divmod(np.concatenate(blocks), len(b))
    return indices_b, np.searchsorted(indices_a, np.arange(len(a) + 1))


@kernel
def _link_lines(
    lines_a: Ragged,
    lines_b: Ragged,
    word_matches: Ragged,
    postings: Ragged,
    criteria: tuple[float, int, bool],
    buffers: tuple[Indices, Indices, Indices],
    cell_ids: Indices,
    scores: Floats,
) -> int:
    """Write the links into `cell_ids` and `scores` until those are full, and return their number.

    `buffers` must be zero. For the current line of A, they hold the bits of each word of B, the
    bits of each line of B, and the number of matching words in each line of B.
    """
    word_ids_a, offsets_a = lines_a
    word_ids_b, offsets_b = lines_b
    match_ids, match_offsets = word_matches
    posting_lines, posting_offsets = postings
    min_coverage, ngram, allow_broken = criteria
    word_bits, line_bits, match_counts = buffers
    column_count = len(match_counts)
    runs = np.zeros(MAX_WORDS_PER_LINE + 2, np.int64)  # After k passes, runs[j + 2] is R(k, j).
    link_count = 0
    for row in range(len(offsets_a) - 1):
        line_a = word_ids_a[offsets_a[row] : offsets_a[row + 1]]
        for bit in range(len(line_a)):
            for word_b in match_ids[match_offsets[line_a[bit]] : match_offsets[line_a[bit] + 1]]:
                for column in posting_lines[posting_offsets[word_b] : posting_offsets[word_b + 1]]:
                    line_bits[column] |= 1 << bit
                    match_counts[column] += word_bits[word_b] == 0
                word_bits[word_b] |= 1 << bit
        for column in range(column_count):
            if match_counts[column] >= ngram:
                start_b, length_b = offsets_b[column], offsets_b[column + 1] - offsets_b[column]
                match_count = count_bits(np.uint64(line_bits[column])) + match_counts[column]
                coverage = match_count / (len(line_a) + length_b)
                run_ends = 0
                for k in range(ngram if coverage >= min_coverage else 0):
                    run_ends = 0
                    for j in range(length_b - 1, -1, -1):
                        previous = runs[j + 1] | runs[j] if allow_broken else runs[j + 1]
                        shifted = (previous << 1 | previous << 2) if allow_broken else previous << 1
                        runs[j + 2] = word_bits[word_ids_b[start_b + j]] & (shifted if k else -1)
                        run_ends |= runs[j + 2]
                if run_ends:
                    if link_count == len(cell_ids):
                        return link_count
                    cell_ids[link_count], scores[link_count] = row * column_count + column, coverage
                    link_count += 1
            line_bits[column] = match_counts[column] = 0
        for word_a in line_a:
            for word_b in match_ids[match_offsets[word_a] : match_offsets[word_a + 1]]:
                word_bits[word_b] = 0
    return link_count
