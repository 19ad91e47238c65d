"""The links of several poems in one set of arrays, from which a synoptic table is built."""

from typing import NamedTuple

from ..kernels.arrays import Floats, Indices, Mask

MOVED_PENALTY = 0.3  # On the priority of a link that is out of order.


class LineLinks(NamedTuple):
    """Links between the numbered lines of several poems, as arrays of shape [link_count].

    Attributes:
        priorities: Where two links conflict, the higher one is used. About 1 is a close match.
        is_positional: Whether the link rests on position alone.
    """

    lines_a: Indices
    lines_b: Indices
    priorities: Floats
    is_positional: Mask
