"""An index that release d603253 wrote must give the results that d603253 gave.

That release wrote both fixtures, with these commands in this directory:

    mouvance index format-2-sources -o format-2.db --lemmas runosong --title "Format 2"
    python test_format_2.py format-2.db > format-2-results.json
    gzip -n format-2.db
"""

import gzip
import json
import shlex
import sys
from pathlib import Path

import pytest
from lxml import etree
from typer.testing import CliRunner

import mouvance
from mouvance.cli import build_app
from mouvance.data.cleaning import clean_verse

FIXTURE_DIRECTORY = Path(__file__).parent
QUERY_COMMANDS = [
    "search kurki seisoi kalliolla",
    "search kurki --exact",
    "search 'kais*' --place Rantamaa",
    "search '\"vanha hiiri\"' --notes maria",
    "search 100 verkkoa --no-duplicates",
    "search kurki --lemmas --type 'Animal songs' --year-from 1850",
    "variants a1 1 --clustering tight",
    "variants Mylly 1 --clustering loose --collector Berg",
    "similar a1",
    "passages a1 1 4",
    "concordance kurki --sort right",
    "frequencies --prefix k --year-to 1880",
    "frequencies kurki",
    "formulas --length 2 --sort places",
]
CLEANED_COLUMNS = ("formula", "text_1", "text_2")
QUERY_LINES = ["Myly jauhoi mäen alla", "Vanha hiiri laski säkit"]


def run_command(index_path, command_line):
    command, *arguments = shlex.split(command_line)
    result = CliRunner().invoke(build_app(), [command, str(index_path), *arguments])
    assert result.exit_code == 0, result.exception
    return result.stdout


def run_queries(index_path):
    """Return each query's result as a list of strings, using only the exported interface."""
    exports = [f"export {table}" for table in run_command(index_path, "export").split()]
    results = {
        command_line: run_command(index_path, command_line).splitlines()
        for command_line in QUERY_COMMANDS + exports
    }
    network = etree.fromstring(run_command(index_path, "network --threshold 0.1").encode())
    results["network"] = [f"{element.tag} {element.items()}" for element in network.iter()]
    with mouvance.Index(index_path) as index:
        poem = mouvance.get_poem(index, "a1")
        results["get_poem"] = list(map(json.dumps, [poem.metadata, poem.footnotes, *poem.lines]))
        passages = mouvance.find_passages(index, QUERY_LINES)
        results["find_passages"] = [f"{row.poem_id} {row.matched} {row.text}" for row in passages]
        results["compare_poems"] = [json.dumps(mouvance.compare_poems(index, "a2", "b1"))]
        results["suggested_types"] = list(map(json.dumps, mouvance.suggested_types(index, "b2")))
    return results


def convert_to_release(lines, release_header):
    """Drop a table's appended columns, and clean the verses that the release showed cleaned."""
    if "\t" not in release_header:
        return lines
    columns = release_header.split("\t")
    converted_lines = ["\t".join(lines[0].split("\t")[: len(columns)])]
    for line in lines[1:]:
        cells = (
            " / ".join(map(clean_verse, cell.split(" / "))) if column in CLEANED_COLUMNS else cell
            for column, cell in zip(columns, line.split("\t"), strict=False)
        )
        converted_lines.append("\t".join(cells))
    return converted_lines


@pytest.fixture
def format_2_path(tmp_path):
    path = tmp_path / "format-2.db"
    path.write_bytes(gzip.decompress((FIXTURE_DIRECTORY / "format-2.db.gz").read_bytes()))
    return path


def test_format_2_gives_the_results_of_its_release(format_2_path):
    expected = json.loads((FIXTURE_DIRECTORY / "format-2-results.json").read_bytes())
    original_bytes = format_2_path.read_bytes()
    actual = run_queries(format_2_path)
    for query, expected_lines in expected.items():
        assert convert_to_release(actual[query], expected_lines[0]) == expected_lines, query
    assert format_2_path.read_bytes() == original_bytes


if __name__ == "__main__":
    print(json.dumps(run_queries(sys.argv[1]), ensure_ascii=False, indent=1))
