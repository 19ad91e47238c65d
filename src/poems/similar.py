"""List each poem's similar poems, with their shared verse counts and near-duplicate flags."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel
from scipy.sparse import coo_array, csr_array, eye_array
from scipy.sparse.csgraph import connected_components

from ..data.cleaning import fold_spelling
from ..kernels.pairs import Pairs
from ..verses.wordings import ClusteredVerses
from .nearest import build_poem_vectors, find_nearest_poems, find_paper_candidates
from .overlap import count_aligned_verses
from .relations import MIN_CONTAINED_FRACTION, MIN_CONTAINED_VERSES

PAPER_MIN_VERSE_SIMILARITY = 0.8  # The paper's alpha.
PAPER_MIN_POEM_SIMILARITY = 0.1
_SIMILARITY_DECIMALS = 4
_SIMILARITY_SCALE = 10**_SIMILARITY_DECIMALS
# Near-duplicates share at least this fraction of each poem's verses, and of their characters.
MIN_DUPLICATE_FRACTION = 0.9
# Poems with fewer shared verses can be nearly identical without being copies.
MIN_DUPLICATE_VERSES = 4


class SimilarPairs(NamedTuple):
    """Arrays of shape [pair_count], sorted by `first` and then by descending `similarity`."""

    first: np.ndarray
    second: np.ndarray
    similarity: np.ndarray
    aligned_counts: np.ndarray  # The number of verses that the pair shares, in order.
    duplicate_mask: np.ndarray


def find_similar_pairs(
    verses: ClusteredVerses, poem_ids: Sequence[str], method: str = "default"
) -> SimilarPairs:
    """Return every poem's similar poems by `method`, which is "default" or "paper"."""
    poem_order = compute_tie_break_order(verses, poem_ids)
    if method == "paper":
        pairs, aligned_counts = _find_paper_pairs(verses)
    else:
        pairs, aligned_counts = _find_default_pairs(verses, poem_order)
    pairs = pairs._replace(
        similarity=pairs.similarity.astype(np.float64).round(_SIMILARITY_DECIMALS)
    )
    # Sorting by one packed key is several times as fast as sorting by three keys.
    distances = np.rint((1 - pairs.similarity) * _SIMILARITY_SCALE).astype(np.int64)
    sort_keys = pairs.first.astype(np.int64) * (_SIMILARITY_SCALE + 1) + distances
    sort_keys = sort_keys * len(poem_order) + np.argsort(poem_order)[pairs.second]
    ranking = np.argsort(sort_keys)
    pairs, aligned_counts = pairs.select(ranking), aligned_counts[ranking]
    return SimilarPairs(*pairs, aligned_counts, _detect_duplicates(verses, pairs, aligned_counts))


def find_originals(pairs: SimilarPairs, years: np.ndarray) -> np.ndarray:
    """Return each poem's earliest near-duplicate, or -1 if the poem itself is the earliest.

    `years` has shape [poem_count]. Year 0 means undated, and counts as later than any other.
    """
    poem_count = len(years)
    endpoints = pairs.first[pairs.duplicate_mask], pairs.second[pairs.duplicate_mask]
    graph = coo_array((np.ones(len(endpoints[0])), endpoints), shape=(poem_count, poem_count))
    components = connected_components(graph, directed=False)[1]
    chronological_order = np.lexsort((years, years == 0))
    first_occurrences = np.unique(components[chronological_order], return_index=True)[1]
    earliest_poems = chronological_order[first_occurrences][components]
    return np.where(earliest_poems == np.arange(poem_count), -1, earliest_poems).astype(np.int32)


def compute_tie_break_order(verses: ClusteredVerses, poem_ids: Sequence[str]) -> np.ndarray:
    """Return the poem indices sorted by a hash of text and id.

    Source files are ordered by type, so breaking ties by file order would leak the types.
    """
    digests = [
        hashlib.blake2s(
            f"{verses.get_poem_text(poem)}\n{poem_id!a}".encode(), digest_size=8
        ).digest()
        for poem, poem_id in enumerate(poem_ids)
    ]
    return np.argsort(np.frombuffer(b"".join(digests), "<u8"), kind="stable")


