"""Tests of n-gram vectors, and of the exact search back ends against brute force."""

import random
from collections import Counter

import numpy as np
import pytest

from mouvance.errors import MouvanceError
from mouvance.kernels.ngrams import WEIGHTINGS, build_ngram_vectors
from mouvance.kernels.search import collectors, dense, ranking, sparse, tensors
from mouvance.kernels.search.nearest import BACKENDS, collect_neighbours, search_neighbours


def generate_edge_case_texts(count, seed=0):
    """Return five empty, short or repetitive texts, and `count` random ones of varied lengths."""
    rng = random.Random(seed)
    letters = "aeiklst" if seed % 2 else "аеиклст字𝔞"
    words = ["".join(rng.choices(letters, k=rng.randint(1, 7))) for _ in range(40)]
    lengths = rng.choices([1, 2, 3, 4, 12, 150], [5, 20, 40, 20, 3, 1], k=count)
    texts = [" ".join(rng.choices(words, k=length)) for length in lengths]
    return ["", "x", "la" * 300, "la" * 40_000, "lala", *texts]


def search_brute_force(queries, corpus, alpha, k):
    """Return the expected cosines by index pair."""
    query_rows = queries.toarray().astype(float)
    corpus_rows = (queries if corpus is None else corpus).toarray().astype(float)
    norms = np.outer(np.linalg.norm(query_rows, axis=1), np.linalg.norm(corpus_rows, axis=1))
    cosines = (query_rows @ corpus_rows.T / np.maximum(norms, 1e-30)).astype(np.float32)
    if corpus is None:
        np.fill_diagonal(cosines, 0)
    pair_cosines = {}
    for i, row in enumerate(cosines):
        candidates = np.flatnonzero(row > np.float32(alpha))
        for j in candidates[np.argsort(-row[candidates], kind="stable")[:k]].tolist():
            pair_cosines[(min(i, j), max(i, j)) if corpus is None else (i, j)] = row[j]
    return pair_cosines


def assert_pairs_equal(pairs, expected):
    assert expected
    keys = list(zip(pairs.first.tolist(), pairs.second.tolist(), strict=True))
    assert sorted(keys) == sorted(expected)
    np.testing.assert_allclose(pairs.similarity, [expected[key] for key in keys], atol=1e-6)


@pytest.mark.parametrize("n", [1, 2, 3, 5])
def test_vectors_contain_ngram_counts(n):
    texts = generate_edge_case_texts(50)
    for text, row in zip(texts, build_ngram_vectors(texts, n, None).toarray(), strict=True):
        counts = Counter(text[start : start + n] for start in range(len(text) - n + 1))
        assert sorted(row[row > 0]) == sorted(counts.values())


def test_ngram_frequencies_are_weighted_by_occurrences():
    vectors = build_ngram_vectors(["abab", "cd"], dim=1, occurrences=np.array([1, 3]))
    assert vectors.toarray().tolist() == [[0], [1]]


@pytest.mark.parametrize("weighting", WEIGHTINGS)
@pytest.mark.parametrize(("n", "dim", "alpha"), [(2, 300, 0.8), (2, 20, 0.6), (4, None, 0.3)])
def test_cpu_kernel_matches_brute_force(weighting, n, dim, alpha):
    vectors = build_ngram_vectors(generate_edge_case_texts(1300, seed=dim or 1), n, dim, weighting)
    expected = search_brute_force(vectors, None, alpha, 10_000)
    assert_pairs_equal(search_neighbours(vectors, None, alpha, 10_000), expected)


