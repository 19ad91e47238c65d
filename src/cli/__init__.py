"""The `mouvance` command.

Each module of this package defines a Typer `app` with its commands. A command imports its
implementation only when it runs, which keeps start-up fast.
"""

import gc
import importlib
import pkgutil
import sys

import typer

from ..console import exit_on_user_error
from .outputs import CheckedCommand

# Imports allocate many objects and almost no garbage, so collections can be infrequent.
_GC_ALLOCATION_THRESHOLD = 200_000


def build_app() -> typer.Typer:
    """Return an app with the commands of every module in this package."""
    app = typer.Typer(
        name="mouvance",
        help="Lemmatize, cluster, align and collate oral poetry, manuscripts and early print.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for module_info in pkgutil.iter_modules(__path__):
        module = importlib.import_module(f".{module_info.name}", __name__)
        if module_app := getattr(module, "app", None):
            for command in module_app.registered_commands:
                command.cls = CheckedCommand
            app.add_typer(module_app)
    return app


def main() -> None:
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    gc.set_threshold(_GC_ALLOCATION_THRESHOLD)
    try:
        with exit_on_user_error():
            app = build_app()
            app()
    finally:
        # Freezing skips the search for reference cycles at interpreter exit. Triton would report
        # its frozen objects as leaks.
        if "triton" not in sys.modules:
            gc.freeze()
