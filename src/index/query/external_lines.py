"""Maps lines from outside the corpus to the wordings that are equivalent to them."""

import re
from collections.abc import Sequence

import numpy as np

from ...data.cleaning import clean_verse
from ...errors import MouvanceError
from ..store import Index
from .matching import QueryPart, match_parts, match_segmentations
from .search import MAX_QUERY_WORDS, parse_query

MAX_EXTERNAL_LINES = 1000
MAX_CANDIDATES = 12  # The wordings from one search that are scored against a line.
MAX_OPTIONAL_WORD_LENGTH = 3  # A second search omits the words of up to this many letters.
LENGTH_PENALTY = 0.03  # For each word by which a candidate is longer or shorter than the line.
MAX_LINE_WORDS = 24  # A longer line is prose, and is searched for in parts.
MIN_CLAUSE_WORDS = 4  # A shorter clause is joined to the next one.

_CLAUSE_END = re.compile(r"[.,;:!?·。؟]\W*$")
_VERSE_SEPARATOR = re.compile(r"\s(?:/+|\|+)\s|(?<=[.,;:!?])/\s")


def resolve_external_lines(index: Index, text: str) -> list[tuple[str, int | None]]:
    """Return each distinct line of `text` with its closest equivalent wording, or with None."""
    line_by_cleaned: dict[str, str] = {}
    for row in text.splitlines():
        for line in _split_row(index, row):
            line_by_cleaned.setdefault(clean_verse(line), line.strip())
    line_by_cleaned.pop("", None)
    if not 0 < len(line_by_cleaned) <= MAX_EXTERNAL_LINES:
        raise MouvanceError(
            f"the query must have between 1 and {MAX_EXTERNAL_LINES:,} distinct lines or clauses, "
            f"got {len(line_by_cleaned):,}"
        )
    wordings = {cleaned: _find_exact_wording(index, cleaned) for cleaned in line_by_cleaned}
    unmatched = [cleaned for cleaned, wording in wordings.items() if wording is None]
    wordings |= _find_equivalent_wordings(index, unmatched)
    return [(line, wordings[cleaned]) for cleaned, line in line_by_cleaned.items()]


def _split_row(index: Index, row: str) -> list[str]:
    """Split `row` into its quoted verses or its clauses, unless the corpus has it as one verse.

    Early prints also use a slash as punctuation inside a verse.
    """
    parts = [part for verse in _VERSE_SEPARATOR.split(row) for part in _split_clauses(verse)]
    if len(parts) > 1 and _find_exact_wording(index, clean_verse(row)) is not None:
        return [row]
    return parts


def _split_clauses(line: str) -> list[str]:
    """Split a line of over `MAX_LINE_WORDS` words at punctuation, into parts of at most as many."""
    words = line.split()
    if len(words) <= MAX_LINE_WORDS:
        return [line]
    clauses, start = [], 0
    for stop in range(MIN_CLAUSE_WORDS, len(words) - MIN_CLAUSE_WORDS + 1):
        is_clause_end = stop - start >= MIN_CLAUSE_WORDS and _CLAUSE_END.search(words[stop - 1])
        if is_clause_end or stop - start == MAX_LINE_WORDS - MIN_CLAUSE_WORDS:
            clauses.append(" ".join(words[start:stop]))
            start = stop
    return [*clauses, " ".join(words[start:])]


def _find_exact_wording(index: Index, cleaned_line: str) -> int | None:
    words = tuple(cleaned_line.split())
    if not 0 < len(words) <= MAX_QUERY_WORDS:
        return None
    matches = match_parts(index.vocabulary, [QueryPart(words, "phrase")])
    return next(iter(matches.wordings[matches.extra_word_counts == 0].tolist()), None)


def _find_equivalent_wordings(index: Index, cleaned_lines: Sequence[str]) -> dict[str, int]:
    """Map each line to the search hit that the index's verse method scores highest.

    A line is omitted if no hit exceeds the method's threshold. A tie goes to the most frequent
    wording, which has the lowest number.
    """
    pairs = [(line, wording) for line in cleaned_lines for wording in _find_candidates(index, line)]
    if not pairs:
        return {}
    from .similarity import score_verse_pairs

    texts = index.fetch_wordings(wording for _, wording in pairs)
    text_pairs = [(line, text) for (line, _), text in zip(pairs, texts, strict=True)]
    scores, threshold = score_verse_pairs(index, text_pairs)
    scored_candidates = []
    for (line, wording), text, score in zip(pairs, texts, scores, strict=True):
        differs_only_in_spaces = line.replace(" ", "") == text.replace(" ", "")
        scored_candidates.append(
            (max(score, 1) if differs_only_in_spaces else score, wording, line)
        )
    # Each line's best candidate comes last, so it is the one that the dictionary keeps.
    scored_candidates.sort(key=lambda candidate: (candidate[0], -candidate[1]))
    return {line: wording for score, wording, line in scored_candidates if score > threshold}


def _find_candidates(index: Index, cleaned_line: str) -> list[int]:
    """Return the best search hits for the line, and for the line without its short words."""
    if len(cleaned_line.split()) > MAX_QUERY_WORDS:
        return []
    parts = parse_query(cleaned_line)
    long_parts = [part for part in parts if len(part.words[0]) > MAX_OPTIONAL_WORD_LENGTH]
    queries = [parts, long_parts] if 1 < len(long_parts) < len(parts) else [parts]
    candidates: list[int] = []
    for query in queries:
        matches = match_segmentations(index.vocabulary, query)
        length_differences = np.abs(matches.extra_word_counts + len(query) - len(parts))
        order = np.argsort(-(matches.scores - LENGTH_PENALTY * length_differences), kind="stable")
        candidates += matches.wordings[order[:MAX_CANDIDATES]].tolist()
    return list(dict.fromkeys(candidates))
