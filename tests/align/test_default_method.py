"""The default alignment method, on generated witnesses whose correct links are known."""

import random
import unicodedata
from pathlib import Path

import pytest

from mouvance.align.link import KIND_DESCRIPTIONS, Corrections
from mouvance.align.pairwise import align_pair
from mouvance.data.witnesses import read_witness, read_witnesses
from mouvance.errors import MouvanceError

INPUT_DIRECTORY = Path(__file__).parents[1] / "inputs"


def respell_lines(texts):
    return [text.replace("a", "ae").replace("k", "ch").replace("u", "o") for text in texts]


def make_diagonal(line_count):
    return {(pos, pos) for pos in range(1, line_count + 1)}


def make_expected_pairs(source_indices):
    """Return the links to a witness whose lines are those at `source_indices`; None is new text."""
    return {(index + 1, pos) for pos, index in enumerate(source_indices, 1) if index is not None}


def get_pairs(links):
    return {(link.a, link.b) for link in links}


def test_lines_are_linked_across_omissions_insertions_and_moves(align_lines, generate_verses):
    a, insertions = generate_verses(200), generate_verses(10, seed=1)
    order = [*range(40), *range(150, 170), *range(45, 90), 91, 90, *range(92, 120), 180]
    order += [None] * 10 + [*range(120, 150), *range(170, 180), *range(181, 200)]
    b = respell_lines([insertions.pop() if index is None else a[index] for index in order])
    kinds = align_lines(a, b)
    assert set(kinds) == make_expected_pairs(order)
    moved_lines = {pos for (pos, _), kind in kinds.items() if kind == "moved"}
    assert moved_lines - {91, 92} == {*range(151, 171), 181}


def test_split_and_merged_lines_are_detected(align_lines, generate_verses):
    a = generate_verses(30)
    words = a[5].split()
    b = [*a[:5], " ".join(words[:3]), " ".join(words[3:]), *a[6:20], f"{a[20]} {a[21]}", *a[22:]]
    kinds = align_lines(a, respell_lines(b))
    assert kinds[6, 6] == kinds[6, 7] == "split"
    assert kinds[21, 22] == kinds[22, 22] == "merged"
    assert len(kinds) == 31


