"""Finds the wordings that contain a query's words, allowing for spelling and word boundaries."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Literal, NamedTuple

import numpy as np

from ...kernels.ragged import concatenate_ranges, expand_rows
from ..vocabulary import SearchableVocabulary
from .lookup import sort_unique

# A wording matches n query parts if each part scores at least MIN_PART_SCORE, and the scores sum to
# at least n * MIN_MEAN_SCORE + SCORE_MARGIN. The margin makes short queries stricter.
MIN_PART_SCORE = 0.7
MIN_MEAN_SCORE = 0.84
SCORE_MARGIN = 0.04
FOLDED_MATCH_SCORE = 0.99  # For words that are equal after folding, so exact matches rank first.
MIN_SPLIT_LENGTH = 2  # The letter count of either half of a word that is split in two.
MAX_SEGMENTATIONS = 8
MAX_BOUNDARY_EDITS = 2  # The splits and joins in one segmentation.
# Scanning this many tokens is faster than intersecting with another posting list.
MAX_TOKENS_TO_SCAN = 16_000

type MatchKind = Literal["similar", "prefix", "substring", "phrase", "folded"]


class QueryPart(NamedTuple):
    """Words of a query, and how they match.

    `similar`, `prefix` and `substring` apply to one word. `phrase` and `folded` apply to any number
    of adjacent words, which must be spelled exactly so, or be equal after folding, respectively.
    """

    words: tuple[str, ...]
    kind: MatchKind


class Matches(NamedTuple):
    wordings: np.ndarray
    scores: np.ndarray  # Each wording's mean score over the query's parts.
    extra_word_counts: np.ndarray  # Each wording's word count minus the query's.
    matched_words: np.ndarray  # The vocabulary numbers of the words that matched a part.


def match_segmentations(vocabulary: SearchableVocabulary, parts: Sequence[QueryPart]) -> Matches:
    """Match `parts` also with words joined or split, so that `Pohjan maata` finds `Pohjanmaata`."""
    segmentations = islice(_generate_segmentations(vocabulary, parts), MAX_SEGMENTATIONS)
    all_matches = [match_parts(vocabulary, segmentation) for segmentation in segmentations]
    if len(all_matches) == 1:
        return all_matches[0]
    wordings, scores, extra_counts, words = map(np.concatenate, zip(*all_matches, strict=True))
    order = np.lexsort((-scores, wordings))
    best_indices = order[np.diff(wordings[order], prepend=-1) > 0]
    return Matches(wordings[best_indices], scores[best_indices], extra_counts[best_indices], words)


def match_parts(vocabulary: SearchableVocabulary, parts: Sequence[QueryPart]) -> Matches:
    """Find candidate wordings by the longest words, then score the parts in them one at a time."""
    token_starts = vocabulary.token_starts
    query_word_count = sum(len(part.words) for part in parts)
    parts = sorted(
        dict.fromkeys(parts), key=lambda part: (part.kind != "folded", -max(map(len, part.words)))
    )
    min_total = MIN_MEAN_SCORE * len(parts) + SCORE_MARGIN
    # A part below `min_score` cannot reach `min_total` even if all other parts score 1.
    min_score = max(MIN_PART_SCORE, min_total - (len(parts) - 1))
    wordings = _find_candidate_wordings(vocabulary, parts, min_score)
    total_scores = np.zeros(len(wordings), np.float32)
    matched_words = [np.zeros(0, np.int32)]
    used_positions = np.zeros(0, np.int64)
    for words, kind in parts:
        if not len(wordings):
            break
        # Score the part at each token of the remaining wordings.
        positions, wording_indices = expand_rows(token_starts, wordings)
        tokens = vocabulary.tokens[positions]
        scores = _score_words(vocabulary, words[0], kind, tokens, min_score)
        if kind == "similar" and len(used_positions):  # One token cannot match two parts.
            hits = np.flatnonzero(scores)
            scores[hits[_is_in_sorted(positions[hits], used_positions)]] = 0
        for offset, word in enumerate(words[1:], 1):
            next_scores = _score_words(vocabulary, word, kind, np.roll(tokens, -offset), min_score)
            same_wording_mask = positions + offset < token_starts[wordings + 1][wording_indices]
            scores *= next_scores * same_wording_mask

        best_scores = np.zeros(len(wordings), np.float32)
        np.maximum.at(best_scores, wording_indices, scores)
        best_tokens = np.flatnonzero((scores > 0) & (scores == best_scores[wording_indices]))
        matched_words += [tokens[best_tokens + offset] for offset in range(len(words))]
        if kind in ("similar", "folded"):
            first_in_wording_mask = np.diff(wording_indices[best_tokens], prepend=-1) > 0
            starts = positions[best_tokens[first_in_wording_mask]]
            new_positions = (starts + offset for offset in range(len(words)))
            used_positions = np.sort(np.concatenate((used_positions, *new_positions)))
        match_mask = best_scores > 0
        wordings, total_scores = wordings[match_mask], (total_scores + best_scores)[match_mask]

    keep_mask = total_scores >= min_total
    wordings, mean_scores = wordings[keep_mask], total_scores[keep_mask] / max(len(parts), 1)
    extra_counts = token_starts[wordings + 1] - token_starts[wordings] - query_word_count
    return Matches(wordings, mean_scores, extra_counts, sort_unique(np.concatenate(matched_words)))


def _find_candidate_wordings(
    vocabulary: SearchableVocabulary, parts: Sequence[QueryPart], min_score: float
) -> np.ndarray:
    """Intersect the posting lists of the query's words until few enough wordings remain to scan."""
    candidates = np.zeros(0, np.int32)
    query_words = [
        (word, part.kind) for part in parts for word in sorted(part.words, key=len, reverse=True)
    ]
    for i, (word, kind) in enumerate(query_words):
        word_numbers = _find_candidate_words(vocabulary, word, kind)
        word_numbers = word_numbers[
            _score_words(vocabulary, word, kind, word_numbers, min_score) > 0
        ]
        postings = _find_postings(vocabulary, word_numbers, candidates if i > 0 else None)
        candidates, starts = sort_unique(postings), vocabulary.token_starts
        if (starts[candidates + 1] - starts[candidates]).sum() <= MAX_TOKENS_TO_SCAN:
            break
    return candidates


