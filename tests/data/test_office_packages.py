"""Word documents and workbooks whose packages differ from the default ones."""

from zipfile import ZipFile

import docx
import pytest
import xlsxwriter
from docx.oxml import OxmlElement

from mouvance import read_poems
from mouvance.errors import MouvanceError


def rewrite_archive(path, removed_name="", replacement=(b"", b"")):
    with ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    assert not removed_name or parts.pop(removed_name)
    with ZipFile(path, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content.replace(*replacement))


@pytest.fixture
def word_path(tmp_path):
    document = docx.Document()
    document.add_heading("Song")
    document.add_paragraph("the grey heron")
    document.save(tmp_path / "song.docx")
    return tmp_path / "song.docx"


def test_strict_word_document_is_read(word_path):
    expected_lines = read_poems(word_path)[0].lines
    namespaces = (
        b"schemas.openxmlformats.org/wordprocessingml/2006/main",
        b"purl.oclc.org/ooxml/wordprocessingml/main",
    )
    rewrite_archive(word_path, replacement=namespaces)
    assert read_poems(word_path)[0].lines == expected_lines


@pytest.mark.parametrize("part_name", ["word/theme/theme1.xml", "word/styles.xml"])
def test_word_document_with_a_missing_part_is_read(word_path, part_name):
    rewrite_archive(word_path, part_name)
    assert [line.text for line in read_poems(word_path)[0].lines] == ["Song", "the grey heron"]


def test_equation_is_reported_as_skipped(word_path):
    document = docx.Document(word_path)
    document.paragraphs[1]._p.append(OxmlElement("m:oMath"))
    document.save(word_path)
    assert read_poems(word_path)[0].notices == ("skipped equations",)


def test_workbook_with_a_missing_part_is_read(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "songs.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_row(0, 0, ["poem_id", "text"])
        sheet.write_row(1, 0, ["a", "the grey heron"])
    rewrite_archive(path, "xl/styles.xml")
    assert read_poems(path)[0].lines[0].text == "the grey heron"


@pytest.mark.parametrize("name", ["song.docx", "songs.xlsx"])
def test_password_protection_is_named_as_the_cause(tmp_path, name):
    (path := tmp_path / name).write_bytes(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(504))
    with pytest.raises(MouvanceError, match="password-protected"):
        read_poems(path)
