"""Predicting the parts of each word's tags early, so that later layers can make words agree.

This is self-conditioning (Nozaki and Komatsu 2021). A *part* is a part of speech, or a feature
such as `Case=Nom`.
"""

from collections import Counter
from collections.abc import Mapping, Sequence

from torch import Tensor, nn

from ..networks.linear import Linear
from .features import TAG_LAYERS

MAX_PART_COUNT = 128  # In each tag layer.

type Part = tuple[str, str]  # A tag layer, and a part of its tags.


def list_tag_parts(classes: Mapping[str, Sequence[str]]) -> list[Part]:
    """Return the parts that occur in the most classes of each tag layer."""
    return [
        (layer, part)
        for layer in TAG_LAYERS
        for part, _ in Counter(
            part for tag in classes.get(layer, ()) for part in tag.split("|")
        ).most_common(MAX_PART_COUNT)
    ]


class TagFeedback(nn.Module):
    def __init__(self, part_count: int, input_size: int, output_size: int) -> None:
        super().__init__()
        self.generator = Linear(input_size, part_count)
        self.projection = Linear(part_count, output_size)

    def forward(self, states: Tensor) -> tuple[Tensor, Tensor]:
        """Return the logit of each part, and the vector to add to each state."""
        logits = self.generator(states)
        return logits, self.projection(logits.sigmoid())
