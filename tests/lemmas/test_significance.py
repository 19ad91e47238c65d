"""Intervals and p-values: their level under the null hypothesis, and texts too short for them."""

import numpy as np
import pytest
from scipy import stats

import mouvance
from mouvance.eval.lemmas.accuracy import Bootstrap
from mouvance.eval.lemmas.significance import adjust_p_values, compare_groups

LENGTHS = np.random.default_rng(0).integers(3, 30, 200)


def sample_counts(rng, run_count, seed_deviation=0.0, sentence_deviation=0.0, mean=1.5):
    logits = mean + rng.normal(0, sentence_deviation, len(LENGTHS))
    logits = logits + rng.normal(0, seed_deviation, (run_count, 1))
    return rng.binomial(LENGTHS, 1 / (1 + np.exp(-logits)))


@pytest.mark.parametrize("is_paired_by_seed", [True, False])
@pytest.mark.parametrize("deviations", [(0.3, 0), (0, 0.7), (0.2, 0.7)])
def test_equal_groups_are_rejected_at_most_at_the_nominal_level(deviations, is_paired_by_seed):
    rng = np.random.default_rng(1)
    results = [
        compare_groups(
            *(sample_counts(rng, 2, *deviations) for _ in range(2)), LENGTHS, is_paired_by_seed
        )
        for _ in range(400)
    ]
    assert np.mean([result.p < 0.05 for result in results]) <= 0.07
    assert all((result.p < 0.05) == (np.prod(result.interval) > 0) for result in results)


def test_a_real_difference_is_significant():
    rng = np.random.default_rng(2)
    first, second = (sample_counts(rng, 5, 0.05, mean=mean) for mean in (1.8, 1.5))
    result = compare_groups(first, second, LENGTHS, True)
    assert result.p < 0.01 and 0 < result.interval[0] < result.difference < result.interval[1]


def test_each_source_of_variance_alone_gives_the_paired_t_test():
    lengths = np.full(50, 20)
    first, second = np.random.default_rng(3).integers(10, 20, (2, 1, 50))
    expected_p = stats.ttest_rel(first[0], second[0]).pvalue
    assert compare_groups(first, second, lengths, True).p == pytest.approx(expected_p)

    first, second = np.array([[15, 18, 12], [14, 15, 10]])
    first_counts, second_counts = (np.repeat(runs[:, None], 50, 1) for runs in (first, second))
    result = compare_groups(first_counts, second_counts, lengths, True)
    assert result.p == pytest.approx(stats.ttest_rel(first, second).pvalue)


def test_groups_that_hardly_differ_get_no_small_p_value():
    counts = np.tile(LENGTHS, (3, 1))
    assert compare_groups(counts, counts, LENGTHS, True) == (0, None, 1)
    result = compare_groups(counts, counts - (np.arange(200) < 5), LENGTHS, True)
    assert (result.interval, result.p) == (None, 1 / 16)
    assert compare_groups(counts[:, :9], 0 * counts[:, :9], LENGTHS[:9], True) == (100, None, None)


def test_holm_correction_is_monotonic_and_skips_missing_values():
    assert adjust_p_values([0.04, None, 0.01, 0.03]) == pytest.approx([0.06, None, 0.03, 0.06])


def test_bootstrap_claims_no_certainty_from_few_errors():
    correct_mask = np.ones(50, bool)
    perfect, imperfect = Bootstrap(correct_mask, 0), Bootstrap(np.arange(50) >= 5, 0)
    expected = stats.binomtest(50, 50).proportion_ci(method="wilson")
    assert perfect.compute_interval() == pytest.approx([100 * expected.low, 100])
    assert perfect.compute_p_value(imperfect) >= stats.binomtest(5, 5).pvalue


def test_test_set_of_two_tokens_has_no_interval_or_p_value(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "gold.tsv").write_text("a\tx\nb\ty\n")
    overrides = ["data=tsv", "data.test=gold.tsv", "task.predictions=gold.tsv", "task.models=null"]
    metrics = mouvance.evaluate(*overrides, "logger=disabled", "output_dir=out")
    assert [scores["interval"] for scores in metrics["systems"].values()] == [None, None]
    assert [(test["difference"], test["p"]) for test in metrics["paired_tests"]] == [(100, None)]
    assert "need at least 30 scored tokens" in capsys.readouterr().out
    assert "95%" not in (tmp_path / "out/report.html").read_text()
