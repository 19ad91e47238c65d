"""Text that is shown to a user keeps the letters that case folding changes."""

import pytest

from mouvance.data.cleaning import (
    clean_verse,
    clean_verse_for_display,
    clean_verses,
    restore_spelling,
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ὁ λόγος τῷ θεῷ", "ὁ λόγος τῷ θεῷ"),
        ("5 ΛΌΓΟΣ, ϲοφία[ϲ]", "λόγος σοφίας"),
        ("Die Straße ſo ﬁn", "die straße so fin"),
    ],
)
def test_display_text_has_the_words_of_the_key(text, expected):
    assert clean_verse_for_display(text) == expected
    assert clean_verse(expected) == clean_verse(text)


def test_restore_spelling_maps_keys_back():
    verses = ["Savu saarella", "Ὁ λόγος τῷ θεῷ."]
    assert restore_spelling(clean_verses(verses), verses) == ["savu saarella", "ὁ λόγος τῷ θεῷ"]
