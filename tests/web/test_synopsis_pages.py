"""`/poemdiff` and `/multidiff`: links by position, citations, order and paging."""

import pytest

from mouvance.web.views import multidiff


@pytest.fixture
def synopsis_client(create_client, generate_verses, tmp_path):
    verses = generate_verses(20)
    texts_by_id = {
        "a": verses,
        "b": [*verses[:9], "quux wyx", *verses[10:]],
        "c": verses[15:] + verses[6:13],
    }
    for poem_id, texts in texts_by_id.items():
        body = "".join(f'<l n="{number}">{text}</l>' for number, text in enumerate(texts, 1))
        (tmp_path / f"{poem_id}.xml").write_text(
            f'<TEI><teiHeader/><text><body><div type="book" n="3">{body}</div></body></text></TEI>'
        )
    return create_client(tmp_path)


def test_poemdiff_marks_a_link_by_position(synopsis_client):
    url = "/poemdiff?nro1=a&nro2=b"
    document = synopsis_client.get_json(url)
    assert (document["paired"], document["by_position"]) == (20, 1)
    assert [row["label_1"] for row in document["rows"] if row["by_position"]] == ["3.10"]
    assert len(synopsis_client.select_elements(url, ".by-position")) == 1
    assert not synopsis_client.select_elements(url, ".moved")
    assert len(synopsis_client.select_elements(url, ".edition-number")) == 40


def test_multidiff_keeps_the_first_order_and_marks_a_link_by_position(synopsis_client):
    url = "/multidiff?nro=c,a,b"
    rows = synopsis_client.get_json(url)["rows"]
    assert [row["c pos"] for row in rows if row["c pos"]] == list(range(1, 13))
    assert [(row["b label"], row["by_position"]) for row in rows if row["by_position"]] == [
        ("3.10", "b")
    ]
    assert len(synopsis_client.select_elements(url, ".by-position")) == 1


def test_first_link_of_multidiff_leads_to_page_one(synopsis_client, monkeypatch):
    monkeypatch.setattr(multidiff, "CELLS_PER_PAGE", 9)
    links = synopsis_client.select_elements("/multidiff?nro=c,a,b&page=4", ".pager a")
    assert next(link for link in links if link.text == "First").get("href").endswith("page=1")
