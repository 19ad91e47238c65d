"""Progress bars and error reporting. Both write to standard error, so that results can be piped."""

import logging
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from rich.console import Console

from .errors import MouvanceError

logger = logging.getLogger(__name__)

# Markup is disabled because messages quote users' text, which often contains [brackets].
console = Console(stderr=True, markup=False, emoji=False, highlight=False)


def track_progress[T](
    items: Iterable[T], description: str, total: int | None = None
) -> Iterator[T]:
    """Iterate over `items`, with a progress bar if standard error is a terminal.

    Only the main thread shows a bar, so worker threads and the server's request handlers do not.
    """
    if not console.is_terminal or threading.current_thread() is not threading.main_thread():
        return iter(items)
    from rich import progress

    return iter(progress.track(items, description, total=total, console=console, transient=True))


@contextmanager
def exit_on_user_error() -> Iterator[None]:
    """Log a MouvanceError or OSError as one line, without a traceback, and exit with status 1."""
    try:
        yield
    except (MouvanceError, OSError) as error:
        logger.error(f"Error: {error}")
        raise SystemExit(1) from error
