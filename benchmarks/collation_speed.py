"""Time the whole `mouvance collate` command against CollateX for Python, or on large traditions.

make peers
python benchmarks/collation_speed.py [--only 'lancelot-*'] [--limit 60]
python benchmarks/collation_speed.py --large
"""

import argparse
import csv
import json
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mouvance.data.cleaning import clean_verse
from mouvance.data.corpus import read_poems
from mouvance.data.datasets.downloads import fetch_dataset_files
from mouvance.eval.collation.gold import Tradition, read_tradition
from mouvance.eval.collation.perturbation import perturb_tradition

LARGE_TRADITION_SIZES = ((100, 10_000), (5, 200_000))  # Witnesses, and words per witness.
EXEMPLAR_COUNT = 12  # Each synthetic copy is made from one of this many first texts.
# The cumulative probabilities of each copying error, per word.
OMISSION_THRESHOLD, ADDITION_THRESHOLD, REPLACEMENT_THRESHOLD, MISSPELLING_THRESHOLD = np.cumsum(
    [0.01, 0.01, 0.015, 0.035]
)
WORDS_PER_MOVE = 3_000
SCORED_WITNESS_COUNT = 6  # In the tradition of 100 witnesses, only this many are scored.


class ResourceUsage(NamedTuple):
    wall_seconds: float
    cpu_seconds: float
    peak_megabytes: float

    def __str__(self) -> str:
        return (
            f"{self.wall_seconds:.2f} s ({self.cpu_seconds:.2f} s of CPU), "
            f"{self.peak_megabytes:.0f} MB"
        )


def measure_command(
    command: Sequence[str | Path], cpu_timeout: int = 3_600, **environment: str
) -> ResourceUsage | None:
    """Run `command` and return its usage, or None if it exceeds `cpu_timeout` seconds of CPU."""
    start_time = time.perf_counter()
    process = subprocess.Popen(
        command,
        stderr=subprocess.DEVNULL,
        env=os.environ | environment,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (cpu_timeout, cpu_timeout)),
    )
    _, status, rusage = os.wait4(process.pid, 0)
    usage = ResourceUsage(
        time.perf_counter() - start_time, rusage.ru_utime + rusage.ru_stime, rusage.ru_maxrss / 1024
    )
    if status and usage.cpu_seconds < cpu_timeout - 1:
        exit_code = os.waitstatus_to_exitcode(status)
        raise SystemExit(
            f"command failed with exit code {exit_code}: {' '.join(map(str, command))}"
        )
    return None if status else usage


def benchmark_mouvance(tradition: Tradition, directory: Path, **environment: str) -> str:
    """Return the F1 and the resource usage of `mouvance collate`, as the text of a table cell."""
    input_paths = [directory / f"{poem.id}.txt" for poem in tradition.witnesses]
    for path, poem in zip(input_paths, tradition.witnesses, strict=True):
        path.write_text(poem.lines[0].text, encoding="utf-8")
    output_path = directory / "words.tsv"
    command = [sys.executable, "-m", "mouvance", "collate", *input_paths, "-o", output_path]
    usage = measure_command(command, **environment)
    with output_path.open(encoding="utf-8", newline="") as file:
        _, *number_rows = (row[len(input_paths) :] for row in csv.reader(file, delimiter="\t"))
    table = np.array([[int(cell or 0) - 1 for cell in row] for row in number_rows])
    if len(input_paths) == LARGE_TRADITION_SIZES[0][0]:
        tradition = replace(tradition, witnesses=tradition.witnesses[:SCORED_WITNESS_COUNT])
    return f"{tradition.score_table(table).f:.3f} in {usage}"


