"""The lexicon's arrays, and the tag statistics that are derived from them."""

from math import log
from pathlib import Path

import numpy as np
import pytest
import torch

import mouvance
from mouvance import MouvanceError
from mouvance.data.sentences import LEMMA, MSD, NORM, POS, Sentence
from mouvance.models.lemmatizer.lexicon import Lexicon
from mouvance.models.lemmatizer.lexicon_counts import LexiconCounts
from mouvance.models.lemmatizer.lexicon_tables import LexiconTables
from mouvance.models.lemmatizer.reranker.analogy import AnalogyIndex
from mouvance.models.lemmatizer.reranker.queries import look_up_forms
from mouvance.models.lemmatizer.storage import read_form_hashes
from mouvance.models.lemmatizer.string_table import StringTable
from mouvance.models.lemmatizer.tagger.agreement import TagSelector
from mouvance.models.lemmatizer.tagger.lemma_parts import LemmaParts

ROWS = [
    ("amat", "amo", "VERB", "Person=3", "amat"),
    ("Roma", "Roma", "PROPN", "Case=Nom", "Rōma"),
    ("cantat", "canto", "VERB", "Person=3", ""),
    ("canto", "cantus", "NOUN", "Case=Abl", ""),
    ("canto", "canto", "VERB", "Person=1", ""),
    ("canto", "canto", "VERB", "Person=1", ""),
    ("𐌰\0\n", "a|b", "", "", ""),
]
SENTENCES = [Sentence.from_rows(ROWS, [LEMMA, POS, MSD, NORM])]


def test_string_table_keeps_any_string():
    strings = ["b", "", "a\0\n", "ÿ", "𐌰", "b"]
    table = StringTable(StringTable.from_strings(strings).data)
    assert table.get_strings(table.find_ids(strings)) == strings
    assert table.find_ids(["", "c"]).tolist() == [1, 0]


@pytest.mark.parametrize("sentences", [[], SENTENCES])
def test_counts_survive_packing(sentences):
    counts = LexiconCounts.from_sentences(sentences, {"porto": 70_000})
    arrays = LexiconTables.from_counts(counts).to_arrays()
    assert LexiconTables.from_arrays(arrays).to_counts() == counts


def test_queries_of_added_lexicons():
    lexicon = Lexicon.from_sentences(SENTENCES, {})
    lexicon += lexicon
    assert lexicon.forms["canto"] == {"cantus": 2, "canto": 4}
    assert [lexicon.is_homograph(form) for form in ("Canto", "amat", "x")] == [True, False, False]
    assert lexicon.get_most_frequent_norm("roma", "Roma") == "Rōma"
    assert lexicon.get_most_frequent_norm("canto", "canto") == ""


@pytest.mark.parametrize(("uses_listed_lemmas", "expected"), [(True, ["porto"]), (False, [])])
def test_rule_finds_listed_lemma(uses_listed_lemmas, expected):
    lexicon = Lexicon.from_sentences(SENTENCES, {"porto": 1})
    analogies = AnalogyIndex(lexicon, uses_listed_lemmas)
    seen, unseen = look_up_forms(["canto", "portat"], lexicon, analogies)
    assert (seen.candidate_lemmas, unseen.candidate_lemmas) == (["canto", "cantus"], expected)


def test_lemma_fixes_gender_but_not_case():
    tags = [f"Case={case}|Gender={gender}" for gender in "MF" for case in "ABC"]
    # Ten lemmas alternate in gender, and each has the first two cases.
    lemma_ids = np.arange(1, 11).repeat(2)
    tag_ids = 3 * (lemma_ids % 2) + np.tile([0, 1], 10)
    parts = LemmaParts(tags, 1, lemma_ids, np.zeros(20, int), tag_ids)
    known, unknown = parts.score_tags(np.array([2, 0]), np.zeros(2, int), np.array([[0, 3]] * 2))
    assert known[0] - known[1] == pytest.approx(log((2 / 0.5 + 0.03) / 0.03))
    assert unknown.tolist() == [0, 0]


def test_tags_without_attributes_have_no_parts():
    parts = LemmaParts(["Nom.Sg", "_"], 1, np.array([1, 1]), np.zeros(2, int), np.array([0, 1]))
    assert parts.score_tags(np.array([1]), np.array([0]), np.array([[0, 1]])).tolist() == [[0, 0]]


@pytest.fixture
def select_tags():
    class UniformTagger:
        classes = {POS: ["NOUN", "VERB"], MSD: ["Case=Abl", "Person=3"]}  # noqa: RUF012
        class_ids = {POS: {"NOUN": 0, "VERB": 1}, MSD: {"Case=Abl": 0, "Person=3": 1}}  # noqa: RUF012

        def find_top_classes(self, head, states, count):
            return np.zeros((len(states), 2)), np.tile([0, 1], (len(states), 1))

    selector = TagSelector(UniformTagger(), Lexicon.from_sentences(SENTENCES, {}))
    weights = {layer: dict.fromkeys(selector.list_features(layer), 1) for layer in (POS, MSD)}
    return lambda forms, lemmas: selector.select_tags(
        weights, torch.zeros(len(forms), 1), forms, lemmas
    )


def test_tags_follow_the_total_probability_of_the_lemmas(select_tags):
    lemmas = [[("cantus", 0.4)], [("cantus", 0.4), ("canto", 0.3), ("amo", 0.3)]]
    assert select_tags(["canto", "canto"], lemmas)[0] == ["NOUN", "VERB"]


def test_unseen_punctuation_is_tagged_as_such(select_tags):
    tags = select_tags(["portat", ","], [[("porto", 0.0)], [(",", 1.0)]])
    assert tags == [["VERB", "PUNCT"], ["Person=3", "_"]]


def test_damaged_lexicon_is_reported(tmp_path):
    directory = Path(__file__).parent / "format_2/ctc"
    mouvance.Lemmatizer.load(directory).save(tmp_path / "model", mouvance.Card("a", "MIT", "b"))
    assert len(read_form_hashes(tmp_path / "model")) > 100
    path = tmp_path / "model/lexicon.npz"
    path.write_bytes(path.read_bytes()[:100])
    for read_model in (read_form_hashes, mouvance.Lemmatizer.load):
        with pytest.raises(MouvanceError, match=r"lexicon\.npz is missing, truncated or corrupt"):
            read_model(tmp_path / "model")
