"""Turn one method's scored pairs into nested clusters at three levels: tight, default and loose.

A coarser level is built by clustering the *representatives* of the finer level's clusters, which
are their most frequent verses.
"""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import repeat
from typing import NamedTuple

import numpy as np

from ..kernels.pairs import Pairs, build_unique_pairs, count_endpoints, merge_pairs
from .chinese_whispers import run_chinese_whispers
from .graph import build_graph
from .methods import CosineMethod, Method, WordMatchingMethod
from .score_cache import ScoreCache
from .word_search import NO_POEM_MEMBERSHIPS, WordSearch

LEVELS = ("tight", "default", "loose")
# A verse is an outlier if its score with its cluster's representative is this many of the method's
# level offsets below alpha.
_OUTLIER_LEVEL_OFFSETS = 1.5


class LevelClusters(NamedTuple):
    """Clusters of distinct verses at several levels.

    Attributes:
        labels: By level, each text's cluster label, shape [text_count].
        edges: The scored pairs that the clusters were built from.
    """

    labels: dict[str, np.ndarray]
    edges: Pairs


def prepare_levels(
    method: Method,
    texts: Sequence[str],
    occurrences: np.ndarray,
    levels: Sequence[str] = LEVELS,
    poem_memberships: np.ndarray = NO_POEM_MEMBERSHIPS,
    should_cache_scores: bool = False,
) -> Callable[[int], LevelClusters]:
    """Search `texts` once, and return a function that clusters them with a given seed.

    Its result has at least `levels`. See `WordSearch` for `poem_memberships`.
    `should_cache_scores` speeds up the second and later seeds. The function is thread-safe.
    """
    if isinstance(method, CosineMethod):
        threshold = compute_threshold(method, "loose" if "loose" in levels else "default")
        edges = method.find_edges(texts, occurrences, threshold)
        return partial(_cluster_by_cosine, method, edges, occurrences, levels)
    search = method.create_search(texts, poem_memberships)
    edges = search.find_edges(compute_threshold(method, "loose"))
    if should_cache_scores:
        search.score_cache = ScoreCache()
    return partial(_cluster_by_word_matching, method, search, edges, occurrences, levels)


def compute_threshold(method: Method, level: str) -> float:
    """Return the score threshold of `level`, which is between 0 and 1 for any valid alpha."""
    if level == "tight":
        return min(method.alpha + method.level_offset, (method.alpha + 2) / 3)
    if level == "loose":
        return max(method.alpha - method.level_offset, method.alpha / 2)
    return method.alpha


def find_representatives(labels: np.ndarray, occurrences: np.ndarray, edges: Pairs) -> np.ndarray:
    """Return the index of the representative of each text's cluster, shape [text_count].

    It is the member with the most `occurrences`, then the most `edges`, then the lowest index.
    """
    text_count = len(labels)
    degrees = count_endpoints([edges.first, edges.second], text_count)
    priorities = occurrences.astype(np.int64) << 8 | degrees.clip(max=255)
    keys = priorities * text_count - np.arange(text_count)
    max_keys = np.zeros(text_count, np.int64)
    np.maximum.at(max_keys, labels, keys)
    return (-max_keys[labels] % text_count).astype(np.int32)


def _cluster_by_cosine(
    method: CosineMethod, edges: Pairs, occurrences: np.ndarray, levels: Sequence[str], seed: int
) -> LevelClusters:
    """Cluster the whole graph as the paper does, then split and merge that for the other levels."""
    default_labels = _cluster_edges(edges, method.alpha, occurrences, seed)
    labels = {"default": default_labels}
    if "tight" in levels:
        internal_edges = edges.select(default_labels[edges.first] == default_labels[edges.second])
        threshold = compute_threshold(method, "tight")
        labels["tight"] = _cluster_edges(internal_edges, threshold, occurrences, seed)
    if "loose" in levels:
        representatives = find_representatives(default_labels, occurrences, edges)
        threshold = compute_threshold(method, "loose")
        labels["loose"] = _merge_clusters(representatives, edges, threshold, occurrences, seed)
    return LevelClusters(labels, edges)


