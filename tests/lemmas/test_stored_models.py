"""Models that earlier releases wrote, and the validation of stored keys.

Release 0.1.0 wrote format_1/. Release 0.2.0 wrote format_2/ from the synthetic corpus, and
stored_annotations.json, which has its output for each of these models.
"""

import json
from pathlib import Path

import pytest

import mouvance
from mouvance import Card, Lemmatizer, MouvanceError
from mouvance.models.lemmatizer.migrations import FORMAT_2_PRIOR_WEIGHTS

FIXTURE_DIRECTORY = Path(__file__).parent
EXPECTED = json.loads((FIXTURE_DIRECTORY / "stored_annotations.json").read_bytes())


def assert_same_annotations(model, name):
    tokens = [token for sentence in model.annotate(EXPECTED["text"]) for token in sentence]
    actual = [[*token.guesses[0], token.layers] for token in tokens]
    assert actual == [
        [lemma, pytest.approx(confidence, abs=1e-3), layers]
        for lemma, confidence, layers in EXPECTED["annotations"][name]
    ]


@pytest.mark.parametrize("name", EXPECTED["annotations"])
def test_earlier_model_gives_same_output_after_loading_saving_and_packaging(name, tmp_path):
    model = Lemmatizer.load(FIXTURE_DIRECTORY / name)
    assert_same_annotations(model, name)
    model.save(tmp_path / "saved", Card("test", "MIT", "test"))
    assert_same_annotations(Lemmatizer.load(tmp_path / "saved"), name)
    mouvance.package_model(FIXTURE_DIRECTORY / name, tmp_path / "packaged")
    assert_same_annotations(Lemmatizer.load(tmp_path / "packaged"), name)


@pytest.fixture(params=["format 2", "current format"])
def stored_model(request, tmp_path):
    directory = FIXTURE_DIRECTORY / "format_2/brnn"
    if request.param == "current format":
        Lemmatizer.load(directory).save(tmp_path / "current", Card("test", "MIT", "test"))
        directory = tmp_path / "current"
    return mouvance.load_model(directory)


def get_mlp_features(model):
    reranker = model.documents["reranker"]
    return (reranker.get("mlp") or reranker["interactions"])["features"]


KEYED_MAPPINGS = {
    "settings": lambda model: model.settings,
    "tensors": lambda model: model.tensors,
    "lexicon": lambda model: model.documents["lexicon"],
    "tagger": lambda model: model.documents["tagger"],
    "reranker": lambda model: model.documents["reranker"],
    "feature weights": lambda model: model.documents["reranker"]["weights"],
    "tag weights": lambda model: model.documents["reranker"]["tag_weights"]["pos"],
    "hidden layer": get_mlp_features,
}


@pytest.mark.parametrize("mapping_name", KEYED_MAPPINGS)
def test_unknown_stored_key_is_an_error(stored_model, tmp_path, mapping_name):
    mapping = KEYED_MAPPINGS[mapping_name](stored_model)
    mapping["surplus"] = next(iter(mapping.values()))
    stored_model.save(tmp_path / "edited")
    with pytest.raises(MouvanceError, match=r"edited: .* 'surplus' is unknown"):
        Lemmatizer.load(tmp_path / "edited")


@pytest.mark.parametrize("mapping_name", KEYED_MAPPINGS)
def test_missing_stored_key_is_an_error(stored_model, tmp_path, mapping_name):
    KEYED_MAPPINGS[mapping_name](stored_model).popitem()
    stored_model.save(tmp_path / "edited")
    with pytest.raises(MouvanceError, match=r"edited: .* '.+' is missing"):
        Lemmatizer.load(tmp_path / "edited")


def test_unfitted_reranker_of_format_2_gets_prior_weights(tmp_path):
    """Format 2 stored only the non-zero priors if no development token had candidates."""
    stored_model = mouvance.load_model(FIXTURE_DIRECTORY / "format_2/brnn")
    unfitted = {"weights": {name: [weight] * 2 for name, weight in FORMAT_2_PRIOR_WEIGHTS.items()}}
    stored_model.documents["reranker"] |= unfitted | {"interactions": {}, "tag_weights": {}}
    stored_model.save(tmp_path / "unfitted")
    model = Lemmatizer.load(tmp_path / "unfitted")
    assert (model.reranker.weights["is_pair_seen"], model.reranker.weights["form_length"]) == (
        [4, 4],
        [0, 0],
    )
    assert model.layers == ("pos", "msd", "norm")
