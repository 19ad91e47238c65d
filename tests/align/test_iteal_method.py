"""The iteal alignment method."""

import random

import pytest

from mouvance.align.methods import ItealSettings
from mouvance.align.pairwise import align_pair
from mouvance.errors import MouvanceError


@pytest.mark.parametrize(
    ("line_b", "settings", "is_linked"),
    [
        ("the ryver ran heavy", ItealSettings(), True),
        ("the ryver ran heavy", ItealSettings(similarity=0.9, broken=False), False),
        ("the wide river ran", ItealSettings(), True),
        ("the wide river ran", ItealSettings(broken=False), False),
        ("the river ran by a mill in spring", ItealSettings(coverage=0.6), False),
        ("heavy ran river the", ItealSettings(), False),
        ("heavy ran river the", ItealSettings(ngram=1), True),
    ],
)
def test_each_setting_affects_the_link(make_poem, line_b, settings, is_linked):
    links = align_pair(make_poem(["the river ran heavy"]), make_poem([line_b]), settings).links
    assert bool(links) == is_linked


def has_run_at(words_a, words_b, i, j, length):
    """Return whether a possibly broken run of `length` matches starts at indices `i` and `j`."""
    if i >= len(words_a) or j >= len(words_b) or words_a[i] != words_b[j]:
        return False
    return length == 1 or any(
        has_run_at(words_a, words_b, i + step_a, j + step_b, length - 1)
        for step_a in (1, 2)
        for step_b in (1, 2)
    )


def is_linked_by_definition(words_a, words_b):
    match_count = sum(word in words_b for word in words_a) + sum(
        word in words_a for word in words_b
    )
    return match_count >= 0.5 * (len(words_a) + len(words_b)) and any(
        has_run_at(words_a, words_b, i, j, 3)
        for i in range(len(words_a))
        for j in range(len(words_b))
    )


def test_kernel_matches_the_reference_implementation(make_poem):
    rng = random.Random(0)
    a, b = ([rng.choices("abcdefg", k=rng.randint(1, 7)) for _ in range(40)] for _ in range(2))
    expected = {
        (pos_a, pos_b)
        for pos_a, words_a in enumerate(a, 1)
        for pos_b, words_b in enumerate(b, 1)
        if is_linked_by_definition(words_a, words_b)
    }
    links = align_pair(make_poem(map(" ".join, a)), make_poem(map(" ".join, b)), "iteal").links
    assert {(link.a, link.b) for link in links} == expected != set()


def test_too_many_links_raise_an_error(make_poem):
    with pytest.raises(MouvanceError, match="links per line"):
        align_pair(make_poem(["la la la"] * 300), make_poem(["la la la"] * 300), "iteal")
