import hashlib
from pathlib import Path

import pytest

import mouvance


def test_package_has_card_and_checksums(cli, tmp_path):
    cli("package", "old-french", "-o", "out", "--licence", "CC BY 4.0", "--score", "mine=91.5")
    card = (tmp_path / "out/README.md").read_text("utf-8")
    assert "license: cc-by-4.0" in card and "| mine | 91.5 |" in card
    checksums = [line.split() for line in (tmp_path / "out/SHA256SUMS").read_text().splitlines()]
    assert len(checksums) == 7
    for checksum, name in checksums:
        assert hashlib.sha256((tmp_path / "out" / name).read_bytes()).hexdigest() == checksum


def test_released_models_are_listed_with_scores(cli):
    listing = cli("models").stdout
    assert "old-finnish (lemmatizer" in listing and "old-french (lemmatizer" in listing
    assert all(card.scores for _, card in mouvance.list_models().values())


def test_old_finnish_is_selected_automatically(cli):
    result = cli("lemmatize", "-", "--format", "text", stdin="paluellen herra caiken\n")
    assert result.stdout == "palvella herra kaikki\n"


def test_old_finnish_keeps_unknown_characters_and_long_compounds():
    compound = "waldacunnanraadinhuonenpalwelianpoicalapsilda"
    unknown_lemmas, (compound_lemma,), punctuated_lemmas = mouvance.lemmatize(
        f"šoaressa þorissa\n{compound}\nsanoi: Cuningan;", tokenized=True
    )
    assert unknown_lemmas[0].startswith("šoar")  # The alphabet has š, but no training form has.
    assert unknown_lemmas[1].startswith("þor")
    assert compound_lemma.startswith("valtakunnan") and compound_lemma.endswith("lapsi")
    assert len(compound_lemma) > 38
    assert punctuated_lemmas == ["sanoa", "kuningas"]


@pytest.mark.parametrize("model", ["runosong", "old-finnish", "old-french"])
def test_word_in_another_script_is_passed_through(model):
    """A few of the training words of runosong have Cyrillic letters."""
    (lemmas,) = mouvance.lemmatize("savu saarella palaa деревня λόγος", model)
    assert lemmas[3:] == ["деревня", "λόγος"]


def test_old_french_splits_and_lemmatizes_elision():
    assert mouvance.lemmatize("li chevalier furent en l’ost", "old-french") == [
        ["le", "chevalier", "estre1", "en1", "le", "ost"]
    ]


def test_format_1_model_lemmatizes_text():
    directory = Path(__file__).with_name("format_1")
    assert mouvance.lemmatize("cocin se on", directory) == [["koki", "se", "olla"]]
