"""Compatibility with Runoregi's URLs, and serving under a path prefix."""

import re

import pytest

from mouvance import MouvanceError

RUNOREGI_CLUSTERINGS = ["default", "default", "default", "tight", "loose", "tight"]


@pytest.mark.parametrize(
    ("runoregi_url", "native_url"),
    [
        ("/poemlist?source=type&id=skvr_a1", "/poemlist?type=a1"),
        ("/dendrogram?source=type&type_id=skvr_a1&dist=al&method=complete", "/dendrogram?type=a1"),
        ("/type?id=skvr_a1", "/poemlist?type=a1"),
        ("/theme?id=skvr_a1", "/poemlist?type=a1"),
        ("/?q=savu", "/search?q=savu"),
        ("/runo?nro=p1", "/poem?nro=p1"),
        ("/runodiff?nro1=p1&nro2=p2", "/poemdiff?nro1=p1&nro2=p2"),
        ("/dendrogram?source=cluster&nro=p1&pos=1", "/dendrogram?nro=p1&pos=1"),
        *(
            (f"/verse?nro=p1&pos=1&clustering={number}", f"/verse?nro=p1&pos=1&clustering={name}")
            for number, name in enumerate(RUNOREGI_CLUSTERINGS)
        ),
    ],
)
def test_runoregi_url_renders_same_page_as_native_url(client, runoregi_url, native_url):
    assert client.select_texts(runoregi_url, "main") == client.select_texts(native_url, "main")


def test_hl_parameter_highlights_lines(client):
    lines = client.select_elements("/poem?nro=p1&hl=1,3", ".highlighted")
    assert [line.get("id") for line in lines] == ["l1", "l3"]


def test_txt_format_returns_displayed_lines(client):
    displayed_lines = client.select_texts("/poem?nro=p1", "#poem-text .verse")
    assert client.get("/poem?nro=p1&format=txt").text.splitlines() == displayed_lines


def test_every_generated_url_starts_with_prefix(create_client, demo_index_path, view_urls):
    client = create_client(demo_index_path, prefix="songs/")
    for view_url in view_urls:
        response = client.get(f"/songs{view_url}")
        assert (response.status_code, response.text) == (200, client.get(view_url).text), view_url
        urls = re.findall(r'(?:href|src|action|data-source)="(/[^"]*)', response.text)
        assert [url for url in urls if not url.startswith("/songs/")] == [], view_url
    redirect = client.get("/songs/search?q=demo01", follow_redirects=False)
    assert redirect.headers["location"] == "/songs/poem?nro=demo01"


@pytest.mark.parametrize(
    ("prefix", "expected_message"),
    [("https://example.org/songs", "such as /skvr"), ("/poem", "must differ from the paths")],
)
def test_invalid_prefix_is_rejected(create_client, demo_index_path, prefix, expected_message):
    with pytest.raises(MouvanceError, match=expected_message):
        create_client(demo_index_path, prefix=prefix)
