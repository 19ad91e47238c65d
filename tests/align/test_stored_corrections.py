"""A link corrections file from release d603253 gives the same links as it did in that release.

The fixture directory holds two made-up witnesses, the file that the release's page downloaded with
"Save corrections", and the output of the release's `mouvance align --corrections`. The corrections
include a refrain, quotation marks, a cell with a formula escape, and a line after a blank line.
"""

import shutil
from pathlib import Path

import pytest

FIXTURE_DIRECTORY = Path(__file__).with_name("link_corrections_d603253")


@pytest.mark.parametrize(
    ("inserted_text", "expected_name"),
    [("", "links.tsv"), ("A title that was added later\n", "links-after-edit.tsv")],
)
def test_stored_corrections_give_the_same_links(cli, tmp_path, inserted_text, expected_name):
    shutil.copytree(FIXTURE_DIRECTORY, tmp_path, dirs_exist_ok=True)
    witness_path = tmp_path / "A.txt"
    witness_path.write_text(inserted_text + witness_path.read_text("utf-8"), "utf-8")
    cli("align", "A.txt", "B.txt", "--corrections", "corrections-A-B.tsv", "-o", "actual.tsv")
    assert (tmp_path / "actual.tsv").read_bytes() == (tmp_path / expected_name).read_bytes()
