"""Select the PyTorch device for the whole package, by running a test computation on the GPU."""

import logging
import os
import warnings
from functools import cache
from typing import TYPE_CHECKING

from ..errors import MouvanceError

if TYPE_CHECKING:
    import torch

logger = logging.getLogger(__name__)

DEVICE_VARIABLE = "MOUVANCE_DEVICE"
DEVICES = ("auto", "cpu", "cuda")
# A CPU's batches are sized to fit its cache. At that size a GPU waits for kernel launches.
_GPU_BATCH_FACTOR = 16
_NO_GPU_MESSAGE = "PyTorch finds no CUDA device"


def choose_device(requested_device: str = "auto") -> str:
    """Return `cpu` or `cuda`.

    `auto` means the value of MOUVANCE_DEVICE if that is set, and otherwise a GPU if one works.
    """
    setting_name = "device"
    if requested_device == "auto":
        setting_name = DEVICE_VARIABLE
        requested_device = os.environ.get(DEVICE_VARIABLE) or "auto"
    if requested_device not in DEVICES:
        raise MouvanceError(f"{setting_name} must be auto, cpu or cuda, got {requested_device}")
    if requested_device == "cpu":
        return "cpu"
    if requested_device == "auto":
        return _detect_device()
    if error_message := _diagnose_cuda():
        raise MouvanceError(f"{setting_name} is set to cuda, but {error_message}")
    return "cuda"


def set_device(requested_device: str) -> None:
    """Apply `--device`: make `auto` resolve to it in this process and its child processes."""
    if requested_device != "auto":
        os.environ[DEVICE_VARIABLE] = choose_device(requested_device)


def scale_batch_size(cpu_batch_size: int, device: torch.device) -> int:
    """Return the size of an inference batch on `device`."""
    return cpu_batch_size * (_GPU_BATCH_FACTOR if device.type == "cuda" else 1)


def has_cpu_bfloat16() -> bool:
    """Return whether the CPU has AVX-512 bfloat16 instructions."""
    import torch

    return torch.cpu.get_capabilities().get("avx512_bf16", False)


@cache
def _detect_device() -> str:
    error_message = _diagnose_cuda()
    if error_message and error_message != _NO_GPU_MESSAGE:
        logger.warning(f"Using the CPU, because {error_message}")
    return "cpu" if error_message else "cuda"


@cache
def _diagnose_cuda() -> str:
    """Return the reason why the GPU cannot be used, or an empty string if it can.

    `torch.cuda.is_available` is true even for a GPU for which this PyTorch build has no kernels.
    """
    # cuBLAS reads this variable once, at initialization, and is deterministic only if it is set.
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    import torch

    with warnings.catch_warnings(action="ignore"):
        if not torch.cuda.is_available():
            return _NO_GPU_MESSAGE
        # Each process of a distributed run tests its own GPU, so that not all allocate on GPU 0.
        rank = os.environ.get("LOCAL_RANK") or os.environ.get("SLURM_LOCALID") or "0"
        try:
            matrix = torch.ones(2, 2, device=f"cuda:{int(rank) % torch.cuda.device_count()}")
            (matrix @ matrix).sum().item()
        except RuntimeError as error:
            return f"PyTorch cannot compute on this GPU ({str(error).strip().splitlines()[0]})"
    return ""
