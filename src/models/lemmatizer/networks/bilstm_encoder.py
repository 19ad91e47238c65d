"""A stacked bidirectional LSTM over characters."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ....errors import MouvanceError
from ..alphabet import PAD
from .batch import Batch
from .interface import Encoder, Encoding, NetworkShape, select_focus
from .lstm import LSTM


class BiLSTMEncoder(Encoder):
    """Each direction has half of the hidden units."""

    def __init__(self, shape: NetworkShape) -> None:
        super().__init__()
        if shape.hidden_size % 2:
            raise MouvanceError(
                f"model.hidden must be even for a bidirectional LSTM, got {shape.hidden_size}"
            )
        self.returns_final_states = shape.joined
        self.embedding = nn.Embedding(shape.symbol_count, shape.embedding_size, padding_idx=PAD)
        self.lstm = LSTM(
            shape.embedding_size,
            shape.hidden_size // 2,
            shape.layer_count,
            shape.dropout,
            bidirectional=True,
        )

    def forward(self, source: Tensor) -> Tensor:
        """Padding is not masked: training batches have little, and inference batches none."""
        return self.lstm(self.embedding(source))[0]

    def encode_batch(self, batch: Batch) -> Encoding:
        if not self.returns_final_states:
            return super().encode_batch(batch)
        states, hidden, cell = self._encode_without_padding(batch.source)
        # [2 * layer_count, batch, hidden_size / 2] -> [layer_count, batch, hidden_size]
        hidden, cell = (torch.cat([state[0::2], state[1::2]], 2) for state in (hidden, cell))
        final_states = [state for layer in zip(hidden, cell, strict=True) for state in layer]
        return select_focus(batch, states)._replace(final_states=final_states)

    def _encode_without_padding(self, source: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Return the states, and the final hidden and cell states, unaffected by padding.

        The LSTM runs once per distinct length. A batch has few, and packed sequences are slower.
        """
        embedded, lengths = self.embedding(source), (source != PAD).sum(1)
        outputs = []
        for length in lengths.unique().tolist():
            states, final_states = self.lstm(embedded[lengths == length, :length])
            padded_states = functional.pad(states, (0, 0, 0, embedded.size(1) - length))
            outputs.append((padded_states.transpose(0, 1), *final_states))
        inverse_order = lengths.argsort(stable=True).argsort()
        states, hidden, cell = (
            torch.cat(tensors, 1)[:, inverse_order] for tensors in zip(*outputs, strict=True)
        )
        return states.transpose(0, 1), hidden, cell
