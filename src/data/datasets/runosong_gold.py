"""The runosongs lemmatized in the FILTER project, which `data=runosong` uses only to evaluate."""

import csv
from collections.abc import Iterator
from itertools import groupby

from ..files import read_lines
from ..sentences import Sentence
from .downloads import fetch_dataset_files

_POEM_COLUMN = 1
_VERSE_COLUMN = 6
_WORD_COLUMN = 7
_LEMMA_COLUMN = 10


def read_runosong_gold() -> tuple[list[Sentence], list[Sentence]]:
    """Return the (development, test) verses. Poems alternate between the two in order of id."""
    verses = list(_read_verses())
    development_poem_ids = set(sorted({verse.document for verse in verses})[::2])
    return (
        [verse for verse in verses if verse.document in development_poem_ids],
        [verse for verse in verses if verse.document not in development_poem_ids],
    )


def _read_verses() -> Iterator[Sentence]:
    for path in fetch_dataset_files("runosong-lemmas/*.csv"):
        _header, *rows = csv.reader(read_lines(path))
        verse_groups = groupby(rows, lambda row: (row[_POEM_COLUMN], row[_VERSE_COLUMN]))
        for (poem_id, _), verse_rows in verse_groups:
            pairs = ((row[_WORD_COLUMN].strip(), row[_LEMMA_COLUMN].strip()) for row in verse_rows)
            yield Sentence.from_pairs(pairs, poem_id)
