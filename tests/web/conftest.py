"""Fixtures for the browser's tests: indexes, in-process clients, a server and Chromium."""

import csv
import random
import re
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from urllib.parse import urlencode

import lxml.html
import pytest
from fastapi.testclient import TestClient
from playwright.sync_api import sync_playwright

from mouvance.index.build.indexing import build_index
from mouvance.index.store import Index
from mouvance.web.app import create_app
from mouvance.web.server import DEMO_DIRECTORY

CHROMIUM_ARGUMENTS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
LOCAL_URL_PREFIXES = ("http://127.0.0.1:", "file:", "data:", "blob:")
XPATH_TEMPLATES = {"#": "*[@id='{}']", ".": "*[contains(concat(' ', @class, ' '), ' {} ')]"}

PLACES_CSV = """id,name,region
kirk,Kirkby,North (the Isles)
rural,Kirkby mlk,North (the Isles)
north,North,North (the Isles)
holm,Holm,South
holm2,Holm N.,North (the Isles)
south,South,South
"""
AREAS_GEOJSON = """{"type": "FeatureCollection", "features": [{"type": "Feature",
"properties": {"id": 1, "name": "Kirkby"},
"geometry": {"type": "Polygon", "coordinates": [[[0, 0], [900, 0], [900, 900], [0, 0]]]}}]}"""
TYPE_TREE_JSON = """[{"id": "a", "name": "Epic", "branch": [{"id": "a1", "name": "Harp"},
{"id": "a2", "name": "Smoke"}]},
{"id": "b", "name": "Lyric", "branch": [{"id": "b1", "name": "Harp"}]}]"""


class PageClient(TestClient):
    """An in-process client for the pages of an index."""

    def __init__(self, index, **app_options):
        super().__init__(create_app(index, **app_options), base_url="http://127.0.0.1")
        self.index = index

    def select_elements(self, url, selector, **query):
        """Return the elements that match `selector`, a descendant chain of #id, .class or tag."""
        response = self.get(url, params=query or None)
        assert response.status_code == 200, url
        xpath_steps = (
            XPATH_TEMPLATES[step[0]].format(step[1:]) if step[0] in XPATH_TEMPLATES else step
            for step in selector.split()
        )
        xpath = "".join(f"//{step}" for step in xpath_steps)
        return lxml.html.fromstring(response.text).xpath(xpath)

    def select_texts(self, url, selector, **query):
        elements = self.select_elements(url, selector, **query)
        return [" ".join(element.text_content().split()) for element in elements]

    def get_json(self, url, **query):
        return self.get(f"{url}&{urlencode(query | {'format': 'json'})}").json()


@pytest.fixture(scope="module")
def create_client(tmp_path_factory):
    """A function that returns a PageClient for an index file, or for input files to be indexed."""
    with ExitStack() as exit_stack:

        def open_client(*input_paths, **app_options):
            index_path = input_paths[0]
            if index_path.suffix != ".db":
                index_path = tmp_path_factory.mktemp("index") / "corpus.db"
                build_index(input_paths, index_path)
            index = exit_stack.enter_context(Index(index_path))
            return exit_stack.enter_context(PageClient(index, **app_options))

        yield open_client


@pytest.fixture(scope="module")
def browser():
    """The Chromium on PATH. It is module-scoped because Playwright occupies the event loop."""
    executable_path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not executable_path:
        pytest.skip("needs Chromium on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=executable_path, args=CHROMIUM_ARGUMENTS
        )
        yield browser
        browser.close()


@pytest.fixture
def page(browser):
    """A page that fails its test on a console error, an exception or a request to another host."""
    errors = []

    def record_console_error(message):
        if message.type == "error":
            errors.append(message.text)

    def record_external_request(request):
        if not request.url.startswith(LOCAL_URL_PREFIXES):
            errors.append(request.url)

    context = browser.new_context(viewport={"width": 1280, "height": 800})
    page = context.new_page()
    page.set_default_timeout(20_000)
    page.on("console", record_console_error)
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("request", record_external_request)
    yield page
    context.close()
    assert errors == []


@pytest.fixture(scope="session")
def injection_text():
    """Text that, if unescaped, would execute in a page, a spreadsheet or SQL, or break a URL."""
    return "=cmd()<script>alert(1)</script><img src=x onerror=alert(2)>\"'&,#?/ä"


@pytest.fixture(scope="session")
def demo_index_path(tmp_path_factory, injection_text):
    """An index with lemmas of the demo songs and of some edge cases.

    These are a poem with `injection_text` in every field, 120 poems of one identical verse, and a
    poem of 2,010 lines.
    """
    directory = tmp_path_factory.mktemp("corpus")
    rows = [
        (injection_text, position, f"{injection_text} {position}", *[injection_text] * 4)
        for position in (1, 2)
    ]
    rows += [(f"row{number}", 1, "Row, row, the tide is turning") for number in range(120)]
    rows += [("epic", position, "Ebb and flow") for position in range(1, 2011)]
    header = "poem_id", "pos", "text", "place", "collector", "type", injection_text
    write_csv(directory / "more.csv", [header, *rows])
    input_paths = [DEMO_DIRECTORY / "songs.xml", directory / "more.csv"]
    build_index(input_paths, directory / "corpus.db", title=injection_text, lemmas="old-finnish")
    return directory / "corpus.db"


