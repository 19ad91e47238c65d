"""The released Finnish models choose the lemma of a homograph from its sentence."""

from pathlib import Path

import mouvance

HOMOGRAPHS_PATH = Path(__file__).parents[1] / "inputs/lemmas/homographs.txt"


def test_old_finnish_gives_homographs_their_less_frequent_lemmas():
    assert list(
        map(" ".join, mouvance.lemmatize(HOMOGRAPHS_PATH.read_text("utf-8"), "old-finnish"))
    ) == [
        "ja tuli langeta taivas",
        "iankaikkinen tuli polttaa he",
        "katsoa minä tulla pian",
        "hän pitää kuolla",
        "ja kaikki kansa sanoa aamen",
    ]


def test_old_finnish_gives_the_same_forms_their_usual_lemmas_elsewhere():
    text = (
        "Ja Jesus tuli Jerusalemijn\ntulen liekis\ncuoleman warjon maasa\nhän puhui Mosexen cansa"
    )
    verb, fire, death, postposition = mouvance.lemmatize(text, "old-finnish")
    assert (verb[2], fire[0], death[0], postposition[3]) == ("tulla", "tuli", "kuolema", "kanssa")


def test_runosong_reads_the_verse():
    lemmas = mouvance.lemmatize("Tuli saarella palavi\nTuli poika Pohjolasta", "runosong")
    assert lemmas == [["tuli", "saari", "palaa"], ["tulla", "poika", "pohjola"]]
