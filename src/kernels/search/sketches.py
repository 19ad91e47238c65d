"""Approximate neighbour search in linear time and memory, on MinHash sketches (Broder 1997).

A text's sketch has one byte for each of 64 hash functions: the low byte of the minimum hash over
the text's n-grams. Hashes are scaled so that a rare n-gram is more likely to give the minimum. Two
texts have the same minimum about as often as they share n-grams, so the fraction of equal bytes in
their sketches estimates their similarity.

Each round sorts the texts by four bytes of their sketches, which puts similar texts close together,
and compares each text with those in a window around it. A text keeps its top k over all rounds. The
work for one text is thus independent of the corpus size, and no result depends on the thread count.
"""

from typing import NamedTuple

import numpy as np

from ...errors import MouvanceError
from ..jit import allocation_free_kernel
from ..lanes import BYTES_PER_ROW, count_equal_bytes
from ..packed import PackedTexts
from ..pairs import Pairs, build_unique_pairs
from ..threads import run_in_threads

_SKETCH_BYTES = BYTES_PER_ROW
_WINDOW_RADIUS = 24  # In a round, a text is compared with this many texts on either side.
# A neighbour is stored as one uint32 entry: (equal bytes - 1) << _TEXT_INDEX_BITS | text index.
_TEXT_INDEX_BITS = 26
_MAX_TEXTS = 1 << _TEXT_INDEX_BITS
_BUCKET_BITS = 20  # N-gram frequencies are counted in 2 ** _BUCKET_BITS hash buckets.
_BATCH_SIZE = 1 << 15
_NGRAM_HASH_MULTIPLIER = 0x2C1B3C6D
_MULTIPLIERS = np.random.default_rng(0).integers(0, 1 << 32, _SKETCH_BYTES, np.uint32) | 1


class TokenBags(NamedTuple):
    """Texts as bags of tokens, such as words. An n-gram never crosses a token boundary.

    Attributes:
        vocabulary: The tokens' letters.
        starts: Each text's offset in `token_ids`, shape [text_count + 1].
        token_ids: The tokens of all texts, as indices into `vocabulary`.
    """

    vocabulary: PackedTexts
    starts: np.ndarray
    token_ids: np.ndarray


class SketchSearchSettings(NamedTuple):
    """The parameters that trade a sketch search's recall against its time.

    Attributes:
        k: The maximum number of neighbours that a text keeps.
        min_similarity: The minimum fraction of equal bytes in two neighbours' sketches.
        round_count: The number of sorting rounds.
    """

    k: int
    min_similarity: float
    round_count: int

    def limit_k(self, max_k: int) -> SketchSearchSettings:
        return self._replace(k=min(self.k, max_k))


def sketch_bags(bags: TokenBags, min_n: int, max_n: int) -> np.ndarray:
    """Return sketches of the n-grams with `min_n` ≤ n ≤ `max_n`, uint8 [text_count, 64]."""
    text_count = len(bags.starts) - 1
    if text_count > _MAX_TEXTS:
        raise MouvanceError(
            f"the corpus must have at most {_MAX_TEXTS:,} distinct verses, got {text_count:,}"
        )
    buckets = np.zeros(1 << _BUCKET_BITS, np.float32)
    sketches = np.empty((text_count, _SKETCH_BYTES), np.uint8)

    def hash_texts(start: int, stop: int, is_counting: bool) -> None:
        minima = np.empty(_SKETCH_BYTES, np.float32)
        _hash_ngrams(
            bags, start, stop, min_n, max_n, is_counting, buckets, _MULTIPLIERS, minima,
            minima.view(np.uint32), sketches,
        )  # fmt: skip

    def sketch_batch(start: int) -> None:
        hash_texts(start, min(start + _BATCH_SIZE, text_count), is_counting=False)

    hash_texts(0, text_count, is_counting=True)
    # Replace each count by a scale factor: the reciprocal of its inverse document frequency.
    buckets[:] = 1 / np.log(2 + text_count / np.maximum(buckets, 1))
    run_in_threads(sketch_batch, range(0, text_count, _BATCH_SIZE), "Sketching")
    return sketches


def sketch_lines(lines: PackedTexts, min_n: int, max_n: int) -> np.ndarray:
    """Return `sketch_bags` for texts that each consist of one token: the whole line."""
    starts = np.arange(len(lines.starts))
    return sketch_bags(TokenBags(lines, starts, starts[:-1].astype(np.int32)), min_n, max_n)


def compute_sketch_similarities(sketches: np.ndarray, pairs: Pairs) -> np.ndarray:
    """Return the fraction of equal bytes in each pair's two sketches, shape [pair_count]."""
    return (sketches[pairs.first] == sketches[pairs.second]).mean(axis=1)


