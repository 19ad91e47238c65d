"""The names of the alignment methods, and the settings of the two published ones."""

import math
from dataclasses import dataclass
from typing import ClassVar

from ..errors import MouvanceError

METHODS = ("default", "paper", "iteal")


@dataclass(frozen=True)
class PaperSettings:
    """Settings of the "paper" method, whose threshold is `avgNN - alpha * (beta * curD - avgD)`.

    Attributes:
        alpha: How strongly a candidate's margin over the next candidate shifts the threshold.
        beta: The weight of that margin, `curD`, relative to the average margin, `avgD`.
        neighbours: The number of candidates for each line, from 2 to 100.

    Raises:
        MouvanceError: If a setting is out of range.
    """

    name: ClassVar[str] = "paper"
    alpha: float = 1.0
    beta: float = 1.0
    neighbours: int = 10

    def __post_init__(self) -> None:
        for name, value in (("alpha", self.alpha), ("beta", self.beta)):
            if not (math.isfinite(value) and value >= 0):
                raise MouvanceError(f"{name} must be a finite number of at least 0, got {value}")
        if not 2 <= self.neighbours <= 100:
            raise MouvanceError(f"neighbours must be between 2 and 100, got {self.neighbours}")


@dataclass(frozen=True)
class ItealSettings:
    """Settings of the "iteal" method.

    Attributes:
        similarity: The minimum Levenshtein similarity of two matching words, from 0.5 to 1.
        coverage: The minimum fraction of the two lines' words that match, from 0 to 1.
        ngram: The minimum number of consecutive matching words.
        broken: Whether one other word may stand between two of those matching words.

    Raises:
        MouvanceError: If a setting is out of range.
    """

    name: ClassVar[str] = "iteal"
    similarity: float = 0.7
    coverage: float = 0.5
    ngram: int = 3
    broken: bool = True

    def __post_init__(self) -> None:
        if not 0.5 <= self.similarity <= 1:
            raise MouvanceError(f"similarity must be between 0.5 and 1, got {self.similarity}")
        if not 0 <= self.coverage <= 1:
            raise MouvanceError(f"coverage must be between 0 and 1, got {self.coverage}")
        if self.ngram < 1:
            raise MouvanceError(f"ngram must be at least 1, got {self.ngram}")
