"""The table of words and the table of readings of a collation."""

from collections.abc import Iterator
from typing import Any

from ...data.tables import Table
from ..display import tabulate_words
from ..model import Collation
from .locations import UnitLocator
from .variation_units import VariationUnit, find_places, sort_rows_by_base

MAX_READING_WORDS = 60  # A longer reading is abbreviated to its first and last words.

_READING_COLUMNS = ("place", "kind", "reading", "text", "witnesses", "line", "word")


def word_table(collation: Collation) -> Table:
    """Build the table of words, with one row per row of the collation.

    Args:
        collation: The collation to tabulate.

    Returns:
        A table with a column `ID` of words for each witness, followed by a column `ID_word` of
        word numbers, from 1, for each witness. If the witnesses have labels, a column `ID_label`
        of citations follows for each. An empty cell is None.

    Raises:
        MouvanceError: If two columns would have the same name, as with witnesses `A` and `A_word`.

    Example:
        >>> word_table(collate({"A": "the grey heron", "B": "the heron"}))["B"]
        ['the', None, 'heron']
    """
    return tabulate_words(collation.witness_ids, collation.words, collation.table)


def reading_table(collation: Collation, base: str | None = None, spelling: bool = True) -> Table:
    """Build the table of readings, with one row per reading of each variation unit.

    Args:
        collation: The collation to tabulate.
        base: The id of the witness whose reading comes first in each unit. By default, the most
            frequent reading comes first.
        spelling: Whether to list differences of spelling as well as substantive variants.

    Returns:
        A table with the columns `place` (the unit's number), `kind`, `reading`, `text`,
        `witnesses`, `line` and `word`. The last two locate the reading in its first witness,
        or for an omission the word beside it.

    Raises:
        MouvanceError: If `base` is not the id of a witness.

    Example:
        >>> reading_table(collate({"A": "the grey heron", "B": "the white heron"}))["text"]
        ['grey', 'white']
    """
    collation = sort_rows_by_base(collation, base)
    witness_ids, locator = collation.witness_ids, UnitLocator(collation)

    def build_rows(unit_number: int, unit: VariationUnit) -> Iterator[list[Any]]:
        for reading in unit.readings:
            if not reading.witnesses:
                continue
            witnesses = sorted(
                reading.witnesses,
                key=lambda witness: (witness != unit.lemma_witness, witness_ids[witness] != base),
            )
            location = locator.locate(unit.rows, witnesses[0])
            word = location and collation.words[witnesses[0]][location.word_index]
            yield [
                unit_number,
                unit.kind,
                reading.number,
                abbreviate_reading(reading.text),
                ", ".join(witness_ids[witness] for witness in witnesses),
                word and word.line.citation,
                location and location.word_index + 1,
            ]

    units = enumerate(find_places(collation, base, spelling), 1)
    rows = [row for number, unit in units for row in build_rows(number, unit)]
    return Table(list(_READING_COLUMNS), rows)


def abbreviate_reading(text: str) -> str:
    """Replace the middle of a text of more than `MAX_READING_WORDS` words with a word count."""
    words = text.split(" ")
    if len(words) <= MAX_READING_WORDS:
        return text
    end_length = MAX_READING_WORDS // 3
    placeholder = f"… ({len(words) - 2 * end_length:,} words) …"
    return " ".join([*words[:end_length], placeholder, *words[-end_length:]])
