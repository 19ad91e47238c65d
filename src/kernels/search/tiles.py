"""The search kernel: one tile of verses against all others, by bit-sliced counting.

A verse's features are its n-grams, with a second `la` as a feature apart from the first. Two verses
are at least as far apart, in squared distance, as the number of features that only one has. So a
cosine above alpha limits the *misses*, the features of q that x lacks, to

    (|q|² + features(q)) / 2  +  (|x|² - features(x)) / 2  -  alpha |q| |x|.

Misses are counted for 1,024 verses x at once, a bit each, from the rarest feature of q on until all
are over the limit. The few verses that stay under it get their exact cosine.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.extending import register_jitable

from ..jit import allocation_free_kernel, kernel
from ..lanes import (
    LANE_COUNT,
    WORDS_PER_VECTOR,
    are_all_lanes_set,
    count_bits,
    load_lanes,
    store_lanes,
)
from ..pairs import Pairs
from .sorted_verses import (
    FEATURE_ROW_COUNT,
    FEATURES_PER_GROUP,
    PADDING_ROW,
    ROUNDING_TOLERANCE,
    SortedVerses,
)
from .verification import VERSES_PER_BATCH, Verifier, verify_candidates

# The rows of a tile's bit table that follow the features.
_INITIAL_OVERFLOW_ROW = PADDING_ROW + 1  # The lanes that are over the limit before counting.
_INITIAL_COUNTER_ROW = PADDING_ROW + 2  # 16 rows: the counters' initial bits, lowest first.
_HIGH_COUNTER_ROW = _INITIAL_COUNTER_ROW + 16  # 16 rows: counter bits above the four in registers.
_TABLE_ROW_COUNT = _HIGH_COUNTER_ROW + 16


class Tile(NamedTuple):
    """Up to 1,024 consecutive sorted verses, one in each lane, and one thread's buffers.

    Attributes:
        max_repeats: The number of occurrences of one n-gram that are features.
        bit_table: A bit for each row and lane, uint64 [_TABLE_ROW_COUNT, WORDS_PER_VECTOR].
        norms: Each lane's |x|, shape [LANE_COUNT].
        max_weights: Each lane's largest n-gram weight, shape [LANE_COUNT].
        limit_terms: Each lane's (|x|² - features(x)) / 2, or -inf if unused, shape [LANE_COUNT].
        miss_limits: A buffer for each lane's limit on misses, shape [LANE_COUNT].
    """

    max_repeats: int
    bit_table: np.ndarray
    norms: np.ndarray
    max_weights: np.ndarray
    limit_terms: np.ndarray
    miss_limits: np.ndarray


def build_tile(verses: SortedVerses, start: int, max_repeats: int) -> Tile:
    """Return the tile of the LANE_COUNT verses from index `start`, or of all that remain."""
    stop = min(start + LANE_COUNT, len(verses.ids))
    verse_count = stop - start
    bit_table = _allocate_bit_table()
    _fill_bit_table(bit_table, verses.feature_starts, verses.features, start, stop)

    squared_norms = verses.squared_norms[start:stop]
    row_starts = verses.indptr[start : stop + 1].astype(np.int64)
    norms, max_weights = np.zeros(LANE_COUNT), np.ones(LANE_COUNT)
    limit_terms = np.full(LANE_COUNT, -np.inf)
    norms[:verse_count] = np.sqrt(squared_norms)
    max_weights[:verse_count] = np.maximum.reduceat(verses.data[: row_starts[-1]], row_starts[:-1])
    limit_terms[:verse_count] = (
        squared_norms * (1 + ROUNDING_TOLERANCE) - verses.feature_counts[start:stop]
    ) / 2
    miss_limits = np.zeros(LANE_COUNT, np.int64)
    return Tile(max_repeats, bit_table, norms, max_weights, limit_terms, miss_limits)


def _allocate_bit_table() -> np.ndarray:
    """Return a table with every bit set, except in PADDING_ROW.

    It is aligned to 64 bytes, because a load across two cache lines takes twice as long.
    """
    word_count = _TABLE_ROW_COUNT * WORDS_PER_VECTOR
    buffer = np.full(word_count + 8, np.iinfo(np.uint64).max, np.uint64)
    offset = -buffer.ctypes.data % 64 // 8
    bit_table = buffer[offset : offset + word_count].reshape(_TABLE_ROW_COUNT, WORDS_PER_VECTOR)
    bit_table[PADDING_ROW] = 0
    return bit_table


@kernel
def _fill_bit_table(
    bit_table: np.ndarray, feature_starts: np.ndarray, features: np.ndarray, start: int, stop: int
) -> None:
    """Clear each verse's bit in the rows of its features, so that a set bit is a miss."""
    for lane in range(stop - start):
        for entry in range(feature_starts[start + lane], feature_starts[start + lane + 1]):
            bit_table[features[entry], lane >> 6] &= ~(np.uint64(1) << np.uint64(lane & 63))


