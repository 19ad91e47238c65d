from pathlib import Path

import pytest

import mouvance
from mouvance import Annotation, Guess
from mouvance.annotation import job, pipeline
from mouvance.data.cleaning import normalize_typography


class UppercaseLemmatizer:
    """A stub whose lemma is the word in uppercase, with a lower confidence for a longer word."""

    layers = ()
    splitter = None
    elisions = frozenset({"l'"})

    def __init__(self):
        self.received_sentences = []

    def annotate(self, sentences, n=1, split_tokens=True):
        for words in sentences:
            self.received_sentences.append(words)
            layers = {"pos": "NOUN", "msd": "Case=Nom", "norm": "n"} if self.layers else {}
            guesses = (Guess(normalize_typography(word).upper(), 1 / len(word)) for word in words)
            yield [Annotation([guess, Guess("other", 0.01)][:n], layers) for guess in guesses]


@pytest.fixture(autouse=True)
def use_temporary_working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def stub_model(monkeypatch):
    """The stub that is opened for any model name."""
    lemmatizer = UppercaseLemmatizer()
    for module in (job, pipeline):
        monkeypatch.setattr(module, "open_model", lambda _: lemmatizer)
    return lemmatizer


@pytest.fixture
def lemmatize_with_stub(stub_model):
    """Write `text` to `input_name`, lemmatize it to `output_name`, and return the output."""

    def lemmatize_text(input_name, text, output_name, **options):
        Path(input_name).write_text(text, "utf-8")
        mouvance.lemmatize_file(input_name, output_name, "any", **options)
        return Path(output_name).read_text("utf-8")

    return lemmatize_text
