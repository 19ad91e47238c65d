"""Write alignments as TEI, with the links as stand-off markup."""

from collections.abc import Iterable, Sequence

from lxml import etree
from lxml.builder import ElementMaker

from ...data.documents import VERSE, Line, Poem
from ...data.files import StrPath, open_output
from ...data.formats.xml import replace_invalid_xml_characters
from ..alignment import Alignment
from ..link_rows import LinkedLines

_TEI_NAMESPACE = "http://www.tei-c.org/ns/1.0"
_XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
_TEI = ElementMaker(namespace=_TEI_NAMESPACE, nsmap={None: _TEI_NAMESPACE})


def write_tei(path: StrPath | None, poems: Sequence[Poem], alignments: Sequence[Alignment]) -> None:
    """Write the witnesses' lines as TEI, with a stand-off `linkGrp` for each alignment.

    A `link` element's `type` is the link's kind and its `n` is the score. Its `subtype` is
    "position" if it rests on position alone. Echoes get a `linkGrp` of their own.

    Args:
        path: The output file, or None for standard output.
        poems: The witnesses.
        alignments: One or more alignments of pairs of `poems`.

    Raises:
        MouvanceError: If the file cannot be written.

    Example:
        >>> poems = read_witnesses(["A.txt", "H.txt"])
        >>> write_tei("alignment.xml", poems, align_witnesses(poems))
    """
    xml_ids = {id(poem): f"w{number}" for number, poem in enumerate(poems, 1)}
    witness_divs = (_build_witness_div(poem, xml_ids[id(poem)]) for poem in poems)
    root = _TEI.TEI(_build_header(poems, alignments[0].method), _TEI.text(_TEI.body(*witness_divs)))
    link_groups = [
        _build_link_group(
            group_type,
            alignment.iterate_linked_lines(links),
            xml_ids[id(alignment.a)],
            xml_ids[id(alignment.b)],
        )
        for alignment in alignments
        for group_type, links in (("alignment", alignment.links), ("echoes", alignment.echoes))
        if links
    ]
    if link_groups:
        root.append(_TEI.standOff(*link_groups))
    with open_output(path) as file:
        file.write('<?xml version="1.0" encoding="UTF-8"?>\n')
        file.write(etree.tostring(root, encoding="unicode", pretty_print=True))


def _build_header(poems: Sequence[Poem], method: str) -> etree._Element:
    title = f"Alignment of {', '.join(poem.id for poem in poems)}"
    return _TEI.teiHeader(
        _TEI.fileDesc(
            _TEI.titleStmt(_TEI.title(replace_invalid_xml_characters(title))),
            _TEI.publicationStmt(_TEI.p("Unpublished.")),
            _TEI.sourceDesc(_TEI.p(f"Aligned by mouvance, with its {method} method.")),
        )
    )


def _build_witness_div(poem: Poem, xml_id: str) -> etree._Element:
    attributes = {_XML_ID: xml_id, "type": "witness", "n": replace_invalid_xml_characters(poem.id)}
    return _TEI.div(*(_build_line_element(line, xml_id) for line in poem.lines), attributes)


def _build_line_element(line: Line, witness_xml_id: str) -> etree._Element:
    tag = "l" if line.kind == VERSE else "ab"
    attributes = {
        _XML_ID: f"{witness_xml_id}.{line.pos}",
        "n": replace_invalid_xml_characters(line.citation),
    }
    return _TEI(tag, replace_invalid_xml_characters(line.text), attributes)


def _build_link_group(
    group_type: str, linked_lines: Iterable[LinkedLines], xml_id_a: str, xml_id_b: str
) -> etree._Element:
    elements = (
        _TEI.link(
            target=_build_target(item, xml_id_a, xml_id_b),
            type=item.link.kind,
            n=f"{item.link.score:.4f}",
            **{"subtype": "position"} if item.link.is_positional else {},
        )
        for item in linked_lines
    )
    return _TEI.linkGrp(*elements, type=group_type, domains=f"#{xml_id_a} #{xml_id_b}")


def _build_target(item: LinkedLines, xml_id_a: str, xml_id_b: str) -> str:
    """Return the pointers to a link's lines. That to a paragraph selects the linked part."""
    pointers = [f"{xml_id_a}.{item.link.a}", f"{xml_id_b}.{item.link.b}"]
    if span := item.span:
        length = span.end - span.start
        pointers[span.side] = f"string-range({pointers[span.side]},{span.start},{length})"
    return " ".join(f"#{pointer}" for pointer in pointers)
