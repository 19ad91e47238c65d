"""The choice among the occurrences of a repeated verse, and links by position."""

import pytest

from mouvance.align.link import Link
from mouvance.align.pairwise import align_pair
from mouvance.data.corpus import read_poems


def test_episode_in_place_is_preferred_to_a_closer_repetition(align_lines, generate_verses):
    verses, episode = generate_verses(40), generate_verses(6, seed=1)
    reworded_episode = [text.rsplit(maxsplit=2)[0] for text in episode]
    a = [*verses[:10], *reworded_episode, *verses[10:30], *episode, *verses[30:]]
    b = [*verses[:10], *episode, *verses[10:]]
    kinds = align_lines(a, b)
    assert {(pos, pos) for pos in range(1, 37)} <= kinds.keys()
    assert "moved" not in kinds.values()


def test_moved_episode_keeps_the_formula_that_it_contains(align_lines, generate_verses):
    formula, verses = "then up and spoke the ferryman", generate_verses(60)
    verses[5] = verses[25] = verses[45] = formula
    order = [*range(20), *range(30, 60), *range(20, 30)]
    kinds = align_lines(verses, [verses[index] for index in order])
    assert set(kinds) == {(index + 1, pos) for pos, index in enumerate(order, 1)}


def test_two_shared_verses_are_not_linked_by_position(align_lines, generate_verses):
    a = generate_verses(40)
    b = list(a)
    a[20], b[20] = a[3], a[35]
    assert set(align_lines(a, b)) == {(pos, pos) for pos in range(1, 41) if pos != 21}


@pytest.mark.parametrize(
    ("kind", "score", "is_expected"),
    [
        ("replaced", 0.5, True),
        ("damaged", 0.1, True),
        ("damaged", 0.8, False),
        ("forced", 0, False),
    ],
)
def test_link_is_positional_without_textual_evidence(kind, score, is_expected):
    assert Link(1, 1, score, kind).is_positional is is_expected


def test_repeated_episodes_of_real_songs_are_linked_in_place(real_data):
    poems = {poem.id: poem for poem in read_poems(real_data / "skvr/skvr_01_2.xml")}
    links = align_pair(poems["skvr01108280"], poems["skvr01108300"]).links
    pairs = {(link.a, link.b) for link in links if link.kind != "moved"}
    assert {(23, 33), (24, 34), (25, 35), (88, 88), (89, 89), (108, 92)} <= pairs
    assert (78, 78) not in pairs