def find_candidate_pairs(
    sketches: np.ndarray, settings: SketchSearchSettings, group_ids: np.ndarray | None = None
) -> Pairs:
    """Pair each text with those whose sketches are most similar, and return each pair once.

    If `group_ids`, shape [text_count], is given, texts in the same group are not paired. The
    returned similarities are 0.
    """
    text_count = len(sketches)
    top_entries = np.zeros((text_count, settings.k), np.uint32)
    rng = np.random.default_rng(0)
    min_equal_bytes = max(2, int(np.ceil(settings.min_similarity * _SKETCH_BYTES)))
    text_indices = np.arange(text_count, dtype=np.uint64)
    bands = sketches.view(np.uint32).T.copy()  # Four sketch bytes each, shape [16, text_count].

    def compare_batch(start: int) -> None:
        context_start = max(0, start - _WINDOW_RADIUS)
        context = order[context_start : start + _BATCH_SIZE + _WINDOW_RADIUS]
        stop = min(start + _BATCH_SIZE, text_count)
        _update_top_entries(
            sketches.take(context, axis=0),
            context,
            context if group_ids is None else group_ids[context],
            start - context_start,
            stop - context_start,
            min_equal_bytes,
            top_entries,
        )

    for round_index in range(settings.round_count if text_count > _WINDOW_RADIUS else 1):
        sort_keys = bands[round_index % len(bands)]
        if round_index >= len(bands):  # Every band has been used, so combine halves of two.
            sort_keys = (sort_keys << 16) | bands[rng.integers(len(bands))] >> 16
        order = np.sort(sort_keys.astype(np.uint64) << 32 | text_indices).astype(np.int32)
        run_in_threads(compare_batch, range(0, text_count, _BATCH_SIZE), "Searching")
    first = np.repeat(np.arange(text_count, dtype=np.int32), np.count_nonzero(top_entries, axis=1))
    return build_unique_pairs(first, top_entries[top_entries > 0] & (_MAX_TEXTS - 1))


@allocation_free_kernel(fastmath=True)
def _hash_ngrams(
    bags: TokenBags,
    start: int,
    stop: int,
    min_n: int,
    max_n: int,
    is_counting: bool,
    buckets: np.ndarray,
    multipliers: np.ndarray,
    minima: np.ndarray,
    minima_bits: np.ndarray,
    sketches: np.ndarray,
) -> None:
    """Count the n-grams of a range of texts, or compute their sketches.

    Args:
        bags: All texts.
        start: The first text to process.
        stop: The text after the last.
        min_n: The minimum n-gram length.
        max_n: The maximum n-gram length.
        is_counting: Whether to count n-grams in `buckets` instead of computing sketches.
        buckets: By n-gram hash, the counts to increment or the factors that scale the hashes.
        multipliers: One odd uint32 for each hash function, shape [64].
        minima: A float32 buffer for one text's minimum hashes, shape [64].
        minima_bits: `minima` viewed as uint32.
        sketches: Output, shape [text_count, 64].
    """
    letters, starts = bags.vocabulary
    for text in range(start, stop):
        for i in range(_SKETCH_BYTES):
            minima[i] = 1e30
        for token_index in range(bags.starts[text], bags.starts[text + 1]):
            token = bags.token_ids[token_index]
            for ngram_start in range(starts[token], starts[token + 1]):
                ngram_hash = np.int64(0)
                for offset in range(ngram_start, min(ngram_start + max_n, starts[token + 1])):
                    ngram_hash = (ngram_hash ^ ngram_hash >> 15) + np.int64(letters[offset])
                    ngram_hash = ngram_hash * _NGRAM_HASH_MULTIPLIER & 0xFFFFFFFF
                    if offset - ngram_start + 1 < min_n:
                        continue
                    bucket = ngram_hash >> (32 - _BUCKET_BITS)
                    if is_counting:
                        buckets[bucket] += 1
                        continue
                    seed, scale = np.uint32(ngram_hash ^ ngram_hash >> 13), buckets[bucket]
                    for i in range(_SKETCH_BYTES):
                        hash_value = np.int32(np.uint32(seed * multipliers[i]) >> np.uint32(1))
                        minima[i] = min(minima[i], np.float32(hash_value) * scale)
        for i in range(_SKETCH_BYTES):
            sketches[text, i] = minima_bits[i] & 0xFF


@allocation_free_kernel
def _update_top_entries(
    sketches: np.ndarray,
    text_indices: np.ndarray,
    group_ids: np.ndarray,
    start: int,
    stop: int,
    min_equal_bytes: int,
    top_entries: np.ndarray,
) -> None:
    """Compare each text with those in its window, and insert them into its top k.

    Args:
        sketches: The sketches of consecutive texts in this round's order, shape [row_count, 64].
        text_indices: Each row's text, shape [row_count].
        group_ids: Each row's group, shape [row_count]. Rows of one group are not paired.
        start: The first row whose text is updated.
        stop: The row after the last.
        min_equal_bytes: The number of sketch bytes that a neighbour must share.
        top_entries: Each text's neighbour entries in descending order, padded with 0, shape
            [text_count, k]. It is updated in place.
    """
    last_rank = top_entries.shape[1] - 1
    for i in range(start, stop):
        text = text_indices[i]
        cutoff = max(
            np.int64(top_entries[text, last_rank]), ((min_equal_bytes - 1) << _TEXT_INDEX_BITS) - 1
        )
        for j in range(max(0, i - _WINDOW_RADIUS), min(len(text_indices), i + _WINDOW_RADIUS + 1)):
            equal_byte_count = count_equal_bytes(sketches, i, j)
            entry = ((equal_byte_count - 1) << _TEXT_INDEX_BITS) + text_indices[np.uint64(j)]
            if entry <= cutoff or group_ids[j] == group_ids[i]:
                continue
            is_duplicate = False
            for rank in range(last_rank + 1):
                is_duplicate |= top_entries[text, rank] == entry
            if is_duplicate:
                continue
            rank = last_rank
            while rank and top_entries[text, rank - 1] < entry:
                top_entries[text, rank] = top_entries[text, rank - 1]
                rank -= 1
            top_entries[text, rank] = entry
            cutoff = max(cutoff, np.int64(top_entries[text, last_rank]))
