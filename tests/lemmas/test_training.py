from pathlib import Path

import pytest
import torch

import mouvance
from mouvance import Lemmatizer, MouvanceError


@pytest.fixture(autouse=True)
def use_temporary_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def fast_overrides(tiny_overrides):
    return [
        *tiny_overrides,
        "model=ctc",
        "chunk=1",
        "trainer.max_epochs=1",
        "model.tagger.passes=0",
    ]


def read_weights(directory):
    return (Path(directory) / "model.safetensors").read_bytes()


def test_paper_experiment_trains_on_vrt_and_holds_out_two_books():
    Path("books").mkdir()
    for book in ("messu", "rucouskiria", "piina", "veisut"):
        sentence = f"<sentence>\n{book}n\t_\tN\t{book}\t\nia\t_\tC\tja\t\n</sentence>\n"
        Path(f"books/agricola_{book}.vrt").write_text(sentence * 10)
    small_overrides = [
        "model.hidden=8",
        "model.embedding=8",
        "trainer.max_steps=3",
        "logger=disabled",
    ]
    mouvance.train("experiment=paper", "data.train=books", *small_overrides)
    metrics = mouvance.evaluate("logger=disabled")
    assert (metrics["words"]["all"], metrics["words"]["unseen"]) == (40, 20)


def test_seed_zero_is_reproducible_and_earlier_runs_are_archived(fast_overrides):
    first, repeated, reseeded = (
        read_weights(
            mouvance.train(*fast_overrides, f"seed={seed}", "logger=disabled", "output_dir=run")
        )
        for seed in (0, 0, 1)
    )
    assert first == repeated != reseeded
    assert [read_weights(directory) for directory in Path("run").glob("earlier-*/model")] == [
        first,
        first,
    ]


def test_run_writes_logs_and_resumes_offline_with_recorded_settings(fast_overrides):
    run = Path("ä run=1")
    mouvance.train(*fast_overrides, "logger.tags=[a,b]", f"output_dir='{run}'")
    assert {"curves.png", "logs", "model"} <= {path.name for path in run.iterdir()}
    assert "model=ctc" in (run / "model/README.md").read_text()
    mouvance.train("resume=true", "trainer.max_epochs=2", f"output_dir='{run}'")
    checkpoint = torch.load(run / "checkpoints/last.ckpt", weights_only=True)
    assert (checkpoint["epoch"], checkpoint["global_step"] > 60) == (1, True)
    assert Lemmatizer.load(run).transducer.architecture.hidden == 48
    tracker_names = [path.name for path in run.glob("wandb/*run-*")]
    assert all(name.startswith("offline-") for name in tracker_names)
    assert len({name.split("-")[3] for name in tracker_names}) == 1  # offline-run-TIME-ID
    assert not [path for path in run.rglob("*") if set(path.name) & set("= ")]


@pytest.mark.parametrize("launcher", ["basic", "submitit_local"])
def test_sweep_creates_one_tracked_run_per_value(fast_overrides, cli, launcher):
    overrides = [override for override in fast_overrides if override != "chunk=1"]
    cli("train", "-m", *overrides, "chunk=1,3", f"hydra/launcher={launcher}", "output_dir=sweep")
    assert len({run.name.rpartition("-")[2] for run in Path().glob("sweep/*/wandb/offline-*")}) == 2
    metrics = mouvance.evaluate("output_dir=sweep", "logger=disabled")
    assert list(metrics["systems"])[:2] == ["ctc, chunk 1", "ctc, chunk 3"]


def test_ddp_halves_step_count_and_tracks_one_run(fast_overrides, cli):
    cli("train", *fast_overrides, "trainer.devices=2", "trainer.accelerator=cpu")
    (run,) = Path("outputs/train").iterdir()
    assert 16 <= torch.load(run / "checkpoints/last.ckpt", weights_only=True)["global_step"] < 32
    assert len(list(run.glob("wandb/offline-*"))) == 1
    assert Lemmatizer.load(run).lemmatize([["se", "on"]]) == [["se", "olla"]]


