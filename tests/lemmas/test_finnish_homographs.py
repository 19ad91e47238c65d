"""The old-Finnish recipe gives a homograph a lemma from its context, or no lemma."""

from collections import Counter
from random import Random

import pytest

from mouvance import MouvanceError
from mouvance.data.sentences import Sentence, iterate_annotated_tokens
from mouvance.training.recipes.old_finnish import sources
from mouvance.training.recipes.old_finnish.bibles import read_bible_1776
from mouvance.training.recipes.old_finnish.common_words import (
    build_common_word_sentences,
    drop_ambiguous_words,
)
from mouvance.training.recipes.old_finnish.corpus import OldFinnish
from mouvance.training.recipes.old_finnish.homograph_classifier import label_occurrences
from mouvance.training.recipes.old_finnish.homograph_examples import (
    read_example_sentences,
    share_contexts,
)
from mouvance.training.recipes.old_finnish.homograph_features import describe_occurrences
from mouvance.training.recipes.old_finnish.homographs import (
    assign_split,
    read_homograph_labels,
    read_homographs,
)
from mouvance.training.recipes.old_finnish.labelling import build_modernizer, label_passages
from mouvance.training.recipes.old_finnish.morphology import Reading
from mouvance.training.recipes.old_finnish.names import restore_name_spelling
from mouvance.training.recipes.old_finnish.passages import (
    Passage,
    build_quotation_passages,
    build_verse_passages,
)
from mouvance.training.recipes.old_finnish.treebanks import label_treebank_sentence

HOMOGRAPHS = {"cansa": ("kanssa", "kansa")}
NOUN_TEXT, POSTPOSITION_TEXT = "caicki cansa sanoi", "minun cansa"


@pytest.fixture(scope="module")
def modernizer():
    try:
        return build_modernizer({"kansa": 1, "kanssa": 1}, set())
    except MouvanceError:
        pytest.skip("requires Voikko")


def list_passage_ids(split_name, count):
    passage_ids = (str(number) for number in range(50 * count))
    return [
        passage_id
        for passage_id in passage_ids
        if assign_split(Passage([], id=passage_id), {passage_id: {}}) == split_name
    ][:count]


def label_second_words(modernizer, texts_by_id, labels):
    passages = [Passage(text.split(), id=passage_id) for passage_id, text in texts_by_id.items()]
    readings = label_passages(passages, modernizer, set(), set())
    occurrences = list(describe_occurrences(passages, readings, HOMOGRAPHS, modernizer))
    label_occurrences(occurrences, passages, readings, labels)
    return {passage.id: row[1].lemma for passage, row in zip(passages, readings, strict=True)}


def test_homograph_gets_its_label_or_the_lemma_of_similar_contexts(modernizer):
    train_ids = list_passage_ids("train", 40)
    texts = dict(zip(train_ids, [NOUN_TEXT, POSTPOSITION_TEXT] * 20, strict=True))
    labels = {key: {1: "kansa" if text == NOUN_TEXT else "kanssa"} for key, text in texts.items()}
    texts |= {"noun": NOUN_TEXT, "postposition": POSTPOSITION_TEXT, "undecidable": NOUN_TEXT}
    lemmas = label_second_words(modernizer, texts, labels | {"undecidable": {1: ""}})
    assert (lemmas["noun"], lemmas["postposition"]) == ("kansa", "kanssa")
    assert lemmas["undecidable"] == ""


def test_uncertain_homograph_is_unlabelled_and_held_out_labels_are_not_fitted(modernizer):
    train_ids, test_ids = list_passage_ids("train", 2), list_passage_ids("test", 30)
    labels = {key: {1: "kansa"} for key in train_ids + test_ids} | {train_ids[0]: {1: "kanssa"}}
    lemmas = label_second_words(modernizer, dict.fromkeys([*labels, "new"], NOUN_TEXT), labels)
    assert lemmas["new"] == ""
    assert lemmas[test_ids[0]] == "kansa"


