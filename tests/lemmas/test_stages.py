"""The network, the tagger and the reranker each train as a Lightning module."""

import csv
import signal
from pathlib import Path

import pytest
import torch

import mouvance
from mouvance import Lemmatizer, MouvanceError
from mouvance.data.sentences import Sentence
from mouvance.training.lemmatizer.reranker_module import RerankerModule
from mouvance.training.lemmatizer.tagger_module import TaggerModule
from mouvance.training.lemmatizer.text import select_dev_sentences

STAGES = ("", "tagger", "reranker")


@pytest.fixture
def overrides(tiny_overrides, tiny_tagger_overrides, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    limits = ["trainer.max_epochs=2", "logger=disabled", "output_dir=run"]
    return [*tiny_overrides, *tiny_tagger_overrides, *limits]


def read_step_counts():
    return [
        torch.load(Path("run/checkpoints", stage, "last.ckpt"))["global_step"] for stage in STAGES
    ]


def read_logged_steps(stage, version):
    path = Path("run/logs", stage, f"version_{version}/metrics.csv")
    rows = csv.DictReader(path.read_text().splitlines()) if path.exists() else []
    return sorted({int(row["step"]) + 1 for row in rows})


@pytest.mark.parametrize(
    ("stage", "metric", "min_accuracy"),
    [
        ("", "dev_accuracy", 0.85),  # Greedy CTC decoding, without the lexicon or the rescorer.
        ("tagger", "tagger_dev_accuracy", 0.9),
        ("reranker", "reranker_dev_accuracy", 0.9),
    ],
)
def test_each_stage_has_checkpoints_and_validation_curve(
    train_tiny_model, stage, metric, min_accuracy
):
    run_directory = train_tiny_model("brnn").parent
    checkpoints = (run_directory / "checkpoints" / stage).glob("*.ckpt")
    assert {path.name for path in checkpoints} == {"best.ckpt", "last.ckpt"}
    lines = (run_directory / "logs" / stage / "version_0/metrics.csv").read_text().splitlines()
    curve = [float(row[metric]) for row in csv.DictReader(lines) if row[metric]]
    assert len(curve) >= 4 and curve[-1] > min_accuracy


@pytest.mark.parametrize(
    ("module_class", "interrupted_step", "expected_steps"),
    [(TaggerModule, 30, [[], [50], [20, 40, 60, 80]]), (RerankerModule, 50, [[], [], [60, 80]])],
)
def test_interrupted_stage_resumes_without_repeating_earlier_stages(
    overrides, module_class, interrupted_step, expected_steps
):
    def interrupt_training(module, *_):
        if module.global_step == interrupted_step:
            signal.raise_signal(signal.SIGTERM)

    with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit, match="143"):
        patch.setattr(module_class, "on_train_batch_start", interrupt_training)
        mouvance.train(*overrides)
    for path in Path("run/logs").rglob("version_0"):
        path.rename(path.with_name("interrupted"))
    model_directory = mouvance.train("resume=true", "output_dir=run")
    assert [read_logged_steps(stage, 0) for stage in STAGES] == expected_steps
    assert Lemmatizer.load(model_directory).lemmatize([["se", "on"]]) == [["se", "olla"]]


def test_resuming_with_more_epochs_continues_tagger_and_restarts_reranker(overrides):
    mouvance.train(*overrides)
    mouvance.train("resume=true", "trainer.max_epochs=3", "output_dir=run")
    assert read_logged_steps("tagger", 1) == [75]
    assert read_logged_steps("reranker", 1) == [20, 40, 60, 80]


def test_two_processes_share_every_stage_and_write_one_model(overrides, cli):
    overrides += ["trainer.max_epochs=6", "model.tagger.passes=10"]
    cli("train", *overrides, "trainer.devices=2", "trainer.accelerator=cpu")
    assert read_step_counts() == [96, 144, 80]  # One process takes 192, 288 and 80 steps.
    sentences = [["se", "on"], ["lica", "ja", "on"]]
    assert Lemmatizer.load("run").lemmatize(sentences) == [["se", "olla"], ["lika", "ja", "On"]]


def test_reranker_settings_are_applied(overrides):
    mouvance.train(*overrides, "model.reranker.hidden=5", "model.reranker.steps=7")
    assert read_step_counts()[2] == 7
    assert Lemmatizer.load("run").reranker.mlp.bias.shape == (5,)


def test_diverging_tagger_is_named(overrides):
    with pytest.raises(MouvanceError, match="the tagger diverged"):
        mouvance.train(*overrides, "model.tagger.learning_rate=1e30")
    assert not Path("run/model").exists()


def test_unannotated_development_sentences_are_not_used_for_validation():
    unannotated, annotated = (Sentence.from_pairs([("on", lemma)] * 3) for lemma in ("", "olla"))
    sentences = select_dev_sentences([unannotated, annotated, annotated], max_token_count=4)
    assert [sentence.lemmas for sentence in sentences] == [("olla",) * 3, ("olla",)]
