"""The witnesses of a TEI critical apparatus, and the reading that each has in an `app` entry."""

import re
from collections.abc import Iterator
from functools import cached_property

from lxml.builder import E

from ...documents import GAP
from .hands import SCRIBE, AppliedHands, Hands, is_applied, sort_hands
from .names import XML_ID, Element, get_local_name, get_referenced_ids, has_text

_LACUNA_READING = E.rdg(f" {GAP} ")  # The reading of a witness whose text is unknown.
_LACUNA_TYPES = ("lac", "lacuna", "lacunose", "illegible", "ambiguous")
_OMISSION_TYPES = ("om", "omission")
_MARGINAL_TYPES = ("alt", "comm")  # A manuscript's alternative readings, and its commentary.
# A declared witness with a suffix for its text before or after correction: 01*, 01C2, Apc.
_SIGLUM_WITH_HAND = re.compile(r"(.+?)(?:(\*|-?ac)|-?(?:pc|corr|[cC])(\d?))")

type _Candidate = tuple[Element, str | None]  # A reading, and the hand that corrected to it.


class Apparatus:
    """An index of a document's critical apparatus.

    Attributes:
        hands: The hands of the document.
        witness_ids: The witnesses whose text the apparatus gives, or [] if it cites no witness.
        uncited_ids: The declared witnesses whose text it does not give.
        entries_by_start_id: The `app` entries that point to their text with a `from` attribute,
            keyed by the id at which that text starts.
    """

    def __init__(self, document: Element) -> None:
        self.hands = Hands(document)
        # In mouvance's own export, a witness already has a gap wherever its source has one.
        statement = document.findtext("{*}teiHeader//{*}publicationStmt/{*}p", "")
        self._has_gaps_in_text = statement.startswith("Collated by mouvance")
        self._readings_by_entry = {
            entry: _list_readings(entry) for entry in document.iter("{*}app")
        }
        self._siglum_by_witness: dict[str, str] = {}
        # For each witness, the ids by which a reading can cite it, such as that of its group. The
        # value is the corrector that the id implies, if any.
        self._aliases_by_witness: dict[str, dict[str, str | None]] = {}
        for witness in document.iter("{*}witness"):
            witness_id = witness.get(XML_ID) or witness.get("n")
            if witness_id and witness.find(".//{*}witness") is None:
                self._siglum_by_witness[witness_id] = witness.get("n") or witness_id
                group_ids = filter(None, (group.get(XML_ID) for group in witness.iterancestors()))
                self._aliases_by_witness[witness_id] = dict.fromkeys((witness_id, *group_ids))
        cited_ids = dict.fromkeys(
            cited_id
            for reading in document.iter("{*}lem", "{*}rdg", "{*}rdgGrp", "{*}witDetail")
            for cited_id in get_referenced_ids(reading, "wit")
        )
        declared_ids = set().union(*self._aliases_by_witness.values())
        for cited_id in cited_ids:
            if cited_id not in declared_ids:
                self._add_undeclared_id(cited_id)
        self.witness_ids: list[str] = []
        self.uncited_ids: list[str] = []
        for witness_id, aliases in self._aliases_by_witness.items() if cited_ids else ():
            is_known = not cited_ids.keys().isdisjoint(aliases) or self._is_negative
            (self.witness_ids if is_known else self.uncited_ids).append(witness_id)
        self.entries_by_start_id: dict[str, list[Element]] = {}
        for entry in self._readings_by_entry:
            for start_id in get_referenced_ids(entry, "from"):
                self.entries_by_start_id.setdefault(start_id, []).append(entry)

    def get_siglum(self, witness_id: str) -> str:
        """Return the witness's `n`, or else its id. Not every siglum is a valid xml:id."""
        return self._siglum_by_witness.get(witness_id, witness_id)

    def select_reading(
        self, entry: Element, witness_id: str | None, applied_hands: AppliedHands = None
    ) -> Element | None:
        """Return the `lem` or `rdg` of a witness in `entry`, or None if the witness omits it.

        If `witness_id` is None, return the editor's lemma, or else the first witness's reading.
        """
        # An entry in the value of an entity is not part of the document's tree.
        readings = self._readings_by_entry.get(entry) or _list_readings(entry)
        lemma = next((reading for reading, _ in readings if get_local_name(reading) == "lem"), None)
        if witness_id is None and lemma is not None and applied_hands is None:
            return lemma
        candidates = self._list_candidates(readings, witness_id)
        selected_reading = _select_state(candidates, applied_hands)
        if selected_reading is None and witness_id is not None:
            selected_reading = self._select_default_reading(readings, lemma)
        if selected_reading is None or selected_reading.get("type") in _OMISSION_TYPES:
            return None
        is_gap = _is_lacuna(selected_reading) and not self._has_gaps_in_text
        return _LACUNA_READING if is_gap else selected_reading

    def find_correctors(self, witness_id: str | None) -> set[str]:
        """Return the hands of the readings of `witness_id` that are corrections."""
        return {
            hand
            for readings in (
                self._readings_by_entry.values() if self._has_corrected_readings else ()
            )
            for _, hand in self._list_candidates(readings, witness_id)
            if hand is not None
        }

    def _add_undeclared_id(self, cited_id: str) -> None:
        match = _SIGLUM_WITH_HAND.fullmatch(cited_id)
        if match and match[1] in self._siglum_by_witness:
            hand = f"corrector{match[3]}" if match[3] else SCRIBE
            self._aliases_by_witness[match[1]][cited_id] = None if match[2] else hand
        else:
            self._aliases_by_witness[cited_id] = {cited_id: None}

    def _list_candidates(
        self, readings: list[tuple[Element, list[str]]], witness_id: str | None
    ) -> list[_Candidate]:
        """Return those of `readings` that `witness_id` has at any stage of its correction."""
        identify_corrector = self.hands.identify_reading_corrector
        if witness_id is not None:
            aliases = self._aliases_by_witness[witness_id]
            return [
                (reading, identify_corrector(reading) if aliases[alias] is None else aliases[alias])
                for reading, cited_ids in readings
                for alias in cited_ids
                if alias in aliases
            ]
        if not any(cited_ids for _, cited_ids in readings):
            readings = sorted(readings, key=lambda pair: get_local_name(pair[0]) != "lem")
            return [(reading, identify_corrector(reading)) for reading, _ in readings]
        if lemmas := [reading for reading, _ in readings if get_local_name(reading) == "lem"]:
            return [(lemmas[0], None)]
        for first_id in self.witness_ids:
            candidates = self._list_candidates(readings, first_id)
            if not any(_is_lacuna(reading) for reading, _ in candidates):
                default_readings = _iterate_default_readings(readings)
                return candidates or [(reading, None) for reading in default_readings]
        return []

    def _select_default_reading(
        self, readings: list[tuple[Element, list[str]]], lemma: Element | None
    ) -> Element | None:
        """Return the reading of a witness that none of `readings` cites."""
        default_readings = list(_iterate_default_readings(readings))
        if lemma in default_readings:
            return lemma
        if lemma is None and default_readings:
            return default_readings[0]
        # An apparatus that records omissions says nothing about a witness that it does not cite.
        is_complete = sum(has_text(reading) for reading, _ in readings) > 1
        return _LACUNA_READING if is_complete and self._records_omissions else None

    @cached_property
    def _is_negative(self) -> bool:
        """Whether every entry cites only the witnesses that differ from a default reading."""
        return all(
            next(_iterate_default_readings(readings), None) is not None
            for entry, readings in self._readings_by_entry.items()
            if entry.get("from") is None and any(has_text(reading) for reading, _ in readings)
        )

    @cached_property
    def _records_omissions(self) -> bool:
        return any(
            reading.get("type") in _OMISSION_TYPES or not (len(reading) or has_text(reading))
            for readings in self._readings_by_entry.values()
            for reading, cited_ids in readings
            if cited_ids and not _is_lacuna(reading)
        )

    @cached_property
    def _has_corrected_readings(self) -> bool:
        aliases = self._aliases_by_witness.values()
        return any(hand is not None for ids in aliases for hand in ids.values()) or any(
            self.hands.identify_reading_corrector(reading) is not None
            for readings in self._readings_by_entry.values()
            for reading, _ in readings
        )


