"""Conventions of TEI projects that decide which characters are text and where words end."""

import pytest

from mouvance import read_poems
from mouvance.data.documents import NOTE, Mark

from .tei_documents import write_tei

SPACED_LINES = "a b <lb/>" * 10


def read_text(path):
    return " ".join(line.text for line in read_poems(path, allow_prose=True)[0].lines)


@pytest.mark.parametrize(
    ("markup", "expected_text"),
    [
        ('et <choice><sic>et</sic><corr resp="#ed"/></choice> rex', "et rex"),
        ('et <sic>et</sic><corr type="editorial"/> rex', "et rex"),
        ('reg<choice><corr cert="high"/><sic>g</sic></choice>is', "regis"),
        ('<choice><sic>rex</sic><corr xml:id="c1"/></choice>', "rex"),
        ("かの<ruby>\n <rb>王</rb>\n <rt>おう</rt>\n</ruby>を", "かの王を"),
        ("<ruby>王<rt>おう</rt></ruby>を", "王を"),
        ('hill<ref target="#n1">1</ref> top<note xml:id="n1">A note</note>', "hill top"),
        ('<ref target="#n1">hill</ref> top<note xml:id="n1">A note</note>', "hill top"),
        ('a <formula notation="TeX">x^2</formula> b', "a b"),
        ("<address><addrLine>Rome</addrLine><addrLine>Italy</addrLine></address>", "Rome Italy"),
        ('see <ref target="#p1">12</ref><anchor xml:id="p1"/>', "see 12"),
    ],
)
def test_markup_is_converted_to_reading_text(tmp_path, markup, expected_text):
    assert read_text(write_tei(tmp_path, f"<l>{markup}</l>")) == expected_text


def test_deletion_by_an_empty_corr_is_reported(tmp_path):
    path = write_tei(tmp_path, '<l>et <choice><sic>et</sic><corr resp="#ed"/></choice></l>')
    assert read_poems(path)[0].notices == ("skipped the deleted text",)


def test_note_in_back_matter_is_a_footnote_at_its_reference(tmp_path):
    path = tmp_path / "novel.xml"
    path.write_text(
        '<TEI><text><body><l>the fell<ref target="#n1">1</ref> is bare</l></body>'
        '<back><div><note xml:id="n1">A hill.</note></div></back></text></TEI>'
    )
    (poem,) = read_poems(path)
    assert poem.lines[0].text == "the fell is bare"
    assert poem.lines[0].marks == (Mark(8, 8, NOTE, "1"),)
    assert poem.footnotes == ["#1 A hill."]


@pytest.mark.parametrize(
    ("markup", "expected_suffix"),
    [
        (f"{SPACED_LINES}libe<lb/>rally", " liberally"),
        (f"{SPACED_LINES}libe<pb/>rally", " liberally"),
        (f"{SPACED_LINES}Smith<lb/>Founder", " Smith Founder"),
        (f'{SPACED_LINES}grey<lb break="yes"/>heron', " grey heron"),
        (f"{SPACED_LINES}<w>grey</w><lb/>heron", " grey heron"),
        ("a <lb/>grey<lb/>heron", " grey heron"),
        (SPACED_LINES + "grey<lb/>heron " * 10, " grey heron"),
    ],
)
def test_unspaced_break_divides_a_word_if_other_breaks_are_spaced(
    tmp_path, markup, expected_suffix
):
    assert read_text(write_tei(tmp_path, f"<p>{markup}</p>")).endswith(expected_suffix)
