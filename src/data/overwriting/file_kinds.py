"""Identifying the kind of an existing file from its location and its first bytes."""

import codecs
import re
from enum import Enum
from pathlib import Path

SAMPLE_BYTE_COUNT = 1 << 16


class FileKind(Enum):
    """What a file is. Each value describes the kind in an error message."""

    INDEX = "an index or another database"
    MODEL = "part of a model"
    RUN = "the record or a checkpoint of a training run"
    REVIEW_SHEET = "a review sheet"
    CORRECTIONS = "a corrections or rules file"
    DOCUMENT = "a document that mouvance did not write"
    TABLE = "a table that mouvance is not known to have written"
    TEXT = "a text that mouvance is not known to have written"
    GENERATED = "a file that names mouvance or its plotting library as its generator"
    OTHER = "an empty or unrecognized file"


_MODEL_WEIGHTS_FILE = "model.safetensors"
_MODEL_CONFIG_FILE = "config.json"  # It lists the model's data files.
_UNLISTED_MODEL_FILES = (_MODEL_CONFIG_FILE, "README.md", "SHA256SUMS")
# The members of a zipped office file that contain its creator and its first cells.
_OFFICE_MEMBERS = ("docProps/core.xml", "xl/sharedStrings.xml", "xl/worksheets/sheet1.xml")

# The first signature that matches the sample decides.
_SIGNATURES = (
    (FileKind.INDEX, rb"\ASQLite format 3\0"),
    (
        FileKind.GENERATED,
        rb"(?:Aligned|Collated|Generated) by mouvance|\xc2\xb7 mouvance</title>"
        rb'|<meta name="generator" content="mouvance|Matplotlib v|<gexf\b[^>]*><graph mode'
        rb"|\A#NEXUS\n\nBEGIN TAXA;|\A\(.*:[\d.]+\)[^\n]*;\s*\Z",
    ),
    (FileKind.REVIEW_SHEET, rb"(?i)[>\t,;\"]right lemma[<\t,;\"]"),
    (FileKind.CORRECTIONS, rb"(?i)\A(?=[\s\S]*\bdecision\b)[\s\S]*\b(?:line|word)_a\b"),
    (FileKind.CORRECTIONS, rb"(?i)(?:\A[^\n]*[\t,;\"]|>)regular[_ ]form\b"),
    # XlsxWriter leaves the creator empty, and writes inline strings in its constant-memory mode.
    (FileKind.GENERATED, rb'\APK[\s\S]*<dc:creator></dc:creator>[\s\S]*t="inlineStr"'),
    # Lemmatized TEI and VRT have no signature, so they count as text.
    (FileKind.TEXT, rb"\A\s*<[\s\S]*(?: lemma=|^[^<\s]+\t)"),
    (
        FileKind.DOCUMENT,
        rb"\A(?:PK\x03\x04|%PDF|\xd0\xcf\x11\xe0|\{\\rtf|\s*<[?!A-Za-z])|^\\(?:documentclass|begin)\b",
    ),
    (FileKind.OTHER, rb"\0|\A\s*\Z"),
    (FileKind.TABLE, rb"\A[^\n]*\t.*\n."),
)
_TEXT_EXTENSIONS = ("", ".txt")
_TABLE_EXTENSIONS = (".csv", ".tsv")
_STRUCTURE = re.compile(rb"[\r\n\t]|\A[\[{]")  # A second line or column, or JSON.


def identify_file_kind(path: Path) -> FileKind:
    """Return the kind of the regular file at `path`."""
    if path.suffix in (".safetensors", ".pt") or _is_in_model(path):
        return FileKind.MODEL
    if path.suffix == ".ckpt" or path.name == "run.json":
        return FileKind.RUN
    sample = read_sample(path)
    for kind, signature in _SIGNATURES:
        if re.search(signature, sample, re.MULTILINE):
            return kind
    extension = path.suffix.lower()
    if extension not in _TEXT_EXTENSIONS and not _STRUCTURE.search(sample.strip()):
        return FileKind.OTHER  # A single line is a text only if its extension says so.
    return FileKind.TABLE if extension in _TABLE_EXTENSIONS else FileKind.TEXT


def read_sample(path: Path) -> bytes:
    """Return the first bytes of a file, as UTF-8 if it is UTF-16, and unzipped if it is zipped."""
    with path.open("rb") as file:
        sample = file.read(SAMPLE_BYTE_COUNT)
    if sample.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return sample.decode("utf-16", "replace").encode()
    if sample.startswith(b"PK\3\4"):
        return sample[:4] + _read_office_members(path)
    return sample.removeprefix(codecs.BOM_UTF8)


def _read_office_members(path: Path) -> bytes:
    from zipfile import BadZipFile, ZipFile

    try:
        with ZipFile(path) as archive:
            names = [name for name in _OFFICE_MEMBERS if name in archive.namelist()]
            return b"".join(archive.open(name).read(SAMPLE_BYTE_COUNT) for name in names)
    except BadZipFile:
        return b""


def _is_in_model(path: Path) -> bool:
    config_path = path.with_name(_MODEL_CONFIG_FILE)
    if not (config_path.is_file() and path.with_name(_MODEL_WEIGHTS_FILE).exists()):
        return False
    listed_name = f'"{path.name}"'.encode(errors="replace")
    return path.name in _UNLISTED_MODEL_FILES or listed_name in config_path.read_bytes()
