"""Run the HTTP server for an index or for the demo corpus."""

import gc
import ipaddress
import logging
import socket
import sys
import tempfile
import threading
import webbrowser
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import uvicorn

from ..align.tables.corpus_synopsis import build_corpus_synopsis
from ..align.tables.synopsis import synoptic_table
from ..data.files import StrPath
from ..errors import MouvanceError
from ..index.database import DamagedIndexError
from ..index.query.filters import list_poems
from ..index.query.formulas import compute_formulaic_fraction
from ..index.query.lookup import get_lines_by_cluster
from ..index.query.names import find_poems_by_name
from ..index.query.poems import get_poem
from ..index.query.prose_matching import find_in_paragraphs
from ..index.query.related_lemmas import get_folded_spellings
from ..index.query.search import search_verses
from ..index.query.similarity import score_verse_pairs
from ..index.serialization import CLUSTERINGS
from ..index.store import Index
from ..kernels.jit import force_compilation
from ..poems.overlap import count_aligned_clusters
from ..verses.explanation import explain
from .app import LOOPBACK_HOSTS, create_app, normalize_prefix

logger = logging.getLogger(__name__)

DEMO_DIRECTORY = Path(__file__).with_name("demo")
# While a slow handler runs, a fast one waits this long for the GIL after each of its hundreds of
# SQL queries.
GIL_SWITCH_INTERVAL_SECONDS = 0.0002
MAX_REQUEST_BYTES = 256 * 1024  # The URL can hold pasted lines or a long list of poem ids.


def serve(
    path: StrPath,
    port: int = 8000,
    host: str = "127.0.0.1",
    open_browser: bool = False,
    prefix: str = "",
) -> None:
    """Serve the browser for an index until the process is interrupted.

    Args:
        path: The index file.
        port: The port to listen on; 0 selects a free port.
        host: The address to listen on. Any address other than loopback lets other machines read
            the corpus, without authentication.
        open_browser: Whether to open the home page in the default web browser.
        prefix: The URL path at which a reverse proxy serves the pages, such as `/skvr`.

    Raises:
        MouvanceError: If the index cannot be opened, `host` and `port` cannot be bound, or
            `prefix` is invalid.

    Example:
        >>> mouvance.serve("corpus.db", port=8080)
    """
    with Index(path) as index, _create_listener(host, port) as listener:
        bound_address, bound_port = listener.getsockname()[:2]
        is_loopback = ipaddress.ip_address(bound_address).is_loopback
        url_host = f"[{host}]" if ":" in host else host
        allowed_hosts = {*LOOPBACK_HOSTS, url_host.lower()} if is_loopback else None
        app = create_app(index, allowed_hosts, prefix)
        home_url = f"http://{url_host}:{bound_port}{normalize_prefix(prefix)}/"
        config = uvicorn.Config(
            app, log_level="warning", http="h11", h11_max_incomplete_event_size=MAX_REQUEST_BYTES
        )
        sys.setswitchinterval(GIL_SWITCH_INTERVAL_SECONDS)
        threading.Thread(target=_warm_up_caches, args=(index,), daemon=True).start()
        logger.info(f"Serving {index.info['title']} at {home_url} (press Ctrl-C to stop)")
        if not is_loopback:
            logger.warning(
                f"--host {host} is not a loopback address: anyone who can reach this machine "
                "can read the corpus."
            )
        if open_browser:
            threading.Thread(target=webbrowser.open, args=(home_url,), daemon=True).start()
        uvicorn.Server(config).run([listener])


def serve_demo(port: int = 8000, open_browser: bool = False) -> None:
    """Index a few invented songs in a temporary directory, and serve them until interrupted.

    Args:
        port: The port to listen on, at 127.0.0.1; 0 selects a free port.
        open_browser: Whether to open the home page in the default web browser.

    Raises:
        MouvanceError: If `port` cannot be bound.

    Example:
        >>> mouvance.serve_demo(open_browser=True)
    """
    from ..index.build.indexing import build_index

    with tempfile.TemporaryDirectory() as directory:
        index_path = Path(directory) / "demo.db"
        title = "Songs of the North Isles (invented)"
        build_index([DEMO_DIRECTORY / "songs.xml"], index_path, title=title)
        serve(index_path, port, open_browser=open_browser)


def _create_listener(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=256)
    except (OSError, OverflowError) as error:
        raise MouvanceError(
            f"cannot listen on {host}, port {port} ({error}): choose another with --port"
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _warm_up_caches(index: Index) -> None:
    """Load the index's arrays and compile the kernels before the first request needs them."""
    # The index raises DamagedIndexError if the server stops and closes it during the warm-up.
    with suppress(DamagedIndexError):
        force_compilation()
        poems = [get_poem(index, poem.id) for poem in list_poems(index)[:2]]
        excerpts = [replace(poem, lines=poem.lines[:5]) for poem in (poems[0], poems[-1])]
        search_verses(index, "warm up")
        find_in_paragraphs(index, ["warm up"])
        index.get_array("wording_examples")
        find_poems_by_name(index, "")
        for clustering in CLUSTERINGS:
            index.get_cluster_sizes(clustering)
            get_lines_by_cluster(index, clustering)
        compute_formulaic_fraction(index, 0)
        if index.has_lemmas:
            get_folded_spellings(index)
        score_verse_pairs(index, [("a", "b")])
        explain("a", "b", index.info["verse_method"])
        count_aligned_clusters(np.arange(2), np.arange(2))
        synoptic_table(excerpts)
        build_corpus_synopsis(excerpts, [{}, {}])
        # Otherwise every full garbage collection would delay a request to scan these objects.
        gc.freeze()
