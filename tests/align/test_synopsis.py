"""The synoptic table."""

import random
from collections import Counter
from dataclasses import replace

import pytest

from mouvance.align.link import Corrections
from mouvance.align.pairwise import align_witnesses
from mouvance.align.tables.synopsis import synoptic_table


def get_line_numbers(table):
    return [tuple(line and line.pos for line in row) for row in table]


def test_moved_lines_share_a_row_and_insertions_keep_their_position(make_poem, generate_verses):
    verses, (insertion,) = generate_verses(10), generate_verses(1, seed=1)
    poems = [
        make_poem(verses, "a"),
        make_poem(verses[6:] + verses[:5], "b"),
        make_poem([*verses[:3], insertion, *verses[3:5]], "c"),
    ]
    rows = get_line_numbers(synoptic_table(poems, align_witnesses(poems)))
    expected = [(3, 7, 3), (None, None, 4), (4, 8, 5), (5, 9, 6), (6, None, None), (7, 1, None)]
    assert rows[2:8] == expected


def test_forbidden_pair_is_not_joined_through_a_third_witness(make_poem, generate_verses):
    poems = [make_poem(generate_verses(5), name) for name in "abc"]
    corrections = {("a", "b"): Corrections(forbidden={(3, 3)})}
    rows = get_line_numbers(synoptic_table(poems, align_witnesses(poems, corrections=corrections)))
    assert len(rows) == 6
    assert all(row[:2] != (3, 3) for row in rows)


def test_implicit_alignment_joins_swapped_verses_but_not_unrelated_ones(make_poem, generate_verses):
    verses = generate_verses(6)
    a = [*verses, "Uuellen olutta panna"]
    b = ["Olven kantaja Manalle", verses[0], verses[2], verses[1], *verses[3:]]
    rows = get_line_numbers(synoptic_table([make_poem(a), make_poem(b)]))
    expected = [(1, 2), (2, 4), (3, 3), (4, 5), (5, 6), (6, 7)]
    assert sorted(row for row in rows if all(row)) == expected


def test_many_poems_are_joined_through_their_nearest_neighbours(make_poem, generate_verses):
    verses = generate_verses(60, seed=1)
    excerpts = [
        verses[:25],
        verses[20:42],
        verses[40:],
        verses[5:15] + verses[45:52],
        verses[30:38],
        verses[55:],
    ]
    table = synoptic_table([make_poem(lines, str(index)) for index, lines in enumerate(excerpts)])
    assert len(table) == 60
    assert all(len({line.text for line in row if line}) == 1 for row in table)


@pytest.mark.parametrize("has_alignments", [False, True])
def test_table_has_every_line_once_in_any_witness_order(make_poem, generate_verses, has_alignments):
    rng = random.Random(0)
    texts = [*generate_verses(12), "?", "…", ""]

    def build_table(poems):
        return synoptic_table(poems, align_witnesses(poems) if has_alignments else None)

    for _ in range(25):
        poems = []
        for name in "abcdef"[: rng.randint(1, 6)]:
            poem = make_poem(rng.choices(texts, k=rng.choice([0, 5, 5, 14])), name)
            lines = [line._replace(kind=rng.choice("VVVLK")) for line in poem.lines]
            poems.append(replace(poem, lines=lines))
        rows = build_table(poems)
        for column, poem in enumerate(poems):
            assert sorted(row[column] for row in rows if row[column]) == poem.lines
        order = rng.sample(range(len(poems)), len(poems))
        expected = Counter(tuple(row[column] for column in order) for row in rows)
        reordered_rows = build_table([poems[column] for column in order])
        assert Counter(reordered_rows) == expected
        assert [row[0] for row in reordered_rows if row[0]] == poems[order[0]].lines
