"""A linear layer that runs large inference batches on a CPU in 16-bit integers."""

from typing import TYPE_CHECKING

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

if TYPE_CHECKING:
    from ....kernels.int16_layers import Int16Layer

# A smaller batch does not repay quantizing the weights, and a short text never imports Numba.
MIN_INT16_ROW_COUNT = 256


def can_use_int16(inputs: Tensor) -> bool:
    """Return whether `kernels.int16_layers` is the fastest way to process the vectors `inputs`."""
    return (
        torch.is_inference_mode_enabled()
        and not torch.is_autocast_enabled("cpu")
        and inputs.is_cpu
        and inputs.dtype == torch.float32
        and inputs.shape[:-1].numel() >= MIN_INT16_ROW_COUNT
        and torch.cpu.get_capabilities().get("avx2", False)
    )


def to_contiguous_array(tensor: Tensor) -> NDArray[np.float32]:
    return tensor.detach().contiguous().numpy()


def quantize_layer(weight: Tensor, bias: Tensor) -> Int16Layer:
    from ....kernels.int16_layers import Int16Layer

    return Int16Layer(
        to_contiguous_array(weight), to_contiguous_array(bias), torch.get_num_threads()
    )


def apply_linear(inputs: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    if not can_use_int16(inputs):
        return functional.linear(inputs, weight, bias)
    outputs = quantize_layer(weight, bias).run_linear(to_contiguous_array(inputs.flatten(0, -2)))
    return torch.from_numpy(outputs).unflatten(0, inputs.shape[:-1])


class Linear(nn.Linear):
    def forward(self, input: Tensor) -> Tensor:
        return apply_linear(input, self.weight, self.bias)
