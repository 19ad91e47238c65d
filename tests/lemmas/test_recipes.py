"""The recipes that generate training data for the old-Finnish and runosong models."""

from collections import Counter
from random import Random

import pytest
from rapidfuzz.fuzz import ratio

from mouvance import MouvanceError
from mouvance.data.cleaning import fold_spelling
from mouvance.data.datasets.runosong_gold import read_runosong_gold
from mouvance.training.recipes.old_finnish.bibles import read_bible_1776, read_bible_1938
from mouvance.training.recipes.old_finnish.corrections import read_corrections
from mouvance.training.recipes.old_finnish.disambiguation import disambiguate, get_best_reading
from mouvance.training.recipes.old_finnish.labelled_corpus import extract_ngrams
from mouvance.training.recipes.old_finnish.labelling import (
    build_modernizer,
    label_passages,
)
from mouvance.training.recipes.old_finnish.morphology import Analyser, Reading, infer_nominative
from mouvance.training.recipes.old_finnish.passages import Passage
from mouvance.training.recipes.old_finnish.projection import project_lemmas
from mouvance.training.recipes.old_finnish.respelling import fit_respeller
from mouvance.training.recipes.old_finnish.sources import read_quotations
from mouvance.training.recipes.runosong.labelling import (
    analyse_words,
    label_clusters,
    strip_phonetic_marks,
)


@pytest.fixture
def analyser():
    try:
        return Analyser()
    except MouvanceError:
        pytest.skip("requires Voikko")


@pytest.mark.parametrize(
    ("attested_text", "expected_spelling"),
    [("cala coco yxi wesi", "caxi"), ("kala koko yksi vesi", "kaksi")],
)
def test_respeller_generalizes_the_attested_orthography(attested_text, expected_spelling):
    modern_words = [(word, ()) for word in ("kala", "koko", "yksi", "vesi")] * 200
    respeller = fit_respeller(modern_words, dict.fromkeys(attested_text.split(), 900), Random(0))
    spelling_counts = Counter(respeller.respell_word("kaksi", ()) for _ in range(50))
    assert spelling_counts.most_common(1)[0][0] == expected_spelling


def test_analyser_follows_the_lemma_conventions_of_the_gold_standard(analyser):
    expected = {"sanotun": "sanoa", "suuresti": "suuresti", "poisottivat": "poisottaa"}
    actual = {form: get_best_reading(analyser.analyse_form(form)).lemma for form in expected}
    assert actual == expected
    assert "nouseminen" in {reading.lemma for reading in analyser.analyse_form("nousemista")}


def test_unknown_lemma_is_inflected_by_analogy(analyser):
    endings = ["", "n", "a", "t", "lla", "lle", "lta", "ssa", "sta", "ksi", "na", "on"]
    analyser.add_by_analogy(["zorpalo"], [f"talo{ending}" for ending in endings])
    assert [reading.lemma for reading in analyser.analyse_form("zorpalossa")] == ["zorpalo"]


@pytest.mark.parametrize(
    ("name", "expected_lemma"),
    [("sebulonille", "sebulon"), ("sebulon", "sebulon"), ("amorilaisten", "amorilainen")],
)
def test_nominative_of_a_name_has_no_case_ending(name, expected_lemma):
    assert infer_nominative(name, {name}) == expected_lemma


@pytest.mark.usefixtures("analyser")
def test_old_text_is_labelled_with_lemmas_and_modern_spellings():
    modernizer = build_modernizer({"lampaat": 1}, {"sidkia"})
    passage = Passage(["Lambat", "juoxit", "pellolle", ",", "sillä", "Zedekia", "huusi"])
    (readings,) = label_passages([passage], modernizer, {"lammas", "juosta", "pelto"}, {"zedekia"})
    expected_lemmas = ["lammas", "juosta", "pelto", "", "sillä", "zedekia", "huutaa"]
    assert [reading.lemma for reading in readings] == expected_lemmas
    assert readings[0].form == "lampaat"


def test_homograph_is_disambiguated_by_unambiguous_words_in_the_same_context():
    modal, pronoun = [Reading("pitää", "pitää", "verb")], [Reading("hänen", "hän", "pronoun")]
    verb, noun = [Reading("", "tulla", "infinitive")], [Reading("", "talo", "genitive")]
    homograph = [
        Reading("", "kuolla", "infinitive", weight=0.5),
        Reading("", "kuolema", "genitive", weight=0.5),
    ]
    sentences = [[modal, verb], [pronoun, noun]] * 10 + [[modal, homograph], [pronoun, homograph]]
    *_, (_, after_modal), (_, after_pronoun) = disambiguate(sentences)
    assert get_best_reading(after_modal).lemma == "kuolla"
    assert get_best_reading(after_pronoun).lemma == "kuolema"


def test_lemma_is_projected_only_onto_a_similar_word():
    priors = {"kanto": {"kanto": 0.6, "kantaa": 0.4}, "soarella": {}, "kahja": {}}
    posteriors = project_lemmas(priors, priors, {"kantoi": {"kantaa": 1}, "saarella": {"saari": 1}})
    best_lemmas = {
        word: max(probabilities, key=probabilities.get, default="")
        for word, probabilities in posteriors.items()
    }
    assert best_lemmas == {"kanto": "kantaa", "soarella": "saari", "kahja": ""}


def test_ngram_overlap_ignores_spelling_and_punctuation():
    gold_ngrams = set(extract_ngrams(["Nijn", "cuningas", "tuli", "/", "ja", "sanoi:"]))
    assert gold_ngrams & set(extract_ngrams(["Ja", "niin", "kuningas", "tuli", ",", "ja", "sanoi"]))
    assert gold_ngrams.isdisjoint(extract_ngrams(["niin", "kuningas", "tuli", "ja", "meni"]))


@pytest.mark.usefixtures("analyser")
def test_dialect_words_are_labelled_with_standard_lemmas():
    forms = ("Šoarešša", "kalliohon", "keändelöö", "hīrel'l'ä")
    words = [strip_phonetic_marks(form) for form in forms]
    priors = analyse_words(dict.fromkeys(words, 9), {}, {"saari", "kallio", "käännellä", "hiiri"})
    (lemmas,) = label_clusters(priors, [words])
    assert list(lemmas.values()) == ["saari", "kallio", "käännellä", "hiiri"]


def test_bibles_have_the_same_verse_references(real_data):
    old_bible, modern_bible = read_bible_1776(), read_bible_1938()
    assert len(old_bible.keys() & modern_bible.keys()) > 0.99 * len(modern_bible)
    assert all("paimeneni" in bible[18, 23, 1] for bible in (old_bible, modern_bible))


def test_halves_of_the_runosong_gold_standard_share_no_poem(real_data):
    dev_poem_ids, test_poem_ids = (
        {verse.document for verse in half} for half in read_runosong_gold()
    )
    assert dev_poem_ids and test_poem_ids and dev_poem_ids.isdisjoint(test_poem_ids)


def test_correction_indices_refer_to_words_similar_to_their_lemmas(real_data):
    forms_by_id = {quotation.id: quotation.forms for quotation in read_quotations()}
    similar_mask = [
        ratio(fold_spelling(forms_by_id[quotation_id][index].lower()), fold_spelling(lemma)) > 40
        for quotation_id, lemmas in read_corrections().items()
        for index, lemma in lemmas.items()
        if lemma
    ]
    assert sum(similar_mask) > 0.98 * len(similar_mask) > 10_000
