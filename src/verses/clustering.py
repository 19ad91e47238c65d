"""Cluster a corpus's equivalent verses at three levels, one language at a time."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ..data.corpus import Inputs, to_poems
from ..data.documents import Poem
from ..errors import MouvanceError
from ..kernels.pairs import Pairs, build_unique_pairs, merge_pairs
from .chinese_whispers import renumber_clusters_by_size
from .languages import assign_single_language, detect_languages
from .levels import LEVELS, LevelClusters, compute_threshold, find_representatives, prepare_levels
from .methods import Method, SearchSettings, choose_method, score_pair_subset
from .texts import DistinctVerses, deduplicate_verses

# A method that clustered at least this fraction of the verses is reported as the corpus's method.
_MIN_DOMINANT_FRACTION = 0.95


@dataclass
class Clustering:
    """The clusters of a corpus's verses.

    Iterating gives a dictionary for each input verse, with its cleaned text and its cluster at each
    level, so `pandas.DataFrame` accepts a clustering.

    Attributes:
        texts: The distinct cleaned verses, sorted.
        occurrences: The number of input verses with each text, shape [text_count].
        positions: Each input verse's index in `texts`, or -1 if it has no letters.
        labels: By level, each text's cluster, shape [text_count]. Clusters are numbered from 1 by
            descending size.
        edges: The scored pairs of texts that connect the clusters, all above the lowest threshold.
        method: The name of the method, with `default` resolved if one method clustered at least 95%
            of the verses. Pass it to `explain`.
        languages: For each language, the name of its method and its verse count, largest first.
    """

    texts: list[str]
    occurrences: np.ndarray
    positions: np.ndarray
    labels: dict[str, np.ndarray]
    edges: Pairs
    method: str
    languages: list[tuple[str, int]] = field(default_factory=list)

    def verse_clusters(self, level: str = "default") -> np.ndarray:
        """Return the cluster of each input verse.

        Args:
            level: `tight`, `default` or `loose`.

        Returns:
            The cluster numbers in input order, with 0 for a verse that has no letters.

        Raises:
            KeyError: If `level` was not computed.
        """
        return np.append(self.labels[level], 0)[self.positions]

    def __iter__(self) -> Iterator[dict[str, str | int]]:
        header = ["text", *("cluster" if level == "default" else level for level in self.labels)]
        texts = np.array([*self.texts, ""], object)[self.positions]
        cluster_columns = [self.verse_clusters(level).tolist() for level in self.labels]
        rows = zip(texts, *cluster_columns, strict=True)
        return (dict(zip(header, row, strict=True)) for row in rows)


def cluster_poems(
    poems: Inputs,
    method: str | Method = "default",
    seed: int = 0,
    settings: SearchSettings | None = None,
    levels: Sequence[str] = LEVELS,
) -> Clustering:
    """Cluster the verses of poems.

    Unlike `cluster_verses`, this detects the language of a whole poem at once.

    Args:
        poems: Poems, or any input that `read_poems` accepts.
        method: `default`, `learned`, `adaptive`, `rules`, `paper`, the directory of a trained
            encoder, or `sentence-transformers:NAME`.
        seed: The seed of Chinese Whispers, at least 0.
        settings: The search settings, or None for the defaults.
        levels: The levels to compute, out of `tight`, `default` and `loose`.

    Returns:
        The clustering, whose input verses are those of all poems, in order.

    Raises:
        MouvanceError: If an input cannot be read, or `method`, `seed` or `levels` is invalid.

    Example:
        >>> poems = read_poems({"a": "Savu saarella palaa", "b": "savu soarella palavi"})
        >>> cluster_poems(poems).verse_clusters().tolist()
        [1, 1]
    """
    validate_clustering_options(levels, seed)
    return cluster_corpus(*deduplicate_poems(to_poems(poems)), method, seed, settings, levels)


def cluster_verses(
    verses: Sequence[str],
    method: str | Method = "default",
    seed: int = 0,
    settings: SearchSettings | None = None,
    levels: Sequence[str] = LEVELS,
) -> Clustering:
    """Cluster a list of verses. The result depends neither on their order nor on the thread count.

    Args:
        verses: The verses as written; they are cleaned here.
        method: `default`, `learned`, `adaptive`, `rules`, `paper`, the directory of a trained
            encoder, or `sentence-transformers:NAME`.
        seed: The seed of Chinese Whispers, at least 0.
        settings: The search settings, or None for the defaults.
        levels: The levels to compute, out of `tight`, `default` and `loose`.

    Returns:
        The clustering of `verses`.

    Raises:
        MouvanceError: If `method`, `seed` or `levels` is invalid.

    Example:
        >>> verses = ["Savu saarella palaa", "savu soarella palavi", "?"]
        >>> cluster_verses(verses).verse_clusters().tolist()
        [1, 1, 0]
    """
    validate_clustering_options(levels, seed)
    corpus = deduplicate_verses(verses)
    poem_indices = np.zeros(len(corpus.positions), np.int32)
    return cluster_corpus(corpus, poem_indices, method, seed, settings, levels)


def validate_clustering_options(levels: Sequence[str], seed: int) -> None:
    if not levels:
        raise MouvanceError(f"levels must contain at least one of {', '.join(LEVELS)}, got none")
    for level in levels:
        if level not in LEVELS:
            raise MouvanceError(f"level must be one of {', '.join(LEVELS)}, got {level}")
    if seed < 0:
        raise MouvanceError(f"seed must be at least 0, got {seed}")


def deduplicate_poems(poems: Iterable[Poem]) -> tuple[DistinctVerses, np.ndarray]:
    """Return the distinct verses of `poems`, and each input verse's poem index."""
    verses: list[str] = []
    poem_starts = [0]
    for poem in poems:
        verses += [line.text for line in poem.verses]
        poem_starts.append(len(verses))
    poem_indices = np.repeat(np.arange(len(poem_starts) - 1, dtype=np.int32), np.diff(poem_starts))
    return deduplicate_verses(verses), poem_indices