def test_every_half_line_is_linked_to_its_whole_line(align_lines, generate_verses):
    a = generate_verses(40)
    halves = [" ".join(half) for words in map(str.split, a) for half in (words[:3], words[3:])]
    assert set(align_lines(a, halves)) == {((pos + 1) // 2, pos) for pos in range(1, 81)}


def test_position_identifies_damaged_and_replaced_lines(align_lines, generate_verses):
    a = generate_verses(40)
    b = [*a[:10], *(f"{text[0]}[...]" for text in a[10:18]), "…", *a[19:30], "quux wyx", *a[31:]]
    kinds = align_lines(a, b)
    assert set(kinds) == make_diagonal(40)
    expected_kinds = ["identical", "damaged", "damaged", "replaced"]
    assert [kinds[pos, pos] for pos in (1, 12, 19, 31)] == expected_kinds


def test_systematic_letter_substitutions_are_learned(align_lines, generate_verses):
    a = generate_verses(150)
    substitutions = str.maketrans("aeiosr", "ouaexm")
    assert set(align_lines(a, [text.translate(substitutions) for text in a])) == make_diagonal(150)


def test_formula_at_another_position_is_an_echo_and_not_a_link(make_poem, generate_verses):
    a, formula = generate_verses(150), "then up and spoke the ferryman"
    a[20] = a[70] = formula
    b = list(a)
    a.insert(40, formula)
    b.insert(120, formula)
    alignment = align_pair(make_poem(a, "a"), make_poem(b, "b"), echoes=True)
    links, echoes = get_pairs(alignment.links), get_pairs(alignment.echoes)
    assert len(links) == 150
    assert {(21, 21), (72, 71)} <= links
    assert echoes == {(i, j) for i in (21, 41, 72) for j in (21, 71, 121)} - links


def test_unrelated_texts_have_no_links(align_lines, generate_verses):
    assert align_lines(generate_verses(300), generate_verses(300, seed=1)) == {}


def test_short_poems_are_linked_only_at_their_shared_line(align_lines):
    line = "the river ran heavy with snow"
    a = ["a crow sat on a fence", "and would not fly", line]
    b = [line, "bring me my boots", "my coat and my dog"]
    assert align_lines(a, b) == {(3, 1): "identical"}
    assert align_lines([line], [line]) == {(1, 1): "identical"}
    assert align_lines(a[:1], ["bring me my boots"]) == {}


@pytest.mark.parametrize("alphabet", ["абвгдежзиклмнопрстуфхцчшщы", "αβγδεζηθικλμνξοπρστυφχψωάέ"])
def test_non_latin_scripts_are_aligned(align_lines, generate_verses, alphabet):
    transliteration = str.maketrans("abcdefghijklmnopqrstuvwxyz", alphabet)
    a = [text.translate(transliteration) for text in generate_verses(30)]
    b = [text.translate(transliteration) for text in respell_lines(generate_verses(30))[3:]]
    assert set(align_lines(a, b)) == {(pos + 3, pos) for pos in range(1, 28)}


def test_markup_and_unicode_normalization_are_ignored(make_poem):
    a = make_poem(["väinö laulaa", "a &amp; b kuulee", "5 Väinöl[äh]#1"])
    b = make_poem([unicodedata.normalize("NFD", "väinö laulaa"), "a & b kuulee", "väinöläh"])
    assert align_pair(a, b).links == [(pos, pos, 1.0, "identical") for pos in (1, 2, 3)]


@pytest.mark.parametrize("method", ["default", "iteal"])
def test_lines_without_letters_are_not_linked(align_lines, generate_verses, method):
    a = generate_verses(12)
    a[2], a[4], a[6], a[8] = "?", "- - - -", "", "…"
    expected = make_diagonal(12) - {(3, 3), (5, 5), (7, 7), (9, 9)}
    assert set(align_lines(a, a, method=method)) == expected
    assert align_lines([], a, method=method) == {}
    assert align_lines(["?"], ["?"], method=method, echoes=True) == {}


def test_very_long_and_very_repetitive_lines_link_to_themselves(align_lines, generate_verses):
    a = generate_verses(10)
    a[3], a[6] = " ".join(generate_verses(200, seed=1)), "ab" * 300
    assert set(align_lines(a, a)) == make_diagonal(10)
    refrains = ["la la la"] * 2000
    assert set(align_lines(refrains, refrains, echoes=True)) == make_diagonal(2000)


def test_repeated_lines_are_linked_in_order(align_lines, generate_verses):
    song = (INPUT_DIRECTORY / "sung-twice.txt").read_text(encoding="utf-8").splitlines()
    generated_songs = (
        [verse for verse in generate_verses(200 // repeat_count) for _ in range(repeat_count)]
        for repeat_count in (2, 3, 4)
    )
    for a in (song, song[:1] * 2, song[:1] * 20, song[1:3] * 20, *generated_songs):
        b = [text.replace("v", "w").replace("k", "ch") + "n" for text in a]
        assert set(align_lines(a, a)) == set(align_lines(a, b)) == make_diagonal(len(a))


def test_lines_repeated_with_variation_are_linked_in_order(align_lines, generate_verses):
    rng, verses = random.Random(0), generate_verses(100)

    def replace_random_word(text):
        words = text.split()
        words[rng.randrange(len(words))] = rng.choice(verses).split()[-1]
        return " ".join(words)

    order = [*range(30), 31, 30, *range(32, 60), *range(65, 100)]
    a = [replace_random_word(verse) for verse in verses for _ in range(2)]
    b = [replace_random_word(verses[index]) for index in order for _ in range(2)]
    expected = {(2 * i + offset, 2 * j + offset) for j, i in enumerate(order) for offset in (1, 2)}
    assert len(expected - set(align_lines(a, respell_lines(b)))) <= 2
    unrepeated_pairs = align_lines(a, [verses[index] for index in order])
    assert [
        (pos - 1) // 2 for pos, _ in sorted(unrepeated_pairs, key=lambda pair: pair[1])
    ] == order


def test_prose_lines_are_aligned():
    paths = [INPUT_DIRECTORY / "saga-A.xml", INPUT_DIRECTORY / "saga-B.xml"]
    alignment = align_pair(*read_witnesses(paths))
    assert get_pairs(alignment.links) == make_diagonal(3)
    assert repr(alignment) == "<Alignment of saga-A and saga-B: 3 links (default)>"


@pytest.mark.parametrize("verse_count", [6, 40, 100])
def test_paragraphs_are_compared_over_their_full_length(align_lines, generate_verses, verse_count):
    prefix, suffix = " ".join(generate_verses(3, seed=98)), " ".join(generate_verses(3, seed=99))
    a = [" ".join([prefix, *generate_verses(verse_count, seed), suffix]) for seed in range(8)]
    order = [5, 2, 7, 0, 3, 6, 1, 4]
    b = [a[index].replace("k", "ch") for index in order]
    assert set(align_lines(a, b)) == make_expected_pairs(order)
    unrelated_a, unrelated_b = (
        [" ".join(generate_verses(verse_count, seed)) for seed in seeds]
        for seeds in (range(8), range(10, 18))
    )
    assert not align_lines(unrelated_a, unrelated_b)


def test_duplicated_passage_is_linked_to_one_occurrence(align_lines, generate_verses):
    assert set(align_lines(generate_verses(60), generate_verses(60) * 2)) == make_diagonal(60)


def test_posteriors_stay_accurate_over_many_jumps(align_lines, generate_verses):
    a = generate_verses(6000)
    starts = random.Random(0).sample(range(0, 6000, 3), 2000)
    order = [start + offset for start in starts for offset in range(3)]
    kinds = align_lines(a, [a[index] for index in order])
    assert len(kinds.keys() ^ make_expected_pairs(order)) < 10


def test_invariants_hold_for_random_witnesses(make_poem, generate_verses):
    rng = random.Random(0)
    texts = [*generate_verses(15), "", "?", "…", "a…", "la la", "x", "漢字 かな", "한글 노래"]
    for _ in range(80):
        a, b = (make_poem(rng.choices(texts, k=rng.randint(0, 25)), name) for name in "ab")
        alignment = align_pair(a, b, echoes=True)
        assert align_pair(b, a, echoes=True).swap_sides() == alignment
        assert all(0 <= link.score <= 1 for link in alignment.links)
        assert all(link.kind in KIND_DESCRIPTIONS for link in alignment.links)
        assert not get_pairs(alignment.links) & get_pairs(alignment.echoes)
        for side, multiline_kind in ((0, "split"), (1, "merged")):
            positions = [link[side] for link in alignment.links if link.kind != multiline_kind]
            assert len(positions) == len(set(positions))


def test_other_lines_are_realigned_around_corrections(align_lines, generate_verses):
    stanza, other_stanza = generate_verses(6), generate_verses(6, seed=1)
    a, b = stanza, [*stanza, *other_stanza, *stanza]
    for offset in (0, 12):
        kinds = align_lines(a, b, corrections=Corrections(forced={(3, offset + 3)}))
        assert set(kinds) == {(pos, offset + pos) for pos in range(1, 7)}
        assert kinds[3, offset + 3] == "forced"
    kinds = align_lines(a, b, corrections=Corrections(forbidden=make_diagonal(6)))
    assert set(kinds) == {(pos, 12 + pos) for pos in range(1, 7)}


def test_random_corrections_are_always_applied(make_poem, generate_verses):
    rng = random.Random(0)
    a = make_poem([*generate_verses(19), "?"], "a")
    b = make_poem(["?", *respell_lines(generate_verses(19))], "b")
    all_pairs = [(i, j) for i in range(1, 21) for j in range(1, 21)]
    for _ in range(30):
        forced = set(rng.sample(all_pairs, 5))
        forbidden = {(pos, pos + 1) for pos in rng.sample(range(1, 20), 5)} - forced
        links = align_pair(a, b, corrections=Corrections(forced, forbidden)).links
        assert forced == get_pairs(link for link in links if link.kind == "forced")
        assert not forbidden & get_pairs(links)


def test_overlong_line_invalid_correction_and_unknown_method_are_rejected(make_poem):
    a = make_poem(["one line"])
    with pytest.raises(MouvanceError, match="line 1: 300,000 characters exceed the limit"):
        align_pair(a, make_poem(["word " * 60_000]))
    with pytest.raises(MouvanceError, match="line 2"):
        align_pair(a, a, corrections=Corrections({(1, 2)}))
    with pytest.raises(MouvanceError, match="default, paper, iteal"):
        align_pair(a, a, "best")


def test_unrelated_real_poems_have_few_links(real_data):
    a = read_witness(real_data / "witnesses/elegast/A.txt")
    b = read_witness(real_data / "witnesses/martijn/O.txt")
    assert len(align_pair(a, b).links) <= 10
