"""The word aligner, and the classification of the differences in its rows."""

import random
import textwrap

import numpy as np
import pytest

from mouvance.collation.aligner import collate
from mouvance.collation.alignment import band
from mouvance.data.documents import HEADING, NORMALIZED, PROSE, Line, Mark, Poem
from mouvance.errors import MouvanceError


@pytest.fixture
def collate_texts(make_poem):
    """Return a function that collates texts, each of which is a string or a list of words."""

    def build_collation(*texts):
        poems = [
            make_poem(text.split("\n") if isinstance(text, str) else [" ".join(text)], f"W{index}")
            for index, text in enumerate(texts)
        ]
        return collate(poems)

    return build_collation


@pytest.fixture
def generate_words(generate_verses):
    return lambda count, seed=0: " ".join(generate_verses(count // 5 + 1, seed)).split()[:count]


def get_row_texts(collation):
    return [
        tuple(
            words[index].text if index >= 0 else ""
            for words, index in zip(collation.words, row, strict=True)
        )
        for row in collation.table.tolist()
    ]


def get_aligned_pairs(collation):
    """Return the pairs of word indices that the first two witnesses have in one row."""
    return {tuple(pair) for pair in collation.table[:, :2].tolist() if min(pair) >= 0}


def get_variant_rows(collation):
    row_texts = get_row_texts(collation)
    variant_mask = collation.readings.min(1) != collation.readings.max(1)
    return [row_texts[row] for row in np.flatnonzero(variant_mask)]


def get_cell_arrays(collation):
    return (
        collation.table,
        collation.moved_mask,
        collation.lacuna_mask,
        collation.readings,
        collation.joined_mask,
        collation.transposition_rows,
    )


def respell_words(words):
    return [word.replace("a", "ae").replace("k", "ch").replace("u", "o") for word in words]


def test_aligns_omissions_additions_and_replacements(collate_texts):
    collation = collate_texts(
        "The grey heron stands alone by the river.",
        "the gray heron stood by the riuer",
        "The old grey crane stands alone by the river",
    )
    assert get_row_texts(collation) == [
        ("The", "the", "The"),
        ("", "", "old"),
        ("grey", "gray", "grey"),
        ("heron", "heron", "crane"),
        ("stands", "stood", "stands"),
        ("alone", "", "alone"),
        ("by", "by", "by"),
        ("the", "the", "the"),
        ("river.", "riuer", "river"),
    ]
    assert repr(collation) == "<Collation of 3 witnesses (W0, W1, W2) in 9 rows>"


@pytest.mark.parametrize("connector", ["and", ",", "et", "&"])
def test_content_word_is_matched_in_preference_to_function_word(collate_texts, connector):
    for text_a, text_b in [
        (
            f"they brought barley {connector} to market",
            f"they brought {connector} barley to market",
        ),
        (
            f"they brought barley {connector} honey home",
            f"they brought cheese {connector} barley home",
        ),
    ]:
        assert ("barley", "barley") in get_row_texts(collate_texts(text_a, text_b))
        assert ("barley", "barley") in get_row_texts(collate_texts(text_b, text_a))


def test_eye_skip_is_one_omission_after_first_repeated_phrase(collate_texts, generate_words):
    start, phrase = generate_words(20), generate_words(8, 1)
    skipped, end = generate_words(15, 2), generate_words(20, 3)
    collation = collate_texts(start + phrase + skipped + phrase + end, start + phrase + end)
    assert np.flatnonzero(collation.table[:, 1] < 0).tolist() == list(range(28, 51))
    assert not collation.lacuna_mask.any()


def test_moved_passage_is_aligned_with_its_counterpart(collate_texts, generate_words):
    words = generate_words(900)
    order = [*range(100), *range(700, 730), *range(100, 300), *range(500, 700), *range(730, 900)]
    collation = collate_texts(words, respell_words([words[index] for index in order]), words[:-1])
    assert get_aligned_pairs(collation) == {(source, index) for index, source in enumerate(order)}
    assert np.argwhere(collation.moved_mask).tolist() == [[row, 1] for row in range(700, 730)]
    restored = collation.restore_witness_order()
    assert not restored.moved_mask.any() and len(restored.table) == 930


def test_rows_follow_majority_order(collate_texts, generate_words):
    words = generate_words(400)
    longest = words[:50] + words[300:330] + words[50:300] + words[330:]
    collation = collate_texts(longest, words[20:], words[:-20], words[:150] + words[170:])
    assert collation.moved_mask.sum(0).tolist() == [30, 0, 0, 0]


def test_duplicated_passage_is_not_marked_as_moved(collate_texts, generate_words):
    words = generate_words(300)
    collation = collate_texts(words, words[:140] + words[100:112] + words[140:])
    assert not collation.moved_mask.any() and len(get_aligned_pairs(collation)) == 300


def test_fragments_are_located_and_have_lacunae_elsewhere(collate_texts, generate_words):
    words = generate_words(3000)
    collation = collate_texts(words, respell_words(words[2000:2030]), words[40:100], words[2:])
    assert get_aligned_pairs(collation) == {(2000 + index, index) for index in range(30)}
    assert collation.lacuna_mask.sum(0).tolist() == [0, 2970, 2940, 0]


@pytest.mark.parametrize("lacuna_mark", ["…", "[...]", "[. . .]"])
def test_lacuna_is_distinguished_from_omission(collate_texts, generate_words, lacuna_mark):
    words = generate_words(60)
    collation = collate_texts(words, [*words[:10], lacuna_mark, *words[20:40], *words[45:]])
    empty_mask, lacuna_mask = collation.table[:, 1] < 0, collation.lacuna_mask[:, 1]
    assert collation.table[empty_mask & lacuna_mask, 0].tolist() == list(range(10, 20))
    assert collation.table[empty_mask & ~lacuna_mask, 0].tolist() == list(range(40, 45))


def test_unrelated_texts_share_few_rows(collate_texts, generate_words):
    collation = collate_texts(generate_words(2000), generate_words(2000, 1))
    assert len(get_aligned_pairs(collation)) < 20


def test_fully_repetitive_texts_are_aligned(collate_texts):
    collation = collate_texts(["la"] * 3000, ["la"] * 3000)
    assert get_aligned_pairs(collation) == {(index, index) for index in range(3000)}
    assert len(get_aligned_pairs(collate_texts(["la", "lo"] * 300, ["la", "lo"] * 200))) == 400


def test_word_division_is_not_a_variant(collate_texts):
    collation = collate_texts(
        "he came to day neverthelesse in peace", "he came today never the lesse in war"
    )
    assert get_variant_rows(collation) == [("peace", "war")]
    assert collation.joined_mask.sum(0).tolist() == [2, 1]


def test_transposed_word_keeps_its_order_and_records_target_row(collate_texts):
    majority_text = "then the heron slowly flew over the reeds"
    transposed_text = "then the heron flew slowly over the reeds"
    collation = collate_texts(majority_text, transposed_text, majority_text)
    ((row, witness),) = np.argwhere(collation.transposition_rows >= 0)
    assert witness == 1 and not collation.moved_mask.any()
    row_texts = get_row_texts(collation)
    assert row_texts[row][1] == row_texts[collation.transposition_rows[row, 1]][0]


def test_systematic_edit_is_spelling_and_isolated_edit_is_variant(collate_texts, generate_words):
    words = [*generate_words(300), "herons", "stand"]
    copy = [word.replace("o", "ou") for word in words[:-2]] + ["heroun", "stand."]
    assert get_variant_rows(collate_texts(words, copy)) == [("herons", "heroun")]


def test_forms_that_witnesses_distinguish_are_variants(collate_texts, generate_words):
    words = [
        word
        for seed in range(5)
        for word in (*generate_words(5, seed), "god", *generate_words(3, 9), "good")
    ]
    collation = collate_texts([*words, "good", "end"], [*words, "god", "end"])
    assert get_variant_rows(collation) == [("good", "god")]
    assert get_variant_rows(collate_texts("a good end 11", "a god end 11")) == [("good", "god")]
    assert get_variant_rows(collate_texts("in 11 days", "in 1 days")) == [("11", "1")]


def test_headings_are_skipped_and_normalized_forms_are_compared():
    lines_a = [
        Line(1, "Title", HEADING),
        Line(2, "the  he-", label="5"),
        Line(3, "ron flew ", PROSE),
    ]
    lines_b = [Line(1, "ye", marks=(Mark(0, 2, NORMALIZED, "the"),)), Line(2, "heron flew")]
    collation = collate([Poem("a", lines_a), Poem("b", lines_b)])
    assert get_row_texts(collation) == [("the", "ye"), ("he-\nron", "heron"), ("flew", "flew")]
    assert not get_variant_rows(collation)
    assert collation.get_text(0) == "the  he-\nron flew \n"
    assert collation.words[0][1].line.label == "5"


def test_random_witnesses_keep_every_word_regardless_of_order_and_wrapping(
    make_poem, generate_words
):
    rng = random.Random(0)
    edge_case_tokens = ["?", "…", "a…", "12", "漢字", "x" * 300, "&", "\u0301", "ʰ"]

    def shuffle_passages(words):
        cuts = sorted(rng.choices(range(len(words) + 1), k=4))
        passages = [
            words[start:stop] for start, stop in zip([0, *cuts], [*cuts, None], strict=True)
        ]
        copy = [word for passage in rng.choices(passages, k=rng.randint(0, 6)) for word in passage]
        return " ".join(
            rng.choice(edge_case_tokens) if rng.random() < 0.1 else word for word in copy
        )

    for _ in range(60):
        words = generate_words(rng.choice([0, 1, 3, 40, 150]), rng.randrange(5))
        texts = [shuffle_passages(words) for _ in range(rng.randint(2, 5))]
        collation = collate([make_poem([text], f"W{index}") for index, text in enumerate(texts)])
        for column, text in zip(collation.table.T, texts, strict=True):
            assert sorted(column[column >= 0]) == list(range(len(text.split())))
        assert (collation.table >= 0).any(1).all()
        assert not collation.restore_witness_order().moved_mask.any()

        order = rng.sample(range(len(texts)), len(texts))
        wrapped = [
            textwrap.wrap(text, rng.randint(5, 75), break_long_words=False) for text in texts
        ]
        permuted = collate([make_poem(wrapped[index], f"W{index}") for index in order])
        for actual, expected in zip(
            get_cell_arrays(permuted), get_cell_arrays(collation), strict=True
        ):
            assert np.array_equal(actual, expected[:, order])


def compute_reference_score(match_scores):
    """Return the best path's score by a direct recurrence over all gaps, without a band."""
    word_count, row_count = np.array(match_scores.shape) - 1

    def compute_gap_cost(i, j, end_i, end_j):
        is_at_end = (end_j > j and i in (0, word_count)) or (end_i > i and j in (0, row_count))
        long_cost = band.END_GAP_OPEN if is_at_end else band.LONG_GAP_OPEN
        short_cost = band.SHORT_GAP_OPEN + (end_i - i + end_j - j - 1) * band.SHORT_GAP_EXTEND
        return min(short_cost, long_cost) if i == end_i or j == end_j else long_cost

    scores = np.full(match_scores.shape, -np.inf)
    scores[0, 0] = 0
    for i, j in list(np.ndindex(scores.shape))[1:]:
        earlier_nodes = list(np.ndindex(i + 1, j + 1))[:-1]
        gap_score = max(scores[node] - compute_gap_cost(*node, i, j) for node in earlier_nodes)
        match_score = scores[i - 1, j - 1] + match_scores[i, j] if i and j else -np.inf
        scores[i, j] = max(match_score, gap_score)
    return scores[-1, -1]


def test_best_path_score_matches_reference_recurrence():
    rng = np.random.default_rng(0)
    for _ in range(60):
        word_count, row_count = rng.integers(1, 13, 2)
        match_scores = rng.choice([-30.0, -30.0, 5.0, 20.0], (word_count + 1, row_count + 1))
        word_rows = np.full(word_count, -1)
        score = band.find_best_path(
            band_low=np.zeros(word_count + 1, np.int64),
            band_high=np.full(word_count + 1, row_count),
            node_offsets=np.arange(word_count + 2) * (row_count + 1),
            match_scores=match_scores.ravel(),
            log_present=np.zeros(row_count + 2),
            log_absent=np.full(row_count + 2, -99.0),
            lacuna_scores=np.full(word_count + 1, -99.0),
            word_rows=word_rows,
        )
        expected_score = compute_reference_score(match_scores)
        assert expected_score - 2 * band.LATE_INSERT_MARGIN <= score <= expected_score + 1e-9
        assert (np.diff(word_rows[word_rows >= 0]) > 0).all()


def test_single_witness_is_rejected(make_poem):
    with pytest.raises(MouvanceError, match="from 2 to"):
        collate([make_poem(["alone"])])
