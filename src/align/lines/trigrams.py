"""Find all pairs of similar lines in different poems, through an inverted index of trigrams."""

import numpy as np

from ...kernels.arrays import Floats, Indices
from ...kernels.jit import kernel
from ..witness import HASH_BASE, SPACE_CODE, EncodedLines

MIN_SIMILARITY = 0.25
CLUSTER_SIMILARITY = 0.5  # The fraction of their distance that two lines of one cluster lose.

_HASH_BITS = 16
_HASH_MULTIPLIER = 2_654_435_761


def find_similar_lines(
    lines: EncodedLines, poem_ends: Indices, clusters: Indices, max_pair_count: int
) -> tuple[Indices, Indices, Floats] | None:
    """Return the earlier line, the later line and the similarity of each pair, sorted by both.

    The similarity is the Dice coefficient of the lines' trigrams, weighted by their rarity.

    Args:
        lines: The lines of all poems.
        poem_ends: For each line, the index of the first line of the next poem.
        clusters: Each line's cluster, or -1 if it has none.
        max_pair_count: If there are more pairs, the result is None.
    """
    trigrams, offsets = _hash_trigrams(lines.codes, lines.offsets)
    counts = np.bincount(trigrams)
    trigram_lines = np.repeat(np.arange(len(clusters)), np.diff(offsets))
    weights = np.log(1 + len(clusters) / counts[trigrams])
    postings = trigram_lines[np.argsort(trigrams, kind="stable")]
    totals = np.bincount(trigram_lines, weights, len(clusters))
    pairs = np.empty(max_pair_count, np.int64), np.empty(max_pair_count, np.int64)
    similarities = np.empty(max_pair_count)
    index = trigrams, offsets, weights, totals, postings, np.cumsum(counts)
    pair_count = _score_lines(index, poem_ends, clusters, *pairs, similarities)
    if pair_count < 0:
        return None
    return pairs[0][:pair_count], pairs[1][:pair_count], similarities[:pair_count]


@kernel
def _hash_trigrams(codes: Indices, line_offsets: Indices) -> tuple[np.ndarray, Indices]:
    """Return the hashes of each line's distinct trigrams, and each line's offset in them.

    A line is padded with a space at each end.
    """
    trigrams, offsets = np.empty(len(codes), np.uint16), np.zeros(len(line_offsets), np.int64)
    last_lines = np.full(1 << _HASH_BITS, -1)
    count = 0
    for line in range(len(line_offsets) - 1):
        start, end = line_offsets[line], line_offsets[line + 1]
        for center in range(start, end):
            previous_code = codes[center - 1] if center > start else SPACE_CODE
            next_code = codes[center + 1] if center + 1 < end else SPACE_CODE
            key = (previous_code * HASH_BASE + codes[center]) * HASH_BASE + next_code
            trigram = (key * _HASH_MULTIPLIER >> _HASH_BITS) & ((1 << _HASH_BITS) - 1)
            if last_lines[trigram] != line:
                last_lines[trigram], trigrams[count] = line, trigram
                count += 1
        offsets[line + 1] = count
    return trigrams[:count], offsets


@kernel
def _score_lines(
    index: tuple[np.ndarray, ...],
    poem_ends: Indices,
    clusters: Indices,
    lines_a: Indices,
    lines_b: Indices,
    similarities: Floats,
) -> int:
    """Fill the last three arrays. Return the number of pairs, or -1 if they do not fit."""
    trigrams, offsets, weights, totals, postings, posting_ends = index
    shared_weights = np.zeros(len(totals))
    count = 0
    for a in range(len(totals)):
        for entry in range(offsets[a], offsets[a + 1]):
            # The postings are sorted and include line `a`, which ends this loop at the latest.
            posting = posting_ends[trigrams[entry]] - 1
            while postings[posting] >= poem_ends[a]:
                shared_weights[np.uint64(postings[posting])] += weights[entry]
                posting -= 1
        for b in range(np.uint64(poem_ends[a]), np.uint64(len(totals))):
            mean_total = (totals[a] + totals[b]) / 2
            is_same_cluster = clusters[a] == clusters[b] and clusters[a] >= 0 and mean_total > 0
            if is_same_cluster or shared_weights[b] > MIN_SIMILARITY * mean_total:
                if count == len(similarities):
                    return -1
                distance = 1 - shared_weights[b] / mean_total
                similarities[count] = 1 - distance * (1 - CLUSTER_SIMILARITY * is_same_cluster)
                lines_a[count], lines_b[count] = a, b
                count += 1
            shared_weights[b] = 0.0
    return count
