"""Logging what the readers skipped, in one message per notice however many files have it."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from .documents import Poem

logger = logging.getLogger(__name__)

MAX_LISTED_SOURCES = 3

_is_suppressed = ContextVar("is_suppressed", default=False)


def log_notices(poems: Iterable[Poem]) -> None:
    """Log each distinct value in the `notices` of `poems`, with the files that it applies to."""
    if _is_suppressed.get():
        return
    sources_by_notice: dict[str, dict[str, None]] = defaultdict(dict)
    for poem in poems:
        for notice in poem.notices:
            sources_by_notice[notice][poem.source] = None
    for notice, sources in sources_by_notice.items():
        logger.warning(f"{abbreviate_list(sources)}: {notice}")


@contextmanager
def suppress_notices() -> Iterator[None]:
    """Disable `log_notices`, for a caller that logs the notices of several reads together."""
    with _is_suppressed.set(True):
        yield


def abbreviate_list(names: Iterable[str], max_count: int = MAX_LISTED_SOURCES) -> str:
    """Return the first `max_count` of `names`, followed by the number of the others."""
    names = list(names)
    unlisted_count = len(names) - max_count
    remainder = f" and {unlisted_count:,} more" if unlisted_count > 0 else ""
    return ", ".join(names[:max_count]) + remainder
