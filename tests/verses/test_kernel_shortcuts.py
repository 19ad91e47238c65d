"""Tests that the optimized clustering kernels give the results of their plain definitions."""

from collections import Counter

import numba
import numpy as np
import pytest

from mouvance.kernels import shuffle
from mouvance.kernels.pairs import Pairs, build_unique_pairs
from mouvance.kernels.search.collectors import FileCollector, MemoryCollector
from mouvance.kernels.threads import run_in_threads
from mouvance.verses import chinese_whispers
from mouvance.verses.graph import build_graph
from mouvance.verses.levels import prepare_levels
from mouvance.verses.methods import choose_method
from mouvance.verses.texts import deduplicate_verses


def generate_pairs(node_count, pair_count, distinct_similarity_count):
    rng = np.random.default_rng(0)
    pairs = build_unique_pairs(*rng.integers(0, node_count, (2, pair_count)))
    pairs.similarity[:] = rng.choice(np.linspace(1, 0.5, distinct_similarity_count), pairs.size)
    return pairs.select(pairs.first < pairs.second)


def list_edges(graph, node):
    edges = slice(*graph.starts[node : node + 2])
    return sorted(zip(graph.neighbours[edges].tolist(), graph.weights[edges].tolist(), strict=True))


def run_plain_chinese_whispers(graph, occurrences, seed):
    rng = np.random.default_rng(seed)
    labels, previous_labels = rng.permutation(len(occurrences)).tolist(), None
    visit_order = np.flatnonzero(np.diff(graph.starts))
    while labels != previous_labels:
        previous_labels = labels.copy()
        rng.shuffle(visit_order)
        for node in visit_order:
            votes = Counter()
            for neighbour, weight in list_edges(graph, node):
                votes[labels[neighbour]] += weight * occurrences[neighbour]
            labels[node] = max(votes, key=lambda each: (votes[each], each == labels[node], -each))
    return labels


@pytest.mark.parametrize("distinct_similarity_count", [1, 1000])
@pytest.mark.parametrize("max_occurrences", [1, 20, 2**30])
@pytest.mark.parametrize("node_count", [300, 6000])  # Only the latter has labels that share a slot.
def test_chinese_whispers_equals_its_plain_definition(
    node_count, max_occurrences, distinct_similarity_count
):
    pairs = generate_pairs(node_count, 3 * node_count, distinct_similarity_count)
    graph = build_graph(pairs, node_count, 0.6)
    occurrences = np.random.default_rng(1).integers(1, max_occurrences + 1, node_count)
    labels = chinese_whispers.run_chinese_whispers(graph, occurrences, seed=2)
    assert labels.tolist() == run_plain_chinese_whispers(graph, occurrences.tolist(), seed=2)


@pytest.mark.parametrize("size", [0, 1, 2, 3, 64, 65, 100_000])
def test_shuffle_equals_numpy_and_leaves_the_generator_in_the_same_state(size, monkeypatch):
    monkeypatch.setattr(shuffle, "_MIN_COMPILED_SIZE", 2)
    rng, expected_rng = np.random.default_rng(size), np.random.default_rng(size)
    values = np.arange(size, dtype=np.uint32)
    shuffle.shuffle_array(values, rng)
    assert values.tolist() == expected_rng.permutation(size).tolist()
    assert rng.bit_generator.state == expected_rng.bit_generator.state


@pytest.mark.parametrize("thread_count", [1, 3])
@pytest.mark.parametrize("chunk_count", [0, 1, 7])
def test_graph_does_not_depend_on_chunks_or_threads(
    thread_count, chunk_count, tmp_path, monkeypatch
):
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", thread_count)
    with (tmp_path / "pairs").open("w+b") as file:
        collector = FileCollector(50, 1000, True, file)
        pairs = generate_pairs(50, 500, 10)
        for chunk_index in range(chunk_count):
            collector.add_pairs(pairs.select(np.arange(pairs.size) % chunk_count == chunk_index))
        graph = build_graph(collector, 50, 0.7)
    expected = build_graph(pairs if chunk_count else Pairs.create_empty(), 50, 0.7)
    assert all(list_edges(graph, node) == list_edges(expected, node) for node in range(50))


@pytest.mark.parametrize("distinct_similarity_count", [1, 5, 1000])
@pytest.mark.parametrize("k", [1, 40, 100])
def test_pruning_by_histograms_keeps_the_top_k(k, distinct_similarity_count):
    pairs = generate_pairs(200, 15_000, distinct_similarity_count)
    collector = MemoryCollector(200, k, is_self_search=True)
    collector.add_pairs(pairs)
    collector.prune_pairs()
    expected = set()
    for verse in range(200):
        first, second, similarity = pairs.select((pairs.first == verse) | (pairs.second == verse))
        top_indices = np.lexsort((first + second, -similarity))[:k]
        expected |= set(zip(first[top_indices], second[top_indices], strict=True))
    assert set(zip(*collector.to_pairs()[:2], strict=True)) == expected


@pytest.mark.parametrize("method_name", ["rules", "adaptive", "learned"])
def test_concurrent_seeds_with_cached_scores_equal_separate_runs(method_name, invented_poems):
    verses = [verse for poem in invented_poems.values() for verse in poem]
    texts, occurrences, _ = deduplicate_verses(verses)
    method = choose_method(method_name)
    expected = list(map(prepare_levels(method, texts, occurrences), range(3)))
    cluster_with_seed = prepare_levels(method, texts, occurrences, should_cache_scores=True)
    np.testing.assert_equal(run_in_threads(cluster_with_seed, range(3), "Clustering"), expected)
