"""The Muon optimizer (Jordan et al. 2024) for hidden weight matrices, with AdamW for the rest.

Muon sets all singular values of the momentum to about 1, so that it learns rare directions as fast
as common ones. `torch.optim.Muon` accepts only matrices and always computes in bfloat16, which most
laptop processors lack.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

MOMENTUM = 0.9
ADAM_BETAS = (0.9, 0.98)
NEWTON_SCHULZ_COEFFICIENTS = (3.4445, -4.7750, 2.0315)  # From the authors.
NEWTON_SCHULZ_ITERATIONS = 3
ADAM_UPDATE_RMS = 0.2  # Scaling to AdamW's typical update lets both share a learning rate.
# Submodules of these names use AdamW: they have a row per symbol, and rare rows should stay small.
ADAM_MODULE_NAMES = ("embedding", "generator", "normalizer", "heads")


class Muon(torch.optim.AdamW):
    def __init__(
        self, network: nn.Module, lr: float, weight_decay: float, use_bfloat16: bool
    ) -> None:
        muon_parameters: list[Tensor] = []
        adam_parameters: list[Tensor] = []
        for name, parameter in network.named_parameters():
            uses_adam = parameter.ndim != 2 or not set(name.split(".")).isdisjoint(
                ADAM_MODULE_NAMES
            )
            (adam_parameters if uses_adam else muon_parameters).append(parameter)
        # A GPU may scale the loss, and a fused step would unscale only AdamW's gradients.
        fused = next(network.parameters()).is_cpu
        groups = [{"params": adam_parameters}, {"params": muon_parameters}]
        super().__init__(groups, lr, ADAM_BETAS, weight_decay=weight_decay, fused=fused)
        self.dtype = torch.bfloat16 if use_bfloat16 else torch.float32

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        loss = closure() if closure else None
        group = self.param_groups[1]
        with torch.no_grad():
            for parameter in group["params"]:
                if parameter.grad is None:
                    continue
                state = self.state[parameter]
                if not state:  # AdamW's `load_state_dict` requires a step.
                    state |= {"momentum": torch.zeros_like(parameter), "step": torch.zeros(())}
                momentum = state["momentum"].lerp_(parameter.grad, 1 - MOMENTUM)
                update = _orthogonalize_matrix(
                    parameter.grad.lerp(momentum, MOMENTUM).to(self.dtype)
                )
                step_size = group["lr"] * ADAM_UPDATE_RMS * max(parameter.shape) ** 0.5
                parameter.mul_(1 - group["lr"] * group["weight_decay"]).add_(
                    update, alpha=-step_size
                )
                parameter.grad = None  # AdamW skips a parameter without a gradient.
        super().step()
        return loss


def _orthogonalize_matrix(matrix: Tensor) -> Tensor:
    if matrix.size(0) > matrix.size(1):
        return _orthogonalize_matrix(matrix.T).T
    a, b, c = NEWTON_SCHULZ_COEFFICIENTS
    matrix = matrix / matrix.norm().clamp(min=1e-7)
    for _ in range(NEWTON_SCHULZ_ITERATIONS):
        gram = matrix @ matrix.T
        matrix = matrix.addmm(gram.addmm(gram, gram, beta=b, alpha=c), matrix, beta=a)
    return matrix
