"""Reading the word corrections files that the collation page saves."""

from typing import Any, NamedTuple

from ..align.correction_anchors import AnchorIndex
from ..align.corrections import Paths, read_correction_rows
from ..errors import MouvanceError
from .cell_states import NO_WORD
from .decisions import Decisions, WordId
from .model import Collation
from .sigla import find_hand_ids

REQUIRED_COLUMNS = ("witness_a", "word_a", "decision")
CONTEXT_WORD_COUNT = 4  # A correction quotes this many words on each side of its word.

# What each decision is about. Two rows must not decide differently about one subject.
_TOPICS = {
    "join": "move",
    "apart": "move",
    "spelling": "reading",
    "variant": "reading",
    "merge": "merge",
    "split": "split",
    "lemma": "lemma",
}
_CONFLICT_MESSAGES = {
    "move": "this word is also moved, to a different row,",
    "reading": "these words are marked both as spelling and as variant, here and",
    "lemma": "a different lemma is chosen for this word",
}


class MoveTarget(NamedTuple):
    """The extra row of `word` if `is_extra_row`, and otherwise the row that the aligner gave it."""

    word: WordId
    is_extra_row: bool


class WordCorrections(NamedTuple):
    """The contents of corrections files, with the file and line of each decision on readings."""

    moves: dict[WordId, MoveTarget]
    decisions: Decisions
    reading_locations: dict[tuple[WordId, WordId], str]


class _RecordParser:
    def __init__(self, collation: Collation) -> None:
        witness_ids = collation.witness_ids
        # A manuscript's id means its last hand, whose text is that of the file without hands.
        self.witness_indices = {
            name: witness_ids.index(hand_ids[-1])
            for name, hand_ids in find_hand_ids(collation.witnesses).items()
        }
        self.witness_anchors = [
            AnchorIndex(
                witness_id,
                "word",
                {number: word.text for number, word in enumerate(words, 1)},
                CONTEXT_WORD_COUNT,
            )
            for witness_id, words in zip(witness_ids, collation.words, strict=True)
        ]

    def parse_decision(
        self, decision: str, record: dict[str, str], location: str
    ) -> tuple[Any, Any]:
        """Return the subject and the value of `record`, whose column `decision` is `decision`."""
        word = self._locate_word(record, "a", location)
        match decision:
            case "apart" if not record.get("witness_b"):
                return word, MoveTarget(word, is_extra_row=True)
            case "join" | "apart":
                return word, MoveTarget(
                    self._locate_word(record, "b", location), decision == "apart"
                )
            case "spelling" | "variant" if record.get("word_b") or record.get("text_b"):
                return (word, self._locate_word(record, "b", location)), decision == "spelling"
            case "spelling" | "variant":
                empty_cell = self._get_witness(record, "b", location), NO_WORD
                return (word, empty_cell), decision == "spelling"
            case "merge":
                return (word, self._locate_word(record, "b", location)), True
            case "lemma" if record.get("witness_b"):
                return word, self._get_witness(record, "b", location)
            case _:
                return word, word[0]

    def _get_witness(self, record: dict[str, str], side: str, location: str) -> int:
        if not record.get(f"witness_{side}"):
            raise MouvanceError(f"{location}: witness_{side} is empty; expected a witness id")
        return self.witness_indices[record[f"witness_{side}"]]

    def _locate_word(self, record: dict[str, str], side: str, location: str) -> WordId:
        witness = self._get_witness(record, side, location)
        return witness, self.witness_anchors[witness].locate(record, side, location) - 1


def read_word_corrections(paths: Paths, collation: Collation, encoding: str) -> WordCorrections:
    """Read the files at `paths`, and locate their words in `collation`."""
    parser = _RecordParser(collation)
    values: dict[str, dict[Any, Any]] = {topic: {} for topic in _TOPICS.values()}
    locations: dict[str, dict[Any, str]] = {topic: {} for topic in _TOPICS.values()}
    records = read_correction_rows(paths, REQUIRED_COLUMNS, parser.witness_indices, encoding)
    for location, record in records:
        decision = record["decision"].strip().lower()
        if decision not in _TOPICS:
            raise MouvanceError(
                f"{location}: decision must be one of {', '.join(_TOPICS)}, "
                f"got {record['decision']!r}"
            )
        topic = _TOPICS[decision]
        subject, value = parser.parse_decision(decision, record, location)
        first_location = locations[topic].setdefault(subject, location)
        if values[topic].setdefault(subject, value) != value:
            raise MouvanceError(f"{location}: {_CONFLICT_MESSAGES[topic]} in {first_location}")
    decisions = Decisions(
        values["reading"], frozenset(values["merge"]), frozenset(values["split"]), values["lemma"]
    )
    return WordCorrections(values["move"], decisions, locations["reading"])
