"""The position of a variation unit in a witness, by which an apparatus cites it."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..model import Collation
from ..words import Word, find_line_starts


class Location(NamedTuple):
    """A word of a witness, and whether the unit is before (-1), at (0) or after (1) that word."""

    word_index: int
    side: int


class UnitLocator:
    """Locates ranges of a collation's rows in its witnesses."""

    def __init__(self, collation: Collation) -> None:
        self.collation = collation
        self.filled_rows = [np.flatnonzero(column >= 0).tolist() for column in collation.table.T]

    def locate(self, rows: range, witness: int) -> Location | None:
        """Return the first word of `witness` in `rows`, or else a word beside its gap there.

        That is the preceding word, unless the words that it lacks start the following word's line.
        The result is None for a witness without words.
        """
        filled_rows, column = self.filled_rows[witness], self.collation.table[:, witness]
        start, stop = (bisect_left(filled_rows, row) for row in (rows.start, rows.stop))
        if start < stop:
            return Location(min(column[row] for row in filled_rows[start:stop]).item(), 0)
        if stop < len(filled_rows) and (not start or self._starts_line(rows)):
            following, words = int(column[filled_rows[stop]]), self.collation.words[witness]
            if not start or words[following].line is not words[column[filled_rows[start - 1]]].line:
                return Location(following, -1)
        return Location(int(column[filled_rows[start - 1]]), 1) if start else None

    def _starts_line(self, rows: range) -> bool:
        """Return whether some witness's words in `rows` start a line and do not complete it."""
        columns = self.collation.table[rows.start : rows.stop].T.tolist()
        for words, column in zip(self.collation.words, columns, strict=True):
            if indices := [index for index in column if index >= 0]:
                first, last = min(indices), max(indices)
                is_at_start = not first or words[first - 1].line is not words[first].line
                if is_at_start and "\n" not in words[last].trailing_space:
                    return True
        return False


def find_paragraph_starts(words: Sequence[Word]) -> set[int]:
    """Return the indices of the words that start a paragraph or a verse."""
    return {index for index in find_line_starts(words) if not words[index].line.is_continuation}


def find_shared_paragraph_rows(collation: Collation) -> list[int]:
    """Return the rows at which all witnesses start a paragraph, if they have lines within any.

    Each column of `collation` must read from top to bottom, apart from transpositions.
    """
    if not any(line.is_continuation for poem in collation.witnesses for line in poem.lines):
        return []
    shared_mask = np.ones(len(collation.table), bool)
    for words, column in zip(collation.words, collation.table.T, strict=True):
        preceding_counts = np.cumsum(column >= 0) - (column >= 0)
        shared_mask &= np.isin(preceding_counts, [*find_paragraph_starts(words), len(words)])
    return np.flatnonzero(shared_mask).tolist()