def _find_default_pairs(
    verses: ClusteredVerses, poem_order: np.ndarray
) -> tuple[Pairs, np.ndarray]:
    """Return the default method's pairs, and the number of aligned verses of each."""
    loose_clusters = verses.clusters["loose"]
    row_pairs = find_nearest_poems(build_poem_vectors(verses, poem_order))
    pairs = Pairs(poem_order[row_pairs.first], poem_order[row_pairs.second], row_pairs.similarity)
    pairs = pairs.select(np.argsort(pairs.first, kind="stable"))
    identity = eye_array(len(loose_clusters), format="csr")
    aligned_counts = count_aligned_verses(
        verses.starts, loose_clusters[verses.line_wordings], identity, pairs.first, pairs.second
    )

    # A long poem lists the short poems that it contains, even those that are not among its nearest.
    poem_lengths = np.diff(verses.starts)
    shorter_lengths = np.minimum(poem_lengths[pairs.first], poem_lengths[pairs.second])
    contained_mask = (aligned_counts >= MIN_CONTAINED_FRACTION * shorter_lengths) & (
        aligned_counts >= MIN_CONTAINED_VERSES
    )
    reversed_pairs = Pairs(pairs.second, pairs.first, pairs.similarity).select(contained_mask)
    all_pairs = Pairs(*map(np.concatenate, zip(pairs, reversed_pairs, strict=True)))
    all_counts = np.concatenate((aligned_counts, aligned_counts[contained_mask]))
    pair_keys = all_pairs.first * len(poem_order) + all_pairs.second
    unique_indices = np.unique(pair_keys, return_index=True)[1]
    return all_pairs.select(unique_indices), all_counts[unique_indices]


def _find_paper_pairs(verses: ClusteredVerses) -> tuple[Pairs, np.ndarray]:
    """Return the paper's pairs in both directions, and the number of aligned verses of each."""
    pairs = find_paper_candidates(verses.starts, verses.clusters["default"][verses.line_wordings])
    pairs = pairs.select(pairs.first < pairs.second)
    edges = verses.edges.select(verses.edges.similarity > PAPER_MIN_VERSE_SIMILARITY)
    wording_count = len(verses.wordings)
    upper_triangle = csr_array(
        (edges.similarity, (edges.first, edges.second)), shape=(wording_count, wording_count)
    )
    weights = upper_triangle + upper_triangle.T + eye_array(wording_count, dtype=np.float32)
    aligned_counts = count_aligned_verses(
        verses.starts, verses.line_wordings, weights.tocsr(), pairs.first, pairs.second
    )
    poem_lengths = np.diff(verses.starts)
    # Equation 2: an alignment has one row per aligned pair and one per unaligned verse.
    row_counts = poem_lengths[pairs.first] + poem_lengths[pairs.second] - aligned_counts
    similarity = aligned_counts / row_counts
    keep_mask = similarity > PAPER_MIN_POEM_SIMILARITY
    first, second = pairs.first[keep_mask], pairs.second[keep_mask]
    symmetric_pairs = Pairs(
        np.append(first, second), np.append(second, first), np.tile(similarity[keep_mask], 2)
    )
    return symmetric_pairs, np.tile(aligned_counts[keep_mask], 2)


def _detect_duplicates(
    verses: ClusteredVerses, pairs: Pairs, aligned_counts: np.ndarray
) -> np.ndarray:
    """Return whether each pair is a near-duplicate, shape [pair_count]."""
    poem_lengths = np.diff(verses.starts)
    longer_lengths = np.maximum(poem_lengths[pairs.first], poem_lengths[pairs.second])
    duplicate_mask = (aligned_counts >= MIN_DUPLICATE_FRACTION * longer_lengths) & (
        aligned_counts >= MIN_DUPLICATE_VERSES
    )
    first_poems = pairs.first[duplicate_mask].tolist()
    second_poems = pairs.second[duplicate_mask].tolist()
    texts = {
        poem: fold_spelling(verses.get_poem_text(poem)) for poem in {*first_poems, *second_poems}
    }
    duplicate_mask[duplicate_mask] = [
        Indel.normalized_similarity(
            texts[first], texts[second], score_cutoff=MIN_DUPLICATE_FRACTION
        )
        > 0
        for first, second in zip(first_poems, second_poems, strict=True)
    ]
    return duplicate_mask