@pytest.mark.parametrize("dim", [20, 300])
@pytest.mark.parametrize("query_count", [None, 100])
def test_cpu_kernel_matches_brute_force_for_counts_that_fit_in_bytes(dim, query_count, monkeypatch):
    monkeypatch.setattr(sparse, "_PAIR_BUFFER_SIZE", 5000)
    texts = ["la" * 255, "la" * 200, *generate_edge_case_texts(1300, seed=1)[4:]]
    vectors = build_ngram_vectors(texts, dim=dim)
    assert vectors.max() == 255
    queries, corpus = (vectors[:query_count], vectors) if query_count else (vectors, None)
    expected = search_brute_force(queries, corpus, 0.7, 10_000)
    assert_pairs_equal(search_neighbours(queries, corpus, 0.7, 10_000), expected)


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("k", [3, 10_000])
@pytest.mark.parametrize("query_count", [None, 1, 300])
def test_backends_match_brute_force(backend, k, query_count, monkeypatch):
    monkeypatch.setattr(dense, "_BLOCK_SIZE", 1 << 12)
    monkeypatch.setitem(tensors.BLOCK_SIZES, "cpu", 1 << 12)
    vectors = build_ngram_vectors(generate_edge_case_texts(400, seed=1))
    if query_count is None:
        queries, corpus = vectors, None
    else:
        queries, corpus = vectors[4 : 4 + query_count], vectors
    expected = search_brute_force(queries, corpus, 0.8, k)
    assert_pairs_equal(search_neighbours(queries, corpus, 0.8, k, backend), expected)


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("k", [1000, 10_000])
def test_k_may_exceed_the_corpus_size(backend, k):
    vectors = build_ngram_vectors(["savu saarella palaa", "aivan muuta", "savu saarella palaavi"])
    pairs = search_neighbours(vectors, k=k, backend=backend)
    assert (pairs.first.tolist(), pairs.second.tolist()) == ([0], [2])


@pytest.mark.parametrize("backend", BACKENDS)
def test_incremental_pruning_keeps_the_top_k_in_every_storage(backend, monkeypatch, tmp_path):
    monkeypatch.setattr(collectors, "_MIN_PRUNED_PAIR_COUNT", 1000)
    monkeypatch.setattr(tensors, "_MAX_CHUNK_SIZE", 100)
    monkeypatch.setitem(tensors.BLOCK_SIZES, "cpu", 1 << 17)
    monkeypatch.setattr(ranking, "_SORT_KEYS_PER_BATCH", 5000)
    vectors = build_ngram_vectors(generate_edge_case_texts(1500, seed=3))
    expected = search_brute_force(vectors, None, 0.3, 2)
    assert_pairs_equal(search_neighbours(vectors, None, 0.3, 2, backend), expected)
    with (tmp_path / "pairs").open("w+b") as file:
        collector = collect_neighbours(vectors, None, 0.3, 2, backend, file)
        assert_pairs_equal(collector.to_pairs(), expected)
        # The threshold equals a pair's similarity, so that pair is discarded.
        threshold = sorted(expected.values())[len(expected) // 4]
        collector.raise_threshold(float(threshold))
        expected = {pair: cosine for pair, cosine in expected.items() if cosine > threshold}
        assert_pairs_equal(collector.to_pairs(), expected)


def test_dense_vectors_may_be_negative_except_for_the_cpu_backend():
    vectors = np.array([[1, -1], [2, -2.1], [-1, 1], [0, 0]], np.float32)
    for backend in ("auto", "faiss"):
        assert search_neighbours(vectors, backend=backend).second.tolist() == [1]
    with pytest.raises(MouvanceError, match="counts only"):
        search_neighbours(vectors, backend="cpu")


def test_faiss_gpu_search_is_exact_when_results_exceed_its_maximum_k(monkeypatch):
    """A CPU index replaces the GPU index, of which only the top-k search is used."""
    import faiss

    monkeypatch.setattr(faiss, "get_num_gpus", lambda: 1)
    monkeypatch.setattr(faiss, "index_cpu_to_all_gpus", lambda index: index)
    monkeypatch.setattr(dense, "FAISS_GPU_MAX_K", 8)
    vectors = build_ngram_vectors(generate_edge_case_texts(300, seed=1))
    expected = search_brute_force(vectors, None, 0.8, 1000)
    assert_pairs_equal(search_neighbours(vectors, backend="faiss"), expected)
