"""The lemma evaluation: its metrics, its baselines, and the scoring of other programs' output."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

import mouvance
from mouvance import MouvanceError
from mouvance.data.formats.table_reading import read_table
from mouvance.eval.lemmas.accuracy import (
    Bootstrap,
    compute_calibration_error,
    compute_character_error_rate,
)
from mouvance.eval.lemmas.baselines import analyse_with_hfst


@pytest.fixture
def run_evaluation(tmp_path, monkeypatch):
    """Evaluate in a temporary working directory, by default with no model."""
    monkeypatch.chdir(tmp_path)
    defaults = ["logger=disabled", "task.models=null", "output_dir=out"]
    return lambda *overrides: mouvance.evaluate(*defaults, *overrides)


def write_conllu(path, *words):
    """Write one sentence. Each of `words` is "FORM LEMMA UPOS FEATS"."""
    with Path(path).open("w", encoding="utf-8") as file:
        for word_id, word in enumerate(words, 1):
            form, lemma, upos, features = word.split()
            print(word_id, form, lemma, upos, "_", features, *["_"] * 4, sep="\t", file=file)


def test_character_error_rate_is_relative_to_the_gold_length():
    assert compute_character_error_rate(["herra", "caikki"], ["herra", "kaikk"]) == 20


def test_bootstrap_interval_approximates_the_binomial_interval():
    correct_mask = np.random.default_rng(0).random(4000) < 0.8
    lower_bound, upper_bound = Bootstrap(correct_mask, seed=0).compute_interval()
    assert lower_bound < 100 * correct_mask.mean() < upper_bound
    binomial_width = 2 * 1.96 * 100 * (0.16 / 4000) ** 0.5
    assert upper_bound - lower_bound == pytest.approx(binomial_width, rel=0.2)


def test_paired_test_distinguishes_an_improvement_from_noise():
    draws = np.random.default_rng(0).random((3, 4000))
    baseline_mask, independent_mask = draws[0] < 0.8, draws[1] < 0.8
    improved_mask = baseline_mask | (draws[2] < 0.05)
    baseline, independent, improved = (
        Bootstrap(mask, seed=0) for mask in (baseline_mask, independent_mask, improved_mask)
    )
    assert baseline.compute_p_value(independent) > 0.05
    assert baseline.compute_p_value(baseline) == 1
    assert improved.compute_p_value(baseline) < 0.01


def test_calibration_error_is_the_difference_between_confidence_and_accuracy():
    correct_mask = np.array([True, False, True, True])
    assert compute_calibration_error([0.5, 0.5, 1, 1], correct_mask) == 0
    assert compute_calibration_error([1, 1, 1, 1], correct_mask) == 25


def test_baselines_are_scored_by_word_category_and_the_report_escapes_html(tmp_path):
    (tmp_path / "train.tsv").write_text("a\tx\na\tx\na\ty\nb\tz\n")
    (tmp_path / "test.tsv").write_text("a\ty\nb\tz\nc\tc\n<i>\t[b]\n")
    overrides = [f"data.{split}='{tmp_path}/{split}.tsv'" for split in ("train", "test")]
    overrides += [f"data.dev='{tmp_path}/test.tsv'", f"output_dir='{tmp_path}'", "task.models=null"]
    metrics = mouvance.evaluate("data=tsv", *overrides)
    scores = metrics["systems"]["most frequent lemma"]
    assert [scores[key] for key in ("accuracy", "seen", "unseen", "ambiguous")] == [50, 50, 50, 0]
    assert metrics["systems"]["identity"]["accuracy"] == 25
    assert json.loads((tmp_path / "metrics.json").read_text()) == metrics
    html = (tmp_path / "report.html").read_text()
    assert "&lt;i&gt;" in html and "<i>" not in html and "data:image/png" in html
    assert list(tmp_path.glob("wandb/offline-*/files/media/table/*"))


def test_models_are_evaluated_on_their_training_corpus_by_default(train_tiny_model, tmp_path):
    override = f"task.models=['{train_tiny_model('brnn')}','{train_tiny_model('ctc')}']"
    metrics = mouvance.evaluate(override, f"output_dir='{tmp_path}'", "logger=disabled")
    accuracies = [scores["accuracy"] for scores in metrics["systems"].values()]
    assert (metrics["split"], len(accuracies), len(metrics["paired_tests"])) == ("test", 4, 6)
    assert min(accuracies[:2]) > 95 > max(accuracies[2:])


def test_omorfi_and_the_papers_model_match_their_reference_scores(real_data, run_evaluation):
    metrics = run_evaluation("data=old_finnish", "data.dev_documents=[]", "task.omorfi=true")
    assert metrics["words"]["all"] == 3505
    assert metrics["systems"]["Omorfi"]["accuracy"] == pytest.approx(42.5, abs=0.05)
    assert metrics["systems"]["the paper's model"]["accuracy"] == pytest.approx(89.4, abs=0.05)


@pytest.mark.skipif(not shutil.which("hfst-lexc"), reason="requires HFST's tools")
def test_hfst_baseline_extracts_lemmas_from_omorfi_and_giella_analyses(tmp_path):
    (tmp_path / "a.lexc").write_text(
        "LEXICON Root\n%[WORD_ID=tuli%]%[UPOS=NOUN%]:tuli # ;\n%[WORD_ID=tulla_1%]:tuli # ;\n"
        "maa+N%#kunta+N+Sg:maacunda # ;\n"
    )
    build_command = "hfst-lexc -q a.lexc | hfst-invert | hfst-fst2fst -O -o a.hfstol"
    subprocess.run(build_command, shell=True, cwd=tmp_path, check=True)
    candidates = analyse_with_hfst(["Tuli", "maacunda", "xyz"], tmp_path / "a.hfstol")
    assert {form: sorted(lemmas) for form, lemmas in candidates.items()} == {
        "Tuli": ["tuli", "tulla"],
        "maacunda": ["maakunta"],
        "xyz": [],
    }
    with pytest.raises(MouvanceError, match=r"a\.lexc"):
        analyse_with_hfst(["tuli"], tmp_path / "a.lexc")


def test_external_predictions_are_scored_by_ud_rules(run_evaluation):
    gold = ["Deo Deus PROPN Case=Dat|Own=A", "x _ X _", "=a =a SYM _", "est sum AUX Mood=Ind"]
    write_conllu("gold.conllu", *gold)
    write_conllu("it.conllu", "Deo deus PROPN Case=Dat", "x y X _", "=a =a X _", "est sum X _")
    overrides = ["data=ud", "data.test=gold.conllu"]
    metrics = run_evaluation(*overrides, "task.predictions=it.conllu")
    scores = metrics["systems"]["it"]
    assert [scores[key] for key in ("accuracy", "pos", "msd")] == [75, 50, 75]
    assert metrics["paired_tests"][0]["difference"] == 25
    rows = [row for _, row in read_table("out/predictions/it.tsv", ["form"])]
    assert [(row["gold_lemma"], row["right"]) for row in rows[::3]] == [("Deus", "0"), ("sum", "1")]

    reloaded_metrics = run_evaluation(*overrides, "task.predictions={again:out/predictions/it.tsv}")
    assert reloaded_metrics["systems"]["again"] == scores
    with pytest.raises(MouvanceError, match="one of the inputs"):
        run_evaluation(*overrides, "task.predictions=[out/predictions/it.tsv]")


def test_missing_tokens_are_incorrect_and_too_many_are_rejected(run_evaluation, capsys):
    lines = [f"w{index}\tw\n" for index in range(20)]
    Path("gold.tsv").write_text("".join(lines))
    Path("split.tsv").write_text("".join(["w\tw\n", "0\tw\n", *lines[1:]]))
    Path("half.tsv").write_text("".join(lines[:10]))
    overrides = ["data=tsv", "data.test=gold.tsv"]
    metrics = run_evaluation(*overrides, "task.predictions=split.tsv")
    assert metrics["systems"]["split"]["accuracy"] == 95
    assert "lacks 1 of" in capsys.readouterr().err
    with pytest.raises(MouvanceError, match=r"half\.tsv lacks 10 .* w10"):
        run_evaluation(*overrides, "task.predictions=half.tsv")


def test_test_sets_are_scored_separately_without_unannotated_tokens(run_evaluation):
    Path("prose.tsv").write_text("a\ta\nb\t\n")
    Path("verse.tsv").write_text("a\ta\nb\tc\n")
    metrics = run_evaluation(
        "data=tsv", "data.test='*.tsv'", "+data.test_sets={p:[prose],v:['v*']}"
    )
    accuracies = {
        name: comparison["systems"]["identity"]["accuracy"]
        for name, comparison in metrics["test_sets"].items()
    }
    assert (metrics["words"]["all"], accuracies) == (3, {"p": 100, "v": 50})


def test_normalization_scoring_ignores_case_and_punctuation(run_evaluation):
    Path("a.txt").write_text("An\tan\n/\t,\nvnd\tund\n")
    metrics = run_evaluation("data=ridges", "data.train=null", "data.dev=null", "data.test=a.txt")
    assert (metrics["words"]["all"], metrics["systems"]["identity"]["accuracy"]) == (2, 50)
    assert "Normalization accuracy" in Path("out/report.html").read_text()


@pytest.mark.parametrize(
    ("override", "expected_message"),
    [
        ("task.models=[a.tsv]", r"a\.tsv is a file"),
        ("task.network_alone=true", "network_alone has no effect"),
        ("data.words=a.tsv", "words=a.tsv has no effect"),
    ],
)
def test_override_without_effect_is_rejected(run_evaluation, override, expected_message):
    Path("a.tsv").write_text("a\tb\n")
    with pytest.raises(MouvanceError, match=expected_message):
        run_evaluation("data=tsv", "data.test=a.tsv", override)


def test_evalatin_has_three_test_sets(real_data, run_evaluation):
    metrics = run_evaluation("data=evalatin", "data.train=null", "data.dev_documents=[]")
    word_counts = [comparison["words"]["all"] for comparison in metrics["test_sets"].values()]
    assert word_counts == [56_927, 13_290, 11_556]
