"""Interpreting TEI's editorial markup to produce the reading text of a document."""

import re
from contextlib import suppress
from functools import cache, cached_property
from unicodedata import normalize

from lxml import etree

from ....errors import MouvanceError
from ...documents import FOREIGN, GAP, NOTE
from ...tokens import has_letter
from .alternatives import (
    CORRECTION_BY_ORIGINAL,
    MENOTA_LEVELS,
    is_editorial_deletion,
    is_superseded_level,
    is_superseded_original,
    select_alternative,
)
from .corrections import CorrectionReader
from .entities import resolve_standard_entity
from .names import XML_ID, Element, get_local_name, get_referenced_ids, has_ancestor, has_text
from .sections import Sections
from .texts import TeiText, is_collatex_output
from .walker import WHOLE, Handler

_IGNORED_ELEMENTS = frozenset(
    """metamark witDetail wit desc index listApp listWit interp interpGrp spanGrp
    linkGrp fs certainty precision respons""".split()  # noqa: SIM905
)
_DESCRIPTION_BY_SKIPPED_ELEMENT = {
    "fw": "running titles and catchwords",
    "figure": "captions",
    "surplus": "surplus text",
    "listBibl": "bibliography",
    "formula": "formulas",
    "rt": "ruby glosses",
}
_WITNESS_BOUNDARY_ELEMENTS = ("lacunaStart", "lacunaEnd", "witStart", "witEnd")
# Matched against the attributes `rend`, `rendition` and `style`.
_PATTERN_BY_STYLE = {
    "italic": r"\bital|\bit?\b",
    "superscript": r"\bsup",
    "subscript": r"\bsub\b|subscript",
    "underline": r"underl|\bul?\b",
    "smallcaps": r"small.?caps|\bsc\b",
}
_WORD_DIVIDER = re.compile("punct|hedera|leaf|middot|stauros|cross")  # Matched against a `g`.
_FRAGMENT_PARSER = etree.XMLParser(resolve_entities=False, no_network=True, load_dtd=False)
_NO_ID = ""  # As `skip_until`, this skips text until a `lacunaEnd` or `witStart` resets it.


