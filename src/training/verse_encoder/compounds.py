"""Negative examples from compounds, which differ from their head and from each other.

Here a compound's head is its first part, and its tail is the rest.
"""

from collections import Counter

import numpy as np
from rapidfuzz.distance import Indel

from .examples import pack_keys

_MIN_TAIL_FREQUENCY = 3  # A rarer string may be a misspelling instead of a word.
_MIN_HEAD_LENGTH = 3
_MIN_TAIL_LENGTH = 4  # A shorter tail is more likely to be an inflectional ending.
_MAX_DISTINCT_TAIL_SIMILARITY = 0.3  # More similar tails may be two spellings of one word.
# Synthetic compounds have frequent, short heads.
_MAX_HEAD_CANDIDATES = 3000
_MAX_HEAD_LENGTH = 6
_MAX_PART_LENGTH = 9


def find_compound_tails(folded_words: list[str], word_counts: np.ndarray) -> set[str]:
    """Return the words that end other words, but occur more often alone than as such a suffix.

    The second condition excludes inflectional endings.
    """
    standalone_counts: Counter[str] = Counter()
    for word_id in np.flatnonzero(word_counts >= _MIN_TAIL_FREQUENCY).tolist():
        standalone_counts[folded_words[word_id]] += word_counts[word_id]
    suffix_counts = Counter(
        word[split:]
        for word in folded_words
        for split in range(_MIN_HEAD_LENGTH, len(word) - _MIN_TAIL_LENGTH + 1)
        if word[split:] in standalone_counts
    )
    return {word for word, count in suffix_counts.items() if standalone_counts[word] > count}


def has_different_tail(first_word: str, second_word: str, tails: set[str]) -> bool:
    """Return whether two words share a head, after which only one has a certain word of `tails`.

    The last letter of the head may differ.
    """
    shorter, longer = sorted((first_word, second_word), key=len)
    for split in range(_MIN_HEAD_LENGTH, len(shorter) + 1):
        if shorter[: split - 1] != longer[: split - 1]:
            break
        shorter_tail, longer_tail = shorter[split:], longer[split:]
        if shorter_tail not in tails and longer_tail not in tails:
            continue
        if Indel.normalized_similarity(shorter_tail, longer_tail) < _MAX_DISTINCT_TAIL_SIMILARITY:
            return True
    return False


def generate_compound_pairs(
    vocabulary: list[str], candidate_ids: np.ndarray, pair_count: int, rng: np.random.Generator
) -> np.ndarray:
    """Append synthetic compounds to `vocabulary`, and return the keys of `pair_count` word pairs.

    A pair is either a head and a compound of it, or two compounds with the same head. Their parts
    are drawn from `candidate_ids`, which must be in descending order of frequency.
    """
    part_ids = [
        word_id
        for word_id in candidate_ids.tolist()
        if _MIN_TAIL_LENGTH <= len(vocabulary[word_id]) <= _MAX_PART_LENGTH
    ]
    head_ids = [
        word_id
        for word_id in part_ids[:_MAX_HEAD_CANDIDATES]
        if len(vocabulary[word_id]) <= _MAX_HEAD_LENGTH
    ]
    if not head_ids:
        return np.zeros(0, np.int64)
    word_pairs = np.empty((pair_count, 2), np.int64)
    for i in range(pair_count):
        head_id = head_ids[rng.integers(len(head_ids))]
        tail_indices = rng.integers(len(part_ids), size=rng.integers(1, 3))
        vocabulary += [vocabulary[head_id] + vocabulary[part_ids[j]] for j in tail_indices]
        last_id = len(vocabulary) - 1
        word_pairs[i] = (head_id if len(tail_indices) == 1 else last_id - 1, last_id)
    return pack_keys(word_pairs[:, 0], word_pairs[:, 1])
