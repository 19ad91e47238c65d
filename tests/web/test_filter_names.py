"""Filters and searches in a corpus from a spreadsheet, whose places have names but no ids."""

import lxml.html
import pytest

from mouvance import Filters, build_index, list_poems

ROWS = [
    ("p1", "Pyhäjärvi", "Aunus", "Savu saarella palaa", "Savu saarella palaa"),
    ("p2", "Pyhäjärvi", "Uusimaa", "100 leskiä", "100 leskiä"),
    ("p3", "Pyhäjärvi", "Kannas", "Runo 12", "Runo on pitkä"),
    ("p4", "Lempäälä", "Satakunta", "Kehtolaulu", "Tuuti lasta"),
    ("p5", "Lempaala", "Inkeri", "", "Tuuti tuuti"),
    ("p6", "Salmi", "", "", "Tuli niemen tutkaimessa"),
    ("p7", "Salmi", "Karjala", "", "Tuli niemen"),
    ("p8", "Salmi", "Savo", "", "Niemen tutkaimessa"),
]


@pytest.fixture(scope="module")
def sheet_client(create_client, tmp_path_factory):
    header = "poem_id", "parish", "county", "title", "text"
    path = tmp_path_factory.mktemp("sheet") / "sheet.db"
    build_index([dict(zip(header, row, strict=True)) for row in ROWS], path)
    return create_client(path)


@pytest.mark.parametrize(
    ("name", "expected_ids"),
    [
        ("Pyhäjärvi", ["p1", "p2", "p3"]),
        ("pyhajarvi", ["p1", "p2", "p3"]),
        ("Pyhäjärvi (Aunus)", ["p1"]),
        ("Pyhäjärvi (Kannas)", ["p3"]),
        ("Lempäälä", ["p4"]),
        ("Lempaala", ["p5"]),
        ("Salmi", ["p6", "p7", "p8"]),
        ("Salmi (region unknown)", ["p6"]),
    ],
)
def test_name_selects_all_of_its_places_and_no_others(sheet_client, name, expected_ids):
    filters = Filters(place=name)
    assert [poem.id for poem in list_poems(sheet_client.index, filters)] == expected_ids
    assert bool(filters.describe_ambiguities(sheet_client.index)) == (len(expected_ids) > 1)


@pytest.mark.parametrize("poem_id", [row[0] for row in ROWS])
def test_link_to_a_place_selects_only_that_place(sheet_client, poem_id):
    link = sheet_client.select_elements(f"/poem?nro={poem_id}", ".byline a")[0]
    rows = sheet_client.get_json(link.get("href"))["rows"]
    assert [row["poem_id"] for row in rows] == [poem_id]


def test_ambiguous_name_offers_each_place(sheet_client):
    links = sheet_client.select_elements("/poemlist?place=Pyhäjärvi", ".notice a")
    assert [sheet_client.get_json(link.get("href"))["total"] for link in links] == [1, 1, 1]


@pytest.mark.parametrize(
    ("path", "query"),
    [
        ("/search", {"q": "savu <saarella>", "place": "Pyhäjarvvi", "year_from": "1800"}),
        ("/passage", {"lines": "Savu saarella\npalaa", "hitfact": "0.4", "place": "Pyhäjarvvi"}),
        ("/poemlist", {"place": "Salmi", "year_to": "19oo", "notes": "laulu"}),
        ("/poemdiff", {"nro1": "p1", "nro2": "Kehtolalu"}),
    ],
)
def test_error_page_keeps_what_was_typed(sheet_client, path, query):
    response = sheet_client.get(path, params=query)
    assert response.status_code in (400, 404)
    form = lxml.html.fromstring(response.text).get_element_by_id("retry-form")
    assert form.action == path
    assert {name: value for name, value in form.form_values() if value} == query
    assert ("place=Pyh%C3%A4j%C3%A4rvi" in response.text) == (query.get("place") == "Pyhäjarvvi")


@pytest.mark.parametrize(
    ("query", "is_redirected"),
    [
        ("Savu saarella palaa", False),
        ("100 leskiä", False),
        ('"100 leskiä"', False),
        ('"Kehtolaulu"', False),
        ("Savu saarella palaa&place=Inkeri", False),
        ("Kehtolaulu", True),
        ("Runo 12", True),
        ("p4", True),
    ],
)
def test_title_redirects_only_if_it_is_no_text_query(sheet_client, query, is_redirected):
    response = sheet_client.get(f"/search?q={query}", follow_redirects=False)
    assert response.is_redirect == is_redirected
    assert is_redirected or "the poem <a" in response.text
