"""The counts, scores and drawings on a page agree with the data behind its links."""

import math
import re

import pytest

from mouvance.index.query.search import search_verses
from mouvance.web.urls import build_url


def parse_last_integer(text):
    return int(re.findall(r"\d[\d,]*", text)[-1].replace(",", ""))


def fetch_poem_count(client, url):
    summary = client.get_json(url)
    return summary.get("poems", summary["total"])


@pytest.mark.parametrize("filters", ["", "&year_from=1823&year_to=1872", "&type=a1&place=kirk"])
@pytest.mark.parametrize(
    "view_url",
    ["/poemlist?", "/search?q=vanha", "/verse?wording=0", "/passage?nro=p1&start=1&end=3"],
)
def test_displayed_poem_count_matches_linked_page(client, view_url, filters):
    counts_and_urls = [
        (parse_last_integer(link.text_content()), link.get("href"))
        for link in client.select_elements(view_url + filters, "aside svg a")
    ] + [
        (parse_last_integer(count_element.text), link.get("href"))
        for count_element, link in client.select_elements(
            view_url + filters, "aside .count-list li"
        )
    ]
    assert len(counts_and_urls) > 5
    assert [(fetch_poem_count(client, url), url) for _, url in counts_and_urls] == counts_and_urls


@pytest.mark.parametrize("filters", ["", "&type=a1&year_to=1870"])
def test_displayed_verse_count_matches_linked_page(client, stock_verses, filters):
    pasted_url = build_url("/passage", lines="\n".join([*stock_verses, "Savu suarella paloi"]))
    tabs = client.select_elements("/verse?wording=3" + filters, ".tabs a")
    labels_and_urls = [(tab.text, tab.get("href")) for tab in tabs]
    for view_url in (
        "/search?q=vanha",
        "/verse?wording=0",
        pasted_url,
        "/passage?nro=p1&start=1&end=3",
    ):
        for item in client.select_elements(view_url + filters, ".verse-list li"):
            if urls := item.xpath(".//@href"):
                labels_and_urls.append((item[0].text_content(), urls[0]))
    nodes = client.select_elements("/clustnet?wording=0" + filters, ".network a")
    labels_and_urls += [(node[-1].text, node.get("href")) for node in nodes]
    assert len(labels_and_urls) > 20
    for label, url in labels_and_urls:
        assert client.get_json(url)["total"] == parse_last_integer(label), url
        assert filters[-12:] in url


def test_more_and_fewer_links_change_result_count_monotonically(client, stock_verses):
    url = build_url("/passage", lines="\n".join(stock_verses[3:]), hitfact=0.6)
    for link_text, is_descending in (("More results", False), ("Fewer results", True)):
        totals = [client.get_json(url)["total"]]
        while links := [
            link for link in client.select_elements(url, ".toolbar a") if link.text == link_text
        ]:
            url = links[0].get("href")
            totals.append(client.get_json(url)["total"])
        assert len(totals) > 2
        assert totals == sorted(set(totals), reverse=is_descending)


def test_circles_of_places_with_same_polygon_do_not_overlap(client):
    (*first_centre, first_radius), (*second_centre, second_radius) = (
        [float(circle.get(attribute)) for attribute in ("cx", "cy", "r")]
        for circle in client.select_elements("/", "circle")
    )
    assert math.dist(first_centre, second_centre) > first_radius + second_radius - 1


def test_direct_neighbours_have_depth_one_in_poem_network(client):
    nodes = client.get_json("/poemnet?nro=p1&maxnodes=12", table="nodes")["rows"]
    depths = {node["id"]: node["depth"] for node in nodes}
    similar_poems = client.get_json("/poem?nro=p1", table="similar")["rows"]
    neighbour_ids = [row["poem_id_2"] for row in similar_poems if row["sim"] >= 0.1]
    assert {depths[poem_id] for poem_id in neighbour_ids if poem_id in depths} == {1}


def test_cluster_edge_weight_equals_similarity_of_labels(create_client, demo_index_path):
    client = create_client(demo_index_path)
    edge_count = 0
    for wording in range(30):
        url = f"/clustnet?wording={wording}&clustering=tight"
        labels = {node["id"]: node["label"] for node in client.get_json(url, table="nodes")["rows"]}
        for edge in client.get_json(url)["rows"]:
            source_wording, target_wording = (
                search_verses(client.index, f'"{labels[edge[endpoint]]}"')
                .count_wordings()[0]
                .number
                for endpoint in ("source", "target")
            )
            explanation_url = f"/verse?wording={source_wording}&why={target_wording}"
            expected_weight = client.get_json(explanation_url)["why"]["score"]
            assert edge["weight"] == pytest.approx(expected_weight, abs=0.002)
            edge_count += 1
    assert edge_count


def test_network_page_reports_truncation_and_gexf_is_complete(client):
    notice = client.select_texts("/poemnet?", ".notice")[0]
    assert "Only the 30 longest of the 60 poems" in notice
    compare_link_text = client.select_texts("/poemnet?maxnodes=60", ".toolbar a")[0]
    assert "the first 50 of these 60" in compare_link_text
    assert client.get("/poemnet?format=gexf").text.count("<node ") == 60


def test_poemdiff_counts_match_poem_page(client):
    neighbour = client.get_json("/poem?nro=p1", table="similar")["rows"][0]
    url = build_url("/poemdiff", nro1="p1", nro2=neighbour["poem_id_2"])
    shared_count, in_order_count, pair_count = map(
        int, client.select_texts(url, ".count-list span")
    )
    neighbour_text = client.select_texts("/poem?nro=p1", ".similar-poems li")[0]
    assert f"shares {shared_count} of" in neighbour_text
    assert in_order_count == neighbour["sim_raw"]
    assert pair_count == len(client.select_elements(url, ".paired"))


def test_swapped_verses_are_paired_and_marked_as_moved(create_client, stock_verses, tmp_path):
    verses = stock_verses[3:4] + stock_verses[5:]
    (tmp_path / "a.txt").write_text("\n".join(verses), encoding="utf-8")
    verses[2:4] = verses[3], verses[2]
    (tmp_path / "b.txt").write_text("\n".join(verses), encoding="utf-8")
    client = create_client(tmp_path)
    rows = client.get_json("/poemdiff?nro1=a&nro2=b")["rows"]
    assert [row["text_1"] for row in rows] == [row["text_2"] for row in rows]
    assert len(client.select_elements("/poemdiff?nro1=a&nro2=b", ".moved")) == 1
