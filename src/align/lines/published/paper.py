"""The "paper" method: Meinecke, Wrisley and Jänicke (2019), section V.

The paper's title is "Automated Alignment of Medieval Text Versions based on Word Embeddings".
"""

import logging
import math
import os
import sys
import warnings
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from types import ModuleType

import numpy as np

from ....console import track_progress
from ....data.documents import Poem
from ....errors import MouvanceError, import_extra
from ....kernels.arrays import Floats, Indices
from ....kernels.vectors import normalize_rows
from ....models.fasttext import Vectors, WordVectors, split_unaccented_words
from ...link import Link
from ...methods import PaperSettings
from ...witness import Witness

USIF_COMPONENT_COUNT = 5  # The common components that uSIF removes from sentence vectors.
PROBED_CELL_COUNT = 8
MIN_LINES_PER_CELL = 40  # FAISS requires at least 39 training points per Voronoi cell.
# A smaller distance is a rounding error: the distance from a word to itself must be zero.
MIN_WORD_DISTANCE = 2e-3


def train_paper_vectors(poems: Sequence[Poem]) -> WordVectors:
    """Train word vectors on `poems`, after checking that POT is installed to align with them."""
    _import_pot()
    return WordVectors.train(poems)


def find_paper_links(
    a: Witness, b: Witness, vectors: WordVectors, settings: PaperSettings
) -> list[Link]:
    # Sentences are indexed jointly: first those of `a`, then those of `b`.
    id_by_word: dict[str, int] = {}
    sentences_a, positions_a = _encode_sentences(a, id_by_word)
    sentences_b, positions_b = _encode_sentences(b, id_by_word)
    sentences, positions = sentences_a + sentences_b, positions_a + positions_b
    start_b = len(sentences_a)

    vocabulary = list(id_by_word)
    embeddings = vectors.encode(vocabulary)
    mean_sentence_length = float(np.mean([len(sentence) for sentence in sentences]))
    weights = _compute_usif_weights(vectors, vocabulary, mean_sentence_length)
    sentence_vectors = compute_sentence_vectors(sentences, embeddings, weights)
    vectors_a, vectors_b = sentence_vectors[:start_b], sentence_vectors[start_b:]
    neighbour_lists = [
        *_find_neighbours(vectors_a, vectors_b, settings.neighbours, index_offset=start_b),
        *_find_neighbours(vectors_b, vectors_a, settings.neighbours, index_offset=0),
    ]
    candidate_lists = [
        [(min(query, neighbour), max(query, neighbour)) for neighbour in neighbours]
        for query, neighbours in enumerate(neighbour_lists)
        if neighbours
    ]

    distinct_pairs = sorted({pair for pairs in candidate_lists for pair in pairs})
    distances = {
        (i, j): compute_word_movers_distance(embeddings[sentences[i]], embeddings[sentences[j]])[0]
        for i, j in track_progress(distinct_pairs, "Computing distances")
    }
    max_distance = max(distances.values()) or 1.0
    similarities = {pair: 1 - distances[pair] / max_distance for pair in distances}  # Equation 1.
    for pairs in candidate_lists:
        pairs.sort(key=lambda pair: -similarities[pair])
    link_masks = apply_thresholds(
        [[similarities[pair] for pair in pairs] for pairs in candidate_lists], settings
    )
    linked_pairs = {
        pair
        for pairs, link_mask in zip(candidate_lists, link_masks, strict=True)
        for pair, is_link in zip(pairs, link_mask, strict=True)
        if is_link
    }
    return [
        Link(positions[i], positions[j], similarities[i, j], "similar") for i, j in linked_pairs
    ]


def apply_thresholds(similarities: list[list[float]], settings: PaperSettings) -> list[list[bool]]:
    """Return whether each candidate passes the threshold of equations 2 to 5.

    `similarities` has a list for each line, of its candidates' similarities in descending order.
    """
    rankings = [np.array(values) for values in similarities]
    margins = [ranking - np.append(ranking[1:], ranking[-1]) for ranking in rankings]  # curD
    mean_best = np.mean([ranking[0] for ranking in rankings])  # avgNN
    mean_margin = np.mean([line_margins[0] for line_margins in margins])  # avgD
    link_masks = []
    for ranking, line_margins in zip(rankings, margins, strict=True):
        thresholds = mean_best - settings.alpha * (settings.beta * line_margins - mean_margin)
        # The paper prints max(…, 1), with which only identical lines could pass.
        link_masks.append((ranking >= np.minimum(thresholds, 1)).tolist())
    return link_masks


