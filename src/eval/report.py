"""Evaluation reports, which are written to HTML, LaTeX, Markdown, W&B and standard output."""

import base64
import logging
import re
from collections.abc import Iterable, Sequence
from itertools import chain, count
from pathlib import Path
from typing import Any

from jinja2 import Template
from matplotlib.figure import Figure
from rich import box
from rich.console import Console
from rich.table import Table

from ..data.files import open_output, replace_atomically
from ..training.run import Run
from .table_exports import MISSING_CELL, FormattedTable, write_table_exports

logger = logging.getLogger(__name__)

_FIGURE_DPI = 120
_MAX_SLUG_LENGTH = 80
_MIN_PRINTED_P_VALUE = 0.0001
_LOG_FILE_WIDTH = 200  # In columns. Wide, because text in a wrapped cell cannot be searched for.


class Report:
    """Collects an evaluation's paragraphs, tables and figures, and saves them as report.html.

    Args:
        run: The evaluation run, whose directory and W&B record receive the output.
        title: The report's heading.
    """

    def __init__(self, run: Run, title: str) -> None:
        self.run = run
        self.title = title
        self.parts: list[dict[str, Any]] = []
        self._slugs: set[str] = set()

    def text(self, text: str) -> None:
        """Add a paragraph, and print it.

        Args:
            text: The paragraph, as plain text.
        """
        self.parts.append({"text": text})
        print(text)

    def table(
        self,
        title: str,
        header: Sequence[str],
        rows: Iterable[Sequence[Any]],
        show: bool = True,
        note: str = "",
    ) -> None:
        """Add a table, and log it to W&B.

        Args:
            title: The table's heading, from which its file names and W&B key are derived.
            header: The column names.
            rows: The cell values. A float is formatted with one decimal, so pass scores as
                percentages. None is formatted as a dash.
            show: Whether to also print the table to standard output.
            note: An explanation of the figures, which follows the table in every format.
        """
        rows, slug = list(rows), self._reserve_slug(title)
        self.run.log_table(slug, header, rows)
        formatted_rows = [[_format_cell(value) for value in row] for row in rows]
        table = FormattedTable(title, list(map(str, header)), formatted_rows, note)
        self.parts.append({"title": title, "slug": slug, "table": table})
        if show:
            _print_table(table)

    def figure(self, title: str, figure: Figure) -> None:
        """Add a figure, save it as a PNG file in the run's `plots` directory, and log it to W&B.

        Args:
            title: The figure's heading, from which its file name and W&B key are derived.
            figure: The Matplotlib figure.
        """
        slug = self._reserve_slug(title)
        path = self.run.directory / "plots" / f"{slug}.png"
        with replace_atomically(path, is_internal=True) as temporary_path:
            figure.savefig(temporary_path, dpi=_FIGURE_DPI, bbox_inches="tight")
        self.run.log_image(slug, path)
        self.parts.append({"title": title, "image": base64.b64encode(path.read_bytes()).decode()})

    def save(self) -> None:
        """Write report.html in the run's directory, and LaTeX and Markdown in its `tables`."""
        paragraphs = [
            self.run.public_command,
            *(part["text"] for part in self.parts if "text" in part),
        ]
        tables = {part["slug"]: part["table"] for part in self.parts if "table" in part}
        write_table_exports(self.run.directory / "tables", self.title, paragraphs, tables)
        source = Path(__file__).with_name("report.html").read_text(encoding="utf-8")
        template = Template(source, autoescape=True)
        html = template.render(title=self.title, command=self.run.public_command, parts=self.parts)
        path = self.run.directory / "report.html"
        with open_output(path, is_internal=True) as file:
            file.write(html)
        logger.info(f"Report: {path}")
        logger.info(f"LaTeX and Markdown: {self.run.directory / 'tables'}")

    def _reserve_slug(self, title: str) -> str:
        """Return a file name for `title` that no other table or figure of the report has."""
        stem = "_".join(re.findall(r"[a-z0-9]+", title.lower()))[:_MAX_SLUG_LENGTH] or "untitled"
        slugs = chain([stem], (f"{stem}_{number}" for number in count(2)))
        slug = next(slug for slug in slugs if slug not in self._slugs)
        self._slugs.add(slug)
        return slug


def format_p_value(p: float | None) -> str | None:
    """Format `p` with four decimals, and never as 0."""
    if p is None:
        return None
    return f"< {_MIN_PRINTED_P_VALUE}" if p < _MIN_PRINTED_P_VALUE else f"{p:.4f}"


def format_signed_number(number: float) -> str:
    """Format a difference with its sign and two decimals."""
    return f"{number:+z.2f}".replace("-", "−")


def _print_table(table: FormattedTable) -> None:
    rich_table = Table(title=table.title, title_justify="left", box=box.SIMPLE_HEAD)
    for name, is_numeric in zip(table.header, table.numeric_mask, strict=True):
        rich_table.add_column(name, justify="right" if is_numeric else "left", overflow="fold")
    for row in table.rows:
        rich_table.add_row(*row)
    stdout_console = Console(markup=False, emoji=False, highlight=False)
    if not stdout_console.is_terminal:
        stdout_console.width = _LOG_FILE_WIDTH
    stdout_console.print(rich_table)
    if table.note:
        print(table.note, end="\n\n")


def _format_cell(value: Any) -> str:
    if value is None:
        return MISSING_CELL
    return f"{value:.1f}" if isinstance(value, float) else str(value)
