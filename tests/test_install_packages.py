"""`scripts/install-packages` selects a PyTorch build. A mock of uv prints the selection."""

import subprocess
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[1] / "scripts/install-packages"
MOCK_UV = 'if [ "$2" = compile ]; then exit "$PROBE_STATUS"; fi; echo "[$UV_TORCH_BACKEND] $*"'


@pytest.mark.parametrize(
    ("programs", "environment", "expected_backend"),
    [
        ({}, {}, "cpu"),
        ({}, {"PROBE_STATUS": "2"}, ""),
        ({}, {"UV_TORCH_BACKEND": "cu126"}, "cu126"),
        ({"nvidia-smi": ""}, {}, ""),
        ({"sbatch": ""}, {}, ""),
        ({"uname": "echo Darwin"}, {}, ""),
    ],
)
def test_script_selects_torch_backend(tmp_path, programs, environment, expected_backend):
    for name, code in ({"uv": MOCK_UV, "uname": "echo Linux"} | programs).items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{code}\n")
        (tmp_path / name).chmod(0o755)
    environment = {"PATH": str(tmp_path), "UV": "uv", "PROBE_STATUS": "0"} | environment
    output = subprocess.check_output([SCRIPT, "venv", "torch"], env=environment, text=True)
    command = "pip install --python venv --only-binary :all: --compile-bytecode torch"
    assert output.splitlines()[-1] == f"[{expected_backend}] {command}"
