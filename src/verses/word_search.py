"""Find a corpus's candidate pairs of verses by their stems, and score them by word matching."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Indel

from ..data.cleaning import fold_spelling
from ..kernels.ngrams import build_ngram_vectors
from ..kernels.packed import PackedTexts
from ..kernels.pairs import Pairs, build_unique_pairs, merge_pairs
from ..kernels.ragged import compute_offsets, concatenate_ranges
from ..kernels.search.dense import Vectors
from ..kernels.search.nearest import search_neighbours
from ..kernels.search.sketches import (
    SketchSearchSettings,
    TokenBags,
    find_candidate_pairs,
    sketch_bags,
)
from ..models.verse_encoder.rules import WordModel
from .score_cache import ScoreCache
from .word_matching import score_verse_pairs
from .words import tokenize_verses

MIN_CANDIDATE_COSINE = 0.65  # Between stem vectors, when an exact back end finds the candidates.
# Near-identical verses are easy to find, so the search over all verses is the cheapest. The others
# compare the representatives of tight clusters.
_ALL_VERSES_SEARCH = SketchSearchSettings(k=5, min_similarity=0.45, round_count=8)
_ALL_CLUSTERS_SEARCH = SketchSearchSettings(k=5, min_similarity=0.35, round_count=16)
_SMALL_TO_LARGE_SEARCH = SketchSearchSettings(k=3, min_similarity=0.35, round_count=12)
_LARGE_TO_LARGE_SEARCH = SketchSearchSettings(k=8, min_similarity=0.35, round_count=24)
_MIN_LARGE_CLUSTER_SIZE = 3  # In distinct verses.
_MAX_STEM_LETTERS = 7
# The search ignores a word whose weight is below this fraction of the maximum in its verse.
_MIN_RELATIVE_WEIGHT = 0.15
# Thai to Burmese, Khmer, Chinese and Japanese. Their "words" are whole phrases, and have no stems.
_UNSPACED_SCRIPT_PATTERN = re.compile("[\u0e00-\u109f\u1780-\u17ff\u3040-\u9fff]")

# A line that exceeds either limit is prose or has no spaces. Among so many words, every word finds
# a partner and some word is always replaced, so such lines are compared as letter sequences.
_MAX_VERSE_WORDS = 24
_MAX_WORD_LETTERS = 32
_UNRELATED_PROSE_SIMILARITY = 0.4  # The common subsequence's fraction of two unrelated texts.
# The comparison takes quadratic time, so a longer line contributes half of this from either end.
_MAX_PROSE_LETTERS = 50_000

NO_POEM_MEMBERSHIPS = np.zeros((2, 0), np.int32)


class WordSearch:
    """A corpus that is encoded by a word model, for finding and scoring its pairs.

    Args:
        texts: The distinct cleaned verses.
        model: The rules or a trained encoder.
        k: The maximum number of candidates that one verse keeps in a search.
        backend: `auto` to find the first candidates by sketches, or the name of an exact back end.
        poem_memberships: The text index and the poem index of each input verse, shape
            [2, verse_count]. Only `LineSearch` uses it.
    """

    def __init__(
        self,
        texts: Sequence[str],
        model: WordModel,
        k: int = 1000,
        backend: str = "auto",
        poem_memberships: np.ndarray = NO_POEM_MEMBERSHIPS,
    ) -> None:
        self.texts = texts
        self.model = model
        self.k = k
        self.backend = backend
        self.poem_memberships = poem_memberships
        self.score_cache: ScoreCache | None = None
        self.vocabulary, self.verses = tokenize_verses(texts)
        self.words = model.encode_words(self.vocabulary)
        token_lengths = self.words.folded.lengths[self.verses.words]
        max_token_lengths = np.maximum.reduceat(token_lengths, self.verses.starts[:-1])
        word_counts = np.diff(self.verses.starts)
        self.is_prose = (word_counts > _MAX_VERSE_WORDS) | (max_token_lengths > _MAX_WORD_LETTERS)

    def find_edges(self, threshold: float) -> Pairs:
        """Return the pairs of each verse and its closest variants that score above `threshold`."""
        if self.backend == "auto":
            pairs = find_candidate_pairs(self._sketches, _ALL_VERSES_SEARCH.limit_k(self.k))
        else:
            pairs = search_neighbours(
                self.build_stem_vectors(), None, MIN_CANDIDATE_COSINE, self.k, self.backend
            )
            pairs = build_unique_pairs(pairs.first, pairs.second)
        return self.filter_pairs(pairs, threshold)

    def link_clusters(self, representatives: np.ndarray, threshold: float) -> Pairs:
        """Return pairs of cluster representatives that score above `threshold`.

        `representatives`, shape [text_count], is the representative of each text's tight cluster.
        """
        text_indices, cluster_sizes = np.unique(representatives, return_counts=True)
        sketches = self._sketches[text_indices]
        is_large = (cluster_sizes >= _MIN_LARGE_CLUSTER_SIZE).astype(np.int32)
        large_indices = np.flatnonzero(is_large)
        # Large clusters get searches of their own, because a frequent verse's many rare variants
        # would otherwise fill its top k.
        all_pairs = find_candidate_pairs(sketches, _ALL_CLUSTERS_SEARCH.limit_k(self.k))
        small_to_large_pairs = find_candidate_pairs(
            sketches, _SMALL_TO_LARGE_SEARCH.limit_k(self.k), group_ids=is_large
        )
        large_pairs = find_candidate_pairs(
            sketches[large_indices], _LARGE_TO_LARGE_SEARCH.limit_k(self.k)
        ).map_indices(large_indices)
        pairs = merge_pairs(all_pairs, small_to_large_pairs, large_pairs).map_indices(text_indices)
        return self.filter_pairs(pairs, threshold)

    def detect_unrelated_pairs(self, pairs: Pairs, threshold: float) -> np.ndarray:
        """Return a mask of the pairs that score below `threshold`, and so are not one verse."""
        self.score_pairs(pairs)
        return pairs.similarity < np.float32(threshold)

    def filter_pairs(self, pairs: Pairs, threshold: float) -> Pairs:
        """Score `pairs` in place, and return those above `threshold`."""
        self.score_pairs(pairs)
        return pairs.select(pairs.similarity > np.float32(threshold))

    def score_pairs(self, pairs: Pairs) -> None:
        """Set `pairs.similarity` in place, through `score_cache` if that is set."""
        if self.score_cache:
            self.score_cache.fill_scores(pairs, self._compute_scores)
        else:
            self._compute_scores(pairs)

    def _compute_scores(self, pairs: Pairs) -> None:
        prose_indices = np.flatnonzero(self.is_prose[pairs.first] | self.is_prose[pairs.second])
        score_verse_pairs(self.verses, self.words, self.model.scoring, pairs, _MAX_VERSE_WORDS)
        prose_pairs = pairs.select(prose_indices)
        pairs.similarity[prose_indices] = compute_prose_similarities(self.texts, prose_pairs)

    def build_stem_vectors(self) -> Vectors:
        """Return a binary vector for each text, of the bigrams in its content words' stems."""
        stems, starts, token_ids = self._extract_stems()
        tokens = stems.select(token_ids)
        letters = tokens.letters.tobytes().decode("utf-32-le", "surrogatepass")
        texts = [letters[start:end] for start, end in pairwise(tokens.starts[starts].tolist())]
        return build_ngram_vectors(texts, n=2, dim=None, weighting="binary")

    @cached_property
    def _sketches(self) -> np.ndarray:
        return sketch_bags(self._extract_stems(), min_n=2, max_n=3)

    def _extract_stems(self) -> TokenBags:
        """Return each text's content words, folded, truncated and prefixed with a space."""
        starts, word_ids = self.verses
        folded = self.words.folded
        script_matches = map(_UNSPACED_SCRIPT_PATTERN.match, self.vocabulary)
        is_phrase = np.fromiter(map(bool, script_matches), bool)
        is_phrase |= folded.lengths > _MAX_WORD_LETTERS
        lengths = np.where(is_phrase, folded.lengths, np.minimum(folded.lengths, _MAX_STEM_LETTERS))
        letters = folded.letters[concatenate_ranges(folded.starts[:-1], lengths)]
        letters = np.insert(letters, compute_offsets(lengths, np.int64)[:-1], ord(" "))
        stems = PackedTexts(letters, compute_offsets(lengths + 1, np.int64))

        weights = self.words.weights[word_ids]
        max_weights = np.repeat(np.maximum.reduceat(weights, starts[:-1]), np.diff(starts))
        content_mask = weights >= _MIN_RELATIVE_WEIGHT * max_weights
        content_starts = compute_offsets(content_mask, np.int64)[starts]
        return TokenBags(stems, content_starts, word_ids[content_mask])


def compute_prose_similarities(texts: Sequence[str], pairs: Pairs) -> np.ndarray:
    """Score `pairs` by their longest common subsequence, from 0 for unrelated lines to 1."""
    first, second = pairs.first.tolist(), pairs.second.tolist()
    normalized_texts = {index: _normalize_prose(texts[index]) for index in {*first, *second}}
    similarities = process.cpdist(
        [normalized_texts[index] for index in first],
        [normalized_texts[index] for index in second],
        scorer=Indel.normalized_similarity,
        workers=-1,
    )
    baseline = _UNRELATED_PROSE_SIMILARITY
    return np.maximum(0, (similarities - baseline) / (1 - baseline))


def _normalize_prose(text: str) -> str:
    letters = fold_spelling(text.replace(" ", ""))
    if len(letters) <= _MAX_PROSE_LETTERS:
        return letters
    half_length = _MAX_PROSE_LETTERS // 2
    return letters[:half_length] + letters[-half_length:]
