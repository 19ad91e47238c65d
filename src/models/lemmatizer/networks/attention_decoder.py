"""The lemmatizer paper's decoder: a stacked LSTM with attention and input feeding.

Both follow Luong, Pham and Manning (2015), sections 3.1 and 3.3.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from ..alphabet import PAD
from ..decoding.beam_search import run_beam_search, search_best_hypothesis
from ..decoding.search import Hypothesis, SearchOptions
from .batch import Batch
from .interface import Decoder, Encoding, NetworkShape
from .teacher_forcing import compute_sequence_losses, prepend_start

MIN_ONEDNN_BATCH_SIZE = 32
# A hypothesis has at most MAX_LENGTH_RATIO * focus length + EXTRA_LENGTH symbols.
MAX_LENGTH_RATIO, EXTRA_LENGTH = 2, 20


class AttentionMemory(NamedTuple):
    values: Tensor  # [batch, focus_length, hidden_size]
    keys: Tensor  # [batch, hidden_size, focus_length]
    mask: Tensor  # [batch, 1, focus_length]: 0 over the focus, and -inf after it.

    def compute_context(self, queries: Tensor) -> Tensor:
        """Return the context vector of each query; both are [batch, beam_width, hidden_size]."""
        return torch.baddbmm(self.mask, queries, self.keys).softmax(2) @ self.values


class LSTMCell(nn.LSTMCell):
    """For CPU inference, run as a one-step LSTM in oneDNN, which is often twice as fast."""

    def forward(
        self, input: Tensor, hx: tuple[Tensor, Tensor] | None = None
    ) -> tuple[Tensor, Tensor]:
        if (
            torch.is_grad_enabled()
            or input.is_cuda
            or torch.is_autocast_enabled("cpu")
            or hx is None
            or len(input) < MIN_ONEDNN_BATCH_SIZE
        ):
            return super().forward(input, hx)
        weights, state = tuple(self.parameters()), [tensor[None] for tensor in hx]
        _, hidden, cell = torch.lstm(input[None], state, weights, True, 1, 0, False, False, False)
        return hidden[0], cell[0]


class AttentionDecoder(Decoder):
    """Its state is [previous output, h1, c1, h2, c2, …], each [path_count, hidden_size]."""

    rescores = False  # Its search returns the same scores as `score_lemmas`.

    def __init__(self, shape: NetworkShape) -> None:
        super().__init__()
        hidden_size = shape.hidden_size
        self.embedding = nn.Embedding(shape.symbol_count, shape.embedding_size, padding_idx=PAD)
        input_sizes = [shape.embedding_size + hidden_size] + [hidden_size] * (shape.layer_count - 1)
        self.cells = nn.ModuleList(LSTMCell(size, hidden_size) for size in input_sizes)
        self.attention = nn.Linear(hidden_size, hidden_size, bias=False)
        self.combine = nn.Linear(2 * hidden_size, hidden_size, bias=False)
        self.generator = nn.Linear(hidden_size, shape.symbol_count)
        self.dropout = nn.Dropout(shape.dropout)

    def compute_loss(self, encoding: Encoding, batch: Batch, label_smoothing: float) -> Tensor:
        logits = self._compute_logits(*self._initialize_state(encoding), batch.lemmas)
        return compute_sequence_losses(logits, batch.lemmas, label_smoothing).sum()

    def score_lemmas(self, encoding: Encoding, example_indices: Tensor, lemmas: Tensor) -> Tensor:
        memory, state = self._initialize_state(encoding)
        memory = AttentionMemory(*(tensor[example_indices] for tensor in memory))
        logits = self._compute_logits(memory, [tensor[example_indices] for tensor in state], lemmas)
        return -compute_sequence_losses(logits, lemmas, label_smoothing=0.0)

    def propose_lemmas(self, encoding: Encoding, options: SearchOptions) -> list[list[Hypothesis]]:
        memory, state = self._initialize_state(encoding)
        max_lengths = MAX_LENGTH_RATIO * encoding.lengths + EXTRA_LENGTH
        arguments = self._extend_paths, list(memory), state, max_lengths, options.beam_width
        if options.hypothesis_count == 1:
            return search_best_hypothesis(*arguments)
        return run_beam_search(*arguments, options.hypothesis_count).hypotheses

    def _initialize_state(self, encoding: Encoding) -> tuple[AttentionMemory, list[Tensor]]:
        values = encoding.states
        positions = torch.arange(values.size(1), device=values.device)
        is_padding = positions >= encoding.lengths[:, None, None]
        mask = torch.zeros_like(is_padding, dtype=values.dtype).masked_fill(is_padding, -torch.inf)
        keys = (values @ self.attention.weight).transpose(1, 2)  # The "general" score, h' W m.
        layer_states = encoding.final_states
        if layer_states is None:
            # In a BiLSTM these halves are the last states of the two directions in the focus.
            half_size = values.size(2) // 2
            last_values = values[torch.arange(len(values)), encoding.lengths - 1]
            summary = torch.cat([last_values[:, :half_size], values[:, 0, half_size:]], 1)
            layer_states = [summary] * 2 * len(self.cells)
        return AttentionMemory(values, keys, mask), [
            torch.zeros_like(layer_states[0]),
            *layer_states,
        ]

    def _compute_logits(
        self, memory: AttentionMemory, state: list[Tensor], lemmas: Tensor
    ) -> Tensor:
        """Return teacher-forced logits, [lemma_count, lemma_length + 1, symbol_count]."""
        outputs = []
        for embedded in self.embedding(prepend_start(lemmas)).unbind(1):
            state = self._advance_state(embedded, memory, state)
            outputs.append(state[0])
        return self.generator(torch.stack(outputs, 1)).float()

    def _extend_paths(
        self, symbols: Tensor, memory: list[Tensor], state: list[Tensor], path_mask: Tensor
    ) -> tuple[Tensor, list[Tensor]]:
        embedded = self.embedding(symbols)
        state = self._advance_state(embedded, AttentionMemory(*memory), state, path_mask)
        return self.generator(state[0]).float().log_softmax(1), state

    def _advance_state(
        self,
        embedded: Tensor,
        memory: AttentionMemory,
        state: list[Tensor],
        path_mask: Tensor | None = None,
    ) -> list[Tensor]:
        """Advance one path per example, or per true cell of `path_mask` [batch, beam_width]."""
        output = torch.cat([embedded.to(state[0].dtype), state[0]], 1)
        layer_states: list[Tensor] = []
        for lstm_cell, hidden, cell in zip(self.cells, state[1::2], state[2::2], strict=True):
            output, cell = lstm_cell(
                self.dropout(output) if layer_states else output, (hidden, cell)
            )
            layer_states += [output, cell]
        if path_mask is None:
            context = memory.compute_context(output[:, None])[:, 0]
        else:  # The paths of one example share one copy of its memory.
            queries = output.new_zeros(*path_mask.shape, output.size(1))
            context = memory.compute_context(queries.index_put_((path_mask,), output))[path_mask]
        return [self.dropout(self.combine(torch.cat([context, output], 1)).tanh()), *layer_states]
