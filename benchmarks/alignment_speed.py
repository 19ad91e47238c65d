"""Wall time and peak memory of the whole `mouvance align` command, and the speed of its page.

python benchmarks/alignment_speed.py
"""

import os
import random
import shutil
import statistics
import string
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from mouvance.data.datasets.downloads import fetch_dataset_files
from mouvance.data.witnesses import read_witness

FRAME_COUNT = 240
# Scroll by a few lines in each frame, with a long jump in every 40th.
SCROLL_SCRIPT = """async (frameCount) => {
  const pane = document.querySelector(".pane");
  for (let frame = 0; frame < frameCount; frame++) {
    pane.scrollTop += frame % 40 ? 90 : 90000;
    await new Promise(requestAnimationFrame);
  }
}"""


def write_plain_text(pattern: str, directory: Path, copy_count: int = 1) -> Path:
    """Write a witness as plain text. Each further copy has a permuted alphabet, to be new text."""
    source_path = fetch_dataset_files(pattern)[0]
    text = "".join(f"{line.text.lower()}\n" for line in read_witness(source_path).verses)
    letters = string.ascii_lowercase
    alphabets = [letters] + [
        "".join(random.Random(seed).sample(letters, 26)) for seed in range(1, copy_count)
    ]
    output_path = directory / f"{source_path.stem}_{copy_count}.txt"
    copies = (text.translate(str.maketrans(letters, alphabet)) for alphabet in alphabets)
    output_path.write_text("".join(copies), encoding="utf-8")
    return output_path


def measure_command(
    name: str, *arguments: Path | str, run_count: int = 3, **environment: str
) -> None:
    """Print a table row with the median wall time and the last run's peak memory."""
    command = [sys.executable, "-m", "mouvance", "align", *map(str, arguments)]
    durations = []
    for _ in range(run_count):
        start_time = time.perf_counter()
        process = subprocess.Popen(command, stderr=subprocess.DEVNULL, env=os.environ | environment)
        _, status, usage = os.wait4(process.pid, 0)
        durations.append(time.perf_counter() - start_time)
        if status:
            raise SystemExit(f"command failed: {' '.join(command)}")
    print(f"| {name} | {statistics.median(durations):.2f} s | {usage.ru_maxrss / 1024:.0f} MB |")


def measure_page(path: Path) -> None:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        session = page.context.new_cdp_session(page)
        session.send("Performance.enable", {"timeDomain": "threadTicks"})

        def get_main_thread_seconds() -> float:
            metrics = session.send("Performance.getMetrics")["metrics"]
            return next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")

        page.goto(path.as_uri())
        page.wait_for_selector("body[data-ready]")
        load_seconds = get_main_thread_seconds()
        page.evaluate(SCROLL_SCRIPT, FRAME_COUNT)
        frame_seconds = (get_main_thread_seconds() - load_seconds) / FRAME_COUNT
    print(f"Page size: {path.stat().st_size / 1e6:.1f} MB")
    print(f"Main thread time to load: {load_seconds:.2f} s")
    print(f"Main thread time per frame while scrolling: {1000 * frame_seconds:.1f} ms")


def main() -> None:
    with tempfile.TemporaryDirectory() as temporary_directory:
        directory = Path(temporary_directory)
        links_path = directory / "links.tsv"
        catoen = [
            write_plain_text(f"witnesses/catoen/tei/xml_{siglum}.xml", directory) for siglum in "CH"
        ]
        patterns = [f"witnesses/parzival/tei/{siglum}.xml" for siglum in "dv"]
        parzival = [write_plain_text(pattern, directory) for pattern in patterns]
        tenfold_parzival = [write_plain_text(pattern, directory, 10) for pattern in patterns]
        parzival_tei = [fetch_dataset_files(pattern)[0] for pattern in patterns]
        kalevalas = [
            fetch_dataset_files(f"kalevala/{prefix}kalevala.xml")[0] for prefix in ("", "vanha")
        ]
        print("| Input | Time | Peak memory |\n|---|---|---|")
        empty_cache = {"NUMBA_CACHE_DIR": str(directory / "cache")}
        measure_command(
            "Catoen C–H, first run ever", *catoen, "-o", links_path, run_count=1, **empty_cache
        )
        measure_command("Catoen C–H", *catoen, "-o", links_path, run_count=5)
        measure_command(
            "Catoen C–H, paper", *catoen, "-o", links_path, "--method", "paper", run_count=1
        )
        measure_command("Parzival", *parzival, "-o", links_path)
        measure_command(
            "Parzival, iteal", *parzival, "-o", links_path, "--method", "iteal", run_count=1
        )
        measure_command("Parzival from TEI", *parzival_tei, "-o", links_path)
        measure_command("The two Kalevalas", *kalevalas, "-o", links_path, run_count=1)
        measure_command("Parzival as a page", *parzival, "-o", directory / "page.html", run_count=1)
        measure_command("Ten times Parzival", *tenfold_parzival, "-o", links_path, run_count=1)
        print(f"Ten times Parzival: {len(links_path.read_bytes().splitlines()) - 1:,} links")
        measure_page(directory / "page.html")


if __name__ == "__main__":
    main()
