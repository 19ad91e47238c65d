"""The CTC loss (Graves et al. 2006), with a deterministic gradient on every device.

PyTorch's CUDA kernel accumulates its gradient in an arbitrary order, so on a GPU the forward
recursion runs as matrix products instead. A target l1 … ln has the 2n + 1 *states* blank, l1,
blank, …, ln, blank. From a state, a path stays, advances by one, or skips the blank between two
different symbols. With A the matrix of these transitions, and y_t the probability that frame t
emits each state's symbol, the probabilities of reaching the states are

    alpha_t = (alpha_{t-1} A) * y_t,

and the target's probability is the sum over its last two states after the last frame.
"""

import torch
from torch import Tensor
from torch.nn import functional

from ..alphabet import PAD

BLANK = PAD


def compute_ctc_losses(
    frames: Tensor, frame_counts: Tensor, targets: Tensor, zero_infinity: bool
) -> Tensor:
    """Return the negative log-probability of each of the padded `targets`, [batch].

    `frames` holds log-probabilities, [batch, frame_count, symbol_count]. The loss of a target that
    needs more than its `frame_counts` is infinite, or 0 with `zero_infinity`.
    """
    if frames.is_cuda:
        return compute_ctc_losses_by_products(frames, frame_counts, targets, zero_infinity)
    target_lengths = (targets != PAD).sum(1)
    return functional.ctc_loss(
        frames.transpose(0, 1), targets, frame_counts, target_lengths, BLANK, "none", zero_infinity
    )


def compute_ctc_losses_by_products(
    frames: Tensor, frame_counts: Tensor, targets: Tensor, zero_infinity: bool
) -> Tensor:
    """Probabilities have double precision, so a loss above about 700 nats counts as infinite."""
    _, frame_count, symbol_count = frames.shape
    symbols = functional.pad(targets[..., None], (1, 0), value=BLANK).flatten(1)
    symbols = functional.pad(symbols, (0, 1), value=BLANK)  # [batch, state_count]
    states = torch.arange(symbols.size(1), device=frames.device)
    steps = states - states[:, None]
    can_skip = (steps == 2) & (symbols[:, :, None] != symbols[:, None])
    transitions = ((steps == 0) | (steps == 1) | can_skip).double()

    # Padding frames emit the blank, and one is appended, so every path ends in the last state.
    is_symbol = symbols[:, None] == torch.arange(symbol_count, device=frames.device)[:, None]
    emissions = functional.pad(frames.double().exp() @ is_symbol.double(), (0, 0, 0, 1))
    is_padding = torch.arange(frame_count + 1, device=frames.device) >= frame_counts[:, None]
    is_last_state = states == 2 * (targets != PAD).sum(1, keepdim=True)
    emissions = torch.where(is_padding[..., None], is_last_state[:, None], emissions)

    alpha = (states == 0).double().expand(len(frames), 1, -1)
    for frame_emissions in emissions.split(1, dim=1):
        alpha = alpha.bmm(transitions) * frame_emissions
    probabilities = alpha.sum((1, 2))
    is_possible = probabilities > torch.finfo(torch.float64).tiny
    losses = -probabilities.where(is_possible, 1.0).log().float()
    return losses if zero_infinity else losses.where(is_possible, torch.inf)
