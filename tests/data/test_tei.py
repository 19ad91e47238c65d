import random
from contextlib import suppress

import pytest

from mouvance.data.formats.tei.documents import read_tei_poems
from mouvance.data.formats.xml import parse_xml
from mouvance.errors import MouvanceError

HEADER = """<teiHeader><fileDesc><titleStmt><title>The <hi>Ferry</hi></title></titleStmt></fileDesc>
<encodingDesc><charDecl><glyph xml:id="et"><mapping>and</mapping></glyph></charDecl></encodingDesc>
</teiHeader>"""


def build_document(body, doctype=""):
    namespace = 'xmlns="http://www.tei-c.org/ns/1.0"'
    return f"{doctype}<TEI {namespace}>{HEADER}<text><body>{body}</body></text></TEI>"


def read_tei(path):
    return read_tei_poems(parse_xml(path), path)


@pytest.fixture
def read_body(tmp_path):
    """A function that writes a TEI file with the given body and returns its poem."""

    def write_and_read(body, doctype=""):
        (tmp_path / "ferry.xml").write_text(build_document(body, doctype), encoding="utf-8")
        return read_tei(tmp_path / "ferry.xml")[0]

    return write_and_read


@pytest.mark.parametrize(
    ("markup", "expected_text"),
    [
        ("o<choice>\n <abbr>v̄</abbr>\n <expan>v<ex>er</ex></expan>\n</choice> it", "over it"),
        ("<choice><sic>rivre</sic><corr>river</corr></choice>", "river"),
        ("<choice><orig>ſ</orig><reg>s</reg></choice>hore", "shore"),
        ("me<choice><am>̄</am><ex>n</ex></choice>", "men"),
        ("<choice><unclear>boat</unclear><unclear>goat</unclear></choice>", "boat"),
        ("<sic>rivre</sic> <corr>river</corr> <sic>runes</sic>", "river runes"),
        ("<orig>ryuer</orig> i<orig>́</orig>s", "ryuer is"),
        ("the <del>dark</del> <add>grey</add> sky", "the grey sky"),
        ("s<subst>\n <del>h</del>\n <add>n</add>\n</subst>ow", "snow"),
        ("<app><rdg>ship</rdg><lem>boat</lem></app>", "boat"),
        ("lan<gap><desc>torn</desc></gap> down", "lan… down"),
        ("thorn<note>or <l>tree</l></note><!-- check --> tree", "thorn tree"),
        ("ferry-\n <lb break='no'/>\n man<lb/>woke", "ferryman woke"),
        ("<w>the</w><w>mill</w>\n<pc>,</pc><w>too</w>", "the mill, too"),
        ("<w part='I'>fer</w>\n<pc force='weak'>-</pc><lb/>\n<w part='F'>ry</w>", "ferry"),
        ("<w>fer<pc>-</pc><lb/>\n  ry</w> <w join='right'>a</w> <w>way</w>", "ferry away"),
        ("<w rend='elision'>l</w>\n<w>eau</w>", "l’eau"),
        ("rope <g ref='#et'/> oar", "rope and oar"),
        ("va\u0308ino\u0308 &amp; co", "väinö & co"),
    ],
)
def test_markup_is_converted_to_reading_text(read_body, markup, expected_text):
    assert [line.text for line in read_body(f"<l>{markup}</l>").lines] == [expected_text]


def test_reader_returns_line_kinds_labels_notes_and_metadata(read_body):
    poem = read_body(
        "<head>One</head><lg><l n='4a'>a<note>b</note></l><del><l>x</l></del><l xml:id='v5'/></lg>"
    )
    assert [line[:4] for line in poem.lines] == [
        (1, "One", "CPT", ""),
        (2, "a", "V", "4a"),
        (3, "", "V", "v5"),
    ]
    assert (poem.id, poem.footnotes, poem.metadata) == ("ferry", ["#1 b"], {"title": "The Ferry"})


def test_text_without_verse_elements_is_split_at_line_breaks(read_body):
    poem = read_body("<ab><lb n='1'/>he <hi>woke <lb n='2'/>and</hi> ro<lb break='no'/>se</ab>")
    assert [(line.label, line.text) for line in poem.verses] == [
        ("1", "he woke"),
        ("2", "and rose"),
    ]


def test_tei_corpus_gives_one_poem_per_document(tmp_path):
    (tmp_path / "c.xml").write_text(f"<teiCorpus>{build_document('<l>a</l>') * 2}</teiCorpus>")
    assert [poem.id for poem in read_tei(tmp_path / "c.xml")] == ["c-1", "c-2"]


def test_entities_are_resolved_without_the_external_dtd(read_body):
    doctype = (
        '<!DOCTYPE TEI SYSTEM "absent.dtd" [<!ENTITY and "&#x204a;"> <!ENTITY sc ";">'
        '<!ENTITY er "<choice><abbr>~</abbr><expan>&eacute;r</expan></choice>">]>'
    )
    assert (
        read_body("<l>&thorn;e &and; ov&er;&sc;&semi;</l>", doctype).lines[0].text == "þe ⁊ ovér;;"
    )


@pytest.mark.parametrize("declaration", ["", '<!ENTITY notfound SYSTEM "other.txt">'])
def test_unresolvable_entity_error_names_the_entity(read_body, tmp_path, declaration):
    (tmp_path / "other.txt").write_text("never read")
    with pytest.raises(MouvanceError, match=r"ferry\.xml.*&notfound;"):
        read_body("<l>a &notfound;</l>", f'<!DOCTYPE TEI SYSTEM "absent.dtd" [{declaration}]>')


def test_exponential_entity_expansion_is_rejected(read_body):
    declarations = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 20}">' for n in range(7))
    with pytest.raises(MouvanceError):
        read_body("<l>&e7;</l>", f'<!DOCTYPE TEI [<!ENTITY e0 "la">{declarations}]>')


def test_random_markup_gives_normalized_lines_or_raises_mouvance_error(read_body):
    rng = random.Random(0)
    tags = ["l", "lg", "p", "choice", "app", "subst", "w", "pc", "del", "sic", "corr", "orig"]
    tags += ["lb", "gap", "note", "g", "hi"]
    attributes = ["", "", ' break="no"', ' part="I"', ' force="weak"', ' join="left"']

    def generate_markup(depth):
        tag = rng.choice(tags)
        children = "".join(generate_markup(depth - 1) for _ in range(rng.randint(0, depth)))
        text, tail = rng.choices(["", " ", "ab", "-", "\n c"], k=2)
        return f"<{tag}{rng.choice(attributes)}>{text}{children}</{tag}>{tail}"

    lines = []
    for _ in range(300):
        with suppress(MouvanceError):
            lines += read_body(
                f"<l>{generate_markup(4)}</l>"
                if rng.random() < 0.5
                else f"<p>{generate_markup(4)}</p>"
            ).lines
    assert len(lines) > 200
    assert all(line.text.isprintable() and line.text == line.text.strip() for line in lines)
