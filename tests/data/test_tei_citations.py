import pytest

from mouvance import read_poems

from .tei_documents import INPUT_DIRECTORY, write_tei

BODY_XPATH = "/tei:TEI/tei:text/tei:body/tei:div"


def declare_cts(path):
    pattern = f'<cRefPattern replacementPattern="#xpath({BODY_XPATH}{path})"/>'
    return f'<encodingDesc><refsDecl n="CTS">{pattern}</refsDecl></encodingDesc>'


def read_citations(path):
    (poem,) = read_poems(path, allow_prose=True)
    return " | ".join(f"{line.label}={line.text}" for line in poem.lines)


@pytest.mark.parametrize(
    ("name", "expected_labels"),
    [
        ("editions/sections.xml", ["1.7"]),
        ("editions/two-poems.xml", ["1.1", "2.1"]),
        ("collating/verse-numbers/A.xml", ["B04K1V1"] * 3 + ["B04K1V2"] * 2),
    ],
)
def test_label_is_the_full_citation(name, expected_labels):
    assert [line.label for line in read_poems(INPUT_DIRECTORY / name)[0].lines] == expected_labels


def test_written_lines_continue_their_paragraph():
    (poem,) = read_poems(INPUT_DIRECTORY / "collating/verse-numbers/A.xml")
    assert [line.is_continuation for line in poem.lines] == [False, True, True, False, True]


CASES = {
    "sections in a paragraph": (
        '<div n="2"><p><milestone unit="section" n="1"/>a b.<milestone unit="section" n="2"/>c</p>'
        '<p>d</p></div><div n="3"><p>e</p></div>',
        "2.1=a b. | 2.2=c | 2.2=d | 3=e",
    ),
    "milestone inside a word": (
        '<p><milestone unit="section" n="1"/>a b<milestone unit="section" n="2"/>c d</p>',
        "1=a bc | 2=d",
    ),
    "chapter and verse milestones": (
        '<ab><milestone unit="chapter" n="1"/><milestone unit="verse" n="9"/><lb n="1"/>a '
        '<lb n="2"/>b <milestone unit="chapter" n="2"/><milestone unit="verse" n="1"/>c</ab>',
        "1.9=a | 1.9=b | 2.1=c",
    ),
    "verse divisions with written lines": (
        '<div n="3"><div type="verse" n="1"><ab><lb n="1"/>a<lb n="2"/>b</ab></div>'
        '<div type="verse" n="2"><ab>c<lb n="3"/>d</ab></div></div>',
        "3.1=a | 3.1=b | 3.2=c | 3.2=d",
    ),
    "sections as segments": (
        '<div n="1"><p><seg type="section" n="1">a</seg>. <seg type="section" n="2">b</seg></p>'
        "</div>",
        "1.1=a. | 1.2=b",
    ),
    "Stephanus sections": (
        '<div subtype="section" n="17"><p><milestone unit="page" n="17"/>'
        '<milestone unit="section" n="17a"/>a <milestone unit="section" n="17b"/>b</p></div>',
        "17a=a | 17b=b",
    ),
    "compound numbers": (
        '<div n="B04"><div n="B04K1"><ab n="B04K1V2">a</ab></div></div>'
        '<div n="John"><div n="John.1"><ab n="John.1.2">b</ab></div></div>'
        '<div n="1"><p n="1.7">c</p><p n="1a">d</p><p n="10">e</p></div>',
        "B04K1V2=a | John.1.2=b | 1.7=c | 1.1a=d | 1.10=e",
    ),
    "numbered divisions of TEI P4": (
        '<div1 n="1"><div2 n="2"><l n="3">a</l></div2></div1>',
        "1.2.3=a",
    ),
    "stanzas with continuous numbers": (
        '<lg n="I"><l n="1">a</l></lg><lg n="II"><l n="2">b</l></lg>',
        "1=a | 2=b",
    ),
    "stanzas with their own numbers": (
        '<lg n="1"><l n="1">a</l></lg><lg n="2"><l n="1">b</l></lg>',
        "1.1=a | 2.1=b",
    ),
    "unnumbered poems": (
        '<div><lg><l n="1">a</l></lg><lg><l n="2">b</l></lg></div><div><l n="1">c</l></div>',
        "1.1=a | 1.2=b | 2.1=c",
    ),
    "unnumbered verses": (
        '<div n="4"><head>h</head><lg n="2"><l>a</l><l>b</l></lg></div>',
        "4=h | 4.2.1=a | 4.2.2=b",
    ),
    "every third verse numbered": (
        '<l>a</l><l part="I">b</l><l part="F">c</l><l n="3">d</l><l>e</l>',
        "1=a | 2=b | 2=c | 3=d | 4=e",
    ),
    "extra verse": ('<l n="7">a</l><l>b</l><l n="8">c</l>', "7=a | =b | 8=c"),
    "verse quoted in prose": (
        '<div n="5"><p>a <quote><l n="301">b</l></quote> c</p></div>',
        "5=a | 5=b | 5=c",
    ),
    "word across a numbered line": (
        '<ab><lb n="1"/>a b<lb n="2" break="no"/>c d e-<lb n="3"/>f<lb n="4"/>g</ab>',
        "1=a bc | 2=d ef | 4=g",
    ),
    "lines numbered by page": (
        '<p><pb n="1r"/><lb n="1"/>a<pb n="1v"/><cb n="b"/><lb n="1"/>b</p>',
        "1r.1=a | 1vb.1=b",
    ),
    "chapters with lines numbered by page": (
        '<div n="1"><p><lb n="1"/>a<lb n="2"/>b</p></div>'
        '<div n="2"><p><lb n="3"/>c<pb/><lb n="1"/>d</p></div>',
        "1=a | 1=b | 2=c | 2=d",
    ),
    "nesting depths as numbers": (
        '<pb n="8"/><div n="1"><div n="2"><p>a<lb/></p></div><pb n="9"/>'
        '<div n="2"><p>b<lb/></p></div></div>',
        "8=a | 9=b",
    ),
    "one division for the whole manuscript": (
        '<pb n="2r"/><div n="1"><p>a<lb/>b <pb n="2v"/>c</p></div>',
        "1 (2r)=a | 1 (2r)=b | 1 (2v)=c",
    ),
}


