"""Moved passages and transpositions keep their witness's words, order and verses."""

from dataclasses import replace

import numpy as np
import pytest

from mouvance.collation.aligner import collate
from mouvance.collation.apparatus.variation_units import find_places
from mouvance.collation.word_order import analyze_word_order


@pytest.mark.parametrize(
    ("rows", "transpositions", "moved_rows"),
    [
        ([0, 3, 1, 2, 4], [range(1, 4)], []),
        ([2, 1, 0], [range(3)], []),
        ([*range(1, 10), 0], [], [range(1)]),
        ([*range(4, 14), 2, 3, *range(14, 24), 0, 1], [], [range(2), range(2, 4)]),
    ],
)
def test_disorder_is_classified(rows, transpositions, moved_rows):
    word_order = analyze_word_order(np.array(rows))
    assert (word_order.transpositions, word_order.find_moved_rows()) == (transpositions, moved_rows)


def test_every_reading_is_a_run_of_its_witness_after_random_swaps(generate_rare_words):
    words, rng = generate_rare_words(120), np.random.default_rng(0)
    collation = collate(dict.fromkeys("ABC", " ".join(words)))
    for _ in range(20):
        table = collation.table.copy()
        for witness in rng.integers(3, size=8):
            rows = rng.integers(100) + np.array([0, rng.integers(1, 20)])
            table[rows, witness] = table[rows[::-1], witness]
        swapped = replace(collation, table=table)
        for unit in find_places(swapped):
            runs = [run for reading in unit.readings for run in reading.text.split(" … ")]
            assert all(run in " ".join(words) for run in runs)
        assert not swapped.restore_moved_passages().moved_mask.any()


def test_moved_passages_of_catoen_are_whole_verses(real_data):
    paths = (real_data / "witnesses/catoen").glob("*.txt")
    collation = collate(sorted(path for path in paths if path.stem != "SOURCE"))
    passages = [unit for unit in find_places(collation) if unit.kind == "moved"]
    assert len(passages) > 50
    for unit in passages:
        witness = unit.readings[1].witnesses[0]
        words, column = collation.words[witness], collation.table[unit.rows, witness]
        first, last = column[column >= 0].min(), column.max()
        assert last - first + 1 == np.count_nonzero(column >= 0)
        assert "\n" in words[first - 1].trailing_space and "\n" in words[last].trailing_space
