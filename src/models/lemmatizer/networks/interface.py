"""The interface of a lemmatizer network: an encoder, and a decoder that reads its output.

Any encoder combines with any decoder. Code outside this package uses only this interface.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import torch
from torch import Tensor, nn

from ..alphabet import PAD
from ..decoding.search import Hypothesis, SearchOptions
from .batch import Batch


@dataclass(frozen=True)
class NetworkShape:
    """The settings that a network's encoder and decoder share.

    Attributes:
        symbol_count: The size of the alphabet, including the special symbols.
        embedding_size: The setting `model.embedding`.
        hidden_size: The setting `model.hidden`, which is the size of each encoder state.
        layer_count: The setting `model.layers`.
        dropout: The setting `model.dropout`.
        joined: Whether the focus is a whole chunk, whose lemmas are decoded as one string.
        normalizes: Whether the decoder also learns normalized spellings.
    """

    symbol_count: int
    embedding_size: int
    hidden_size: int
    layer_count: int
    dropout: float
    joined: bool = False
    normalizes: bool = False


class Encoding(NamedTuple):
    """An encoder's output over each example's focus, the span of the source to lemmatize.

    Attributes:
        states: The state of each focus symbol, [batch, focus_length, hidden_size].
        symbols: The focus symbols, [batch, focus_length].
        lengths: The length of each focus, [batch]. Later positions hold arbitrary values.
        final_states: A recurrent encoder's last hidden and cell state in each layer, in the
            order h1, c1, h2, c2, …, each [batch, hidden_size]; or None.
    """

    states: Tensor
    symbols: Tensor
    lengths: Tensor
    final_states: list[Tensor] | None = None


class Encoder(nn.Module, ABC):
    """The base class of encoders. A subclass implements `forward`.

    Its constructor takes a `NetworkShape`, and then each option of `model.encoder` by keyword.
    """

    @abstractmethod
    def forward(self, source: Tensor) -> Tensor:
        """Compute a state for each source symbol.

        Args:
            source: Symbol IDs, [batch, source_length], padded on the right with 0.

        Returns:
            The states, [batch, source_length, hidden_size].
        """

    def encode_batch(self, batch: Batch) -> Encoding:
        """Encode each example's source, and select the states of its focus.

        Args:
            batch: The examples.

        Returns:
            The decoder's input.
        """
        return select_focus(batch, self(batch.source))


class Decoder(nn.Module, ABC):
    """The base class of decoders. A subclass implements `propose_lemmas` and `score_lemmas`.

    Its constructor takes a `NetworkShape`, and then each option of `model.decoder` by keyword.

    Attributes:
        rescores: Whether the lemmatizer calls `score_lemmas` on all of a word's candidates, those
            from the lexicon included, and gives the scores to the reranker.
        supports_norms: Whether the decoder implements `propose_norms`. Its `compute_loss` must then
            also train on `batch.norms`.
    """

    rescores: ClassVar[bool] = True
    supports_norms: ClassVar[bool] = False

    @abstractmethod
    def propose_lemmas(self, encoding: Encoding, options: SearchOptions) -> list[list[Hypothesis]]:
        """Search for each example's most probable lemmas.

        Args:
            encoding: The encoded examples.
            options: The beam width, the number of hypotheses and the known lemmas.

        Returns:
            Up to `options.hypothesis_count` hypotheses for each example, best first.
        """

    @abstractmethod
    def score_lemmas(self, encoding: Encoding, example_indices: Tensor, lemmas: Tensor) -> Tensor:
        """Score given lemmas.

        Args:
            encoding: The encoded examples.
            example_indices: The example that each lemma belongs to, [lemma_count].
            lemmas: Symbol IDs, [lemma_count, lemma_length], padded on the right with 0.

        Returns:
            The log-probability of each lemma, [lemma_count].
        """

    def compute_loss(self, encoding: Encoding, batch: Batch, label_smoothing: float) -> Tensor:
        """Compute the training loss, by default the negative log-likelihood from `score_lemmas`.

        Args:
            encoding: The encoded examples.
            batch: The examples, with their gold lemmas.
            label_smoothing: The setting `model.optimiser.label_smoothing`, which the default
                implementation does not use.

        Returns:
            The loss summed over the batch, a scalar.
        """
        example_indices = torch.arange(len(batch.lemmas), device=batch.lemmas.device)
        log_probabilities = self.score_lemmas(encoding, example_indices, batch.lemmas)
        return -log_probabilities[batch.lemmas[:, 0] != PAD].sum()

    def propose_norms(self, encoding: Encoding, options: SearchOptions) -> list[list[Hypothesis]]:
        """Search for each example's most probable normalized spellings.

        Args:
            encoding: The encoded examples.
            options: The beam width, the number of hypotheses and the known spellings.

        Returns:
            Up to `options.hypothesis_count` hypotheses for each example, best first.

        Raises:
            NotImplementedError: If `supports_norms` is false.
        """
        raise NotImplementedError(f"{type(self).__name__} does not predict normalized spellings")

    def copy_weights(self, source: Decoder) -> None:
        """Initialize this decoder from another, for `model.init` with `model.inherit=false`.

        Args:
            source: A trained decoder, whose alphabet is a prefix of this one's. By default, one of
                another class is ignored.
        """
        if type(source) is type(self):
            copy_matching_weights(self, source)


class Network(nn.Module):
    """An encoder and a decoder."""

    def __init__(self, encoder: Encoder, decoder: Decoder) -> None:
        super().__init__()
        self.encoder, self.decoder = encoder, decoder

    def forward(self, batch: Batch, label_smoothing: float = 0.0) -> Tensor:
        """Return the loss summed over `batch`."""
        return self.decoder.compute_loss(self.encoder.encode_batch(batch), batch, label_smoothing)

    def copy_weights(self, source: Network) -> None:
        """Initialize this network from `source`, whose alphabet is a prefix of this one's."""
        copy_matching_weights(self.encoder, source.encoder)
        self.decoder.copy_weights(source.decoder)


def select_focus(batch: Batch, states: Tensor) -> Encoding:
    """Return the part of `states` [batch, source_length, hidden_size] over each focus."""
    offsets = torch.arange(int(batch.focus_lengths.max()), device=states.device)
    positions = (batch.focus_starts[:, None] + offsets).clamp(max=batch.source.size(1) - 1)
    row_starts = states.size(1) * torch.arange(len(states), device=states.device)[:, None]
    # Copying whole rows is several times faster than `gather`.
    focus_rows = states.flatten(0, 1).index_select(0, (row_starts + positions).flatten())
    focus_states = focus_rows.unflatten(0, positions.shape)
    return Encoding(focus_states, batch.source.gather(1, positions), batch.focus_lengths)


def copy_matching_weights(target: nn.Module, source: nn.Module) -> None:
    """Copy each tensor of `source` into the leading slice of the tensor of that name in `target`.

    Symbols that `source` lacks come last on their axis, and keep their initial values.
    """
    source_tensors = source.state_dict()
    for name, tensor in target.state_dict().items():
        if name in source_tensors and source_tensors[name].ndim == tensor.ndim:
            sizes = map(min, tensor.shape, source_tensors[name].shape, strict=True)
            leading_slice = tuple(map(slice, sizes))
            tensor[leading_slice] = source_tensors[name][leading_slice]