def compute_sentence_vectors(
    sentences: list[list[int]], embeddings: Vectors, weights: Floats
) -> Vectors:
    """Return the concatenated mean, minimum, maximum and uSIF average of each sentence's words.

    A sentence is a list of indices into `embeddings`, shape [word_count, dim], and into the uSIF
    `weights`. The result has shape [sentence_count, 4 * dim] and rows of unit length.
    """
    lengths = np.array([len(sentence) for sentence in sentences])
    word_ids, starts = np.concatenate(sentences), np.cumsum(lengths) - lengths
    token_vectors = embeddings[word_ids]
    usif = np.add.reduceat(token_vectors * weights[word_ids, None].astype(np.float32), starts)
    usif /= lengths[:, None]
    _, singular_values, components = np.linalg.svd(usif, full_matrices=False)
    variances = singular_values[:USIF_COMPONENT_COUNT] ** 2
    variance_fractions = variances / max(np.sum(variances), 1e-12)
    components = components[:USIF_COMPONENT_COUNT]
    usif -= (usif @ components.T * variance_fractions) @ components
    means = np.add.reduceat(token_vectors, starts) / lengths[:, None]
    minima = np.minimum.reduceat(token_vectors, starts)
    maxima = np.maximum.reduceat(token_vectors, starts)
    return normalize_rows(np.hstack([means, minima, maxima, usif], dtype=np.float32))


def compute_word_movers_distance(a: Vectors, b: Vectors) -> tuple[float, Floats]:
    """Return the Word Mover's Distance between two lines' unit word vectors, and its transport.

    The transport plan has shape [len(a), len(b)] and sums to 1.
    """
    costs = np.sqrt(np.maximum(2 - 2 * (a @ b.T), 0), dtype=np.float64)
    costs[costs < MIN_WORD_DISTANCE] = 0
    masses = (np.full(len(words), 1 / len(words)) for words in (a, b))
    plan = _import_pot().emd(*masses, costs, center_dual=False, check_marginals=False)
    return float(np.vdot(plan, costs)), plan


def _encode_sentences(
    witness: Witness, id_by_word: dict[str, int]
) -> tuple[list[list[int]], list[int]]:
    """Return the word ids and the `pos` of each line with words. Add new words to `id_by_word`."""
    sentences, positions = [], []
    for pos, text in zip(witness.positions, witness.cleaned, strict=True):
        if words := split_unaccented_words(text):
            sentences.append([id_by_word.setdefault(word, len(id_by_word)) for word in words])
            positions.append(pos)
    return sentences, positions


def _compute_usif_weights(
    vectors: WordVectors, words: list[str], mean_sentence_length: float
) -> Floats:
    """Return the uSIF weight of each of `words`.

    The smoothing parameter follows from the fraction of the vocabulary that is more frequent than
    uniform sampling of a sentence's words would make it.
    """
    vocabulary_size = len(vectors.words)
    chance_frequency = 1 - (1 - 1 / vocabulary_size) ** mean_sentence_length
    frequent_fraction = np.mean(vectors.counts / vectors.counts.sum() > chance_frequency)
    if not 0 < frequent_fraction < 1:
        return np.ones(len(words))
    smoothing = (1 - frequent_fraction) / (frequent_fraction * vocabulary_size / 2)
    return smoothing / (smoothing / 2 + vectors.get_frequencies(words))


def _find_neighbours(
    queries: Vectors, points: Vectors, neighbour_count: int, index_offset: int
) -> list[list[int]]:
    """Return the indices, plus `index_offset`, of the `points` nearest to each query by cosine.

    The search uses an index of Voronoi cells, as in section V-A.
    """
    logging.getLogger("faiss").setLevel(logging.WARNING)
    faiss = import_extra("faiss", "faiss")
    index = faiss.IndexFlatIP(points.shape[1])
    cell_count = min(math.isqrt(len(points)), len(points) // MIN_LINES_PER_CELL)
    if cell_count > PROBED_CELL_COUNT:  # With fewer cells, all of them would be searched anyway.
        index = faiss.IndexIVFFlat(index, points.shape[1], cell_count, faiss.METRIC_INNER_PRODUCT)
        index.train(points)
        index.nprobe = PROBED_CELL_COUNT
    index.add(points)
    neighbours: Indices = index.search(queries, min(neighbour_count, len(points)))[1]
    return [(row[row >= 0] + index_offset).tolist() for row in neighbours]


@cache
def _import_pot() -> ModuleType:
    """Import POT, which the `embeddings` extra installs only where POT has a wheel."""
    if sys.version_info >= (3, 15) and not find_spec("ot"):
        raise MouvanceError(
            "the `paper` alignment needs POT, which has no wheel for Python "
            f"{sys.version_info[0]}.{sys.version_info[1]}: use Python 3.14, and install "
            "mouvance there with its `embeddings` and `faiss` extras"
        )
    for backend in ("PYTORCH", "JAX", "CUPY", "TENSORFLOW"):  # POT imports every installed one.
        os.environ.setdefault(f"POT_BACKEND_DISABLE_{backend}", "1")
    # POT has an invalid escape sequence, which Python reports unless the installer precompiled it.
    with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
        return import_extra("ot", "embeddings")
