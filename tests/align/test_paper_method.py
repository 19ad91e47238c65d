"""The alignment method of the paper, which uses word vectors."""

import sys
from types import SimpleNamespace

import numpy as np
import pytest

from mouvance.align.lines.published import paper
from mouvance.align.lines.published.paper import (
    apply_thresholds,
    compute_sentence_vectors,
    compute_word_movers_distance,
)
from mouvance.align.methods import PaperSettings
from mouvance.align.pairwise import align_pair
from mouvance.collation.word_pairs import align_words
from mouvance.errors import MouvanceError
from mouvance.models.fasttext import WordVectors
from mouvance.models.store.card import Card
from mouvance.training.jobs import train


def test_threshold_follows_equations_2_to_5():
    # avgNN = 0.7 and avgD = 0.2, so t = 0.9 - curD.
    similarities = [[0.9, 0.8, 0.2], [0.7, 0.3, 0.3], [0.5, 0.4, 0.3]]
    expected = [[True, True, False], [True, False, False], [False, False, False]]
    assert apply_thresholds(similarities, PaperSettings(alpha=1, beta=1)) == expected
    assert apply_thresholds([[1.0, 1.0], [1.0, 0.0]], PaperSettings(1, 1))[0] == [True, True]


@pytest.mark.usefixtures("require_pot")
def test_word_movers_distance_transports_only_the_differing_word():
    x, y, z = np.eye(3, dtype=np.float32)
    distance, plan = compute_word_movers_distance(np.array([x, y]), np.array([z, x]))
    assert distance == pytest.approx(2**0.5 / 2)
    assert plan.tolist() == [[0, 0.5], [0.5, 0]]


def test_sentence_vectors_concatenate_mean_minimum_maximum_and_usif():
    embeddings = np.array([[1, 0], [0, 1]], np.float32)
    (sentence_vector,) = compute_sentence_vectors([[0, 1]], embeddings, np.ones(2))
    mean, minimum, maximum, usif = sentence_vector.reshape(4, 2)
    assert np.allclose(2 * mean, maximum)
    assert not minimum.any()
    # With one sentence, removing the common component leaves nothing.
    assert np.allclose(usif, 0, atol=1e-6)


@pytest.mark.usefixtures("require_pot")
def test_saved_vectors_link_identical_lines_in_any_order(make_poem, generate_verses, tmp_path):
    texts = generate_verses(400)  # Enough lines for FAISS to use Voronoi cells.
    a, b = make_poem([*texts, "?"], "a"), make_poem([*texts[::-1], "?"], "b")
    WordVectors.train([a], dim=20, epochs=2).save(tmp_path / "v", Card("test", "MIT", ""))
    vectors = WordVectors.load(tmp_path / "v")
    links = align_pair(a, b, PaperSettings(neighbours=3), vectors=vectors).links
    expected = {(pos, 401 - pos) for pos in range(1, 401)}
    assert {(link.a, link.b) for link in links if link.score == 1} == expected
    assert all(link.a != 401 for link in links)
    word_alignment = align_words(texts[0], "unseen wörds", vectors)
    assert np.allclose(word_alignment.transport.sum(0), 0.5)
    assert word_alignment.similarity.shape[1] == 2


@pytest.mark.usefixtures("require_pot")
def test_links_do_not_depend_on_witness_order(make_poem, generate_verses):
    a, b = make_poem(generate_verses(8), "a"), make_poem(generate_verses(10)[3:], "b")
    assert align_pair(a, b, "paper").links == align_pair(b, a, "paper").swap_sides().links != []
    assert align_pair(make_poem(["a"]), make_poem(["a"]), "paper").links == [(1, 1, 1.0, "similar")]


def test_missing_pot_on_python_3_15_is_reported_before_training(make_poem, monkeypatch):
    monkeypatch.setattr(paper, "sys", SimpleNamespace(version_info=(3, 15, 1)))
    monkeypatch.setitem(sys.modules, "ot", None)
    monkeypatch.delattr(WordVectors, "train")
    paper._import_pot.cache_clear()
    with pytest.raises(MouvanceError, match=r"no wheel for Python 3\.15: use Python 3\.14"):
        align_pair(make_poem(["a"]), make_poem(["b"]), "paper")


def test_hydra_job_trains_loadable_vectors(ferry_links, tmp_path):
    inputs = f"data.inputs=['{tmp_path}/new.txt']"
    model_directory = train(
        "model=fasttext", inputs, "logger=disabled", f"output_dir={tmp_path}/run"
    )
    vectors = WordVectors.load(model_directory)
    assert "ferryman" in vectors.words and vectors.vectors.shape[1] == 100
