"""The reranker's hidden layer, which adds feature interactions to its linear score.

It can learn, for example, that a known lemma matters less when the decoder is sure of another.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional


class RerankerMLP(nn.Module):
    def __init__(self, weight: Tensor, bias: Tensor, output_weight: Tensor) -> None:
        """The shapes are [feature_count, hidden_size], [hidden_size] and [hidden_size]."""
        super().__init__()
        self.weight, self.bias = nn.Parameter(weight), nn.Parameter(bias)
        self.output_weight = nn.Parameter(output_weight)

    def forward(self, features: Tensor) -> Tensor:
        """Map [candidate_count, feature_count] to scores, [candidate_count]."""
        return functional.gelu(self.bias.addmm(features, self.weight)) @ self.output_weight

    @classmethod
    def from_document(cls, document: dict[str, Any], feature_names: Sequence[str]) -> RerankerMLP:
        weight = [document["features"][name] for name in feature_names]
        return cls(*map(torch.tensor, (weight, document["bias"], document["output"])))

    def to_document(self, feature_names: Sequence[str]) -> dict[str, Any]:
        return {
            "features": dict(zip(feature_names, self.weight.tolist(), strict=True)),
            "bias": self.bias.tolist(),
            "output": self.output_weight.tolist(),
        }
