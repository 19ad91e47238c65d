"""Converting a network's weights to and from the tensors that a model stores."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from ...errors import MouvanceError
from ..store.validation import check_stored_keys

# In half precision, a larger embedding table is stored as int8, with a scale for each row.
MIN_INT8_ELEMENT_COUNT = 100_000
INT8_MAXIMUM = 127
SCALES_SUFFIX = ".scales"

type Tensors = dict[str, NDArray[Any]]


def export_weights(module: nn.Module, half_precision: bool, prefix: str = "") -> Tensors:
    """Buffers keep their type, as they may not fit in 16 bits."""
    embeddings = (
        child for child in module.modules() if isinstance(child, nn.Embedding | nn.EmbeddingBag)
    )
    tables = {
        child.weight for child in embeddings if child.weight.numel() >= MIN_INT8_ELEMENT_COUNT
    }
    tensors = {}
    for name, tensor in module.state_dict(prefix=prefix, keep_vars=True).items():
        array = tensor.detach().cpu().numpy()
        if half_precision and tensor in tables:
            scales = np.abs(array).max(1, keepdims=True) / INT8_MAXIMUM
            tensors[name + SCALES_SUFFIX] = scales
            array = (array / np.where(scales, scales, 1)).round().astype(np.int8)
        elif isinstance(tensor, nn.Parameter):
            array = array.astype(np.float16 if half_precision else np.float32)
        tensors[name] = array
    return tensors


def import_weights(directory: Path, module: nn.Module, tensors: Tensors, prefix: str = "") -> None:
    """Copy `tensors` into `module`. `directory` names the model in errors."""
    parameters = module.state_dict(prefix=prefix)
    shapes = {name: tuple(tensor.shape) for name, tensor in parameters.items()}
    shapes |= {
        name + SCALES_SUFFIX: (len(tensor), 1)
        for name, tensor in parameters.items()
        if tensor.is_floating_point() and name in tensors and tensors[name].dtype == np.int8
    }
    check_stored_keys(directory, "tensor", tensors, shapes)
    for name, shape in shapes.items():
        if tensors[name].shape != shape:
            raise MouvanceError(
                f"cannot load the model in {directory}: tensor {name!r} must have the shape "
                f"{list(shape)}, got {list(tensors[name].shape)}"
            )
    state = {}
    for name in parameters:
        tensor = torch.tensor(tensors[name])
        if (scales := tensors.get(name + SCALES_SUFFIX)) is not None:
            tensor = tensor.float().mul_(torch.tensor(scales))
        state[name.removeprefix(prefix)] = tensor
    module.load_state_dict(state)