def _cluster_by_word_matching(
    method: WordMatchingMethod,
    search: WordSearch,
    edges: Pairs,
    occurrences: np.ndarray,
    levels: Sequence[str],
    seed: int,
) -> LevelClusters:
    """Cluster the sparse graph of an approximate search, from the tight level to the loose one."""
    tight_threshold = compute_threshold(method, "tight")
    loose_threshold = compute_threshold(method, "loose")
    text_indices = np.arange(len(occurrences))

    def merge_adjacent_clusters(
        labels: np.ndarray, priorities: np.ndarray, threshold: float
    ) -> np.ndarray:
        """Score the representatives of every two clusters that an edge joins, and recluster.

        A frequent verse has more close variants than a search keeps, so its cluster is fragmented
        at first. `priorities` selects the representatives, and the new pairs are added to `edges`.
        """
        nonlocal edges
        representatives = find_representatives(labels, priorities, edges)
        external_edges = edges.select(labels[edges.first] != labels[edges.second])
        pairs = build_unique_pairs(
            representatives[external_edges.first], representatives[external_edges.second]
        )
        edges = merge_pairs(edges, search.filter_pairs(pairs, loose_threshold))
        return _merge_clusters(representatives, edges, threshold, occurrences, seed)

    primaries, variants, similarity = _find_spacing_variants(search.texts, occurrences)
    labels = _cluster_edges(edges, tight_threshold, occurrences, seed)
    labels[variants] = labels[primaries]
    edges = merge_pairs(
        edges, Pairs(np.minimum(primaries, variants), np.maximum(primaries, variants), similarity)
    )
    level_labels = {"tight": merge_adjacent_clusters(labels, occurrences, tight_threshold)}

    tight_representatives = find_representatives(level_labels["tight"], occurrences, edges)
    is_tight_representative = tight_representatives == text_indices
    priorities = occurrences * is_tight_representative
    edges = merge_pairs(edges, search.link_clusters(tight_representatives, loose_threshold))
    labels = _merge_clusters(tight_representatives, edges, method.alpha, occurrences, seed)
    labels = merge_adjacent_clusters(labels, priorities, method.alpha)

    # Split off the tight clusters that only a chain of others connects to their representative,
    # and cluster these outliers with each other.
    representatives = find_representatives(labels, priorities, edges)
    member_mask = is_tight_representative & (representatives != text_indices)
    members = np.flatnonzero(member_mask).astype(np.int32)
    member_pairs = Pairs(members, representatives[members], np.zeros(len(members), np.float32))
    outlier_threshold = method.alpha - _OUTLIER_LEVEL_OFFSETS * method.level_offset
    outlier_mask = np.zeros(len(text_indices), bool)
    outlier_mask[members[search.detect_unrelated_pairs(member_pairs, outlier_threshold)]] = True
    outlier_edges = edges.select(outlier_mask[edges.first] & outlier_mask[edges.second])
    representatives = np.where(
        outlier_mask[tight_representatives], tight_representatives, representatives
    )
    labels = _merge_clusters(representatives, outlier_edges, method.alpha, occurrences, seed)
    level_labels["default"] = labels

    if "loose" in levels:
        priorities = occurrences * (representatives == text_indices)
        representatives = find_representatives(labels, priorities, edges)
        level_labels["loose"] = _merge_clusters(
            representatives, edges, loose_threshold, occurrences, seed
        )
    return LevelClusters(level_labels, edges)


def _find_spacing_variants(texts: Sequence[str], occurrences: np.ndarray) -> Pairs:
    """Pair texts that differ only in spaces. `first` is the most frequent text of each group."""
    unspaced_texts = map(str.replace, texts, repeat(" "), repeat(""))
    hashes = np.fromiter(map(hash, unspaced_texts), np.int64, len(texts))
    _, group_ids = np.unique(hashes, return_inverse=True)
    representatives = find_representatives(group_ids, occurrences, Pairs.create_empty())
    variants = np.flatnonzero(representatives != np.arange(len(texts))).astype(np.int32)
    return Pairs(representatives[variants], variants, np.ones(len(variants), np.float32))


def _cluster_edges(
    edges: Pairs, threshold: float, occurrences: np.ndarray, seed: int
) -> np.ndarray:
    return run_chinese_whispers(build_graph(edges, len(occurrences), threshold), occurrences, seed)


def _merge_clusters(
    representatives: np.ndarray, edges: Pairs, threshold: float, occurrences: np.ndarray, seed: int
) -> np.ndarray:
    """Cluster the representatives, and return for each text the label of its representative.

    Only edges between representatives count, so an atypical member cannot join two clusters.
    """
    is_representative = representatives == np.arange(len(representatives))
    edges = edges.select(is_representative[edges.first] & is_representative[edges.second])
    cluster_sizes = np.bincount(representatives, occurrences, len(representatives))
    return _cluster_edges(edges, threshold, cluster_sizes, seed)[representatives]
