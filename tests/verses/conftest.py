"""A synthetic corpus of song versions, for the tests of clustering and of the verse encoder."""

import random

import pytest

ONSETS, VOWELS = "hjklmnprstv", "aeiou"


def generate_word(rng):
    return "".join(rng.choice(ONSETS) + rng.choice(VOWELS) for _ in range(3))


@pytest.fixture(scope="session")
def invented_poems():
    """Twelve versions each of twenty songs, which vary in word endings and in the filler `ka`."""
    rng = random.Random(0)
    poems = {}
    for song in range(20):
        verses = []
        for _ in range(5):
            prefix = [generate_word(rng), generate_word(rng)]
            verses += [[*prefix, generate_word(rng)], [*prefix, generate_word(rng)]]
        for version in range(12):
            poems[f"song{song}-{version}"] = [
                ("ka " if rng.random() < 0.3 else "")
                + " ".join(word + rng.choice(["", "", "", "ssa", "lle"]) for word in verse)
                for verse in verses
            ]
    return poems


@pytest.fixture(scope="session")
def invented_table(invented_poems, tmp_path_factory):
    """The path of a TSV file that contains `invented_poems`."""
    path = tmp_path_factory.mktemp("corpus") / "poems.tsv"
    rows = (
        f"{poem_id}\t{pos}\t{text}\n"
        for poem_id, verses in invented_poems.items()
        for pos, text in enumerate(verses, 1)
    )
    path.write_text("poem_id\tpos\ttext\n" + "".join(rows), encoding="utf-8")
    return path
