"""The runosong recipe labels a homograph by its context, or not at all."""

from collections import Counter
from random import Random

import pytest

from mouvance.data.corpus import read_poems
from mouvance.data.datasets.downloads import fetch_dataset_files
from mouvance.data.sentences import Sentence, iterate_annotated_tokens
from mouvance.errors import MouvanceError
from mouvance.training.recipes.runosong import training_data, verse_labeller
from mouvance.training.recipes.runosong.disambiguation import (
    Occurrence,
    Vocabulary,
    disambiguate_occurrences,
)
from mouvance.training.recipes.runosong.homographs import (
    DEVELOPMENT,
    SPLIT_NAMES,
    TEST,
    TRAIN,
    Label,
    build_labelled_sentences,
    collect_candidate_lemmas,
    list_word_lemmas,
    read_labels,
    read_treebank_examples,
)
from mouvance.training.recipes.runosong.labelling import keep_majority_lemmas
from mouvance.training.recipes.runosong.verses import Verse

CANDIDATE_LEMMAS = {"tuli": ["tuli", "tulla"]}


def build_occurrence(text, word_index, cluster_id):
    return Occurrence(tuple(text.split()), word_index, cluster_id)


def disambiguate_with_examples(occurrences, extra_labels):
    labels = dict(extra_labels)
    for cluster_id in range(10):
        labels[build_occurrence("tuli palaa", 0, cluster_id)] = "tuli"
        labels[build_occurrence("tuli kotiin", 0, cluster_id + 10)] = "tulla"
    vocabulary = Vocabulary(CANDIDATE_LEMMAS, {"tulla"}, {index: {} for index in range(30)})
    lemmas = disambiguate_occurrences(occurrences, labels, vocabulary)
    return [lemmas.get(occurrence, "") for occurrence in occurrences]


def test_classifier_labels_only_occurrences_with_an_informative_context():
    texts = ["tuli palaa taas", "tuli kotiin taas", "tuli vu"]
    occurrences = [build_occurrence(text, 0, 20 + index) for index, text in enumerate(texts)]
    assert disambiguate_with_examples(occurrences, {}) == ["tuli", "tulla", ""]


def test_label_extends_to_the_same_repetition_in_an_equivalent_verse():
    labels = {
        build_occurrence("tuli tuli vastaan", 0, 25): "tulla",
        build_occurrence("tuli tuli vastaan", 1, 25): "tuli",
    }
    occurrences = [build_occurrence("jo tuli tuli vastahan", index, 25) for index in (1, 2)]
    assert disambiguate_with_examples(occurrences, labels) == ["tulla", "tuli"]


def test_homograph_has_no_label_in_the_cluster_of_a_held_out_verse(monkeypatch):
    monkeypatch.setattr(verse_labeller, "find_verbs", lambda lemmas: {"tulla"})
    texts = ["Tuli palaa", "Tuli kotiin", "Ukko tuli kotiin", "Tuli kotiin!"]
    verses = [Verse.from_text(("poem", number), text) for number, text in enumerate(texts, 1)]
    cluster_ids = [0, 1, 2, 2]
    priors = {word: {word: 1.0} for verse in verses for word in verse.words}
    labels = {
        TRAIN: {("poem", 1): [Label(0, "tuli", "tuli")], ("poem", 2): [Label(0, "tuli", "tulla")]},
        DEVELOPMENT: {},
        TEST: {("poem", 3): [Label(1, "tuli", "tulla")]},
    }
    labeller = verse_labeller.VerseLabeller(verses, cluster_ids, priors, labels)
    assert list(map(labeller.label_words, verses, cluster_ids, strict=True)) == [
        ["tuli", "palaa"],
        ["tulla", "kotiin"],
        ["ukko", "", "kotiin"],
        ["", "kotiin"],
    ]


def test_word_that_is_not_a_homograph_keeps_one_lemma():
    cluster_lemmas = [{"alle": "alla", "tuli": "tulla"}, {"alle": "alle"}, {"alle": "alla"}]
    assert list(keep_majority_lemmas(cluster_lemmas, CANDIDATE_LEMMAS)) == [
        {"alle": "alla"},
        {},
        {"alle": "alla"},
    ]


def test_sampler_keeps_each_context_of_a_homograph(monkeypatch):
    monkeypatch.setattr(training_data, "REDUNDANT_VERSE_FRACTION", 0)
    sampler = training_data.VerseSampler(CANDIDATE_LEMMAS, Random(0))
    sentence = Sentence.from_pairs([("Tuli", "tulla")])
    cluster_ids = [0] * 10 + [1] * 10
    counts = Counter(filter(lambda index: sampler.accept_sentence(sentence, index), cluster_ids))
    assert counts == dict.fromkeys([0, 1], training_data.SUFFICIENT_CONTEXT_COUNT)


def test_word_numbers_skip_punctuation_and_phonetic_marks():
    verse = Verse.from_text(("poem", 1), '"Hoi, tul\u0301i!"')
    sentence = verse.build_sentence(list_word_lemmas(verse, [Label(1, "tuli", "tulla")]))
    ((form, lemma),) = iterate_annotated_tokens([sentence])
    assert form.startswith("tu") and lemma == "tulla"


@pytest.mark.parametrize("word_index", [0, 2])
def test_label_for_another_word_is_rejected(word_index):
    verse = Verse.from_text(("poem", 7), "Ukko tuli")
    with pytest.raises(MouvanceError, match="of verse 7 of poem is not 'tuli'"):
        list_word_lemmas(verse, [Label(word_index, "tuli", "tulla")])


def test_splits_share_no_verse_and_every_word_is_ambiguous_in_training():
    train, development, test = splits = list(map(read_labels, SPLIT_NAMES))
    assert len(train | development | test) == sum(map(len, splits))
    candidate_lemmas = collect_candidate_lemmas(train)
    assert min(map(len, candidate_lemmas.values())) == 2
    assert collect_candidate_lemmas(development | test).keys() <= candidate_lemmas.keys()


def test_labels_refer_to_their_words_in_skvr(real_data):
    poems = read_poems(fetch_dataset_files("skvr/skvr_*.xml")[:1])
    assert len(build_labelled_sentences(poems, read_labels(TRAIN))) > 50


def test_treebank_examples_label_only_homographs_and_come_from_no_test_file(real_data):
    sentences = list(read_treebank_examples(CANDIDATE_LEMMAS))
    assert {form.lower() for form, _ in iterate_annotated_tokens(sentences)} == {"tuli"}
    assert {sentence.document for sentence in sentences} == {"fi_ftb-ud-dev", "fi_tdt-ud-dev"}
