"""Tests of clustering multilingual corpora, unfamiliar spellings and scripts, and prose."""

import random

import numpy as np
import pytest

from mouvance.data.corpus import read_poems
from mouvance.verses.clustering import cluster_poems, cluster_verses
from mouvance.verses.explanation import explain

FINNISH = """vaka vanha väinämöinen tietäjä iänikuinen laulaa savu saarella palaa tuli niemen
tutkamessa veno vesille vieri kultainen käki kukkuu metsän neito emäntä olutta kantoi"""
DUTCH = """die coninc sprac ghi heeren wel ghedaen scone vrouwe minne draghen werelt dicke sach
hoort ghesworen borch swert ridder vrient dach nacht godt wijsheit doecht scande gheven"""
HUNGARIAN = """szép virág leány megyek erdő zöld madár szívem rózsám gyöngy hegyek között folyó
édesanyám csillag ragyog búza mező szerelem könnyem hosszú úton elmegyek babám"""


def generate_songs(vocabulary, id_prefix, song_count, verse_count=8):
    """Return two versions of each song. In the second, some words lack their last letter."""
    rng, poems = random.Random(0), {}
    for song in range(song_count):
        verses = [rng.sample(vocabulary.split(), 4) for _ in range(verse_count)]
        poems[f"{id_prefix}{song}a"] = "\n".join(map(" ".join, verses))
        poems[f"{id_prefix}{song}b"] = "\n".join(
            " ".join(word[: rng.choice([-1, None])] for word in verse) for verse in verses
        )
    return read_poems(poems)


def generate_lines(line_count, word_count):
    """Return lines in a synthetic language with Zipf-distributed words."""
    rng = random.Random(0)
    syllables = [
        onset + vowel + coda
        for onset in "bdfghklmnprstw"
        for vowel in "aeiou"
        for coda in ("", "n", "r")
    ]
    lexicon = ["".join(rng.choices(syllables, k=rng.randint(1, 3))) for _ in range(1500)]
    weights = [1 / (rank + 3) for rank in range(len(lexicon))]
    return [" ".join(rng.choices(lexicon, weights, k=word_count)) for _ in range(line_count)]


def canonicalize_labels(labels):
    """Replace each label by the index of its first occurrence."""
    _, first_indices, inverse = np.unique(labels, return_index=True, return_inverse=True)
    return first_indices[inverse].tolist()


def assert_clustered_independently(*corpora):
    """Assert that each corpus has the same clusters alone as in the union; return the latter's."""
    joint_clustering = cluster_poems([poem for corpus in corpora for poem in corpus])
    start = 0
    for corpus in corpora:
        clustering = cluster_poems(corpus)
        stop = start + len(clustering.positions)
        for level in clustering.labels:
            joint_labels = canonicalize_labels(joint_clustering.verse_clusters(level)[start:stop])
            assert joint_labels == canonicalize_labels(clustering.verse_clusters(level))
        start = stop
    return joint_clustering


def measure_copy_accuracy(lines, copies, method="default"):
    """Return the fraction of `lines` whose cluster consists of exactly the line and its copy."""
    labels = cluster_verses([*lines, *copies], method).verse_clusters()
    line_labels, copy_labels = labels.reshape(2, -1)
    has_two_members = np.bincount(labels)[line_labels] == 2
    return np.mean((line_labels == copy_labels) & has_two_members)


@pytest.mark.parametrize("vocabulary", [DUTCH, HUNGARIAN], ids=["Dutch", "Hungarian"])
def test_short_poems_are_clustered_independently_of_finnish_ones(vocabulary):
    clustering = assert_clustered_independently(
        generate_songs(vocabulary, "other", 8), generate_songs(FINNISH, "fin", 30)
    )
    assert clustering.method == "default"
    assert clustering.languages == [("learned", 480), ("adaptive", 128)]


def test_long_poems_in_three_languages_are_clustered_independently():
    corpora = [
        generate_songs(vocabulary, vocabulary[:3], 1, 120)
        for vocabulary in (DUTCH, HUNGARIAN, FINNISH)
    ]
    assert len(assert_clustered_independently(*corpora).languages) == 3


