"""Tests of Chinese Whispers, of clustering by each method, and of pair scores."""

import random

import numba
import numpy as np
import pytest
from rapidfuzz.distance import Indel

from mouvance.data.cleaning import fold_spelling
from mouvance.kernels.ngrams import WEIGHTINGS
from mouvance.kernels.pairs import Pairs
from mouvance.kernels.spelling import compute_word_similarities
from mouvance.verses.chinese_whispers import run_chinese_whispers
from mouvance.verses.clustering import cluster_verses
from mouvance.verses.explanation import explain
from mouvance.verses.graph import build_graph
from mouvance.verses.methods import SearchSettings
from mouvance.verses.neighbours import find_neighbours

METHODS = ["paper", "rules", "adaptive", "learned"]


def compute_labels(verses, method="default"):
    return cluster_verses(verses, method).verse_clusters().tolist()


def compute_word_similarity(first_word, second_word):
    return compute_word_similarities([first_word], [second_word])[0, 0]


def test_chinese_whispers_converges_to_majority_labels_and_depends_only_on_the_seed():
    rng = np.random.default_rng(0)
    first, second = np.unique(rng.integers(0, 300, (2, 1500)), axis=1).astype(np.int32)
    similarities = rng.uniform(0.5, 1, len(first)).astype(np.float32)
    pairs = Pairs(first, second, similarities).select(first < second)
    occurrences = rng.integers(1, 9, 300)
    graph = build_graph(pairs, 300, 0.6)
    labels = run_chinese_whispers(graph, occurrences, seed=1)
    for node in range(300):
        edges = slice(*graph.starts[node : node + 2])
        neighbours = graph.neighbours[edges]
        votes = np.bincount(labels[neighbours], graph.weights[edges] * occurrences[neighbours], 300)
        assert votes[labels[node]] == votes.max()
    shuffled_graph = build_graph(pairs.select(rng.permutation(pairs.size)), 300, 0.6)
    assert (run_chinese_whispers(shuffled_graph, occurrences, seed=1) == labels).all()
    assert (run_chinese_whispers(graph, occurrences, seed=2) != labels).any()


def test_edge_weights_follow_the_formula_of_the_paper():
    pairs = Pairs(np.zeros(3, "i4"), np.arange(1, 4, dtype="i4"), np.array([0.8, 0.85, 1], "f4"))
    np.testing.assert_allclose(build_graph(pairs, 4, 0.8).weights[:2] / 65535, [0.25, 1], atol=1e-4)


@pytest.mark.parametrize("method", METHODS)
def test_levels_are_nested_and_independent_of_input_order_and_thread_count(
    method, invented_poems, monkeypatch
):
    verses = [verse for poem in invented_poems.values() for verse in poem]
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 1)
    clustering = cluster_verses(verses, method)
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 4)
    reversed_clustering = cluster_verses(verses[::-1], method)
    for level in clustering.labels:
        labels = clustering.verse_clusters(level)
        assert (labels == reversed_clustering.verse_clusters(level)[::-1]).all()
        assert (np.diff(np.bincount(labels)[1:]) <= 0).all()
    for finer, coarser in (("tight", "default"), ("default", "loose")):
        label_pairs = set(zip(clustering.labels[finer], clustering.labels[coarser], strict=True))
        assert len(label_pairs) == clustering.labels[finer].max()


@pytest.mark.parametrize("method", [*METHODS, "default"])
def test_clustering_accepts_tiny_corpora_and_labels_verses_without_letters_zero(method):
    verses = ["?", "- - - -", "", "?", *["Savu saarella palaa"] * 4, "a", "A!"]
    assert compute_labels(verses, method) == [0, 0, 0, 0, 1, 1, 1, 1, 2, 2]
    assert compute_labels(["?"], method) == [0]
    assert compute_labels(["a"], method) == [1]
    assert compute_labels([], method) == []


@pytest.mark.parametrize("method", METHODS)
def test_long_prose_and_repetitive_lines_get_separate_clusters(method):
    prose = " ".join(f"pitkä kertomus {'ab' * (index % 9)} jatkuu" for index in range(3000))
    verses = ["savu saarella palaa", "savu saarella palaavi", prose, prose + " yhä", "la" * 300]
    labels = compute_labels([*verses, "ʰʰ ̃a"], method)
    assert len(labels) == 6
    assert labels[0] == labels[1] != labels[2] == labels[3] != labels[4] != labels[5]


@pytest.mark.parametrize("method", ["paper", "default"])
@pytest.mark.parametrize(
    "verses",
    [
        ["Во поле берёза стояла", "во поле береза стояла", "Некому берёзу заломати"],
        ["μῆνιν ἄειδε θεὰ Πηληϊάδεω", "μῆνιν ἄειδε θεά Πηληϊάδεω", "ἄνδρα μοι ἔννεπε"],
        ["床前明月光疑是地上霜", "床前明月光疑是地上雪", "举头望明月低头思故乡"],
    ],
)
def test_clustering_supports_non_latin_scripts(method, verses):
    assert compute_labels(verses, method) == [1, 1, 2]


@pytest.mark.parametrize("weighting", WEIGHTINGS)
def test_identical_verses_score_one(weighting):
    verses = ["a", "la" * 300, "savu saarella palaa", "żółć"]
    neighbours = find_neighbours(verses, verses, SearchSettings(dim=8, weighting=weighting))
    assert {(verse, verse, 1.0) for verse in verses} <= set(neighbours)
    assert all(explain(verse, verse, method).score == 1 for verse in verses for method in METHODS)


def test_word_similarity_is_the_indel_similarity_plus_a_prefix_bonus():
    rng = random.Random(0)
    for _ in range(300):
        words = [
            fold_spelling(initial + "".join(rng.choices("aelm", k=rng.randrange(60))))
            for initial in "st"
        ]
        assert compute_word_similarity(*words) == pytest.approx(Indel.normalized_similarity(*words))
    assert compute_word_similarity("laulan", "laulet") > compute_word_similarity("nalual", "telual")


@pytest.mark.parametrize("method", ["rules", "learned"])
def test_word_matching_ignores_order_and_compounding_but_not_a_replaced_word(method):
    assert explain("Laiva lainehilla keikkui", "keikkui laiva lainehilla", method).score == 1
    explanation = explain("kulta kello helisi", "kultakello helisi", method)
    assert explanation.is_equivalent
    assert [match.partner for match in explanation.first] == ["kultakello", "kultakello", "helisi"]
    assert not explain("laiva lainehilla keikkui", "sorsa lainehilla keikkui", method).is_equivalent


def test_encoder_downweights_fillers_and_is_the_default_only_for_finnic():
    explanation = explain("Miulle emäntä olutta kantoi", "emäntä se olutta kanto")
    assert (explanation.method, explanation.is_equivalent) == ("learned", True)
    assert explanation.first[0].weight < 0.3 < explanation.first[1].weight
    assert explain("The king sits in the town", "The kyng sat in the toun").method == "adaptive"


def test_encoder_distinguishes_different_words_with_similar_spellings():
    verses = ["Savu saarella palaa,", "Šavu šoaressa palaubi", "Sauna saarella palaa"]
    assert compute_labels(verses) == [1, 1, 2]
    assert not explain("tuli on tuima", "tuuli on tuima").is_equivalent
