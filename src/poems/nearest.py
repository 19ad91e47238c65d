"""Find each poem's nearest neighbours from its text, by the default method or the verse paper's."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, eye_array, hstack

from ..data.cleaning import fold_spelling
from ..kernels.pairs import Pairs
from ..kernels.ragged import expand_rows
from ..kernels.search.postings import compute_row_products, find_similar_rows
from ..kernels.threads import run_in_threads
from ..verses.wordings import ClusteredVerses
from ..verses.words import tokenize_verses

NEIGHBOUR_COUNT = 30
_CANDIDATE_COUNT = 80
_RERANKED_COUNT = 45
# The postings scanned for one poem's candidates, starting with those of its rarest feature.
_MAX_POSTINGS = 4000
# The squared norm (that of about 15 verses) at which the odds of a pair are halved. Short poems
# resemble each other by chance far more often than long ones.
SHORT_POEM_SQUARED_NORM = 70.0
# A feature that occurs in more poems than this is uninformative and gets weight 0.
MAX_DOCUMENT_FREQUENCY = 20_000

# A stem is a prefix of this many characters of a spelling-folded word.
_STEM_LENGTH = 4
_LONG_STEM_LENGTH = 6
_HEADING_STEM_LENGTH = 5

# Feature weights, relative to 1 for a stem.
_LONG_STEM_WEIGHT = 0.3
_CLUSTER_WEIGHT = 0.7
_HEADING_WEIGHT = 1.5
# The extra weight of the stems in the first n lines, by n. A song's opening identifies it.
_OPENING_WEIGHTS = {3: 0.5, 1: 0.4}

# A poem's neighbourhood is the poem and its nearest neighbours. The weighted sum of their stem
# vectors indicates which song the poem is a version of.
_NEIGHBOURHOOD_SIZE = 10
_NEIGHBOURHOOD_SELF_WEIGHT = 0.5
_NEIGHBOURHOOD_LOG_ODDS_SCALE = 3.5
_TYPICAL_NEIGHBOURHOOD_SIMILARITY = 0.75

# A shared heading multiplies the odds of the shortest poems by nearly this factor.
_SHARED_HEADING_FACTOR = 25
# Identical poems have cosine 1 up to rounding. They get equal odds, so rounding cannot rank them.
_MIN_IDENTICAL_COSINE = 0.9999
_IDENTICAL_ODDS = np.float32(1e9)

PAPER_MIN_DOT_PRODUCT = 3
PAPER_MIN_COSINE = 0.15
_PAPER_BLOCK_SIZE = 1000  # Poems per parallel task.


class PoemVectors(NamedTuple):
    """IDF-weighted binary feature matrices, each with one row per poem."""

    features: csr_array  # All features, including the two groups below.
    stems: csr_array
    headings: csr_array


def build_poem_vectors(verses: ClusteredVerses, poem_order: np.ndarray) -> PoemVectors:
    """Return the feature matrices, in which row `i` describes poem `poem_order[i]`."""
    poem_starts, words, poem_count = verses.starts, verses.words, len(poem_order)
    poem_rows, poem_lengths = np.argsort(poem_order), np.diff(poem_starts)
    line_rows = np.repeat(poem_rows.astype(np.int32), poem_lengths)
    line_offsets = np.arange(poem_starts[-1]) - np.repeat(poem_starts[:-1], poem_lengths)
    token_indices, token_lines = expand_rows(words.token_starts, verses.line_wordings)
    tokens = words.tokens[token_indices]
    token_rows, token_line_offsets = line_rows[token_lines], line_offsets[token_lines]

    def build_block(rows: np.ndarray, features: np.ndarray, weight: float) -> csr_array:
        block = _count_features(rows, features, poem_count)
        document_frequency = np.bincount(block.indices, minlength=block.shape[1])[block.indices]
        idf = np.log((poem_count + 1) / document_frequency) / np.log(poem_count + 1)
        informative_mask = document_frequency <= MAX_DOCUMENT_FREQUENCY
        block.data = np.sqrt(weight * idf * informative_mask).astype(np.float32)
        block.eliminate_zeros()
        return block

    poems_with_heading = np.array(
        [poem for poem in poem_order.tolist() if verses.headings[poem]], np.int64
    )
    heading_vocabulary, heading_tokens = tokenize_verses(
        [fold_spelling(verses.headings[poem]) for poem in poems_with_heading]
    )
    heading_rows = np.repeat(poem_rows[poems_with_heading], np.diff(heading_tokens.starts))
    heading_stems = _assign_stem_ids(heading_vocabulary, _HEADING_STEM_LENGTH)[heading_tokens.words]
    heading_block = build_block(heading_rows, heading_stems, _HEADING_WEIGHT)

    stems = _assign_stem_ids(words.folds, _STEM_LENGTH)[tokens]
    stem_block = build_block(token_rows, stems, 1)
    long_stem_block = build_block(
        token_rows, _assign_stem_ids(words.folds, _LONG_STEM_LENGTH)[tokens], _LONG_STEM_WEIGHT
    )
    opening_blocks = []
    for line_count, weight in _OPENING_WEIGHTS.items():
        opening_mask = token_line_offsets < line_count
        opening_blocks.append(build_block(token_rows[opening_mask], stems[opening_mask], weight))
    line_clusters = verses.clusters["loose"][verses.line_wordings]
    cluster_block = build_block(line_rows, line_clusters, _CLUSTER_WEIGHT)
    blocks = [stem_block, long_stem_block, *opening_blocks, cluster_block, heading_block]
    return PoemVectors(hstack(blocks, format="csr"), stem_block, heading_block)


def find_nearest_poems(vectors: PoemVectors) -> Pairs:
    """Return each row's NEIGHBOUR_COUNT best rows, with a symmetric score that is 1 for equal rows.

    The score's odds are the odds of the cosine, lowered for short poems, and raised by a shared
    heading and by the similarity of the two poems' neighbourhoods. Until the last line,
    `pairs.similarity` holds these odds.
    """
    squared_norms = _compute_squared_norms(vectors.features)
    unit_features = _normalize_rows(vectors.features)
    length_confidence = np.sqrt(squared_norms / (squared_norms + SHORT_POEM_SQUARED_NORM))
    pairs = find_similar_rows(unit_features, _CANDIDATE_COUNT, _MAX_POSTINGS)
    cosines = compute_row_products(unit_features, pairs)
    odds = np.where(
        cosines < _MIN_IDENTICAL_COSINE,
        cosines / (1 - cosines.clip(max=_MIN_IDENTICAL_COSINE)),
        _IDENTICAL_ODDS,
    )
    pairs = pairs._replace(similarity=odds * length_confidence[pairs.second])
    pairs = _select_top_k(pairs, _RERANKED_COUNT)
    pairs.similarity[:] *= length_confidence[pairs.first]

    neighbourhood_similarity = _compare_neighbourhoods(vectors.stems, pairs)
    pairs.similarity[:] *= np.exp(
        _NEIGHBOURHOOD_LOG_ODDS_SCALE
        * (neighbourhood_similarity - _TYPICAL_NEIGHBOURHOOD_SIMILARITY)
    )

    heading_norms = np.sqrt(_compute_squared_norms(vectors.headings) + _HEADING_WEIGHT)
    heading_similarity = compute_row_products(vectors.headings, pairs) / (
        heading_norms[pairs.first] * heading_norms[pairs.second]
    )
    # Headings count less in long poems: their text is enough evidence, and their heading may be
    # as generic as "Canto 20".
    uncertainty = 1 - length_confidence**2
    pairs.similarity[:] *= 1 + (
        _SHARED_HEADING_FACTOR
        * heading_similarity
        * uncertainty[pairs.first]
        * uncertainty[pairs.second]
    )
    first, second, odds = _select_top_k(pairs, NEIGHBOUR_COUNT)
    return Pairs(first, second, odds / (1 + odds))


def find_paper_candidates(poem_starts: np.ndarray, line_clusters: np.ndarray) -> Pairs:
    """Return the pairs whose bags of clusters pass both thresholds of the paper's section 5.1.

    The similarity of a pair is the cosine of its two bags.
    """
    poem_count = len(poem_starts) - 1
    line_poems = np.repeat(np.arange(poem_count), np.diff(poem_starts))
    bags = _count_features(line_poems, line_clusters, poem_count)
    norms = np.sqrt(bags.multiply(bags).sum(axis=1), dtype=np.float64)
    transposed_bags = bags.T.tocsr()

    def search_block(start: int) -> Pairs:
        products = (bags[start : start + _PAPER_BLOCK_SIZE] @ transposed_bags).tocoo()
        first, second = products.row + start, products.col
        cosines = products.data / (norms[first] * norms[second])
        keep_mask = (products.data > PAPER_MIN_DOT_PRODUCT) & (cosines > PAPER_MIN_COSINE)
        return Pairs(first, second, cosines).select(keep_mask & (first != second))

    block_starts = range(0, poem_count, _PAPER_BLOCK_SIZE)
    block_pairs = run_in_threads(search_block, block_starts, "Comparing poems")
    return Pairs(*map(np.concatenate, zip(*block_pairs, strict=True)))


def _compare_neighbourhoods(stems: csr_array, pairs: Pairs) -> np.ndarray:
    """Return the square root of the cosine of each pair's two neighbourhoods, shape [pair_count].

    `pairs.similarity` must hold odds. They select and weight the members of a neighbourhood.
    """
    poem_count = stems.shape[0]
    first, second, odds = _select_top_k(pairs, _NEIGHBOURHOOD_SIZE)
    member_weights = csr_array((odds / (1 + odds), (first, second)), shape=(poem_count, poem_count))
    member_weights += _NEIGHBOURHOOD_SELF_WEIGHT * eye_array(poem_count, dtype=np.float32)
    neighbourhoods = _normalize_rows(member_weights @ _normalize_rows(stems))
    return np.sqrt(compute_row_products(neighbourhoods, pairs))


def _select_top_k(pairs: Pairs, k: int) -> Pairs:
    """Return the `k` most similar pairs of each `first` poem. The lower `second` wins a tie.

    `pairs` must be sorted by `first`, and its similarities must not be negative.
    """
    pair_counts = np.bincount(pairs.first)
    occupied_mask = np.arange(pair_counts.max(initial=0)) < pair_counts[:, None]
    # A key holds the inverted bits of the similarity above `second`, so the best sorts first.
    sort_keys = np.full(occupied_mask.shape, np.iinfo(np.uint64).max)
    inverted_bits = (~pairs.similarity.astype(np.float32).view(np.uint32)).astype(np.uint64)
    sort_keys[occupied_mask] = inverted_bits << 32 | pairs.second.astype(np.uint64)
    sort_keys.sort(axis=1)
    top_keys = sort_keys[:, :k][occupied_mask[:, :k]]
    first = np.repeat(np.arange(len(pair_counts), dtype=np.int32), pair_counts.clip(max=k))
    similarity = (~(top_keys >> 32).astype(np.uint32)).view(np.float32)
    return Pairs(first, top_keys.astype(np.int32), similarity)


def _assign_stem_ids(words: Sequence[str], stem_length: int) -> np.ndarray:
    """Return the id of each word's first `stem_length` characters, shape [word_count]."""
    stem_ids: dict[str, int] = {}
    return np.array(
        [stem_ids.setdefault(word[:stem_length], len(stem_ids)) for word in words], np.int32
    )


def _compute_squared_norms(matrix: csr_array) -> np.ndarray:
    return csr_array((matrix.data**2, matrix.indices, matrix.indptr), matrix.shape).sum(axis=1)


def _normalize_rows(matrix: csr_array) -> csr_array:
    normalized = matrix.copy()
    normalized.data /= np.repeat(np.sqrt(_compute_squared_norms(matrix)), np.diff(matrix.indptr))
    return normalized


def _count_features(rows: np.ndarray, features: np.ndarray, poem_count: int) -> csr_array:
    """Return how often each (row, feature) pair occurs, shape [poem_count, feature_count]."""
    shape = poem_count, int(features.max(initial=0)) + 1
    coordinates = rows.astype(np.int32), features.astype(np.int32)
    return csr_array((np.ones(len(rows), np.float32), coordinates), shape=shape)
