"""Alignment of exchanged words, repeated passages and fully repetitive texts."""

from pathlib import Path

import numpy as np
import pytest

from mouvance.collation.aligner import collate
from mouvance.collation.apparatus.tables import word_table
from mouvance.eval.collation.gold import read_tradition

INPUTS = Path(__file__).parents[1] / "inputs/collating"


def test_words_exchanged_around_common_words_share_rows():
    table = word_table(collate([INPUTS / "swap"]))
    differing_rows = [pair for pair in zip(table["A"], table["B"], strict=True) if len({*pair}) > 1]
    assert differing_rows == [("truth", "piety"), ("piety", "truth")]


def test_one_word_repeated_10000_times_is_fully_paired():
    collation = collate({"A": "la " * 10_000, "B": "la " * 10_000})
    assert np.array_equal(collation.table, np.arange(10_000).repeat(2).reshape(-1, 2))


@pytest.mark.parametrize("copy_count", [1, 3])
def test_long_dittography_is_an_addition_after_the_first_occurrence(copy_count):
    start, end = "so I find not an", "the pardon of my judges"
    phrase = "excuse for my life but exactly the opposite of an"
    repeated_text = f"{start} {phrase} {phrase} excuse {end}"
    copies = {f"B{index}": f"{start} {phrase} excuse {end}" for index in range(copy_count)}
    collation = collate({"A": repeated_text} | copies)
    assert np.flatnonzero(collation.table[:, 1] < 0).tolist() == list(range(16, 26))


def test_dittography_in_besoin_follows_the_repeated_words(real_data):
    tradition = read_tradition(real_data / "prose/besoin", "utf-8")
    assert tradition.score_table(collate(tradition.witnesses).table).f >= 0.9738
