"""An LSTM that runs large inference batches on a CPU in 16-bit integers."""

import torch
from torch import Tensor, nn

from .linear import can_use_int16, quantize_layer, to_contiguous_array

type LSTMState = tuple[Tensor, Tensor]  # Hidden and cell, [layers * directions, batch, size].


class LSTM(nn.LSTM):
    """Like `nn.LSTM` with `batch_first=True`, and with the same parameters."""

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        layer_count: int = 1,
        dropout: float = 0.0,
        bidirectional: bool = False,
    ) -> None:
        super().__init__(
            input_size,
            hidden_size,
            layer_count,
            batch_first=True,
            dropout=dropout if layer_count > 1 else 0,
            bidirectional=bidirectional,
        )

    def forward(  # type: ignore[override]
        self, input: Tensor, hx: LSTMState | None = None
    ) -> tuple[Tensor, LSTMState]:
        if self.training or hx or not can_use_int16(input):
            return super().forward(input, hx)
        hidden, cell = input.new_zeros(2, len(self.all_weights), len(input), self.hidden_size)
        direction_count, outputs = 1 + self.bidirectional, input
        for index, parameters in enumerate(self.all_weights):
            if not (is_backward := bool(index % direction_count)):
                input = outputs
                outputs = input.new_empty(*input.shape[:2], direction_count * self.hidden_size)
            quantize_layer(*_merge_parameters(*parameters)).run_lstm(
                to_contiguous_array(input),
                hidden[index].numpy(),
                cell[index].numpy(),
                outputs.numpy(),
                is_backward,
            )
        return outputs, (hidden, cell)

    def run_tree(self, inputs: Tensor, parents: Tensor, level_sizes: list[int]) -> Tensor:
        """Return the output at each node of a `PrefixTree`, for one layer and one direction."""
        (parameters,), outputs = self.all_weights, []
        layer = quantize_layer(*_merge_parameters(*parameters)) if can_use_int16(inputs) else None
        hidden = cell = inputs.new_zeros(1, self.hidden_size)
        levels = zip(inputs.split(level_sizes), parents.split(level_sizes), strict=True)
        for level_inputs, level_parents in levels:
            hidden, cell = (state.index_select(0, level_parents) for state in (hidden, cell))
            if layer:
                state, steps = hidden.numpy(), to_contiguous_array(level_inputs)[:, None]
                layer.run_lstm(steps, state, cell.numpy(), state[:, None])
            else:
                hidden, cell = torch.lstm_cell(level_inputs, (hidden, cell), *parameters)
            outputs.append(hidden)
        return torch.cat(outputs)


def _merge_parameters(
    input_weight: Tensor, hidden_weight: Tensor, input_bias: Tensor, hidden_bias: Tensor
) -> tuple[Tensor, Tensor]:
    return torch.cat([input_weight, hidden_weight], 1), input_bias + hidden_bias
