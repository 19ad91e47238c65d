import csv

import pandas as pd
import pytest
from typer.testing import CliRunner

from mouvance import MouvanceError, lemmatize
from mouvance.cli import build_app
from mouvance.index.build import lemmatization, tokens
from mouvance.index.build.indexing import build_index
from mouvance.index.query.concordance import concordance
from mouvance.index.query.export import TABLE_BUILDERS, get_table
from mouvance.index.query.filters import Filters
from mouvance.index.query.lemmas import form_frequencies, lemma_frequencies, search_lemmas
from mouvance.index.query.words import fetch_line_words
from mouvance.index.store import Index

POEMS = [
    {"id": "a", "year": 1900, "text": "Jumala sanoi: 12 sanaa,\n?\nja Herra puhui Ju[ma]lalle"},
    {"id": "b", "year": 1800, "text": "Herran Jumalan sana\nEi Jumala nuku"},
    {"id": "c", "text": "Jumalan armo"},
]


@pytest.fixture(scope="module")
def lemma_index(tmp_path_factory):
    path = tmp_path_factory.mktemp("lemmas") / "poems.db"
    build_index(POEMS, path, lemmas="old-finnish")
    with Index(path) as index:
        yield index


def read_words(index):
    """Return the (word, lemma) pairs of each verse."""
    line_numbers = range(len(index.line_poems))
    lines, words_by_line = index.fetch_lines(line_numbers), fetch_line_words(index, line_numbers)
    return [
        [(line.text[start:end], lemma) for start, end, lemma in words]
        for line, words in zip(lines, words_by_line, strict=True)
    ]


def test_stored_lemmas_equal_those_of_lemmatize(lemma_index):
    text = "\n".join(poem["text"] for poem in POEMS).replace("?\n", "").replace("[ma]", "ma")
    expected = [list(filter(str.isalpha, line)) for line in lemmatize(text, "old-finnish")]
    verses = read_words(lemma_index)
    assert [[lemma for _, lemma in verse] for verse in verses] == expected
    assert [word for word, _ in verses[1]] == ["ja", "Herra", "puhui", "Ju[ma]lalle"]


@pytest.mark.parametrize(
    ("text", "expected_sentences"),
    [
        (
            "Savu saarella palaa\nsavu soarella Palaa",  # `palaa` is a homograph.
            [["Savu", "saarella", "palaa"], ["savu", "soarella", "Palaa"]],
        ),
        (
            "Savu saarella palavi\nsavu soarella Palavi",
            [["palavi"], ["saarella"], ["savu"], ["soarella"]],
        ),
    ],
)
def test_each_form_is_lemmatized_once_unless_its_verse_has_a_homograph(
    tmp_path, monkeypatch, text, expected_sentences
):
    expected = lemmatize(text, "runosong")
    predict_lemmas, batches = lemmatization._predict_lemmas, []

    def record_batch(lemmatizer, sentences):
        batches.append(list(sentences))
        return predict_lemmas(lemmatizer, batches[-1])

    monkeypatch.setattr(lemmatization, "_predict_lemmas", record_batch)
    build_index({"a": text}, tmp_path / "a.db", lemmas="runosong")
    assert batches == [expected_sentences]
    with Index(tmp_path / "a.db") as index:
        assert [[lemma for _, lemma in verse] for verse in read_words(index)] == expected


def test_large_corpus_is_lemmatized_in_workers(lemma_index, tmp_path, monkeypatch):
    monkeypatch.setattr(tokens, "_POEM_BATCH_SIZE", 2)
    monkeypatch.setattr(lemmatization, "SENTENCE_BATCH_SIZE", 5)
    monkeypatch.setattr(lemmatization, "MIN_TOKENS_FOR_WORKERS", 0)
    monkeypatch.setattr(lemmatization, "MAX_WORKERS", 2)
    build_index(POEMS, tmp_path / "large.db", lemmas="old-finnish")
    with Index(tmp_path / "large.db") as large_index:
        assert read_words(large_index) == read_words(lemma_index)


def test_hyphenated_word_is_joined_across_verses_but_not_poems(tmp_path):
    poems = {"a": "sanoi Juma-\nlalle ja-", "b": "sana"}
    build_index(poems, tmp_path / "a.db", lemmas="old-finnish")
    with Index(tmp_path / "a.db") as index:
        assert read_words(index) == [
            [("sanoi", "sanoa"), ("Juma-", "jumala")],
            [("ja", "ja")],
            [("sana", "sana")],
        ]


