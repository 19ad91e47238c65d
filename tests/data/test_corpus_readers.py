import contextlib
import random
import unicodedata

import pytest

from mouvance.data.cleaning import clean_verse
from mouvance.data.corpus import read_poems
from mouvance.data.documents import Line, Mark
from mouvance.errors import MouvanceError

SKVR_XML = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE KOKONAISUUS SYSTEM "absent.dtd">
<KOKONAISUUS>
<ITEM nro="p1" p="a;b" y="9999" k="c"><META><LOC>Uhtua. </LOC><INF/></META>
<TEXT><CPT>Otsikko</CPT><!-- no line --><V>5 Savu saar[ella]#1 pa<I>laa</I></V><L>Proosaa</L>
<V>Tuli &amp; s&auml;de</V><V/></TEXT>
<REFS>
#1 Ensin
toisin.
#2 Toinen.</REFS></ITEM>
<ITEM nro="p2" y="1835"><META/><TEXT/></ITEM>
</KOKONAISUUS>"""
SUP_VOLUME_XML = SKVR_XML.replace("5 ", "<VNSUP>5</VNSUP> ").replace(
    "]#1", ']<REFNR xml:id="n">#1</REFNR>'
)
VERSE_TABLE = "poem_id,pos,text,place\np,2,Toinen säe,Uhtua\np,1,Väinö laulaa,Uhtua\n"


def write_file(directory, name, text, encoding="utf-8"):
    path = directory / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(text.encode(encoding))
    return path


def test_skvr_reader_returns_text_line_kinds_footnotes_and_metadata(tmp_path):
    poem, empty_poem = read_poems(write_file(tmp_path, "a.xml", SKVR_XML))
    assert poem.lines == [
        Line(1, "Otsikko", "CPT"),
        Line(
            2,
            "Savu saar[ella] palaa",
            "V",
            "5",
            (Mark(15, 15, "note", "1"), Mark(18, 21, "italic")),
        ),
        Line(3, "Proosaa", "L"),
        Line(4, "Tuli & säde"),
        Line(5, ""),
    ]
    assert poem.metadata == {"place_id": "a;b", "collector_id": "c", "LOC": "Uhtua."}
    assert poem.footnotes == ["#1 Ensin toisin.", "#2 Toinen."]
    assert (empty_poem.verses, empty_poem.metadata) == ([], {"year": "1835"})


def test_refrains_are_preserved_outside_the_verse_text(tmp_path):
    text = "<V>Läksin metsa <RF>kaske</RF></V><RREFR>kanike</RREFR>"
    xml = f'<ROOT><ITEM nro="e"><META><KOHT><KHK>Kuusalu</KHK></KOHT></META><TEXT>{text}</TEXT>'
    (poem,) = read_poems(write_file(tmp_path, "e.xml", xml + "</ITEM></ROOT>"))
    assert [clean_verse(line.text) for line in poem.verses] == ["läksin metsa"]
    assert poem.lines[0].marks == (Mark(12, 12, "refrain", "kaske"),)
    assert poem.lines[1] == Line(2, "kanike", "RREFR")
    assert poem.metadata == {"KOHT": "Kuusalu"}


def test_skvr_repository_yields_each_poem_once_and_skips_auxiliary_files(tmp_path):
    write_file(tmp_path, "skvr_01.xml", SKVR_XML)
    write_file(tmp_path, "sup_skvr_01.xml", SUP_VOLUME_XML)
    write_file(tmp_path, "places.csv", "id\tparish\n1\tAura\n")
    write_file(tmp_path, "poem_types.csv", "poem_id,type_id\np1,t1\n")
    write_file(tmp_path, "tyyppiluettelo.xml", "<broken")
    write_file(tmp_path, "other.xml", "<types/>")
    for name in ("tyyppiluettelo.txt", "viitteet_180221.txt", "README.txt", ".git/x.txt"):
        write_file(tmp_path, name, "t1\tEi runo\n")
    assert [poem.id for poem in read_poems(tmp_path)] == ["p1", "p2"]


def test_conflicting_duplicate_id_error_names_both_files(tmp_path):
    write_file(tmp_path, "a.xml", SKVR_XML)
    write_file(tmp_path, "b.xml", SKVR_XML.replace("Tuli", "Vesi"))
    with pytest.raises(MouvanceError, match=r"p1.*a\.xml.*b\.xml"):
        read_poems(tmp_path)


def test_poem_ids_include_the_subdirectory(tmp_path):
    for name, text in (("1.txt", "yksi"), ("a/1.txt", "kaksi"), ("b/1.txt", "Yksi!")):
        write_file(tmp_path, name, text)
    assert [poem.id for poem in read_poems(tmp_path)] == ["1", "a/1", "b/1"]


@pytest.mark.parametrize(
    "text",
    [
        VERSE_TABLE,
        "\ufeff" + VERSE_TABLE.replace("\n", "\r\n"),
        unicodedata.normalize("NFD", VERSE_TABLE),
        VERSE_TABLE.replace("poem_id,pos,text", "Poem_ID,POS,Text"),
        VERSE_TABLE.replace(",", ";"),
        "My poems\n\n" + VERSE_TABLE.replace(",", "\t").replace("\n", "\n\n"),
    ],
)
@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
def test_table_reader_accepts_common_layout_and_encoding_variants(tmp_path, name, text):
    (poem,) = read_poems(write_file(tmp_path, name, text))
    assert poem.lines == [Line(1, "Väinö laulaa"), Line(2, "Toinen säe")]
    assert poem.metadata == {"place": "Uhtua"}


def test_verse_type_column_sets_the_line_kind(tmp_path):
    text = "poem_id,pos,verse_type,text\np,1,CPT,Nimi\np,2,V,Säe\n"
    (poem,) = read_poems(write_file(tmp_path, "verses.csv", text))
    assert (poem.verses, poem.metadata) == ([Line(2, "Säe")], {})


def test_plain_text_positions_are_line_numbers(tmp_path):
    (poem,) = read_poems(write_file(tmp_path, "Väinö (2).txt", "\ufeffyksi\r\n\r\n?\r\n"))
    assert (poem.id, poem.lines) == ("Väinö (2)", [Line(1, "yksi"), Line(3, "?")])


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16-le"])
def test_non_utf8_table_requires_an_explicit_encoding(tmp_path, encoding):
    path = write_file(tmp_path, "a.csv", VERSE_TABLE, encoding)
    with pytest.raises(MouvanceError, match="--encoding"):
        read_poems(tmp_path)
    assert read_poems(path, encoding)[0].lines[0].text == "Väinö laulaa"


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.csv", "poem_id,pos,text\np,x,a\n", "line 2: pos"),
        ("a.csv", "poem_id,pos,text\n,1,a\n", "line 2: poem_id"),
        ("a.csv", "poem_id,pos,text\np,1,a\np,1,b\n", "line 3: p has two lines"),
        ("a.csv", "id,verse\np,a\n", "no header"),
        ("a.xml", SKVR_XML.replace("&auml;", "&odd;"), "&odd;"),
        ("a.xml", SKVR_XML.replace('nro="p1"', ""), "nro"),
        ("a.xml", "<html/>", "neither"),
        ("a.xlsx", "", "workbook"),
    ],
)
def test_errors_name_the_file_and_the_cause(tmp_path, name, text, cause):
    with pytest.raises(MouvanceError, match=f"{name}.*{cause}"):
        read_poems(write_file(tmp_path, name, text))


@pytest.mark.parametrize(
    ("name", "text"), [("a.xml", SKVR_XML), ("a.csv", VERSE_TABLE), ("a.txt", VERSE_TABLE)]
)
def test_corrupted_files_are_read_or_raise_mouvance_error(tmp_path, name, text):
    rng = random.Random(0)
    success_count = 0
    for _ in range(200):
        start = rng.randrange(len(text))
        corrupted_text = text[:start] + rng.choice('<>&",\n\0 ') + text[start + rng.randrange(9) :]
        with contextlib.suppress(MouvanceError):
            success_count += bool(read_poems(write_file(tmp_path, name, corrupted_text)))
    assert 0 < success_count < 200


def test_real_skvr_volume_and_its_sup_copy_are_read_once(real_data):
    assert len(read_poems(sorted((real_data / "skvr").glob("*skvr_14.xml")))) == 2861
