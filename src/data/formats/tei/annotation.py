"""Writing annotations into a TEI document without changing anything else in it.

`TracingReader` records where in the tree each fragment of the reading text is. Each word is then
wrapped in a `w`, together with any elements that lie entirely inside it. If a word crosses an
element's boundary, or contains an element that is not allowed in a `w`, each of its fragments is
wrapped in a separate `w` with a `part` attribute.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Container, Iterator, Mapping
from operator import attrgetter
from typing import TextIO

from lxml import etree

from ...documents import Line
from .names import Element, get_local_name
from .tracing import Fragment, Token, TracingReader
from .walker import TAIL, TEXT, WHOLE

# These two sets follow the content models of TEI P5.
_INVALID_WORD_PARENTS = frozenset(
    ("choice", "subst", "app", "rdgGrp", "ex", "am", "g", "c", "m", "pc")
)
_VALID_WORD_CHILDREN = frozenset(
    """g seg m c pc hi q caesura rhyme abbr am choice ex expan subst add corr damage del handShift
    mod orig redo reg restore retrace secl sic supplied surplus unclear undo anchor cb fw gb lb
    milestone pb gap note figure metamark space addSpan damageSpan delSpan app witDetail index
    certainty precision respons""".split()  # noqa: SIM905
) | {""}
_get_fragment_end = attrgetter("end")

type TextSlot = tuple[Element, str]  # A node, and TEXT or TAIL.
type TextPosition = tuple[TextSlot, int]  # A slot, and a character offset in it.


class Annotator:
    """Collects the annotations of tokens, and inserts the new `w` elements when writing."""

    def __init__(self) -> None:
        # The end and attributes of each new `w`, in reading order. The key is its start, because
        # the witnesses of an apparatus share most of their words.
        self._pending_words: dict[TextPosition, tuple[TextPosition, Mapping[str, str]]] = {}
        # The original text of each modified slot, and the length of the prefix that remains in it.
        self._slot_texts: dict[TextSlot, tuple[str, int]] = {}

    def annotate_token(
        self,
        reader: TracingReader,
        line: Line,
        token: Token,
        attributes: Mapping[str, str],
        overwritten_names: Container[str],
    ) -> bool:
        """Set `attributes` on the `w` of `token`, or schedule a new `w` if it has none.

        An existing attribute is replaced only if it is in `overwritten_names`. Return False if no
        `w` can be inserted there, for example inside an entity that expands to several words.
        """
        if token.elements:
            for element in token.elements:
                _update_attributes(element, attributes, overwritten_names)
            return True
        fragments = reader.fragments
        line_range = reader.fragment_ranges[line.pos - 1]
        start, end = token.start, token.start + len(token.text)
        first_index = bisect_right(
            fragments, start, line_range.start, line_range.stop, key=_get_fragment_end
        )
        last_index = bisect_left(
            fragments, end, first_index, line_range.stop, key=_get_fragment_end
        )
        if word_bounds := _find_word_bounds(fragments, first_index, last_index, start, end):
            self._pending_words.setdefault(word_bounds[0], (word_bounds[1], attributes))
            return True
        part_bounds = [
            _find_word_bounds(fragments, index, index, start, end)
            for index in range(first_index, last_index + 1)
        ]
        if not all(part_bounds):
            return False
        part_values = "I" + "M" * (len(part_bounds) - 2) + "F"  # Initial, medial and final.
        for part_value, bounds in zip(part_values, filter(None, part_bounds), strict=True):
            self._pending_words.setdefault(
                bounds[0], (bounds[1], {**attributes, "part": part_value})
            )
        return True

    def write_document(self, root: Element, file: TextIO) -> None:
        """Insert the scheduled `w` elements, and write the document of `root` to `file`."""
        # Insert in reverse order, so that the offsets of the remaining words stay valid.
        for start, (end, attributes) in reversed(self._pending_words.items()):
            self._insert_word(start, end, attributes)
        for (node, node_part), (text, remaining_length) in self._slot_texts.items():
            setattr(node, node_part, text[:remaining_length] or None)
        # lxml cannot add the declaration when it serializes to a string.
        file.write('<?xml version="1.0" encoding="UTF-8"?>\n')
        file.write(etree.tostring(root.getroottree(), encoding="unicode") + "\n")

    def _insert_word(
        self, start: TextPosition, end: TextPosition, attributes: Mapping[str, str]
    ) -> None:
        (start_slot, start_offset), (end_slot, end_offset) = start, end
        node, node_part = start_slot
        enclosed_nodes = list(_iterate_nodes_between(start_slot, end_slot))
        parent = _get_container(node, node_part)
        namespace_prefix = parent.tag[: parent.tag.rfind("}") + 1]
        word_element = parent.makeelement(f"{namespace_prefix}w", attributes)  # type: ignore[arg-type]
        tail = self._pop_suffix(end_slot, end_offset)
        word_element.text = self._pop_suffix(start_slot, start_offset)
        if node_part == TEXT:
            node.insert(0, word_element)
        else:
            node.addnext(word_element)
        if enclosed_nodes:
            word_element.extend(enclosed_nodes)
        word_element.tail = tail

    def _pop_suffix(self, slot: TextSlot, offset: int) -> str | None:
        """Remove and return the text of `slot` from `offset` on.

        The remaining text is written back only once, at the end, so that a long paragraph is not
        copied for each of its words.
        """
        if slot not in self._slot_texts:
            text = getattr(*slot) or ""
            self._slot_texts[slot] = text, len(text)
            setattr(*slot, None)
        text, remaining_length = self._slot_texts[slot]
        self._slot_texts[slot] = text, offset
        return text[offset:remaining_length] or None


def _update_attributes(
    element: Element, attributes: Mapping[str, str], overwritten_names: Container[str]
) -> None:
    # The model's confidence, `cert`, must not be attached to a lemma that it did not predict.
    has_retained_lemma = element.get("lemma") and "lemma" not in overwritten_names
    for name, value in attributes.items():
        is_protected = element.get(name) or (has_retained_lemma and name == "cert")
        if name in overwritten_names or not is_protected:
            element.set(name, value)


def _find_word_bounds(
    fragments: list[Fragment], first_index: int, last_index: int, start: int, end: int
) -> tuple[TextPosition, TextPosition] | None:
    """Return the two positions, in one parent element, between which a `w` can be inserted.

    The `w` must contain exactly the characters from `start` to `end` of the line that lie in the
    fragments from `first_index` to `last_index`, inclusive. Return None if that is impossible.
    """
    first_fragment, last_fragment = fragments[first_index], fragments[last_index]
    start, end = max(start, first_fragment.start), min(end, last_fragment.end)
    start_position = _to_text_position(first_fragment, start)
    end_position = _to_text_position(last_fragment, end)
    parent = _get_container(first_fragment.node, first_fragment.node_part)
    if (
        first_index == last_index
        and first_fragment.node_part != WHOLE
        and get_local_name(parent) not in _INVALID_WORD_PARENTS
    ):
        return start_position, end_position

    # Ascend to the closest element that contains both fragments and may contain a `w`.
    last_containers = _list_containers(last_fragment)
    while get_local_name(parent) in _INVALID_WORD_PARENTS or parent not in last_containers:
        parent = _get_container(parent, TAIL)
    # If the word starts or ends inside a child of `parent`, the `w` must enclose that whole child.
    # The child must then have no other text before the word's start or after its end.
    if (child := _find_containing_child(parent, first_fragment)) is not None:
        if start > first_fragment.start or (
            first_index > 0 and _find_containing_child(parent, fragments[first_index - 1]) is child
        ):
            return None
        previous_node = child.getprevious()
        slot = (parent, TEXT) if previous_node is None else (previous_node, TAIL)
        start_position = slot, len(getattr(*slot) or "")
    if (child := _find_containing_child(parent, last_fragment)) is not None:
        if end < last_fragment.end or (
            last_index + 1 < len(fragments)
            and _find_containing_child(parent, fragments[last_index + 1]) is child
        ):
            return None
        end_position = (child, TAIL), 0
    enclosed_nodes = _iterate_nodes_between(start_position[0], end_position[0])
    if all(get_local_name(node) in _VALID_WORD_CHILDREN for node in enclosed_nodes):
        return start_position, end_position
    return None


def _to_text_position(fragment: Fragment, line_offset: int) -> TextPosition:
    return (fragment.node, fragment.node_part), fragment.node_offset + line_offset - fragment.start


def _get_container(node: Element, node_part: str) -> Element:
    """Return the element whose content directly includes `node_part` of `node`."""
    container = node if node_part == TEXT else node.getparent()
    assert container is not None
    return container


def _list_containers(fragment: Fragment) -> list[Element]:
    """Return the elements that contain `fragment`, from the innermost to the root."""
    container = _get_container(fragment.node, fragment.node_part)
    return [container, *container.iterancestors()]


def _find_containing_child(parent: Element, fragment: Fragment) -> Element | None:
    """Return the child of `parent` that contains `fragment`.

    Return None if the fragment is text directly in `parent`, or is outside `parent`.
    """
    nodes = _list_containers(fragment)
    if fragment.node_part == WHOLE:
        nodes.insert(0, fragment.node)
    return next((node for node in nodes if node.getparent() is parent), None)


def _iterate_nodes_between(start_slot: TextSlot, end_slot: TextSlot) -> Iterator[Element]:
    """Yield the sibling nodes between two text slots of the same parent."""
    if start_slot == end_slot:
        return
    (start_node, start_part), (end_node, _) = start_slot, end_slot
    for node in start_node if start_part == TEXT else start_node.itersiblings():
        yield node
        if node is end_node:
            return
