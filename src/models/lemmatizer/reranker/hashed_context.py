"""The context model that a lemmatizer of format 1 has instead of a tagger.

It is a hashed log-linear model of how well a lemma and its case suit the two words on each side.
Stored weights cannot be converted to a tagger, so it is kept for inference; nothing trains it.
"""

from collections.abc import Sequence
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from ..lexicon import Lexicon
from ..segment_softmax import Scores, compute_log_softmax
from ..spelling import classify_case
from .candidates import CandidateBatch

TABLE_BITS = 19
HASH_MULTIPLIER = np.uint32(0x9E3779B1)
MAX_OFFSET = 2
WORD, ENDING, LONG_ENDING, CASE, LEMMA = range(5)
# Each template is a list of (offset from the token, attribute of the word at that offset).
TEMPLATES = [
    [],
    *([(0, attribute)] for attribute in (WORD, CASE, ENDING, LONG_ENDING)),
    *([(offset, attribute)] for offset in (-1, 1) for attribute in (WORD, ENDING, CASE, LEMMA)),
    [(-2, LEMMA)],
    [(2, LEMMA)],
    [(-1, WORD), (0, CASE)],
    [(-1, LEMMA), (1, LEMMA)],
    [(1, LEMMA), (2, LEMMA)],
]
# The only features of such a lemmatizer's reranker, in the order in which format 1 stores them.
HASHED_CONTEXT_FEATURES = [
    "bias",
    "search_log_probability",
    "search_probability",
    "is_not_proposed",
    "is_network_skipped",
    "is_lemma_seen",
    "lemma_log_count",
    "is_lemma_listed",
    "listed_lemma_log_count",
    "known_suffix_fraction",
    "is_pair_seen",
    "pair_log_count",
    "pair_fraction_of_form",
    "form_log_count",
    "casing_log_fraction",
    "equals_form",
    "length_increase",
    "length_decrease",
    "context_log_probability",
]

type Hashes = NDArray[np.uint32]


def compute_context_scores(weights: Scores, batch: CandidateBatch, lexicon: Lexicon) -> Scores:
    """Return each candidate's log-probability in its context, [candidate_count]."""
    table = batch.table
    candidate_hashes = np.array(
        list(map(_hash_candidate, table.forms, table.lemmas, strict=True)), np.uint32
    )
    context_hashes = _hash_contexts(batch.sentences, lexicon)[batch.candidate_token_indices]
    # Every hash of a candidate is paired with every hash of its context.
    pair_hashes = _mix_hashes(candidate_hashes[batch.table_rows, :, None], context_hashes[:, None])
    indices = (pair_hashes >> (32 - TABLE_BITS)).view(np.int32).reshape(len(pair_hashes), -1)
    return compute_log_softmax(weights[indices].sum(1), batch.candidate_counts)


def _hash_candidate(form: str, lemma: str) -> list[int]:
    lower, case = lemma.lower(), classify_case(lemma)
    attributes = (lower, f" {case}", f"{lower} {case}", f"{form[-2:].lower()}\t{lower[-2:]}")
    return [crc32(attribute.encode()) for attribute in attributes]


def _hash_contexts(sentences: Sequence[Sequence[str]], lexicon: Lexicon) -> Hashes:
    """Return a hash for each token and template, [token_count, template_count]."""
    word_ids, padding = {"": 0}, [0] * MAX_OFFSET
    padded_text = list(padding)
    token_positions: list[int] = []
    for words in sentences:
        token_positions += range(len(padded_text), len(padded_text) + len(words))
        padded_text += [word_ids.setdefault(word, len(word_ids)) for word in words] + padding
    attributes = np.array([_hash_word(word, lexicon) for word in word_ids], np.uint32)[padded_text]
    positions = np.array(token_positions, dtype=np.int64)
    seeds = np.arange(1, len(TEMPLATES) + 1, dtype=np.uint32) * HASH_MULTIPLIER
    hashes = np.tile(seeds, (len(positions), 1))
    for column, template in enumerate(TEMPLATES):
        for offset, attribute in template:
            hashes[:, column] = _mix_hashes(
                hashes[:, column], attributes[positions + offset, attribute]
            )
    return hashes


def _hash_word(word: str, lexicon: Lexicon) -> list[int]:
    lower = word.lower()
    lemma = lexicon.get_most_frequent_lemma(lower).lower() or lower[-3:]
    attributes = (lower, lower[-2:], lower[-4:], classify_case(word), lemma)
    return [crc32(attribute.encode()) for attribute in attributes]


def _mix_hashes(first: Hashes, second: Hashes) -> Hashes:
    mixed = (first ^ second) * HASH_MULTIPLIER
    return (mixed ^ (mixed >> 15)) * HASH_MULTIPLIER
