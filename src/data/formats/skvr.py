"""Reading SKVR's XML, which the Kalevala editions and the Estonian collections (ERAB) also use."""

import html
import re
from collections.abc import Sequence
from functools import partial
from itertools import compress, count, repeat
from threading import Lock
from unicodedata import normalize

from lxml import etree

from ...errors import MouvanceError
from ..documents import NOTE, PAGE, REFRAIN, Line, Mark, Poem
from .line_builder import LineBuilder
from .skvr_footnotes import split_footnotes
from .skvr_numbers import extract_line_numbers
from .styled_text import StyledText, add_footnote

_STYLE_BY_TAG = {
    "I": "italic",
    "H": "spaced",
    "U": "underline",
    "KA": "tied",
    "FR": "fraktur",
    "SUP": "superscript",
    "SUB": "subscript",
    "SMALLCAPS": "smallcaps",
}
_WORD_INTERNAL_TAGS = ("KA", "SUP", "SUB")
# Any other tag in a line, except a style and `_LINE_NUMBER_TAG`, is a refrain.
_MARK_KIND_BY_TAG = {"REFNR": NOTE, "MRKSNR": NOTE, "PAG": PAGE}
_LINE_NUMBER_TAG = "VNSUP"
_METADATA_KEY_BY_ATTRIBUTE = {"p": "place_id", "k": "collector_id", "y": "year"}
_UNKNOWN_YEAR = "9999"
_NOTE_REFERENCE = re.compile(r"#((?:\[\w\])?\d*†?)")
_ESCAPED_TAG = re.compile(r"&lt;(/?[A-Z]+)&gt;")
_NON_ELEMENT_TAGS = etree.Entity, etree.Comment, etree.PI

# Lets one reader thread convert its tree while the other parses XML without the GIL. Without the
# lock, both threads would convert at the same time, and then both would parse at the same time.
_CONVERSION_LOCK = Lock()

# These run entirely in C, unlike a Python function or the constructor that NamedTuple generates.
_to_nfc = partial(normalize, "NFC")
_create_line = partial(tuple.__new__, Line)


def is_skvr(root: etree._Element) -> bool:
    return root.tag in ("KOKONAISUUS", "ITEM") or root.find("ITEM/TEXT") is not None


def read_skvr_poems(root: etree._Element, source: str) -> list[Poem]:
    """Return the poems of a parsed file.

    The metadata keys are the tags of META's children, and place_id, collector_id and year.
    """
    with _CONVERSION_LOCK:
        if non_elements := list(root.iter(*_NON_ELEMENT_TAGS)):
            _resolve_entities([node for node in non_elements if node.tag is etree.Entity], source)
            etree.strip_tags(root, *_NON_ELEMENT_TAGS)
        return [_read_poem(item, source) for item in root.iter("ITEM")]


def parse_inline_markup(lines: Sequence[Line]) -> list[Line]:
    """Parse the SKVR markup that a table or an index has left in the text of a poem's `lines`."""
    parsed_lines = []
    for line in lines:
        try:
            if "<" in line.text:
                markup = _ESCAPED_TAG.sub(r"<\1>", html.escape(line.text, quote=False))
                element = etree.fromstring(f"<V>{markup}</V>")
            else:
                element = etree.Element("V")
                element.text = line.text
            parsed_lines.append(_read_line(line.pos, element)._replace(kind=line.kind))
        except etree.XMLSyntaxError, ValueError:  # The angle brackets are the editor's, not tags.
            parsed_lines.append(line)
    return extract_line_numbers(parsed_lines)


def _resolve_entities(entities: list[etree._Element], source: str) -> None:
    """Prepend each HTML entity's character to its tail, so that the node can be stripped."""
    for entity in entities:
        character = html.unescape(entity.text or "")
        if character == entity.text:
            raise MouvanceError(f"{source}, line {entity.sourceline}: unknown entity {character}")
        entity.tail = character + (entity.tail or "")


def _read_poem(item: etree._Element, source: str) -> Poem:
    poem = Poem(item.get("nro", "").strip(), [], source)
    if not poem.id:
        raise MouvanceError(
            f"{source}, line {item.sourceline}: an ITEM has no `nro` attribute with the poem's id"
        )
    for attribute, value in item.items():
        if attribute != "nro" and value and (attribute, value) != ("y", _UNKNOWN_YEAR):
            key = _METADATA_KEY_BY_ATTRIBUTE.get(str(attribute), str(attribute))
            poem.metadata[key] = str(value)
    for section in item:
        if section.tag == "TEXT":
            poem.lines += extract_line_numbers(_read_lines(list(section), len(poem.lines) + 1))
        elif section.tag == "META":
            _add_metadata(poem.metadata, section)
        elif section.tag == "REFS":
            marks: list[Mark] = []
            text = _extract_text(section, marks)
            for footnote in split_footnotes(StyledText(text, tuple(marks)), poem.lines):
                add_footnote(poem, footnote)
    return poem


