"""Build the URLs of pages, including the path prefix of a reverse proxy."""

from contextvars import ContextVar
from functools import lru_cache
from typing import Any
from urllib.parse import quote

# The path at which a reverse proxy serves the pages. The middleware sets it for each request.
URL_PREFIX = ContextVar("url_prefix", default="")


def build_url(path: str, /, **query: Any) -> str:
    """Return the URL of `path` with `query` as its query string.

    A value that is None or empty is omitted, and a list or tuple repeats its key.
    """
    query_string = "&".join(
        [
            f"{key}={quote_value(item)}"
            for key, value in query.items()
            if value is not None and value != ""
            for item in (value if isinstance(value, list | tuple) else [value])
        ]
    )
    url = URL_PREFIX.get() + path
    return f"{url}?{query_string}" if query_string else url


@lru_cache(maxsize=4096, typed=True)  # A page has hundreds of links, which share their values.
def quote_value(value: object) -> str:
    """Return `value` percent-encoded for a query string."""
    return quote(str(value), safe="")