@pytest.fixture(scope="session")
def stock_verses():
    return [
        "Vaka vanha Väinämöinen",
        "Silloin vanha Väinämöinen",
        "Siitä vanha Väinämöinen",
        "Savu saarella palaa",
        "Savu soarella palavi",
        "Tuli niemen tutkaimessa",
        "Lapsijoita laulamahan",
        "Kävi pitkin Pohjanmaata",
        "Kulki halki Lapin maata",
        "Hauki haukkui, kuikka lensi",
        "Orava oksalla istui",
    ]


@pytest.fixture(scope="session")
def synthetic_index_path(tmp_path_factory, stock_verses):
    """An index of 60 random poems of `stock_verses`, with overlapping places, collectors, types."""
    directory, rng = tmp_path_factory.mktemp("synthetic"), random.Random(0)
    place_ids = [row.split(",")[0] for row in PLACES_CSV.splitlines()[1:]]
    rows = []
    for number in range(60):
        metadata = (
            f"Songs II{number % 3} {number} a",
            ";".join(rng.sample(place_ids, rng.randint(1, 2))),
            ";".join(rng.sample(["Lönnrot, Elias", "Ashby", "Brandt"], rng.randint(1, 2))),
            ";".join(rng.sample(["a1", "a2", "b1"], rng.randint(1, 2))),
            rng.randint(1800, 1900),
        )
        verses = rng.sample(stock_verses, rng.randint(3, 7))
        rows += [
            (f"p{number}", position, verse, *metadata) for position, verse in enumerate(verses, 1)
        ]
    header = "poem_id", "pos", "text", "title", "place_id", "collector", "type_id", "year"
    write_csv(directory / "verses.csv", [header, *rows])
    catalogue_files = {
        "places.csv": PLACES_CSV,
        "areas.geojson": AREAS_GEOJSON,
        "themetree.json": TYPE_TREE_JSON,
        "polygon_to_place.csv": "polygon_id,place_id\n1,kirk\n1,rural\n",
    }
    for file_name, text in catalogue_files.items():
        (directory / file_name).write_text(text, encoding="utf-8")
    index_path = tmp_path_factory.mktemp("index") / "corpus.db"
    build_index([directory / "verses.csv"], index_path)
    return index_path


@pytest.fixture(scope="module")
def client(create_client, synthetic_index_path):
    """A PageClient for the synthetic corpus."""
    return create_client(synthetic_index_path)


@pytest.fixture(scope="session")
def start_server():
    """A context manager that runs `mouvance ARGUMENTS` on a free port and yields its URL.

    On exit it sends SIGINT, as Ctrl-C does, and checks that the server logged no traceback.
    """

    @contextmanager
    def run_server(*arguments):
        command = [sys.executable, "-m", "mouvance", *map(str, arguments), "--port", "0"]
        with subprocess.Popen(
            command,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process:
            try:
                url_matches = (re.search(r"http://\S+\d", line) for line in process.stderr)
                yield next(match[0] for match in url_matches if match)
            finally:
                process.send_signal(signal.SIGINT)
                assert "Traceback" not in process.communicate(timeout=60)[1]

    return run_server


@pytest.fixture(scope="module")
def server_url(start_server, demo_index_path):
    with start_server("serve", demo_index_path) as url:
        yield url


@pytest.fixture(scope="session")
def view_urls():
    """At least one URL for every view of the demo index."""
    return [
        "/?",
        "/search?q=smoak+iland",
        "/poem?nro=demo01",
        "/poem?nro=demo17",
        "/verse?nro=demo01&pos=1",
        "/passage?nro=demo01&start=1&end=4&dist=2&hitfact=0.5&context=1",
        "/passage?lines=Smoke+is+rising+on+the+island",
        "/poemdiff?nro1=demo01&nro2=demo02",
        "/poemdiff?nro1=demo17&nro2=demo17",
        "/multidiff?nro=demo01,demo02,demo03,demo17",
        "/versions?nro1=demo01&nro2=demo02",
        "/collation?nro=demo01,demo02,demo03,demo17",
        "/poemlist?source=type&id=smoke",
        "/terms?facet=type",
        "/dendrogram?source=cluster&nro=demo01&pos=1",
        "/poemnet?nro=demo01",
        "/clustnet?nro=demo01&pos=1",
        "/lemmas?",
        "/lemma?lemma=smoke&sort=left",
        "/formulas?length=2",
        "/formula?nro=demo01&pos=1&length=2",
    ]


def write_csv(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