@allocation_free_kernel
def scan_tile(
    tile: Tile,
    verifier: Verifier,
    streamed: SortedVerses,
    start: int,
    stop: int,
    alpha: float,
    pair_buffer: Pairs,
) -> tuple[int, int]:
    """Compare `tile` with the streamed verses from `start` to `stop`, or until the buffer is full.

    Return the index of the next verse to compare, and the number of pairs in `pair_buffer`.
    """
    table, features, feature_starts = tile.bit_table, streamed.features, streamed.feature_starts
    pair_count = high_bit_count = batch_size = candidate_total = 0
    run_end = np.uint64(start)
    for index in range(start, stop):
        verse = np.uint64(index)  # Unsigned indices avoid Numba's check for negative ones.
        if verse == run_end:
            run_end = np.uint64(streamed.run_ends[verse])
            high_bit_count = _initialize_counters(
                tile, streamed.squared_norms[verse], streamed.feature_counts[verse], alpha
            )
        # The four low bits of every lane's counter are named by their values.
        overflow = load_lanes(table, _INITIAL_OVERFLOW_ROW)
        ones = load_lanes(table, _INITIAL_COUNTER_ROW)
        twos = load_lanes(table, _INITIAL_COUNTER_ROW + 1)
        fours = load_lanes(table, _INITIAL_COUNTER_ROW + 2)
        eights = load_lanes(table, _INITIAL_COUNTER_ROW + 3)
        bit = 0
        while bit < high_bit_count:
            initial_bits = load_lanes(table, _INITIAL_COUNTER_ROW + 4 + bit)
            store_lanes(table, _HIGH_COUNTER_ROW + bit, initial_bits)
            bit += 1
        entry = np.uint64(feature_starts[verse])
        end = np.uint64(feature_starts[verse + np.uint64(1)])
        while entry < end:
            ones, twos, first_carry = _add_four_rows(table, features, entry, ones, twos)
            ones, twos, second_carry = _add_four_rows(
                table, features, entry + np.uint64(4), ones, twos
            )
            fours, carry = _add_bits(fours, first_carry, second_carry)
            eights, carry = eights ^ carry, eights & carry
            for row in range(_HIGH_COUNTER_ROW, _HIGH_COUNTER_ROW + high_bit_count):
                high_bits = load_lanes(table, row)
                store_lanes(table, row, high_bits ^ carry)
                carry = high_bits & carry
            overflow = overflow | carry
            if are_all_lanes_set(overflow):
                break
            entry += np.uint64(FEATURES_PER_GROUP)
        else:
            store_lanes(verifier.rejected_lanes, batch_size, overflow)
            candidate_count = LANE_COUNT
            for word in range(WORDS_PER_VECTOR):
                candidate_count -= count_bits(verifier.rejected_lanes[batch_size, word])
            verifier.verses[batch_size] = verse
            verifier.candidate_counts[batch_size] = candidate_count
            batch_size += 1
            candidate_total += candidate_count
            if pair_count + candidate_total + LANE_COUNT > len(pair_buffer.first):
                stop = index + 1
                break
            if batch_size == VERSES_PER_BATCH:
                pair_count = verify_candidates(
                    verifier, streamed, batch_size, alpha, pair_buffer, pair_count
                )
                batch_size = candidate_total = 0
    return stop, verify_candidates(verifier, streamed, batch_size, alpha, pair_buffer, pair_count)


