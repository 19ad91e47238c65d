"""Character-level differences between two lines."""

from itertools import groupby

import regex
from rapidfuzz.distance import Indel, Levenshtein

type Segments = list[tuple[str, bool]]

# Above this product of the two lengths, Levenshtein edits are used: they need no table in memory.
MAX_INDEL_CELLS = 100_000_000

_GRAPHEME = regex.compile(r"\X")


def diff_characters(a: str, b: str) -> tuple[Segments, Segments]:
    """Split two texts into segments that they share and segments that differ.

    Case is ignored, and a combining mark stays with its base letter.

    Args:
        a: The first text.
        b: The second text.

    Returns:
        For each text, a list of `(substring, is_different)` whose substrings concatenate to it.

    Example:
        >>> diff_characters("the river", "The ryver")[1]
        [('The r', False), ('y', True), ('ver', False)]
    """
    graphemes_a, graphemes_b = _GRAPHEME.findall(a), _GRAPHEME.findall(b)
    difference_mask_a, difference_mask_b = [True] * len(graphemes_a), [True] * len(graphemes_b)
    metric = Indel if len(a) * len(b) <= MAX_INDEL_CELLS else Levenshtein
    edits = metric.editops(list(map(str.lower, graphemes_a)), list(map(str.lower, graphemes_b)))
    for start_a, start_b, length in edits.as_matching_blocks():
        # A single matching letter inside two different words is a coincidence, and leaving it
        # unmarked would only fragment the difference.
        is_coincidence = length == 1 and not (
            _is_at_word_boundary(graphemes_a, start_a)
            and _is_at_word_boundary(graphemes_b, start_b)
        )
        difference_mask_a[start_a : start_a + length] = [is_coincidence] * length
        difference_mask_b[start_b : start_b + length] = [is_coincidence] * length
    return (
        _group_segments(graphemes_a, difference_mask_a),
        _group_segments(graphemes_b, difference_mask_b),
    )


def _is_at_word_boundary(graphemes: list[str], index: int) -> bool:
    window = graphemes[max(index - 1, 0) : index + 2]
    return len(window) < 3 or not all(grapheme[0].isalpha() for grapheme in window)


def _group_segments(graphemes: list[str], difference_mask: list[bool]) -> Segments:
    runs = groupby(zip(graphemes, difference_mask, strict=True), key=lambda pair: pair[1])
    return [("".join(grapheme for grapheme, _ in run), is_different) for is_different, run in runs]
