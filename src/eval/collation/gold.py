"""Reading of gold collations, and scoring of a table against them."""

import csv
from collections import Counter
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path

import numpy as np

from ...collation.words import extract_words
from ...data.documents import Line, Poem
from ...data.files import read_lines
from ...data.witnesses import read_witnesses
from ...errors import MouvanceError
from ...kernels.arrays import Indices
from ..alignment.gold import GoldAlignment, read_gold_links
from ..metrics import Scores

# Two units count as aligned if this fraction of the shorter one's words share rows with the other.
MIN_OVERLAP_FRACTION = 1 / 3

_LINK_FILE_PATTERN = "links/*--*.tsv"


@dataclass
class Tradition:
    """Witnesses with their gold collation.

    Attributes:
        name: The name in reports.
        witnesses: The texts to collate.
        word_units: For each word of each witness, its row in the gold table or its line number.
        is_word_level: Whether the gold rows are single words rather than longer units.
        line_links: If the units are lines, the gold links for each pair of witness indices.
    """

    name: str
    witnesses: list[Poem]
    word_units: list[Indices]
    is_word_level: bool
    line_links: dict[tuple[int, int], GoldAlignment] = field(default_factory=dict)

    @classmethod
    def from_cells(
        cls, name: str, witness_cells: dict[str, list[tuple[int, str]]], is_word_level: bool
    ) -> Tradition:
        """Build a tradition from each witness's (gold row, text) pairs, in the witness's order."""
        witnesses = [
            Poem(siglum, [Line(1, " ".join(text for _, text in cells))])
            for siglum, cells in witness_cells.items()
        ]
        word_units = [
            np.array([row for row, text in cells for _ in text.split()], np.int64)
            for cells in witness_cells.values()
        ]
        return cls(name, witnesses, word_units, is_word_level)

    def score_table(self, table: np.ndarray) -> Scores:
        """Score `table`, the word indices with a column per witness, over all witness pairs."""
        witness_pairs = self.line_links or combinations(range(len(self.witnesses)), 2)
        counts = np.sum([self._count_pairs(table, *pair) for pair in witness_pairs], 0)
        return Scores.from_counts(*counts.tolist())

    def _count_pairs(
        self, table: np.ndarray, witness_a: int, witness_b: int
    ) -> tuple[int, int, int]:
        """Return the numbers of correct, predicted and expected pairs of words or of units."""
        units_a, units_b = self.word_units[witness_a], self.word_units[witness_b]
        shared_rows = table[(table[:, witness_a] >= 0) & (table[:, witness_b] >= 0)]
        overlaps = Counter(
            zip(
                units_a[shared_rows[:, witness_a]].tolist(),
                units_b[shared_rows[:, witness_b]].tolist(),
                strict=True,
            )
        )
        lengths_a, lengths_b = Counter(units_a.tolist()), Counter(units_b.tolist())
        if self.is_word_level:
            correct_count = sum(overlaps[unit, unit] for unit in lengths_a)
            expected_count = sum(length * lengths_b[unit] for unit, length in lengths_a.items())
            return correct_count, len(shared_rows), expected_count
        predicted = {
            (unit_a, unit_b)
            for (unit_a, unit_b), overlap in overlaps.items()
            if overlap >= MIN_OVERLAP_FRACTION * min(lengths_a[unit_a], lengths_b[unit_b])
        }
        expected = {(unit, unit) for unit in lengths_a.keys() & lengths_b.keys()}
        if gold := self.line_links.get((witness_a, witness_b)):
            predicted, expected = gold.select_judged(predicted), gold.select_judged(gold.links)
        return len(predicted & expected), len(predicted), len(expected)


def has_gold(directory: Path) -> bool:
    patterns = ("gold/words.csv", "gold/units.csv", _LINK_FILE_PATTERN)
    return any(any(directory.glob(pattern)) for pattern in patterns)


def read_tradition(directory: Path, encoding: str) -> Tradition:
    """Read `gold/words.csv`, `gold/units.csv`, or else the files `X.txt` and `links/X--Y.tsv`."""
    for level in ("words", "units"):
        if (path := directory / f"gold/{level}.csv").exists():
            witness_cells = _read_gold_table(path, encoding)
            return Tradition.from_cells(directory.name, witness_cells, level == "words")
    link_paths = sorted(directory.glob(_LINK_FILE_PATTERN))
    sigla = sorted({siglum for path in link_paths for siglum in path.stem.split("--", 1)})
    poems = read_witnesses([directory / f"{siglum}.txt" for siglum in sigla], encoding)
    line_links = {}
    for path in link_paths:
        witness_a, witness_b = map(sigla.index, path.stem.split("--", 1))
        line_links[witness_a, witness_b] = read_gold_links(
            path.stem, poems[witness_a], poems[witness_b], path, encoding
        )
    word_units = [np.array([word.line.pos for word in extract_words(poem)]) for poem in poems]
    return Tradition(directory.name, poems, word_units, is_word_level=False, line_links=line_links)


def _read_gold_table(path: Path, encoding: str) -> dict[str, list[tuple[int, str]]]:
    """Return the (row index, text) pairs of each column of the CSV file at `path`."""
    header, *rows = list(csv.reader(f"{line}\n" for line in read_lines(path, encoding))) or [[]]
    if len(header) < 2:
        raise MouvanceError(
            f"{path}: expected a column for each of two or more witnesses, got {len(header)}"
        )
    if duplicates := [siglum for siglum, count in Counter(header).items() if count > 1]:
        raise MouvanceError(f"{path}: the header has more than one column named {duplicates[0]!r}")
    for row_number, row in enumerate(rows, 2):
        if len(row) > len(header):
            raise MouvanceError(
                f"{path}: row {row_number} has {len(row)} cells, but the header has {len(header)}"
            )
    return {
        siglum: [(index, row[column]) for index, row in enumerate(rows) if column < len(row)]
        for column, siglum in enumerate(header)
    }