@register_jitable(forceinline=True, _nrt=False)
def _initialize_counters(tile: Tile, squared_norm: float, feature_count: int, alpha: float) -> int:
    """Set each lane's initial count so that the first miss over its limit overflows the counter.

    `squared_norm` and `feature_count` describe the streamed verse q. Return the number of counter
    bits that are needed above the low four.
    """
    query_term = (squared_norm * (1 + ROUNDING_TOLERANCE) + feature_count) / 2
    scaled_norm = alpha * np.sqrt(squared_norm)
    # An upper bound on the weight of any n-gram of q.
    max_weight = 0.5 + np.sqrt(max(squared_norm - feature_count, 0.0) + 0.25)
    max_limit = 0
    for lane in range(LANE_COUNT):
        min_dot_product = scaled_norm * tile.norms[lane]
        limit = query_term + tile.limit_terms[lane] - min_dot_product
        # That limit is loose for a repetitive verse such as `lii lii lii lii`. A second one follows
        # from the most that one shared feature can add to the dot product.
        lane_weight = tile.max_weights[lane]
        max_gain = max(max_weight, lane_weight, max_weight * lane_weight / tile.max_repeats)
        limit = min(limit, feature_count - min_dot_product / max_gain * (1 - ROUNDING_TOLERANCE))
        tile.miss_limits[lane] = np.floor(max(-1.0, min(limit, FEATURE_ROW_COUNT)))
        max_limit = max(max_limit, tile.miss_limits[lane])
    high_bit_count = 0
    while max_limit >> (4 + high_bit_count):
        high_bit_count += 1
    for bit in range(5 + high_bit_count):
        # A counter starts at the complement of its limit. The last bit is the limit's sign: a lane
        # whose limit is -1 has overflowed from the start.
        is_sign_bit = bit == 4 + high_bit_count
        row, flip = (_INITIAL_OVERFLOW_ROW, 0) if is_sign_bit else (_INITIAL_COUNTER_ROW + bit, 1)
        for word in range(WORDS_PER_VECTOR):
            bits = 0
            for lane in range(64):
                bits |= ((tile.miss_limits[np.uint64(64 * word + lane)] >> bit & 1) ^ flip) << lane
            tile.bit_table[row, word] = bits
    return high_bit_count


@register_jitable
def _add_bits(a: Any, b: Any, c: Any) -> tuple[Any, Any]:
    """Return the sum and the carry of a full adder in every lane."""
    return a ^ b ^ c, (a & b) | (c & (a | b))


@register_jitable(forceinline=True, _nrt=False)
def _add_four_rows(
    table: np.ndarray, features: np.ndarray, entry: Any, ones: Any, twos: Any
) -> tuple[Any, Any, Any]:
    """Add the rows `features[entry : entry + 4]` of `table` to the counters' two low bits.

    Return the new `ones` and `twos`, and the carry into the fours.
    """
    one = np.uint64(1)
    ones, first_carry = _add_bits(
        ones, load_lanes(table, features[entry]), load_lanes(table, features[entry + one])
    )
    entry += one + one
    ones, second_carry = _add_bits(
        ones, load_lanes(table, features[entry]), load_lanes(table, features[entry + one])
    )
    twos, carry = _add_bits(twos, first_carry, second_carry)
    return ones, twos, carry
