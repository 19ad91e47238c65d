"""Detecting a file's format from its extension or, failing that, from its first lines."""

import os
import re
from contextlib import suppress
from enum import Enum, auto
from itertools import islice
from pathlib import Path
from xml.parsers import expat

from ...errors import MouvanceError
from ..files import StrPath, read_lines
from .table_reading import MAX_HEADER_LINE_NUMBER, WORKBOOK_EXTENSIONS


class Format(Enum):
    """The supported input formats."""

    TEXT = auto()
    XML = auto()
    TABLE = auto()
    DOCX = auto()
    JSON = auto()
    JSON_LINES = auto()
    CONLLU = auto()
    VRT = auto()
    PAGES = auto()  # ALTO, PAGE or METS, or a directory of pages.


FORMAT_BY_EXTENSION = {
    ".txt": Format.TEXT,
    **dict.fromkeys((".xml", ".tei", ".alto"), Format.XML),
    **dict.fromkeys((".csv", ".tsv", *WORKBOOK_EXTENSIONS), Format.TABLE),
    **dict.fromkeys((".jsonl", ".ndjson"), Format.JSON_LINES),
    ".docx": Format.DOCX,
    ".json": Format.JSON,
    ".conllu": Format.CONLLU,
    ".vrt": Format.VRT,
}
_UNSUPPORTED_EXTENSIONS = (".doc", ".odt", ".pdf", ".rtf", ".pages", ".htm", ".html", ".epub")

ALTO_ROOT_NAME = "alto"
METS_ROOT_NAME = "mets"
PAGE_ROOT_NAMES = (ALTO_ROOT_NAME, "PcGts")

# How much of a file is inspected.
_MAX_SAMPLE_LINE_LENGTH = 2000
_MAX_WORKBOOK_SAMPLE_LENGTH = 1 << 20
_XML_SAMPLE_BYTE_COUNT = 1 << 16
_XML_CHUNK_BYTE_COUNT = 1 << 10

_SIGNATURE_BY_FORMAT = {
    Format.VRT: re.compile(r"^<!-- #vrt|^<(?:sentence|s)\b[^<\n]*>\n[^<\s]\S*(?:\t.*)?$", re.M),
    Format.XML: re.compile(
        r"\A\s*<(?:\?xml|!DOCTYPE|!--|TEI\b|teiCorpus|KOKONAISUUS|alto\b|PcGts)"
    ),
    Format.CONLLU: re.compile(r"^1(?:\t[^\t\n]*){9}$", re.M),
    Format.JSON: re.compile(r'\A\s*(?:\{\s*"witnesses"|\[\s*\{\s*")'),
    Format.JSON_LINES: re.compile(r'\A\s*\{\s*"'),
}
_HEADER_CELL = r'(?:^|[\t,;])[ \xa0"]*{}[ \xa0"]*(?:$|[\t,;])'
_POEM_ID = r"poem[_ \xa0-]id"
_POEM_ID_COLUMN = re.compile(_HEADER_CELL.format(_POEM_ID), re.I | re.M)
_ID_AND_TEXT_COLUMNS = re.compile(
    f"^(?=.*{_HEADER_CELL.format(f'(?:{_POEM_ID}|id)')})(?=.*{_HEADER_CELL.format('text')})",
    re.I | re.M,
)

# Signatures of the files that mouvance's commands write, in any release.
_TEXT_OUTPUT_SIGNATURE = re.compile(
    # The header of a table of clusters or passages.
    r"\A\W?poem_id\W+(?:pos\W+text\W+cluster\b|start\W+end\W+matched\b)"
    # The header of a lemma table, or of a table of words in context.
    r"|\A\W?(?:token\W+lemma|before\W+word\W+after)\b"
    # CoNLL-U with lemmas but no syntax.
    r"|\A(?:# newdoc.*\n)?# sent_id = .*\d\n# text = .*\n1\t.+?\t[^_\t].*\t_\t_\t_\t[^\t\n]+$"
    # Headerless TSV of tokens and lemmas, with a blank line after each line of the text.
    r"|\A(?:(?:[^\s\t]+(?:\t[^\t\n]*)+)?\n)+(?<=\n\n)(?:\S+\t.*\n)*\Z",
    re.M,
)
_XML_OUTPUT_SIGNATURE = re.compile(rb"(Aligned|Collated) by mouvance")
_LEMMATIZED_FILE_STEM = re.compile(r"(?<![a-z])lemma(s|ta|ti[sz]ed)?(?![a-z])")


