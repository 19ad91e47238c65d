"""Runs the stages that turn a corpus into an index."""

import logging
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from ...data.catalogue import Catalogue, find_catalogue_directories, read_catalogue
from ...data.corpus import Inputs, get_input_paths, read_poems
from ...data.documents import HEADING, REMARK, Poem
from ...data.files import StrPath, is_standard_stream, replace_atomically
from ...data.overwriting.check import check_output_path
from ...data.overwriting.file_kinds import FileKind
from ...errors import MouvanceError
from ...memory import disable_gc
from ...poems.comparison import compare_corpus
from ...poems.suggestions import build_type_matrix
from ...verses.clustering import cluster_corpus, deduplicate_poems, validate_clustering_options
from ...verses.levels import LEVELS
from ...verses.wordings import ClusteredVerses
from ..metadata import ColumnRoles, merge_metadata
from ..serialization import APPLICATION_ID, FORMAT_VERSION, replace_surrogates
from ..terms import TermTable
from .database_writer import DatabaseWriter
from .lemmas import create_lemma_builder
from .lemmatization import ParallelLemmatizer
from .lines import CorpusLines, write_lines
from .writing import (
    write_catalogue,
    write_cluster_links,
    write_info,
    write_poems,
    write_wordings,
)

logger = logging.getLogger(__name__)

METHODS = ("default", "paper")

_MAX_NAMES_IN_TITLE = 3
_APPLICATION_ID_BYTES = slice(68, 72)  # Its offset in the header of a SQLite file.
# The stored keys of each item of `CorpusComparison.band_trials`, in the order of the item's fields.
_TRIAL_KEYS = ("support_from", "trials", "right")


def build_index(
    inputs: Inputs,
    output: StrPath,
    method: str = "default",
    *,
    title: str = "",
    lemmas: StrPath | None = None,
    overwrite: bool = False,
    metadata: StrPath | Iterable[StrPath] = (),
    columns: Mapping[str, str] | None = None,
    tables: Iterable[StrPath] = (),
    encoding: str = "utf-8",
    seed: int = 0,
) -> dict[str, int]:
    """Index a corpus in one SQLite file, which is written atomically.

    Args:
        inputs: Anything that `read_poems` accepts: paths, a DataFrame, records or poems.
        output: The file to write. An existing file is replaced only if it is an index or empty.
        method: `default`, or `paper` for the verse paper's clusters and similar poems.
        title: The corpus's name in the browser. By default it is derived from the inputs' names.
        lemmas: The name or directory of a lemmatizer for the words that have no lemma in the
            input, or None to store only the input's lemmas.
        overwrite: Whether the lemmatizer also replaces the input's lemmas.
        metadata: Tables with a row for each poem, keyed by the poem's id or file name.
        columns: The metadata column to use for a role, as in `{"place": "kylä"}`. The roles are
            title, year, place, region, collector and type. An empty name disables the role.
        tables: Additional directories with places, collectors, types or polygons.
        encoding: The encoding of text files and tables.
        seed: The random seed of the clustering.

    Returns:
        The counts `poems`, `verses`, `prose_lines`, `wordings`, `clusters`, `similar_pairs` and
        `duplicates`. With lemmas, also `words`, `lemmas` and `input_lemmas`, which counts the words
        whose lemma is the input's.

    Raises:
        MouvanceError: An argument is invalid, an input cannot be read, or `output` cannot be
            written or is a file other than an index.

    Example:
        >>> build_index({"a": "Smoke is rising", "b": "Fire is burning"}, "songs.db")["poems"]
        2
    """
    if isinstance(inputs, Iterator):
        inputs = list(inputs)
    paths, table_directories = get_input_paths(inputs), get_input_paths(tables)
    _validate_arguments(method, Path(output), table_directories)
    validate_clustering_options(LEVELS, seed)
    check_output_path(output, paths, [FileKind.INDEX])
    if overwrite and not lemmas:
        raise MouvanceError("--overwrite replaces lemmas with a model's, so it requires --lemmas")
    lemmatizer = ParallelLemmatizer(lemmas) if lemmas else None
    regular_paths = [path for path in paths if not is_standard_stream(path) and not path.is_fifo()]
    catalogue = read_catalogue(
        find_catalogue_directories([*regular_paths, *table_directories]),
        encoding,
        get_input_paths(metadata),
    )
    settings = {
        "title": replace_surrogates(title or _derive_title(paths, Path(output))),
        "method": method,
        "seed": seed,
        "encoding": encoding,
        "lemmatizer": replace_surrogates(lemmatizer.model_name) if lemmatizer else None,
    }
    with replace_atomically(output) as temporary_path, disable_gc():
        poem_paths = [path for path in paths if not _has_only_catalogue_files(path, catalogue)]
        if paths and not poem_paths:
            raise MouvanceError(f"{', '.join(map(str, paths))}: found no poems to index")
        poems = read_poems(poem_paths or inputs, encoding, allow_prose=True)
        if catalogue.files:
            file_names = ", ".join(path.name for path in catalogue.files)
            logger.info(f"Read the catalogue files {file_names}")
        for table in catalogue.metadata:
            poems = merge_metadata(poems, table)
        table_columns = {
            name for table in catalogue.metadata for row in table.rows.values() for name in row
        }
        roles = ColumnRoles(poems, columns, preferred_columns=table_columns)
        roles.log_assignments()
        try:
            with DatabaseWriter(temporary_path) as writer:
                return _run_stages(writer, poems, catalogue, roles, lemmatizer, overwrite, settings)
        except sqlite3.Error as error:
            raise MouvanceError(f"cannot write {output}: {error}") from error


