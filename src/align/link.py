"""Links between the lines of two witnesses, and an editor's corrections to them."""

from dataclasses import dataclass, field
from typing import NamedTuple

KIND_DESCRIPTIONS = {
    "identical": "the same words in the same spelling",
    "variant": "the same verse, with other spellings or a few other words",
    "reworded": "the same verse in largely different words",
    "replaced": "little or nothing in common, but at the same position",
    "damaged": "one of the lines has a lacuna",
    "moved": "the same verse, outside the order that most links follow",
    "split": "one line of the first witness is several in the second",
    "merged": "several lines of the first witness are one in the second",
    "forced": "a link that the corrections require",
    "similar": "similar according to a method that ignores position",
    "echo": "a formula repeated elsewhere, which is not a link",
}
_SWAPPED_KINDS = {"split": "merged", "merged": "split"}
MIN_DAMAGED_SCORE = 0.4  # Below it, too little of a damaged line remains to confirm its link.

type Spans = dict[tuple[int, int], Span]  # By the link's `(a, b)`.


class Span(NamedTuple):
    """The part of a paragraph that a verse of the other witness is linked to.

    Attributes:
        side: 0 if the paragraph is in the first witness, and 1 if it is in the second.
        start: The character offset at which the part starts, from 0.
        end: The character offset at which it ends, exclusive.
    """

    side: int
    start: int
    end: int


def swap_span_sides(spans: Spans) -> Spans:
    return {(b, a): span._replace(side=1 - span.side) for (a, b), span in spans.items()}


class Link(NamedTuple):
    """A correspondence between a line of one witness and a line of another.

    Attributes:
        a: The line's `pos` in the first witness.
        b: The line's `pos` in the second witness.
        score: The similarity of the two lines, from 0 to 1.
        kind: A key of `KIND_DESCRIPTIONS`, such as "variant" or "moved".
    """

    a: int
    b: int
    score: float
    kind: str

    @property
    def is_positional(self) -> bool:
        """Whether the link rests on position alone, so that its lines may be different verses."""
        return self.kind == "replaced" or (
            self.kind == "damaged" and self.score < MIN_DAMAGED_SCORE
        )

    def swap_sides(self) -> Link:
        """Exchange the two witnesses.

        Returns:
            A link with `a` and `b` exchanged. "split" becomes "merged", and the reverse.
        """
        kind = _SWAPPED_KINDS.get(self.kind, self.kind)
        return Link(self.b, self.a, self.score, kind)


@dataclass
class Corrections:
    """An editor's corrections to the alignment of two witnesses.

    Attributes:
        forced: The pairs of lines that must be linked, each as `(pos in a, pos in b)`.
        forbidden: The pairs of lines that must not be linked.
    """

    forced: set[tuple[int, int]] = field(default_factory=set)
    forbidden: set[tuple[int, int]] = field(default_factory=set)

    def swap_sides(self) -> Corrections:
        """Exchange the two witnesses.

        Returns:
            New corrections in which every pair is reversed.
        """
        return Corrections({(b, a) for a, b in self.forced}, {(b, a) for a, b in self.forbidden})
