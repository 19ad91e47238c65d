"""Find the poem and the token that each decision of a review sheet refers to."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import takewhile
from pathlib import PurePosixPath
from typing import NamedTuple

from ..data.formats.review import Decision
from .annotated_poem import CONTEXT_TOKEN_COUNT, AnnotatedPoem

# A sheet's `file` matches an input if it agrees in the name and, if it has one, the directory.
_COMPARED_PATH_LENGTH = 2


class ReviewedPoem(NamedTuple):
    """A poem as one of the review sheets identifies it."""

    sheet_index: int
    file: str
    id: str
    version: str


class PoemMatch(NamedTuple):
    """An input poem that may be a reviewed poem."""

    poem_key: tuple[str, str, str]  # See `AnnotatedPoem.key`.
    path_length: int  # The number of final parts in which the two paths agree, or 0.
    is_unchanged: bool
    decisions: dict[int, Decision]  # By token index.


def match_decisions(
    sheets: Sequence[Sequence[Decision]],
    poems: Iterable[AnnotatedPoem],
    paths: Mapping[str, Sequence[str]],
) -> list[PoemMatch]:
    """Return the input poems that the decisions of `sheets` apply to, in the order of the sheets.

    Args:
        sheets: The decisions of each review sheet.
        poems: All poems of the input, because a decision belongs only to the best match.
        paths: The parts of each input file's absolute path, by `AnnotatedPoem.file_name`.
    """
    decisions: dict[ReviewedPoem, list[Decision]] = defaultdict(list)
    for sheet_index, sheet in enumerate(sheets):
        for decision in sheet:
            key = ReviewedPoem(sheet_index, decision.file, decision.poem_id, decision.text_digest)
            decisions[key].append(decision)
    reviewed_by_id, reviewed_by_version = defaultdict(set), defaultdict(set)
    for reviewed in decisions:
        reviewed_by_id[reviewed.id].add(reviewed)
        reviewed_by_version[reviewed.version].add(reviewed)

    matches: dict[ReviewedPoem, list[PoemMatch]] = {reviewed: [] for reviewed in decisions}
    for poem in poems:
        unchanged_poems = reviewed_by_version[poem.version]
        # A sheet that has this very text means another text by its other rows of the same name.
        sheets_with_text = {reviewed.sheet_index for reviewed in unchanged_poems}
        for reviewed in reviewed_by_id[poem.id] | unchanged_poems:
            is_unchanged = reviewed in unchanged_poems
            path_length = _compare_paths(reviewed.file, paths.get(poem.file_name, ()))
            path_length *= reviewed.id == poem.id
            if is_unchanged or (path_length and reviewed.sheet_index not in sheets_with_text):
                token_decisions = _match_tokens(poem, decisions[reviewed])
                matches[reviewed].append(
                    PoemMatch(poem.key, path_length, is_unchanged, token_decisions)
                )
    return [match for candidates in matches.values() for match in _select_best(candidates)]


def _compare_paths(reviewed_file: str, input_parts: Sequence[str]) -> int:
    reviewed_parts = PurePosixPath(reviewed_file).parts
    if not (reviewed_parts or input_parts):
        return 1  # Both are in-memory data.
    part_pairs = zip(reversed(reviewed_parts), reversed(input_parts), strict=False)
    length = len(list(takewhile(lambda pair: pair[0] == pair[1], part_pairs)))
    return length if length >= min(len(reviewed_parts), _COMPARED_PATH_LENGTH) else 0


def _select_best(matches: list[PoemMatch]) -> list[PoemMatch]:
    """Return the best match, or none if changed texts tie. Identical texts that tie all match."""

    def get_rank(match: PoemMatch) -> tuple[int, bool, int]:
        return match.path_length, match.is_unchanged, len(match.decisions)

    best_rank = max(map(get_rank, matches), default=None)
    best_matches = [match for match in matches if get_rank(match) == best_rank]
    return best_matches if len(best_matches) < 2 or best_matches[0].is_unchanged else []


def _match_tokens(poem: AnnotatedPoem, decisions: list[Decision]) -> dict[int, Decision]:
    return {
        token_index: decision
        for decision in decisions
        if (token_index := _find_token(poem, decision)) is not None
    }


def _find_token(poem: AnnotatedPoem, decision: Decision) -> int | None:
    """Return the index of the token that `decision` refers to, or None if none or several match.

    In an unchanged text, the token is identified by its location, and otherwise by its context.
    """
    candidate_indices = poem.indices_by_word.get(decision.word, [])
    same_location_indices = [
        index
        for index in candidate_indices
        if tuple(map(str, poem.get_location(index))) == decision.location
    ]
    if decision.text_digest == poem.version and same_location_indices:
        return same_location_indices[0]

    left_context, right_context = " ".join(decision.left_context), " ".join(decision.right_context)
    has_full_left_context = len(decision.left_context) >= CONTEXT_TOKEN_COUNT
    has_full_right_context = len(decision.right_context) >= CONTEXT_TOKEN_COUNT
    two_sided_matches, one_sided_matches = [], []
    for index in candidate_indices:
        is_left_match = poem.get_left_context(index) == left_context
        is_right_match = poem.get_right_context(index) == right_context
        is_same_location = index in same_location_indices
        if is_left_match and is_right_match:
            two_sided_matches.append(index)
        # One side is enough only if it has full length, or has a word and the location matches.
        elif (is_left_match and left_context and (has_full_left_context or is_same_location)) or (
            is_right_match and right_context and (has_full_right_context or is_same_location)
        ):
            one_sided_matches.append(index)
    matches = two_sided_matches or one_sided_matches
    return matches[0] if len(matches) == 1 else None