def _run_stages(
    writer: DatabaseWriter,
    poems: Sequence[Poem],
    catalogue: Catalogue,
    roles: ColumnRoles,
    lemmatizer: ParallelLemmatizer | None,
    overwrite: bool,
    settings: dict[str, Any],
) -> dict[str, int]:
    """Fill the index and return its counts. A stage's rows are written while the next one runs."""
    titles, years = roles.build_titles(poems), roles.parse_years(poems)
    terms = TermTable(poems, catalogue, roles)
    write_catalogue(writer, poems, titles, catalogue, terms)

    logger.info(f"Clustering the verses of {len(poems):,} poems")
    corpus, poem_indices = deduplicate_poems(poems)
    corpus_lines = CorpusLines(poems, corpus.positions >= 0)
    # The lemmatizer's workers start here, and use the cores that the later stages leave idle.
    lemma_builder = create_lemma_builder(corpus_lines, lemmatizer, overwrite)
    clustering = cluster_corpus(
        corpus, poem_indices, settings["method"], settings["seed"], None, LEVELS
    )
    verses, verse_method = ClusteredVerses.from_clustering(poems, clustering), clustering.method
    write_lines(writer, corpus_lines, verses)
    write_wordings(writer, clustering, verses)
    del clustering, corpus  # The verse pairs are the largest object, and `verses` has a copy.
    _log_unsearched_lines(corpus_lines)

    logger.info("Finding similar poems")
    poem_ids = [poem.id for poem in poems]
    poem_types = build_type_matrix(terms.get_links("type"), len(poems))
    comparison = compare_corpus(verses, poem_ids, years, poem_types, settings["method"])
    write_poems(writer, poems, titles, years, verses.starts, corpus_lines.lines, comparison)
    write_cluster_links(writer, verses)

    counts = {
        "poems": len(poems),
        "verses": len(verses.line_wordings),
        "prose_lines": corpus_lines.prose_lines.shape[1],
        "wordings": len(verses.wordings),
        "clusters": int(np.count_nonzero(np.bincount(verses.clusters["default"]))),
        "similar_pairs": len(comparison.similar_pairs.first),
        "duplicates": int(np.count_nonzero(comparison.originals >= 0)),
    }
    if lemma_builder:
        counts |= lemma_builder.write_tables(writer)
    info = {
        "format": FORMAT_VERSION,
        "mouvance": version("mouvance"),
        "verse_method": verse_method,
        "columns": roles.columns_by_role,
        "counts": counts,
        "suggestion_trials": [
            dict(zip(_TRIAL_KEYS, band, strict=True)) for band in comparison.band_trials
        ],
    }
    write_info(writer, settings | info)
    return counts


def _log_unsearched_lines(corpus_lines: CorpusLines) -> None:
    other_lines = corpus_lines.lines[corpus_lines.reading_order.verse_count :]
    if line_count := sum(line.kind in (HEADING, REMARK) for line in other_lines):
        logger.info(f"Headings and editors' remarks, which only --notes searches: {line_count:,}")


def _validate_arguments(method: str, output: Path, table_directories: Sequence[Path]) -> None:
    if method not in METHODS:
        raise MouvanceError(f"method must be default or paper, got “{method}”")
    for directory in table_directories:
        if not directory.is_dir():
            raise MouvanceError(f"tables must name existing directories, got {directory}")
    if is_standard_stream(output) or (output.exists() and not output.is_file()):
        raise MouvanceError(f"output must be a regular file, such as corpus.db, got {output}")
    if output.is_file():
        with output.open("rb") as file:
            header = file.read(_APPLICATION_ID_BYTES.stop)
        if header and header[_APPLICATION_ID_BYTES] != APPLICATION_ID.to_bytes(4):
            raise MouvanceError(
                f"{output} exists and is not an index; refusing to overwrite it. "
                "Choose another output file."
            )


def _derive_title(paths: Sequence[Path], output: Path) -> str:
    return " + ".join(path.resolve().stem for path in paths[:_MAX_NAMES_IN_TITLE]) or output.stem


def _has_only_catalogue_files(path: Path, catalogue: Catalogue) -> bool:
    """Return whether `path` is a catalogue file, or a directory of only such files.

    Markdown files and files without an extension, such as a README or a licence, are ignored.
    """
    entries = path.rglob("*.*") if path.is_dir() else [path]
    files = {entry.resolve() for entry in entries if entry.suffix.lower() != ".md"}
    return bool(files) and files <= set(catalogue.files)
