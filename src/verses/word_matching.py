"""Score a pair of verses by matching their words, in any order.

Each word gets its best match in the other verse, from 0 to 1. A word's loss is its weight times one
minus that match. The pair's score is one minus a mixture of the maximum and the mean loss.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from ..kernels.edits import allocate_edit_matrix, compute_edit_cost
from ..kernels.jit import allocation_free_kernel, select_implementation
from ..kernels.pairs import Pairs
from ..kernels.spelling import compute_spelling_similarity
from ..kernels.threads import run_in_threads
from ..models.verse_encoder.rules import EncodedWords, Scoring
from .words import TokenizedVerses

MAX_WORDS = 63  # In one verse. Each word needs a bit of an int64.
_BATCH_SIZE = 1 << 17
_MAX_INTERPRETED_WORD_PAIRS = 25_000
# Three words are tested as a compound and its parts only if one of them has a match below this.
_MAX_MATCH_FOR_COMPOUND = np.float32(0.9)
_MIN_COMPOUND_SIMILARITY = 0.7
# A compound's match is this linear function of its spelling similarity, capped at 1.
_COMPOUND_MATCH_SLOPE = 2
_COMPOUND_MATCH_OFFSET = 0.8


class WordMatches(NamedTuple):
    """Each word's best match, in arrays of shape [pair_count, 2, max_words].

    Attributes:
        scores: The match score, from 0 to 1.
        partner_indices: The index of the matching word in the other verse, if the score is not 0.
    """

    scores: np.ndarray
    partner_indices: np.ndarray


def score_verse_pairs(
    verses: TokenizedVerses,
    words: EncodedWords,
    scoring: Scoring,
    pairs: Pairs,
    max_words: int = MAX_WORDS,
) -> None:
    """Set `pairs.similarity` in place, except where a verse has more than `max_words` words."""
    score_pairs = _select_scoring_kernel(verses, pairs)

    def score_batch(start: int) -> None:
        batch = pairs.select(slice(start, start + _BATCH_SIZE))
        matches = _allocate_matches(1, max_words)
        score_pairs(verses, words, scoring, batch, matches, allocate_edit_matrix())

    run_in_threads(score_batch, range(0, pairs.size, _BATCH_SIZE), "Matching words")


def match_words(
    verses: TokenizedVerses,
    words: EncodedWords,
    scoring: Scoring,
    pairs: Pairs,
    max_words: int = MAX_WORDS,
) -> WordMatches:
    """Score `pairs` as `score_verse_pairs` does, and also return each word's best match."""
    matches = _allocate_matches(pairs.size, max_words)
    score_pairs = _select_scoring_kernel(verses, pairs)
    score_pairs(verses, words, scoring, pairs, matches, allocate_edit_matrix())
    return matches


def _select_scoring_kernel(verses: TokenizedVerses, pairs: Pairs) -> Callable[..., None]:
    # Every pair of verses has at least one pair of words, so later pairs cannot change the choice.
    first, second, _ = pairs.select(slice(_MAX_INTERPRETED_WORD_PAIRS))
    first_lengths = verses.starts[first + 1] - verses.starts[first]
    second_lengths = verses.starts[second + 1] - verses.starts[second]
    word_pair_count = int(first_lengths @ second_lengths)
    return select_implementation(_score_pairs, word_pair_count, _MAX_INTERPRETED_WORD_PAIRS)


def _allocate_matches(pair_count: int, max_words: int) -> WordMatches:
    shape = pair_count, 2, max_words
    return WordMatches(np.zeros(shape, np.float32), np.zeros(shape, np.int32))


