"""Labelling the word pairs in slots as variants of one word (positives) or different words."""

from collections.abc import Iterator

import numpy as np

from ...kernels.ngrams import build_ngram_vectors
from ...kernels.search.nearest import search_neighbours
from .compounds import find_compound_tails, has_different_tail
from .examples import pack_keys, unpack_keys
from .slots import SlotFinder, Slots

# Thresholds on a pair's rule-based match score. Pairs between them are ambiguous and not used.
_MAX_NEGATIVE_SCORE = 0.35
MIN_VARIANT_SCORE = 0.55
# Similar verses are not always equivalent, so a pair from their slots must either recur in a second
# frame or have nearly the same spelling.
_MIN_RECURRING_PAIR_SCORE = 0.5
_MIN_NEAR_IDENTICAL_SCORE = 0.9
_NEAR_IDENTICAL_SAMPLING_RATE = 0.3  # These easy examples would otherwise outnumber the hard ones.
_MAX_PAIR_REPEATS = 3  # A pair is repeated for each frame, up to this, so formulas do not dominate.
# Two forms of one word share a stem of at least this length, and differ only in the ending.
_MIN_STEM_LENGTH = 4
_MAX_ENDING_LENGTH = 5
# The search for similarly spelled words.
_MIN_WORD_FREQUENCY = 5  # A rarer word may share no slot with its variant by chance.
_MIN_BIGRAM_COSINE = 0.5
_MAX_NEIGHBOURS_PER_WORD = 16


def label_word_pairs(
    finder: SlotFinder,
    folded_words: list[str],
    word_counts: np.ndarray,
    same_context_slots: Slots,
    adjacent_slots: Slots,
    similar_slots: Slots,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the keys of the positive pairs and of the negative pairs. A key may be repeated."""
    context_keys, context_frame_counts = _count_substitutions(same_context_slots)
    similar_keys, similar_frame_counts = _count_substitutions(similar_slots)
    adjacent_keys, _ = _count_substitutions(adjacent_slots)

    # Negatives: words that fill the same slot of adjacent lines, and similarly spelled words that
    # never share a slot. Case forms of one word seldom share a slot either, and are excluded.
    never_substituted_keys = np.setdiff1d(
        _find_similar_spellings(folded_words, word_counts), np.append(context_keys, similar_keys)
    )
    negative_keys = np.concatenate([adjacent_keys, never_substituted_keys])
    has_same_stem = [_has_same_stem(*pair) for pair in _iterate_words(negative_keys, folded_words)]
    negative_keys = negative_keys[~np.array(has_same_stem, bool)]

    similar_scores = finder.score_word_pairs(similar_keys)
    is_recurring = (similar_scores > _MIN_RECURRING_PAIR_SCORE) & (similar_frame_counts > 1)
    is_near_identical = similar_scores > _MIN_NEAR_IDENTICAL_SCORE
    is_sampled = rng.random(len(similar_keys)) < _NEAR_IDENTICAL_SAMPLING_RATE
    candidate_keys = np.append(
        np.repeat(context_keys, np.minimum(context_frame_counts, _MAX_PAIR_REPEATS)),
        similar_keys[is_recurring | (is_near_identical & is_sampled)],
    )

    # Singers also substitute different words. The clear cases of that become negatives.
    scores = finder.score_word_pairs(candidate_keys)
    tails = find_compound_tails(folded_words, word_counts)
    candidate_words = _iterate_words(candidate_keys, folded_words)
    is_other_compound = np.array(
        [has_different_tail(*pair, tails) for pair in candidate_words], bool
    )
    is_negative = is_other_compound | (scores < _MAX_NEGATIVE_SCORE)
    positive_keys = candidate_keys[~is_negative & (scores > MIN_VARIANT_SCORE)]
    return positive_keys, np.append(negative_keys, candidate_keys[is_negative])


def _count_substitutions(slots: Slots) -> tuple[np.ndarray, np.ndarray]:
    """Return the key of each pair of non-identical words in `slots`, and its number of frames."""
    is_substitution = slots.first_words < slots.second_words
    keys = pack_keys(slots.first_words[is_substitution], slots.second_words[is_substitution])
    return np.unique(keys, return_counts=True)


def _find_similar_spellings(folded_words: list[str], word_counts: np.ndarray) -> np.ndarray:
    """Return the sorted keys of the pairs of frequent words that have similar character bigrams."""
    word_ids = np.flatnonzero(word_counts >= _MIN_WORD_FREQUENCY)
    padded_words = [f"^{folded_words[word_id]}$" for word_id in word_ids]
    vectors = build_ngram_vectors(padded_words, 2, None, "binary")
    pairs = search_neighbours(vectors, alpha=_MIN_BIGRAM_COSINE, k=_MAX_NEIGHBOURS_PER_WORD)
    return np.sort(pack_keys(word_ids[pairs.first], word_ids[pairs.second]))


def _iterate_words(keys: np.ndarray, words: list[str]) -> Iterator[tuple[str, str]]:
    first_ids, second_ids = unpack_keys(keys)
    for first_id, second_id in zip(first_ids.tolist(), second_ids.tolist(), strict=True):
        yield words[first_id], words[second_id]


def _has_same_stem(first_word: str, second_word: str) -> bool:
    lengths = len(first_word), len(second_word)
    stem_length = max(min(*lengths, _MIN_STEM_LENGTH), max(lengths) - _MAX_ENDING_LENGTH)
    return first_word[:stem_length] == second_word[:stem_length]
