"""The characters of a stemma, which are its variation units, and the distances between witnesses.

Two witnesses have one difference for each unit in which they have different readings. Where both
have words of their own, the passage is rewritten, and it counts once for each word of the shorter
version instead. An omission or an addition of any length is one event, so it counts once.
"""

import logging
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import csgraph_from_dense, shortest_path
from scipy.spatial.distance import squareform

from ...errors import MouvanceError
from ...kernels.arrays import Floats, Indices
from ...kernels.jit import kernel
from ..apparatus.variation_units import MIN_LONG_OMISSION_WORDS, find_places
from ..cell_states import EXCLUDED
from ..model import Collation

logger = logging.getLogger(__name__)

MISSING = -1  # The state of a witness that is not cited in a unit.
MIN_SHARED_WORDS = 20  # The distance between fragments that share fewer words is unreliable.
# The bootstrap resamples blocks of successive units. Up to this many units, each is its own block.
MAX_BLOCK_COUNT = 500


class Characters(NamedTuple):
    """The evidence for a stemma.

    Attributes:
        witness_ids: The witnesses that have a reading in some unit, or all if there is no unit.
        states: The rank of each witness's reading in each unit, from 0, or `MISSING`; shape
            [witness_count, unit_count].
        unit_rows: The first row of each unit.
        readings: The reading id of each cell, or `EXCLUDED`; shape [witness_count, row_count].
    """

    witness_ids: list[str]
    states: NDArray[np.int32]
    unit_rows: Indices
    readings: NDArray[np.int32]


def extract_characters(collation: Collation) -> Characters:
    """Return the substantive variation units, and warn of witnesses that are in none of them."""
    units = [
        unit
        for unit in find_places(collation, spelling=False)
        if unit.kind != "lacuna" and all(reading.witnesses for reading in unit.readings)
    ]
    states = np.full((len(collation.words), len(units)), MISSING, np.int32)
    for unit_states, unit in zip(states.T, units, strict=True):
        for reading in unit.readings:
            unit_states[list(reading.witnesses)] = reading.number - 1
    cited_mask = (states > MISSING).any(1) | (not units)
    if uncited_ids := list(compress(collation.witness_ids, ~cited_mask)):
        logger.warning(
            "Left out of the stemma, because they have a lacuna in every variation unit: "
            + ", ".join(uncited_ids)
        )
    readings = np.where(collation.lacuna_mask, EXCLUDED, collation.readings)
    return Characters(
        list(compress(collation.witness_ids, cited_mask)),
        states[cited_mask],
        np.array([unit.rows.start for unit in units], np.int64),
        np.ascontiguousarray(readings.T[cited_mask], np.int32),
    )


class DistanceModel:
    """The differences of each pair of witnesses, by block of units.

    Attributes:
        block_count: The number of blocks.
    """

    def __init__(self, characters: Characters) -> None:
        witness_count, unit_count = characters.states.shape
        self.block_count = min(max(unit_count, 1), MAX_BLOCK_COUNT)
        pair_count = witness_count * (witness_count - 1) // 2
        self._difference_counts = np.zeros((pair_count, self.block_count), np.float32)
        self._word_counts = np.zeros(pair_count)
        _count_differences(
            characters.readings,
            characters.states,
            characters.unit_rows,
            np.arange(unit_count) * self.block_count // max(unit_count, 1),
            self._difference_counts,
            self._word_counts,
        )
        min_word_count = min(MIN_SHARED_WORDS, max(self._word_counts.max() / 2, 1))
        self._unmeasured_mask = self._word_counts < min_word_count
        if self._unmeasured_mask.any():
            self._report_unmeasured_pairs(characters.witness_ids)

    def compute_distances(self, block_weights: Indices | None = None) -> Floats:
        """Return the differences per shared word, shape [witness_count, witness_count].

        Each block counts as often as `block_weights` says, by default once. Fragments that hardly
        overlap get the length of the shortest path through other witnesses.
        """
        weights = np.ones(self.block_count) if block_weights is None else block_weights
        difference_counts = self._difference_counts @ weights.astype(np.float32)
        pair_distances = difference_counts / np.maximum(self._word_counts, 1)
        distances = squareform(np.where(self._unmeasured_mask, np.inf, pair_distances))
        if not self._unmeasured_mask.any():
            return distances
        graph = csgraph_from_dense(distances, null_value=np.inf)
        return np.where(np.isinf(distances), shortest_path(graph, directed=False), distances)

    def _report_unmeasured_pairs(self, witness_ids: list[str]) -> None:
        """Warn of pairs with estimated distances, and reject a witness that has no distances."""
        if (unreachable_counts := np.isinf(self.compute_distances()).sum(1)).any():
            raise MouvanceError(
                f"the witness {witness_ids[unreachable_counts.argmax()]} shares too little text "
                "with the others to compute its distances; remove it from the inputs"
            )
        first, second = np.argwhere(squareform(self._unmeasured_mask))[0]
        logger.warning(
            "Pairs that share too little text, whose distance is estimated through other "
            f"witnesses: {self._unmeasured_mask.sum():,}, such as {witness_ids[first]} and "
            f"{witness_ids[second]}"
        )


@kernel
def _count_differences(
    readings: NDArray[np.int32],
    states: NDArray[np.int32],
    unit_rows: Indices,
    unit_blocks: Indices,
    difference_counts: NDArray[np.float32],
    word_counts: Floats,
) -> None:
    """Fill `difference_counts` by pair and block, and `word_counts` with each pair's shared words.

    `readings` has shape [witness_count, row_count]. Pairs are in the order of `squareform`.
    """
    witness_count, row_count = readings.shape
    pair = 0
    for a in range(witness_count):
        for b in range(a + 1, witness_count):
            # The lengths and the differing units are counted since the last word in common.
            unit = block = length_a = length_b = differing_count = 0
            for row in range(row_count + 1):
                while unit < len(unit_rows) and unit_rows[unit] == row:
                    state_a, state_b, block = states[a, unit], states[b, unit], unit_blocks[unit]
                    if state_a != state_b and min(state_a, state_b) > MISSING:
                        difference_counts[pair, block] += 1
                        differing_count += 1
                    unit += 1
                if row < row_count:
                    reading_a, reading_b = readings[a, row], readings[b, row]
                    if min(reading_a, reading_b) == EXCLUDED or max(reading_a, reading_b) < 0:
                        continue
                    if reading_a != reading_b:
                        length_a += reading_a >= 0
                        length_b += reading_b >= 0
                        continue
                    word_counts[pair] += 1
                if length_a or length_b:
                    extent = min(length_a, length_b)
                    difference_counts[pair, block] += max(extent - max(differing_count, 1), 0)
                    is_long_omission = abs(length_a - length_b) >= MIN_LONG_OMISSION_WORDS
                    word_counts[pair] += extent + (
                        1 if is_long_omission else abs(length_a - length_b) / 2
                    )
                length_a = length_b = differing_count = 0
            pair += 1
