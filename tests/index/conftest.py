import csv
from importlib.resources import files

import pytest

from mouvance.index.build.indexing import build_index
from mouvance.index.store import Index


@pytest.fixture(scope="session")
def songs_path():
    return files("mouvance") / "web/demo/songs.xml"


@pytest.fixture(scope="session")
def index(songs_path, tmp_path_factory):
    """The index of the demo corpus."""
    path = tmp_path_factory.mktemp("index") / "demo.db"
    build_index(songs_path, path)
    with Index(path) as demo_index:
        yield demo_index


@pytest.fixture
def make_index(tmp_path):
    """A function that indexes `{poem_id: verses}` and returns the open index."""
    open_indexes = []

    def build_and_open(poems, method="default"):
        source_path, index_path = tmp_path / "verses.csv", tmp_path / f"{len(open_indexes)}.db"
        rows = [
            (poem_id, pos, text)
            for poem_id, verses in poems.items()
            for pos, text in enumerate(verses, 1)
        ]
        with source_path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("poem_id", "pos", "text"), *rows])
        build_index(source_path, index_path, method)
        open_indexes.append(Index(index_path))
        return open_indexes[-1]

    yield build_and_open
    for open_index in open_indexes:
        open_index.close()


@pytest.fixture
def generate_unrelated_verses():
    """A function that returns verses of three random words each, so that no two are similar."""

    def generate_verses(rng, verse_count):
        words = ("".join(rng.choices("aehiklmnoprstu", k=9)) for _ in range(3 * verse_count))
        return [" ".join(verse) for verse in zip(words, words, words, strict=True)]

    return generate_verses
