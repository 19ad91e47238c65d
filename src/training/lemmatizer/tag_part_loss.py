"""Auxiliary losses on the tagger's first layer, which extract more from each annotated token.

The layer predicts the parts of each word's tags. Each of its directions also predicts those of the
next word, which it has not read yet, and so learns what a context requires.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ...models.lemmatizer.tagger.feedback import list_tag_parts
from ...models.lemmatizer.tagger.network import Tagger, TaggerOutput
from .tagger_data import UNLABELLED, TaggerBatch

OWN_PARTS_WEIGHT, NEIGHBOUR_PARTS_WEIGHT = 0.3, 0.12


class TagPartLoss(nn.Module):
    incidence: Tensor  # Whether each class of a part's head has it, [class_count, part_count].
    part_heads: Tensor  # The index of each part's head, [part_count].

    def __init__(self, tagger: Tagger) -> None:
        super().__init__()
        parts, heads = list_tag_parts(tagger.classes), list(tagger.classes)
        tag_count = max(len(tagger.classes[layer]) for layer, _ in parts)
        incidence = torch.zeros(tag_count, len(parts))
        for column, (layer, part) in enumerate(parts):
            tags = tagger.classes[layer]
            incidence[: len(tags), column] = torch.tensor([part in tag.split("|") for tag in tags])
        part_heads = torch.tensor([heads.index(layer) for layer, _ in parts])
        self.register_buffer("incidence", incidence, persistent=False)
        self.register_buffer("part_heads", part_heads, persistent=False)
        direction_size = tagger.architecture.hidden // 2
        self.heads = nn.ModuleList(nn.Linear(direction_size, len(parts)) for _ in range(2))

    def forward(self, output: TaggerOutput, batch: TaggerBatch) -> Tensor:
        mask = batch.token_mask
        labels = batch.labels.new_full((*mask.shape, len(self.part_heads)), UNLABELLED)
        labels[mask] = batch.labels[self.part_heads].T
        targets = self.incidence.gather(0, labels.clamp(min=0).flatten(0, 1)).view_as(labels)
        is_labelled = labels != UNLABELLED
        forward_states, backward_states = output.first_states.chunk(2, 2)

        def sum_losses(logits: Tensor, positions: slice, weights: Tensor) -> Tensor:
            return functional.binary_cross_entropy_with_logits(
                logits, targets[:, positions], weights.float(), reduction="sum"
            )

        following, preceding = slice(1, None), slice(-1)
        next_logits = self.heads[0](forward_states[:, preceding])
        previous_logits = self.heads[1](backward_states[:, following])
        next_loss = sum_losses(next_logits, following, is_labelled[:, following])
        has_next = is_labelled[:, preceding] & mask[:, following, None]
        previous_loss = sum_losses(previous_logits, preceding, has_next)
        assert output.part_logits is not None
        own_loss = sum_losses(output.part_logits, slice(None), is_labelled)
        return OWN_PARTS_WEIGHT * own_loss + NEIGHBOUR_PARTS_WEIGHT * (next_loss + previous_loss)
