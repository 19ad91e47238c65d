"""The input and the loss of an autoregressive decoder that is given the whole lemma."""

from torch import Tensor
from torch.nn import functional

from ..alphabet import END, PAD, START


def prepend_start(lemmas: Tensor) -> Tensor:
    """Return the decoder's input, [lemma_count, lemma_length + 1]."""
    return functional.pad(lemmas, (1, 0), value=START)


def append_end(lemmas: Tensor) -> Tensor:
    """Return the decoder's target, [lemma_count, lemma_length + 1]."""
    lengths = (lemmas != PAD).sum(1, keepdim=True)
    return functional.pad(lemmas, (0, 1), value=PAD).scatter(1, lengths, END)


def compute_sequence_losses(logits: Tensor, lemmas: Tensor, label_smoothing: float) -> Tensor:
    """Return the cross-entropy of each lemma followed by END, [lemma_count].

    `logits` has shape [lemma_count, lemma_length + 1, symbol_count].
    """
    targets = append_end(lemmas)
    losses = functional.cross_entropy(
        logits.flatten(0, 1),
        targets.flatten(),
        ignore_index=PAD,
        reduction="none",
        label_smoothing=label_smoothing,
    )
    return losses.view_as(targets).sum(1)
