"""Resolution of a citation that an editor has typed, such as `1.7`, `1.7-9` or `A 12`, to lines."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from ..words import Word

_RANGE_SEPARATOR = re.compile(r"\s*[-–—]\s*")
_LIST_SEPARATOR = re.compile(r";|,\s")
_UNIT_WORD = re.compile(r"^(?:(?:lines?|verses?)\s|(?:ll?|vv?|f|fol)\.|§+)\s*", re.IGNORECASE)
_FOLIO = re.compile(r"\((.+)\)$")  # As in the label `1 (267r)`.
_LEVEL = re.compile(r"\d+|[^\W\d_]+")

type _Levels = tuple[str, ...]


class CitationIndex:
    """Finds the lines that a citation names.

    A citation is a line's label, or its number if it has no label; the first levels of a label,
    which name a whole division; a range; or a list of these. Each may follow a witness's id.
    """

    def __init__(self, witness_ids: Sequence[str], words: Sequence[Sequence[Word]]) -> None:
        self._witness_ids, self._words = witness_ids, words

    def find_lines(self, citation: str) -> list[set[int]]:
        """Return, for each witness, the `pos` of each of its lines that `citation` names."""
        positions: list[set[int]] = [set() for _ in self._witness_ids]
        for part in map(str.strip, _LIST_SEPARATOR.split(citation)):
            named_references = {
                witness: match[1]
                for witness, witness_id in enumerate(self._witness_ids)
                if (match := re.fullmatch(rf"{re.escape(witness_id)}[\s:]+(.+)", part))
            }
            references = named_references or dict.fromkeys(range(len(positions)), part)
            for witness, reference in references.items():
                positions[witness].update(self._find_range(witness, _UNIT_WORD.sub("", reference)))
        return positions

    @cached_property
    def _positions_by_levels(self) -> list[dict[_Levels, list[int]]]:
        indexes = []
        for witness_id, words in zip(self._witness_ids, self._words, strict=True):
            # Some editions start each label with the siglum, as in A_12, which may be left out.
            siglum_prefix = witness_id.rpartition("_")[2] + "_"
            positions = defaultdict(list)
            for pos, line in {word.line.pos: word.line for word in words}.items():
                labels = {line.citation, line.citation.removeprefix(siglum_prefix)}
                labels.update(_FOLIO.findall(line.citation))
                for levels in map(_split_levels, labels):
                    for depth in range(1, len(levels) + 1):
                        positions[levels[:depth]].append(pos)
            indexes.append(dict(positions))
        return indexes

    def _find_range(self, witness: int, reference: str) -> Sequence[int]:
        positions = self._positions_by_levels[witness]
        bounds = list(map(_split_levels, _RANGE_SEPARATOR.split(reference)))
        if len(bounds) == 2 and all(bounds):
            first, last = bounds
            last = first[: -len(last)] + last  # The end of `1.7-9` is 1.9.
            if first in positions and last in positions:
                return range(positions[first][0], positions[last][-1] + 1)
        return positions.get(_split_levels(reference), [])


def _split_levels(label: str) -> _Levels:
    """Return the numbers and names in `label`, without case, separators and leading zeros."""
    return tuple(level.lstrip("0") or "0" for level in _LEVEL.findall(label.casefold()))
