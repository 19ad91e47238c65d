"""Which language of a multilingual TEI text is lemmatized."""

import pytest

from mouvance import lemma_table

FRENCH = "li chevaliers vient devant le roi"
GREEK = "ἐνθάδε κεῖται Ζωσίμη χρηστὴ καὶ ἄμεμπτος ἔζησεν ἔτη εἴκοσι μῆνας τρεῖς"


def list_annotated_tokens(tmp_path, body):
    path = tmp_path / "inscription.xml"
    path.write_text(f"<TEI><text><body>{body}</body></text></TEI>", encoding="utf-8")
    return lemma_table(path, "old-french")["token"]


@pytest.mark.parametrize("name", ["ab", "foreign"])
def test_shorter_language_is_lemmatized_if_only_it_is_the_models(tmp_path, name):
    parts = f'<ab>{GREEK}</ab> <{name} xml:lang="fro">{FRENCH}</{name}>'
    body = f'<div type="edition" xml:lang="grc">{parts}</div>'
    assert list_annotated_tokens(tmp_path, body) == FRENCH.split()


def test_main_language_is_lemmatized_if_the_model_knows_it(tmp_path):
    body = f'<p>{FRENCH} zzzyx qqqwv <foreign xml:lang="la">devant chevaliers vient</foreign></p>'
    assert list_annotated_tokens(tmp_path, body) == [*FRENCH.split(), "zzzyx", "qqqwv"]


def test_main_language_is_lemmatized_if_the_model_knows_neither(tmp_path):
    body = f'<p>{GREEK} <foreign xml:lang="la">filiae dominorum dulcissimae</foreign></p>'
    assert list_annotated_tokens(tmp_path, body) == GREEK.split()
