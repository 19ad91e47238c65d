"""Distinguishing SKVR's line numbers from numerals that start a verse. Neither has any markup.

The edition numbers every fifth line. A multiple of five is therefore a line number if it agrees
with the line count, taken from the start of the poem or from another such number. For example,
`100 leskiä lepäsi` as the sixth verse starts with a numeral. Where the edition prints only the
variants of another text, each line has its number followed by a full stop.
"""

import re
from bisect import bisect
from operator import itemgetter
from typing import NamedTuple

from ..documents import PROSE, VERSE, Line, Mark

NUMBERING_INTERVAL = 5
# The editor's count may differ by this many lines, for example by skipping a row of dashes.
MAX_COUNT_DEVIATION = 2
# Each number is compared with this many on either side, to see past numerals and misprints.
NEIGHBOUR_COUNT = 3
_COMMON_NUMERALS = (100, 1000)
# Group 1 is the number, and group 2 is the full stop after it, if any.
_LEADING_NUMBER = re.compile(r"(\d{1,4}(?: 1/2(?=\.))?)(?:(\.) +| +|$|(?=[^\W\d_]{2}|[\"'*\[(]))")

type _MatchByLineIndex = dict[int, re.Match[str]]


class _Candidate(NamedTuple):
    """A multiple of `NUMBERING_INTERVAL` at the start of a line."""

    line_index: int
    verse_number: int  # The line's ordinal among the verses, from 1.
    value: int
    match: re.Match[str]


def extract_line_numbers(lines: list[Line]) -> list[Line]:
    """Move the edition's line numbers from the text of `lines` to their labels, in place."""
    # Select the lines that start with 1 to 9; ":" follows "9" in Unicode. The upper bound is tested
    # first, because it excludes almost every line.
    numbered_indices = [index for index, line in enumerate(lines) if ":" > line.text >= "1"]
    if not numbered_indices:
        return lines
    non_verse_indices = [index for index, line in enumerate(lines) if line.kind != VERSE]
    candidates = []  # Plain tuples with the fields of `_Candidate`, which are faster to create.
    full_stop_matches = {}
    for index in numbered_indices:
        _, text, kind, label, _ = lines[index]
        if kind in (VERSE, PROSE) and not label and (match := _LEADING_NUMBER.match(text)):
            if match[2] and kind == VERSE:
                full_stop_matches[index] = match
            if match[1][-1] in "05":
                verse_number = index + 1 - bisect(non_verse_indices, index)
                candidates.append((index, verse_number, int(match[1]), match))
    if all(verse_number == value for _, verse_number, value, _ in candidates):
        line_number_matches = {index: match for index, _, _, match in candidates}
    else:
        line_number_matches = _select_line_numbers(
            [_Candidate(*fields) for fields in candidates], non_verse_indices
        )
    # If every number with a full stop precedes a lower-case letter, they are ordinal numerals.
    if not all(_get_next_character(match).islower() for match in full_stop_matches.values()):
        line_number_matches |= full_stop_matches
    for index, match in line_number_matches.items():
        pos, text, kind, _, marks = lines[index]
        prefix_length = match.end()
        if marks:
            marks = _shift_marks(marks, prefix_length)
        # This bypasses the slower constructor that NamedTuple generates.
        lines[index] = tuple.__new__(Line, (pos, text[prefix_length:], kind, match[1], marks))
    return lines


def _shift_marks(marks: tuple[Mark, ...], prefix_length: int) -> tuple[Mark, ...]:
    """Adjust `marks` for the removal of a prefix, dropping the spans that lie entirely in it."""
    return tuple(
        Mark(max(start - prefix_length, 0), max(end - prefix_length, 0), kind, value)
        for start, end, kind, value in marks
        if start == end or end > prefix_length
    )


def _select_line_numbers(
    candidates: list[_Candidate], non_verse_indices: list[int]
) -> _MatchByLineIndex:
    """Return the candidates that are line numbers.

    Candidates are tested in order of increasing deviation from the line count, so that of two
    nearby candidates the one that agrees better is selected.
    """
    deviations = [
        _compute_deviation(candidates, index, non_verse_indices) for index in range(len(candidates))
    ]
    selected_matches: _MatchByLineIndex = {}
    for deviation, candidate in sorted(zip(deviations, candidates, strict=True), key=itemgetter(0)):
        line_index = candidate.line_index
        nearby_indices = range(
            line_index - MAX_COUNT_DEVIATION, line_index + MAX_COUNT_DEVIATION + 1
        )
        has_nearby_number = any(index in selected_matches for index in nearby_indices)
        # A misprinted number has the wrong value, but is on the line where a number is expected.
        is_on_expected_line = (
            line_index - NUMBERING_INTERVAL in selected_matches
            or line_index + NUMBERING_INTERVAL in selected_matches
        )
        # An excerpt may have only one number. A capital after it shows where the verse starts.
        precedes_verse_start = (
            _get_next_character(candidate.match).isupper()
            and candidate.value not in _COMMON_NUMERALS
        )
        is_plausible = (
            deviation <= MAX_COUNT_DEVIATION or is_on_expected_line or precedes_verse_start
        )
        if deviation == 0 or (is_plausible and not has_nearby_number):
            selected_matches[line_index] = candidate.match
    return selected_matches


def _compute_deviation(
    candidates: list[_Candidate], candidate_index: int, non_verse_indices: list[int]
) -> int:
    """Return the smallest difference, in lines, between a candidate's value and a line count.

    The count may start at the start of the poem, after the last heading or prose line before the
    candidate, or at a neighbouring candidate.
    """
    candidate = candidates[candidate_index]
    min_deviation = abs(candidate.verse_number - candidate.value)
    if preceding_count := bisect(non_verse_indices, candidate.line_index - 1):
        restarted_count = candidate.line_index - non_verse_indices[preceding_count - 1]
        min_deviation = min(min_deviation, abs(restarted_count - candidate.value))
    if min_deviation == 0:
        return 0
    window_start = max(candidate_index - NEIGHBOUR_COUNT, 0)
    for neighbour in candidates[window_start : candidate_index + NEIGHBOUR_COUNT + 1]:
        if neighbour.line_index < candidate.line_index:
            earlier, later = neighbour, candidate
        else:
            earlier, later = candidate, neighbour
        if (value_difference := later.value - earlier.value) > 0:
            # The editor may or may not have counted prose lines, so any count in this range agrees.
            min_count = later.verse_number - earlier.verse_number
            max_count = later.line_index - earlier.line_index
            deviation = max(min_count - value_difference, value_difference - max_count, 0)
            min_deviation = min(min_deviation, deviation)
    return min_deviation


def _get_next_character(match: re.Match[str]) -> str:
    """Return the first character after `match`, skipping quotes, asterisks and opening brackets."""
    return match.string[match.end() :].lstrip("\"'*[(")[:1]
