import csv

import pytest
from typer.testing import CliRunner

from mouvance.align.pairwise import align_pair
from mouvance.cli import build_app


@pytest.fixture
def run_align(ferry_links, tmp_path, monkeypatch):
    """Run `mouvance align` in this process, to save its start-up time, and return its stdout."""
    monkeypatch.chdir(tmp_path)

    def run_command(*arguments):
        result = CliRunner().invoke(build_app(), ["align", *arguments], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    return run_command


@pytest.fixture
def parse_table():
    def parse_records(text, delimiter="\t"):
        return list(csv.DictReader(text.splitlines(), delimiter=delimiter))

    return parse_records


@pytest.fixture
def get_line_pairs():
    """Return the set of `(line_a, line_b)` in the records of a table of links."""
    return lambda records: {(int(record["line_a"]), int(record["line_b"])) for record in records}


@pytest.fixture
def align_lines(make_poem):
    """Align two lists of lines, and return each link's kind by its pair of line numbers."""

    def get_link_kinds(a, b, **options):
        links = align_pair(make_poem(a, "a"), make_poem(b, "b"), **options).links
        return {(link.a, link.b): link.kind for link in links}

    return get_link_kinds
