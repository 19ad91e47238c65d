"""Read editors' line correspondences from a links file or from TEI line numbers."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ...data.documents import Poem
from ...data.files import read_lines
from ...data.tokens import has_letter
from ...errors import MouvanceError
from ..metrics import Scores

# More links than this per line of both witnesses mean that the line numbers are not unique.
MAX_LINKS_PER_LINE = 2
WITNESS_GROUP = "witnesses"  # The pairs whose correspondences come from editors.

type LinePair = tuple[int, int]  # The `pos` of a line in each witness.


@dataclass
class GoldAlignment:
    """The reference alignment of two witnesses.

    Attributes:
        name: The pair's name in reports.
        a: The first witness.
        b: The second witness.
        links: The corresponding lines.
        unjudged_a: The lines of `a` without a usable number. Links to them are not scored.
        unjudged_b: The same for `b`.
        group: The set of pairs over which scores are averaged.
    """

    name: str
    a: Poem
    b: Poem
    links: set[LinePair]
    unjudged_a: set[int]
    unjudged_b: set[int]
    group: str = WITNESS_GROUP

    def select_judged(self, links: Iterable[LinePair]) -> set[LinePair]:
        """Return the `links` in which neither line is unjudged."""
        return {(i, j) for i, j in links if i not in self.unjudged_a and j not in self.unjudged_b}

    def score_links(self, links: Iterable[LinePair]) -> dict[str, float]:
        """Return the precision, recall and F1 of the predicted `links`."""
        precision, recall, f1 = Scores.from_sets(
            self.select_judged(links), self.select_judged(self.links)
        )
        return {"precision": precision, "recall": recall, "f1": f1}


def read_gold_links(name: str, a: Poem, b: Poem, path: Path, encoding: str) -> GoldAlignment:
    """Read a file with two line numbers in each row.

    A file `ID.unjudged` in the same directory may list the unjudged lines of the witness `ID`.
    """
    links = {(i, j) for i, j in _read_line_numbers(path, [a, b], encoding)}
    if not links:
        raise MouvanceError(f"{path} contains no links: each row must start with two line numbers")
    unjudged_a, unjudged_b = (_read_unjudged_lines(path.parent, poem, encoding) for poem in (a, b))
    return GoldAlignment(name, a, b, links, unjudged_a, unjudged_b)


def derive_gold_from_labels(name: str, a: Poem, b: Poem, unjudged_pattern: str) -> GoldAlignment:
    """Link the lines whose labels are equal after each witness's siglum is removed.

    A line is unjudged if it has no label or no letters, or its label matches `unjudged_pattern`.
    """
    labels_a, labels_b = (_normalize_labels(poem, unjudged_pattern) for poem in (a, b))
    positions_b = defaultdict(list)
    for pos, label in labels_b.items():
        positions_b[label].append(pos)
    links = {(pos_a, pos_b) for pos_a, label in labels_a.items() for pos_b in positions_b[label]}
    if len(links) > MAX_LINKS_PER_LINE * (len(a.lines) + len(b.lines)):
        raise MouvanceError(
            f"the line numbers of {a.source} and {b.source} repeat, so they do not identify "
            "corresponding lines; set task.links"
        )
    unjudged_a = {line.pos for line in a.lines} - labels_a.keys()
    unjudged_b = {line.pos for line in b.lines} - labels_b.keys()
    return GoldAlignment(name, a, b, links, unjudged_a, unjudged_b)


def _read_unjudged_lines(directory: Path, poem: Poem, encoding: str) -> set[int]:
    path = directory / f"{poem.id}.unjudged"
    if not path.exists():
        return set()
    return {pos for (pos,) in _read_line_numbers(path, [poem], encoding)}


def _read_line_numbers(path: Path, poems: list[Poem], encoding: str) -> list[tuple[int, ...]]:
    """Return the line numbers that start each row, one per poem. Skip any title and header."""
    valid_positions = [{line.pos for line in poem.lines} for poem in poems]
    rows: list[tuple[int, ...]] = []
    for line_number, line in enumerate(read_lines(path, encoding), 1):
        location = f"{path}, line {line_number}"
        cells = re.findall(r'[^\s,;"]+', line)[: len(poems)]
        if len(cells) == len(poems) and all(re.fullmatch(r"\d{1,9}", cell) for cell in cells):
            rows.append(tuple(map(int, cells)))
            for pos, poem, positions in zip(rows[-1], poems, valid_positions, strict=True):
                if pos not in positions:
                    raise MouvanceError(f"{location}: {poem.id} has no line {pos}")
        elif cells and rows:
            raise MouvanceError(f"{location}: expected line numbers, got {line[:40]!r}")
    return rows


def _normalize_labels(poem: Poem, unjudged_pattern: str) -> dict[int, str]:
    """Return the label of each judged line without the witness's siglum, by the line's `pos`."""
    labels = {
        line.pos: line.label for line in poem.reading_lines if line.label and has_letter(line.text)
    }
    if not labels:
        raise MouvanceError(f"{poem.source} has no numbered lines (<l n=…>); set task.links")
    # The siglum is the prefix that all the labels share, up to and including the first separator.
    prefix = re.match(r"[^\W\d_][^\W_]*[_.-]", min(labels.values()))
    siglum = prefix[0] if prefix and max(labels.values()).startswith(prefix[0]) else ""
    labels = {pos: label.removeprefix(siglum) for pos, label in labels.items()}
    return {
        pos: label.removesuffix("-r")  # This suffix marks a line that the scribe wrote twice.
        for pos, label in labels.items()
        if not (unjudged_pattern and re.search(unjudged_pattern, label))
    }