def _list_readings(group: Element) -> list[tuple[Element, list[str]]]:
    """Return each reading or lacuna in an `app` or `rdgGrp`, with the witness ids that it cites."""
    readings = []
    for child in group:
        name = get_local_name(child)
        if name == "rdgGrp":
            readings += _list_readings(child)
        elif name in ("lem", "rdg") or (name == "witDetail" and _is_lacuna(child)):
            cited_ids = get_referenced_ids(child, "wit") or get_referenced_ids(group, "wit")
            readings.append((child, cited_ids))
    return readings


def _iterate_default_readings(readings: list[tuple[Element, list[str]]]) -> Iterator[Element]:
    """Yield the readings that cite no witness, except those that are an editor's conjectures."""
    for reading, cited_ids in readings:
        is_conjecture = reading.get("resp") or reading.get("source")
        if not cited_ids and (get_local_name(reading) == "lem" or not is_conjecture):
            yield reading


def _is_lacuna(reading: Element) -> bool:
    """Return whether `reading` only states that the text of its witnesses is unknown."""
    reading_type = reading.get("type")
    if reading_type not in _LACUNA_TYPES:
        return False
    if reading_type == "lac" or get_local_name(reading) == "witDetail":
        return True
    return reading_type != "ambiguous" and not (len(reading) or has_text(reading))


def _select_state(candidates: list[_Candidate], applied_hands: AppliedHands) -> Element | None:
    """Return the last of a witness's readings that `applied_hands` produce."""
    if len(candidates) == 1 and candidates[0][1] is None:
        return candidates[0][0]
    if len(candidates) > 1:
        candidates = [pair for pair in candidates if pair[0].get("type") not in _MARGINAL_TYPES]
    corrections = {
        hand: reading
        for reading, hand in candidates
        if hand is not None and is_applied(hand, applied_hands)
    }
    if corrections:
        return corrections[sort_hands(corrections)[-1]]
    originals = [reading for reading, hand in candidates if hand is None]
    # If every reading names only its hand, the first hand is the scribe.
    originals += (reading for reading, _ in candidates[:-1] if reading.get("type") is None)
    return originals[0] if originals else None
