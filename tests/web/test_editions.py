"""The pages of an edition: citations, prose, footnote styles, and text as it is written."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from mouvance import build_index
from mouvance.data.cleaning import clean_verse
from mouvance.data.documents import LEMMA, NOTE, PROSE, Line, Mark, Poem

GREEK = "ὁ λόγος τῷ θεῷ"
FILLER = "and so it went on " * 40
LINE_URLS = [
    "/poem?nro=a",
    "/search?q=λόγος",
    "/verse?nro=a&pos=1&why=1",
    "/passage?nro=a&start=1&end=2",
    "/lemma?lemma=λόγος",
    "/formula?nro=a&pos=1&length=2",
]
OTHER_URLS = ["/", "/formulas", "/clustnet?wording=0", "/poemlist?wording=0", "/lemmas"]


@pytest.fixture(scope="module")
def edition_directory(tmp_path_factory):
    return tmp_path_factory.mktemp("private-directory")


@pytest.fixture(scope="module")
def edition_client(create_client, edition_directory):
    marks = Mark(2, 7, LEMMA, "λόγος"), Mark(7, 7, NOTE, "14"), Mark(14, 14, NOTE, "15")
    poems = [
        Poem(
            poem_id,
            [
                Line(1, GREEK, label="B04.7", marks=marks),
                Line(2, "ὁ λόγος τῷ κόσμῳ", label="B04.8"),
                Line(3, f"{FILLER}the meek shall inherit <all>, {FILLER}", PROSE, "B05.1"),
            ],
            str(edition_directory / f"{poem_id}.xml"),
            footnotes=["#14,#15 a <corrected> letter"],
            footnote_marks={0: (Mark(11, 12, "italic"), Mark(22, 23, "superscript"))},
        )
        for poem_id in "ab"
    ]
    build_index(poems, edition_directory / "edition.db")
    return create_client(edition_directory / "edition.db")


@pytest.mark.parametrize("url", LINE_URLS)
def test_page_cites_its_lines(edition_client, url):
    (text,) = edition_client.select_texts(url, "main")
    assert "B04.7" in text


@pytest.mark.parametrize("url", LINE_URLS + OTHER_URLS)
def test_page_shows_no_folded_key_and_no_directory(edition_client, url):
    html = edition_client.get(url).text
    assert "λόγος" in html
    assert not any(key in html for key in clean_verse(GREEK).split()[1:])
    assert "private-directory" not in html


def test_error_page_shows_no_directory(create_client, edition_client, edition_directory):
    path = shutil.copy(edition_client.index.path, edition_directory / "damaged.db")
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("DELETE FROM arrays WHERE name = 'postings'")
    response = create_client(path).get("/search?q=meek")
    assert (response.status_code, "damaged.db is damaged" in response.text) == (500, True)
    assert "private-directory" not in response.text


def test_footnote_has_its_styles_and_an_anchor_for_each_number(edition_client):
    select_texts = edition_client.select_texts
    assert select_texts("/poem?nro=a", ".footnote-text") == ["a <corrected> letter ↑ 1"]
    assert select_texts("/poem?nro=a", ".footnote-text i") == ["c"]
    assert select_texts("/poem?nro=a", ".footnote-text sup") == ["l"]
    for link in edition_client.select_elements("/poem?nro=a", "#l1 .marker a"):
        (target_text,) = select_texts("/poem?nro=a", link.get("href"))
        assert target_text.startswith(link.text)
    assert select_texts("/poem?nro=a", "#l1 .marker a") == ["14", "15"]


@pytest.mark.parametrize(
    ("url", "bold_texts"),
    [
        ("/search?q=meek+inherit", ["meek", "inherit"]),
        ("/passage?lines=the+meek+shall+inherit&context=0", ["the meek shall inherit"]),
    ],
)
def test_paragraph_is_shortened_around_its_match(edition_client, url, bold_texts):
    excerpt, _ = edition_client.select_texts(url, "#list .verse")
    assert excerpt.startswith("… ")
    assert excerpt.endswith(" …")
    assert "inherit <all>," in excerpt
    assert len(excerpt) < 200
    assert edition_client.select_texts(url, "#list .verse b") == bold_texts * 2


def test_lemma_page_links_to_related_lemmas(create_client, tmp_path):
    marks = Mark(0, 7, LEMMA, "kantele"), Mark(8, 16, LEMMA, "kannel")
    build_index([Poem("a", [Line(1, "kantele kantelen", marks=marks)])], tmp_path / "a.db")
    client = create_client(tmp_path / "a.db")
    (link,) = client.select_elements("/lemma?lemma=kantele", "#related-lemmas a")
    assert client.select_texts(link.get("href"), "h1") == ["kannel"]


def test_corpus_of_only_prose_is_searchable(create_client, tmp_path):
    poems = [Poem("a", [Line(1, "Blessed are the meek", PROSE)])]
    build_index(poems, tmp_path / "a.db")
    client = create_client(tmp_path / "a.db")
    assert client.select_texts("/search?q=meek", "#list h2")[0].startswith("1 prose line in 1 poem")
    assert client.select_texts("/passage?nro=a&start=1", "#list b") == ["Blessed are the meek"]
    for url in ("/", "/poem?nro=a", "/poemlist", "/formulas", "/poemnet?nro=a"):
        assert client.get(url).status_code == 200
