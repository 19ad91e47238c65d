"""Saving, packaging and downloading models."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest

from mouvance import MouvanceError, package_model
from mouvance.models.store.card import Card, get_hub_licence_id
from mouvance.models.store.directory import StoredModel, load_model


def save_toy_model(directory, weight):
    tensors = {"w": np.array([weight], np.float32)}
    StoredModel("toy", {}, tensors, Card("data", "MIT", ""), {"words": ["ja"]}).save(directory)
    return directory


def test_packaging_overwrites_only_the_same_model(tmp_path):
    model, other_model = save_toy_model(tmp_path / "a", 1), save_toy_model(tmp_path / "b", 2)
    package_model(model, tmp_path / "out")
    package_model(model, tmp_path / "out", licence="CC0")
    with pytest.raises(MouvanceError, match="already contains another model"):
        package_model(other_model, tmp_path / "out")
    packaged_model = load_model(tmp_path / "out")
    assert (packaged_model.tensors["w"], packaged_model.card.licence) == (1, "CC0")


def test_model_with_nan_weights_is_not_saved(tmp_path):
    with pytest.raises(MouvanceError, match="tensor 'w' contains NaN"):
        save_toy_model(tmp_path / "a", np.nan)
    assert not list(tmp_path.iterdir())


def test_loading_rejects_missing_and_unknown_card_fields(tmp_path):
    config_path = save_toy_model(tmp_path / "a", 1) / "config.json"
    config = json.loads(config_path.read_text())
    config["card"]["author"] = config["card"].pop("credit")
    config_path.write_text(json.dumps(config))
    with pytest.raises(MouvanceError, match="'credit' is missing; card field 'author' is unknown"):
        load_model(tmp_path / "a")


@pytest.mark.parametrize(
    ("licence", "expected_id"),
    [
        ("CC BY-ND 4.0", "cc-by-nd-4.0"),
        ("Creative Commons Attribution-ShareAlike 4.0 International", "cc-by-sa-4.0"),
        ("Apache License, Version 2.0", "apache-2.0"),
        ("GNU GPLv3", "gpl-3.0"),
        ("LGPL-2.1-or-later", "lgpl-2.1"),
        ("CC0", "cc0-1.0"),
        ("Unlicense", "unlicense"),
        ("not stated", "unknown"),
        ("CC BY 4.0, for research only", "other"),
    ],
)
def test_licence_name_maps_to_hub_id(licence, expected_id):
    assert get_hub_licence_id(licence) == expected_id


@pytest.fixture
def hub_requests(tmp_path, monkeypatch):
    """The paths requested from a mock Hub on loopback, which serves the models in tmp_path/hub."""
    requested_paths = []

    class MockHubHandler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            requested_paths.append(self.path)
            # The path is /OWNER/NAME/resolve/REVISION/FILE.
            _, _, repository_name, *_, file_name = self.path.split("/")
            path = tmp_path / "hub" / repository_name / file_name
            if not path.exists():
                self.send_error(404)
                return
            self.send_response(200)
            self.send_header("X-Repo-Commit", "a" * 40)
            self.send_header("ETag", hashlib.sha1(path.read_bytes()).hexdigest())
            self.send_header("Content-Length", path.stat().st_size)
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(path.read_bytes())

        do_GET = do_HEAD

    server = HTTPServer(("127.0.0.1", 0), MockHubHandler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("HF_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
    yield requested_paths
    server.shutdown()
    server.server_close()


def test_hub_model_is_downloaded_and_cached(hub_requests, cli, tmp_path, monkeypatch):
    save_toy_model(tmp_path / "hub/toy", 3)
    cli("package", "someone/toy@v1", "-o", "first")
    assert load_model(tmp_path / "first").tensors["w"] == 3
    assert "/someone/toy/resolve/v1/config.json" in hub_requests
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    cli("package", "someone/toy@v1", "-o", "second")


def test_invalid_name_reports_cause_and_local_path_is_not_sent(hub_requests, cli, tmp_path):
    (tmp_path / "hub/bert").mkdir(parents=True)
    (tmp_path / "hub/bert/config.json").write_text("{}")
    assert "neither" in cli("package", "hub/absent", "-o", "a", fails=True).stderr
    assert not hub_requests
    assert "HTTP 404" in cli("package", "someone/absent", "-o", "a", fails=True).stderr
    assert "not a mouvance model" in cli("package", "someone/bert", "-o", "a", fails=True).stderr
