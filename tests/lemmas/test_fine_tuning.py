from pathlib import Path

import pytest

import mouvance
from mouvance import Lemmatizer, MouvanceError


@pytest.fixture
def fine_tune_model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def fine_tune_model(table, *overrides):
        Path("fixes.tsv").write_text(table, "utf-8")
        limits = ["trainer.max_steps=5", "model.batch_size=16", "logger=disabled"]
        return mouvance.train("experiment=fine_tune", "data.train=fixes.tsv", *limits, *overrides)

    return fine_tune_model


def test_correction_applies_only_in_its_context(fine_tune_model, train_tiny_model):
    table = "cocin\tkokki\n\nlica\tlika\nja\tja\non\tolla\nmasi\tmasi\n"
    model = Lemmatizer.load(fine_tune_model(table, f"model.init='{train_tiny_model('ctc')}'"))
    sentences = [["tamon", "cocin"], ["ja", "on", "masi"], ["tamo", "ja", "on", "."]]
    assert model.lemmatize(sentences) == [
        ["tamo", "kokki"],
        ["ja", "olla", "masi"],
        ["tamo", "ja", "On", "."],
    ]
    assert model.layers == ("pos", "msd", "norm")


def test_single_correction_preserves_other_contexts_and_licence(fine_tune_model):
    directory = fine_tune_model("muista\tmuu\n")  # Without context, the model gives muistaa.
    lemmas = Lemmatizer.load(directory).lemmatize([["Herra", "muista", "minua"], ["muista"]])
    assert lemmas == [["herra", "muistaa", "minä"], ["muu"]]
    card = (directory / "README.md").read_text("utf-8")
    assert "license: gpl-3.0" in card and "Kotus" in card


@pytest.mark.parametrize(("all_checked", "is_learned"), [("false", False), ("true", True)])
def test_unchanged_row_is_learned_only_with_all_checked(
    fine_tune_model, train_tiny_model, all_checked, is_learned
):
    base_directory = train_tiny_model("ctc")
    ((predicted_lemma,),) = Lemmatizer.load(base_directory).lemmatize([["mocasin"]])
    table = f"cocin\tkokki\t0.900\nmocasin\t{predicted_lemma}\t0.640\n"
    overrides = [f"model.init='{base_directory}'", f"model.all_checked={all_checked}"]
    model = Lemmatizer.load(fine_tune_model(table, *overrides))
    assert ("mocasin" in model.lexicon.forms) == is_learned


@pytest.mark.parametrize(
    "override", ["chunk=2", "model.hidden=8", "model.tagger.passes=3", "model/decoder=ctc"]
)
def test_override_of_base_model_setting_is_rejected(fine_tune_model, override):
    with pytest.raises(MouvanceError, match="has no effect here"):
        fine_tune_model("a\tb\n", override)
