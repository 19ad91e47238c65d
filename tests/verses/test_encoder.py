"""Training, fine-tuning and loading the verse encoder."""

import numpy as np
import pytest

from mouvance.errors import MouvanceError
from mouvance.kernels.edits import allocate_edit_matrix, compute_edit_cost
from mouvance.models.store.directory import load_model
from mouvance.models.verse_encoder.model import load_encoder
from mouvance.training.jobs import train
from mouvance.training.verse_encoder.batches import EncoderDataModule
from mouvance.training.verse_encoder.examples import Examples
from mouvance.training.verse_encoder.job import restore_network
from mouvance.verses.clustering import cluster_verses
from mouvance.verses.explanation import explain

BUCKET_COUNT = 4096


def train_encoder(corpus_path, run_directory, *overrides):
    return train(
        "model=verse_encoder",
        f"model.buckets={BUCKET_COUNT}",
        "model.batch_size=64",
        "data=poems",
        f"data.inputs=['{corpus_path}']",
        "logger=disabled",
        f"output_dir='{run_directory}'",
        *overrides,
    )


def measure_edit_cost(encoder, first_word, second_word):
    edit_costs = encoder.encode_words([first_word, second_word]).edits
    return compute_edit_cost(edit_costs, 0, 1, np.inf, allocate_edit_matrix())


@pytest.fixture(scope="module")
def model_directory(invented_table, tmp_path_factory):
    """An encoder that is trained on the synthetic corpus."""
    return train_encoder(invented_table, tmp_path_factory.mktemp("run"))


def test_encoder_learns_endings_and_fillers_without_labels(model_directory, invented_poems):
    encoder = load_encoder(model_directory)
    ending_cost = measure_edit_cost(encoder, "tuvima", "tuvimalle")
    assert ending_cost < measure_edit_cost(encoder, "tuvima", "sovima")
    filler_weight, content_word_weight = encoder.encode_words(["ka", "tuvima"]).weights
    assert filler_weight < 0.5 < content_word_weight
    verses = [verse for poem in invented_poems.values() for verse in poem]
    assert 190 <= cluster_verses(verses, str(model_directory)).labels["default"].max() <= 220


def test_numpy_inference_matches_the_pytorch_network(model_directory):
    network, alphabet = restore_network(load_model(model_directory))
    assert (network.features.weight.shape, network.hidden.out_features) == ((BUCKET_COUNT, 16), 32)
    words = ["šuvimassa", "tuvema"]
    examples = Examples(
        vocabulary=words,
        first_words=np.array([0]),
        second_words=np.array([1]),
        is_variant=np.array([False]),
        single_words=np.array([0]),
        target_weights=np.ones(1),
        common_words=[],
    )
    data_module = EncoderDataModule(examples, alphabet, BUCKET_COUNT, batch_size=1, seed=0)
    edit_costs, weight_logits = network(data_module.collate_batch((np.array([0]), np.array([0]))))
    encoder = load_encoder(model_directory)
    assert edit_costs.item() == pytest.approx(measure_edit_cost(encoder, *words), rel=1e-4)
    numpy_weight = encoder.encode_words(words).weights[0]
    assert weight_logits.sigmoid().item() == pytest.approx(numpy_weight, rel=1e-4)


def test_fine_tuning_fits_the_labelled_pairs(model_directory, invented_table, tmp_path):
    positive_pair = ("kivi hevo rasa", "kivi hepu rasa")
    negative_pair = ("kivi mato rasa", "kivi matolle rasa")
    labels_path = tmp_path / "labels.csv"
    labels_path.write_text(
        f"text_1,text_2,equivalent\n{','.join(positive_pair)},1\n{','.join(negative_pair)},0\n"
    )
    overrides = [f"model.init='{model_directory}'", f"model.pairs='{labels_path}'"]
    fine_tuned_directory = train_encoder(invented_table, tmp_path, *overrides)
    assert explain(*positive_pair, str(fine_tuned_directory)).is_equivalent
    assert not explain(*negative_pair, str(fine_tuned_directory)).is_equivalent
    assert explain(*negative_pair, str(model_directory)).is_equivalent


def test_training_rejects_a_corpus_without_parallel_verses(tmp_path):
    (tmp_path / "a.txt").write_text("yksi säe\n")
    with pytest.raises(MouvanceError, match="too few parallel verses"):
        train_encoder(tmp_path / "a.txt", tmp_path / "run")


@pytest.mark.parametrize(
    ("override", "expected_message"),
    [
        ("model.learning_rate=-1", "model.learning_rate must be > 0, got -1.0"),
        ("model.dropout=1", "model.dropout must be >= 0 and < 1, got 1.0"),
        ("model.different=0.1", "model.different must be > model.same (0.2), got 0.1"),
    ],
)
def test_invalid_setting_is_reported_with_its_value(
    invented_table, tmp_path, override, expected_message
):
    with pytest.raises(MouvanceError) as error:
        train_encoder(invented_table, tmp_path, override)
    assert str(error.value) == expected_message


@pytest.mark.parametrize("problem", ["missing", "unknown"])
@pytest.mark.parametrize(
    ("key_type", "existing_key"),
    [
        ("tensor", "costs.bias"),
        ("setting", "alpha"),
        ("scoring setting", "worst"),
        ("document", "common_words"),
    ],
)
def test_loading_rejects_a_missing_or_unknown_stored_key(tmp_path, key_type, existing_key, problem):
    stored_model = load_model("verse-encoder")
    entries = {
        "tensor": stored_model.tensors,
        "setting": stored_model.settings,
        "scoring setting": stored_model.settings["scoring"],
        "document": stored_model.documents,
    }[key_type]
    if problem == "missing":
        key = existing_key
        del entries[key]
    else:
        key = "extra"
        entries[key] = entries[existing_key]
    stored_model.save(tmp_path)
    with pytest.raises(MouvanceError) as error:
        load_encoder(tmp_path)
    assert f"{tmp_path}: {key_type} {key!r} is {problem}" in str(error.value)


def test_fine_tuning_rejects_an_initial_model_with_a_missing_tensor(invented_table, tmp_path):
    stored_model = load_model("verse-encoder")
    del stored_model.tensors["distances"]
    stored_model.save(tmp_path / "initial")
    with pytest.raises(MouvanceError, match="tensor 'distances' is missing"):
        train_encoder(invented_table, tmp_path / "run", f"model.init='{tmp_path / 'initial'}'")
