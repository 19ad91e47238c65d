"""Grouping runs by their settings, and scoring them on the development text."""

import json
import shutil
import statistics
from pathlib import Path

import pytest

import mouvance
from mouvance import MouvanceError
from mouvance.training.sweeps import RecordedRun, find_differing_settings, format_labels


@pytest.fixture
def add_run(train_tiny_model, tmp_path, monkeypatch):
    """A function that copies a trained run to sweep/NAME, with other settings in its record."""
    monkeypatch.chdir(tmp_path)

    def copy_run(name, kind, is_trial=False, **settings):
        directory = Path(shutil.copytree(train_tiny_model(kind).parent, f"sweep/{name}"))
        record = json.loads((train_tiny_model("brnn").parent / "run.json").read_text())
        record["config"] |= settings
        (directory / "run.json").write_text(json.dumps(record | {"is_trial": is_trial}))
        return directory

    return copy_run


def evaluate_sweep(*overrides):
    return mouvance.evaluate("output_dir=sweep", "logger=disabled", *overrides)


def get_labels(*runs):
    """Each of `runs` is a pair of its settings and its overrides."""
    recorded_runs = [RecordedRun(Path(), "", *run, is_trial=False) for run in runs]
    return format_labels(find_differing_settings(recorded_runs))


def test_labels_have_the_overrides_that_differ_and_not_what_they_imply():
    brnn = {"seed": 1, "model.hidden": 192, "model.encoder.name": "bilstm", "chunk": 3}
    transformer = brnn | {"model.hidden": 128, "model.encoder.name": "transformer"}
    assert get_labels((brnn, {"model": "brnn"}), (transformer, {"model": "transformer"})) == [
        "model=brnn",
        "model=transformer",
    ]
    explicit_run = (brnn | {"chunk": 1}, {"model": "brnn", "chunk": "1"})
    assert get_labels(explicit_run, (brnn, {}), (brnn | {"seed": 2}, {})) == [
        "chunk=1",
        "chunk=3",
        "chunk=3",
    ]


def test_labels_differ_for_a_changed_default_and_for_close_values():
    assert get_labels(({"rate": 0.12341}, {}), ({"rate": 0.5}, {})) == ["rate=0.123", "rate=0.5"]
    labels = get_labels(({"rate": 0.12341}, {}), ({"rate": 0.12342}, {}))
    assert labels == ["rate=0.12341", "rate=0.12342"]


def test_runs_are_grouped_with_mean_deviation_tests_and_curves(add_run, capsys):
    add_run(0, "brnn", chunk=1, seed=1)
    add_run(1, "joined", chunk=1, seed=2)
    add_run(2, "ctc", chunk=3, seed=2)
    add_run(10, "brnn", chunk=3, seed=1)
    add_run(11, "brnn", chunk=3, seed=1)
    add_run(12, "brnn", chunk=5, seed=1)
    shutil.rmtree(add_run(13, "brnn", chunk=5, seed=2) / "model")
    metrics = evaluate_sweep()
    messages = capsys.readouterr().err
    assert "11 repeats the settings and seed=1" in messages and "Left out sweep/13" in messages

    groups = metrics["groups"]
    assert [group["seeds"] for group in groups.values()] == [[1, 2], [2, 1], [1], [], []]
    accuracies = [metrics["systems"][f"chunk=1 seed={seed}"]["accuracy"] for seed in (1, 2)]
    assert groups["chunk=1"]["mean"]["accuracy"] == pytest.approx(statistics.mean(accuracies))
    assert groups["chunk=1"]["deviation"]["accuracy"] == pytest.approx(statistics.stdev(accuracies))
    tests = {(t["first"], t["second"]): t for t in metrics["group_tests"] if t["layer"] == "lemma"}
    assert tests["chunk=1", "chunk=3"]["paired_by_seed"]
    assert tests["chunk=3", "identity"]["p"] < 0.05
    assert tests["chunk=1", "chunk=5"]["p"] is None
    assert "chunk=3 | 2 |" in Path("sweep/tables/lemma_accuracy_over_seeds.md").read_text()
    assert Path("sweep/plots/learning_curves.png").exists()
    assert str(Path.cwd()) not in Path("sweep/report.html").read_text()


def test_trials_are_scored_on_the_development_text_unless_test_is_requested(add_run):
    for index in range(2):
        add_run(index, "brnn", is_trial=True, **{f"setting_{key}": index for key in "abcdefg"})
    metrics = evaluate_sweep()
    assert (metrics["split"], list(metrics["systems"])[:2]) == ("development", ["run 0", "run 1"])
    assert metrics["dev_score"] == metrics["systems"]["run 0"]["accuracy"]
    assert r"setting\_g" in Path("sweep/tables/settings_by_accuracy.md").read_text()
    metrics = evaluate_sweep("task.split=test")
    assert metrics["split"] == "test" and "dev_score" not in metrics


def test_development_split_does_not_open_the_test_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("dev.tsv").write_text("a\ta\nb\tc\n")
    Path("test.tsv").write_bytes(b"\xff\0")
    overrides = ["task.models=null", "data=tsv", "data.dev=dev.tsv"]
    test_overrides = ["data.test=test.tsv", "+data.test_sets={all:[test]}"]
    assert evaluate_sweep(*overrides, *test_overrides, "task.split=dev")["dev_score"] == 50
    with pytest.raises(MouvanceError, match=r"task\.split=test, but data=tsv has no such text"):
        evaluate_sweep(*overrides, "task.split=test")
    with pytest.raises(MouvanceError, match=r"task\.split must be dev or test, got train"):
        evaluate_sweep(*overrides, "task.split=train")


@pytest.mark.parametrize("name", ["old_finnish", "runosong"])
def test_finnish_corpora_have_a_separate_development_text(real_data, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    dev, test = (
        evaluate_sweep("task.models=null", f"data={name}", f"task.split={split}")
        for split in ("dev", "test")
    )
    assert dev["split"] == "development" and dev["words"]["all"] != test["words"]["all"]
