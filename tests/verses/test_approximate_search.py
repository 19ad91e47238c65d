"""Tests of the approximate searches: by MinHash sketches, and by posting lists."""

import random

import numpy as np
from scipy.sparse import random_array

from mouvance.kernels.packed import pack_texts
from mouvance.kernels.search.postings import compute_row_products, find_similar_rows
from mouvance.kernels.search.sketches import (
    SketchSearchSettings,
    compute_sketch_similarities,
    find_candidate_pairs,
    sketch_lines,
)


def test_sketch_search_finds_copies_within_its_limits_at_any_batch_size(monkeypatch):
    rng = random.Random(0)
    lines = ["".join(rng.choices("aeiklmnostuv", k=24)) for _ in range(3000)]
    copies = [f"{line[:9]}x{line[10:]}" for line in lines]
    sketches = sketch_lines(pack_texts(lines + copies), min_n=2, max_n=3)
    settings = SketchSearchSettings(k=2, min_similarity=0.1, round_count=20)
    pairs = find_candidate_pairs(sketches, settings)
    assert np.sum(pairs.second - pairs.first == 3000) > 2990
    assert pairs.size <= 2 * 6000
    assert compute_sketch_similarities(sketches, pairs).min() >= 0.1
    monkeypatch.setattr("mouvance.kernels.search.sketches._BATCH_SIZE", 700)
    np.testing.assert_array_equal(find_candidate_pairs(sketches, settings), pairs)


def test_posting_search_finds_the_rows_with_the_highest_dot_products():
    matrix = random_array((300, 200), density=0.05, format="csr", dtype="f4", rng=0)
    expected_products = (matrix @ matrix.T).toarray() * (1 - np.eye(300))
    pairs = find_similar_rows(matrix, 10, max_postings=10_000)
    products = compute_row_products(matrix, pairs)
    np.testing.assert_allclose(products, expected_products[pairs.first, pairs.second], rtol=1e-5)
    sorted_products = np.sort(expected_products, axis=1)
    min_products = sorted_products[:, -10] - sorted_products[:, -1] / 200
    assert np.bincount(pairs.first).tolist() == [10] * 300
    assert (products >= min_products[pairs.first]).all()
