"""Detect Finnic verse, to which the released encoder applies, with a character trigram model.

The model is estimated from the released encoder's common words. A poem is Finnic if its mean
surprisal under that model is below a fixed threshold.
"""

from collections.abc import Sequence
from functools import cache
from itertools import compress
from unicodedata import combining, normalize

import numpy as np

from ..kernels.packed import PackedTexts, pack_texts
from ..kernels.threads import run_in_threads
from ..models.store.directory import find_released_models
from ..models.verse_encoder.model import RELEASED_ENCODER, load_encoder

_MIN_KNOWN_WORD_FRACTION = 0.15  # The released encoder is used if it knows this many of the words.
_MAX_SAMPLED_VERSES = 5000

_ALPHABET = " abcdefghijklmnopqrstuvwxyzäö"
_SYMBOL_COUNT = len(_ALPHABET) + 1  # The last symbol stands for all other letters.
_SMOOTHING_COUNT = 5
_MIN_PROBABILITY = 1e-3
# In nats per letter. Finnish has about 2.2, Estonian 2.8, and most other languages over 3.1.
_MAX_FINNIC_SURPRISAL = 2.92
# In nats. This prior assigns a short poem to the language of most of the corpus.
_PRIOR_LOG_ODDS = 12.0
# A poem is mixed, and is classified verse by verse, if it has at least this number and fraction of
# confidently classified verses in each class.
_MIN_MIXED_VERSES = 20
_MIN_MIXED_FRACTION = 0.02
_CONFIDENT_LOG_ODDS_PER_LETTER = 0.6
_RECLASSIFICATION_ROUNDS = 3
_BATCH_SIZE = 1 << 15


def is_encoder_applicable(texts: Sequence[str]) -> bool:
    """Return whether the released encoder knows enough of the words in a sample of `texts`."""
    words = " ".join(texts[:: 1 + len(texts) // _MAX_SAMPLED_VERSES]).split()
    return (
        RELEASED_ENCODER in find_released_models()
        and load_encoder().compute_common_word_fraction(words) >= _MIN_KNOWN_WORD_FRACTION
    )


def detect_finnic_verses(
    texts: Sequence[str], text_indices: np.ndarray, poem_indices: np.ndarray
) -> np.ndarray:
    """Return whether each verse is Finnic, given its index in `texts` and its poem's index."""
    if RELEASED_ENCODER not in find_released_models():
        return np.zeros(len(text_indices), bool)
    log_odds = _sum_log_odds(texts, _load_finnic_log_odds())[text_indices]
    lengths = np.fromiter(map(len, texts), np.float32, len(texts))[text_indices]
    prior = np.copysign(_PRIOR_LOG_ODDS, np.mean(log_odds > 0) - 0.5)
    finnic_mask = (np.bincount(poem_indices, log_odds) + prior > 0)[poem_indices]

    confident_log_odds = np.maximum(_PRIOR_LOG_ODDS, _CONFIDENT_LOG_ODDS_PER_LETTER * lengths)
    finnic_counts = np.bincount(poem_indices, log_odds > confident_log_odds)
    other_counts = np.bincount(poem_indices, -log_odds > confident_log_odds)
    min_counts = np.maximum(_MIN_MIXED_VERSES, _MIN_MIXED_FRACTION * np.bincount(poem_indices))
    mixed_poem_mask = np.minimum(finnic_counts, other_counts) >= min_counts
    mixed_verses = np.flatnonzero(mixed_poem_mask[poem_indices])
    if len(mixed_verses):
        mixed_texts = [texts[index] for index in text_indices[mixed_verses].tolist()]
        finnic_mask[mixed_verses] = _reclassify_verses(mixed_texts, log_odds[mixed_verses] > 0)
    return finnic_mask


def _reclassify_verses(texts: Sequence[str], finnic_mask: np.ndarray) -> np.ndarray:
    """Refine `finnic_mask` by repeatedly fitting a model to each of the two classes.

    One verse is too short to classify reliably without a model of both languages.
    """
    for _ in range(_RECLASSIFICATION_ROUNDS):
        finnic_model = _estimate_log_probabilities(list(compress(texts, finnic_mask)))
        other_model = _estimate_log_probabilities(list(compress(texts, ~finnic_mask)))
        finnic_mask = _sum_log_odds(texts, finnic_model - other_model) > 0
    return finnic_mask


def _sum_log_odds(texts: Sequence[str], trigram_log_odds: np.ndarray) -> np.ndarray:
    """Return the sum of `trigram_log_odds` over each text's trigrams, shape [text_count]."""

    def sum_batch(start: int) -> np.ndarray:
        trigram_ids, starts = _encode_trigrams(texts[start : start + _BATCH_SIZE])
        return np.add.reduceat(trigram_log_odds[trigram_ids], starts[:-1])

    batch_starts = range(0, len(texts), _BATCH_SIZE)
    return np.concatenate(run_in_threads(sum_batch, batch_starts, "Detecting languages"))


@cache
def _load_finnic_log_odds() -> np.ndarray:
    common_words = sorted(load_encoder().common_words)
    return _estimate_log_probabilities(common_words) + _MAX_FINNIC_SURPRISAL


def _estimate_log_probabilities(texts: Sequence[str]) -> np.ndarray:
    """Return log P(letter | two preceding letters) by trigram ID, smoothed by shorter contexts."""
    trigram_counts = np.bincount(_encode_trigrams(texts).letters, minlength=_SYMBOL_COUNT**3)
    trigram_counts = trigram_counts.reshape((_SYMBOL_COUNT,) * 3)
    probabilities = np.array(1 / _SYMBOL_COUNT)
    for counts in (trigram_counts.sum(axis=(0, 1)), trigram_counts.sum(axis=0), trigram_counts):
        totals = counts.sum(axis=-1, keepdims=True)
        probabilities = (counts + _SMOOTHING_COUNT * probabilities) / (totals + _SMOOTHING_COUNT)
    return np.log(np.maximum(probabilities, _MIN_PROBABILITY), dtype=np.float32).ravel()


def _encode_trigrams(texts: Sequence[str]) -> PackedTexts:
    """Replace each letter by the ID of the trigram that ends in it. A space resets the context."""
    symbols, starts = pack_texts([f"{text} " for text in texts]).map_letters(_encode_letter)
    previous = np.roll(symbols, 1)
    before_previous = np.roll(symbols, 2) * (previous > 0)
    trigram_ids = (before_previous * _SYMBOL_COUNT + previous) * _SYMBOL_COUNT + symbols
    return PackedTexts(trigram_ids, starts)


def _encode_letter(letter: str) -> int:
    """Return the symbol of `letter`, or -1 for a combining mark.

    Phonetic transcriptions add accents to any letter and write y as ü, so both are normalized.
    """
    if combining(letter):
        return -1
    base_letter = letter if letter in _ALPHABET else normalize("NFD", letter.replace("ü", "y"))[0]
    return _ALPHABET.find(base_letter) % _SYMBOL_COUNT
