"""The learning rate schedules of the Hydra group `model/schedule`."""

from dataclasses import dataclass
from typing import Protocol

from .settings import check_minimum, check_setting

MIN_DECAY_FACTOR = 0.01


class Schedule(Protocol):
    def compute_factor(self, step: int, progress: float) -> float:
        """Return the multiplier of the learning rate.

        `step` counts from 1. `progress` runs from 0 to 1 as the nearest trainer limit approaches.
        """


@dataclass
class LinearDecay:
    """A constant rate, which falls linearly during the last `decay_fraction` of training."""

    decay_fraction: float

    def __post_init__(self) -> None:
        fraction = self.decay_fraction
        check_setting("model.schedule.decay_fraction", fraction, 0 <= fraction <= 1, "from 0 to 1")

    def compute_factor(self, step: int, progress: float) -> float:
        if not self.decay_fraction:
            return 1.0
        return min(1.0, max(MIN_DECAY_FACTOR, (1 - progress) / self.decay_fraction))


@dataclass
class Halving(LinearDecay):
    """Also halves the rate at the step `halve_from`, and then every `halve_every` steps."""

    halve_from: int
    halve_every: int

    def __post_init__(self) -> None:
        super().__post_init__()
        check_minimum("model.schedule", self, ["halve_every"], 1)

    def compute_factor(self, step: int, progress: float) -> float:
        halving_count = max(0, 1 + (step - self.halve_from) // self.halve_every)
        return super().compute_factor(step, progress) * 0.5**halving_count