def _add_metadata(metadata: dict[str, str], meta_element: etree._Element) -> None:
    for field in meta_element:
        tag = field.tag
        value = _extract_text(field) if len(field) else field.text or ""
        if tag == "ID" and "#" in value:  # ID is used as a citation, so remove note references.
            value = _NOTE_REFERENCE.sub("", value).replace("[[]]", "").replace("[]", "")
        if value := _normalize_text(value):
            metadata[tag] = f"{metadata[tag]}; {value}" if tag in metadata else value


def _read_lines(elements: list[etree._Element], first_pos: int) -> list[Line]:
    """Return one line per element, with positions from `first_pos`.

    About 90% of lines have no markup. All lines are therefore first built as plain text, without a
    Python call per line, and only the remainder are then rebuilt by `_read_line`.
    """
    texts = [element.text or "" for element in elements]
    kinds = [element.tag for element in elements]
    nfc_texts = map(_to_nfc, map(str.strip, texts))
    lines = list(map(_create_line, zip(count(first_pos), nfc_texts, kinds, repeat(""), repeat(()))))
    markup_indices = set(compress(count(), map(len, elements)))  # Elements that have children.
    joined_text = "".join(texts)
    if "#" in joined_text or "\n" in joined_text or "  " in joined_text:
        markup_indices.update(
            [i for i, text in enumerate(texts) if "#" in text or "\n" in text or "  " in text]
        )
    for index in markup_indices:
        lines[index] = _read_line(first_pos + index, elements[index])
    return lines


def _read_line(pos: int, element: etree._Element) -> Line:
    text = element.text or ""
    if not len(element) and "#" not in text:
        return Line(pos, _normalize_text(text), element.tag)
    builder = LineBuilder()
    label = _add_content(builder, element)
    text, marks = builder.finish_line()
    return Line(pos, text, element.tag, label, marks)


def _add_content(builder: LineBuilder, element: etree._Element) -> str:
    """Add the content of `element` to `builder`, and return its tagged line number or ""."""
    label = ""
    text = element.text or ""
    _add_text(builder, text.strip("\n") if element.tag in _WORD_INTERNAL_TAGS else text)
    for child in element:
        if child.tag in _STYLE_BY_TAG:
            builder.open_mark(_STYLE_BY_TAG[child.tag])
            label = _add_content(builder, child) or label
            builder.close_mark()
        elif child.tag == _LINE_NUMBER_TAG:
            label = _normalize_text(_extract_text(child))
        else:
            value = _normalize_text(_extract_text(child)).lstrip("#")
            builder.add_point_mark(_MARK_KIND_BY_TAG.get(child.tag, REFRAIN), value)
        _add_text(builder, child.tail or "")
    return label


def _add_text(builder: LineBuilder, text: str) -> None:
    """Add `text` to `builder`, converting note references such as "#1" to marks."""
    if "#" not in text:
        builder.add_text(text)
        return
    leading_text, *numbers_and_texts = _NOTE_REFERENCE.split(text)
    builder.add_text(leading_text)
    note_numbers, following_texts = numbers_and_texts[::2], numbers_and_texts[1::2]
    for note_number, following_text in zip(note_numbers, following_texts, strict=True):
        builder.add_point_mark(NOTE, note_number)
        builder.add_text(following_text)


def _extract_text(element: etree._Element, marks: list[Mark] | None = None, offset: int = 0) -> str:
    """Return all text in `element`, with newlines around each child that is a separate field.

    A style tag adds no separator, because it may start or end inside a word. Its span is
    appended to `marks`, for a text that starts at `offset`.
    """
    text = element.text or ""
    for child in element:
        style = _STYLE_BY_TAG.get(child.tag)
        separator = "" if style else "\n"
        start = offset + len(text) + len(separator)
        child_text = _extract_text(child, marks, start)
        if style and child_text and marks is not None:
            marks.append(Mark(start, start + len(child_text), style))
        text += f"{separator}{child_text}{separator}{child.tail or ''}"
    return text


def _normalize_text(text: str) -> str:
    return normalize("NFC", " ".join(text.split()))
