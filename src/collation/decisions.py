"""An editor's decisions about readings, variation units and lemmas, and their effect on readings.

Decisions name words rather than rows, so they hold in any arrangement of a collation's rows.
web/collation/readings.js is a port of `apply_reading_decisions`.
"""

import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import count

from ..kernels.arrays import Indices
from .cell_states import NO_WORD
from .rows import IndexTable
from .words import Word

type WordId = tuple[int, int]  # The index of a witness, and the index of a word in it.
# Whether two cells of a row differ only in spelling. The second's word index is NO_WORD if it is
# empty.
type ReadingDecisions = Mapping[tuple[WordId, WordId], bool]

LETTER_CACHE_SIZE = 2**16


@dataclass(frozen=True)
class Decisions:
    """The decisions of corrections files, other than moves.

    Attributes:
        readings: For two cells of a row, whether they differ only in spelling.
        merges: Pairs of words whose rows, and all rows between, are one variation unit.
        splits: The words whose rows start a variation unit.
        lemmas: For a word, the witness whose reading is the lemma of the unit with that word.
    """

    readings: ReadingDecisions = field(default_factory=dict)
    merges: frozenset[tuple[WordId, WordId]] = frozenset()
    splits: frozenset[WordId] = frozenset()
    lemmas: Mapping[WordId, int] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.readings) + len(self.merges) + len(self.splits) + len(self.lemmas)

    def __or__(self, other: Decisions) -> Decisions:
        return Decisions(
            {**self.readings, **other.readings},
            self.merges | other.merges,
            self.splits | other.splits,
            {**self.lemmas, **other.lemmas},
        )

    def discard_displaced(self, is_displaced: Callable[[WordId, int], bool]) -> Decisions:
        """Drop each decision about a cell for which `is_displaced(word, witness)` is true.

        That cell is the one of `witness` in the row of `word`.
        """

        def is_kept(word: WordId, *witnesses: int) -> bool:
            return not any(is_displaced(word, witness) for witness in (word[0], *witnesses))

        return Decisions(
            {
                (word, other): is_spelling
                for (word, other), is_spelling in self.readings.items()
                if other[1] != NO_WORD or is_kept(word)
            },
            frozenset(words for words in self.merges if all(map(is_kept, words))),
            frozenset(filter(is_kept, self.splits)),
            {word: witness for word, witness in self.lemmas.items() if is_kept(word, witness)},
        )


@lru_cache(LETTER_CACHE_SIZE)
def extract_letters(text: str) -> str:
    """Return `text` in lower case without punctuation, or unchanged if nothing else remains."""
    characters = unicodedata.normalize("NFC", text.lower())
    return "".join(c for c in characters if unicodedata.category(c)[0] in "LNM") or text


def apply_reading_decisions(
    readings: IndexTable,
    table: IndexTable,
    words: Sequence[Sequence[Word]],
    witness_rows: Sequence[Indices],
    layers: Sequence[ReadingDecisions],
) -> IndexTable:
    """Return `readings` as decided by `layers`, of which a later one overrules an earlier one.

    A variant gives a new reading to the cells with the first word's letters. A spelling gives the
    second cell's reading to all cells with the first word's reading. An empty cell changes alone.
    A decision about cells that are not in one row has no effect.
    """
    readings = readings.copy()
    new_readings = count(int(readings.max(initial=0)) + 1)

    def find_same_spelling(row: int, witness: int, other_witness: int) -> list[int]:
        cells = enumerate(table[row].tolist())
        texts = {column: words[column][index].text for column, index in cells if index >= 0}
        letters = {column: extract_letters(text) for column, text in texts.items()}
        keys = texts if letters[witness] == letters.get(other_witness) else letters
        return [column for column, key in keys.items() if key == keys[witness]]

    for decisions in layers:
        # Variants come first, so that a word can leave one reading and join another.
        for is_spelling, (word, other) in sorted((v, k) for k, v in decisions.items()):
            (witness, word_index), (other_witness, other_index) = word, other
            row = witness_rows[witness][word_index]
            if table[row, other_witness] != other_index:
                continue
            cells = readings[row]
            if is_spelling and other_index == NO_WORD:
                cells[other_witness] = cells[witness]
            elif is_spelling and cells[witness] != NO_WORD:
                cells[cells == cells[witness]] = cells[other_witness]
            elif is_spelling:
                cells[find_same_spelling(row, witness, other_witness)] = cells[other_witness]
            elif other_index == NO_WORD and cells[other_witness] != NO_WORD:
                cells[other_witness] = NO_WORD
            elif cells[witness] == cells[other_witness]:
                cells[find_same_spelling(row, witness, other_witness)] = next(new_readings)
    return readings


def find_regularized_forms(
    readings: IndexTable,
    table: IndexTable,
    words: Sequence[Sequence[Word]],
    witness_rows: Sequence[Indices],
    layers: Sequence[ReadingDecisions],
) -> dict[WordId, str]:
    """Return a form for each word of the rows that `layers` decide on.

    Two words of a row get the same form exactly if they have the same reading. It is that of the
    word to which the reading was regularized, or else that of its first word.
    """
    targets_by_row: dict[int, list[int]] = {}
    for decisions in layers:
        for ((witness, word_index), (other_witness, _)), is_spelling in decisions.items():
            targets = targets_by_row.setdefault(int(witness_rows[witness][word_index]), [])
            targets[:0] = [other_witness] * is_spelling
    forms = {}
    for row, targets in targets_by_row.items():
        reading_forms: dict[int, str] = {}
        for witness in (*targets, *range(len(words))):
            word_index, reading = int(table[row, witness]), int(readings[row, witness])
            if word_index != NO_WORD and reading != NO_WORD:
                text = words[witness][word_index].text.replace("\n", "")
                form = extract_letters(text)
                reading_forms.setdefault(reading, text if form in reading_forms.values() else form)
                forms[witness, word_index] = reading_forms[reading]
    return forms
