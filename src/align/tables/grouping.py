"""Merge linked lines into groups, which become the rows of the synoptic table.

The lines of all witnesses are numbered consecutively, in the order of the witnesses' ranks.
"""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from ...kernels.arrays import Indices, Mask
from ...kernels.jit import kernel, select_implementation
from ...kernels.ragged import compute_offsets
from ..line_links import LineLinks

CONSISTENCY_WEIGHT = 2.0  # The priority that a link gains if its lines have the same other links.

_MAX_INTERPRETED = 50_000

type LinePair = tuple[int, int]


class _Groups:
    """Disjoint sets of lines. A set has at most one line of a witness, and no forbidden pair."""

    def __init__(self, line_ranks: Indices, forbidden: list[LinePair]) -> None:
        self.group_ids = list(range(len(line_ranks)))
        self.members = [[line] for line in self.group_ids]
        self._rank_bits = [1 << rank for rank in line_ranks.tolist()]
        self._forbidden_lines: dict[int, list[int]] = defaultdict(list)
        for line_a, line_b in forbidden:
            self._forbidden_lines[line_a].append(line_b)
            self._forbidden_lines[line_b].append(line_a)

    def is_alone(self, line: int) -> bool:
        return len(self.members[self.group_ids[line]]) == 1

    def merge_groups(self, line_a: int, line_b: int) -> bool:
        """Merge the groups of two lines if that is allowed, and return whether it was."""
        target, source = self.group_ids[line_a], self.group_ids[line_b]
        if self._rank_bits[target] & self._rank_bits[source]:
            return False
        if self._forbidden_lines and any(
            self.group_ids[other_line] == target
            for line in self.members[source]
            for other_line in self._forbidden_lines.get(line, ())
        ):
            return False
        self._rank_bits[target] |= self._rank_bits[source]
        self.members[target] += self.members[source]
        for line in self.members[source]:
            self.group_ids[line] = target
        return True


def group_lines(
    line_ranks: Indices, links: LineLinks, forbidden: list[LinePair]
) -> tuple[Indices, Mask]:
    """Return each line's group id, and a mask of the lines that are in theirs by position alone.

    A link by position never merges two groups. It only adds a line that is still alone to a group
    that has other support, or to another such line. No further line can join through it.
    """
    groups = _Groups(line_ranks, forbidden)
    textual_links, positional_links = (
        _sort_links(links, mask, len(line_ranks))
        for mask in (~links.is_positional, links.is_positional)
    )
    for line_a, line_b in textual_links:
        groups.merge_groups(line_a, line_b)
    positional_mask = np.zeros(len(line_ranks), bool)
    # Lines join the existing groups before they form new ones.
    for pair in sorted(positional_links, key=lambda pair: all(map(groups.is_alone, pair))):
        anchor, line = pair if groups.is_alone(pair[1]) else pair[::-1]
        if groups.is_alone(line) and not positional_mask[anchor]:
            positional_mask[line] = groups.merge_groups(anchor, line)
    return np.array(groups.group_ids, np.int64), positional_mask


def _sort_links(links: LineLinks, mask: Mask, line_count: int) -> Iterator[LinePair]:
    """Return the links in `mask`, first those of high priority that other witnesses confirm.

    Each pair of witnesses may link another occurrence of a repeated verse. The majority decides.
    """
    lines_a, lines_b = links.lines_a[mask], links.lines_b[mask]
    sources = np.append(lines_a, lines_b)
    neighbours = np.append(lines_b, lines_a)[np.argsort(sources)]
    offsets = compute_offsets(np.bincount(sources, minlength=line_count), np.int64)
    count_shared = select_implementation(_count_shared_neighbours, len(sources), _MAX_INTERPRETED)
    shared_counts = count_shared(lines_a, lines_b, offsets, neighbours) + 1
    degrees = np.diff(offsets)
    jaccard_indices = shared_counts / (degrees[lines_a] + degrees[lines_b] - shared_counts)
    priorities = links.priorities[mask] + CONSISTENCY_WEIGHT * jaccard_indices
    order = np.argsort(-priorities, kind="stable")
    return zip(lines_a[order].tolist(), lines_b[order].tolist(), strict=True)


@kernel
def _count_shared_neighbours(
    lines_a: Indices, lines_b: Indices, offsets: Indices, neighbours: Indices
) -> Indices:
    """Return the number of lines that are linked to both lines of each link."""
    counts, last_links = np.zeros(len(lines_a), np.int64), np.full(len(offsets), -1)
    for link in range(len(lines_a)):
        for index in range(offsets[lines_a[link]], offsets[lines_a[link] + 1]):
            last_links[neighbours[index]] = link
        for index in range(offsets[lines_b[link]], offsets[lines_b[link] + 1]):
            counts[link] += last_links[neighbours[index]] == link
    return counts
