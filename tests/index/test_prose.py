"""Prose is searched, found by passage search and lemmatized, in every format of index."""

import gzip
import logging
from pathlib import Path

import pytest

from mouvance import Index, Span, build_index, concordance, find_passages, search_verses
from mouvance.data.documents import CONTINUATION, HEADING, PROSE, Line, Mark, Poem
from mouvance.index.query.filters import Filters
from mouvance.index.query.lemmas import search_lemmas

TEST_DIRECTORY = Path(__file__).parents[1]
SERMON = (
    "In the seventh year the ferryman left his boat upon the shore, and he walked to the mill "
    "beyond the ridge; there he asked the miller for a sack of barley. The miller had none to "
    "give, for the 40 geese of the widow had eaten all that the summer brought."
)


@pytest.fixture(scope="module")
def prose_index(tmp_path_factory):
    continuation = (Mark(0, 0, CONTINUATION),)
    poems = [
        Poem(
            "saga",
            [
                Line(1, "Of the ferryman", HEADING),
                Line(2, SERMON, PROSE, "1.1"),
                Line(3, "Grey is the heron", label="1.2"),
                Line(4, "So he sang.", PROSE, "1.3"),
                Line(5, "Cold is the water", label="1.4"),
            ],
            metadata={"year": "1300"},
        ),
        Poem("tale", [Line(1, "They say that grey is the heron, and old.", PROSE)]),
        Poem("paragraph", [Line(1, SERMON.replace("ey", "ie").replace("seventh", "third"))]),
        Poem(
            "manuscript",
            [Line(1, "there he asked the"), Line(2, "miller for a sack", marks=continuation)],
        ),
    ]
    path = tmp_path_factory.mktemp("prose") / "prose.db"
    build_index(poems, path)
    with Index(path) as index:
        yield index


def list_locations(passages):
    return [(passage.poem_id, passage.start, passage.end) for passage in passages]


def test_tei_prose_is_found_beside_verse(tmp_path):
    counts = build_index(TEST_DIRECTORY / "inputs/editions/prose-and-verse.xml", tmp_path / "a.db")
    assert (counts["verses"], counts["prose_lines"]) == (1, 1)
    with Index(tmp_path / "a.db") as index:
        (hit,) = search_verses(index, "blesed meek")
        assert (hit.pos, hit.cluster, hit.text[:11]) == (1, None, "My brethren")
        (passage,) = find_passages(
            index, ["Blessed are the meek", "Praise him all creatures here below"]
        )
        assert (passage.start, passage.end, passage.matched) == (1, 2, 2)


def test_search_ranks_prose_with_verse_and_lists_each_line_once(prose_index):
    def search(query, **options):
        return [(hit.poem_id, hit.pos) for hit in search_verses(prose_index, query, **options)]

    assert search("grey heron") == [("saga", 3), ("tale", 1)]
    assert search("sack barley") == [("saga", 2), ("paragraph", 1)]
    assert search('"sack of barley"') == [("saga", 2)]
    assert sorted(search("40")) == [("paragraph", 1), ("saga", 2)]
    assert search("ferrym*", filters=Filters(year_to=1400)) == [("saga", 2)]


def test_pasted_line_is_found_inside_paragraphs_and_across_line_breaks(prose_index):
    passages = find_passages(prose_index, "he asked the miller for a sack")
    assert list_locations(passages) == [("saga", 2, 2), ("paragraph", 1, 1), ("manuscript", 1, 2)]
    assert passages.unknown == []
    assert len(find_passages(prose_index, "he asked the bishop for his blessing")) == 0


def test_match_does_not_continue_into_the_next_poem(prose_index):
    assert len(find_passages(prose_index, "the heron and old in the third year")) == 0


def test_selected_prose_is_searched_by_clause(prose_index):
    passages = find_passages(prose_index, Span("saga", 1, 2))
    assert passages.distinct == 5
    assert [(passage.poem_id, passage.matched) for passage in passages] == [
        ("saga", 5),
        ("paragraph", 5),
    ]
    assert passages[0].label == "1.1"


def test_selected_verses_are_found_in_prose_and_ignore_the_prose_between_them(prose_index):
    passages = find_passages(prose_index, Span("saga", 3, 5), dist=0)
    assert list_locations(passages) == [("saga", 3, 5), ("tale", 1, 1)]
    assert passages[0].text == "Grey is the heron / Cold is the water"


def test_prose_is_lemmatized_in_reading_order(tmp_path, caplog):
    lines = [
        Line(1, "Jumalan sana", HEADING),
        Line(2, "Jumala sanoi", PROSE),
        Line(3, "Jumalan armo"),
        Line(4, "ja puhui Jumalalle", PROSE),
    ]
    with caplog.at_level(logging.INFO, "mouvance"):
        build_index([Poem("a", lines)], tmp_path / "a.db", lemmas="old-finnish")
    assert "Headings and editors' remarks, which only --notes searches: 1" in caplog.text
    with Index(tmp_path / "a.db") as index:
        rows = concordance(index, "jumala")
        assert [(row.pos, row.before) for row in rows] == [
            (2, ""),
            (3, "Jumala sanoi"),
            (4, "Jumalan armo"),
        ]
        assert [hit.pos for hit in search_lemmas(index, "jumala")] == [2, 3, 4]


def test_prose_of_an_earlier_format_is_found(tmp_path):
    path = tmp_path / "old.db"
    path.write_bytes(gzip.decompress((TEST_DIRECTORY / "index/format-1.db.gz").read_bytes()))
    with Index(path) as index:
        (hit,) = search_verses(index, "feed stove")
        assert (hit.poem_id, hit.pos) == ("demo03", 10)
        (passage,) = find_passages(index, "she stopped to feed the stove", context=1)
        assert [line.pos for line in passage.lines] == [9, 10, 11]


def test_lemmas_of_format_2_stay_with_their_verses_among_prose(tmp_path):
    """Release d603253 built the fixture from format-2-prose.csv, with `--lemmas runosong`."""
    path, fixture_path = tmp_path / "old.db", TEST_DIRECTORY / "index/format-2-prose.db.gz"
    path.write_bytes(gzip.decompress(fixture_path.read_bytes()))
    with Index(path) as index:
        rows = concordance(index, "kallio")
        assert [(row.poem_id, row.pos, row.word) for row in rows] == [
            ("a", 2, "kalliolla"),
            ("b", 2, "kalliolle"),
        ]
        assert rows[0].after == "Sitten hän vaikeni."
        assert [hit.pos for hit in search_verses(index, "vaikeni")] == [3]
