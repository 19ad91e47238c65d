"""Regression tests on real data. Each floor is slightly below the current score."""

import pytest

import mouvance


@pytest.fixture
def run_evaluation(real_data, tmp_path):
    common_overrides = [f"output_dir='{tmp_path}'", "logger=disabled"]
    return lambda *overrides: mouvance.evaluate(*overrides, *common_overrides)


@pytest.mark.parametrize(
    ("model", "data_overrides", "word_count", "accuracy_floor"),
    [
        ("old-finnish", ["data=old_finnish", "data.dev_documents=[]"], 3505, 91.5),
        ("runosong", ["data=runosong"], 2583, 76.0),
        ("old-french", ["data=geste"], 13_508, 90.8),
    ],
)
def test_released_lemmatizer_exceeds_accuracy_floor(
    run_evaluation, model, data_overrides, word_count, accuracy_floor
):
    metrics = run_evaluation(f"task.models={model}", *data_overrides)
    assert metrics["words"]["all"] == word_count
    assert metrics["systems"][model]["accuracy"] > accuracy_floor


def test_verse_clustering_exceeds_f_floors(run_evaluation):
    """The labelled verses are clustered with one volume of SKVR, to keep the test fast."""
    volume_override = "data.inputs=['dataset:skvr/skvr_01_1.xml']"
    metrics = run_evaluation(
        "task=verses", volume_override, "task.dims=[]", "task.pair_methods=[]", "task.runs=1"
    )
    f_scores = {name: method["held_out"]["f"] for name, method in metrics["methods"].items()}
    assert f_scores["learned"] > 90.3
    assert f_scores["rules"] > 85.1
    assert f_scores["paper"] > 78.0


@pytest.mark.usefixtures("require_pot")
def test_paper_alignment_exceeds_f1_floor(run_evaluation, real_data):
    pair_overrides = [f"task.folder='{real_data}/witnesses'", "task.only='catoen/A--*'"]
    metrics = run_evaluation("task=alignment", "task.methods=[paper]", *pair_overrides)
    assert metrics["paper"]["f1"] > 0.66


def test_runosong_alignment_exceeds_f1_floors(run_evaluation):
    metrics = run_evaluation("task=alignment", "task.methods=[default]", "task.only='runosongs-*'")
    assert len(metrics["default"]["pairs"]) == 32
    assert metrics["default"]["groups"]["runosongs-dev"]["f1"] > 0.80
    assert metrics["default"]["groups"]["runosongs-test"]["f1"] > 0.865


def test_similar_poems_exceed_precision_floors(run_evaluation, real_data):
    volume_override = f"task.inputs=['{real_data}/skvr/skvr_04_1.xml']"
    scores = run_evaluation("task=poems", volume_override, "task.methods=[default]")["default"]
    assert scores["p_at_1"] > 83.8
    assert scores["p_at_10"] > 57.7
