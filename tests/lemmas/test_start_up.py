"""What lemmatizing a short text does not have to read or import."""

import subprocess
import sys
from pathlib import Path

from mouvance import Card, Lemmatizer
from mouvance.annotation import model_selection
from mouvance.data.sentences import Sentence
from mouvance.models.lemmatizer.lexicon import Lexicon
from mouvance.models.lemmatizer.reranker.model import Reranker
from mouvance.models.store import release

MODEL_DIRECTORY = Path(__file__).parent / "format_2/brnn"


def test_short_text_with_unseen_words_does_not_import_numba():
    code = (
        "import sys, mouvance;"
        "print(mouvance.lemmatize('cocicon se on', sys.argv[1])[0][2], 'numba' in sys.modules)"
    )
    command = [sys.executable, "-c", code, MODEL_DIRECTORY]
    assert subprocess.check_output(command, text=True).split() == ["olla", "False"]


def test_model_selection_reads_no_weights(tmp_path, monkeypatch):
    transducer = Lemmatizer.load(MODEL_DIRECTORY).transducer
    words_by_model = {"first": ["kamala", "tolima"], "second": ["salomi", "misola"]}
    for name, words in words_by_model.items():
        lexicon = Lexicon.from_sentences([Sentence.from_pairs(zip(words, words, strict=True))], {})
        Lemmatizer(transducer, Reranker(lexicon)).save(tmp_path / name, Card(name, "MIT", ""))
        (tmp_path / name / "model.safetensors").unlink()
    directories = {name: tmp_path / name for name in words_by_model}
    for module in (model_selection, release):
        monkeypatch.setattr(module, "find_released_models", lambda: directories)
    for name, words in words_by_model.items():
        assert model_selection.select_model({"text": words}) == name
