"""A pre-norm Transformer encoder (Vaswani et al. 2017) over characters.

Sinusoids encode each absolute position. A convolution adds relative positions, as in wav2vec 2.0
(Baevski et al. 2020), because the offset of a word in its window varies with the left context.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ....errors import MouvanceError
from ..alphabet import PAD
from .interface import Encoder, NetworkShape
from .linear import Linear

MAX_WAVELENGTH = 10_000.0


class TransformerEncoder(Encoder):
    def __init__(
        self, shape: NetworkShape, heads: int = 4, feedforward: int = 256, kernel_size: int = 5
    ) -> None:
        super().__init__()
        options = {"heads": heads, "feedforward": feedforward, "kernel_size": kernel_size}
        for name, value in options.items():
            if not isinstance(value, int) or value < 1:
                raise MouvanceError(f"model.encoder.{name} must be an integer >= 1, got {value}")
        if shape.hidden_size % heads:
            raise MouvanceError(
                f"model.hidden must be a multiple of model.encoder.heads={heads}, "
                f"got {shape.hidden_size}"
            )
        self.embedding = nn.Embedding(shape.symbol_count, shape.embedding_size, padding_idx=PAD)
        self.convolution = nn.Conv1d(
            shape.embedding_size, shape.hidden_size, kernel_size, padding="same"
        )
        self.layers = nn.ModuleList(
            TransformerLayer(shape.hidden_size, heads, feedforward, shape.dropout)
            for _ in range(shape.layer_count)
        )
        self.output_norm = nn.LayerNorm(shape.hidden_size)

    def forward(self, source: Tensor) -> Tensor:
        is_symbol = source != PAD  # [batch, length]
        embedded = self.embedding(source) * is_symbol[..., None]
        states = self.convolution(embedded.mT).mT  # [batch, length, hidden_size]
        states = states + _compute_sinusoids(states.size(1), states.size(2), states.device)
        for layer in self.layers:
            states = layer(states, is_symbol[:, None, None])
        return self.output_norm(states)


class TransformerLayer(nn.Module):
    """Unlike PyTorch's layer, this uses the faster `Linear`, and drops out only residuals."""

    def __init__(self, size: int, head_count: int, feedforward_size: int, dropout: float) -> None:
        super().__init__()
        self.head_count = head_count
        self.attention_norm = nn.LayerNorm(size)
        self.attention_input = Linear(size, 3 * size)
        self.attention_output = Linear(size, size)
        self.feedforward = nn.Sequential(
            nn.LayerNorm(size),
            Linear(size, feedforward_size),
            nn.GELU(),
            Linear(feedforward_size, size),
        )
        self.dropout = nn.Dropout(dropout)

    def forward(self, states: Tensor, attention_mask: Tensor) -> Tensor:
        projected = self.attention_input(self.attention_norm(states))
        # Each is [batch, head_count, length, size / head_count].
        queries, keys, values = projected.unflatten(2, (3, self.head_count, -1)).permute(
            2, 0, 3, 1, 4
        )
        context = functional.scaled_dot_product_attention(queries, keys, values, attention_mask)
        states = states + self.dropout(self.attention_output(context.transpose(1, 2).flatten(2)))
        return states + self.dropout(self.feedforward(states))


def _compute_sinusoids(length: int, size: int, device: torch.device) -> Tensor:
    """Return the position encodings of section 3.5 of Vaswani et al., [length, size]."""
    frequencies = MAX_WAVELENGTH ** (-torch.arange(0, size, 2, device=device) / size)
    angles = torch.arange(length, device=device)[:, None] * frequencies
    return torch.stack([angles.sin(), angles.cos()], 2).flatten(1)[:, :size]