def test_early_stopping_keeps_best_epoch_and_holds_on_resuming(fast_overrides):
    frozen_overrides = [
        "model.optimiser.learning_rate=1e-30",
        "trainer.max_epochs=9",
        "trainer.patience=1",
    ]
    mouvance.train(*fast_overrides, *frozen_overrides, "logger=disabled", "output_dir=run")
    best, last = (torch.load(f"run/checkpoints/{name}.ckpt") for name in ("best", "last"))
    assert (best["epoch"], last["epoch"]) == (0, 1)
    for patience in (1, 3):
        mouvance.train("resume=true", f"trainer.patience={patience}", "output_dir=run")
        assert torch.load("run/checkpoints/last.ckpt")["epoch"] == patience


@pytest.mark.parametrize("limit", ["trainer.max_steps=2", "trainer.max_time=00:00:00:01"])
def test_default_data_is_announced_and_example_sentence_is_logged(capsys, monkeypatch, limit):
    monkeypatch.setenv("MOUVANCE_DATA", "nowhere")
    mouvance.train("model.hidden=16", limit, "logger=disabled")
    messages = capsys.readouterr().err
    assert "embedded sample" in messages
    assert "Lemmatized: " in messages


def test_low_unseen_accuracy_logs_warning(tiny_overrides, capsys):
    directory = mouvance.train(
        *tiny_overrides, "trainer.max_steps=1", "model.lexicon=false", "logger=disabled"
    )
    assert "Accuracy on unseen words is below 5%" in capsys.readouterr().err
    assert "unseen words" in (directory / "README.md").read_text()


@pytest.mark.parametrize("network", ["brnn", "ctc"])
def test_diverging_run_saves_no_model(fast_overrides, network):
    diverging_overrides = [
        f"model={network}",
        "model.optimiser.learning_rate=1e30",
        "logger=disabled",
    ]
    with pytest.raises(MouvanceError, match="diverged"):
        mouvance.train(*fast_overrides, *diverging_overrides)
    assert not list(Path().rglob("model.safetensors"))


@pytest.mark.parametrize(("chunk", "correct_count"), [(1, 1), (2, 2), (3, 4)])
def test_network_reads_neighbours_in_its_window(tiny_overrides, chunk, correct_count):
    """The lemma of `o` spells its two neighbours, and there is no reranker to see them."""
    sentences = [[before, "o", after] for before in "ab" for after in "xy"]
    Path("pairs.tsv").write_text(
        "".join(
            f"{left}\t{left}\no\t{left}{right}\n{right}\t{right}\n\n"
            for left, _, right in sentences
        )
    )
    overrides = ["data.train=pairs.tsv", "data.dev=pairs.tsv", "model.lexicon=false"]
    overrides += [f"chunk={chunk}", "trainer.max_epochs=3", "logger=disabled"]
    predictions = Lemmatizer.load(mouvance.train(*tiny_overrides, *overrides)).lemmatize(sentences)
    assert sum(words[1] == words[0] + words[2] for words in predictions) == correct_count


def test_warm_start_keeps_weights_and_extends_alphabet(train_tiny_model):
    Path("new.tsv").write_text("form\tlemma\tnorm\n" + "öcin\töki\tökin\n\n" * 9)
    overrides = ["data=tsv", "data.train=new.tsv", "model=ctc", "chunk=1", "logger=disabled"]
    overrides += [
        f"model.init='{train_tiny_model('ctc')}'",
        "model.inherit=false",
        "model.tagger.passes=0",
    ]
    model = Lemmatizer.load(mouvance.train(*overrides, "trainer.max_steps=1"))
    assert (model.layers, list(model.lexicon.forms)) == (("norm",), ["öcin"])
    assert "ö" in model.transducer.alphabet.characters
    assert Lemmatizer(model.transducer, None).lemmatize([["lica"]]) == [["lika"]]


def test_warm_start_rejects_another_encoder(train_tiny_model):
    overrides = [f"model.init='{train_tiny_model('ctc')}'", "model.inherit=false"]
    with pytest.raises(MouvanceError, match=r"model/encoder must be bilstm, .* got transformer"):
        mouvance.train("model=transformer", *overrides, "logger=disabled")
