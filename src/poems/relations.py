"""Score and classify a pair of poems from the number of verses that they share."""

from typing import NamedTuple

# A poem contains another if it has at least this fraction of the other's verses, in order,
MIN_CONTAINED_FRACTION = 0.7
# they number at least this many,
MIN_CONTAINED_VERSES = 2
# and it is at least this many times as long.
MIN_CONTAINER_LENGTH_RATIO = 1.5
RELATIONS = ("duplicate", "contained in", "contains", "similar")


class PoemPairScores(NamedTuple):
    """The scores of an ordered pair of poems. The field names are also output columns.

    Attributes:
        sim_raw: The number of verses that the two poems share, in the same order.
        sim_l: `sim_raw` as a fraction of the first poem's verses.
        sim_r: `sim_raw` as a fraction of the second poem's verses.
        sim: The method's symmetric similarity, or None if the index does not store the pair.
        relation: The relation of the first poem to the second, one of RELATIONS.
    """

    sim_raw: int
    sim_l: float
    sim_r: float
    sim: float | None
    relation: str


def score_poem_pair(
    first_length: int,
    second_length: int,
    aligned_count: int,
    similarity: float | None,
    is_duplicate: bool,
) -> PoemPairScores:
    """Return the scores of two poems of `first_length` and `second_length` verses."""
    shorter_length = min(first_length, second_length)
    relation = "similar"
    if is_duplicate:
        relation = "duplicate"
    elif aligned_count >= max(MIN_CONTAINED_FRACTION * shorter_length, MIN_CONTAINED_VERSES):
        if second_length >= MIN_CONTAINER_LENGTH_RATIO * first_length:
            relation = "contained in"
        elif first_length >= MIN_CONTAINER_LENGTH_RATIO * second_length:
            relation = "contains"
    first_fraction = round(aligned_count / max(first_length, 1), 4)
    second_fraction = round(aligned_count / max(second_length, 1), 4)
    return PoemPairScores(aligned_count, first_fraction, second_fraction, similarity, relation)
