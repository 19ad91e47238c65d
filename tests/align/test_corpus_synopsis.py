"""The fast synoptic table of poems from an index."""

import random
from collections import Counter
from dataclasses import replace

import pytest

from mouvance.align.tables import corpus_synopsis
from mouvance.align.tables.corpus_synopsis import build_corpus_synopsis
from mouvance.align.tables.synopsis import synoptic_table


@pytest.fixture
def build_table(make_poem):
    def get_positions(*texts, clusters=None):
        poems = [make_poem(lines, str(index)) for index, lines in enumerate(texts)]
        rows = build_corpus_synopsis(poems, clusters or [{}] * len(poems))
        return [tuple(line and line.pos for line in row) for row in rows]

    return get_positions


def test_first_poem_keeps_its_order_and_moved_passages_share_rows(build_table, generate_verses):
    verses = generate_verses(30)
    respelled = [text.replace("a", "e") for text in verses]
    rows = build_table(verses[20:] + verses[:5], verses, respelled[:25])
    assert [row[0] for row in rows if row[0]] == list(range(1, 16))
    assert sorted(row[1:] for row in rows) == [
        (pos, pos if pos <= 25 else None) for pos in range(1, 31)
    ]


def test_repeated_episode_is_linked_in_place(build_table, generate_verses):
    verses, episode = generate_verses(30), generate_verses(5, seed=1)
    first, second = (verses[:index] + episode + verses[index:] for index in (5, 25))
    rows = build_table(first[:30] + episode + first[30:], first, second)
    assert {(6, 6, None), (10, 10, None), (31, None, 26), (35, None, 30)} <= set(rows)


def test_cluster_links_verses_that_share_no_trigrams(build_table):
    texts = ["the hawk flew", "go home"], ["a bird rose up", "winter is near"], ["ships sail"]
    assert len(build_table(*texts)) == 5
    texts[1][0] = "the falcon rose"
    assert (1, 1, None) not in build_table(*texts)
    assert (1, 1, None) in build_table(*texts, clusters=[{1: 7}, {1: 7}, {1: 8}])


def test_replaced_verse_is_marked(make_poem, generate_verses):
    verses = generate_verses(9)
    poems = [make_poem(lines) for lines in (verses, verses, [*verses[:4], "quux wyx", *verses[5:]])]
    rows = build_corpus_synopsis(poems, [{}] * 3)
    assert [row.positional_columns for row in rows] == [()] * 4 + [(2,)] + [()] * 4


def test_unrelated_paragraphs_do_not_share_a_row(build_table, generate_verses):
    texts = [[" ".join(generate_verses(40, 3 * i + j)) for j in range(3)] for i in range(3)]
    assert len(build_table(*texts)) == 9


def test_refrain_beyond_the_candidate_limit_uses_the_default_method(make_poem, monkeypatch):
    poems = [make_poem(["la la la"] * 30, name) for name in "abc"]
    expected = synoptic_table(poems)
    assert build_corpus_synopsis(poems, [{}] * 3) == expected
    monkeypatch.setattr(corpus_synopsis, "MAX_CANDIDATE_COUNT", 100)
    assert build_corpus_synopsis(poems, [{}] * 3) == expected


def test_table_has_every_line_once_in_any_order_of_the_poems(make_poem, generate_verses):
    rng, texts = random.Random(0), [*generate_verses(12), "?", "…", "", "x", "漢字"]
    for _ in range(60):
        poems = []
        for name in "abcdef"[: rng.randint(1, 6)]:
            poem = make_poem(rng.choices(texts, k=rng.choice([0, 1, 5, 14])), name)
            poems.append(
                replace(
                    poem, lines=[line._replace(kind=rng.choice("VVVLK")) for line in poem.lines]
                )
            )
        rows = build_corpus_synopsis(poems, [{}] * len(poems))
        for column, poem in enumerate(poems):
            assert sorted(row[column] for row in rows if row[column]) == poem.lines
        reversed_rows = build_corpus_synopsis(poems[::-1], [{}] * len(poems))
        assert Counter(row[::-1] for row in reversed_rows) == Counter(rows)
