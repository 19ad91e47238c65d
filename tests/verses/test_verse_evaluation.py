"""The evaluation `task=verses` and its metrics."""

import json
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from mouvance.eval.verses.gold import compute_fleiss_kappa, read_common_labels, score_predictions
from mouvance.training.jobs import evaluate
from mouvance.verses.clustering import cluster_verses
from mouvance.verses.methods import CosineMethod


@pytest.fixture
def task_overrides(invented_poems, invented_table, tmp_path):
    """Overrides for a small evaluation against a synthetic gold standard with two samples."""
    for sample_name, song in (("jukka", 0), ("other", 1)):
        pairs = [
            (first_verse, second_verse, "s" if i == j else "d")
            for i, first_verse in enumerate(invented_poems[f"song{song}-0"])
            for j, second_verse in enumerate(invented_poems[f"song{song}-1"])
        ]
        pairs += [("not in the corpus", "Not in the corpus!", "s"), ("?", "?", "d")]
        sample_rows, result_rows = ["id1,id2,text1,text2\n"], ["id1,id2,class\n"]
        for pair_id, (first_verse, second_verse, label) in enumerate(pairs):
            sample_rows.append(f"{pair_id},{pair_id},{first_verse},{second_verse}\n")
            result_rows.append(f"{pair_id},{pair_id},{label}\n")
        (tmp_path / f"sample-{sample_name}.csv").write_text("".join(sample_rows))
        (tmp_path / f"results-{sample_name}.csv").write_text("".join(result_rows))
    return [
        "task=verses",
        "logger=disabled",
        "data=poems",
        f"data.inputs=['{invented_table}']",
        f"task.gold='{tmp_path}'",
        "task.runs=2",
        "task.dims=[50,100]",
        "task.alphas=[0.7,0.8]",
        "task.pair_methods=[]",
    ]


def test_interrupted_sweep_resumes_from_its_finished_cells(task_overrides, tmp_path, monkeypatch):
    vectorized_dims = []
    original_method = CosineMethod.build_vectors

    def record_dim_and_interrupt_once(self, *arguments):
        vectorized_dims.append(self.settings.dim)
        if vectorized_dims == [50, 100]:
            raise KeyboardInterrupt
        return original_method(self, *arguments)

    monkeypatch.setattr(CosineMethod, original_method.__name__, record_dim_and_interrupt_once)
    with pytest.raises(KeyboardInterrupt):
        evaluate(*task_overrides, f"output_dir='{tmp_path}/runs/1'")
    metrics = evaluate(*task_overrides, f"output_dir='{tmp_path}/runs/2'")
    # The method `paper` builds vectors twice: to score the gold pairs, and to search the corpus.
    assert vectorized_dims == [50, 100, 100, 300, 300]
    assert metrics == json.loads((tmp_path / "runs/2/metrics.json").read_text())
    assert (metrics["pairs"], len(metrics["table"])) == (204, 4)
    assert metrics["methods"]["rules"]["held_out"]["f"] > 80
    assert "False positives of paper" in (tmp_path / "runs/2/report.html").read_text()


def test_paper_method_has_the_same_scores_with_and_without_its_table_cell(task_overrides, tmp_path):
    overrides = [*task_overrides, "task.methods=[paper]"]
    scores = [
        evaluate(*overrides, f"task.dims={dims}", f"output_dir='{tmp_path}/{len(dims)}'")["methods"]
        for dims in ([], [300])
    ]
    assert scores[0]["paper"] | {"seconds": 0} == scores[1]["paper"] | {"seconds": 0}


def test_sentence_transformer_vectors_are_clustered(monkeypatch):
    def encode_texts(texts, **_):
        return np.array([[1.0, 0.0] if "a" in text else [-1.0, 0.1] for text in texts])

    mock_model = SimpleNamespace(encode=encode_texts)
    mock_library = SimpleNamespace(SentenceTransformer=lambda name: mock_model)
    monkeypatch.setitem(sys.modules, "sentence_transformers", mock_library)
    clustering = cluster_verses(["sika", "porsas", "lintu"], "sentence-transformers:any")
    assert clustering.verse_clusters().tolist() == [1, 1, 2]


def test_scores_are_precision_recall_and_f_in_percent():
    predictions, gold_labels = np.array([1, 1, 0, 0], bool), np.array([1, 0, 1, 1], bool)
    assert score_predictions(predictions, gold_labels) == pytest.approx((50, 100 / 3, 40))


def test_fleiss_kappa_is_zero_for_chance_agreement():
    assert compute_fleiss_kappa({"a": np.array([1, 1, 0, 0]), "b": np.array([1, 0, 1, 0])}) == 0


def test_fleiss_kappa_of_the_gold_standard_matches_the_paper(real_data):
    labels = read_common_labels(sorted((real_data / "verse-equivalence").glob("*.csv")))
    assert compute_fleiss_kappa(labels) == pytest.approx(0.915, abs=0.002)
