"""Tests of the commands `neighbours`, `cluster` and `explain`."""

import csv
import io
import json

import pytest

POEM = '5 Savu saarella palaa,\n- - -\n"Savu saarella palaavi"\nAivan muuta\nSavu saarella palaa\n'


def parse_table(text, delimiter="\t"):
    return list(csv.reader(io.StringIO(text), delimiter=delimiter))


def test_neighbours_lists_each_pair_once_as_tsv_and_as_json(cli, tmp_path):
    result = cli("neighbours", "-", stdin=POEM)
    header, pair = parse_table(result.stdout)
    assert header == ["text_1", "text_2", "similarity"]
    assert pair[:2] == ["savu saarella palaa", "savu saarella palaavi"]
    assert float(pair[2]) == pytest.approx(0.964396, abs=0.01)
    assert "1 pairs" in result.stderr
    cli("neighbours", "-", "-o", "pairs.json", stdin=POEM)
    (json_record,) = json.loads((tmp_path / "pairs.json").read_text())
    assert list(map(str, json_record.values())) == pair


def test_neighbours_query_and_against_give_the_same_pairs(cli, tmp_path):
    (tmp_path / "a.txt").write_text(POEM)
    query_result = cli("neighbours", "a.txt", "--query", "Savu saarella palaavi!")
    neighbours = [row[1] for row in parse_table(query_result.stdout)[1:]]
    assert neighbours == ["savu saarella palaavi", "savu saarella palaa"]
    against_result = cli("neighbours", "-", "--against", "a.txt", stdin="savu saarella palaavi")
    assert against_result.stdout == query_result.stdout


def test_cluster_outputs_every_verse_with_its_original_text(cli, tmp_path):
    (tmp_path / "a.txt").write_text(POEM)
    cli("cluster", "a.txt", "--level", "all", "-o", "out.csv")
    header, *rows = parse_table((tmp_path / "out.csv").read_text(), ",")
    assert header == ["poem_id", "pos", "text", "cluster", "tight", "loose"]
    assert [row[2] for row in rows] == POEM.splitlines()
    assert [row[3] for row in rows] == ["1", "", "1", "2", "1"]


def test_explain_prints_word_matches_and_the_decision(cli):
    result = cli("explain", "savu saarella palaa", "palaa savu soarella")
    assert parse_table(result.stdout)[2][:3] == ["1", "saarella", "soarella"]
    assert ": equivalent" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        ("neighbours a.txt --alpha 80", "alpha"),
        ("neighbours absent.txt", "absent.txt"),
        ("cluster a.txt --method papre", "papre"),
        ("cluster a.txt --dim 100", "--method paper"),
        ("cluster a.txt -o a.txt", "one of the inputs"),
        ("cluster . -o a.txt", "one of the inputs"),
        ("neighbours . -o a.txt", "one of the inputs"),
        ("align . . -o a.txt", "one of the inputs"),
        ("cluster a.txt -o .", "is a directory"),
    ],
)
def test_invalid_arguments_give_a_one_line_error(cli, tmp_path, arguments, expected_message):
    (tmp_path / "a.txt").write_text(POEM)
    (error_line,) = cli(*arguments.split(), fails=True).stderr.splitlines()
    assert expected_message in error_line
    assert (tmp_path / "a.txt").read_text() == POEM
