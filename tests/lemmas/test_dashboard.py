"""`mouvance dashboard`, on stored runs of earlier formats and on a run that is still training."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
from tensorboard.backend.event_processing.plugin_event_multiplexer import EventMultiplexer

import mouvance
from mouvance import MouvanceError
from mouvance.training.event_files import EventExporter


@pytest.fixture
def sweep_directory(tmp_path):
    for index in (1, 2):
        shutil.copytree(
            Path(__file__).with_name(f"run_format_{index}"), tmp_path / f"sweep/{index}"
        )
    return tmp_path / "sweep"


def read_losses(multiplexer, log_directory):
    multiplexer.AddRunsFromDirectory(str(log_directory)).Reload()
    return {
        name[0]: [
            (event.step, round(event.tensor_proto.float_val[0]))
            for event in multiplexer.Tensors(name, "network/loss")
        ]
        for name, tags in multiplexer.Runs().items()
        if "network/loss" in tags["tensors"]
    }


def test_events_follow_growing_logs_and_skip_foreign_records(sweep_directory, tmp_path, capsys):
    (sweep_directory / "other").mkdir()
    (sweep_directory / "other/run.json").write_text("[]")
    (log_directory := tmp_path / "events").mkdir()
    exporter, multiplexer = EventExporter([sweep_directory], log_directory), EventMultiplexer()
    assert exporter.export_runs() == 2
    assert read_losses(multiplexer, log_directory) == {"2": [(1062, 16)]}

    for index in (1, 2):
        path = sweep_directory / f"{index}/logs/version_1/metrics.csv"
        path.parent.mkdir(parents=True)
        path.write_text("loss,step\n9,2000\n8")  # The last row is still being written.
    exporter.export_runs()
    expected = {"1": [(2000, 9)], "2": [(1062, 16), (2000, 9)]}
    assert read_losses(multiplexer, log_directory) == expected
    assert capsys.readouterr().err.count("is not the record of a mouvance run") == 1


def test_server_listens_on_loopback_and_leaves_no_files(sweep_directory, tmp_path, monkeypatch):
    (temporary_directory := tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary_directory))
    paths = sorted(sweep_directory.rglob("*"))
    command = [sys.executable, "-m", "mouvance", "dashboard", sweep_directory, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            message = next(line for line in server.stderr if line.startswith("Serving 2 runs"))
            url = re.search(r"http://127\.0\.0\.1:\d+/", message)[0]
            with httpx.Client(trust_env=False, timeout=60) as client:
                assert "hparams" in client.get(f"{url}data/plugins_listing").json()
                assert client.get(url, headers={"Host": "example.test"}).status_code == 400
        finally:
            server.terminate()
    assert sorted(sweep_directory.rglob("*")) == paths
    assert not list(temporary_directory.glob("mouvance-*"))


def test_missing_runs_and_missing_extra_are_reported(sweep_directory, tmp_path, monkeypatch):
    with pytest.raises(MouvanceError, match="missing contains no training run"):
        mouvance.serve_dashboard(tmp_path / "missing")
    monkeypatch.setitem(sys.modules, "tensorboard", None)
    with pytest.raises(MouvanceError, match="`dashboard` extra"):
        mouvance.serve_dashboard(sweep_directory)
