"""Write alignments as a table of links, as a synoptic table, or as CollateX's JSON table."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from ...data.documents import Poem
from ...data.files import StrPath
from ...data.formats.collatex import write_collatex_table
from ...data.tables import Table, write_tables
from ...kernels.numerals import clean_verses_with_numbers
from ..alignment import Alignment
from ..link_rows import get_link_columns, has_labels, iterate_link_rows
from .synopsis import Row, synoptic_table


def build_link_table(poems: Sequence[Poem], alignments: Sequence[Alignment]) -> Table:
    """Return a table with a row for each link of each alignment, followed by its echoes.

    Args:
        poems: The witnesses.
        alignments: Alignments of pairs of `poems`.

    Returns:
        A table with the columns `line_a`, `line_b`, `score`, `kind`, `text_a` and `text_b`. It also
        has `label_a` and `label_b` if any line has a label, and `witness_a` and `witness_b` if
        there are three or more witnesses. If verses are linked to a paragraph, `start` and `end`
        are their offsets in it, and its text is only that part.

    Example:
        >>> alignment = align_pair(["the river ran"], ["The river ran."])
        >>> build_link_table([alignment.a, alignment.b], [alignment])["kind"]
        ['identical']
    """
    columns = get_link_columns(poems, has_spans=any(alignment.spans for alignment in alignments))
    rows = (
        row
        for alignment in alignments
        for row in iterate_link_rows(
            alignment.iterate_linked_lines(alignment.links + alignment.echoes), columns
        )
    )
    return Table(list(columns), rows)


def write_links(
    path: StrPath | None, poems: Sequence[Poem], alignments: Sequence[Alignment]
) -> None:
    """Write the table that `build_link_table` returns.

    Args:
        path: The output file, whose extension selects the format, or None for standard output.
        poems: The witnesses.
        alignments: Alignments of pairs of `poems`.

    Raises:
        MouvanceError: If the file cannot be written in that format.

    Example:
        >>> poems = read_witnesses(["A.txt", "H.txt"])
        >>> write_links("links.tsv", poems, align_witnesses(poems))
    """
    write_tables([path], build_link_table(poems, alignments))


def write_synopsis(
    path: StrPath | None, poems: Sequence[Poem], alignments: Sequence[Alignment]
) -> None:
    """Write the synoptic table, with the columns `ID_line`, `ID_label` and `ID_text` per witness.

    A witness without labels has no `ID_label` column. If any line is linked by position alone,
    a last column, `by_position`, names its witness.

    Args:
        path: The output file, whose extension selects the format, or None for standard output.
        poems: The witnesses.
        alignments: Alignments of pairs of `poems`.

    Raises:
        MouvanceError: If the file cannot be written in that format.

    Example:
        >>> poems = read_witnesses(["A.txt", "H.txt", "C.txt"])
        >>> write_synopsis("synopsis.xlsx", poems, align_witnesses(poems))
    """
    header_by_field = {
        (column, attribute): f"{poem.id}_{suffix}"
        for column, poem in enumerate(poems)
        for suffix, attribute in (("line", "pos"), ("label", "label"), ("text", "text"))
        if attribute != "label" or has_labels(poem)
    }
    rows = synoptic_table(poems, alignments)
    write_tables([path], tabulate_rows(rows, header_by_field, [poem.id for poem in poems]))


def tabulate_rows(
    rows: Sequence[Row], header_by_field: Mapping[tuple[int, str], str], names: Sequence[str]
) -> Table:
    """Return a column for each field, which is a witness's index and an attribute of its lines.

    If any line is in its row by position alone, a last column has the `names` of such witnesses.
    """
    extra_header = ["by_position"] if any(row.positional_columns for row in rows) else []

    def get_values(row: Row) -> list[Any]:
        values = [getattr(row[column], attribute, None) for column, attribute in header_by_field]
        if extra_header:
            values.append("; ".join(names[column] for column in row.positional_columns))
        return values

    return Table([*header_by_field.values(), *extra_header], map(get_values, rows))


def write_collatex(
    path: StrPath | None, poems: Sequence[Poem], alignments: Sequence[Alignment]
) -> None:
    """Write the synoptic table as JSON, in the format of CollateX for Python.

    Each witness has a list of cells, and each cell is the tokens of one line, or null. A token
    has its `line`, and any `label` and `by_position` of that line.

    Args:
        path: The output file, or None for standard output.
        poems: The witnesses.
        alignments: Alignments of pairs of `poems`.

    Raises:
        MouvanceError: If the file cannot be written.

    Example:
        >>> poems = read_witnesses(["A.txt", "H.txt"])
        >>> write_collatex("table.json", poems, align_witnesses(poems))
    """
    rows = synoptic_table(poems, alignments)
    columns = [[_build_collatex_cell(row, column) for row in rows] for column in range(len(poems))]
    write_collatex_table(path, [poem.id for poem in poems], columns)


def _build_collatex_cell(row: Row, column: int) -> list[dict[str, Any]] | None:
    if not (line := row[column]):
        return None
    properties: dict[str, Any] = {"line": line.pos}
    if line.label:
        properties["label"] = line.label
    if column in row.positional_columns:
        properties["by_position"] = True
    words = re.findall(r"\S+\s*", line.text) or [""]
    normalized_words = clean_verses_with_numbers(words)
    return [{"t": t, "n": n} | properties for t, n in zip(words, normalized_words, strict=True)]
