import random
import tracemalloc

import numpy as np
import pytest
from scipy.sparse import csr_array, eye_array

from mouvance.eval.poems import compute_precisions, mark_correct_neighbours
from mouvance.index.query.export import get_table
from mouvance.index.query.poems import compare_poems, similar_poems, suggested_types
from mouvance.poems.overlap import count_aligned_clusters, count_aligned_verses
from mouvance.poems.similar import SimilarPairs
from mouvance.poems.suggestions import build_type_matrix, suggest_types
from mouvance.training.jobs import evaluate


def make_pairs(rows):
    """Build `SimilarPairs` from (poem, poem, similarity) rows, with no alignments or duplicates."""
    first_poems, second_poems, similarities = map(np.array, zip(*rows, strict=True))
    aligned_counts, duplicate_mask = np.zeros_like(first_poems), np.zeros(len(rows), bool)
    return SimilarPairs(first_poems, second_poems, similarities, aligned_counts, duplicate_mask)


def count_aligned_naively(first_keys, second_keys, weights):
    """Return the link count of the maximum-weight alignment, by the textbook recurrence."""
    table = [[(0.0, 0)] * (len(second_keys) + 1) for _ in range(len(first_keys) + 1)]
    for i, first_key in enumerate(first_keys):
        for j, second_key in enumerate(second_keys):
            weight = weights[first_key, second_key]
            total_weight, link_count = table[i][j]
            diagonal = total_weight + weight, link_count + (weight > 0)
            table[i + 1][j + 1] = max(diagonal, table[i][j + 1], table[i + 1][j])
    return table[-1][-1][1]


def test_relations_distinguish_duplicates_containment_and_variants(index):
    scores_by_id = {poem.id: scores for poem, scores in similar_poems(index, "demo01")}
    assert list(scores_by_id)[:2] == ["demo04", "demo02"]
    relations = [scores_by_id[poem_id].relation for poem_id in ("demo04", "demo02", "demo05")]
    assert relations == ["duplicate", "similar", "contains"]
    assert scores_by_id["demo05"][:3] == (4, round(4 / 14, 4), 1)
    assert compare_poems(index, "demo05", "demo01").relation == "contained in"
    assert similar_poems(index, "demo01", "duplicate")[0].poem.duplicate_of == "demo01"


def test_poem_without_verses_scores_zero(index):
    assert not similar_poems(index, "demo17")
    assert compare_poems(index, "demo17", "demo01") == (0, 0, 0, None, "similar")


def test_scores_are_symmetric_sorted_and_independent_of_input_order(
    make_index, generate_unrelated_verses
):
    rng = random.Random(1)
    verse_pool = generate_unrelated_verses(rng, 40)
    poems = {f"p{number}": rng.sample(verse_pool, rng.randint(4, 12)) for number in range(60)}
    poems["twin"] = poems["p0"]
    rows = list(get_table(make_index(poems), "similar-poems").rows)
    scores_by_pair = {row[:2]: row[2:6] for row in rows}
    assert scores_by_pair["p0", "twin"][1:] == (1, 1, 1)
    for (first_id, second_id), (sim_raw, sim_l, sim_r, sim) in scores_by_pair.items():
        expected = sim_raw, sim_r, sim_l, sim
        actual = scores_by_pair.get((second_id, first_id), expected)
        assert actual == pytest.approx(expected, abs=2e-4)
    for poem_id in poems:
        similarities = [row[5] for row in rows if row[0] == poem_id]
        assert len(similarities) >= 20
        assert similarities == sorted(similarities, reverse=True)
    shuffled_poems = dict(rng.sample(list(poems.items()), len(poems)))
    shuffled_rows = get_table(make_index(shuffled_poems), "similar-poems").rows
    assert sorted(shuffled_rows, key=lambda row: row[0]) == sorted(rows, key=lambda row: row[0])


def test_long_poem_lists_every_poem_that_it_contains(make_index, generate_unrelated_verses):
    epic = generate_unrelated_verses(random.Random(2), 200)
    excerpts = {f"p{start}": epic[start : start + 4] for start in range(0, 200, 4)}
    assert len(similar_poems(make_index({"epic": epic} | excerpts), "epic", "contains")) == 50


