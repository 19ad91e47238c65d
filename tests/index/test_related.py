"""Related lemmas, and the choice of the poems in a network."""

import pytest

from mouvance import Filters, Index, build_index
from mouvance.data.documents import LEMMA, Line, Mark, Poem
from mouvance.index.query.networks import build_poem_network
from mouvance.index.query.poems import fetch_stored_scores
from mouvance.index.query.related_lemmas import find_related_lemmas

# A word is written as form/lemma where the two differ.
VERSES = [
    "soitti kanteletta/kantele",
    "kantelen/kannel kielet",
    "kultainen kanteloinen",
    "kantoi/kantaa vettä",
    "ὁ ἄνθρωπος",
    "ἀνθρωπίνη/ἀνθρώπινος φύσις",
    *(f"souti {boat} selällä sinisellä" for boat in ("vene", "veno", "laiva")),
    *(f"itkevi punainen {boat} rannalla" for boat in ("vene", "veno", "laiva")),
    "venyi/venyä päivä",
]


def parse_verse(verse):
    text, marks = "", []
    for word in verse.split():
        form, _, lemma = word.partition("/")
        marks.append(Mark(len(text), len(text) + len(form), LEMMA, lemma or form))
        text += f"{form} "
    return Line(1, text.strip(), marks=tuple(marks))


@pytest.fixture(scope="module")
def family_index(tmp_path_factory):
    poems = [
        Poem(str(number), [parse_verse(verse)], metadata={"year": str(1800 + number)})
        for number, verse in enumerate(VERSES)
    ]
    path = tmp_path_factory.mktemp("family") / "family.db"
    build_index(poems, path)
    with Index(path) as index:
        yield index


@pytest.mark.parametrize(
    ("lemma", "expected"),
    [
        ("kantele", {"kannel", "kanteloinen"}),
        ("kannel", {"kantele"}),
        ("ἄνθρωπος", {"ἀνθρώπινος"}),
        ("vene", {"veno"}),
        ("päivä", set()),
    ],
)
def test_related_lemmas_share_a_stem_or_alternate(family_index, lemma, expected):
    assert {row.lemma for row in find_related_lemmas(family_index, lemma)} == expected


def test_related_lemmas_are_counted_under_the_filters(family_index):
    assert find_related_lemmas(family_index, "kantele", Filters(year_to=1801)) == [("kannel", 1)]


@pytest.mark.parametrize("depth", [1, 2, 3])
def test_network_leaves_out_no_closer_poem(index, depth):
    similar_numbers = list(fetch_stored_scores(index, 0))
    assert len(similar_numbers) > 5
    network = build_poem_network(index, [0], depth, max_nodes=6, threshold=0)
    assert list(network.depths) == [0, *similar_numbers[:5]]
