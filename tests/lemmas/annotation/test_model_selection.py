"""Selecting a released model by language, and caching the open model."""

from pathlib import Path

import pytest

import mouvance
from mouvance import MouvanceError
from mouvance.annotation.model_selection import open_model, sample_tokens, select_model
from mouvance.data.segments import Segmenter

FINNISH_TEXT = "Ja hän sanoi opetuslapsillens cuulcat Jumalan sana ia racastacat Herran käskyä"


@pytest.mark.parametrize(
    ("text", "expected_model"),
    [
        (FINNISH_TEXT, "old-finnish"),
        ("paluellen", "old-finnish"),
        ("Vaka vanha Väinämöini šanoiksi virkki", "runosong"),
        ("Il a .iii. chevaliers et .xx. mile homes", "old-french"),
    ],
)
def test_model_is_selected_by_language(text, expected_model):
    assert select_model({"a.txt": text.split()}) == expected_model


@pytest.mark.parametrize(
    "text",
    [
        "the king sits in the town",
        "In that year the king came north with a great host and burned the town",
        "Gallia est omnis divisa in partes tres quarum unam incolunt Belgae " * 9,
        (Path(__file__).parents[2] / "inputs/lemmas/modern-french.txt").read_text("utf-8"),
        "Nous sommes allés au marché pour acheter des légumes pendant que les enfants jouaient",
        "Kui mina hakkan laulemaie laulemaie laskemaie küla jääb mind kuulamaie",
        "Vanal ajal elas metsa ääres üks vaene mees oma naise ja kolme pojaga",
    ],
)
def test_unsupported_language_is_rejected(text):
    with pytest.raises(MouvanceError, match=r"a\.txt.*old-finnish.*old-french.*--model"):
        select_model({"a.txt": text.split()})


@pytest.mark.parametrize(
    ("name", "expected_models"),
    [
        ("ud/krl_kkpp-ud-test.conllu", {"runosong"}),
        ("ud/fi_pud-ud-test.conllu", {"runosong", "old-finnish"}),
        ("prose/mark-fi/FinPR.txt", {"runosong", "old-finnish"}),
        ("geste/txt/ed_HervisP_pos.txt", {"old-french"}),
    ],
)
def test_real_text_in_a_supported_language_is_accepted(real_data, name, expected_models):
    segments = Segmenter().segment_file(real_data / name, name)
    assert select_model({name: sample_tokens(segments)}) in expected_models


def test_model_is_cached_until_its_directory_changes():
    mouvance.load_model("old-french").save("mine")
    lemmatizer = open_model("mine")
    assert open_model("mine") is lemmatizer
    mouvance.load_model("runosong").save("mine")
    assert mouvance.lemmatize("savu saarella", "mine") == [["savu", "saari"]]
