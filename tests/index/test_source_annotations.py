"""What the source says about a line reaches the index: its citation, spelling and lemmas."""

from pathlib import Path

import pytest

from mouvance import (
    Index,
    MouvanceError,
    Span,
    build_index,
    concordance,
    find_formulas,
    find_passages,
    get_poem,
    get_table,
    search_verses,
    verse_cluster,
)
from mouvance.data.documents import LEMMA, Line, Mark, Poem
from mouvance.index.query.formulas import find_formula_runs
from mouvance.index.query.words import describe_lemma_source, fetch_line_words

INPUT_DIRECTORY = Path(__file__).parents[1] / "inputs"
GREEK = "ὁ λόγος τῷ θεῷ"


@pytest.fixture(scope="module")
def greek_index(tmp_path_factory):
    poems = [
        Poem(
            poem_id,
            [
                Line(1, first_text, label=f"{book}.9", marks=(Mark(2, 7, LEMMA, "λόγος"),)),
                Line(2, "τοὺς λόγους", label=f"{book}.10", marks=(Mark(5, 11, LEMMA, "λόγος"),)),
            ],
            footnotes=["#1 plain", "#2 a corrected letter"],
            footnote_marks={1: (Mark(5, 6, "italic"),)},
        )
        for poem_id, book, first_text in (("a", 1, "ὁ λόγος [τῷ] θεῷ"), ("b", 2, f"{GREEK},"))
    ]
    path = tmp_path_factory.mktemp("greek") / "greek.db"
    build_index(poems, path)
    with Index(path) as index:
        yield index


def read_column(table, name):
    return [row[list(table.header).index(name)] for row in table.rows]


def test_every_table_of_lines_has_their_labels(greek_index):
    index = greek_index
    expected_labels = [
        (search_verses(index, "θεῷ").to_table(), ["1.9", "2.9"]),
        (verse_cluster(index, "a", 2).to_table(), ["1.10", "2.10"]),
        (find_passages(index, Span("a", 1, 2)).to_table(), ["1.9–1.10", "2.9–2.10"]),
        (concordance(index, "λόγος").to_table(), ["1.9", "1.10", "2.9", "2.10"]),
        (find_formulas(index, length=2).to_table(), ["1.9"]),
        (find_formula_runs(index, "a", 1, 2).to_table(), ["1.9–1.10", "2.9–2.10"]),
        (get_table(index, "verses"), ["1.9", "1.10", "2.9", "2.10"]),
        (get_table(index, "clusters"), ["1.9", "1.10", "2.9", "2.10"]),
    ]
    for table, labels in expected_labels:
        assert read_column(table, "label") == labels


def test_wording_is_shown_as_written(greek_index):
    assert verse_cluster(greek_index, "a", 1).count_wordings()[0].text == GREEK
    assert find_formulas(greek_index, length=2)[0].formula == f"{GREEK} / τοὺς λόγους"
    assert find_passages(greek_index, Span("b", 1, 1)).sought[0].text == f"{GREEK},"


def test_search_finds_the_forms_of_a_lemma_that_cleaning_changes(greek_index):
    assert len(search_verses(greek_index, "λόγος")) == 4


def test_footnote_marks_are_stored(greek_index):
    assert get_poem(greek_index, "b").footnote_marks == {1: (Mark(5, 6, "italic"),)}
    marks = read_column(get_table(greek_index, "footnotes"), "marks")
    assert marks == ["", '[[5, 6, "italic", ""]]'] * 2


@pytest.mark.parametrize(
    ("options", "expected_words", "source"),
    [
        ({}, [("Herran", "MYLEMMA"), ("sa", "A"), ("na", "B")], "those of the source files."),
        (
            {"lemmas": "old-finnish"},
            [("Herran", "MYLEMMA"), ("Jumalan", "jumala"), ("sa", "A"), ("na", "B")],
            "3 of the 4 words",
        ),
        (
            {"lemmas": "old-finnish", "overwrite": True},
            [("Herran", "herra"), ("Jumalan", "jumala"), ("sana", "sana")],
            "The lemmas are predictions",
        ),
    ],
)
def test_input_lemmas_are_kept_unless_overwritten(tmp_path, options, expected_words, source):
    text = "Herran Jumalan sana."
    spans = (0, 6, "MYLEMMA"), (15, 17, "A"), (17, 19, "B"), (19, 20, ".")
    marks = tuple(Mark(start, end, LEMMA, lemma) for start, end, lemma in spans)
    build_index([Poem("a", [Line(1, text, marks=marks)])], tmp_path / "a.db", **options)
    with Index(tmp_path / "a.db") as index:
        (words,) = fetch_line_words(index, [0])
        assert [(text[start:end], lemma) for start, end, lemma in words] == expected_words
        assert source in describe_lemma_source(index)


def test_overwrite_requires_a_model(tmp_path):
    with pytest.raises(MouvanceError, match="requires --lemmas"):
        build_index({"a": "Smoke is rising"}, tmp_path / "a.db", overwrite=True)


def test_conllu_lemma_is_kept(tmp_path):
    build_index(INPUT_DIRECTORY / "lemmas/existing-lemma.conllu", tmp_path / "a.db")
    with Index(tmp_path / "a.db") as index:
        assert [(row.word, row.lemma) for row in concordance(index, "rois")] == [
            ("rois", "MYLEMMA")
        ]


def test_tei_citation_is_the_label_of_a_hit(tmp_path):
    build_index(INPUT_DIRECTORY / "editions/sections.xml", tmp_path / "a.db")
    with Index(tmp_path / "a.db") as index:
        assert [hit.label for hit in search_verses(index, "barons")] == ["1.7"]
