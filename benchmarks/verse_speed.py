"""Measure the time and memory of `mouvance neighbours` and `mouvance cluster` on SKVR.

    python benchmarks/verse_speed.py [faiss] [tenth] [skvr] [plain] [half] [double] [large] [exact]

`faiss` times FAISS's flat range search on 4,096 queries, extrapolates that to the whole corpus, and
checks that the CPU kernel finds the same pairs for those queries. The other arguments time whole
commands on a corpus:

    tenth, half    every tenth or every second poem
    skvr, plain    all of SKVR, as XML or as plain text
    double, large  two or three copies of SKVR; each extra copy has one letter changed in each verse

On `double` and `large`, the paper's search, which takes quadratic time, runs only with `exact`.
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mouvance.data.corpus import read_poems
from mouvance.data.datasets.downloads import fetch_dataset_files
from mouvance.data.tables import write_table
from mouvance.kernels.ngrams import build_ngram_vectors
from mouvance.kernels.search.dense import to_unit_rows
from mouvance.kernels.search.nearest import search_neighbours
from mouvance.memory import disable_gc
from mouvance.verses.chinese_whispers import run_chinese_whispers
from mouvance.verses.graph import build_graph
from mouvance.verses.texts import deduplicate_verses, extract_verse_texts


class CorpusSize(NamedTuple):
    """A corpus that consists of `copy_count` copies of every `poem_step`-th poem of SKVR."""

    poem_step: int
    copy_count: int


ALPHA = 0.8
QUERY_COUNT = 4096
ROUNDING_TOLERANCE = 1e-6
CORPORA = {
    "tenth": CorpusSize(poem_step=10, copy_count=1),
    "half": CorpusSize(poem_step=2, copy_count=1),
    "skvr": CorpusSize(poem_step=1, copy_count=1),
    "plain": CorpusSize(poem_step=1, copy_count=1),
    "double": CorpusSize(poem_step=1, copy_count=2),
    "large": CorpusSize(poem_step=1, copy_count=3),
}
QUADRATIC_COMMANDS = ("neighbours --dim 300 --alpha 0.8", "cluster --method paper")


def time_faiss(skvr_paths: list[Path]) -> float:
    """Compare FAISS with the CPU kernel, and return FAISS's extrapolated time in seconds."""
    import faiss

    with disable_gc():
        texts, occurrences, _ = deduplicate_verses(extract_verse_texts(read_poems(skvr_paths)))
    vectors = build_ngram_vectors(texts, occurrences=occurrences)
    unit_vectors = to_unit_rows(vectors)
    index = faiss.IndexFlatIP(unit_vectors.shape[1])
    index.add(unit_vectors)
    queries = np.random.default_rng(0).choice(len(texts), QUERY_COUNT, replace=False)
    start_time = time.perf_counter()
    result_starts, cosines, neighbours = index.range_search(unit_vectors[queries], ALPHA)
    faiss_seconds = (time.perf_counter() - start_time) * len(texts) / QUERY_COUNT
    thread_count = faiss.omp_get_max_threads()
    print(f"FAISS, {thread_count} threads, scaled to {len(texts):,}: {faiss_seconds:.0f} s")

    start_time = time.perf_counter()
    pairs = search_neighbours(vectors, alpha=ALPHA)
    print(f"The kernel alone: {time.perf_counter() - start_time:.1f} s, {pairs.size:,} pairs")
    sources = np.repeat(queries, np.diff(result_starts.astype(np.int64)))
    faiss_keys = np.minimum(sources, neighbours) << 32 | np.maximum(sources, neighbours)
    # In single precision, a cosine of exactly ALPHA can be rounded to either side of it.
    expected_keys = faiss_keys[(cosines > ALPHA + ROUNDING_TOLERANCE) & (sources != neighbours)]
    query_pairs = pairs.select(np.isin(pairs.first, queries) | np.isin(pairs.second, queries))
    kernel_keys = query_pairs.first.astype(np.int64) << 32 | query_pairs.second
    missing_count = len(np.setdiff1d(expected_keys, kernel_keys))
    extra_count = len(np.setdiff1d(kernel_keys, faiss_keys))
    print(
        f"The kernel misses {missing_count} of FAISS's {len(expected_keys):,} pairs, "
        f"and adds {extra_count}"
    )

    start_time = time.perf_counter()
    run_chinese_whispers(build_graph(pairs, len(texts), ALPHA), occurrences)
    print(f"Clustering that graph: {time.perf_counter() - start_time:.1f} s", flush=True)
    return faiss_seconds


def generate_rows(skvr_paths: list[Path], size: CorpusSize) -> Iterator[tuple[str, int, str]]:
    """Yield the poem ID, position and text of each verse of the resized corpus."""
    rng = random.Random(0)
    with disable_gc():
        poems = read_poems(skvr_paths)[:: size.poem_step]
    for copy_index in range(size.copy_count):
        for poem in poems:
            for pos, text, *_ in poem.verses:
                offset = rng.randrange(len(text) + 1)
                changed_text = text[:offset] + rng.choice("aeiklnost") + text[offset + 1 :]
                yield f"{poem.id}-{copy_index}", pos, changed_text if copy_index else text


def write_corpus(output_path: Path, skvr_paths: list[Path], size: CorpusSize) -> None:
    rows = generate_rows(skvr_paths, size)
    if output_path.suffix == ".txt":
        output_path.write_text("".join(f"{text}\n" for *_, text in rows), encoding="utf-8")
    else:
        write_table(output_path, ("poem_id", "pos", "text"), rows)


def time_command(command: str, input_paths: list[Path], output_path: Path) -> tuple[float, float]:
    """Return the command's time in seconds, and its peak resident memory in GB on Linux."""
    arguments = [*command.split(), *input_paths, "-o", output_path]
    start_time = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "mouvance", *arguments])
    _, wait_status, usage = os.wait4(process.pid, 0)
    if wait_status:
        sys.exit(f"mouvance {command} failed")
    return time.perf_counter() - start_time, usage.ru_maxrss * 1024 / 1e9


def main(arguments: list[str]) -> None:
    skvr_paths = fetch_dataset_files("skvr/skvr_*.xml")
    # A child inherits its parent's peak memory, so memory-intensive steps run in their own process.
    with (
        tempfile.TemporaryDirectory() as temporary_directory,
        ProcessPoolExecutor(max_tasks_per_child=1) as pool,
    ):
        faiss_seconds = None
        if "faiss" in arguments:
            faiss_seconds = pool.submit(time_faiss, skvr_paths).result()
        output_path = Path(temporary_directory, "output.tsv")
        for name, size in CORPORA.items():
            if name not in arguments:
                continue
            input_paths = skvr_paths
            if name != "skvr":
                file_name = "verses.txt" if name == "plain" else "verses.tsv"
                input_paths = [Path(temporary_directory, file_name)]
                pool.submit(write_corpus, input_paths[0], skvr_paths, size).result()
            commands = ["cluster"]
            if size.copy_count == 1 or "exact" in arguments:
                commands = [*QUADRATIC_COMMANDS, "cluster"]
            for command in commands:
                seconds, peak_gigabytes = time_command(command, input_paths, output_path)
                summary = f"{name}: {command}: {seconds:.1f} s, {peak_gigabytes:.2f} GB"
                if faiss_seconds and size == CORPORA["skvr"]:
                    summary += f", {faiss_seconds / seconds:.0f} × FAISS"
                print(summary, flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or ["faiss", *CORPORA])