def test_corpus_without_words_has_empty_frequency_lists(tmp_path):
    assert build_index({"a": "?"}, tmp_path / "a.db", lemmas="old-finnish")["words"] == 0
    with Index(tmp_path / "a.db") as index:
        assert not lemma_frequencies(index)
        assert not form_frequencies(index)


def test_concordance_sort_orders_and_columns(lemma_index):
    def list_locations(sort):
        return [f"{line.poem_id}{line.pos}" for line in concordance(lemma_index, "jumala", sort)]

    assert list_locations("corpus") == ["a1", "a3", "b1", "b2", "c1"]
    assert list_locations("left") == ["b2", "b1", "a3", "a1", "c1"]
    assert list_locations("right") == ["c1", "b2", "b1", "a1", "a3"]
    assert list_locations("form") == ["b2", "a1", "a3", "c1", "b1"]
    assert list_locations("year") == ["b1", "b2", "a1", "a3", "c1"]
    line = concordance(lemma_index, "JUMALAN", form="Jumalan", filters=Filters(year_to=1850))[0]
    assert line[2:8] == ("", "Herran ", "Jumalan", " sana", "Ei Jumala nuku", "jumala")


@pytest.mark.parametrize("filters", [Filters(), Filters(year_from=1850)])
def test_frequencies_agree_with_concordances(lemma_index, filters):
    frequencies = lemma_frequencies(lemma_index, filters=filters)
    assert frequencies[0].lemma == "jumala"
    assert sum(row.per_million for row in frequencies) == pytest.approx(1e6, abs=1)
    forms = []
    for row in frequencies:
        lines = concordance(lemma_index, row.lemma, filters=filters)
        expected = len(lines), len(set(lines.poems)), len(lines.forms), lines.forms[0].form
        assert (row.words, row.poems, row.forms, row.commonest_form) == expected
        forms += lines.forms
    assert sorted(forms) == sorted(form_frequencies(lemma_index, filters))
    assert [row.lemma for row in lemma_frequencies(lemma_index, "San", filters)][:1] == ["sana"]


def test_lemma_search_finds_every_form_of_each_lemma(lemma_index):
    verses = search_lemmas(lemma_index, "herra, Jumalan")
    assert [(verse.poem.id, verse.pos) for verse in verses] == [("a", 3), ("b", 1)]
    assert not search_lemmas(lemma_index, "herra tuntematon")
    assert [verse.poem.id for verse in search_lemmas(lemma_index, "12 jumala")] == ["a"]
    assert not search_lemmas(lemma_index, "?")


def test_tables_and_concordances_convert_to_data_frames(lemma_index):
    for table_name in TABLE_BUILDERS:
        table = get_table(lemma_index, table_name)
        header, rows = table.header, table.rows
        frame = pd.DataFrame(get_table(lemma_index, table_name))
        assert (list(frame), len(frame)) == (list(header), len(list(rows)))
    assert pd.DataFrame(concordance(lemma_index, "herra")).word.tolist() == ["Herra", "Herran"]


def test_errors_name_the_missing_lemma_or_model(lemma_index, index, tmp_path):
    with pytest.raises(MouvanceError, match="no lemma or word form “xyz”"):
        concordance(lemma_index, "xyz")
    with pytest.raises(MouvanceError, match="--lemmas MODEL"):
        lemma_frequencies(index)
    with pytest.raises(MouvanceError, match="no-such-model"):
        build_index(POEMS, tmp_path / "a.db", lemmas="no-such-model")
    assert fetch_line_words(index, [0]) == [[]]


@pytest.mark.parametrize(
    ("command_line", "column", "expected"),
    [
        ("concordance herra --sort year", "word", ["Herran", "Herra"]),
        ("frequencies --prefix jum", "words", ["5"]),
        ("frequencies herra --year-to 1850", "form", ["herran"]),
        ("search herra --lemmas --year-from 1850", "pos", ["3"]),
        ("formulas --shares", "share", ["0.0"] * 3),
    ],
)
def test_commands_write_the_expected_column(lemma_index, tmp_path, command_line, column, expected):
    command, *arguments = command_line.split()
    output_path = tmp_path / "out.csv"
    result = CliRunner().invoke(
        build_app(), [command, str(lemma_index.path), *arguments, "-o", output_path]
    )
    assert result.exit_code == 0, result.exception
    rows = csv.DictReader(output_path.read_text(encoding="utf-8-sig").splitlines())
    assert [row[column] for row in rows] == expected
