"""The old-Finnish recipe generates plausible old spellings, inflected forms and names."""

from collections import Counter
from pathlib import Path
from random import Random

import pytest

from mouvance import MouvanceError
from mouvance.training.recipes.old_finnish import derivation, foreign_words
from mouvance.training.recipes.old_finnish.common_words import read_common_words, read_entries
from mouvance.training.recipes.old_finnish.corrections import standardize_lemma
from mouvance.training.recipes.old_finnish.letter_respelling import LetterRespeller, align_letters
from mouvance.training.recipes.old_finnish.morphology import Analyser, Reading
from mouvance.training.recipes.old_finnish.paradigms import MIN_TEMPLATE_COUNT, inflect_lemmas

NOUN_TAGS, VERB_TAGS = frozenset({"noun"}), frozenset({"verb"})


@pytest.mark.parametrize(
    ("word", "spelling"),
    [("kaksi", "caxi"), ("sanoo", "sanopi"), ("lasi", "klasi"), ("on", "on"), ("a", "ah")],
)
def test_alignment_divides_the_spelling_among_the_modern_letters(word, spelling):
    outcomes = align_letters(word, spelling)
    assert len(outcomes) == len(word)
    assert "".join(outcomes) == spelling


def test_letter_model_applies_attested_changes_in_their_context():
    pairs = [("kala", "cala"), ("kivi", "kiwi"), ("kova", "cowa"), ("kesä", "kesä")] * 50
    respeller = LetterRespeller(pairs, Random(0))
    for word, expected_spelling in [("kava", "cawa"), ("kevi", "kewi"), ("öy", "öy")]:
        counts = Counter(respeller.respell_word(word) for _ in range(50))
        assert counts[expected_spelling] > 40


def test_generated_form_must_be_confirmed_by_voikko():
    try:
        analyser = Analyser()
    except MouvanceError:
        pytest.skip("requires Voikko")
    templates = [Reading("talossa", "talo"), Reading("talon", "talo")] * MIN_TEMPLATE_COUNT
    readings = inflect_lemmas({"valo": 20, "talo": 20, "xyzalo": 20}, templates, analyser)
    assert sorted(reading[:2] for reading in readings) == [("valon", "valo"), ("valossa", "valo")]


def test_compound_has_its_prefix_in_the_lemma_and_a_clitic_does_not(monkeypatch):
    monkeypatch.setattr(derivation, "COMPOUND_PROBABILITY", 1)
    monkeypatch.setattr(derivation, "CLITIC_PROBABILITY", 1)
    monkeypatch.setattr(derivation, "HYPHEN_PROBABILITY", 1)
    monkeypatch.setattr(derivation, "CLITICS", ["kaan"])
    monkeypatch.setattr(derivation, "VERB_PREFIXES", ["pois"])
    readings = [Reading("kivi", "kivi", "", NOUN_TAGS), Reading("otti", "ottaa", "", VERB_TAGS)]
    results = derivation.derive_words([*readings, Reading("ja", "ja")], Random(0))
    assert [reading[:2] for reading in results] == [
        ("kivi-kivikään", "kivikivi"),
        ("pois-ottikaan", "poisottaa"),
        ("ja", "ja"),
    ]


@pytest.mark.parametrize(
    ("nominative", "lemma", "expected_form", "expected_modern_form"),
    [
        ("creutz", "creutz", "creutzilda", "creutzilta"),
        ("celsius", "celsius", "celsiuxelda", "celsiukselta"),
        ("capitaini", "kapteeni", "capitainilda", "kapteenilta"),
        ("fändriki", "vänrikki", "fändrikildä", ""),
    ],
)
def test_foreign_word_gets_an_old_case_ending(
    monkeypatch, nominative, lemma, expected_form, expected_modern_form
):
    monkeypatch.setattr(foreign_words, "NOMINATIVE_PROBABILITY", 0)
    word = foreign_words.ForeignWord(nominative, lemma)
    result = foreign_words.inflect_word(word, (("lta", "lda"),), Random(0))
    assert result == (expected_form, Reading(expected_modern_form, lemma))


def test_old_variant_of_a_lemma_is_replaced_and_is_in_no_word_list():
    assert standardize_lemma(Reading("niitun", "niittu")) == Reading("niitun", "niitty")
    path = Path(derivation.__file__).with_name("standard_lemmas.txt")
    variants = {variant for _, variants in read_entries(path) for variant in variants}
    assert variants.isdisjoint(set().union(*read_common_words().values()))
