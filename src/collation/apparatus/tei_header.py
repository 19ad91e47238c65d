"""The header of a TEI apparatus, which declares its witnesses."""

import re
from collections.abc import Sequence

from lxml import etree
from lxml.builder import E

from ...data.formats.xml import replace_invalid_xml_characters

_XML_ID = "{http://www.w3.org/XML/1998/namespace}id"


def build_header(
    witness_ids: list[str], xml_ids: list[str], include_spelling: bool
) -> etree._Element:
    names = map(replace_invalid_xml_characters, witness_ids)
    witnesses = [
        E.witness(name, {_XML_ID: xml_id, "n": name})
        for xml_id, name in zip(xml_ids, names, strict=True)
    ]
    statement = "Collated by mouvance."
    if not include_spelling:
        statement += " Differences of spelling and punctuation are left out."
    file_description = _build_multiline_element(
        "fileDesc",
        E.titleStmt(E.title(f"Collation of {len(witnesses)} witnesses")),
        E.publicationStmt(E.p(statement)),
        E.sourceDesc(_build_multiline_element("listWit", *witnesses)),
    )
    encoding = E.variantEncoding(method="parallel-segmentation", location="internal")
    return _build_multiline_element("teiHeader", file_description, E.encodingDesc(encoding))


def _build_multiline_element(tag: str, *children: etree._Element) -> etree._Element:
    """Return an element in which each of `children` starts on a new line."""
    for child in children:
        child.tail = "\n"
    return E(tag, "\n", *children)


def build_xml_ids(witness_ids: Sequence[str]) -> list[str]:
    """Return a unique, valid `xml:id` for each witness. An id that is valid already is kept."""
    xml_ids = [
        re.sub(r"^(?![A-Za-z_])", "_", re.sub(r"[^\w.-]", "_", witness_id, flags=re.ASCII))
        for witness_id in witness_ids
    ]
    used_ids = {xml_id for index, xml_id in enumerate(xml_ids) if xml_id == witness_ids[index]}
    for index, witness_id in enumerate(witness_ids):
        if xml_ids[index] != witness_id:
            while xml_ids[index] in used_ids:
                xml_ids[index] += f"_{index + 1}"
            used_ids.add(xml_ids[index])
    return xml_ids
