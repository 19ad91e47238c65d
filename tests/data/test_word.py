"""A Word document is read as Word shows it, with its styles resolved."""

import docx
import pytest
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from mouvance import Mark, read_poems

STYLES = {
    ("character", "Slanted"): "<w:rPr><w:i/></w:rPr>",
    ("character", "Latin"): '<w:basedOn w:val="Slanted"/>',
    ("character", "Upright"): '<w:basedOn w:val="Slanted"/><w:rPr><w:i w:val="0"/></w:rPr>',
    ("character", "Hidden"): "<w:rPr><w:vanish/></w:rPr>",
    ("character", "Loop"): '<w:basedOn w:val="Loop"/>',
    ("paragraph", "Refrain"): "<w:rPr><w:i/></w:rPr>",
    ("paragraph", "Memo"): "<w:rPr><w:vanish/></w:rPr>",
    ("paragraph", "Rubric"): '<w:basedOn w:val="Heading1"/>',
    ("paragraph", "Outlined"): '<w:pPr><w:outlineLvl w:val="1"/></w:pPr>',
}


def build_run(text, properties="", style=""):
    content = text if text.startswith("<") else f'<w:t xml:space="preserve">{text}</w:t>'
    style_element = f'<w:rStyle w:val="{style}"/>' if style else ""
    return f"<w:r><w:rPr>{style_element}{properties}</w:rPr>{content}</w:r>"


def build_paragraph(*runs, style="Normal", mark=""):
    properties = f'<w:pPr><w:pStyle w:val="{style}"/><w:rPr>{mark}</w:rPr></w:pPr>'
    return f"<w:p {nsdecls('w')}>{properties}{''.join(runs)}</w:p>"


@pytest.fixture
def read_paragraphs(tmp_path):
    def read_document(*paragraphs, footnote=""):
        document = docx.Document()
        for (kind, name), content in STYLES.items():
            attributes = f'{nsdecls("w")} w:type="{kind}" w:styleId="{name}"'
            document.styles.element.append(parse_xml(f"<w:style {attributes}>{content}</w:style>"))
        for paragraph in paragraphs:
            document.element.body.sectPr.addprevious(parse_xml(paragraph))
        note = f'<w:footnote w:id="2">{footnote}</w:footnote>'
        notes = f"<w:footnotes {nsdecls('w')}>{note}</w:footnotes>"
        uri, package = PackURI("/word/footnotes.xml"), document.part.package
        part = Part(uri, CONTENT_TYPE.WML_FOOTNOTES, notes.encode(), package)
        document.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)
        document.save(tmp_path / "a.docx")
        return read_poems(tmp_path / "a.docx")[0]

    return read_document


@pytest.mark.parametrize("break_type", ["page", "column"])
@pytest.mark.parametrize(
    ("before", "after", "expected"), [("li", "rois", "li rois"), ("che-", "valier", "chevalier")]
)
def test_a_page_break_separates_words_unless_hyphenated(
    read_paragraphs, break_type, before, after, expected
):
    run = build_run(f'<w:t>{before}</w:t><w:br w:type="{break_type}"/>')
    poem = read_paragraphs(build_paragraph(run, build_run(after)))
    assert [line.text for line in poem.lines] == [expected]


def test_hidden_and_struck_text_is_skipped_and_named(read_paragraphs, capsys):
    poem = read_paragraphs(
        build_paragraph(
            build_run("li "),
            *(build_run("no ", f"<w:{name}/>") for name in ("vanish", "strike", "dstrike")),
            build_run("no ", style="Hidden"),
            build_run("bons ", '<w:vanish w:val="false"/>', style="Hidden"),
            build_run("rois", '<w:dstrike w:val="0"/>'),
        ),
        build_paragraph(build_run("no"), style="Memo"),
        build_paragraph(build_run("vient")),
    )
    assert [line.text for line in poem.lines] == ["li bons rois", "vient"]
    messages = capsys.readouterr().err
    assert "skipped hidden text" in messages
    assert "skipped struck-through text" in messages


@pytest.mark.parametrize(
    ("paragraph_style", "character_style", "properties", "is_italic"),
    [
        ("Normal", "Slanted", "", True),
        ("Normal", "Latin", "", True),
        ("Normal", "Upright", "", False),
        ("Normal", "Loop", "", False),
        ("Normal", "Slanted", '<w:i w:val="0"/>', False),
        ("Refrain", "", "", True),
        ("Refrain", "Latin", "", False),
        ("Refrain", "Latin", "<w:i/>", True),
        ("Refrain", "Upright", "", True),
    ],
)
def test_italics_follow_inheritance_and_toggle(
    read_paragraphs, paragraph_style, character_style, properties, is_italic
):
    runs = (build_run(text, properties, character_style) for text in ("li r", "ois"))
    (line,) = read_paragraphs(build_paragraph(*runs, style=paragraph_style)).lines
    assert line.marks == ((Mark(0, 7, "italic"),) if is_italic else ())


def test_a_heading_may_have_a_derived_style_or_an_outline_level(read_paragraphs):
    styles = ("Rubric", "Outlined", "Refrain")
    poem = read_paragraphs(*(build_paragraph(build_run("a"), style=style) for style in styles))
    assert [line.kind for line in poem.lines] == ["CPT", "CPT", "V"]


def test_a_deleted_paragraph_mark_joins_two_paragraphs(read_paragraphs):
    poem = read_paragraphs(
        build_paragraph(build_run("li "), mark='<w:del w:id="1" w:author="A"/>'),
        build_paragraph(build_run("rois"), mark="<w:vanish/>"),
    )
    assert [line.text for line in poem.lines] == ["li rois"]


def test_a_footnote_keeps_its_styles_and_its_symbol_is_not_text(read_paragraphs):
    reference = build_run('<w:footnoteReference w:customMarkFollows="1" w:id="2"/><w:t>a</w:t>')
    runs = build_run(" Read "), build_run("no", "<w:vanish/>"), build_run("roi", style="Latin")
    poem = read_paragraphs(
        build_paragraph(build_run("rois"), reference, build_run(" vient")),
        footnote=build_paragraph(*runs),
    )
    assert poem.lines[0].text == "rois vient"
    assert (poem.footnotes, poem.footnote_marks) == (["#1 Read roi"], {0: (Mark(8, 11, "italic"),)})
