import pytest

from mouvance import read_poems, read_witnesses
from mouvance.data.documents import LEMMA, Mark
from mouvance.errors import MouvanceError

from .tei_documents import INPUT_DIRECTORY, join_texts_by_id, write_tei


def read_texts(path):
    return [line.text for line in read_poems(path, allow_prose=True)[0].lines]


@pytest.mark.parametrize(
    ("name", "expected_texts"),
    [
        ("epidoc", ["Dis Manibus", "filiae dominorum dulcissimae"]),
        ("menota", ["hann sagði"]),
        ("empty-expan", ["ia Jumalan sana"]),
        ("hyphen-across-lines", ["li rois et li chevaliers", "sont venu"]),
    ],
)
def test_edition_gives_its_reading_text(name, expected_texts):
    assert read_texts(INPUT_DIRECTORY / f"editions/{name}.xml") == expected_texts


def test_skipped_sections_are_named_once_for_all_files(tmp_path, caplog):
    for name in "ABCDE":
        body = f'<div type="edition"><ab>{name}</ab></div><div type="translation"><l>x</l></div>'
        write_tei(tmp_path, body, name=name)
    assert [len(poem.verses) for poem in read_witnesses(tmp_path)] == [1] * 5
    (message,) = caplog.messages
    assert message.endswith("C.xml and 2 more: skipped the translation")


def test_primary_edition_is_the_text(tmp_path):
    body = '<div type="edition" subtype="lemmatized"><ab>a</ab></div>'
    body += '<div type="edition" subtype="primary"><ab>b</ab></div>'
    (poem,) = read_poems(write_tei(tmp_path, body))
    assert (poem.lines[0].text, poem.notices) == ("b", ("skipped the other editions",))


def test_editorial_text_does_not_decide_the_main_language(tmp_path):
    body = '<div type="edition" xml:lang="en"><head>The text of the front face</head>'
    body += '<ab xml:lang="la">vale<note xml:lang="en">A farewell.</note></ab></div>'
    (line,) = read_poems(write_tei(tmp_path, body))[0].verses
    assert [mark.kind for mark in line.marks] == ["note"]


def test_imprint_of_a_canonical_text_is_not_its_origin(tmp_path):
    header = "<sourceDesc><bibl><pubPlace>Boston</pubPlace><date>1881</date></bibl></sourceDesc>"
    assert read_poems(write_tei(tmp_path, "<l>a</l>", header))[0].metadata["date"] == "1881"
    assert not read_poems(write_tei(tmp_path, "<l>a</l>", f'{header}<refsDecl n="CTS"/>'))[
        0
    ].metadata


def test_translation_without_an_edition_is_the_text(tmp_path):
    assert read_texts(write_tei(tmp_path, '<div type="translation"><p>a</p></div>')) == ["a"]


@pytest.mark.parametrize(
    ("markup", "expected_text"),
    [
        ("<w><me:facs>h</me:facs> <me:dipl>hann</me:dipl> <me:norm/></w>", "hann"),
        ("<w><choice><me:facs>s</me:facs><me:dipl>sá</me:dipl><me:norm/></choice></w>", "sá"),
        ("<w><me:facs>h<am>\u0304</am></me:facs></w> <me:punct>.</me:punct>", "h\u0304."),
        ("<choice><sic>rex</sic><corr> </corr></choice>", "rex"),
        ("<abbr>Aug</abbr> <expan><abbr>n</abbr><ex>ostri</ex></expan>", "Aug nostri"),
        ("<w>\n<me:norm>á meðal</me:norm>\n</w>", "á meðal"),
        ("di<del>c</del>\n <add>x</add>it <del>a</del>\n <add>b</add>c", "dixit bc"),
        ("<quote>a<ref/>\n</quote>, b <hi>c</hi>\n<hi>.iii.</hi>", "a, b c .iii."),
        ("<choice><abbr>.</abbr><expan/></choice>iii", "iii"),
        ('Dis<g type="interpunct"/>Mani<g type="diple"/>bus', "Dis Manibus"),
        ('et <del rend="erasure">Getae</del> <del>et</del> Aug', "et Getae Aug"),
        ('dul <lb type="worddiv"/>cis', "dulcis"),
        ("<w>a</w><app><rdg><w>b</w></rdg></app><w>c</w>", "a b c"),
        ("<cit><quote>arma</quote> <bibl>Verg. A. 1.1</bibl></cit> cano", "arma cano"),
    ],
)
def test_edition_markup_is_converted_to_reading_text(tmp_path, markup, expected_text):
    path = write_tei(tmp_path, f'<div type="edition"><ab>{markup}</ab></div>')
    assert read_texts(path) == [expected_text]


def test_menota_entities_are_resolved_without_their_file(tmp_path):
    doctype = '<!DOCTYPE TEI [<!ENTITY % menota SYSTEM "menota-entities.txt"> %menota;]>'
    words = "m&oogon;rg &Oslashacute;xa &aeligacute;&rrot; &avlig;&nscap;"
    path = write_tei(tmp_path, f"<p>{words}</p>", doctype=doctype)
    assert read_texts(path) == ["mǫrg Ǿxa ǽꝛ ꜹɴ"]


@pytest.mark.parametrize(
    ("body", "expected_texts"),
    [
        ('<l>a <w part="I">b</w></l><l><w part="F">c</w> d</l>', ["a bc", "d"]),
        ('<l>a b</l><lb break="no"/><l>c</l><l>d</l>', ["a bc", "", "d"]),
        ("<l>kirkko-</l><l>ja koulu</l>", ["kirkko-", "ja koulu"]),
        ("<l><w>a</w><pc>-</pc></l><l><w>b</w></l>", ["a-", "b"]),
    ],
)
def test_word_split_between_verses_belongs_to_the_first(tmp_path, body, expected_texts):
    assert read_texts(write_tei(tmp_path, body)) == expected_texts


def test_marks_follow_a_word_that_moves_to_the_previous_verse(tmp_path):
    body = '<l>a <hi rend="i">che-</hi></l><l><hi rend="i">val b</hi> <w lemma="x">c</w></l>'
    first, second = read_poems(write_tei(tmp_path, body))[0].lines
    assert first.marks == (Mark(2, 8, "italic"),)
    assert second.marks == (Mark(0, 1, "italic"), Mark(2, 3, LEMMA, "x"))


def test_collatex_output_is_its_witnesses():
    path = INPUT_DIRECTORY / "editions/collatex-tei.xml"
    expected = {"A": "The old horse", "B": "The old horse", "C": "The horse"}
    assert join_texts_by_id(read_poems(path)) == join_texts_by_id(read_witnesses(path)) == expected
    assert len(read_witnesses([path, INPUT_DIRECTORY / "sermon.xml"])) == 4


def test_nesting_is_read_up_to_the_limit(tmp_path):
    assert len(read_texts(INPUT_DIRECTORY / "editions/deep.xml")) == 1
    for tag in ("note", "div", "w", "supplied"):
        assert read_texts(write_tei(tmp_path, f"a{f'<{tag}>' * 250}b{f'</{tag}>' * 250}"))
    with pytest.raises(MouvanceError, match="256 levels"):
        read_texts(write_tei(tmp_path, f"{'<hi>' * 300}a{'</hi>' * 300}"))
