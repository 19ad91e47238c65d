"""SKVR's footnotes keep their type styles, and each one is found wherever it starts."""

import pytest

from mouvance import Mark, read_poems


@pytest.fixture
def read_poem(tmp_path):
    def read_references(references):
        text = "<TEXT><V>savu#1 saarella#2 palaa#3</V></TEXT>"
        (tmp_path / "a.xml").write_text(
            f'<ITEM nro="p">{text}<REFS>{references}</REFS></ITEM>', "utf-8"
        )
        return read_poems(tmp_path / "a.xml")[0]

    return read_references


def test_styles_mark_the_corrected_letters(read_poem):
    poem = read_poem("\n #1 sa|v|u:\n  sa<I>w</I>u<SUP>2</SUP>.\n #2 <I>yl. a\u0308.\n #</I>3 ei")
    assert poem.footnotes == ["#1 sa|v|u: sawu2.", "#2 yl. ä.", "#3 ei"]
    assert poem.footnote_marks[0] == (Mark(13, 14, "italic"), Mark(15, 16, "superscript"))
    assert poem.footnote_marks[1] == (Mark(3, 9, "italic"),)


@pytest.mark.parametrize(
    ("references", "expected"),
    [
        ("#1 On. - #2 Ei. #3\n Tai.", ["#1 On.", "#2 Ei.", "#3 Tai."]),
        ("\n  3250-2 #1 r. On.", ["3250-2", "#1 r. On."]),
        ("#1 On.\n 63 a. #1 Ei.", ["#1 On.", "63 a.", "#1 Ei."]),
        ("#1 On.\n# 2 Ei.", ["#1 On.", "#2 Ei."]),
        ("#1 On, ks. #2.\n#2 Ei.", ["#1 On, ks. #2.", "#2 Ei."]),
        ("#1<I>,</I>#3 On.\n#2 Ei.", ["#1,#3 On.", "#2 Ei."]),
        ("[[#1 On.]]\n[[#* Ei.]]", ["#1 [[On.]]", "[[#* Ei.]]"]),
        ("#1 On. - 2 Ei.\n#3 Säk. 4 Tai.", ["#1 On.", "#2 Ei.", "#3 Säk. 4 Tai."]),
    ],
)
def test_notes_that_run_together_are_separated(read_poem, references, expected):
    assert read_poem(references).footnotes == expected


def test_real_notes_that_run_together(real_data):
    poems = read_poems(real_data / "skvr" / "skvr_04_1.xml")
    poem = next(poem for poem in poems if poem.id == "skvr04106280")
    assert [footnote[:3] for footnote in poem.footnotes] == ["#1 ", "#2 "]
