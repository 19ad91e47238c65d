"""The example of docs/extending.md, run as written in a directory outside the checkout."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from mouvance import Lemmatizer, MouvanceError

PAGE = (Path(__file__).parents[2] / "docs/extending.md").read_text("utf-8")


def test_external_network_is_trained_evaluated_packaged_and_used(tmp_path):
    files = re.findall(r"^`([\w/.]+)` (?:.+\n)+\n```\w+\n((?s:.*?))^```", PAGE, re.M)
    assert len(files) == 4
    for name, contents in files:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(contents)
    (script,) = re.findall(r"^```console\n(.*?)^```", PAGE, re.M | re.S)
    site_directory = tmp_path / "site"
    environment = os.environ | {
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
        "PYTHONPATH": str(site_directory),
        # Install offline, and outside the test environment. For pip, 0 disables the isolation.
        "PIP_TARGET": str(site_directory),
        "PIP_NO_INDEX": "1",
        "PIP_NO_BUILD_ISOLATION": "0",
    }
    result = subprocess.run(
        ["sh", "-ec", script], cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8"
    )
    assert result.returncode == 0, result.stderr

    rows = [line.split("\t")[:2] for line in result.stdout.strip().splitlines()[-3:]]
    assert rows == [["Cuningan", "kuningas"], ["poica", "poika"], ["tuli", "tulla"]]
    metrics = json.loads((tmp_path / "run/metrics.json").read_bytes())
    assert metrics["systems"]["conv+positionwise, chunk 3"]["accuracy"] > 50
    settings = json.loads((tmp_path / "convnet-model/config.json").read_bytes())["settings"]
    assert settings["encoder"] == {"name": "conv", "kernel_size": 5}
    with pytest.raises(MouvanceError, match="convnet-model: no encoder is registered as 'conv'"):
        Lemmatizer.load(tmp_path / "convnet-model")  # This process lacks the package.
