"""Converts the result of each build stage to the rows and arrays of the index file."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ...data.catalogue import Catalogue
from ...data.documents import VERSE, Line, Poem
from ...data.overwriting.checksums import compute_checksum
from ...kernels.threads import run_in_threads
from ...poems.comparison import CorpusComparison
from ...verses.clustering import Clustering
from ...verses.wordings import ClusteredVerses
from ..serialization import (
    CLUSTERINGS,
    encode_json,
    replace_surrogates,
    serialize_vocabulary,
)
from ..terms import TermTable
from .clusters import build_cluster_arrays
from .database_writer import DatabaseWriter, Rows

_ROW_BATCH_SIZE = 100_000


def write_catalogue(
    writer: DatabaseWriter,
    poems: Sequence[Poem],
    titles: list[str],
    catalogue: Catalogue,
    terms: TermTable,
) -> None:
    """Write the tables that do not depend on the clustering."""
    writer.add_rows("sources", _generate_source_rows(poems, catalogue))
    writer.add_rows("terms", terms.term_by_key.values())
    links = terms.is_minor_by_link.items()
    writer.add_rows("poem_terms", sorted((*link, is_minor) for link, is_minor in links))
    areas = enumerate(catalogue.areas.values())
    writer.add_rows(
        "areas", ((number, name, encode_json(rings)) for number, (name, rings) in areas)
    )
    writer.add_rows(
        "footnote_marks",
        (
            (poem_number, footnote_index, encode_json(marks))
            for poem_number, poem in enumerate(poems)
            for footnote_index, marks in poem.footnote_marks.items()
        ),
    )
    notes = map(_build_notes_text, poems, titles, strict=True)
    writer.add_rows("notes (rowid, text)", enumerate(notes))
    writer.add_arrays({"poem_terms": terms.build_transitive_links()})


def write_wordings(writer: DatabaseWriter, clustering: Clustering, verses: ClusteredVerses) -> None:
    """Write the wordings, with their cluster numbers and their vocabulary."""
    label_indices = np.zeros(len(verses.wordings), np.int64)  # Each wording's, in the clustering.
    label_indices[verses.line_wordings] = clustering.positions[clustering.positions >= 0]
    cluster_numbers = {
        f"cluster_numbers_{level}": clustering.labels[level][label_indices].astype(np.int32)
        for level in CLUSTERINGS
    }
    writer.add_rows(
        "wordings",
        _zip_columns(range(len(label_indices)), verses.wordings, *cluster_numbers.values()),
    )
    writer.add_arrays(cluster_numbers | serialize_vocabulary(verses.words))


def write_cluster_links(writer: DatabaseWriter, verses: ClusteredVerses) -> None:
    build_arrays = partial(build_cluster_arrays, verses)
    for arrays in run_in_threads(build_arrays, CLUSTERINGS, "Linking clusters"):
        writer.add_arrays(arrays)


def write_poems(
    writer: DatabaseWriter,
    poems: Sequence[Poem],
    titles: list[str],
    years: np.ndarray,
    poem_starts: np.ndarray,
    lines: list[Line],
    comparison: CorpusComparison,
) -> None:
    """Write the poems, their similar poems and their suggested types."""

    def generate_poem_rows() -> Rows:
        columns = years, poem_starts[:-1], np.diff(poem_starts), comparison.originals
        for number, (year, start, verse_count, original) in enumerate(_zip_columns(*columns)):
            poem = poems[number]
            yield (
                number,
                replace_surrogates(poem.id),
                replace_surrogates(titles[number]),
                year or None,
                verse_count,
                lines[start].text if verse_count else "",
                original if original >= 0 else None,
                replace_surrogates(poem.source.rpartition(os.sep)[2]),
                encode_json(poem.metadata),
                encode_json(poem.footnotes),
            )

    first_poems, second_poems, similarities, aligned_counts, duplicate_mask = (
        comparison.similar_pairs
    )
    ranks = np.arange(len(first_poems)) - np.searchsorted(first_poems, first_poems) + 1
    duplicate_flags = duplicate_mask.astype(np.int8)  # sqlite3 looks up an adapter for each bool.
    writer.add_rows("poems", generate_poem_rows())
    writer.add_rows(
        "similar_poems",
        _zip_columns(
            first_poems, ranks, second_poems, aligned_counts, similarities, duplicate_flags
        ),
    )
    writer.add_rows("suggested_types", comparison.suggestions)
    writer.add_arrays({"years": years, "originals": comparison.originals})


def write_info(writer: DatabaseWriter, info: dict[str, Any]) -> None:
    writer.add_rows("info", ((key, encode_json(value)) for key, value in info.items()))


def _generate_source_rows(poems: Sequence[Poem], catalogue: Catalogue) -> Rows:
    """Yield each source file's name, checksum and poem count.

    The directory is omitted, so that the index neither depends on it nor discloses it.
    """
    source_counts = Counter(poem.source for poem in poems)
    poem_counts = {Path(source): poem_count for source, poem_count in source_counts.items()}
    for path in dict.fromkeys([*poem_counts, *catalogue.files]):
        checksum = compute_checksum(path) if path.is_file() else None
        yield replace_surrogates(path.name), checksum, poem_counts.get(path, 0)


def _build_notes_text(poem: Poem, title: str) -> str:
    """Return the text that the `notes` filter searches."""
    prose = (line.text for line in poem.lines if line.kind != VERSE)
    values = (value for key, value in poem.metadata.items() if not key.endswith("_id"))
    return replace_surrogates(" ".join([poem.id, title, *values, *prose, *poem.footnotes]))


def _zip_columns(*columns: np.ndarray | Sequence[Any]) -> Iterator[tuple[Any, ...]]:
    """Yield rows of Python values, converting arrays in batches to limit memory use."""
    for start in range(0, len(columns[0]), _ROW_BATCH_SIZE):
        batches = (column[start : start + _ROW_BATCH_SIZE] for column in columns)
        lists = (batch.tolist() if isinstance(batch, np.ndarray) else batch for batch in batches)
        yield from zip(*lists, strict=True)
