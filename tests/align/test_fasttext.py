"""fastText word vectors: training, n-gram hashing, and models that release 0.2.0 stored."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import fasttext
import numpy as np
import pytest

from mouvance.models.fasttext import MAX_N, MIN_N, WordVectors, hash_ngrams

# Written by release 0.2.0, which trained with gensim. The JSON file has the vectors that it gave.
STORED_MODEL = Path(__file__).with_name("fasttext_format_2")
EXPECTED_VECTORS = json.loads(STORED_MODEL.with_suffix(".json").read_text("utf-8"))


def test_stored_model_gives_the_same_vectors_for_seen_and_unseen_words(monkeypatch):
    monkeypatch.setitem(sys.modules, "fasttext", None)  # Only training needs the library.
    vectors = WordVectors.load(STORED_MODEL).encode(list(EXPECTED_VECTORS))
    np.testing.assert_allclose(vectors, list(EXPECTED_VECTORS.values()), atol=1e-6)


def test_hash_ngrams_matches_the_library(tmp_path):
    (tmp_path / "corpus.txt").write_text("word\n")
    options = {"dim": 2, "minCount": 1, "minn": MIN_N, "maxn": MAX_N, "thread": 1, "verbose": 0}
    model = fasttext.train_unsupervised(str(tmp_path / "corpus.txt"), bucket=9973, **options)
    for word in EXPECTED_VECTORS:
        assert hash_ngrams(word, 9973) == (model.get_subwords(word)[1] - len(model.words)).tolist()


def test_vocabulary_holds_the_corpus_words_and_their_counts(make_poem):
    vectors = WordVectors.train(
        [make_poem(["The grey héron", "the </s> __label__x"])], dim=4, epochs=1
    )
    counts = dict(zip(vectors.words, vectors.counts.tolist(), strict=True))
    assert counts == {"the": 2, "grey": 1, "heron": 1, "s": 1, "label": 1, "x": 1}
    assert vectors.vectors.shape == (6, 4)


def test_unseen_word_is_nearest_to_the_word_that_shares_its_ngrams(make_poem, generate_verses):
    vectors = WordVectors.train([make_poem([*generate_verses(50), "ferryman"])], epochs=1)
    similarities = vectors.encode(vectors.words) @ vectors.encode(["ferrymans"])[0]
    assert vectors.words[similarities.argmax()] == "ferryman"


def test_seed_determines_the_vectors(make_poem, generate_verses):
    poems = [make_poem(generate_verses(50)), make_poem(generate_verses(50, seed=1))]
    baseline, reordered, reseeded = (
        WordVectors.train(corpus, dim=8, seed=seed, epochs=20).encode(["stan", "ri"])
        for corpus, seed in ((poems, 0), (poems[::-1], 0), (poems, 1))
    )
    assert np.array_equal(baseline, reordered)
    assert not np.array_equal(baseline, reseeded)


def test_library_error_reaches_the_caller(make_poem, monkeypatch):
    def raise_error(*arguments, **options):
        raise RuntimeError("Encountered NaN.")

    monkeypatch.setattr(fasttext, "train_unsupervised", raise_error)
    with pytest.raises(RuntimeError, match="NaN"):
        WordVectors.train([make_poem(["word"])])


def test_sigint_interrupts_training():
    program = """
import os, signal, threading
from mouvance.data.documents import Line, Poem
from mouvance.models.fasttext import WordVectors

signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Timer(3, os.kill, (os.getpid(), signal.SIGINT)).start()
WordVectors.train([Poem("a", [Line(1, "the grey heron " * 100)])], epochs=10**9)
"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=120)
    assert result.returncode == -signal.SIGINT
