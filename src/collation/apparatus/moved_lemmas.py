"""Lemmas that an editor has chosen from a moved passage, which TEI writes at another position."""

from collections.abc import Collection
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...kernels.arrays import Indices
from ..model import Collation
from .variation_units import find_chosen_lemmas


class MovedLemma(NamedTuple):
    """The chosen witnesses, their text, and a witness with the reading in situ, if there is one."""

    witnesses: tuple[int, ...]
    text: str
    unmoved_witness: int | None


def find_moved_lemmas(
    collation: Collation, linear: Collation, source_rows: Indices, base_index: int | None
) -> dict[tuple[int, int], MovedLemma]:
    """Return the lemmas from moved passages, by the start and stop row of their unit in `linear`.

    `linear` is `collation.restore_moved_passages()`, and `source_rows` has the row of `collation`
    for each of its rows. The range is empty if only moved passages have words in the unit.
    Successive units of that kind share one lemma.
    """
    if linear is collation or not collation.decisions.lemmas:
        return {}
    passage_mask = np.zeros(collation.table.shape, bool)
    unmoved_row_mask = np.zeros(len(linear.table), bool)
    for witness, word_order in enumerate(collation.word_orders):
        unmoved_row_mask[linear.get_word_rows(witness)[~word_order.moved_mask]] = True
        for rows in word_order.find_moved_rows():
            passage_mask[rows.start : rows.stop, witness] = True
    unmoved_rows = np.flatnonzero(unmoved_row_mask)
    starts = [*unmoved_rows.tolist(), len(linear.table)]
    lemmas: dict[tuple[int, int], MovedLemma] = {}
    for rows, witness in find_chosen_lemmas(collation, base_index):
        if not passage_mask[rows, witness].any():
            continue
        readings = collation.readings[rows]
        agreeing_mask = (readings == readings[:, [witness]]).all(0)
        agreeing_mask &= ~(passage_mask[rows] | collation.lacuna_mask[rows]).any(0)
        word_indices = sorted(index for index in collation.table[rows, witness] if index >= 0)
        text = " ".join(collation.words[witness][index].text for index in word_indices)
        first, last = np.searchsorted(source_rows[unmoved_rows], [rows.start, rows.stop])
        stop = starts[last - 1] + 1 if last > first else starts[first]
        earlier = lemmas.get((starts[first], stop), MovedLemma((), "", None))
        lemmas[starts[first], stop] = MovedLemma(
            tuple({*earlier.witnesses, witness}),
            f"{earlier.text} {text}".replace("\n", "").strip(),
            int(agreeing_mask.argmax()) if agreeing_mask.any() and last > first else None,
        )
    return lemmas


def isolate_segments(segments: list[range], units: Collection[tuple[int, int]]) -> list[range]:
    """Return `segments`, divided and joined so that each of the disjoint `units` is one of them."""
    if not units:
        return segments
    boundaries = {segments[-1].stop, *(rows.start for rows in segments)}
    for start, stop in units:
        boundaries.difference_update(range(start, stop))
    boundaries.update(*units)
    return [range(*bounds) for bounds in sorted({*pairwise(sorted(boundaries)), *units})]
