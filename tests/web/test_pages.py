"""HTTP tests of a running server: formats, links, errors, concurrency and start-up."""

import asyncio
import csv
import io
import random
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import httpx
import lxml.html
import openpyxl
import pytest
from fastapi.testclient import TestClient

from mouvance.index.build.indexing import build_index
from mouvance.index.store import Index
from mouvance.web.app import create_app
from mouvance.web.graph_layout import NODE_HEIGHT, compute_network_layout
from mouvance.web.registry import VIEWS
from mouvance.web.scheduling import run_serialized
from mouvance.web.urls import build_url


@pytest.fixture(scope="module")
def http_client(server_url):
    with httpx.Client(base_url=server_url, trust_env=False, timeout=120) as client:
        yield client


def test_every_view_is_tested_and_documented(view_urls):
    manual = (Path(__file__).parents[2] / "docs/browser.md").read_text(encoding="utf-8")
    assert {urlsplit(url).path for url in view_urls} == set(VIEWS)
    assert [path for path in VIEWS if f"`{path}" not in manual] == []


def test_json_csv_and_tsv_have_same_rows_in_every_view(http_client, view_urls):
    for view_url in view_urls:
        for table in http_client.get(f"{view_url}&format=json").json()["tables"]:
            table_url = f"{view_url}&table={table}"
            records = http_client.get(f"{table_url}&format=json").json()["rows"]
            expected_rows = [
                [str("" if value is None else value) for value in record.values()]
                for record in records
            ]
            for file_format, delimiter in (("csv", ","), ("tsv", "\t")):
                response = http_client.get(f"{table_url}&format={file_format}")
                assert response.headers["transfer-encoding"] == "chunked"
                _, *rows = csv.reader(io.StringIO(response.text), delimiter=delimiter)
                unescaped_rows = [[cell.replace("'=", "=") for cell in row] for row in rows]
                assert unescaped_rows == expected_rows, table_url


def test_no_view_has_broken_links(http_client, view_urls, injection_text):
    page_urls = [
        *view_urls,
        build_url("/poem", nro=injection_text),
        build_url("/verse", nro=injection_text, pos=1),
    ]
    # One link is checked for each combination of path, parameter names and format.
    urls_by_signature = {}
    for page_url in page_urls:
        document = lxml.html.fromstring(http_client.get(page_url).text)
        for _, attribute, url, _ in document.iterlinks():
            if url.startswith("/") and attribute != "action":
                url_parts = urlsplit(url)
                query = dict(parse_qsl(url_parts.query))
                has_injection_text = injection_text in query.values()
                signature = url_parts.path, *query, query.get("format"), has_injection_text
                urls_by_signature[signature] = url
    link_urls = list(urls_by_signature.values())
    assert len(link_urls) > 100
    assert [url for url in link_urls if http_client.get(url).status_code != 200] == []


@pytest.mark.parametrize(
    ("url", "status_code", "expected_message"),
    [
        ("/poem?nro=nobody", 404, "no poem with the id"),
        ("/poem", 400, "add nro="),
        ("/verse?nro=demo01&pos=99", 404, "no verse"),
        ("/verse?nro=demo01&pos=one", 400, "whole number"),
        ("/verse?nro=demo01&pos=1&clustering=vague", 400, "default, tight, loose, got “vague”"),
        ("/passage?nro=demo01&start=1&dist=101", 400, "from 0 to 100, got “101”"),
        ("/passage?nro=demo01&start=1&hitfact=nan", 400, "from 0 to 1"),
        (
            "/multidiff?nro=" + ",".join(f"row{number}" for number in range(51)),
            400,
            "from 1 to 50 poems, got 51",
        ),
        ("/poemnet?nro=demo01&maxnodes=201", 400, "from 1 to 200"),
        ("/poemnet?nro=demo01&t=7", 400, "“t” must be a number from 0 to 1, got “7”"),
        ("/dendrogram?limit=2001", 400, "from 1 to 2000"),
        ("/search?q=" + "a" * 501, 400, "500 characters, got 501"),
        ("/poemlist?place=Atlantis", 404, "no place"),
        ("/poemlist?page=4", 400, "from 1 to 3, got 4"),
        ("/poemlist?format=pdf", 400, "html, json, csv, tsv, xlsx"),
        ("/static/../app.py", 404, "home page"),
    ],
)
def test_invalid_request_returns_status_and_explanation(
    http_client, url, status_code, expected_message
):
    response = http_client.get(url)
    assert response.status_code == status_code
    assert expected_message in response.text


def test_random_parameters_cause_no_server_error(http_client, view_urls, injection_text):
    rng = random.Random(0)
    names = (
        "nro nro1 nro2 pos start end q lines dist hitfact context page format table why with "
        "wording clustering place type year_from notes source id limit least maxdepth t under"
    )
    values = ["", "0", "1", "2", "-1", "9" * 30, "1e9", "\0", "?", "json", "csv", "demo17"]
    values.append(injection_text)
    for _ in range(600):
        url_parts = urlsplit(rng.choice(view_urls))
        overrides = {rng.choice(names.split()): rng.choice(values) for _ in range(2)}
        query = dict(parse_qsl(url_parts.query)) | overrides
        response = http_client.get(url_parts.path, params=query)
        assert response.status_code < 500, response.url