def test_language_is_detected_per_verse_in_a_mixed_list():
    poems = generate_songs(DUTCH, "dut", 8) + generate_songs(FINNISH, "fin", 30)
    clustering = cluster_verses([line.text for poem in poems for line in poem.verses])
    assert clustering.languages == [("learned", 480), ("adaptive", 128)]


def test_equivalent_verses_are_linked_across_languages():
    finnish = read_poems({"fin": "Sinikirja lintunen\nlensi meidän koppeliin"})
    estonian = read_poems({"est": "Sinikirja lindunõ\nlendas meie koppelisse"})
    dutch = generate_songs(DUTCH, "dut", 4)
    dutch[0].lines[0] = dutch[0].lines[0]._replace(text="Sinikirja lintune")
    clustering = cluster_poems([*finnish, *estonian, *dutch, *generate_songs(FINNISH, "f", 8)])
    assert len(clustering.languages) == 2
    assert len(set(clustering.verse_clusters()[[0, 2, 4]])) == 1


def test_default_method_learns_systematic_letter_substitutions():
    lines, rng = generate_lines(300, 4), random.Random(1)
    spelling = {"t": "z", "k": "ch", "a": "o", "p": "f", "n": "ng", "r": "l", "e": "i", "w": "b"}
    copies = [
        "".join(spelling.get(letter, letter) if rng.random() < 0.8 else letter for letter in line)
        for line in lines
    ]
    assert measure_copy_accuracy(lines, copies) > 0.85
    assert measure_copy_accuracy(lines, copies, "rules") < 0.5


@pytest.mark.parametrize("separator", ["", " "])
def test_copies_without_spaces_are_clustered_with_their_originals(separator):
    lines = [line.replace(" ", separator) for line in generate_lines(100, 7)]
    copies = [f"{line[:9]}x{line[11:]}".replace(" ", "") for line in lines]
    assert measure_copy_accuracy(lines, copies) > 0.95


def test_chinese_lines_with_variant_characters_are_clustered_together():
    rng = random.Random(0)
    lines = ["".join(chr(0x4E00 + rng.randrange(400)) for _ in range(7)) for _ in range(100)]
    assert measure_copy_accuracy(lines, [f"月{line[1:4]}雪{line[5:]}" for line in lines]) > 0.95


@pytest.mark.parametrize(
    ("word_count", "method"), [(20, "default"), (135, "default"), (135, "learned"), (600, "rules")]
)
def test_paragraphs_are_clustered_only_with_their_copies(word_count, method):
    paragraphs = generate_lines(100, word_count)
    copies = [f"lisätty {text.replace('a', 'e', word_count // 10)}" for text in paragraphs[:5]]
    labels = cluster_verses(paragraphs + copies, method).verse_clusters()
    assert len(set(labels[:100])) == 100
    assert labels[100:].tolist() == labels[:5].tolist()


@pytest.mark.parametrize("method", ["default", "rules", "adaptive"])
def test_verses_that_differ_only_in_spaces_are_equivalent(method):
    verses = ["Pohjan maata", "Pohjanmaata", "Po hjanmaa ta", "Savu saarella"]
    assert cluster_verses(verses, method).verse_clusters("tight").tolist() == [1, 1, 1, 2]
    assert explain(*verses[:2], method).score == 1


def test_verses_that_differ_only_in_vowel_signs_are_equivalent(request):
    poems = read_poems(request.config.rootpath / "tests/inputs/scripts.txt")
    labels = cluster_poems(poems).verse_clusters("tight")
    assert len(labels) == 5
    assert (labels[0], labels[2]) == (labels[1], labels[3])
    assert len({labels[0], labels[2], labels[4]}) == 3


def test_rewording_is_not_linked_if_one_poem_contains_both_wordings():
    lines = generate_lines(80, 6)
    rewording = f"{lines[0].rsplit(' ', 1)[0]} xyxyxy"
    for opening_lines, is_linked in (([rewording], True), ([rewording, lines[0]], False)):
        poems = read_poems({"a": "\n".join(lines), "b": "\n".join(opening_lines + lines[1:])})
        labels = cluster_poems(poems).verse_clusters()
        assert (labels[0] == labels[80]) == is_linked
