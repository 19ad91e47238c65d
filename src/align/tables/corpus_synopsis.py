"""The synoptic table of many poems whose verses a corpus has already clustered.

The default method learns the spelling of each pair of poems, which takes milliseconds per pair.
This one compares clusters and trigrams, and aligns all pairs at once.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from ...data.documents import PROSE, VERSE, Line, Poem
from ..line_links import LineLinks
from ..lines.all_pairs import AllPairsMatcher
from ..lines.trigrams import find_similar_lines
from ..pair_hmm import MAX_HMM_TEXT_LENGTH
from ..witness import Witness, encode_lines
from .synopsis import Row, build_rows, rank_poems, synoptic_table

# Beyond these limits, the default method is used. Its time is linear in the number of lines.
MAX_LINE_COUNT, MAX_CANDIDATE_COUNT = 40_000, 3_000_000
# So it is if many lines are damaged or are paragraphs, which trigrams compare poorly.
MAX_DAMAGED_LINE_COUNT, MAX_DAMAGED_FRACTION, MAX_PARAGRAPH_FRACTION = 50, 0.05, 0.25

_EMPTY_LINE = Line(0, "")


def build_corpus_synopsis(
    poems: Sequence[Poem], clusters: Sequence[Mapping[int, int]]
) -> list[Row]:
    """Return a table like `synoptic_table(poems)`, given each poem's verse clusters by `pos`."""
    columns = rank_poems(poems)
    ranked_poems = [poems[column] for column in columns]
    links = _find_links(ranked_poems, [clusters[column] for column in columns])
    if links is None:
        return synoptic_table(poems)
    return build_rows(ranked_poems, columns, links, [])


def _find_links(poems: list[Poem], clusters: list[Mapping[int, int]]) -> LineLinks | None:
    """Return the links of all pairs of the ranked `poems`, or None if the method does not apply."""
    line_counts = np.array([len(poem.lines) for poem in poems])
    if not 0 < line_counts.sum() <= MAX_LINE_COUNT:
        return None
    all_lines = [
        line if line.kind in (VERSE, PROSE) else _EMPTY_LINE
        for poem in poems
        for line in poem.lines
    ]
    lines = Witness.from_poem(Poem("", all_lines))
    is_paragraph = lines.lengths > MAX_HMM_TEXT_LENGTH
    max_damaged_count = max(MAX_DAMAGED_LINE_COUNT, MAX_DAMAGED_FRACTION * len(lines))
    if lines.is_damaged.sum() > max_damaged_count or is_paragraph.mean() > MAX_PARAGRAPH_FRACTION:
        return None
    line_clusters = [
        cluster_by_pos.get(line.pos, -1)
        for poem, cluster_by_pos in zip(poems, clusters, strict=True)
        for line in poem.lines
    ]
    (encoded_lines,) = encode_lines(
        [cleaned and folded for cleaned, folded in zip(lines.cleaned, lines.folded, strict=True)]
    )
    poem_ends = np.repeat(np.cumsum(line_counts), line_counts)
    max_pair_count = min(len(lines) ** 2, MAX_CANDIDATE_COUNT)
    pairs = find_similar_lines(encoded_lines, poem_ends, np.array(line_clusters), max_pair_count)
    if pairs is None:
        return None
    lines_a, lines_b, similarities = pairs
    similarities[is_paragraph[lines_a] & is_paragraph[lines_b]] **= 2  # They share more by chance.
    return AllPairsMatcher(line_counts, lines_a, lines_b, similarities).find_links(lines)
