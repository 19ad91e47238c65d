"""The values of the settings that are null by default, which follow the size of the corpus."""

from dataclasses import dataclass
from math import inf, sqrt

# In the default ten epochs, the tagger reads 10 * TAGGER_PASS_SCALE * sqrt(token_count) tokens.
TAGGER_PASS_SCALE, MAX_TAGGER_PASSES = 900, 10.0


@dataclass(frozen=True)
class Scale:
    """The defaults of `model` and two of its groups, up to `max_token_count` annotated tokens."""

    max_token_count: float
    network: dict[str, float]
    optimiser: dict[str, float]
    tagger: dict[str, float]


# A small corpus needs many strongly regularized passes, which a small network makes affordable.
SCALES = (
    Scale(
        60_000,
        {"hidden": 128, "dropout": 0.15, "batch_size": 64, "augmentation": 0.35},
        {"learning_rate": 0.012, "weight_decay": 0.15},
        {
            "hidden": 128,
            "dropout": 0.35,
            "learning_rate": 0.012,
            "weight_decay": 0.4,
            "augmentation": 0.1,
        },
    ),
    Scale(
        400_000,
        {"hidden": 192, "dropout": 0.15, "batch_size": 96, "augmentation": 0.15},
        {"learning_rate": 0.008, "weight_decay": 0.1},
        {
            "hidden": 192,
            "dropout": 0.3,
            "learning_rate": 0.008,
            "weight_decay": 0.1,
            "augmentation": 0.03,
        },
    ),
    Scale(
        inf,
        {"hidden": 256, "dropout": 0.05, "batch_size": 192, "augmentation": 0.0},
        {"learning_rate": 0.005, "weight_decay": 0.04},
        {
            "hidden": 192,
            "dropout": 0.15,
            "learning_rate": 0.005,
            "weight_decay": 0.04,
            "augmentation": 0.0,
        },
    ),
)


def select_scale(token_count: int) -> Scale:
    return next(scale for scale in SCALES if token_count <= scale.max_token_count)


def compute_tagger_passes(token_count: int) -> float:
    """Return the default passes per epoch. A larger corpus needs more steps, but fewer passes."""
    return min(TAGGER_PASS_SCALE / sqrt(token_count), MAX_TAGGER_PASSES)
