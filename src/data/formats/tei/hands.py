"""Attributing the corrections in a TEI transcription to the hands that made them."""

import re
from collections.abc import Collection, Iterable
from functools import cached_property

from .names import (
    XML_ID,
    Element,
    get_adjacent_next,
    get_adjacent_previous,
    get_local_name,
    get_referenced_ids,
    to_tags,
)

SCRIBE = ""  # The hand of the scribe's own corrections, and of those that name no hand.
CORRECTION_ELEMENTS = ("add", "del", "addSpan", "delSpan", "restore", "corr", "handShift")

_FIRST_HAND_ID = re.compile(r"\*|first.?hand\*?|(?:m|h|hand|manus)[_.-]?1|scribe", re.IGNORECASE)
_SCRIBE_DESCRIPTION = re.compile(
    r"(?:the )?(?:(?:main |original )?scribe|(?:main|first) hand|schreiber|copist[ae]|scriba)\.?",
    re.IGNORECASE,
)
_CORRECTOR = re.compile(r"\b[ck]orr(?:e[ck]t(?:o|eu)r|ettore)", re.IGNORECASE)
_CORRECTED_READING_TYPES = ("corr", "correction", "corrected", "pc")
_ORIGINAL_READING_TYPES = ("orig", "original", "ac")
_NUMBER = re.compile(r"(\d{1,9})")

type AppliedHands = Collection[str] | None  # The hands whose corrections are read; None for all.


class Hands:
    """The hands of one document."""

    def __init__(self, document: Element) -> None:
        self._document = document

    def identify_corrector(self, element: Element) -> str | None:
        """Return the hand of one of `CORRECTION_ELEMENTS`, or None if it is no scribal change."""
        name = get_local_name(element)
        if name == "handShift":
            return self._identify_shifted_corrector(element)
        if hand_id := _find_hand_id(element, name):
            return self._normalize_id(hand_id)
        return None if name == "corr" or self._is_printed_edition else SCRIBE

    def identify_reading_corrector(self, reading: Element) -> str | None:
        """Return the hand that corrected the text to a `lem` or `rdg`, or None if none did."""
        reading_type = reading.get("type")
        if reading_type in _ORIGINAL_READING_TYPES:
            return None
        hand = self._normalize_id(_get_first_id(reading, "hand"))
        is_later = reading_type in _CORRECTED_READING_TYPES or reading.get("varSeq", "1") > "1"
        return hand if hand or is_later else None

    def find_correctors(self) -> set[str]:
        """Return the hands of all corrections, other than those in `app` entries."""
        hands = map(self.identify_corrector, self._document.iter(*to_tags(*CORRECTION_ELEMENTS)))
        return {hand for hand in hands if hand is not None}

    def find_named_correctors(self) -> set[str]:
        """Return the correctors other than the scribe, without attributing each correction."""
        elements = self._document.iter(*to_tags("subst", "mod", *CORRECTION_ELEMENTS))
        pointers = {element.get("hand", "") for element in elements}
        hands = {self._normalize_id(pointer.rpartition("#")[2]) for pointer in pointers}
        shifts = self._document.iter("{*}handShift")
        return (hands | {self.identify_corrector(shift) or SCRIBE for shift in shifts}) - {SCRIBE}

    def _identify_shifted_corrector(self, shift: Element) -> str | None:
        """Return the new hand if it writes a correction, and None if it continues the copying."""
        hand_id = _get_first_id(shift, "new")
        note = self._notes_by_id.get(hand_id)
        description = "" if note is None else f"{note.get('scribe', '')} {_get_description(note)}"
        is_replacement = get_local_name(get_adjacent_previous(shift)) == "del"
        if find_next_hand_shift(shift) is None:
            return None
        if is_replacement or _CORRECTOR.search(f"{hand_id} {description}"):
            return self._normalize_id(hand_id)
        return None

    def _normalize_id(self, hand_id: str) -> str:
        if _FIRST_HAND_ID.fullmatch(hand_id):
            return SCRIBE
        return self._canonical_ids.get(hand_id, hand_id)

    @cached_property
    def _notes_by_id(self) -> dict[str, Element]:
        notes = self._document.iterfind("{*}teiHeader//{*}handNote")
        return {hand_id: note for note in notes if (hand_id := note.get(XML_ID))}

    @cached_property
    def _canonical_ids(self) -> dict[str, str]:
        """Map the main scribe to `SCRIBE`, and an uncertain attribution to the hand it means."""
        canonical_ids = {}
        for hand_id, note in self._notes_by_id.items():
            is_main_hand = note.get("scope") in ("sole", "major")
            if is_main_hand or _SCRIBE_DESCRIPTION.fullmatch(_get_description(note)):
                canonical_ids[hand_id] = SCRIBE
            elif note.get("cert") in ("low", "unknown") and hand_id[:-1] in self._notes_by_id:
                canonical_ids[hand_id] = hand_id[:-1]
        return canonical_ids

    @cached_property
    def _is_printed_edition(self) -> bool:
        """Whether `add` and `del` are an editor's supplements and deletions, as in Perseus."""
        source = "{*}teiHeader//{*}sourceDesc//{*}"
        return (
            self._document.find(f"{source}biblStruct") is not None
            and self._document.find(f"{source}msDesc") is None
        )


def is_applied(hand: str | None, applied_hands: AppliedHands) -> bool:
    """Return whether a change by `hand` is read. An editor's change, with hand None, always is."""
    return hand is None or applied_hands is None or hand in applied_hands


def sort_hands(hands: Iterable[str]) -> list[str]:
    """Return `hands` in their presumed order: the scribe, and then by id, with m2 before m10."""
    return sorted(hands, key=lambda hand: _NUMBER.sub(lambda match: match[0].zfill(9), hand))


def build_siglum_suffixes(hands: list[str]) -> list[str]:
    """Return the suffix of the siglum for the text as corrected by each of `hands`."""
    if len(hands) == 1:
        return ["c"]
    numbers = ["".join(_NUMBER.findall(hand)) for hand in hands]
    return [
        f"c{number}" if hand == SCRIBE or (number and numbers.count(number) == 1) else f"c-{hand}"
        for hand, number in zip(hands, numbers, strict=True)
    ]


def find_next_hand_shift(shift: Element) -> Element | None:
    return next(shift.itersiblings("{*}handShift"), None)


def _find_hand_id(element: Element, name: str) -> str:
    """Return the hand that a correction names, or that the rest of its substitution names."""
    if hand_id := _get_first_id(element, "hand"):
        return hand_id
    parent = element.getparent()
    is_in_substitution = parent is not None and get_local_name(parent) in ("subst", "mod")
    if parent is not None and is_in_substitution and (hand_id := _get_first_id(parent, "hand")):
        return hand_id
    if name not in ("add", "del"):
        return ""
    related_elements = [element]
    for sibling in (get_adjacent_next(element), get_adjacent_previous(element)):
        sibling_name = get_local_name(sibling)
        if sibling is not None and sibling_name in {"add", "del", "handShift"} - {name}:
            related_elements.insert(len(related_elements) if name == "del" else 1, sibling)
    for related_element in related_elements:
        shift = next(related_element.iter("{*}handShift"), related_element)
        if hand_id := _get_first_id(related_element, "hand") or _get_first_id(shift, "new"):
            return hand_id
    return ""


def _get_first_id(element: Element, attribute: str) -> str:
    return next(iter(get_referenced_ids(element, attribute)), "")


def _get_description(note: Element) -> str:
    return " ".join("".join(note.itertext()).split())  # type: ignore[arg-type]
