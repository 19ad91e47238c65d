"""Serving TensorBoard with the curves and the settings of training runs."""

import ipaddress
import logging
import re
import tempfile
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from ..data.files import StrPath
from ..errors import MouvanceError, import_extra
from ..termination import exit_on_termination
from .records import RECORD_FILE
from .sweeps import find_run_directories

logger = logging.getLogger(__name__)

REFRESH_INTERVAL = 5  # In seconds.
_UNSMOOTHED_VIEW = "?smoothing=0#timeseries"  # Smoothing would distort a curve of ten points.


def serve_dashboard(*directories: StrPath, port: int = 6006, host: str = "127.0.0.1") -> None:
    """Show training runs in TensorBoard until interrupted. It requires the `dashboard` extra.

    Args:
        *directories: Directories of runs, sweeps or suites, which are searched recursively and
            never written to. The default is `outputs`.
        port: The port to listen on; 0 selects a free port.
        host: The address to listen on. Any address other than loopback lets other machines read
            the runs' curves and settings.

    Raises:
        MouvanceError: If a directory has no run, or `host` and `port` cannot be bound.

    Example:
        >>> serve_dashboard("sweep")
    """
    paths = [Path(directory) for directory in directories or ["outputs"]]
    for path in paths:
        if not find_run_directories(path):
            raise MouvanceError(f"{path} contains no training run: found no {RECORD_FILE} in it")
    import_extra("tensorboard", "dashboard")
    from .event_files import EventExporter

    with exit_on_termination(), tempfile.TemporaryDirectory(prefix="mouvance-") as log_directory:
        exporter = EventExporter(paths, Path(log_directory))
        run_count = exporter.export_runs()
        url = _launch_tensorboard(log_directory, port, host)
        runs = "1 run" if run_count == 1 else f"{run_count:,} runs"
        logger.info(f"Serving {runs} at {url}{_UNSMOOTHED_VIEW} (Ctrl-C stops)")
        with suppress(KeyboardInterrupt):
            while True:
                time.sleep(REFRESH_INTERVAL)
                exporter.export_runs()


def _launch_tensorboard(log_directory: str, port: int, host: str) -> str:
    """Start TensorBoard in daemon threads, and return its URL."""
    from tensorboard import program
    from tensorboard.plugins.core.core_plugin import CorePluginLoader
    from tensorboard.plugins.hparams.hparams_plugin import HParamsPlugin
    from tensorboard.plugins.metrics.metrics_plugin import MetricsPlugin
    from tensorboard.plugins.scalar.scalars_plugin import ScalarsPlugin
    from tensorboard.plugins.text.text_plugin import TextPlugin

    def create_server(application: WSGIApplication, flags: Any) -> Any:
        server = program.WerkzeugServer(application, flags)
        if ipaddress.ip_address(server.server_address[0]).is_loopback:
            server.app = _restrict_hosts(application, {"localhost", "127.0.0.1", "::1", host})
        else:
            logger.warning(
                f"--host {host} is not a loopback address: anyone who can reach this machine can "
                "read the runs' curves and settings"
            )
        return server

    plugins = [CorePluginLoader(), MetricsPlugin, ScalarsPlugin, HParamsPlugin, TextPlugin]
    tensorboard = program.TensorBoard(plugins, server_class=create_server)
    # With load_fast, a second process would listen on a port of its own.
    tensorboard.configure(
        logdir=log_directory,
        host=host,
        port=port,
        load_fast="false",
        reload_interval=REFRESH_INTERVAL,
    )
    try:
        return tensorboard.launch()
    except (program.TensorBoardServerException, OSError) as error:
        raise MouvanceError(
            f"cannot listen on {host}, port {port} ({error}): choose another with --port"
        ) from error


def _restrict_hosts(application: WSGIApplication, allowed_hosts: set[str]) -> WSGIApplication:
    """Reject other Host headers, with which a web page could read the runs by DNS rebinding."""

    def handle_request(environment: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        host = re.sub(r":\d+$", "", environment.get("HTTP_HOST", "")).strip("[]").lower()
        if host in allowed_hosts:
            return application(environment, start)
        start("400 Bad Request", [("Content-Type", "text/plain")])
        return [b"The Host header does not name a loopback address. Open this server as 127.0.0.1."]

    return handle_request
