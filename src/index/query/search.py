"""Search that tolerates spelling variation: query parsing, ranking and query expansion."""

import re

import numpy as np
import regex

from ...data.cleaning import clean_verse
from ...data.tokens import has_letter, tokenize
from ...errors import MouvanceError
from ..store import Index, find_numerals
from .filters import NO_FILTERS, Filters, filter_lines
from .lemmas import search_lemmas
from .lookup import get_lines_by_cluster, get_lines_by_wording, sort_unique
from .matching import Matches, MatchKind, QueryPart, match_segmentations
from .results import Occurrences
from .words import resolve_lemmas

MAX_QUERY_WORDS = 100
SAME_VERSE_MARGIN = 0.03  # Matches within this of the best score count as the queried verse.
# Among equal scores, a verse with fewer words beyond the query's ranks first.
EXTRA_WORD_PENALTY = 1e-4
MAX_PENALIZED_WORDS = 50

_QUERY_TOKEN = re.compile(r'["“”„«»](?P<phrase>[^"“”„«»]*)["“”«»]|(?P<word>[^\s"“”„«»]+)')
# Scripts that are written without spaces, in which a vocabulary entry is a whole phrase.
_UNSPACED_SCRIPT = regex.compile(r"[\p{Line_Break=Ideographic}\p{Line_Break=Complex_Context}]")


class Hits(Occurrences):
    """Search results, by descending relevance. `words` holds the cleaned words that matched."""

    ranked = True

    def __init__(self, index: Index, lines: np.ndarray, words: set[str]) -> None:
        super().__init__(index, lines)
        self.words = words


def search_verses(
    index: Index, query: str, exact: bool = False, filters: Filters = NO_FILTERS
) -> Hits:
    """Find the verses and prose lines with all words of a query, in any order and similar spelling.

    A query that is a whole verse also finds the rest of that verse's cluster, and a query that
    consists of lemmas also finds their other forms. Those results come last.

    Args:
        index: An open index.
        query: Up to 100 words. `word*` is a prefix and `"two words"` a phrase; both match only
            as spelled.
        exact: Whether all words match only as spelled.
        filters: The conditions that the poems of the results must satisfy.

    Returns:
        A lazy sequence of lines, the closest match first. A prose line has no `cluster`.

    Raises:
        MouvanceError: `query` has over 100 words, or `filters` is invalid.

    Example:
        >>> search_verses(index, "smoak iland")[0].cleaned
        'smoake is rysing on the iland'
    """
    parts = parse_query(query, exact)
    matches = match_segmentations(index.vocabulary, parts)
    paragraph_matches = match_segmentations(index.paragraph_vocabulary, parts)
    line_numbers = _rank_lines(index, matches, paragraph_matches)
    if all(part.kind == "similar" for part in parts):
        line_numbers = np.append(line_numbers, _find_cluster_variants(index, matches, len(parts)))
        line_numbers = _add_inflected_forms(index, line_numbers, query)
    if numerals := find_numerals(query):
        line_numbers = _rank_by_numerals(index, line_numbers if parts else None, numerals, exact)
    matched_words = {index.vocabulary.words[number] for number in matches.matched_words.tolist()}
    matched_words.update(
        index.paragraph_vocabulary.words[number]
        for number in paragraph_matches.matched_words.tolist()
    )
    return Hits(index, filter_lines(index, line_numbers, filters), matched_words)


def parse_query(query: str, exact: bool = False) -> list[QueryPart]:
    """Split a query into parts. Any text is valid: an unpaired quote or a stray `*` is dropped."""
    parts = []
    for token in _QUERY_TOKEN.finditer(query):
        words = clean_verse(token[0]).split()
        if not words:
            continue
        is_unspaced_word = len(words) == 1 and _UNSPACED_SCRIPT.search(words[0]) is not None
        if token["phrase"] is not None and not is_unspaced_word:
            parts.append(QueryPart(tuple(words), "phrase"))
            continue
        kinds: list[MatchKind] = ["phrase" if exact else "similar"] * len(words)
        if token[0].endswith("*"):
            kinds[-1] = "prefix"
        parts += [
            QueryPart((word,), "substring" if _UNSPACED_SCRIPT.search(word) else kind)
            for word, kind in zip(words, kinds, strict=True)
        ]
    word_count = sum(len(part.words) for part in parts)
    if word_count > MAX_QUERY_WORDS:
        raise MouvanceError(
            f"a search query must have at most {MAX_QUERY_WORDS} words, got {word_count:,}; "
            "use passage search for longer texts"
        )
    return parts