def test_word_list_does_not_label_ambiguous_forms_without_context():
    user_sentence = Sentence.from_pairs([("tuli", "tuli")], "user text")
    sentences = [*build_common_word_sentences(), user_sentence]
    counts = Counter(iterate_annotated_tokens(drop_ambiguous_words(sentences, read_homographs())))
    assert counts["tuli", "tuli"] == 1
    assert not counts["tuli", "tulla"] and not counts["uscon", "usko"]
    assert counts["cuningas", "kuningas"]


def test_treebank_lemma_is_kept_only_if_it_follows_the_conventions(modernizer):
    pairs = [("Tuli", "tuli"), ("tuli", "tulla"), ("päällä", "päällä"), ("sotaväen", "sota#väki")]
    readings = label_treebank_sentence(Sentence.from_pairs(pairs), read_homographs(), modernizer)
    assert [reading.lemma for reading in readings] == ["tuli", "tulla", "", "sotaväki"]


@pytest.mark.parametrize(
    ("word", "rule_based_lemma", "expected_lemma"),
    [
        ("joabille", "jooab", "joab"),
        ("josaphatin", "joosafat", "josafat"),
        ("dariuksen", "daarejaves", "darius"),
        ("simeon", "simeon", "simeon"),
    ],
)
def test_name_keeps_the_spelling_of_the_text(word, rule_based_lemma, expected_lemma):
    reading = restore_name_spelling(word, Reading("", rule_based_lemma), {word})
    assert reading.lemma == expected_lemma


def test_noun_that_resembles_an_action_noun_keeps_its_lemma(modernizer):
    assert {reading.lemma for reading in modernizer.analyse_modern_form("eläimistä")} == {"eläin"}


@pytest.mark.parametrize(
    ("form", "expected_lemma"),
    [("koetellut", "koetella"), ("parannettu", "parantaa"), ("vahvistuvat", "vahvistua")],
)
def test_participle_of_a_derived_verb_has_that_verb_as_lemma(modernizer, form, expected_lemma):
    assert {reading.lemma for reading in modernizer.analyser.analyse_form(form)} == {expected_lemma}


def test_labels_refer_to_homographs_and_their_listed_lemmas(real_data):
    passages = build_quotation_passages(sources.read_quotations())
    passages += build_verse_passages(read_bible_1776(), {})
    forms_by_id, homographs = {passage.id: passage.forms for passage in passages}, read_homographs()
    listed_mask = [
        lemma in homographs[forms_by_id[passage_id][index].lower()]
        for passage_id, lemmas in read_homograph_labels().items()
        for index, lemma in lemmas.items()
        if lemma
    ]
    assert sum(listed_mask) > 0.99 * len(listed_mask) > 5000


def test_homograph_test_set_annotates_one_token_per_sentence(real_data):
    sentences = OldFinnish("old_finnish", homographs=True).load_labelled_splits().test
    assert {sum(map(bool, sentence.lemmas)) for sentence in sentences} == {1}
    assert sum(sentence.document.endswith("minority") for sentence in sentences) > 100


def test_spelling_gets_the_contexts_of_a_lemma_that_only_another_spelling_has():
    sentences = [
        Sentence.from_pairs([("minä", "minä"), ("uskon", "uskoa")]),
        Sentence.from_pairs([("Uscon", "usko"), ("cautta", "kautta")]),
    ]
    homographs = dict.fromkeys(["uscon", "uskon"], ("usko", "uskoa"))
    copies = share_contexts(sentences, homographs, Random(0))
    assert [(sentence.forms, sentence.lemmas) for sentence in copies] == [
        (("minä", "uscon"), ("", "uskoa")),
        (("Uskon", "cautta"), ("usko", "")),
    ]


def test_example_sentence_labels_one_form_with_a_lemma_that_is_listed_for_it():
    homographs = read_homographs()
    for sentence in read_example_sentences():
        ((form, lemma),) = iterate_annotated_tokens([sentence])
        assert lemma in homographs.get(form.lower(), [lemma])