class TeiReader(CorrectionReader):
    """Reads the lines and footnotes of one `TeiText`."""

    def __init__(self, text: TeiText) -> None:
        super().__init__(text)
        self.footnotes: list[str] = []
        self._is_collatex_output = is_collatex_output(text.document)

    def build_handlers(self) -> dict[str, Handler]:
        return super().build_handlers() | {
            **dict.fromkeys(_IGNORED_ELEMENTS, lambda _: None),
            **dict.fromkeys(_DESCRIPTION_BY_SKIPPED_ELEMENT, self._skip_element),
            **dict.fromkeys(("front", "back"), self.record_skipped_breaks),
            **dict.fromkeys(CORRECTION_BY_ORIGINAL, self._read_original),
            **dict.fromkeys(MENOTA_LEVELS, self._read_menota_level),
            **dict.fromkeys(_WITNESS_BOUNDARY_ELEMENTS, self._read_witness_boundary),
            **dict.fromkeys(("hi", "emph"), self._read_styled_text),
            "": self._read_entity,
            "am": self._read_abbreviation_marker,
            "bibl": self._read_source_reference,
            "app": self._read_apparatus_entry,
            "choice": self._read_choice,
            "foreign": lambda element: self.read_with_marks(element, [FOREIGN]),
            "g": self._read_glyph,
            "gap": lambda element: self.read_text(GAP, element, WHOLE),
            "note": self._read_note,
            **dict.fromkeys(("ref", "ptr"), self._read_reference),
            "ruby": self._read_ruby,
            "supplied": lambda element: self.read_with_marks(element, ["supplied"]),
        }

    def extract_text(self, element: Element) -> str:
        """Return the reading text of a note or header field, without affecting the current line.

        An unknown entity is kept as written rather than reported, because it affects no verse.
        """
        if not len(element):
            return normalize("NFC", " ".join((element.text or "").split()))
        reader = TeiReader(TeiText("", self.source, etree.Element("TEI"), self.apparatus))
        reader._entity_values = self._entity_values
        reader._glyph_mappings = self._glyph_mappings
        try:
            lines = reader.read_lines(Sections([element], element, []))
            return " ".join(line.text for line in lines if line.text)
        except MouvanceError:
            return " ".join("".join(element.itertext()).split())  # type: ignore[arg-type]

    @cached_property
    def _entity_values(self) -> dict[str, str | None]:
        internal_dtd = self.document.getroottree().docinfo.internalDTD
        entities = internal_dtd.iterentities() if internal_dtd is not None else ()  # type: ignore[attr-defined]
        return {entity.name: entity.content for entity in entities}

    @cached_property
    def _glyph_mappings(self) -> dict[str, str]:
        return {
            f"#{glyph.get(XML_ID)}": glyph.findtext("{*}mapping", "").strip()
            for header in self.document.findall("{*}teiHeader")
            for glyph in header.iter("{*}char", "{*}glyph")
        }

    @cached_property
    def _notes_by_id(self) -> dict[str, Element]:
        notes = self.document.iter("{*}note")
        return {note_id: note for note in notes if (note_id := note.get(XML_ID))}

    def _skip_element(self, element: Element) -> None:
        if has_text(element):
            self.skipped_names[_DESCRIPTION_BY_SKIPPED_ELEMENT[get_local_name(element)]] = None

    def _read_choice(self, element: Element) -> None:
        alternative = select_alternative(element)
        if alternative is None:
            return
        if not self.is_correction_applied(alternative):
            alternative = next(element.iterchildren("{*}sic"), alternative)
        if is_editorial_deletion(alternative):
            self.skipped_names["deleted text"] = None
        name = get_local_name(alternative)
        if name in CORRECTION_BY_ORIGINAL or name in MENOTA_LEVELS:
            self.read_content(alternative)  # Bypass the handler's check for a better sibling.
        else:
            self.read_node(alternative)
        if not self.has_verses and next(alternative.iter("{*}lb", "{*}pb"), None) is None:
            self.record_skipped_breaks(element)  # Often only the unedited alternative has them.

    def _read_original(self, element: Element) -> None:
        if not is_superseded_original(element):
            self.read_content(element)
        elif is_editorial_deletion(element.getnext()):
            self.skipped_names["deleted text"] = None

    def _read_menota_level(self, element: Element) -> None:
        if not is_superseded_level(element):
            self.read_content(element)

    def _read_abbreviation_marker(self, element: Element) -> None:
        """Read an `am` only at Menota's facsimile level, which has no expansion to replace it."""
        if has_ancestor(element, "facs"):
            self.read_content(element)

    def _read_source_reference(self, element: Element) -> None:
        """Read the `bibl` with which an editor identifies a quotation as a note."""
        if element.get("n") or get_local_name(element.getparent()) == "cit":
            self._read_note(element)
        else:
            self.read_content(element)

    def _read_apparatus_entry(self, entry: Element) -> None:
        if entry.get("from") is not None:
            return  # An attached entry is read at the element that it points to.
        reading = self.apparatus.select_reading(entry, self.witness_id, self.applied_hands)
        if reading is not None:
            self._separate_collatex_tokens(reading.text)
            self.read_content(reading)
        self._separate_collatex_tokens(entry.tail)
        for note in entry.iterchildren("{*}note"):
            self._read_note(note)

    def _separate_collatex_tokens(self, next_text: str | None) -> None:
        """Insert the space that CollateX omits between words at the boundary of an entry."""
        if self._is_collatex_output and next_text and next_text[0].isalnum():
            self.builder.add_text(" ")

    def _read_witness_boundary(self, element: Element) -> None:
        """Stop or resume reading at the boundary of a lacuna or of a fragmentary witness."""
        cited_ids = get_referenced_ids(element, "wit")
        if self.witness_id is None or (cited_ids and self.witness_id not in cited_ids):
            return
        name = get_local_name(element)
        if name == "lacunaStart":
            self.read_text(f" {GAP} ", element, WHOLE)
        elif name == "witStart" and self.skip_until is None:
            # Discard the text read so far, which this witness does not have.
            self.builder.finish_line()
            self.lines.clear()
        self.skip_until = _NO_ID if name in ("lacunaStart", "witEnd") else None

    def _read_styled_text(self, element: Element) -> None:
        values = element.get("rend", ""), element.get("rendition", ""), element.get("style", "")
        self.read_with_marks(element, _parse_styles(" ".join(values)))

    def _read_note(self, element: Element) -> None:
        if text := self.extract_text(element):
            note_number = str(len(self.footnotes) + 1)
            self.builder.add_point_mark(NOTE, note_number)
            self.footnotes.append(f"#{note_number} {text}")

    def _read_ruby(self, element: Element) -> None:
        if element.find("{*}rb") is None:
            self.read_content(element)
        else:
            self.read_children(element)

    def _read_reference(self, element: Element) -> None:
        """Read a `ref` or `ptr`. The number or sign with which it points to a note is not text."""
        target_ids = get_referenced_ids(element, "target")
        note = self._notes_by_id.get(target_ids[0]) if target_ids else None
        if note is None or has_letter("".join(element.itertext())):  # type: ignore[arg-type]
            self.read_content(element)
        if note is not None and has_ancestor(note, "back", "standOff"):
            self._read_note(note)  # A note in the body is read at its own position.

    def _read_glyph(self, element: Element) -> None:
        if element.text or len(element):
            self.read_content(element)
        elif mapping := self._glyph_mappings.get(element.get("ref", "")):
            self.read_text(mapping, element, WHOLE)
        elif _WORD_DIVIDER.search(element.get("type") or element.get("ref", "")):
            self.builder.add_text(" ")

    def _read_entity(self, node: Element) -> None:
        """Expand an entity that the file or a standard defines. Ignore comments."""
        if not isinstance(node, etree._Entity):
            return
        if (value := self._entity_values.get(node.name)) is not None:
            # The parser has already rejected recursive and exponentially expanding entities. The
            # placeholder DTD makes it accept references to other entities in `value`.
            fragment_xml = f'<!DOCTYPE seg SYSTEM "none"><seg>{value}</seg>'
            with suppress(etree.XMLSyntaxError):
                fragment = etree.fromstring(fragment_xml, _FRAGMENT_PARSER)
                outer_entity = self.current_entity
                self.current_entity = node if outer_entity is None else outer_entity
                self.read_content(fragment)
                self.current_entity = outer_entity
                return
        elif text := resolve_standard_entity(node.name):
            self.read_text(text, node, WHOLE)
            return
        raise MouvanceError(
            f"{self.source}, line {node.sourceline}: the entity &{node.name}; cannot be resolved, "
            "because external files are not read; declare it in the DOCTYPE, as in "
            f'<!ENTITY {node.name} "…">'
        )


@cache
def _parse_styles(rendition: str) -> list[str]:
    patterns = _PATTERN_BY_STYLE.items()
    return [style for style, pattern in patterns if re.search(pattern, rendition.lower())]
