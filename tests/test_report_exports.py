"""A report's tables as LaTeX and Markdown, and in W&B."""

import json
import shutil
import subprocess
from itertools import pairwise
from types import SimpleNamespace

import pytest
from markdown_it import MarkdownIt

from mouvance import Report, Run
from mouvance.training.run import LoggerSettings

SPECIAL_CELLS = [r"\input{x}", "50% & $a_b^c#~", "[1]", "(a)", "*a*|`b`", "<b>&amp;", "ſλⲁ𐌰"]


def build_report(directory, mode="disabled"):
    settings = SimpleNamespace(logger=LoggerSettings(mode, "mouvance", None, None, []))
    return Report(Run(directory, settings, {}, "evaluate a_b=%", "evaluate", "0"), "Title_#")


@pytest.fixture
def table_directory(tmp_path):
    report = build_report(tmp_path)
    report.text("A {paragraph} %")
    for cell in SPECIAL_CELLS:  # The first cell of a table follows a rule.
        report.table("λ", [cell, "Score"], [[cell, 1.25], [cell, None]], note=cell)
    report.table("Long", ["Line"], [[f"a\n\n{index}"] for index in range(100)])
    report.table("Empty", ["Name"], [])
    report.save()
    return tmp_path / "tables"


@pytest.mark.parametrize("engine", ["pdflatex", "xelatex"])
def test_latex_compiles_with_special_characters(table_directory, engine):
    if not shutil.which(engine):
        pytest.skip(f"requires {engine}")
    command = [engine, "-interaction=nonstopmode", "-halt-on-error", "all-tables.tex"]
    result = subprocess.run(command, cwd=table_directory, capture_output=True, errors="replace")
    assert result.returncode == 0, result.stdout
    assert "Overfull" not in result.stdout
    source = (table_directory / "long.tex").read_text()
    assert all(f"a {index} \\\\" in source for index in range(100))


def test_markdown_cells_are_rendered_as_their_text(table_directory):
    source = (table_directory / "all-tables.md").read_text("utf-8")
    tokens = MarkdownIt().enable("table").parse(source)
    cells = [
        "".join(child.content for child in token.children if child.type == "text")
        for previous_token, token in pairwise(tokens)
        if previous_token.type == "td_open"
    ]
    expected = [text for cell in SPECIAL_CELLS for text in (cell, "1.2", cell, "–")]
    assert cells[: len(expected)] == expected


def test_new_report_removes_only_the_earlier_exports(table_directory):
    assert len(list(table_directory.glob("untitled*.tex"))) == len(SPECIAL_CELLS)
    (table_directory / "mine.tex").write_text("% My table")
    build_report(table_directory.parent).save()
    names = sorted(path.name for path in table_directory.iterdir())
    assert names == ["all-tables.md", "all-tables.tex", "mine.tex"]


def test_table_over_the_wandb_limit_is_cut_with_a_message(tmp_path, monkeypatch, capsys):
    for name in ("WANDB_CACHE_DIR", "WANDB_DATA_DIR", "WANDB_ERROR_REPORTING"):
        monkeypatch.setenv(name, "false")  # Restores the variables that the tracker sets.
    report = build_report(tmp_path, "offline")
    report.table("Long", ["Index"], [[index] for index in range(10_001)], show=False)
    report.save()
    report.run.finish_tracking(has_failed=False)
    assert "10,001 rows; only the first 10,000" in capsys.readouterr().err
    (path,) = tmp_path.glob("wandb/offline-*/files/media/table/*")
    assert len(json.loads(path.read_text())["data"]) == 10_000
    assert "| 10000 |" in (tmp_path / "tables/long.md").read_text()
