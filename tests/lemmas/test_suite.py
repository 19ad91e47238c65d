"""`mouvance suite`: selecting treebanks, resuming, and the means beside published scores."""

import json
import shutil
from pathlib import Path

import pytest

import mouvance
from mouvance import MouvanceError
from mouvance.data.datasets.shared_tasks import Treebank
from mouvance.eval.suite.published import PUBLISHED_SCORES
from mouvance.eval.suite.report import TreebankResult, _build_mean_rows
from mouvance.eval.suite.treebanks import (
    find_published_scores,
    find_treebanks,
    list_named_treebanks,
)
from mouvance.training import callbacks

OVERRIDES = [
    *("model.hidden=8", "model.embedding=4", "model.layers=1", "model.min_epoch=0"),
    *("model.lexicon=false", "model.beam=1", "trainer.max_epochs=2", "trainer.precision=32-true"),
    *("logger=disabled", "task.directory=ud", "output_dir=out"),
]


def write_treebank(prefix, splits=("train", "dev", "test"), ending="n"):
    Path(prefix).parent.mkdir(parents=True, exist_ok=True)
    for split in splits:
        lines = [f"1\t{stem}{ending}\t{stem}\tNOUN\t_\t_\t0\troot\t_\t_\n\n" for stem in "abcd"]
        Path(f"{prefix}-ud-{split}.conllu").write_text("".join(lines))


@pytest.fixture(autouse=True)
def change_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def get_run_directory(*overrides):
    return Path(mouvance.run_suite(*OVERRIDES, *overrides)["treebanks"]["xx_a"]["directory"])


def test_suite_resumes_and_separates_other_settings_and_data(monkeypatch, capsys):
    write_treebank("ud/xx_a")

    def interrupt_second_epoch(self, trainer, module):
        if trainer.current_epoch == 1:
            raise InterruptedError

    with monkeypatch.context() as patch, pytest.raises(InterruptedError):
        patch.setattr(callbacks.LogEpochMetrics, "on_train_epoch_start", interrupt_second_epoch)
        get_run_directory()
    capsys.readouterr()
    directory = get_run_directory()
    messages = capsys.readouterr().err
    assert "Epoch 2" in messages and "Epoch 1" not in messages

    Path("ud/xx_a-ud-test.conllu").write_bytes(b"\xff\0")
    assert get_run_directory("task.split=dev", "chunk=3") == directory
    assert "Epoch" not in capsys.readouterr().err
    metrics = json.loads(Path("out/metrics.json").read_text())
    assert metrics["dev_score"] == metrics["treebanks"]["xx_a"]["lemma"]

    assert get_run_directory("task.split=dev", "seed=0") != directory
    write_treebank("ud/xx_a", ending="s")
    assert get_run_directory() != directory


def test_failed_treebank_does_not_stop_the_others():
    write_treebank("ud/UD_A/xx_a")
    write_treebank("ud/UD_B/xx_b")
    Path("ud/UD_A/xx_a-ud-train.conllu").write_bytes(b"\xff\0")
    with pytest.raises(MouvanceError, match="failed, as reported above: xx_a"):
        mouvance.run_suite(*OVERRIDES)
    metrics = json.loads(Path("out/metrics.json").read_text())
    assert (list(metrics["treebanks"]), list(metrics["errors"])) == (["xx_b"], ["xx_a"])
    assert "are in no mean: xx_a" in Path("out/report.html").read_text()


def test_incomplete_treebanks_are_named_and_left_out(capsys):
    write_treebank("ud/one/xx_a")
    write_treebank("ud/two/xx_a", ["train", "test"])
    write_treebank("ud/xx_pud", ["test"])
    write_treebank("ud/xx_new", ["train"])
    assert list(find_treebanks(Path("ud"), "test")) == ["one.xx_a", "two.xx_a"]
    messages = capsys.readouterr().err
    assert "xx_pud, which has no train" in messages and "xx_new, which has no test" in messages
    assert "xx_new" in find_treebanks(Path("ud"), "dev")


@pytest.mark.parametrize(
    ("override", "expected_message"),
    [
        ("data=gothic", "data=gothic has no effect"),
        ("data.test=a.conllu", "has no effect"),
        ("task.treebanks=[gothik]", "must be some of xx_a"),
        ("task.directory=missing", "must be an existing directory"),
        ("trainer.devices=2", "1 in a suite"),
        ("model.tagger.hidden=8", "model.lexicon is false"),
    ],
)
def test_invalid_setting_is_rejected_before_training(override, expected_message):
    write_treebank("ud/xx_a")
    with pytest.raises(MouvanceError, match=expected_message):
        mouvance.run_suite(*OVERRIDES, override)
    assert not list(Path().glob("out/*"))


def test_each_row_of_means_covers_the_same_treebanks_in_all_columns():
    results = [
        TreebankResult("", Path(), 1, {"lemma": score}, published_scores, True)
        for score, published_scores in [
            (90, {("Stanza", "lemma"): 80}),
            (70, {("Stanza", "lemma"): 70}),
            (20, {}),
        ]
    ]
    assert _build_mean_rows(results, [("", "lemma"), ("Stanza", "lemma")]) == [
        ["Mean of all 3", None, "60.00", None],
        ["Mean of the 2 with Stanza Lemma", None, "80.00", "75.00"],
    ]


def test_published_scores_require_the_pinned_files_and_the_same_scoring(real_data):
    for name, settings in list_named_treebanks().items():
        assert find_published_scores(Treebank(**settings)) == PUBLISHED_SCORES[name]
    for path in real_data.glob("ud-historical/nds_*"):
        shutil.copyfile(path, path.name)
    assert find_published_scores(Treebank("own", treebank=".")) == PUBLISHED_SCORES["low_saxon"]
    assert not find_published_scores(Treebank("own", treebank=".", ignore_case=True))
    write_treebank("nds_lsdc", ["test"])
    assert not find_published_scores(Treebank("own", treebank="."))