def benchmark_collatex(
    tradition: Tradition, directory: Path, python_path: Path, cpu_timeout: int
) -> str:
    """Return the F1 and the resource usage of CollateX, as the text of a table cell.

    CollateX gets the same words, each normalized to lower case without punctuation.
    """
    witnesses = [
        {
            "id": poem.id,
            "tokens": [
                {"t": word, "n": clean_verse(word) or word, "number": index}
                for index, word in enumerate(poem.lines[0].text.split())
            ],
        }
        for poem in tradition.witnesses
    ]
    input_path, output_path = directory / "witnesses.json", directory / "table.json"
    input_path.write_text(json.dumps({"witnesses": witnesses}), encoding="utf-8")
    script_path = Path(__file__).with_name("collatex_peer.py")
    usage = measure_command([python_path, script_path, input_path, output_path], cpu_timeout)
    if not usage:
        return f"over {cpu_timeout} s of CPU"
    columns = json.loads(output_path.read_text(encoding="utf-8"))["table"]
    table = np.array([[cell[0]["number"] if cell else -1 for cell in column] for column in columns])
    return f"{tradition.score_table(table.T).f:.3f} in {usage}"


def generate_tradition(words: list[str], witness_count: int) -> Tradition:
    """Return copies of copies of `words`, each with errors in 7% of words, moves and omissions."""
    rng = random.Random(0)
    texts = [list(enumerate(words))]  # Each text is a list of (gold row, word).
    for _ in range(witness_count):
        copy = []
        for row, word in rng.choice(texts[:EXEMPLAR_COUNT]):
            draw, offset = rng.random(), rng.randrange(len(word))
            if draw >= MISSPELLING_THRESHOLD:
                copy.append((row, word))
            elif draw >= REPLACEMENT_THRESHOLD:
                copy.append((row, word[:offset] + rng.choice("aeinst") + word[offset + 1 :]))
            elif draw >= ADDITION_THRESHOLD:
                copy.append((row, rng.choice(words)))
            elif draw >= OMISSION_THRESHOLD:
                copy += [(row, word), (rng.getrandbits(60), rng.choice(words))]
        texts.append(copy)
    witness_cells = {f"W{number}": copy for number, copy in enumerate(texts[1:], 1)}
    tradition = Tradition.from_cells("", witness_cells, is_word_level=True)
    return perturb_tradition(tradition, words_per_change=WORDS_PER_MOVE)


def benchmark_large_traditions(directory: Path) -> None:
    poems = read_poems(fetch_dataset_files("skvr/skvr_01_[12].xml"))
    all_words = [word for poem in poems for line in poem.verses for word in line.text.split()]
    for witness_count, word_count in LARGE_TRADITION_SIZES:
        words = all_words[:word_count]
        result = benchmark_mouvance(generate_tradition(words, witness_count), directory)
        print(f"| {witness_count} × {len(words):,} words | {result} |", flush=True)


def compare_with_collatex(
    name_pattern: str, directory: Path, python_path: Path, cpu_timeout: int
) -> None:
    # Numba's cache starts empty, so that the first run includes compilation.
    environment = {"NUMBA_CACHE_DIR": str(directory / "compiled")}
    for index, gold_path in enumerate(fetch_dataset_files(f"prose/{name_pattern}/gold/*.csv")):
        tradition = read_tradition(gold_path.parents[1], "utf-8")
        if index == 0:
            first_result = benchmark_mouvance(tradition, directory, **environment)
            print(f"| {tradition.name}, first run | {first_result} | |")
        collatex_result = benchmark_collatex(tradition, directory, python_path, cpu_timeout)
        result = benchmark_mouvance(tradition, directory, **environment)
        print(f"| {tradition.name} | {result} | {collatex_result} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="*", help="A glob pattern of tradition names")
    parser.add_argument("--limit", type=int, default=60, help="CollateX's CPU timeout in seconds")
    parser.add_argument("--large", action="store_true", help="Time two large synthetic traditions")
    parser.add_argument(
        "--python", type=Path, default=Path(".peers/bin/python"), help="CollateX's interpreter"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        if options.large:
            benchmark_large_traditions(Path(directory))
        else:
            compare_with_collatex(options.only, Path(directory), options.python, options.limit)


if __name__ == "__main__":
    main()