def test_empty_poem_set_renders(http_client):
    for url in ("/poemlist?", "/dendrogram?", "/poemnet?", "/verse?nro=demo01&pos=1&"):
        assert http_client.get(f"{url}year_from=3000").status_code == 200


def test_downloads_escape_spreadsheet_formulas(http_client, injection_text):
    url = build_url("/verse", nro=injection_text, pos=1)
    csv_rows = list(csv.reader(io.StringIO(http_client.get(f"{url}&format=csv").text)))
    assert csv_rows[1][0].startswith("'=")
    workbook = openpyxl.load_workbook(io.BytesIO(http_client.get(f"{url}&format=xlsx").content))
    cell = workbook.active["A2"]
    assert (cell.value, cell.data_type) == (injection_text, "s")


def test_html_is_paginated_and_download_is_complete(http_client):
    url = "/verse?nro=row0&pos=1"
    documents = [
        lxml.html.fromstring(http_client.get(f"{url}&page={page_number}").text)
        for page_number in (1, 3)
    ]
    assert [len(document.find_class("citation")) for document in documents] == [50, 20]
    assert len(http_client.get(f"{url}&format=json").json()["rows"]) == 120
    assert len(http_client.get(f"{url}&format=json&page=3").json()["rows"]) == 20


@pytest.mark.parametrize(
    "url",
    [
        "/poemlist?source=type&id=harp",
        "/dendrogram?source=type&type_id=harp",
        "/dendrogram?source=nros&nro=demo09,demo10",
    ],
)
def test_runoregi_source_parameter_selects_poem_set(http_client, url):
    rows = http_client.get(f"{url}&format=json").json()["rows"]
    assert {row["poem_id"] for row in rows} == {"demo09", "demo10"}


def test_server_rejects_non_loopback_host_header(http_client):
    assert http_client.get("/", headers={"host": "localhost:8000"}).status_code == 200
    for url in ("/", "/poem?nro=demo01", "/map.svg", "/nowhere"):
        response = http_client.get(url, headers={"host": "elsewhere.test"})
        assert response.is_client_error
        assert "cmd()" not in response.text


def test_concurrent_requests_match_sequential_responses(http_client, view_urls):
    def fetch_content(url):
        return http_client.get(url).content

    expected_contents = list(map(fetch_content, view_urls))
    with ThreadPoolExecutor(20) as executor:
        assert list(executor.map(fetch_content, view_urls * 5)) == expected_contents * 5


@pytest.mark.parametrize("method", ["default", "paper"])
def test_every_view_handles_corpus_without_metadata(tmp_path, method):
    (tmp_path / "väinö.txt").write_text("One line alone\nOne line alane", encoding="utf-8")
    (tmp_path / "empty.txt").write_text("- - -", encoding="utf-8")
    build_index(tmp_path, tmp_path / "bare.db", method)
    decomposed_id_query = "nro=va\u0308ino\u0308"
    default_query = f"{decomposed_id_query}&pos=1&why=1&nro1=empty&nro2=väinö"
    queries_by_path = {
        "/passage": f"{decomposed_id_query}&start=1",
        "/search": "q=line",
        "/lemma": "lemma=a",
        "/collation": "",
    }
    with Index(tmp_path / "bare.db") as index:
        client = TestClient(create_app(index), base_url="http://127.0.0.1")
        for path in VIEWS:
            query = queries_by_path.get(path, default_query)
            expected_status = 404 if path.startswith("/lemma") else 200
            assert client.get(f"{path}?{query}").status_code == expected_status, path


def test_serve_reports_port_in_use(cli, demo_index_path):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        result = cli("serve", demo_index_path, "--port", listener.getsockname()[1], fails=True)
    assert "choose another with --port" in result.stderr


def test_demo_command_serves_bundled_corpus(start_server):
    with start_server("demo") as url:
        assert "17 poems" in httpx.get(url, trust_env=False, timeout=120).text


def test_server_does_not_import_torch():
    script = "import sys, mouvance.web.server; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_network_layout_has_no_overlapping_labels():
    rng = random.Random(0)
    for node_count in (1, 2, 30, 200):
        widths = [rng.randint(40, 300) for _ in range(node_count)]
        edges = {(rng.randrange(node), node): rng.random() for node in range(2, node_count)}
        centres, _ = compute_network_layout(widths, edges)
        assert len(centres) == node_count
        for i, j in combinations(range(node_count), 2):
            x_distance, y_distance = abs(centres[i] - centres[j])
            assert x_distance > (widths[i] + widths[j]) / 2 or y_distance >= NODE_HEIGHT - 1


def test_slow_handler_does_not_block_next_handler():
    async def run_handlers():
        event = threading.Event()
        slow_handler = asyncio.ensure_future(run_serialized(lambda: event.wait(60)))
        await asyncio.sleep(0)
        await run_serialized(event.set)
        return await slow_handler

    with ThreadPoolExecutor(1) as executor:  # Playwright may occupy this thread's event loop.
        assert executor.submit(asyncio.run, run_handlers()).result()
