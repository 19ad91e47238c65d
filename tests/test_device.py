"""Tests of device selection and of `check-gpu`, with a mock GPU."""

import pytest
import torch

from mouvance import MouvanceError
from mouvance.kernels import device


@pytest.fixture
def install_mock_gpu(monkeypatch):
    """Return a function that mocks a GPU, on which allocation fails if given `error_message`."""
    original_ones = torch.ones

    def install_gpu(error_message=None):
        def allocate_ones(*shape, device):
            if error_message:
                raise RuntimeError(error_message)
            return original_ones(*shape)

        monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
        monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
        monkeypatch.setattr(torch, "ones", allocate_ones)

    monkeypatch.setenv(device.DEVICE_VARIABLE, "")
    for name in ("_detect_device", "_diagnose_cuda"):  # Give each test empty caches.
        monkeypatch.setattr(device, name, device.cache(getattr(device, name).__wrapped__))
    return install_gpu


def test_unusable_gpu_falls_back_to_cpu_unless_cuda_is_requested(install_mock_gpu, capsys):
    install_mock_gpu(
        "CUDA error: no kernel image is available for execution on the device\nFor debugging…"
    )
    assert device.choose_device() == device.choose_device() == "cpu"
    assert capsys.readouterr().err.count("no kernel image") == 1
    with pytest.raises(MouvanceError, match=r"no kernel image.*device\)$"):
        device.choose_device("cuda")


def test_working_gpu_is_used_unless_cpu_is_requested(install_mock_gpu):
    install_mock_gpu()
    assert device.choose_device() == "cuda"
    device.set_device("cpu")
    assert (device.choose_device(), device.choose_device("cuda")) == ("cpu", "cuda")
    with pytest.raises(MouvanceError, match="got tpu"):
        device.set_device("tpu")
