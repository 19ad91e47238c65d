"""The `serve` and `demo` commands, which start the corpus browser."""

from typing import Annotated

import typer

from ..console import console
from .querying import IndexFile

app = typer.Typer()

PortOption = Annotated[
    int, typer.Option(min=0, max=65535, help="The port to listen on; 0 selects a free port.")
]
OpenBrowserOption = Annotated[
    bool, typer.Option("--open/--no-open", help="Open the home page in your web browser.")
]


@app.command("serve")
def serve_index(
    path: IndexFile,
    port: PortOption = 8000,
    host: Annotated[
        str,
        typer.Option(
            help="The address to listen on. Any address other than loopback lets other "
            "machines read the corpus."
        ),
    ] = "127.0.0.1",
    open_browser: OpenBrowserOption = False,
    prefix: Annotated[
        str,
        typer.Option(help="The URL path at which a reverse proxy serves the pages, such as /skvr."),
    ] = "",
) -> None:
    """Browse an index: search, poems, verses, passages, maps and comparisons."""
    from ..web import server

    server.serve(path, port, host, open_browser, prefix)


@app.command("demo")
def run_demo(port: PortOption = 8000, open_browser: OpenBrowserOption = True) -> None:
    """Browse a small built-in corpus of invented songs. Nothing is downloaded."""
    from ..web.server import serve_demo

    serve_demo(port, open_browser and console.is_terminal)
