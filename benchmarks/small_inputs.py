"""Time each command on a small input: cold, warm, and as a call of its Python function.

    python benchmarks/small_inputs.py

A cold run starts with an empty Numba cache, and a warm run reuses that cache. The inputs are the
demo's songs.
"""

import logging
import os
import shlex
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable
from contextlib import chdir
from functools import partial
from importlib.resources import files
from pathlib import Path

import mouvance
from mouvance.cli import build_app
from mouvance.console import console
from mouvance.verses.texts import extract_verse_texts

REPEAT_COUNT = 3


def measure_seconds(function: Callable[[], object], repeat_count: int = REPEAT_COUNT) -> float:
    """Return the shortest wall-clock time of `repeat_count` calls."""
    return min(timeit.repeat(function, number=1, repeat=repeat_count))


def bind_query(function: Callable[..., object], *arguments: object) -> Callable[[], None]:
    """Return a function that opens the index, runs the query and reads all its results."""

    def run_query() -> None:
        with mouvance.Index("demo.db") as index:
            list(function(index, *arguments) or ())

    return run_query


def main() -> None:
    Path("songs.xml").write_bytes((files("mouvance.web.demo") / "songs.xml").read_bytes())
    Path("old.txt").write_text("paluellen herra caiken\n")
    read_songs = partial(mouvance.read_poems, "songs.xml")
    functions_by_command: dict[str, Callable[[], object]] = {
        "lemmatize old.txt": lambda: mouvance.lemmatize_file("old.txt", "out.tsv"),
        "neighbours songs.xml": lambda: mouvance.find_neighbours(extract_verse_texts(read_songs())),
        "cluster songs.xml": lambda: mouvance.cluster_poems(read_songs()),
        "explain 'savu palaa' 'savu palavi'": lambda: mouvance.explain("savu palaa", "savu palavi"),
        "align songs.xml --poem demo01 --poem demo02": lambda: mouvance.align_pair(
            *read_songs()[:2]
        ),
        "collate songs.xml --poem demo01 --poem demo02": lambda: mouvance.collate(read_songs()[:2]),
        "index songs.xml -o demo.db": lambda: mouvance.build_index("songs.xml", "demo.db"),
        "search demo.db smoak": bind_query(mouvance.search_verses, "smoak"),
        "variants demo.db demo01 1": bind_query(mouvance.verse_cluster, "demo01", 1),
        "similar demo.db demo01": bind_query(mouvance.similar_poems, "demo01"),
        "passages demo.db demo01 1 4": bind_query(
            mouvance.find_passages, mouvance.Span("demo01", 1, 4)
        ),
        "export demo.db clusters": bind_query(mouvance.export_table, "clusters", "out.tsv"),
        "models": mouvance.list_models,
        "--help": build_app,
    }
    console.quiet = True
    logging.disable(logging.WARNING)
    for command, function in functions_by_command.items():
        with tempfile.TemporaryDirectory() as cache_directory:
            arguments = [sys.executable, "-m", "mouvance", *shlex.split(command)]
            environment = os.environ | {"NUMBA_CACHE_DIR": cache_directory}
            run_command = partial(
                subprocess.run, arguments, env=environment, capture_output=True, check=True
            )
            cold_seconds = measure_seconds(run_command, repeat_count=1)
            warm_seconds = measure_seconds(run_command)
        function_seconds = measure_seconds(function)
        print(
            f"{command}: cold {cold_seconds:.1f} s, warm {warm_seconds:.2f} s, "
            f"function {function_seconds:.3f} s"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as working_directory, chdir(working_directory):
        main()
