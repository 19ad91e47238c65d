"""The default decoder: CTC proposes lemmas, and an LSTM with attention rescores them.

Both read one encoder and are trained jointly (Watanabe et al. 2017). CTC is monotonic, so it learns
to copy a stem from few examples, but it predicts each symbol independently of the others. The
rescorer models that dependence. It does no search, so it scores all symbols of a lemma in one pass.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..alphabet import PAD
from .batch import Batch
from .ctc_decoder import CTCDecoder
from .interface import Decoder, Encoding, NetworkShape, copy_matching_weights
from .linear import Linear
from .lstm import LSTM
from .prefix_tree import build_prefix_tree
from .teacher_forcing import append_end, compute_sequence_losses, prepend_start

MAX_RELATIVE_POSITION = 8  # Attention learns a bias for each offset from the diagonal up to this.
MAX_COPY_BONUS = 6.0  # The most that attending to a source symbol adds to that symbol's logit.


class Rescorer(nn.Module):
    """A one-layer LSTM with attention over the focus, and a gate for copying its symbols."""

    def __init__(self, shape: NetworkShape) -> None:
        super().__init__()
        size = shape.hidden_size // 2
        offsets = torch.arange(-MAX_RELATIVE_POSITION, MAX_RELATIVE_POSITION + 1)
        self.embedding = nn.Embedding(shape.symbol_count, shape.embedding_size, padding_idx=PAD)
        self.lstm = LSTM(shape.embedding_size, size)
        self.memory = Linear(shape.hidden_size, 2 * size)
        self.position_bias = nn.Parameter(-0.5 * offsets.abs())
        self.combine = Linear(2 * size, size)
        self.generator = Linear(size, 1 + shape.symbol_count)  # The copy gate, then the logits.
        self.dropout = nn.Dropout(shape.dropout)

    def forward(self, encoding: Encoding, lemmas: Tensor, label_smoothing: float) -> Tensor:
        """Return the negative log-probability of each example's lemma, [batch]."""
        queries, _ = self.lstm(self.embedding(prepend_start(lemmas)))
        positions = torch.arange(queries.size(1), device=lemmas.device)
        attention, context = self._compute_attention(encoding, queries, positions)
        logits = self._compute_logits(queries, attention, context, encoding.symbols[:, None])
        return compute_sequence_losses(logits, lemmas, label_smoothing)

    def score_lemmas(self, encoding: Encoding, example_indices: Tensor, lemmas: Tensor) -> Tensor:
        """Return each lemma's log-probability, computing each prefix once for each example."""
        tree = build_prefix_tree(example_indices, prepend_start(lemmas))
        queries = self.lstm.run_tree(self.embedding(tree.symbols), tree.parents, tree.level_sizes)
        # For the attention, the nodes are padded to [batch, max_node_count].
        width, node_ids = (
            int(tree.ranks.max()) + 1,
            torch.arange(len(queries), device=lemmas.device),
        )
        cells = tree.example_indices * width + tree.ranks
        nodes = (
            cells.new_zeros(len(encoding.states) * width)
            .scatter_(0, cells, node_ids)
            .view(-1, width)
        )
        padded = self._compute_attention(
            encoding, functional.embedding(nodes, queries), tree.depths[nodes]
        )
        attention, context = (tensor.flatten(0, 1).index_select(0, cells) for tensor in padded)
        source_symbols = encoding.symbols.index_select(0, tree.example_indices)
        logits = self._compute_logits(queries, attention, context, source_symbols)
        targets = append_end(lemmas)
        return logits.log_softmax(1)[tree.paths, targets].where(targets != PAD, 0).sum(1)

    def _compute_attention(
        self, encoding: Encoding, queries: Tensor, positions: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Return the attention weights over the focus, and the context vector, of each query.

        `queries` is [batch, query_count, size], and `positions` has each one's index in its lemma.
        """
        keys, values = self.memory(encoding.states).chunk(2, 2)  # [batch, focus_length, size]
        source_positions = torch.arange(keys.size(1), device=keys.device)
        target_positions = torch.arange(1, int(positions.max()) + 2, device=keys.device)
        offsets = source_positions - target_positions[:, None]
        offsets = offsets.clamp(-MAX_RELATIVE_POSITION, MAX_RELATIVE_POSITION)
        bias = functional.embedding(positions, self.position_bias[offsets + MAX_RELATIVE_POSITION])
        is_padding = source_positions >= encoding.lengths[:, None, None]
        attention = (queries @ keys.mT + bias).masked_fill_(is_padding, -torch.inf).softmax(2)
        return attention, attention @ values

    def _compute_logits(
        self, queries: Tensor, attention: Tensor, context: Tensor, source_symbols: Tensor
    ) -> Tensor:
        """Return the logits of the symbol after each query, [..., symbol_count]."""
        output = _compute_tanh(self.combine(torch.cat([context, queries], -1)))
        output = self.generator(self.dropout(output)).float()
        copy_gate, logits = MAX_COPY_BONUS * output[..., :1].sigmoid(), output[..., 1:]
        return logits.scatter_add(-1, source_symbols.expand_as(attention), copy_gate * attention)


class HybridDecoder(CTCDecoder):
    rescores = True
    max_score_gap = 4.0  # Narrower than CTC's, because each hypothesis is rescored.

    def __init__(self, shape: NetworkShape) -> None:
        super().__init__(shape)
        self.rescorer = Rescorer(shape)

    def compute_loss(self, encoding: Encoding, batch: Batch, label_smoothing: float) -> Tensor:
        ctc_loss = super().compute_loss(encoding, batch, label_smoothing)
        losses = self.rescorer(encoding, batch.lemmas, label_smoothing)
        return ctc_loss + (losses * (batch.lemmas[:, 0] != PAD)).sum()

    def score_lemmas(self, encoding: Encoding, example_indices: Tensor, lemmas: Tensor) -> Tensor:
        return self.rescorer.score_lemmas(encoding, example_indices, lemmas)

    def copy_weights(self, source: Decoder) -> None:
        super().copy_weights(source)
        if isinstance(source, HybridDecoder):
            copy_matching_weights(self.rescorer, source.rescorer)


def _compute_tanh(values: Tensor) -> Tensor:
    """Equivalent to `torch.tanh`, which is five times slower on some processors."""
    return 2 * (2 * values).sigmoid() - 1
