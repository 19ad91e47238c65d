"""Hyperparameter search with Hydra's Optuna sweeper."""

import json
import sys

import pytest
from hydra import compose, initialize_config_module
from hydra.errors import MissingConfigException
from omegaconf import OmegaConf

import mouvance
from mouvance import MouvanceError
from mouvance.training.jobs import convert_hydra_errors
from mouvance.training.records import read_dev_score


def test_search_maximizes_the_development_score_after_a_failed_trial(cli, tiny_overrides, tmp_path):
    (tmp_path / "unreadable.tsv").write_bytes(b"\xff\0")
    result = cli(
        *("train", "-m", "hydra/sweeper=optuna", "hydra/sweeper/sampler=grid", *tiny_overrides),
        *("data.test=unreadable.tsv", "model.lexicon=false", "trainer.max_steps=choice(60,1,0)"),
        *("logger=disabled", "output_dir=out"),
    )
    assert "trainer.max_steps must be" in result.stdout + result.stderr
    records = list(tmp_path.glob("out/*/run.json"))
    assert [json.loads(path.read_text())["is_trial"] for path in records] == [True, True]
    scores = [read_dev_score(path.parent) for path in records]
    best = OmegaConf.load(tmp_path / "out/optimization_results.yaml")
    assert best.best_params == {"trainer.max_steps": 60}
    assert best.best_value == max(scores) > min(scores)


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        (["train", "chunk=choice(0,9)", "hydra.sweeper.n_trials=2"], "every trial failed"),
        (["train", "chunk=choice(0,9)", "hydra/sweeper/sampler=grid"], "the last one failed"),
        (["suite", "search=network"], "tuning requires task.split=dev, got test"),
    ],
)
def test_search_without_a_score_fails_with_a_message(cli, arguments, expected_message):
    assert expected_message in cli(*arguments, "hydra/sweeper=optuna", "-m", fails=True).stderr


def test_search_space_has_only_existing_settings():
    with initialize_config_module("mouvance.conf"):
        config = compose("train", ["search=lemmatizer"], return_hydra_config=True)
    keys = list(config.hydra.sweeper.params)
    assert {"model.dropout", "model.tagger.dropout"} <= set(keys)
    assert all(OmegaConf.select(config, key, default="missing") != "missing" for key in keys)


def test_search_outside_a_sweep_is_rejected():
    with pytest.raises(MouvanceError, match="search=network has no effect without -m"):
        mouvance.train("search=network")


def test_missing_sweeper_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "optuna", None)
    with pytest.raises(MouvanceError, match="`tuning` extra"), convert_hydra_errors():
        raise MissingConfigException("In 'hydra/config': Could not find 'hydra/sweeper/optuna'")
