"""Measure the latency of `/multidiff` for a poem and its 12 most similar poems.

python benchmarks/multidiff_speed.py skvr.db

No set of poems is requested twice, so the server's cache of tables never answers.
"""

import argparse
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import httpx
import numpy as np
from corpus_queries import CLIENT_COUNT, MAX_SIMILAR_POEMS, measure_milliseconds, run_server

from mouvance.index.query.poems import similar_poems
from mouvance.index.query.results import fetch_poem_infos
from mouvance.index.store import Index
from mouvance.web.urls import build_url

WARM_UP_SECONDS = 10  # The server loads its arrays and kernels in the background.


def sample_urls(index: Index, case_count: int, seed: int) -> dict[str, list[str]]:
    """Return the URLs for the longest poems, and for the poems of random verses."""
    longest_poems = np.argsort(-index.verse_counts, kind="stable")[: case_count // 2].tolist()
    random_poems = np.random.default_rng(seed).choice(index.line_poems, 20 * case_count).tolist()
    urls = {}
    for poem in fetch_poem_infos(index, longest_poems + random_poems):
        similar_ids = [row.poem_id for row in similar_poems(index, poem.id)[:MAX_SIMILAR_POEMS]]
        if len(similar_ids) == MAX_SIMILAR_POEMS:
            urls[poem.number] = build_url("/multidiff", nro=[poem.id, *similar_ids])
    longest_urls = [urls.pop(number) for number in longest_poems if number in urls]
    random_urls = list(urls.values())
    return {
        "warm-up": random_urls[-1:],
        "random": random_urls[:case_count],
        "longest poems": longest_urls,
        f"random, {CLIENT_COUNT} clients": random_urls[case_count : 2 * case_count],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("index")
    parser.add_argument("--cases", type=int, default=60)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    with Index(arguments.index) as index:
        urls_by_sample = sample_urls(index, arguments.cases, arguments.seed)
    with run_server(arguments.index) as base_url:
        client = httpx.Client(base_url=base_url, timeout=300, trust_env=False)

        def fetch_page(url: str) -> None:
            client.get(url).raise_for_status()

        def measure_page(url: str) -> float:
            return measure_milliseconds(partial(fetch_page, url))

        fetch_page(*urls_by_sample.pop("warm-up"))
        time.sleep(WARM_UP_SECONDS)
        print("| Poems | Pages | Median | 95% | Maximum (ms) |\n|---|---|---|---|---|")
        for name, urls in urls_by_sample.items():
            with ThreadPoolExecutor(CLIENT_COUNT if "clients" in name else 1) as executor:
                latencies = list(executor.map(measure_page, urls))
            cells = (f"{latency:.0f}" for latency in np.percentile(latencies, [50, 95, 100]))
            print(f"| {name} | {len(urls)} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
