"""Composing and validating the settings of a lemmatizer's training."""

import subprocess
import sys
from pathlib import Path

import pytest
import torch
from hydra import compose, initialize_config_module

import mouvance
from mouvance import MouvanceError
from mouvance.data.datasets.lemma_corpus import Splits
from mouvance.training.settings import TrainSettings, build_settings

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def use_temporary_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def compose_settings(*overrides):
    with initialize_config_module("mouvance.conf"):
        return build_settings(compose("train", list(overrides)), TrainSettings)


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("chunk=three", "chunk: Value 'three'"),
        ("chunk=0", "chunk must be from 1 to 5, got 0"),
        ("chunck=3", "'chunck'. There is no such setting"),
        ("model.hiden=3", "model.hiden"),
        ("model.hidden=3", "model.hidden must be even .*, got 3"),
        ("model=brrn", "brrn.*brnn"),
        ("model/encoder=gru", "gru.*bilstm transformer"),
        ("model.decoder.name=crf", "no decoder is registered as 'crf'.*hybrid, ctc, attention"),
        ("+model.encoder.heads=2", "the encoder 'bilstm' has no option heads"),
        ("model.optimiser.learning_rate=-1", "model.optimiser.learning_rate must be > 0, got -1"),
        ("model.optimiser.name=adam", "model.optimiser.name must be .*, got adam"),
        ("model.schedule.decay_fraction=2", "decay_fraction must be from 0 to 1, got 2"),
        ("model.schedule._target_=absent.Class", "model.schedule._target_ .*, got absent.Class"),
        ("+model.optimiser.options.momentum=0.9", "cannot build model.optimiser.name=muon"),
        ("model.tagger.layers=0", "model.tagger.layers must be >= 1, got 0"),
        ("model.reranker.hidden=0", "model.reranker.hidden must be >= 1, got 0"),
        ("data=agricola", "data.train is required"),
        ("data.train=absent.tsv", "absent.tsv: no such file"),
        ("data.train=Väinämöinen (2).txt", "\"data.train='Väinämöinen \\(2\\).txt'\""),
        ("data.train=a=b.tsv", "quote"),
        ("trainer.max_time=10", "DD:HH:MM:SS, got 10"),
        ("resume=true", "no run to resume"),
    ],
)
def test_invalid_setting_fails_with_one_line_and_writes_nothing(override, message):
    with pytest.raises(MouvanceError, match=message) as error:
        mouvance.train("data=tsv", override)
    assert "\n" not in str(error.value)
    assert not [path for path in Path().rglob("*") if path.is_file()]


def test_script_prints_only_the_error_line():
    command = [sys.executable, ROOT / "train.py", "chunk=three"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, len(result.stderr.splitlines())) == (1, 1)
    assert result.stderr.startswith("Error: chunk")


@pytest.mark.parametrize("name", [path.stem for path in (ROOT / "conf/data").glob("*.yaml")])
def test_every_dataset_has_valid_settings(name):
    required_overrides = ["data.inputs=[poems]"] if name == "poems" else []
    assert compose_settings(f"data={name}", *required_overrides).data


@pytest.mark.parametrize(
    ("overrides", "encoder", "decoder"),
    [
        ("model=brnn", "bilstm", "hybrid"),
        ("model=ctc", "bilstm", "ctc"),
        ("model=transformer", "transformer", "hybrid"),
        ("model.hybrid=false", "bilstm", "attention"),
        ("model=ctc model/encoder=transformer", "transformer", "ctc"),
        ("model=transformer model/decoder=attention", "transformer", "attention"),
        ("model.joined=true model.lexicon=false", "bilstm", "attention"),
        ("experiment=runosong", "bilstm", "ctc"),
        ("experiment=old_finnish", "bilstm", "hybrid"),
    ],
)
def test_groups_select_encoder_and_decoder(overrides, encoder, decoder):
    model = compose_settings(*overrides.split()).model
    assert (model.encoder["name"], model.decoder["name"]) == (encoder, decoder)


@pytest.mark.parametrize(
    ("overrides", "expected_class", "momentum"),
    [
        ("model/optimiser=adamw", torch.optim.AdamW, None),
        ("experiment=fine_tune", torch.optim.AdamW, None),
        ("experiment=fine_tune model/optimiser=sgd", torch.optim.SGD, 0),
        ("model.optimiser.name=adamw", torch.optim.AdamW, None),
        ("model/optimiser=sgd +model.optimiser.options.momentum=0.9", torch.optim.SGD, 0.9),
        ("model.optimiser.name=torch.optim.RMSprop", torch.optim.RMSprop, 0),
    ],
)
def test_settings_build_optimizer(overrides, expected_class, momentum):
    settings = compose_settings(*overrides.split()).model.apply_scale(Splits([], [], [])).optimiser
    optimizer = settings.build_optimizer(torch.nn.Linear(2, 2), "32-true")
    assert (type(optimizer), optimizer.defaults.get("momentum")) == (expected_class, momentum)


@pytest.mark.parametrize(
    ("name", "expected"), [("linear_decay", [1, 0.5, 0.01]), ("constant", [1, 1, 1])]
)
def test_schedule_follows_progress(name, expected):
    schedule = compose_settings(f"model/schedule={name}").model.schedule
    factors = [schedule.compute_factor(1, progress) for progress in (0.4, 0.7, 1.0)]
    assert factors == pytest.approx(expected)


def test_paper_experiment_has_published_hyperparameters():
    settings = compose_settings("experiment=paper", "data.train=books")
    model, optimiser = settings.model, settings.model.optimiser
    assert (model.embedding, model.hidden, model.batch_size, model.joined) == (500, 500, 64, True)
    assert (optimiser.name, optimiser.learning_rate, optimiser.warmup_steps) == ("sgd", 1, 0)
    assert (settings.trainer.max_steps, settings.seed) == (100_000, 3435)
    steps = (1, 49_999, 50_000, 59_999, 60_000)
    factors = [model.schedule.compute_factor(step, step / 100_000) for step in steps]
    assert factors == [1, 1, 0.5, 0.5, 0.25]
