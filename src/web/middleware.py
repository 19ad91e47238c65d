"""ASGI middleware that checks the host name, normalizes the URL and sets security headers."""

from collections.abc import Collection
from urllib.parse import parse_qsl, urlencode

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .runoregi import translate_runoregi_url
from .urls import URL_PREFIX

_CONTENT_SECURITY_POLICY = (
    "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
_HOST_ERROR_MESSAGE = (
    "The Host header does not name a loopback address. "
    "Open this server as 127.0.0.1, or start it with --host."
)


class RequestMiddleware:
    """Reject hosts outside `allowed_hosts` (None allows all), and serve `app` under `prefix`."""

    def __init__(self, app: ASGIApp, allowed_hosts: Collection[str] | None, prefix: str) -> None:
        self.app = app
        self.allowed_hosts = allowed_hosts
        self.prefix = prefix

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_security_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.setdefault("Content-Security-Policy", _CONTENT_SECURITY_POLICY)
                headers["X-Content-Type-Options"] = "nosniff"
            await send(message)

        if scope["type"] == "lifespan":
            await self.app(scope, receive, send)
        elif self._is_allowed_host(Headers(scope=scope).get("host", "").lower()):
            URL_PREFIX.set(self.prefix)
            await self.app(self._normalize_url(scope), receive, send_with_security_headers)
        else:
            await Response(_HOST_ERROR_MESSAGE, 400)(scope, receive, send)

    def _is_allowed_host(self, host: str) -> bool:
        if self.allowed_hosts is None:
            return True
        host_without_port = host.rpartition(":")[0]
        return host in self.allowed_hosts or host_without_port in self.allowed_hosts

    def _normalize_url(self, scope: Scope) -> Scope:
        """Return `scope` without the prefix or blank parameters, with Runoregi URLs translated."""
        query: dict[str, list[str]] = {}
        for key, value in parse_qsl(scope["query_string"].decode("latin-1")):
            if value.strip():  # Forms also submit their empty fields.
                query.setdefault(key, []).append(value)
        path = scope["path"]
        if f"{path}/".startswith(f"{self.prefix}/"):  # Some proxies have already removed it.
            path = path.removeprefix(self.prefix) or "/"
        path, query = translate_runoregi_url(path, query)
        return {**scope, "path": path, "query_string": urlencode(query, doseq=True).encode()}
