"""Lemma corrections that were stored with release d603253 give the same results today.

That release wrote `review_format_1/review.xlsx` from the made-up `sermon.txt`, and `review.csv` is
the same sheet as CSV. The sheet has each kind of decision:

- `muista`: a corrected lemma.
- `tuleuan`: a lemma typed over the model's.
- `suden`: `ok`.
- `poijallens`: `ok`, with a corrected `norm`.
- `ia`: `all`.
- `Sijtte`: `all`, with a corrected lemma.
- `wuohia`: a changed `norm` without a decision, which must be ignored.

The `expected*` files are that release's output. They were made with the model in `format_1/`, so
they do not change when a released model is retrained.
"""

import json
from pathlib import Path

import pytest

import mouvance

FIXTURE_DIRECTORY = Path(__file__).with_name("review_format_1")
MODEL_DIRECTORY = Path(__file__).with_name("format_1")


@pytest.mark.parametrize("sheet_name", ["review.xlsx", "review.csv"])
@pytest.mark.parametrize("subdirectory", [".", "edited"])
def test_stored_sheet_corrects_the_same_tokens(sheet_name, subdirectory, tmp_path, capsys):
    text_directory, output_path = FIXTURE_DIRECTORY / subdirectory, tmp_path / "output.conllu"
    mouvance.lemmatize_file(
        text_directory / "sermon.txt",
        output_path,
        MODEL_DIRECTORY,
        corrections=[FIXTURE_DIRECTORY / sheet_name],
    )
    assert output_path.read_text("utf-8") == (text_directory / "expected.conllu").read_text("utf-8")
    # The edited text lacks the words of two decisions.
    assert ("rows 7, 26" in capsys.readouterr().err) == (subdirectory == "edited")


@pytest.mark.parametrize("file_name", ["review.xlsx", "review.csv", "corrections.tsv"])
def test_stored_corrections_give_the_same_training_sentences(file_name):
    path = FIXTURE_DIRECTORY / file_name
    sentences = mouvance.LemmaCorpus("corrections").read_sentences([str(path)])
    actual = [
        [" ".join(sentence.forms), [[i, lemma] for i, lemma in enumerate(sentence.lemmas) if lemma]]
        for sentence in sentences
    ]
    expected = json.loads((FIXTURE_DIRECTORY / "expected_training.json").read_text("utf-8"))
    assert actual == expected[path.stem]