def cluster_corpus(
    corpus: DistinctVerses,
    poem_indices: np.ndarray,
    method: str | Method,
    seed: int,
    settings: SearchSettings | None,
    levels: Sequence[str],
) -> Clustering:
    """Cluster each language separately, then link them. `poem_indices` has each verse's poem."""
    texts, occurrences, positions = corpus

    def resolve_method(language_texts: Sequence[str]) -> Method:
        if isinstance(method, str):
            return choose_method(method, language_texts, settings)
        return method

    if not texts:
        empty_labels = {level: np.zeros(0, np.int32) for level in levels}
        return Clustering(*corpus, empty_labels, Pairs.create_empty(), resolve_method(texts).name)
    if method == "default":
        languages = detect_languages(corpus, poem_indices)
    else:
        languages = assign_single_language(corpus)

    labels = {level: np.zeros(len(texts), np.int64) for level in {*levels, "default"}}
    edge_sets, methods, language_sizes = [], [], []
    for language in np.unique(languages.text_languages):
        verse_mask = (languages.verse_languages == language) & (positions >= 0)
        counts = np.bincount(positions[verse_mask])
        text_indices = np.flatnonzero(counts)
        has_all_texts = len(text_indices) == len(texts)
        language_texts = texts if has_all_texts else [texts[i] for i in text_indices.tolist()]
        language_method = resolve_method(language_texts)
        subset_indices = np.cumsum(counts > 0) - 1
        poem_memberships = np.array(
            [subset_indices[positions[verse_mask]], poem_indices[verse_mask]], np.int32
        )
        clusters = prepare_levels(
            language_method, language_texts, counts[text_indices], levels, poem_memberships
        )(seed)
        # A text that occurs in several languages takes its label from its most frequent one.
        primary_mask = languages.text_languages[text_indices] == language
        for level in labels:
            corpus_labels = text_indices[clusters.labels[level][primary_mask]]
            labels[level][text_indices[primary_mask]] = corpus_labels + language * len(texts)
        edges = clusters.edges
        edge_sets.append(edges if has_all_texts else edges.map_indices(text_indices))
        methods.append(language_method)
        language_sizes.append((language_method.name, int(counts.sum())))

    clusters = LevelClusters(labels, edge_sets[0])
    if len(methods) > 1:
        linking_method = next((each for each in methods if each.name == "learned"), methods[0])
        clusters = LevelClusters(labels, merge_pairs(*edge_sets))
        clusters = _link_languages(
            clusters, occurrences, texts, languages.parallels, linking_method
        )
    labels = {
        level: renumber_clusters_by_size(clusters.labels[level], occurrences) for level in levels
    }
    language_sizes.sort(key=lambda name_and_size: -name_and_size[1])
    method_name = _find_dominant_method(language_sizes)
    return Clustering(*corpus, labels, clusters.edges, method_name, language_sizes)


def _find_dominant_method(language_sizes: list[tuple[str, int]]) -> str:
    """Return the name of the method that clustered nearly all verses, or else `default`."""
    verse_counts: Counter[str] = Counter()
    for method_name, verse_count in language_sizes:
        verse_counts[method_name] += verse_count
    [(method_name, verse_count)] = verse_counts.most_common(1)
    is_dominant = verse_count >= _MIN_DOMINANT_FRACTION * verse_counts.total()
    return method_name if is_dominant else "default"


def _link_languages(
    clusters: LevelClusters,
    occurrences: np.ndarray,
    texts: Sequence[str],
    parallels: Pairs,
    method: Method,
) -> LevelClusters:
    """Merge clusters of two languages whose representatives are equivalent mutual best matches.

    `parallels` are the candidates: similar texts of different languages.
    """
    labels = {
        level: np.unique(level_labels, return_inverse=True)[1]
        for level, level_labels in clusters.labels.items()
    }
    representatives = find_representatives(labels["default"], occurrences, clusters.edges)
    pairs = build_unique_pairs(representatives[parallels.first], representatives[parallels.second])
    score_pair_subset(method, texts, occurrences, pairs)
    pairs = pairs.select(pairs.similarity > np.float32(compute_threshold(method, "loose")))

    # A pair is a mutual best match if both of its texts first appear in it, in this order.
    ranked_pairs = pairs.select(np.argsort(-pairs.similarity, kind="stable"))
    endpoints = np.column_stack((ranked_pairs.first, ranked_pairs.second))
    first_appearances = np.unique(endpoints, return_index=True)[1] // 2
    mutual_mask = np.bincount(first_appearances, minlength=ranked_pairs.size) == 2
    mutual_pairs = ranked_pairs.select(mutual_mask)
    for level, level_labels in labels.items():
        threshold = np.float32(compute_threshold(method, level))
        links = mutual_pairs.select(mutual_pairs.similarity > threshold)
        linked_labels = level_labels[links.first], level_labels[links.second]
        graph = coo_array((links.similarity, linked_labels), shape=(len(texts), len(texts)))
        labels[level] = connected_components(graph, directed=False)[1][level_labels]
    return LevelClusters(labels, merge_pairs(clusters.edges, pairs))