@pytest.mark.parametrize(("body", "expected"), CASES.values(), ids=CASES)
def test_citation_follows_the_markup(tmp_path, body, expected):
    assert read_citations(write_tei(tmp_path, body)) == expected


def test_cts_declaration_decides_which_divisions_are_cited(tmp_path):
    body = '<div type="edition" n="urn:cts:x"><div n="2"><sp><l n="40">a</l></sp></div></div>'
    assert read_citations(write_tei(tmp_path, body)) == "2.40=a"
    assert read_citations(write_tei(tmp_path, body, declare_cts("//tei:l[@n='$1']"))) == "40=a"
    assert read_citations(write_tei(tmp_path, body, declare_cts("[[@n='$1']"))) == "2.40=a"


def test_cts_declaration_excludes_an_alternative_scheme(tmp_path):
    body = (
        '<div><div subtype="section" n="9"><p>a <milestone unit="chapter" n="4"/>b</p></div></div>'
    )
    assert read_citations(write_tei(tmp_path, body, declare_cts("/tei:div[@n='$1']"))) == "9=a b"


def test_cite_structure_gives_numbers_and_delimiters(tmp_path):
    header = """<refsDecl><citeStructure match="//body/div[@type='book']" use="head">
    <citeStructure match="div" use="position()" delim=" ">
    <citeStructure match=".//seg" use="@n" delim=":"/></citeStructure></citeStructure></refsDecl>"""
    body = '<div type="book"><head>Matt</head><div><p><seg n="7">a</seg></p></div></div>'
    assert read_citations(write_tei(tmp_path, body, header)) == "Matt=Matt | Matt 1:7=a"


def test_real_editions_are_cited_as_their_editors_cite_them(real_data):
    (eclogues,) = read_poems(real_data / "editions/perseus")
    assert (eclogues.verses[0].label, eclogues.verses[-1].label) == ("1.1", "10.77")
    (bilingual,) = read_poems(real_data / "editions/epidoc/ISic000470.xml")
    assert [line.label for line in bilingual.lines][6:8] == ["a.7", "b.1"]
