"""Tokenization, sentence splitting, and the kinds of input that can be lemmatized."""

import shutil
from pathlib import Path

import docx
import pandas as pd
import pytest

import mouvance
from mouvance import MouvanceError
from mouvance.data import segments

INPUT_DIRECTORY = Path(__file__).parents[2] / "inputs"
FINNISH_TEXT = "Ja hän sanoi opetuslapsillens cuulcat Jumalan sana ia racastacat Herran käskyä"


def test_early_print_has_the_same_lemmas_as_its_clean_transcription():
    print_table = mouvance.lemma_table(INPUT_DIRECTORY / "early-print.txt", "old-finnish")
    clean_table = mouvance.lemma_table(INPUT_DIRECTORY / "early-print-clean.txt", "old-finnish")
    assert print_table["lemma"] == clean_table["lemma"]
    assert {"opetus-lapſillens", "Juma¬lan", "Ih[mi]ſen", "Herra[n]"} <= set(print_table["token"])


@pytest.mark.parametrize(
    ("text", "expected_lemmas"),
    [
        ("kirkko-\nja koulu", "KIRKKO -\nJA KOULU"),
        ("sano-\nja.", "SANOJA .\n"),
        ("o-\npe-\ntus on", "OPETUS\n\nON"),
        ("sana-\nToinen", "SANA -\nTOINEN"),
        ("a .iii. et .XX. l'ami [de la] [J]oie", "A .III. ET .XX. L' AMI [ DE LA ] JOIE"),
    ],
)
def test_tokenization_handles_hyphenation_numerals_and_brackets(
    lemmatize_with_stub, text, expected_lemmas
):
    assert lemmatize_with_stub("a.txt", text, "b.txt") == f"{expected_lemmas}\n"


def test_sentence_spans_wrapped_lines_and_ends_at_a_full_stop(lemmatize_with_stub, stub_model):
    lemmatize_with_stub("a.txt", f"{FINNISH_TEXT}\nia muuta. Uusi\nsäe\n", "b.txt")
    assert [words[-1] for words in stub_model.received_sentences if words] == [".", "Uusi", "säe"]


def test_long_line_is_split_into_sentences_of_bounded_length(lemmatize_with_stub, stub_model):
    text = " ".join(FINNISH_TEXT.split() * 2000)
    assert lemmatize_with_stub("a.txt", text, "b.txt") == text.upper() + "\n"
    assert max(map(len, stub_model.received_sentences)) <= segments.MAX_SENTENCE_TOKEN_COUNT


def test_input_directory_is_written_to_a_directory_or_to_one_table(stub_model, capsys):
    Path("in/sub").mkdir(parents=True)
    for file_name in ("sermon.xml", "speech.tsv", "sermon.conllu"):
        shutil.copy(INPUT_DIRECTORY / file_name, "in")
    document = docx.Document()
    document.add_paragraph("yksi kaksi")
    document.save("in/sub/word.docx")
    Path("in/notes.md").write_text("x")

    mouvance.lemmatize_file("in", "out", "any")
    output_names = {path.relative_to("out").as_posix() for path in Path("out").rglob("*.*")}
    assert output_names == {"sermon.xml", "sermon.conllu", "speech.tsv", "sub/word.tsv"}
    assert "notes.md" in capsys.readouterr().err

    mouvance.lemmatize_file("in", "all.csv", "any")
    last_row = pd.read_csv("all.csv").iloc[-1]
    assert list(last_row[["lemma", "poem_id", "line", "position"]]) == ["KAKSI", "word", 1, 2]

    with pytest.raises(MouvanceError, match="outside the input directory"):
        mouvance.lemmatize_file("in", "in", "any")


def test_lists_series_and_data_frames_are_accepted(stub_model):
    texts = ["a b", "", "c\nd"]
    frame = pd.DataFrame({"poem_id": [1, 2, 3], "text": ["a b", None, "c\nd"]})
    for collection in (texts, frame, frame["text"]):
        assert mouvance.lemmatize(collection, "any") == [["A", "B"], [], ["C", "D"]]
    table = pd.DataFrame(mouvance.lemma_table(frame, "any"))
    assert list(table.poem_id + table.lemma) == ["1A", "1B", "3C", "3D"]
