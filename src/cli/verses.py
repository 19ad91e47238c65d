"""The commands `mouvance neighbours`, `mouvance cluster` and `mouvance explain`."""

import logging
import time
from pathlib import Path
from typing import Annotated

import typer

from ..data.documents import Poem
from ..data.tables import Table, write_tables
from ..errors import MouvanceError
from .options import Encoding, Inputs, Output
from .outputs import get_table_paths

logger = logging.getLogger(__name__)

app = typer.Typer()

NgramLength = Annotated[
    int, typer.Option("-n", help="The length of the character n-grams in the paper's method.")
]
NgramCount = Annotated[
    int, typer.Option(help="The number of most frequent n-grams that the paper's method uses.")
]
Weighting = Annotated[str, typer.Option(help="The n-gram weighting: plain, sqrt or binary.")]
MaxNeighbours = Annotated[
    int, typer.Option("-k", help="The maximum number of neighbours that one verse keeps.")
]
Backend = Annotated[str, typer.Option(help="The search back end: auto, cpu, torch or faiss.")]
Device = Annotated[str, typer.Option(help="The PyTorch device: auto, cpu or cuda.")]
MethodName = Annotated[
    str,
    typer.Option(
        "--method",
        "--model",
        help="default, learned, adaptive, rules, paper, the directory of a trained encoder, or "
        "sentence-transformers:NAME. The default is learned for Finnic verse, and adaptive for "
        "other languages.",
    ),
]


@app.command("neighbours")
def list_neighbours(
    inputs: Inputs,
    output: Output = None,
    against: Annotated[
        list[Path] | None, typer.Option(help="Search this corpus for INPUT's verses. Repeatable.")
    ] = None,
    query: Annotated[
        list[str] | None, typer.Option(help="Search INPUT for this verse. Repeatable.")
    ] = None,
    alpha: Annotated[float, typer.Option(help="The cosine that a pair must exceed.")] = 0.8,
    k: MaxNeighbours = 1000,
    n: NgramLength = 2,
    dim: NgramCount = 300,
    weighting: Weighting = "plain",
    backend: Backend = "auto",
    device: Device = "auto",
    encoding: Encoding = "utf-8",
) -> None:
    """List the pairs of similar verses, by the cosine of their character n-grams."""
    from ..kernels.device import set_device
    from ..memory import disable_gc
    from ..verses.methods import SearchSettings
    from ..verses.neighbours import find_neighbours

    start_time = time.perf_counter()
    set_device(device)
    settings = SearchSettings(n, dim, weighting, alpha, k, backend)
    output_paths = get_table_paths(output)
    if against and query:
        raise MouvanceError("--against and --query cannot be used together")
    with disable_gc():
        verses, input_summary = _read_verse_texts(inputs, encoding)
        if against:
            corpus_verses, corpus_summary = _read_verse_texts(against, encoding)
            input_summary += f", and as the corpus to search, {corpus_summary}"
            neighbours = find_neighbours(verses, corpus_verses, settings)
        elif query:
            neighbours = find_neighbours(query, verses, settings)
        else:
            neighbours = find_neighbours(verses, None, settings)
        for path in output_paths:
            neighbours.write_table(path)
    logger.info(f"Read {input_summary}")
    logger.info(
        f"Found {len(neighbours):,} pairs above {alpha} for {len(neighbours.first_texts):,} "
        f"distinct verses in {time.perf_counter() - start_time:.1f} s"
    )


