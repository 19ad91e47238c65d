"""The checks of `mouvance check-gpu`, with the CPU in place of a GPU."""

from mouvance.eval import gpu


def test_checks_compare_results_and_continue_after_an_exception(monkeypatch):
    monkeypatch.setattr(gpu, "find_spec", lambda name: None)
    monkeypatch.setattr(gpu, "train", lambda *overrides: 1 / 0)
    # Each model runs twice on each device. Only the first model's results differ between them.
    mock_lemmas = iter([["a"], ["a"], ["b"], ["b"], *[["a"]] * 4])
    monkeypatch.setattr(gpu, "_lemmatize_sentences", lambda *arguments: next(mock_lemmas))
    results = list(gpu.run_gpu_checks("cpu", verse_count=200))
    expected_outcomes = [True, True, False, True, False, False, False]
    assert [result.has_passed for result in results] == expected_outcomes
    assert not results[0].message.startswith("0 of 0")
    assert results[-1].message.startswith("ZeroDivisionError")
