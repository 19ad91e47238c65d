"""Reading the zipped XML parts of Word documents and workbooks."""

import posixpath
import zlib
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from lxml import etree

from ...errors import MouvanceError
from ..files import StrPath

# What a damaged archive, a missing part or an invalid value raises.
ARCHIVE_ERRORS = (OSError, BadZipFile, zlib.error, etree.XMLSyntaxError, LookupError, ValueError)

_COMPOUND_FILE_SIGNATURE = b"\xd0\xcf\x11\xe0"
# Word's "Strict Open XML" has the same elements as its default format, in another namespace.
_STRICT_WORD_NAMESPACE = b'"http://purl.oclc.org/ooxml/wordprocessingml/main"'
_WORD_NAMESPACE = b'"http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def open_archive(path: StrPath) -> ZipFile:
    with Path(path).open("rb") as file:
        if file.read(len(_COMPOUND_FILE_SIGNATURE)) == _COMPOUND_FILE_SIGNATURE:
            raise MouvanceError(
                f"{path} is password-protected, or in the format of Office 2003; "
                "save a copy with no password as .docx or .xlsx"
            )
    return ZipFile(path)


def read_relationships(archive: ZipFile, part_name: str) -> dict[str, str]:
    """Return the names of the existing parts that `part_name` refers to, by id and by type."""
    directory, file_name = posixpath.split(part_name)
    relationships_name = posixpath.join(directory, "_rels", f"{file_name}.rels")
    existing_names = set(archive.namelist())
    if relationships_name not in existing_names:
        return {}
    part_names = {}
    for relationship in parse_part(archive, relationships_name).iter("{*}Relationship"):
        target = posixpath.join(directory, relationship.get("Target", ""))
        if (name := posixpath.normpath(target).lstrip("/")) in existing_names:
            part_type = posixpath.basename(relationship.get("Type", ""))
            part_names[relationship.get("Id", "")] = part_names[part_type] = name
    return part_names


def parse_part(archive: ZipFile, part_name: str) -> etree._Element:
    content = archive.read(part_name).replace(_STRICT_WORD_NAMESPACE, _WORD_NAMESPACE)
    return etree.fromstring(content, etree.XMLParser(resolve_entities=False))
