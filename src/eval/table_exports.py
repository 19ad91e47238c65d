"""Exporting the tables of a report as LaTeX and as Markdown."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import batched
from pathlib import Path

from ..data.files import open_output
from ..data.formats.latex import build_font_preamble, escape_latex

MISSING_CELL = "–"
COMBINED_FILE_STEM = "all-tables"  # No table has this file name, because a slug has no hyphen.
MAX_ROWS_PER_PAGE = 36  # A tabular cannot break across pages, so a longer table is split.

# The first line of every export identifies the files that a later report may remove.
_MARKER_BY_SUFFIX = {".tex": "% Exported by mouvance.", ".md": "<!-- Exported by mouvance. -->"}
_NUMERIC_CELL = re.compile(r"[-+−–±<%.,\d\s]*(to [-+−.\d]+)?")
_MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]<>|&~$#!@]")
_SHRINK_TO_LINE_WIDTH = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"


@dataclass
class FormattedTable:
    """A table whose cells are plain text. `note` explains the figures, and may be empty."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str

    @property
    def numeric_mask(self) -> list[bool]:
        """For each column, whether it has only numbers, and is therefore right-aligned."""
        return [
            all(_NUMERIC_CELL.fullmatch(row[index]) for row in self.rows if index < len(row))
            for index in range(len(self.header))
        ]


def write_table_exports(
    directory: Path, title: str, paragraphs: Sequence[str], tables: Mapping[str, FormattedTable]
) -> None:
    """Write each table to SLUG.tex and SLUG.md, and all of them to one document in each format.

    The exports of an earlier report in `directory` are removed. Other files are left alone.
    """
    latex_tables = {slug: format_latex_table(table) for slug, table in tables.items()}
    markdown_tables = {slug: format_markdown_table(table) for slug, table in tables.items()}
    markdown_parts = [f"# {_escape_markdown(title)}\n"]
    markdown_parts += [f"{_escape_markdown(paragraph)}\n" for paragraph in paragraphs]
    latex_document = _format_latex_document(title, paragraphs, list(latex_tables.values()))
    markdown_document = "\n".join([*markdown_parts, *markdown_tables.values()])
    sources_by_suffix = {
        ".tex": latex_tables | {COMBINED_FILE_STEM: latex_document},
        ".md": markdown_tables | {COMBINED_FILE_STEM: markdown_document},
    }
    for suffix, sources in sources_by_suffix.items():
        marker = _MARKER_BY_SUFFIX[suffix]
        for path in directory.glob(f"*{suffix}"):
            if path.is_file() and path.read_bytes().startswith(marker.encode()):
                path.unlink()
        for stem, source in sources.items():
            with open_output(directory / f"{stem}{suffix}", is_internal=True) as file:
                file.write(f"{marker}\n{source}")


def format_latex_table(table: FormattedTable) -> str:
    """Return `table` environments, which need the packages booktabs and graphicx."""
    alignments = "".join("r" if is_numeric else "l" for is_numeric in table.numeric_mask)
    pages = list(batched(table.rows, MAX_ROWS_PER_PAGE, strict=False)) or [()]
    lines = [r"% Requires \usepackage{booktabs,graphicx}"]
    for index, rows in enumerate(pages):
        caption = f"{table.title}, continued." if index else f"{table.title}. {table.note}"
        lines += [
            r"\begin{table}",
            r"\centering",
            _SHRINK_TO_LINE_WIDTH,
            rf"\begin{{tabular}}{{{alignments}}}",
            r"\toprule",
            _format_latex_row(table.header),
            r"\midrule",
            *map(_format_latex_row, rows),
            r"\bottomrule",
            r"\end{tabular}}",
            rf"\caption{{{_escape_latex_text(caption)}}}",
            r"\end{table}",
        ]
    return "\n".join(lines) + "\n"


def format_markdown_table(table: FormattedTable) -> str:
    """Return a heading and a table in GitHub's Markdown."""

    def format_row(cells: Sequence[str]) -> str:
        return f"| {' | '.join(map(_escape_markdown, cells))} |"

    alignments = "|".join("--:" if is_numeric else "---" for is_numeric in table.numeric_mask)
    lines = [f"## {_escape_markdown(table.title)}", "", format_row(table.header), f"|{alignments}|"]
    lines += map(format_row, table.rows)
    if table.note:
        lines += ["", _escape_markdown(table.note)]
    return "\n".join(lines) + "\n"


def _format_latex_document(title: str, paragraphs: Sequence[str], tables: Sequence[str]) -> str:
    parts = [rf"\section*{{{_escape_latex_text(title)}}}", *map(_escape_latex_text, paragraphs)]
    body = "\n\n".join([*parts, *tables])
    return (
        "\\documentclass{article}\n"
        "\\usepackage[a4paper,margin=2cm]{geometry}\n"
        "\\usepackage{booktabs,float,graphicx}\n"
        f"{build_font_preamble(body)}"
        "\\floatplacement{table}{H}\n"
        "\\setlength{\\parindent}{0pt}\n"
        "\\raggedright\n"
        f"\\begin{{document}}\n{body}\\end{{document}}\n"
    )


def _format_latex_row(cells: Sequence[str]) -> str:
    # booktabs would parse a leading parenthesis as an option of the preceding rule.
    row = " & ".join(map(_escape_latex_text, cells))
    return re.sub(r"^\(", "{(}", row) + r" \\"


def _escape_latex_text(text: str) -> str:
    return escape_latex(" ".join(text.split())).replace("−", "$-$")


def _escape_markdown(text: str) -> str:
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", " ".join(text.split()))
