"""Measure the latency of an index's queries and pages, and the server's throughput under load.

python benchmarks/corpus_queries.py skvr.db
"""

import argparse
import random
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

import httpx
import numpy as np

from mouvance.index.query.clusters import verse_cluster
from mouvance.index.query.passages import Span, find_passages
from mouvance.index.query.poems import get_poem, similar_poems
from mouvance.index.query.search import search_verses
from mouvance.index.store import Index
from mouvance.web.urls import build_url

CLIENT_COUNT = 20
RESULTS_TO_READ = 50
PASSAGE_LENGTH = 8
MAX_SIMILAR_POEMS = 12
END_OF_POEM = 10**6  # A position beyond the end of any poem.
WARM_UP_SECONDS = 2
ALIGNMENT_PATHS = ("/poemdiff", "/multidiff")

type Latencies = dict[str, float]  # In milliseconds, by query name or page path.


class QueryCase(NamedTuple):
    """The arguments of every query and page, derived from one verse."""

    poem_id: str
    pos: int
    end: int
    search_query: str
    passage_text: str
    similar_ids: list[str]
    type_id: str


def sample_cases(index: Index, case_count: int, seed: int) -> dict[str, list[QueryCase]]:
    """Return random verses, and the worst cases: the largest clusters and longest whole poems."""
    rng = random.Random(seed)

    def build_case(line_number: int, to_end_of_poem: bool = False) -> QueryCase:
        ((poem_number, pos),) = index.fetch_by_number("t.poem, t.pos", "lines", [line_number])
        ((poem_id,),) = index.fetch_by_number("t.id", "poems", [poem_number])
        (text,) = index.fetch_wordings(index.line_wordings[[line_number]])
        words = text.split()
        verses = [verse.text for verse in get_poem(index, poem_id).verses if verse.pos >= pos]
        neighbours = [row.poem for row in similar_poems(index, poem_id)[:MAX_SIMILAR_POEMS]]
        return QueryCase(
            poem_id,
            pos,
            end=END_OF_POEM if to_end_of_poem else pos + PASSAGE_LENGTH - 1,
            search_query=rng.choice([text, text, words[0], f"{words[-1][:4]}*", f'"{text}"']),
            passage_text="\n".join(verses[:PASSAGE_LENGTH]),
            similar_ids=[poem.id for poem in neighbours] or [poem_id],
            type_id=next((term.id for poem in neighbours for term in poem.types), ""),
        )

    line_clusters = index.get_line_clusters("default")
    largest_clusters = np.argsort(-index.get_cluster_sizes("default"))[: case_count // 2]
    longest_poems = np.argsort(-index.verse_counts)[: case_count // 2]
    return {
        "random": [build_case(rng.randrange(len(line_clusters))) for _ in range(case_count)],
        "hardest": [
            *(build_case(int(np.argmax(line_clusters == cluster))) for cluster in largest_clusters),
            *(
                build_case(index.get_verse_slice(poem).start, to_end_of_poem=True)
                for poem in longest_poems
            ),
        ],
    }


def measure_milliseconds(function: Callable[[], Any]) -> float:
    start_time = time.perf_counter()
    function()
    return 1000 * (time.perf_counter() - start_time)


def measure_queries(index: Index, case: QueryCase) -> Latencies:
    """Time each query, which finds all of its results and reads the first `RESULTS_TO_READ`."""
    first_page = slice(RESULTS_TO_READ)
    span = Span(case.poem_id, case.pos, case.end)
    queries = {
        "similar poems": lambda: similar_poems(index, case.poem_id)[first_page],
        "cluster": lambda: verse_cluster(index, case.poem_id, case.pos)[first_page],
        "passage": lambda: find_passages(index, span)[first_page],
        "pasted passage": lambda: find_passages(index, case.passage_text)[first_page],
        "search": lambda: search_verses(index, case.search_query)[first_page],
    }
    return {name: measure_milliseconds(query) for name, query in queries.items()}


def build_urls(case: QueryCase) -> list[str]:
    return [
        "/",
        build_url("/search", q=case.search_query),
        build_url("/poem", nro=case.poem_id),
        build_url("/verse", nro=case.poem_id, pos=case.pos),
        build_url("/passage", nro=case.poem_id, start=case.pos, end=case.end),
        build_url("/poemdiff", nro1=case.poem_id, nro2=case.similar_ids[0]),
        build_url("/multidiff", nro=[case.poem_id, *case.similar_ids]),
        build_url("/poemlist", type=case.type_id),
        build_url("/dendrogram", type=case.type_id),
        build_url("/poemnet", nro=case.poem_id),
        build_url("/clustnet", nro=case.poem_id, pos=case.pos),
    ]


def measure_pages(client: httpx.Client, case: QueryCase) -> Latencies:
    def fetch_page(url: str) -> None:
        client.get(url).raise_for_status()

    return {
        url.partition("?")[0]: measure_milliseconds(partial(fetch_page, url))
        for url in build_urls(case)
    }


def print_latency_table(
    title: str, cases: dict[str, list[QueryCase]], measure: Callable[[QueryCase], Latencies]
) -> None:
    """Measure every case, and print percentiles as a Markdown table with a column per sample."""
    samples = {name: list(map(measure, sample)) for name, sample in cases.items()}
    print(f"\n| {title} |", *(f"{name}: median, 95%, maximum (ms) |" for name in samples))
    names = list(next(iter(samples.values()))[0])
    names_by_row = {name: [name] for name in names} | {"all": names}
    if paths := [name for name in names if name.startswith("/") and name not in ALIGNMENT_PATHS]:
        names_by_row["all without alignment"] = paths
    for row_label, row_names in names_by_row.items():
        cells = []
        for runs in samples.values():
            latencies = [run[name] for run in runs for name in row_names]
            percentiles = np.percentile(latencies, [50, 95, 100])
            cells.append(", ".join(f"{latency:.0f}" for latency in percentiles))
        print(f"| {row_label} |", *(f"{cell} |" for cell in cells))


def run_load_test(client: httpx.Client, cases: list[QueryCase]) -> None:
    start_time = time.perf_counter()
    with ThreadPoolExecutor(CLIENT_COUNT) as executor:
        runs = list(executor.map(partial(measure_pages, client), cases))
    elapsed_seconds = time.perf_counter() - start_time
    latencies = [latency for run in runs for latency in run.values()]
    latencies_without_alignment = [
        latency for run in runs for path, latency in run.items() if path not in ALIGNMENT_PATHS
    ]
    print(
        f"\n{CLIENT_COUNT} concurrent clients: {len(latencies)} pages, no errors, "
        f"{len(latencies) / elapsed_seconds:.0f} per second, "
        f"95% in {np.percentile(latencies, 95):.0f} ms; "
        f"95% of those without alignment in {np.percentile(latencies_without_alignment, 95):.0f} ms"
    )


@contextmanager
def run_server(index_path: str) -> Iterator[str]:
    """Serve the index in a subprocess, and yield the server's URL."""
    command = [sys.executable, "-m", "mouvance", "serve", index_path, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"http://\S+", process.stderr.readline())[0]
        finally:
            process.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("index")
    parser.add_argument("--cases", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()

    with Index(arguments.index) as index:
        cases = sample_cases(index, arguments.cases, arguments.seed)
        search_verses(index, "a")
        first_latencies = measure_queries(index, cases["random"][0])
        print("First queries, which load the arrays (ms):", round(sum(first_latencies.values())))
        print_latency_table("Query", cases, partial(measure_queries, index))

    with run_server(arguments.index) as base_url:
        client = httpx.Client(base_url=base_url, timeout=60, trust_env=False)
        measure_pages(client, cases["random"][0])
        time.sleep(WARM_UP_SECONDS)  # The server is still preloading what later pages need.
        print_latency_table("Page", cases, partial(measure_pages, client))
        run_load_test(client, cases["random"])


if __name__ == "__main__":
    main()