def test_paper_method_applies_its_thresholds_and_equation(make_index, generate_unrelated_verses):
    rng = random.Random(3)
    verses = generate_unrelated_verses(rng, 10)
    poems = {
        "a": verses,
        "four": verses[:4] + generate_unrelated_verses(rng, 2),
        "three": verses[7:],  # The dot product must exceed 3.
        "faint": verses[3:7] + generate_unrelated_verses(rng, 80),  # The cosine must exceed 0.15.
        "reversed": verses[::-1],  # It is a candidate, but its score of 1 / 19 is below 10%.
    }
    results = similar_poems(make_index(poems, "paper"), "a")
    rows = [(poem.id, *scores[:4]) for poem, scores in results]
    assert rows == [("four", 4, 0.4, 0.6667, 0.3333)]


def test_alignment_matches_the_textbook_recurrence():
    rng = np.random.default_rng(0)
    weights = rng.random((6, 6)) * (rng.random((6, 6)) < 0.3) + eye_array(6).toarray()
    poems = [rng.integers(6, size=length) for length in rng.integers(0, 12, 12)]
    starts = np.cumsum([0, *map(len, poems)]).astype(np.int32)
    first_poems, second_poems = np.divmod(np.arange(144), 12)
    keys = np.concatenate(poems).astype(np.int32)
    counts = count_aligned_verses(starts, keys, csr_array(weights), first_poems, second_poems)
    for i, j, count in zip(first_poems, second_poems, counts, strict=True):
        assert count == count_aligned_naively(poems[i], poems[j], weights)


def test_repeated_verse_is_aligned_completely():
    assert count_aligned_clusters(np.zeros(10_000, int), np.zeros(7_000, int)) == 7_000


def test_very_long_repetition_is_aligned_in_bounded_memory():
    tracemalloc.start()
    assert count_aligned_clusters(np.zeros(50_000, int), np.zeros(50_000, int)) == 50_000
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < 200e6


def test_untyped_poems_get_the_types_of_their_neighbours(index):
    assert suggested_types(index, "demo11")[0].type.id == "harp"
    assert suggested_types(index, "demo05")[0].type.id == "smoke"
    assert suggested_types(index, "demo01") == []


def test_suggestion_accuracy_is_measured_on_typed_poems():
    # Of 40 typed poems, 30 have the type of poem 40, which is every poem's only neighbour.
    types = build_type_matrix([(poem, int(30 <= poem < 40)) for poem in range(41)], 42)
    pairs = make_pairs([(poem, 40, 0.9) for poem in (*range(40), 41)])
    suggestions, trials = suggest_types(pairs, types)
    assert trials[-1] == (0.8, 40, 30)
    assert [(row.poem, row.term, row.accuracy) for row in suggestions] == [(41, 0, 0.75)]


def test_evaluation_skips_untyped_neighbours_and_counts_missing_ones_as_incorrect():
    types = build_type_matrix([(0, 0), (2, 0), (2, 1), (3, 1)], 4)
    correct_mask = mark_correct_neighbours(
        make_pairs([(0, 1, 0.9), (0, 2, 0.8), (0, 3, 0.7)]), types
    )
    assert correct_mask[0, :3].tolist() == [True, False, False]
    assert compute_precisions(correct_mask[[0, 3]]) == {"p_at_1": 50, "p_at_10": 5}


def test_evaluation_scores_a_corpus_and_its_index_equally(index, songs_path, tmp_path):
    overrides = "task=poems", "logger=disabled", f"output_dir={tmp_path}"
    corpus_report = evaluate(*overrides, f"task.inputs=['{songs_path}']")
    assert corpus_report["queries"] == 14
    assert corpus_report["default"]["p_at_1"] > 90
    assert corpus_report["default"]["p_at_10"] >= corpus_report["paper"]["p_at_10"] > 0
    index_report = evaluate(*overrides, f"task.index='{index.path}'")
    assert index_report["default"] == corpus_report["default"]
