"""The types that passage search returns, and the reading of a passage's lines."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...data.documents import Line
from ...data.tables import Table
from ..store import Index
from .prose_matching import ProseMatches
from .results import POEM_COLUMNS, PoemInfo, PoemRow, Results, format_label_range

PASSAGE_COLUMNS = ("poem_id", "start", "end", "matched", "sought", "text", *POEM_COLUMNS, "label")

_MIN_HITFACT_DECIMALS = 3


class PassageLine(NamedTuple):
    pos: int
    text: str
    matches: bool  # Whether it is equivalent to a line of the query, or contains one.
    line: Line
    # If only parts of it match: the start and stop of each part, counted in its cleaned words.
    word_ranges: Sequence[tuple[int, int]] = ()


@dataclass(init=False)
class Passage(PoemRow):
    """A run of matching lines. `lines` and `text` include the context."""

    start: int  # The position of the first matching verse.
    end: int  # The position of the last matching verse.
    matched: int  # How many of the query's distinct verses it contains.
    text: str
    label: str  # The edition's citation of the lines from `start` to `end`.

    def __init__(
        self, poem: PoemInfo, matched_count: int, lines: list[PassageLine], match_slice: slice
    ) -> None:
        super().__init__(poem)
        self.lines, self.matched = lines, matched_count
        first_line, last_line = lines[match_slice][0].line, lines[match_slice][-1].line
        self.start, self.end = first_line.pos, last_line.pos
        self.label = format_label_range(first_line, last_line)
        self.text = " / ".join(line.text for line in lines)


class PassageBuilder:
    """Reads the lines of runs of `hit_lines`, which are in reading order, with `context` lines."""

    def __init__(
        self, index: Index, hit_lines: np.ndarray, prose_matches: ProseMatches, context: int
    ) -> None:
        self._index, self._hit_lines, self._context = index, hit_lines, context
        self._hit_ranks = index.reading_order.ranks[hit_lines]
        self._ranges_by_line: dict[int, list[tuple[int, int]]] = {}
        for line_number, (start, stop) in zip(
            prose_matches.line_numbers.tolist(), prose_matches.word_ranges.tolist(), strict=True
        ):
            self._ranges_by_line.setdefault(line_number, []).append((start, stop))

    def build_passage(self, poem: PoemInfo, start: int, stop: int, matched_count: int) -> Passage:
        """Return the passage of `hit_lines[start:stop]`."""
        run_lines = self._hit_lines[start:stop].tolist()
        window = self._select_window(poem.number, run_lines)
        window_ranks = self._index.reading_order.ranks[[window[0], window[-1]]]
        first_hit = self._hit_ranks.searchsorted(window_ranks[0])
        last_hit = self._hit_ranks.searchsorted(window_ranks[1], "right")
        window_hits = set(self._hit_lines[first_hit:last_hit].tolist())
        lines = [
            PassageLine(
                line.pos,
                line.text,
                number in window_hits,
                line,
                self._ranges_by_line.get(number, ()),
            )
            for number, line in zip(window, self._index.fetch_lines(window), strict=True)
        ]
        match_slice = slice(window.index(run_lines[0]), window.index(run_lines[-1]) + 1)
        return Passage(poem, matched_count, lines, match_slice)

    def _select_window(self, poem_number: int, run_lines: list[int]) -> Sequence[int]:
        """Return the line numbers of a run and its context. A run of verses gets only verses."""
        order, context = self._index.reading_order, self._context
        if max(run_lines) < order.verse_count:
            span = self._index.get_verse_slice(poem_number)
            return range(
                max(run_lines[0] - context, span.start), min(run_lines[-1] + context + 1, span.stop)
            )
        first_rank, last_rank = order.ranks[[run_lines[0], run_lines[-1]]]
        start, stop = order.poem_starts[poem_number : poem_number + 2]
        return order.lines[
            max(first_rank - context, start) : min(last_rank + context + 1, stop)
        ].tolist()


class QueryLine(NamedTuple):
    text: str
    wording: int | None  # None for an external line that is equivalent to no verse.
    verses: int  # The count of the lines that match it, in the poems that match the filters.
    same_as: str | None  # An earlier query line in the same cluster. The two count as one verse.


class Passages(Results[Passage]):
    """The passages that a query found, by descending match count.

    Attributes:
        sought: The lines of the query, each wording once.
        matched: For each passage, how many of the query's distinct verses it contains.
        best_missed: The highest such count among the runs that were below `hitfact`, or 0.
    """

    def __init__(
        self,
        poems: np.ndarray,
        read_items: Callable[[slice], list[Passage]],
        query_lines: list[QueryLine],
        matched_counts: np.ndarray,
        max_rejected_count: int,
    ) -> None:
        super().__init__(poems, read_items)
        self.sought = query_lines
        self.matched = matched_counts
        self.best_missed = max_rejected_count

    @property
    def distinct(self) -> int:
        """The query's verse count, in which the lines of one cluster count as one."""
        return sum(line.same_as is None for line in self.sought)

    @property
    def unknown(self) -> list[str]:
        """The query lines that have no equivalent verse, and that were not found in prose."""
        return [line.text for line in self.sought if line.wording is None and not line.verses]

    @property
    def next_hitfact(self) -> float:
        """A `hitfact` that is low enough to include the best of the rejected runs."""
        return self._compute_hitfact(self.best_missed)

    @property
    def stricter_hitfact(self) -> float | None:
        """A `hitfact` that excludes the weakest passages, or None if all match equally many."""
        higher_counts = self.matched[self.matched > self.matched.min(initial=self.distinct)]
        return self._compute_hitfact(int(higher_counts.min())) if len(higher_counts) else None

    def to_table(self) -> Table:
        query_length = self.distinct
        rows = (
            (
                row.poem_id,
                row.start,
                row.end,
                row.matched,
                query_length,
                row.text,
                *row.poem.to_cells(),
                row.label,
            )
            for row in self
        )
        return Table(PASSAGE_COLUMNS, rows)

    def _compute_hitfact(self, matched_count: int) -> float:
        """Return `matched_count` as a fraction of the query, rounded down to a few decimals."""
        scale = 10 ** max(len(str(self.distinct)), _MIN_HITFACT_DECIMALS)
        return math.floor(scale * matched_count / self.distinct) / scale