def has_search_syntax(query: str) -> bool:
    """Return whether `query` has a quoted phrase or a prefix."""
    tokens = _QUERY_TOKEN.finditer(query)
    return any(token["phrase"] is not None or token[0].endswith("*") for token in tokens)


def _rank_lines(index: Index, verse_matches: Matches, paragraph_matches: Matches) -> np.ndarray:
    """Return the line numbers of the matching verses and prose lines, the best match first."""
    lines_by_wording = get_lines_by_wording(index)
    verse_costs = _compute_costs(verse_matches)
    order = np.argsort(verse_costs, kind="stable")
    wordings = verse_matches.wordings[order]
    line_costs = np.repeat(verse_costs[order], lines_by_wording.count_positions(wordings))

    paragraph_costs = _compute_costs(paragraph_matches)
    paragraph_lines = index.paragraph_lines[paragraph_matches.wordings]
    order = np.argsort(paragraph_costs, kind="stable")
    order = order[paragraph_lines[order] >= len(index.line_wordings)]  # Omit the long verses.
    insertion_indices = np.searchsorted(line_costs, paragraph_costs[order], "right")
    return np.insert(
        lines_by_wording.find_positions(wordings), insertion_indices, paragraph_lines[order]
    )


def _compute_costs(matches: Matches) -> np.ndarray:
    penalties = EXTRA_WORD_PENALTY * np.clip(matches.extra_word_counts, 0, MAX_PENALIZED_WORDS)
    return penalties - matches.scores


def _find_cluster_variants(index: Index, matches: Matches, query_word_count: int) -> np.ndarray:
    """Return the unmatched lines in the clusters of the best matches that have no extra words."""
    whole_verse_mask = matches.extra_word_counts == 0
    if query_word_count < 2 or not whole_verse_mask.any():
        return np.zeros(0, np.int32)
    scores = matches.scores[whole_verse_mask]
    best_wordings = matches.wordings[whole_verse_mask][scores > scores.max() - SAME_VERSE_MARGIN]
    clusters = sort_unique(index.get_wording_clusters("default")[best_wordings])
    line_numbers = get_lines_by_cluster(index, "default").find_positions(clusters)
    wordings = index.line_wordings[line_numbers]
    unmatched_mask = ~np.isin(wordings, matches.wordings, kind="sort")
    # Wordings are numbered by descending frequency.
    return line_numbers[unmatched_mask][np.argsort(wordings[unmatched_mask], kind="stable")]


def _add_inflected_forms(index: Index, line_numbers: np.ndarray, query: str) -> np.ndarray:
    """If all words of `query` are lemmas, append the lines that have them in other forms."""
    words = list(filter(has_letter, tokenize(query))) if index.has_lemmas else []
    if not words or not all(_is_lemma(index, word) for word in words):
        return line_numbers
    lemma_lines = search_lemmas(index, " ".join(words)).lines
    return np.append(line_numbers, lemma_lines[~np.isin(lemma_lines, line_numbers, kind="sort")])


def _is_lemma(index: Index, word: str) -> bool:
    return clean_verse(word) in map(clean_verse, resolve_lemmas(index, word).values())


def _rank_by_numerals(
    index: Index, line_numbers: np.ndarray | None, numerals: list[str], exact: bool
) -> np.ndarray:
    """Move the lines that contain all `numerals` to the front.

    The others are kept, because a numeral in the query may be an edition's line number. They are
    dropped if `exact`, or if the query has no words, in which case `line_numbers` is None.
    """
    line_sets = [index.numerals.get(numeral, np.zeros(0, np.int64)) for numeral in numerals]
    if line_numbers is None:
        line_numbers, exact = line_sets[0], True
    match_mask = np.all([np.isin(line_numbers, line_set) for line_set in line_sets], axis=0)
    if exact:
        return line_numbers[match_mask]
    return np.append(line_numbers[match_mask], line_numbers[~match_mask])