def _find_postings(
    vocabulary: SearchableVocabulary, word_numbers: np.ndarray, wordings: np.ndarray | None = None
) -> np.ndarray:
    """Return the wordings that have one of the words, with repeats, from `wordings` or from all."""
    starts = vocabulary.posting_starts
    lengths = starts[word_numbers + 1] - starts[word_numbers]
    postings = vocabulary.postings[concatenate_ranges(starts[word_numbers], lengths)]
    if wordings is None:
        return postings
    wording_mask = np.zeros(len(vocabulary.token_starts), bool)
    wording_mask[wordings] = True
    return postings[wording_mask[postings]]


def _is_in_sorted(values: np.ndarray, sorted_values: np.ndarray) -> np.ndarray:
    return sorted_values.take(sorted_values.searchsorted(values), mode="clip") == values


def _generate_segmentations(
    vocabulary: SearchableVocabulary, parts: Sequence[QueryPart]
) -> Iterator[list[QueryPart]]:
    """Yield `parts`, then its variants with joins and splits that the corpus has, fewest first."""
    edits = [_find_boundary_edits(vocabulary, parts, position) for position in range(len(parts))]

    def generate_suffixes(position: int, edit_count: int) -> Iterator[list[QueryPart]]:
        """Yield the segmentations of `parts[position:]` with exactly `edit_count` edits."""
        if position == len(parts):
            if edit_count == 0:
                yield []
            return
        for suffix in generate_suffixes(position + 1, edit_count):
            yield [parts[position], *suffix]
        if edit_count > 0:
            for replacement, replaced_count in edits[position]:
                for suffix in generate_suffixes(position + replaced_count, edit_count - 1):
                    yield [replacement, *suffix]

    for edit_count in range(MAX_BOUNDARY_EDITS + 1):
        yield from generate_suffixes(0, edit_count)


def _find_boundary_edits(
    vocabulary: SearchableVocabulary, parts: Sequence[QueryPart], position: int
) -> list[tuple[QueryPart, int]]:
    """Return the splits and the join at `position`, each with the count of parts it replaces."""
    if parts[position].kind != "similar":
        return []
    (word,) = parts[position].words
    edits = [
        (QueryPart((word[:split], word[split:]), "folded"), 1)
        for split in range(MIN_SPLIT_LENGTH, len(word) - MIN_SPLIT_LENGTH + 1)
        if _has_bigram(vocabulary, word[:split], word[split:])
    ]
    if position + 1 < len(parts) and parts[position + 1].kind == "similar":
        joined_word = word + parts[position + 1].words[0]
        if len(vocabulary.find_by_fold(joined_word)):
            edits.append((QueryPart((joined_word,), "folded"), 2))
    return edits


def _has_bigram(vocabulary: SearchableVocabulary, first_word: str, second_word: str) -> bool:
    """Return whether the two words are adjacent somewhere in the corpus, after folding."""
    first_numbers = vocabulary.find_by_fold(first_word)
    if not len(first_numbers):
        return False
    second_numbers = vocabulary.find_by_fold(second_word)
    if not len(second_numbers):
        return False
    wordings = _find_postings(vocabulary, first_numbers, _find_postings(vocabulary, second_numbers))
    if not len(wordings):
        return False
    tokens = vocabulary.tokens[expand_rows(vocabulary.token_starts, wordings)[0]]
    first_mask = (tokens[:-1, None] == first_numbers).any(1)
    second_mask = (tokens[1:, None] == second_numbers).any(1)
    return bool((first_mask & second_mask).any())


def _find_candidate_words(
    vocabulary: SearchableVocabulary, word: str, kind: MatchKind
) -> np.ndarray:
    """Return the vocabulary numbers of the words that match `word`; for `similar`, a superset."""
    if kind == "similar":
        return vocabulary.find_by_initial(word)
    if kind == "folded":
        return vocabulary.find_by_fold(word)
    if kind == "substring":
        words = vocabulary.words
        return np.array([number for number, text in enumerate(words) if word in text], np.int32)
    return np.arange(*vocabulary.find_word_range(word, kind == "prefix"), dtype=np.int32)


def _score_words(
    vocabulary: SearchableVocabulary,
    word: str,
    kind: MatchKind,
    word_numbers: np.ndarray,
    min_score: float,
) -> np.ndarray:
    """Return the score of each of `word_numbers` against `word`, or 0 where it does not match."""
    if kind == "substring":
        words = vocabulary.words
        return np.array([word in words[number] for number in word_numbers.tolist()], np.float32)
    if kind == "folded":
        return np.float32(FOLDED_MATCH_SCORE) * np.isin(word_numbers, vocabulary.find_by_fold(word))
    start, stop = vocabulary.find_word_range(word, kind == "prefix")
    exact_scores = ((word_numbers >= start) & (word_numbers < stop)).astype(np.float32)
    if kind != "similar":
        return exact_scores
    from .spellings import score_spellings

    fuzzy_scores = score_spellings(vocabulary, word, word_numbers, min_score)
    return np.maximum(exact_scores, FOLDED_MATCH_SCORE * fuzzy_scores)
