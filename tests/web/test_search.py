"""Searching for verses and lemmas, and resolving the names of poems and filter terms."""

import pytest

from mouvance import MouvanceError
from mouvance.index.query.filters import Filters, list_poems
from mouvance.index.query.search import search_verses
from mouvance.web.urls import build_url


def test_looser_query_returns_superset_of_lines(create_client, demo_index_path):
    index = create_client(demo_index_path).index

    def find_lines(query, is_exact=False):
        return set(search_verses(index, query, is_exact).lines)

    for verse in index.fetch_wordings(range(0, len(index.get_wording_clusters("default")), 2)):
        words = verse.split()
        phrase_lines = find_lines(f'"{verse}"', is_exact=True)
        exact_lines = find_lines(verse, is_exact=True)
        assert set() < phrase_lines <= exact_lines <= find_lines(verse), verse
        assert exact_lines <= find_lines(" ".join(words[1:]) or verse), verse
        assert exact_lines <= find_lines(f"{words[-1][:3]}*"), verse


def test_passage_search_lists_and_matches_each_pasted_line(client, stock_verses):
    lines = [*stock_verses[:3], "Lajivirttä laulamahan", "Savu suarella palaa"]
    for separator in ("\n", " / "):
        url = build_url("/passage", lines=separator.join(lines))
        rows = client.get_json(url, table="sought")["rows"]
        assert [row["text"] for row in rows] == lines
        assert [row["verses"] > 0 for row in rows] == [True, True, True, False, True]


@pytest.mark.parametrize(
    ("query", "expected_verse"),
    [
        ("Kävi pitkin Pohjan maata", "Kävi pitkin Pohjanmaata"),
        ("Kulki halki Lapinmaata", "Kulki halki Lapin maata"),
    ],
)
def test_search_matches_joined_and_split_compounds(client, query, expected_verse):
    compound = query.split(maxsplit=2)[2]
    for text in (query, compound):
        assert {hit.text for hit in search_verses(client.index, text)} == {expected_verse}
    passages = client.get_json(build_url("/passage", lines=query, context=0))["rows"]
    assert {passage["text"] for passage in passages} == {expected_verse}


def test_search_finds_every_form_of_lemma(create_client, demo_index_path):
    client = create_client(demo_index_path)

    def fetch_line_keys(url):
        return {(row["poem_id"], row["pos"]) for row in client.get_json(url)["rows"]}

    for frequency_row in client.get_json("/lemmas?")["rows"][:30]:
        lemma = frequency_row["lemma"]
        concordance_lines = fetch_line_keys(build_url("/lemma", lemma=lemma))
        for spelling in ("any", "lemma") if lemma.isalpha() else ():
            search_lines = fetch_line_keys(build_url("/search", q=lemma, spelling=spelling))
            assert concordance_lines <= search_lines, lemma
        poem_count = client.get_json(build_url("/poemlist", lemma=lemma))["total"]
        assert poem_count == frequency_row["poems"]


def test_filter_names_resolve_to_expected_terms(client):
    def find_ids(**filters):
        return {poem.id for poem in list_poems(client.index, Filters(**filters))}

    def get_alternatives(url):
        return client.select_texts(url, ".notice a")

    assert find_ids(place="north") != find_ids(place="North") == find_ids(place="North (the Isles)")
    assert find_ids(place="Holm") == find_ids(place="holm") | find_ids(place="holm2")
    assert find_ids(place="Kirkby") == find_ids(place="kirk")
    assert find_ids(collector="Lonnrot") == find_ids(collector="Lönnrot, Elias") != set()
    assert find_ids(type=("a1", "b1")) == find_ids(type="a1") & find_ids(type="b1")
    assert get_alternatives("/poemlist?place=Holm") == ["Holm (South)", "Holm N."]
    assert get_alternatives("/poemlist?place=Kirkby") == ["Kirkby mlk"]
    assert get_alternatives("/poemlist?type=Harp") == ["Harp (Epic)", "Harp (Lyric)"]
    with pytest.raises(MouvanceError, match="the nearest is “Brandt”"):
        find_ids(collector="Brant")


def test_filter_label_selects_same_poems_as_term_id(client):
    for term in client.index.terms:
        id_url = build_url("/poemlist", **{term.facet: term.id})
        filter_fields = client.select_elements(id_url, ".filters input")
        (facet_field,) = (field for field in filter_fields if field.name == term.facet)
        assert facet_field.value.startswith(term.name)
        label_url = build_url("/poemlist", **{term.facet: facet_field.value})
        assert client.get_json(label_url)["rows"] == client.get_json(id_url)["rows"], term


@pytest.mark.parametrize("title", ["Songs II1 7 a", "songs II 1, 7a", "Songs II₁ 7 a)."])
def test_title_resolves_to_poem_regardless_of_spacing_and_punctuation(client, title):
    assert client.select_texts("/search", "h1", q=title)[0].startswith("Songs II1 7 a")
    assert client.get_json(build_url("/poemdiff", nro1="p1", nro2=title))["poem_id_2"] == "p7"
    assert client.get_json(build_url("/multidiff", nro=["p1", title]))["poems"] == ["p1", "p7"]


def test_comparison_downloads_use_titles_as_headers(client):
    for path in ("/multidiff", "/collation"):
        header = client.get(f"{path}?nro=p1,p7&format=csv").text.splitlines()[0]
        assert "Songs II1 1 a" in header and "Songs II1 7 a" in header, path
