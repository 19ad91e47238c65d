"""Run directories of releases 0.1.0 (format 1) and 0.2.0 (format 2).

The absolute paths in their checkpoints were made relative; nothing else was edited.
"""

import json
import shutil
from pathlib import Path

import pytest
import torch
from hydra.utils import get_class

import mouvance
from mouvance.training.records import read_record

RELEASED_CLASS_PATHS = {
    1: """data.corpus.VerseCorpus data.lemma_corpus.LemmaCorpus data.old_finnish.corpus.OldFinnish
    data.old_finnish.corpus.Sample align.training.FastTextSettings
    models.lemma_training.LemmatizerTraining verses.encoder.training.VerseEncoderModel
    runs.run.LoggerSettings runs.training.TrainerSettings""",
    2: """data.datasets.lemma_corpus.LemmaCorpus data.datasets.old_finnish.corpus.OldFinnish
    data.datasets.old_finnish.corpus.Sample data.datasets.shared_tasks.Normalization
    data.datasets.shared_tasks.Treebank data.datasets.verse_corpus.VerseCorpus
    training.fasttext.FastTextSettings training.lemmatizer.recipe.LemmatizerTraining
    training.lemmatizer.runosong.Runosong training.loop.TrainerSettings training.run.LoggerSettings
    training.verse_encoder.recipe.VerseEncoderModel""",
}
HIDDEN_SIZES = {1: 8, 2: 16}

pytestmark = pytest.mark.filterwarnings("ignore:.*dirpath has changed")


@pytest.fixture(params=[1, 2])
def format_version(request, tmp_path, monkeypatch):
    """Copy the run of that format to `run` in the working directory."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(Path(__file__).with_name(f"run_format_{request.param}"), "run")
    return request.param


def test_earlier_run_is_evaluated_on_its_own_corpus(format_version):
    metrics = mouvance.evaluate("task.models=run", "logger=disabled")
    assert metrics["data"] == "sample"
    assert "brnn, chunk 3" in metrics["systems"]


def test_earlier_run_resumes(format_version):
    mouvance.train("resume=true", "output_dir=run", "trainer.max_epochs=2")
    assert torch.load("run/checkpoints/last.ckpt")["epoch"] == 1
    assert mouvance.load_model("run").settings["hidden"] == HIDDEN_SIZES[format_version]


def test_finished_earlier_run_keeps_its_network_on_resuming(format_version):
    def load_weights():
        return mouvance.Lemmatizer.load("run").transducer.network.state_dict()

    expected = load_weights()
    mouvance.train("resume=true", "output_dir=run")
    torch.testing.assert_close(load_weights(), expected)


@pytest.mark.parametrize(
    ("version", "path"),
    [(version, path) for version, paths in RELEASED_CLASS_PATHS.items() for path in paths.split()],
)
def test_every_released_class_path_resolves(tmp_path, version, path):
    config = {"seed": 1, "model": {"_target_": f"mouvance.{path}"}}
    (tmp_path / "run.json").write_text(json.dumps({"format_version": version, "config": config}))
    assert get_class(read_record(tmp_path)["config"]["model"]["_target_"])


def test_newer_record_is_rejected(tmp_path):
    (tmp_path / "run.json").write_text('{"format_version": 99}')
    with pytest.raises(mouvance.MouvanceError, match="upgrade"):
        read_record(tmp_path)
