"""The order in which a corpus's verses and prose lines are read.

Line numbers put all verses before all prose. A line's *rank* counts both kinds in corpus order.
"""

from functools import cached_property

import numpy as np


class ReadingOrder:
    """Converts between line numbers and ranks.

    Args:
        verse_starts: Each poem's first verse's line number, followed by the verse count.
        other_starts: Each poem's first other line's number, followed by the line count.
        prose_lines: Shape [2, prose_count]: each prose line's number, and that of the next verse.
    """

    def __init__(
        self, verse_starts: np.ndarray, other_starts: np.ndarray, prose_lines: np.ndarray
    ) -> None:
        self.verse_count, self._line_count = int(verse_starts[-1]), int(other_starts[-1])
        self._prose_numbers, self._next_verses = prose_lines
        # Each poem's first rank, followed by the count of all ranks.
        self.poem_starts = verse_starts + np.searchsorted(self._prose_numbers, other_starts)

    @cached_property
    def lines(self) -> np.ndarray:
        """The line number at each rank."""
        verse_numbers = np.arange(self.verse_count, dtype=np.int32)
        return np.insert(verse_numbers, self._next_verses, self._prose_numbers)

    @cached_property
    def ranks(self) -> np.ndarray:
        """Each line's rank, or -1 for a heading, a remark or a verse without letters."""
        ranks = np.full(self._line_count, -1, np.int32)
        ranks[self.lines] = np.arange(len(self.lines), dtype=np.int32)
        return ranks

    def sort_lines(self, line_numbers: np.ndarray) -> np.ndarray:
        return self.lines[np.sort(self.ranks[line_numbers])]


def compute_line_poems(verse_starts: np.ndarray, other_starts: np.ndarray) -> np.ndarray:
    """Return the poem number of each line number."""
    poem_numbers = np.arange(len(verse_starts) - 1, dtype=np.int32)
    line_counts = np.append(np.diff(verse_starts), np.diff(other_starts))
    return np.repeat(np.tile(poem_numbers, 2), line_counts)
