import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from mouvance import MouvanceError
from mouvance.data.datasets import downloads


class FailFirstRequestHandler(SimpleHTTPRequestHandler):
    """Responds to the first request to its server with HTTP 503."""

    def do_GET(self):
        if hasattr(self.server, "has_failed"):
            return super().do_GET()
        self.server.has_failed = True
        return self.send_error(503)


@pytest.fixture
def served_file(tmp_path, monkeypatch):
    """The path of a file that a loopback server serves and that is the only registry entry."""
    (tmp_path / "a.tsv").write_text("savu\tsavu\n")
    checksum = hashlib.sha256((tmp_path / "a.tsv").read_bytes()).hexdigest()
    server = HTTPServer(("127.0.0.1", 0), partial(FailFirstRequestHandler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    monkeypatch.setattr(downloads, "BASE_URL", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setattr(downloads, "_load_registry", lambda: {"set/a.tsv": ("a.tsv", checksum)})
    monkeypatch.setattr("pooch.os_cache", lambda name: tmp_path / "cache")
    monkeypatch.setattr("pooch.core.time.sleep", lambda seconds: None)
    monkeypatch.delenv("MOUVANCE_DATA", raising=False)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    yield tmp_path / "a.tsv"
    server.shutdown()
    server.server_close()


def test_download_is_retried_and_cached(served_file):
    (path,) = downloads.fetch_dataset_files("set/*.tsv")
    served_file.unlink()
    assert downloads.fetch_dataset_files("set/*.tsv") == [path]
    assert path.read_text() == "savu\tsavu\n"


def test_download_succeeds_without_a_writable_cache(served_file):
    (served_file.parent / "cache").write_text("a file where the folder would be")
    assert downloads.fetch_dataset_files("set/*.tsv")[0].read_text() == "savu\tsavu\n"


@pytest.mark.parametrize(
    ("corrupt_file", "cause"),
    [(lambda path: path.unlink(), "HTTP 404"), (lambda path: path.write_text("x"), "checksum")],
)
def test_download_error_names_the_file_cause_and_environment_variable(
    served_file, corrupt_file, cause
):
    corrupt_file(served_file)
    with pytest.raises(MouvanceError, match=rf"set/a\.tsv.*{cause}.*MOUVANCE_DATA"):
        downloads.fetch_dataset_files("set/*.tsv")
    assert not list(served_file.parent.glob("cache/set/*"))


def test_pinned_checksums_match_the_real_files(real_data):
    for name, (_, checksum) in downloads._load_registry().items():
        # The local copy of a gold standard may be a subset of the published file.
        if (real_data / name).exists() and "gold/" not in name:
            assert hashlib.sha256((real_data / name).read_bytes()).hexdigest() == checksum, name
