"""Finding slots in pairs of verses.

A slot is a position at which two otherwise matching verses have different words, or at which one of
them omits a word. The slot's frame is the rest of the verse, identified by a hash of its stems.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from ...data.cleaning import fold_spelling
from ...kernels.pairs import Pairs
from ...kernels.threads import run_in_threads
from ...models.verse_encoder.features import HASH_MULTIPLIER
from ...models.verse_encoder.rules import EncodedWords, RuleBasedModel
from ...verses.word_matching import match_words, score_verse_pairs
from ...verses.words import TokenizedVerses
from .examples import unpack_keys

MAX_VERSE_WORDS = 8  # Longer verses seldom match in all words but one.
MATCH_THRESHOLD = 0.65  # Two words are matched if their rule-based match score exceeds this.
_FRAME_STEM_LENGTH = 3  # Short enough that the forms of a word have the same stem.
# A frame consists of the words that weigh more than this, and a slot is unambiguous if the other
# unmatched words together weigh less.
_NEGLIGIBLE_WEIGHT = 0.6
_BATCH_SIZE = 1 << 16


class Slots(NamedTuple):
    """Three arrays with one element per slot."""

    first_words: np.ndarray
    second_words: np.ndarray  # -1 where the other verse omits the word.
    frames: np.ndarray


class WordComparison(NamedTuple):
    """The word matches in verse pairs. Each array has shape [pair_count, 2, MAX_VERSE_WORDS]."""

    word_ids: np.ndarray  # -1 after the end of the verse.
    match_scores: np.ndarray
    partner_positions: np.ndarray  # The position of the word's partner in the other verse.


class SlotFinder:
    """Finds slots by rule-based word matching. `encoded_words` may include weights of fillers."""

    def __init__(
        self, vocabulary: list[str], verses: TokenizedVerses, encoded_words: EncodedWords
    ) -> None:
        self.verses = verses
        self.encoded_words = encoded_words
        self.verse_word_counts = np.diff(verses.starts)
        self.word_lengths = encoded_words.folded.lengths
        self.stem_hashes = _hash_stems(vocabulary)

    def find_slots(self, pairs: Pairs, min_matched_letters: int) -> Slots:
        """Return the distinct slots of the verse `pairs`.

        The matched words around a slot must have at least `min_matched_letters` letters in total.
        """
        word_counts = self.verse_word_counts
        max_word_counts = np.maximum(word_counts[pairs.first], word_counts[pairs.second])
        pairs = pairs.select(max_word_counts <= MAX_VERSE_WORDS)
        batch_starts = range(0, pairs.size + 1, _BATCH_SIZE)  # At least one batch, even if empty.
        batches = [pairs.select(slice(start, start + _BATCH_SIZE)) for start in batch_starts]
        find_in_batch = partial(self._find_batch_slots, min_matched_letters=min_matched_letters)
        batch_slots = run_in_threads(find_in_batch, batches, "Finding slots")
        columns = [np.concatenate(column) for column in zip(*batch_slots, strict=True)]
        return Slots(*deduplicate_rows(*columns))

    def compare_verses(self, pairs: Pairs) -> WordComparison:
        """Match the words of each verse pair.

        If both verses have unmatched words, their highest-weighted ones become partners.
        """
        positions = np.arange(MAX_VERSE_WORDS)
        verse_ids = np.stack([pairs.first, pairs.second], axis=1)[:, :, None]
        offsets = (self.verses.starts[verse_ids] + positions).clip(max=len(self.verses.words) - 1)
        is_word = positions < self.verse_word_counts[verse_ids]
        word_ids = np.where(is_word, self.verses.words[offsets], -1)
        match_scores, partner_positions = match_words(
            self.verses, self.encoded_words, RuleBasedModel.scoring, pairs, MAX_VERSE_WORDS
        )
        is_unmatched = (match_scores <= MATCH_THRESHOLD) & is_word
        # The word's length breaks ties between equal weights.
        priorities = self.encoded_words.weights[word_ids] + self.word_lengths[word_ids] / 100
        top_positions = (is_unmatched * priorities).argmax(axis=2)
        pair_indices = np.flatnonzero(is_unmatched.any(axis=2).all(axis=1))
        for side in range(2):
            source, target = (
                top_positions[pair_indices, side],
                top_positions[pair_indices, 1 - side],
            )
            partner_positions[pair_indices, side, source] = target
        return WordComparison(word_ids, match_scores, partner_positions)

    def score_word_pairs(self, keys: np.ndarray) -> np.ndarray:
        """Return the rule-based match score of each word pair in `keys`."""
        first_words, second_words = (word_ids.astype(np.int32) for word_ids in unpack_keys(keys))
        pairs = Pairs(first_words, second_words, np.zeros(len(keys), np.float32))
        word_count = len(self.word_lengths)
        one_word_verses = TokenizedVerses(
            np.arange(word_count + 1), np.arange(word_count, dtype=np.int32)
        )
        score_verse_pairs(one_word_verses, self.encoded_words, RuleBasedModel.scoring, pairs)
        return pairs.similarity

    def _find_batch_slots(self, pairs: Pairs, min_matched_letters: int) -> list[np.ndarray]:
        word_ids, match_scores, partner_positions = self.compare_verses(pairs)

        def gather_from_partners(values: np.ndarray) -> np.ndarray:
            return np.take_along_axis(values[:, ::-1], partner_positions, axis=2)

        positions = np.arange(MAX_VERSE_WORDS)
        weights = self.encoded_words.weights[word_ids]
        is_word = word_ids >= 0
        is_matched = match_scores > MATCH_THRESHOLD
        is_unmatched = (match_scores <= MATCH_THRESHOLD) & is_word

        # Substitutions: two words are each other's partners, and the rest of the verses match.
        partner_ids = gather_from_partners(word_ids)
        is_mutual = gather_from_partners(partner_positions) == positions
        is_mutual &= is_matched == gather_from_partners(is_matched)
        unmatched_weights = _sum_other_words(is_unmatched * weights)
        is_unambiguous = (
            unmatched_weights + gather_from_partners(unmatched_weights) < _NEGLIGIBLE_WEIGHT
        )
        is_substitution = is_mutual & is_word & (word_ids <= partner_ids) & is_unambiguous

        # Omissions: the pair's only unmatched word is in the longer verse. The last word does not
        # count, because it is usually missing only where the collector stopped writing.
        word_counts = is_word.sum(axis=2, keepdims=True)
        is_only_unmatched = is_unmatched & (is_unmatched.sum(axis=(1, 2), keepdims=True) == 1)
        is_longer_verse = (word_counts > word_counts[:, ::-1]) & (word_counts > 2)
        is_omission = is_only_unmatched & is_longer_verse & (positions < word_counts - 1)

        matched_letters = _sum_other_words(is_matched * self.word_lengths[word_ids])
        slot_mask = (is_substitution | is_omission) & (matched_letters >= min_matched_letters)
        is_frame_word = is_matched & (weights > _NEGLIGIBLE_WEIGHT)
        frames = _sum_other_words(is_frame_word * self.stem_hashes[word_ids])
        second_words = np.where(is_omission, -1, partner_ids)
        return deduplicate_rows(word_ids[slot_mask], second_words[slot_mask], frames[slot_mask])


def deduplicate_rows(*columns: np.ndarray) -> list[np.ndarray]:
    """Return the integer `columns` without duplicate rows, comparing rows by a 64-bit hash."""
    hashes = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        hashes = (hashes ^ column.astype(np.uint64)) * HASH_MULTIPLIER
        hashes ^= hashes >> np.uint64(29)
    order = np.argsort(hashes)
    sorted_hashes = hashes[order]
    # Prepending the complement of the first hash makes the first difference non-zero.
    unique_indices = order[np.flatnonzero(np.diff(sorted_hashes, prepend=~sorted_hashes[:1]))]
    return [column[unique_indices] for column in columns]


def _hash_stems(vocabulary: list[str]) -> np.ndarray:
    """Return a random 24-bit number for each word, which is equal for words with the same stem."""
    ids_by_stem: dict[str, int] = {}
    stems = (fold_spelling(word)[:_FRAME_STEM_LENGTH] for word in vocabulary)
    stem_ids = [ids_by_stem.setdefault(stem, len(ids_by_stem)) for stem in stems]
    return np.random.default_rng(0).integers(0, 1 << 24, len(ids_by_stem))[stem_ids]


def _sum_other_words(values: np.ndarray) -> np.ndarray:
    """Return, for each word, the sum of `values` over the other words of its verse."""
    return values.sum(axis=2, keepdims=True) - values