def detect_format(path: Path, encoding: str) -> Format:
    """Return the format of a source. The content decides for XML, .txt and unknown extensions.

    The only directories that are sources are those that `find_source_files` returns.
    """
    if path.is_dir():
        return Format.PAGES
    file_format = _detect_container_format(path, encoding)
    if file_format is Format.XML and read_root_name(path) in (*PAGE_ROOT_NAMES, METS_ROOT_NAME):
        return Format.PAGES
    return file_format


def read_root_name(path: Path) -> str:
    """Return the local name of an XML file's root element, or "" if there is none."""
    # lxml's incremental parsers form reference cycles, which last while `read_poems` disables GC.
    parser = expat.ParserCreate()
    tags: list[str] = []
    parser.StartElementHandler = lambda tag, _: tags.append(tag)
    # The file's reader reports any error.
    with suppress(OSError, LookupError, ValueError, expat.ExpatError), path.open("rb") as file:
        while not tags and (chunk := file.read(_XML_CHUNK_BYTE_COUNT)):
            parser.Parse(chunk)
    return tags[0].rpartition(":")[2] if tags else ""


def get_document_path(source: StrPath) -> Path:
    """Return the absolute path that names the text in `source`, which is without an extension.

    A directory of pages, or the directory of a file named mets.xml, keeps its whole name.
    """
    path = Path(os.path.abspath(source))  # noqa: PTH100
    if path.name.lower() == "mets.xml":
        return path.parent
    return path if path.is_dir() else path.with_suffix("")


def is_visible_name(name: str) -> bool:
    """Return whether `name` is that of a user's file, rather than a hidden or a lock file."""
    # Microsoft Office prefixes the lock file of an open document with "~$".
    return not name.startswith((".", "~$")) and name != "__MACOSX"


def _detect_container_format(path: Path, encoding: str) -> Format:
    extension = path.suffix.lower()
    if extension in _UNSUPPORTED_EXTENSIONS:
        raise MouvanceError(
            f"{path}: {extension} files are not supported; save it as .docx or as plain text"
        )
    if extension == ".zip":
        raise MouvanceError(f"{path} is an archive; extract it, and pass the directory")
    if not path.is_file():
        raise MouvanceError(f"{path}: No such file or directory")
    if FORMAT_BY_EXTENSION.get(extension, Format.TEXT) is not Format.TEXT:
        return FORMAT_BY_EXTENSION[extension]
    sample = _read_sample(path, encoding)
    if _POEM_ID_COLUMN.search(sample) or _ID_AND_TEXT_COLUMNS.search(sample):
        return Format.TABLE
    for file_format, signature in _SIGNATURE_BY_FORMAT.items():
        if signature.search(sample):
            return file_format
    return Format.TEXT


def has_verse_header(path: Path, encoding: str) -> bool:
    """Return whether a table has a header with the columns `poem_id`, or `id`, and `text`."""
    return bool(_ID_AND_TEXT_COLUMNS.search(_read_sample(path, encoding)))


def is_mouvance_output(path: Path, encoding: str) -> bool:
    """Return whether the file appears to have been written by a mouvance command."""
    file_format = FORMAT_BY_EXTENSION.get(path.suffix.lower())
    # Lemmas written as running text look like any other text, so only the name identifies them.
    if file_format is Format.TEXT and _LEMMATIZED_FILE_STEM.search(path.stem.lower()):
        return True
    if file_format is Format.XML:
        with path.open("rb") as file:
            return bool(_XML_OUTPUT_SIGNATURE.search(file.read(_XML_SAMPLE_BYTE_COUNT)))
    if file_format in (Format.DOCX, Format.JSON, Format.JSON_LINES):
        return False
    sample = _read_sample(path, encoding)
    if file_format is Format.TABLE and not _POEM_ID_COLUMN.search(sample):
        return False
    return bool(sample.strip() and _TEXT_OUTPUT_SIGNATURE.search(sample))


def _read_sample(path: Path, encoding: str) -> str:
    """Return the start of a text file, or of a workbook converted to TSV."""
    if path.suffix.lower() in WORKBOOK_EXTENSIONS:
        from .workbooks.reading import read_sheets

        sheets = (
            sheet for sheet in read_sheets(path, MAX_HEADER_LINE_NUMBER) if not sheet.is_hidden
        )
        text = "".join("\t".join(row) + "\n" for sheet in sheets for row in sheet.list_rows())
        return text[:_MAX_WORKBOOK_SAMPLE_LENGTH]
    lines = islice(read_lines(path, encoding), MAX_HEADER_LINE_NUMBER)
    return "".join(f"{line[:_MAX_SAMPLE_LINE_LENGTH]}\n" for line in lines)
