"""The comparison of two lines by characters and by words."""

import random

import numpy as np
import pytest

from mouvance.align.character_diff import diff_characters
from mouvance.collation.word_pairs import align_words
from mouvance.kernels.chains import find_monotone_pairs


def test_monotone_pairs_reach_the_optimum_of_dynamic_programming():
    rng = np.random.default_rng(0)
    for _ in range(200):
        weights = rng.integers(-3, 4, rng.integers(0, 9, 2)).astype(float)
        table = np.zeros(np.add(weights.shape, 1))
        for (i, j), weight in np.ndenumerate(weights):
            table[i + 1, j + 1] = max(table[i, j] + weight, table[i, j + 1], table[i + 1, j])
        rows, columns = find_monotone_pairs(weights)
        assert weights[rows, columns].sum() == table[-1, -1]
        assert (np.diff(rows) > 0).all() and (np.diff(columns) > 0).all()


def test_diff_ignores_case_and_keeps_combining_marks_with_their_letter():
    segments_a, segments_b = diff_characters("Su\u0366n rose", "sun rose")
    assert segments_a == [("S", False), ("u\u0366", True), ("n rose", False)]
    assert segments_b == [("s", False), ("u", True), ("n rose", False)]


def test_diff_segments_concatenate_to_the_input_texts():
    rng = random.Random(0)
    for _ in range(300):
        texts = ["".join(rng.choices("abİß \u0301𐌰", k=rng.randint(0, 12))) for _ in range(2)]
        diff = diff_characters(*texts)
        assert ["".join(text for text, _ in segments) for segments in diff] == texts


def test_words_are_paired_in_order_and_transposed():
    alignment = align_words("The river ran heavy, alas", "heuy the ryuer ran")
    assert alignment.pairs == [(0, 1), (1, 2), (2, 3)]
    assert alignment.transposed == [(3, 0)]
    assert alignment.similarity.shape == (5, 4)


@pytest.mark.parametrize("line_b", ["", "…", "word"])
def test_line_without_words_has_no_pairs(line_b):
    assert align_words("?", line_b).pairs == []


def test_distant_short_words_are_not_transposed():
    a, b = "of ale the king drank deep all night", "the king drank deep all night of wine"
    assert align_words(a, b).transposed == []
    assert align_words("of ale he drank", "he drank of ale").transposed


def test_chapter_length_lines_are_compared_by_words_and_characters(generate_verses):
    a = " ".join(generate_verses(400)).split()
    b = [*a[:100], a[101], a[100], *a[102:1000], *a[1010:]]
    alignment = align_words(" ".join(a), " ".join(b))
    assert all(a[i] == b[j] for i, j in alignment.pairs + alignment.transposed)
    assert (len(alignment.pairs), len(alignment.transposed)) == (len(b) - 1, 1)
    segments, _ = diff_characters(" ".join(a), " ".join(b))
    assert 50 < sum(len(text) for text, is_different in segments if is_different) < 120
