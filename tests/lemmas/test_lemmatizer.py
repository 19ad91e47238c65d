import json
import shutil
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mouvance
from mouvance import Lemmatizer, MouvanceError
from mouvance.models.lemmatizer.transducer import ChunkOutput
from mouvance.models.store.card import Card


@pytest.fixture(scope="module", params=["brnn", "ctc", "transformer", "joined", "old-finnish"])
def model(request, train_tiny_model):
    name = request.param
    return Lemmatizer.load(name if name == "old-finnish" else train_tiny_model(name))


@pytest.mark.parametrize("kind", ["brnn", "ctc", "transformer"])
def test_model_learns_spelling_endings_and_context(train_tiny_model, kind):
    sentences = [["cocin", "tamon", "se", "on"], ["lica", "ja", "on"]]
    assert Lemmatizer.load(train_tiny_model(kind)).lemmatize(sentences) == [
        ["koki", "tamo", "se", "olla"],
        ["lika", "ja", "On"],
    ]


@settings(derandomize=True, deadline=None, max_examples=15)
@given(st.lists(st.lists(st.text("aкn_Š1.<>/\u0301", min_size=1, max_size=12), max_size=6)))
def test_every_token_gets_one_lemma(model, sentences):
    lemmas = model.lemmatize(sentences)
    assert [len(words) for words in lemmas] == [len(words) for words in sentences]
    assert all(lemma and "\0" not in lemma for words in lemmas for lemma in words)


def test_punctuation_numbers_other_scripts_and_overlong_words_are_unchanged(model):
    words = ["/", "1.", "1548", ",", "_", "слово", "la" * 200]
    assert model.lemmatize([words]) == [words]


def test_special_symbol_names_are_ordinary_tokens(model):
    (lemmas,) = model.lemmatize([["Ken", "miuv_virren", "<unk>", "</s>", "tamo"]])
    assert len(lemmas) == 5
    assert "<" not in lemmas[0] + lemmas[1] + lemmas[4]


def test_output_is_independent_of_batch(model):
    short, long = ["1.", "tamon"], ["lisacomin" * 5] * 40
    batched_lemmas = model.lemmatize([long, short, long])[1]
    assert Lemmatizer(model.transducer, model.reranker).lemmatize([short]) == [batched_lemmas]


def test_chunk_with_wrong_lemma_count_is_decoded_word_by_word(train_tiny_model, monkeypatch):
    model = Lemmatizer.load(train_tiny_model("joined"))

    def translate_with_wrong_counts(chunks):
        for chunk in chunks:
            lemmas = [word.upper() for word in chunk]
            if lemmas[0] == "TA" and len(lemmas) > 1:
                lemmas = lemmas[1:]
            elif lemmas[0] == "MO":
                lemmas *= 2
            yield ChunkOutput(lemmas, 0)

    monkeypatch.setattr(model.transducer, "translate_chunks", translate_with_wrong_counts)
    assert model.lemmatize([["ta", "li", "mo", "so", "la", "mi"]]) == [
        ["TA", "LI", "MO", "SO", "LA", "MI"]
    ]


def test_confidences_are_sorted_and_sum_to_at_most_one(model):
    for guesses in next(model.analyse([["cocin", "on", "tamon"]], n=3)):
        confidences = [guess.confidence for guess in guesses]
        assert confidences == sorted(confidences, reverse=True)
        assert 0 < sum(confidences) <= 1.0001
        assert len({guess.lemma for guess in guesses}) == len(guesses) <= 3


def test_saved_model_gives_same_output(model, tmp_path):
    model.save(tmp_path / "copy", Card("test", "MIT", "test"))
    sentences = [["cocin", "ja", "on", "Tamon"]]
    (original,), (reloaded,) = (
        lemmatizer.analyse(sentences) for lemmatizer in (model, Lemmatizer.load(tmp_path / "copy"))
    )
    assert [guess.lemma for (guess,) in reloaded] == [guess.lemma for (guess,) in original]
    assert [guess.confidence for (guess,) in reloaded] == pytest.approx(
        [guess.confidence for (guess,) in original], 1e-3
    )


@pytest.mark.parametrize("name", ["config.json", "model.safetensors", "vocabulary.json"])
def test_truncated_model_file_is_reported(train_tiny_model, tmp_path, name):
    directory = shutil.copytree(train_tiny_model("ctc"), tmp_path / "model")
    (directory / name).write_bytes((directory / name).read_bytes()[:20])
    with pytest.raises(MouvanceError, match=f"{name} is missing, truncated or corrupt"):
        Lemmatizer.load(directory)


def test_newer_format_is_rejected(train_tiny_model, tmp_path):
    directory = shutil.copytree(train_tiny_model("ctc"), tmp_path / "model")
    (directory / "config.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(MouvanceError, match="format 99, but this version"):
        Lemmatizer.load(directory)


def test_packaging_does_not_replace_unrelated_files(train_tiny_model, tmp_path):
    (tmp_path / "config.json").write_text("{}")
    (tmp_path / "thesis.txt").write_text("years of work")
    with pytest.raises(MouvanceError, match="files that do not belong to a model"):
        mouvance.package_model(train_tiny_model("ctc"), tmp_path)
    assert (tmp_path / "thesis.txt").exists()


def test_inference_imports_neither_lightning_nor_hydra(train_tiny_model):
    script = (
        "import sys, mouvance; mouvance.lemmatize('tamon', sys.argv[1])\n"
        "assert not {'hydra', 'pytorch_lightning', 'wandb'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script, train_tiny_model("brnn")]).returncode == 0


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "tamon\ttamo\n,\t,\n\n\n\nlica\tlika\n\n"),
        ({"format": "text"}, "tamo ,\n\n\nlika\n"),
        ({"format": "text", "tokenized": True}, "tamo\n\n\nlika\n"),
    ],
)
def test_output_lines_correspond_to_input_lines(train_tiny_model, tmp_path, options, expected):
    (tmp_path / "in.txt").write_text("tamon,\n\n   \nlica\n")
    mouvance.lemmatize_file(
        tmp_path / "in.txt", tmp_path / "out", train_tiny_model("brnn"), **options
    )
    rows = (line.split("\t")[:2] for line in (tmp_path / "out").read_text().split("\n"))
    assert "\n".join(map("\t".join, rows)) == expected


def test_command_writes_conllu_from_standard_input(train_tiny_model, cli):
    options = ["--model", train_tiny_model("ctc"), "--format", "conllu", "--confidence"]
    lines = cli("lemmatize", "-", *options, stdin="\ntamon\n").stdout.splitlines()
    cells = lines[2].split("\t")
    assert lines[0] == "# sent_id = 2"
    assert (len(cells), cells[:3], cells[9][:11]) == (10, ["1", "tamon", "tamo"], "Confidence=")


def test_input_file_is_not_overwritten(tmp_path):
    (tmp_path / "old.txt").write_text("herra\n")
    with pytest.raises(MouvanceError, match="one of the inputs"):
        mouvance.lemmatize_file(tmp_path / "old.txt", tmp_path / "old.txt")
