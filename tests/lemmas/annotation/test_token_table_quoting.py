"""Token tables in which a double quote may be a token, or may enclose a cell of several lines."""

import pytest

from mouvance import lemma_table, lemmatize_file
from mouvance.data.formats.lemma_tsv import join_quoted_lines, read_lemma_tsv


@pytest.mark.parametrize(("extension", "delimiter"), [("tsv", "\t"), ("csv", ","), ("csv", ";")])
def test_quoted_line_break_stays_in_its_cell(tmp_path, extension, delimiter):
    content = 'form|lemma|comment\nLi|le|"see\n\nthe ""notes"""\nrois|roi2|\n'
    (path := tmp_path / f"tokens.{extension}").write_text(content.replace("|", delimiter))
    assert lemma_table(path, "old-french")["token"] == ["Li", "rois"]
    (sentence,) = read_lemma_tsv(path)
    assert list(sentence.forms) == ["Li", "rois"]


def test_quoted_cell_of_a_csv_file_may_have_a_tab():
    rows = ["form,comment", 'Li,"see\nthe\tnotes"']
    assert list(join_quoted_lines("\n".join(rows).split("\n"), ",")) == rows


def test_quoted_line_break_is_written_back(tmp_path):
    content = 'form\tlemma\tcomment\nLi\tle\t"see\nthe notes"\nrois\troi2\t\n'
    (path := tmp_path / "tokens.tsv").write_text(content)
    lemmatize_file(path, tmp_path / "lemmas.tsv", "old-french")
    assert (tmp_path / "lemmas.tsv").read_text() == content


@pytest.mark.parametrize(
    "lines",
    [
        ["form\tpos", '"\tPUN', "Li\tDET", "", "# comment", '"\tPUN'],
        ["form\tlemma", '"Li\tle', 'rois"\troi2'],
        ["form,pos", '",PUN', "Li,DET", '",PUN'],
        ["form", '"', "Li", '"'],
        ["form\tlemma", 'Li\t"', *["rois\troi2"] * 50],
    ],
)
def test_quote_that_is_a_token_joins_no_lines(lines):
    assert list(join_quoted_lines(lines, "," if "," in lines[0] else "\t")) == lines
