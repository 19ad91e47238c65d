import numpy as np
import pytest
import torch

import mouvance
from mouvance.data.sentences import Sentence
from mouvance.models.lemmatizer.lexicon import Lexicon
from mouvance.models.lemmatizer.reranker.analogy import AnalogyIndex
from mouvance.models.lemmatizer.reranker.mlp import RerankerMLP
from mouvance.models.lemmatizer.segment_softmax import compute_log_softmax
from mouvance.training.lemmatizer import reranker_module
from mouvance.training.lemmatizer.job import LemmatizerTraining
from mouvance.training.lemmatizer.linear_weights import RankingExamples, fit_softmax


def test_fit_recovers_generating_weights():
    rng, true_weights = np.random.default_rng(0), np.array([2.0, -1.0, 0.0])
    features = rng.normal(size=(5000, 3, 3))
    # The last is the null logit.
    scores = np.column_stack([features @ true_weights, np.zeros(5000)])
    outcomes = (scores + rng.gumbel(size=scores.shape)).argmax(1)
    is_correct = (outcomes[:, None] == np.arange(3)).ravel()
    weights = fit_softmax(
        features.reshape(-1, 3), np.full(5000, 3), is_correct, np.zeros(3), 0.1, 0.0
    )
    assert weights == pytest.approx(true_weights, abs=0.1)


def test_weight_of_constant_feature_keeps_its_prior():
    features = np.array([[1.0, 0.0], [0.0, 0.0]])
    weights = fit_softmax(features, np.array([2]), np.array([True, False]), np.array([0, 3.0]), 1.0)
    assert weights[0] > 0
    assert weights[1] == pytest.approx(3)


def test_each_segment_is_normalized_separately():
    log_probabilities = compute_log_softmax(np.log([1.0, 3.0, 1.0]), np.array([2, 1]), 0.0)
    assert np.exp(log_probabilities) == pytest.approx([0.2, 0.6, 0.5])


def test_hidden_layer_learns_feature_interaction(tmp_path, monkeypatch):
    features = np.random.default_rng(0).normal(size=(2, 2000)).astype(np.float32).T
    is_correct = features[:, 0] * features[:, 1] > 0  # Each token has one candidate.
    examples = RankingExamples(features, np.zeros(2000), is_correct, np.ones(2000, int))
    documents = []

    def train_layer(settings, run):
        mlp = reranker_module.train_reranker_mlp(run, settings.reranker, examples, [])
        documents.append(mlp.to_document(["a", "b"]))

    monkeypatch.setattr(LemmatizerTraining, "train", train_layer)
    mouvance.train("logger=disabled", f"output_dir='{tmp_path}'")
    mlp = RerankerMLP.from_document(*documents, ["b", "a"])
    scores = mlp(torch.from_numpy(features[:, ::-1].copy()))
    assert np.mean((scores > 0).numpy() == is_correct) > 0.9


def test_analogy_finds_known_lemmas():
    lemmas = {"amat": "amo", "cantat": "canto", "portant": "porto", "fecerat": "facio"}
    lexicon = Lexicon.from_sentences([Sentence.from_pairs(lemmas.items())], {})
    analogies, tables = AnalogyIndex(lexicon), lexicon.tables
    matches = [
        analogies.find_lemmas_by_rule(["portat"]),
        analogies.find_lemmas_by_spelling(tables.folded_forms.find_ids(["kantat"])),
        analogies.find_lemmas_by_stem(["fekerunt"]),
    ]
    found_lemmas = [tables.lemmas.get_strings(lemma_ids) for lemma_ids, _ in matches]
    assert found_lemmas == [["porto"], ["canto"], ["facio"]]
