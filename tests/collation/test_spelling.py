"""The decision whether a difference is spelling or a substantive variant."""

from pathlib import Path

import pytest

from mouvance.collation.aligner import collate
from mouvance.collation.apparatus.variation_units import find_places
from mouvance.eval.collation.spelling import SPELLING_DATASETS

INPUTS = Path(__file__).parents[1] / "inputs/collating"
GREEK_CONTEXT = "λέγει γὰρ ὁ προφήτης {} πρὸς τὸν λαόν"
LATIN_CONTEXT = "dixit autem quod {} sed non ad nos"
PLAIN_CONTEXT = "then the old king {} went home again"


def list_variants(witnesses):
    units = find_places(collate(witnesses), spelling=False)
    return [sorted(reading.text for reading in unit.readings) for unit in units]


def list_variants_in_context(context, words):
    return list_variants({word: context.format(word) for word in words.split("/")})


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("numerals/[AB]", [["ii", "iii"]]),
        ("numerals/[CD]", [["30", "300"]]),
        ("numerals/[EF]", [["coat", "goat"]]),
        ("voicing/*", [["cold", "gold"], ["bride", "pride"], ["clad", "glad"], ["coat", "goat"]]),
        ("nu/*", []),
    ],
)
def test_example_inputs(names, expected):
    assert list_variants(sorted(INPUTS.glob(f"{names}.txt"))) == expected


@pytest.mark.parametrize(
    ("context", "words"),
    [
        *(
            (GREEK_CONTEXT, words)
            for words in [
                "τῷ/τῶ/τῶι",
                "ἀλήθειαν/ἀληθίαν/ἀλίθηαν",
                "ἔλαβεν/ἔλαβε",
                "ἔδραμεν/ἔδραμε",
                "ἄνθρωπον/ἄνθροπων",
                "οὕτως/οὕτω",
                "οὐκ/οὐχ",
                "ἀλλὰ/ἀλλ’",
                "ἀπὸ/ἀφ᾽",
                "δαυίδ/δαβίδ",
                "γίγνεται/γίνεται",
                "διὰ τοῦτο/διατοῦτο",
            ]
        ),
        *(
            (LATIN_CONTEXT, words)
            for words in ["caelum/celum/cœlum", "mihi/michi", "gratia/gracia", "adfert/affert"]
        ),
        *(
            (PLAIN_CONTEXT, words)
            for words in ["iij/.iii./3", "iiii/iv", "1,000/1000", "vpon/upon", "carl/karl"]
        ),
    ],
)
def test_differences_that_the_language_shows_to_be_spelling(context, words):
    assert list_variants_in_context(context, words) == []


@pytest.mark.parametrize(
    ("context", "words"),
    [
        *(
            (GREEK_CONTEXT, words)
            for words in [
                "ἡμῶν/ὑμῶν",
                "ἔχομεν/ἔχωμεν",
                "ἔχομεν/ἔχομαι",
                "λέγει/λέγῃ",
                "λέγεται/λέγετε",
                "καινὸν/κενὸν",
                "τὸ/τῷ",
                "ἐν/ἓν",
                "οὐδὲν/οὐδὲ",
                "φησὶν/φύσιν",
                "ἵππον/εἶπον",
                "ἐπὶ/ἐπεὶ",
                "φύσιν/φύσει",
                "ἔβαλλον/ἔβαλον",
                "ἁμαρτίᾳ/ἁμαρτίαι",
            ]
        ),
        *((LATIN_CONTEXT, words) for words in ["dicit/dicet", "ab/ad", "convenit/con veniunt"]),
        *(
            (PLAIN_CONTEXT, words)
            for words in ["xx/xxx", "2.5/25", "vij/vi", "schon/schön", "tuli/tuuli", "vine/wine"]
        ),
    ],
)
def test_similar_words_are_variants(context, words):
    assert len(list_variants_in_context(context, words)) == 1


@pytest.mark.parametrize(
    ("context", "words"), [(GREEK_CONTEXT, "ἡμῶν/ἰμῶν/ὑμῶν"), (PLAIN_CONTEXT, "g…t/goat/gift")]
)
def test_third_form_does_not_unite_two_words(context, words):
    (readings,) = list_variants_in_context(context, words)
    assert len(readings) == 2


def test_voicing_is_spelling_where_a_witness_has_the_habit(generate_rare_words):
    text = " ".join(generate_rare_words(100))
    assert list_variants({"A": f"{text} bad", "B": f"{text.replace('t', 'd')} pad"}) == [
        ["bad", "pad"]
    ]


@pytest.mark.parametrize(
    ("name", "min_precision", "min_recall"), [("severian", 0.98, 0.965), ("otinel", 0.93, 0.68)]
)
def test_scores_reach_floors_on_real_traditions(real_data, name, min_precision, min_recall):
    scores = SPELLING_DATASETS[name]().score_splits()["test"]
    assert scores["precision"] >= min_precision and scores["recall"] >= min_recall
