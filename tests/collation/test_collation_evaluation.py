"""Scoring of collations, and the score floors on real traditions."""

import numpy as np
import pytest

from mouvance.collation.aligner import collate
from mouvance.errors import MouvanceError
from mouvance.eval.collation.gold import Tradition, read_tradition
from mouvance.eval.collation.perturbation import perturb_tradition
from mouvance.training.jobs import evaluate


def test_words_are_scored_by_pairs_and_units_by_overlap():
    cells = {"A": [(0, "a b c"), (1, "d")], "B": [(0, "a b c e f g"), (1, "d")]}
    table = np.array([[0, 0], [1, -1], [2, -1], [3, 1], *([-1, index] for index in range(2, 7))])
    word_scores = Tradition.from_cells("", cells, is_word_level=True).score_table(table)
    unit_scores = Tradition.from_cells("", cells, is_word_level=False).score_table(table)
    assert word_scores[:2] == (1 / 2, 1 / 19)
    assert unit_scores[:2] == (1 / 2, 1 / 2)


def test_default_method_aligns_moves_and_baseline_does_not(tmp_path, monkeypatch, generate_verses):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tale/gold").mkdir(parents=True)
    rows = "".join(
        f"{verse},{verse.replace('k', 'ch')},{verse}\n" for verse in generate_verses(200)
    )
    (tmp_path / "tale/gold/units.csv").write_text(f"A,B,C\n{rows}")
    overrides = ("task=collation", "task.folder=tale", "logger=disabled", "output_dir=out")
    default_metrics, baseline_metrics = evaluate(*overrides).values()
    assert default_metrics["edited"]["f1"] == baseline_metrics["edited"]["f1"] == 1
    assert default_metrics["moved"]["f1"] > 0.99 > 0.9 > baseline_metrics["moved"]["f1"]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("A\nalone\n", "two or more witnesses"),
        ("A,A\none,one\n", "more than one column named 'A'"),
        ("A,B\none,one,one\n", "row 2 has 3 cells"),
    ],
)
def test_malformed_gold_table_is_rejected(tmp_path, table, message):
    (tmp_path / "gold").mkdir()
    (tmp_path / "gold/units.csv").write_text(table)
    with pytest.raises(MouvanceError, match=message):
        read_tradition(tmp_path, "utf-8")


@pytest.mark.parametrize(
    ("directory", "is_perturbed", "min_f1"),
    [
        ("prose/sapientia", False, 0.977),
        ("prose/lancelot-ii-48", False, 0.971),
        ("prose/lancelot-iv-75-1", True, 0.95),
        ("witnesses/catoen", False, 0.91),
    ],
)
def test_f1_reaches_floor_on_real_traditions(real_data, directory, is_perturbed, min_f1):
    tradition = read_tradition(real_data / directory, "utf-8")
    tradition = perturb_tradition(tradition) if is_perturbed else tradition
    assert tradition.score_table(collate(tradition.witnesses).table).f >= min_f1