@allocation_free_kernel
def _score_pairs(
    verses: TokenizedVerses,
    words: EncodedWords,
    scoring: Scoring,
    pairs: Pairs,
    matches: WordMatches,
    edit_matrix: np.ndarray,
) -> None:
    """Set `pairs.similarity` and fill `matches`, which has a row for each pair or one reused row.

    `edit_matrix` is a buffer from `allocate_edit_matrix`.
    """
    for pair in range(len(pairs.first)):
        first, second = pairs.first[pair], pairs.second[pair]
        a_words = verses.words[verses.starts[first] : verses.starts[first + 1]]
        b_words = verses.words[verses.starts[second] : verses.starts[second + 1]]
        row = min(pair, len(matches.scores) - 1)
        scores, partners = matches.scores[row], matches.partner_indices[row]
        if max(len(a_words), len(b_words)) > scores.shape[1]:
            continue
        for i in range(max(len(a_words), len(b_words))):
            scores[0, i] = scores[1, i] = 0

        # Identical words. One that is paired here cannot be the partner of a different word.
        a_paired_bits = b_paired_bits = 0
        for i in range(len(a_words)):
            for j in range(len(b_words)):
                if a_words[i] == b_words[j]:
                    _update_best_matches(scores, partners, 0, i, j, 1.0)
                    if not (a_paired_bits >> i | b_paired_bits >> j) & 1:
                        a_paired_bits |= 1 << i
                        b_paired_bits |= 1 << j

        # Similar words.
        for i in range(len(a_words)):
            for j in range(len(b_words)):
                min_match = np.float64(min(scores[0, i], scores[1, j]))
                if min_match < 1 and not (a_paired_bits >> i | b_paired_bits >> j) & 1:
                    match = _compute_word_match(
                        words, scoring, a_words[i], b_words[j], min_match, edit_matrix
                    )
                    _update_best_matches(scores, partners, 0, i, j, match)

        # Two adjacent words of either verse against one compound in the other.
        for side in range(2):
            for i in range(len(a_words) - 1):
                for j in range(len(b_words)):
                    worst_match = min(scores[side, i], scores[side, i + 1], scores[1 - side, j])
                    if worst_match < _MAX_MATCH_FOR_COMPOUND:
                        match = _compute_compound_match(
                            words, a_words[i], a_words[i + 1], b_words[j]
                        )
                        _update_best_matches(scores, partners, side, i, j, match)
                        _update_best_matches(scores, partners, side, i + 1, j, match)
            a_words, b_words = b_words, a_words

        max_loss = total_loss = total_weight = 0.0
        for side in range(2):
            # Weights are relative to the verse's maximum, so a verse of fillers still has content.
            max_weight = 1e-6
            for i in range(len(a_words)):
                max_weight = max(max_weight, np.float64(words.weights[a_words[i]]))
            for i in range(len(a_words)):
                weight = np.float64(words.weights[a_words[i]]) / max_weight
                loss = weight * (1 - np.float64(scores[side, i]))
                max_loss = max(max_loss, loss)
                total_loss += loss
                total_weight += weight
            a_words, b_words = b_words, a_words
        pairs.similarity[pair] = (
            1 - scoring.worst * max_loss - (1 - scoring.worst) * total_loss / total_weight
        )


@register_jitable(forceinline=True, _nrt=False)
def _update_best_matches(
    scores: np.ndarray, partners: np.ndarray, side: int, i: int, j: int, match: float
) -> None:
    """Record `match` for word `i` of verse `side` and word `j` of the other, where it is better.

    `scores` and `partners` are one pair's rows of `WordMatches`, shape [2, max_words].
    """
    if match > np.float64(scores[side, i]):
        scores[side, i], partners[side, i] = match, j
    if match > np.float64(scores[1 - side, j]):
        scores[1 - side, j], partners[1 - side, j] = match, i


@register_jitable(forceinline=True, _nrt=False)
def _compute_word_match(
    words: EncodedWords,
    scoring: Scoring,
    a_word: int,
    b_word: int,
    min_match: float,
    edit_matrix: np.ndarray,
) -> float:
    """Return the match of two word IDs, from 0 to 1. A match below `min_match` may be inexact."""
    letters, starts = words.folded
    distance_range = scoring.different - scoring.same
    similarity = compute_spelling_similarity(
        letters, starts[a_word], starts[a_word + 1], starts[b_word], starts[b_word + 1]
    )
    slack = scoring.different - (1 - similarity)  # The further distance at which the match is 0.
    if scoring.edits and slack > min_match * distance_range:
        max_cost = (slack - min_match * distance_range) / scoring.edits
        edit_cost = compute_edit_cost(words.edits, a_word, b_word, max_cost, edit_matrix)
        slack -= scoring.edits * edit_cost
    return min(1.0, max(0.0, slack / distance_range))


@register_jitable(forceinline=True, _nrt=False)
def _compute_compound_match(
    words: EncodedWords, first_part: int, second_part: int, compound: int
) -> float:
    """Return how well two word IDs match a third, as `nurmi lintu` matches `nurmilintu`.

    The compound is split within one letter of the first part's length, and the worse part counts.
    """
    letters, starts = words.folded
    start, end = starts[compound], starts[compound + 1]
    expected_split = start + starts[first_part + 1] - starts[first_part]
    similarity = 0.0
    if start < expected_split < end and letters[start] == letters[starts[first_part]]:
        for split in range(max(start + 1, expected_split - 1), min(end, expected_split + 2)):
            first_similarity = compute_spelling_similarity(
                letters, starts[first_part], starts[first_part + 1], start, split
            )
            if first_similarity > _MIN_COMPOUND_SIMILARITY:
                second_similarity = compute_spelling_similarity(
                    letters, starts[second_part], starts[second_part + 1], split, end
                )
                similarity = max(similarity, min(first_similarity, second_similarity))
    if similarity > _MIN_COMPOUND_SIMILARITY:
        return min(1.0, _COMPOUND_MATCH_SLOPE * similarity - _COMPOUND_MATCH_OFFSET)
    return 0.0
