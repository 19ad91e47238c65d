"""Word corrections files, including one that release d603253 saved."""

from pathlib import Path

import pytest

from mouvance.collation.aligner import collate
from mouvance.collation.apparatus.exports import write_collation
from mouvance.collation.corrections import correct_collation
from mouvance.errors import MouvanceError

HEADER = "witness_a,word_a,decision,witness_b,word_b\n"
# The release's collation page saved word-corrections.tsv, and its `collate --corrections` wrote
# expected-words.tsv.
RELEASE_FIXTURE_DIRECTORY = Path(__file__).with_name("word_corrections_format_1")


def test_released_corrections_file_gives_released_table(tmp_path):
    collation = collate(sorted(RELEASE_FIXTURE_DIRECTORY.glob("*.txt")))
    corrected = correct_collation(collation, RELEASE_FIXTURE_DIRECTORY / "word-corrections.tsv")
    write_collation(tmp_path / "words.tsv", corrected)
    assert len(corrected.moves) == 5
    expected_table = (RELEASE_FIXTURE_DIRECTORY / "expected-words.tsv").read_bytes()
    assert (tmp_path / "words.tsv").read_bytes() == expected_table


def test_corrections_from_several_files_move_words(run_command, tmp_path):
    (tmp_path / "one.csv").write_text(f"{HEADER}C,10,join,A,10\n")
    (tmp_path / "two.csv").write_text(f"{HEADER}B,2,apart\n")
    table = run_command("collate", "--corrections", "one.csv", "--corrections", "two.csv")
    rows = [row.split("\t")[:3] for row in table.splitlines()]
    assert rows[2:4] == [["grey", "", "grey"], ["", "white", ""]]
    assert rows[-3:] == [["for", "for", "long"], ["", "", "for"], ["morning"] * 3]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("C,99,apart", "line 2: C has no word '99'"),
        ("C,1,join", "witness_b is empty"),
        ("C,1,force,A,1", "must be one of join, apart, .*, got 'force'"),
        ("C,1,join,A,2\nC,1,apart", "line 3: this word is also moved"),
        ("C,1,join,A,3\nC,2,join,B,3", "words 1 and 2 of C in one row"),
        ("Z,1,apart", "Z is not among"),
    ],
)
def test_invalid_corrections_are_rejected(run_command, tmp_path, rows, message):
    (tmp_path / "fix.csv").write_text(f"{HEADER}{rows}\n")
    with pytest.raises(MouvanceError, match=message):
        run_command("collate", "--corrections", "fix.csv")
