import random
import unicodedata

import pytest

from mouvance.data.cleaning import clean_verse, clean_verses, fold_spelling

CLEANING_CASES = [
    ("5 Väinöl[äh]#1", "väinöläh"),
    (unicodedata.normalize("NFD", "Väinö"), "väinö"),
    ("a &amp; b", "a b"),
    ("v&auml;in&#246; &amp;amp; b", "väinö b"),
    ("100 ni3t s6na, 3e #12", "ni3t s6na 3e"),
    ("pellon_perällä", "pellon perällä"),
    ("saa'ani nurmi-lintu -- ku⌈ka⌉", "saaani nurmilintu kuka"),
    ("בְּרֵאשִׁית قِفَا a\u0364 \uefa1t", "בראשית قفا ä \uefa1t"),
    ("Caas/ ſuuri,pieni", "caas suuri pieni"),
    ("Во поле БЕРЁЗА!", "во поле берёза"),
    ("Μῆνιν ἄειδε, θεά", "μῆνιν ἄειδε θεά"),
    ("धर्मक्षेत्रे कुरुक्षेत्रे।", "धर्मक्षेत्रे कुरुक्षेत्रे"),
    ("two\nlines\u00a0and\u00adsoft", "two lines andsoft"),
    *((text, "") for text in ("", "?", "- - - -", "12.", "\u0301")),
]


@pytest.mark.parametrize(("text", "expected"), CLEANING_CASES)
def test_clean_verse_normalizes_text(text, expected):
    assert clean_verse(text) == expected
    assert clean_verses([text, text]) == [expected, expected]


def test_batch_cleaning_matches_single_verse_cleaning_and_leaves_only_word_characters():
    rng = random.Random(0)
    alphabet = "aä ßİǅﬁﷺŀ[]#1&;<>I/-'\"=\t\r\0\u0301\u2028\ud800😀字"
    texts = ["".join(rng.choices(alphabet, k=rng.randrange(12))) for _ in range(3000)]
    texts += map(chr, range(0x80, 0x3000))
    cleaned_texts = clean_verses(texts)
    assert cleaned_texts == [clean_verse(text) for text in texts]
    for text in cleaned_texts:
        assert all(
            character == " " or unicodedata.category(character)[0] in "LMN" for character in text
        )
        assert text == " ".join(text.split())


@pytest.mark.parametrize(
    ("spelling", "variant"),
    [("šoaressa", "soaresa"), ("wijf", "vyf"), ("lindu", "lintu"), ("μῆνιν", "μηνιν")],
)
def test_fold_spelling_merges_variants(spelling, variant):
    assert fold_spelling(spelling) == fold_spelling(variant)


def test_fold_spelling_preserves_indic_vowel_signs():
    assert fold_spelling("किला") != fold_spelling("कुला")
