"""`model.tagger.scope=homographs`. In the synthetic corpus, `on` is the only homograph."""

from pathlib import Path

import pytest

import mouvance
from mouvance import Lemmatizer, MouvanceError
from mouvance.index.build import lemmatization
from mouvance.index.query.lemmas import lemma_frequencies
from mouvance.index.store import Index


@pytest.fixture(scope="module")
def model_directory(tiny_overrides, tiny_tagger_overrides, tmp_path_factory):
    directory = tmp_path_factory.mktemp("scope")
    overrides = [item for item in tiny_overrides if not item.startswith("data.")]
    for split in ("train", "dev"):
        (override,) = (item for item in tiny_overrides if item.startswith(f"data.{split}="))
        text = Path(override.split("'")[1]).read_text("utf-8").replace("\tOn\t", "\tonni\t")
        (directory / f"{split}.tsv").write_text(f"{text}\nxy\txy\tC\t_\txy\n\n" * 2, "utf-8")
        overrides.append(f"data.{split}='{directory / split}.tsv'")
    overrides += ["model=ctc", "chunk=1", "model.tagger.scope=homographs", "trainer.max_epochs=4"]
    output_override = f"output_dir='{directory / 'run'}'"
    overrides += [*tiny_tagger_overrides, "model.tagger.passes=6"]  # Fewer suffice for some seeds.
    return mouvance.train(*overrides, "logger=disabled", output_override)


def test_only_homographs_depend_on_context(model_directory):
    model = Lemmatizer.load(model_directory)
    verb, noun, alone = model.analyse([["tamon", "se", "on"], ["tamon", "ja", "on"], ["tamon"]])
    assert (verb[2][0].lemma, noun[2][0].lemma) == ("olla", "onni")
    for guesses in (verb[0], noun[0]):
        assert guesses == [(alone[0][0].lemma, pytest.approx(alone[0][0].confidence))]
    assert model.layers == ("norm",)


def test_tagger_trains_and_runs_only_on_sentences_with_a_homograph(model_directory, monkeypatch):
    model = Lemmatizer.load(model_directory)
    tagger, tagged_sentences = model.reranker.tagger, []
    compute_states = tagger.compute_states

    def record_sentences(sentences):
        tagged_sentences.extend(sentences)
        return compute_states(sentences)

    monkeypatch.setattr(tagger, "compute_states", record_sentences)
    model.lemmatize([["tamon", "se"], ["se", "On"], []])
    assert tagged_sentences == [["se", "On"]]
    assert "xy" in model.lexicon.forms and "xy" not in tagger.classes["lemma"]


def test_index_reads_each_line_with_a_homograph_once(model_directory, tmp_path, monkeypatch):
    predict_lemmas, batches = lemmatization._predict_lemmas, []

    def record_batch(lemmatizer, sentences):
        batches.append(list(sentences))
        return predict_lemmas(lemmatizer, batches[-1])

    monkeypatch.setattr(lemmatization, "_predict_lemmas", record_batch)
    poems = {"a": "tamo se on\nse ja xy\ntamo ja on\ntamo se on"}
    mouvance.build_index(poems, tmp_path / "a.db", lemmas=model_directory)
    assert batches == [[["tamo", "se", "on"], ["tamo", "ja", "on"], ["xy"]]]
    with Index(tmp_path / "a.db") as index:
        counts = {row[0]: row[1] for row in lemma_frequencies(index)}
    assert counts == {"se": 3, "olla": 2, "onni": 1, "ja": 2, "tamo": 3, "xy": 1}


def test_unknown_scope_is_rejected(tmp_path):
    with pytest.raises(MouvanceError, match=r"model\.tagger\.scope must be all or homographs"):
        mouvance.train("model.tagger.scope=some", "logger=disabled", f"output_dir='{tmp_path}'")