@app.command("cluster")
def cluster_inputs(
    inputs: Inputs,
    output: Output = None,
    method: MethodName = "default",
    level: Annotated[
        str,
        typer.Option(help="The cluster level: tight, default, loose, or all for three columns."),
    ] = "default",
    alpha: Annotated[
        float | None,
        typer.Option(help="The score that a pair must exceed. Each method has its own default."),
    ] = None,
    seed: Annotated[
        int, typer.Option(help="The random seed. The same seed gives the same clusters.")
    ] = 0,
    k: MaxNeighbours = 1000,
    n: NgramLength = 2,
    dim: NgramCount = 300,
    weighting: Weighting = "plain",
    backend: Backend = "auto",
    device: Device = "auto",
    encoding: Encoding = "utf-8",
) -> None:
    """Assign every verse to a cluster of equivalent verses."""
    from ..data.corpus import read_poems
    from ..kernels.device import set_device
    from ..memory import disable_gc
    from ..verses.clustering import cluster_poems, validate_clustering_options
    from ..verses.methods import SearchSettings, choose_method

    start_time = time.perf_counter()
    set_device(device)
    settings = SearchSettings(n, dim, weighting, alpha, k, backend)
    levels = ("default", "tight", "loose") if level == "all" else (level,)
    validate_clustering_options(levels, seed)
    output_paths = get_table_paths(output)
    if method != "paper" and settings != SearchSettings(alpha=alpha, k=k, backend=backend):
        raise MouvanceError(
            f"-n, --dim and --weighting require --method paper, got --method {method}"
        )
    # An invalid method fails before any input is read. `default` depends on the input's languages.
    resolved_method = method if method == "default" else choose_method(method, settings=settings)
    with disable_gc():
        poems = read_poems(inputs, encoding)
        clustering = cluster_poems(poems, resolved_method, seed, settings, levels)
        verse_rows = ((poem.id, line.pos, line.text) for poem in poems for line in poem.verses)
        label_columns = (
            [label or None for label in clustering.verse_clusters(name).tolist()] for name in levels
        )
        label_rows = zip(*label_columns, strict=True)
        rows = (verse + labels for verse, labels in zip(verse_rows, label_rows, strict=True))
        header = ["poem_id", "pos", "text", "cluster", *levels[1:]]
        citations = [line.label for poem in poems for line in poem.verses]
        if any(citations):
            header.append("label")
            rows = ((*row, citation) for row, citation in zip(rows, citations, strict=True))
        write_tables(output_paths, Table(header, rows))

    method_summary = f"the method {clustering.method}"
    if len(clustering.languages) > 1:
        sizes = ", ".join(f"{count:,} by {name}" for name, count in clustering.languages)
        method_summary = f"language ({sizes})"
    clustered_count = int(clustering.occurrences.sum())
    logger.info(f"Read {_summarize_input(poems, len(clustering.positions))}")
    if unclustered_count := len(clustering.positions) - clustered_count:
        logger.warning(f"Verses without letters, which are in no cluster: {unclustered_count:,}")
    logger.info(
        f"Grouped {clustered_count:,} verses ({len(clustering.texts):,} distinct) into "
        f"{clustering.labels[levels[0]].max(initial=0):,} clusters "
        f"by {method_summary} in {time.perf_counter() - start_time:.1f} s"
    )


@app.command("explain")
def explain_pair(
    first: Annotated[str, typer.Argument(help="The first verse.")],
    second: Annotated[str, typer.Argument(help="The second verse.")],
    output: Output = None,
    method: MethodName = "default",
) -> None:
    """Show which words of two verses match, and how well."""
    from ..verses.explanation import explain

    output_paths = get_table_paths(output)
    explanation = explain(first, second, method)
    rows = [
        (verse_number, word, partner, round(match, 2), round(weight, 2))
        for verse_number, matches in enumerate((explanation.first, explanation.second), 1)
        for word, partner, match, weight in matches
    ]
    write_tables(output_paths, Table(("verse", "word", "partner", "match", "weight"), rows))
    decision = "equivalent" if explanation.is_equivalent else "not equivalent"
    logger.info(f"Score {explanation.score:.2f} by the method {explanation.method}: {decision}")


def _read_verse_texts(inputs: list[Path], encoding: str) -> tuple[list[str], str]:
    """Return the verses of `inputs`, and a summary of what was read."""
    from ..data.corpus import read_poems
    from ..verses.texts import extract_verse_texts

    poems = read_poems(inputs, encoding)
    verses = extract_verse_texts(poems)
    return verses, _summarize_input(poems, len(verses))


def _summarize_input(poems: list[Poem], verse_count: int) -> str:
    file_count = len({poem.source for poem in poems})
    summary = (
        f"{_format_count(verse_count, 'verse')} of {_format_count(len(poems), 'poem')} "
        f"from {_format_count(file_count, 'file')}"
    )
    if skipped_count := sum(len(poem.lines) for poem in poems) - verse_count:
        summary += f" (lines of prose, headings and remarks left out: {skipped_count:,})"
    return summary


def _format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"
