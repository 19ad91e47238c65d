"""Neighbours and explanations show Greek as it is spelled, not as its case-folded key."""

from pathlib import Path

import pytest

from mouvance import explain, find_neighbours

VERSE = (Path(__file__).parents[1] / "inputs" / "editions" / "greek.txt").read_text("utf-8").strip()


@pytest.mark.parametrize("against", [None, [f"{VERSE} ὁ"]])
def test_neighbours_keep_final_sigma_and_iota_subscript(against):
    [pair] = find_neighbours([VERSE] if against else [VERSE, f"{VERSE} ὁ"], against)
    assert (pair.text_1, pair.text_2) == ("ὁ λόγος τῷ θεῷ", "ὁ λόγος τῷ θεῷ ὁ")


def test_explanations_keep_final_sigma_and_iota_subscript():
    matches = explain(VERSE, VERSE, "rules").first
    assert (
        [match.word for match in matches] == [match.partner for match in matches] == VERSE.split()
    )
