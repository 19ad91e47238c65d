"""Create the web application: its routes, static files, error pages and middleware."""

import re
import zlib
from collections.abc import Collection
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from fastapi import FastAPI, Query, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, Response
from starlette.exceptions import HTTPException

from ..errors import MouvanceError
from ..index.database import DamagedIndexError
from ..index.store import Index, NotFoundError
from .maps import CorpusMap
from .middleware import RequestMiddleware
from .parameters import BaseParameters, describe_invalid_value
from .registry import VIEWS, View
from .request import ViewRequest
from .scheduling import run_serialized
from .templating import create_template_environment
from .views import import_view_modules

LOOPBACK_HOSTS = ("127.0.0.1", "localhost", "[::1]")

_STATIC_DIRECTORY = Path(__file__).with_name("static")
_STATIC_MEDIA_TYPES = {
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
    ".woff2": "font/woff2",
}
_ERROR_STATUS_CODES = {NotFoundError: 404, DamagedIndexError: 500}

import_view_modules()


def create_app(
    index: Index, allowed_hosts: Collection[str] | None = LOOPBACK_HOSTS, prefix: str = ""
) -> FastAPI:
    """Create the ASGI application that serves the browser for an index.

    Args:
        index: An open index. It must stay open while the application runs.
        allowed_hosts: The names accepted in the `Host` header, or None to accept any. Without
            this check, any web site could read the corpus by DNS rebinding.
        prefix: The URL path at which a reverse proxy serves the pages, such as `/skvr`.

    Returns:
        The FastAPI application.

    Raises:
        MouvanceError: If `prefix` is not an ASCII URL path, or is the path of a page.

    Example:
        >>> with mouvance.Index("corpus.db") as index:
        ...     uvicorn.run(mouvance.create_app(index, prefix="/skvr"))
    """
    app = FastAPI(openapi_url=None, redirect_slashes=False)
    app.state.index = index
    app.state.corpus_map = CorpusMap(index)
    app.state.templates = create_template_environment(index)
    app.add_middleware(
        RequestMiddleware, allowed_hosts=allowed_hosts, prefix=normalize_prefix(prefix)
    )
    for path, view in VIEWS.items():
        _add_view_route(app, path, view)
    for file in _STATIC_DIRECTORY.rglob("*"):
        if media_type := _STATIC_MEDIA_TYPES.get(file.suffix):
            path = f"/static/{file.relative_to(_STATIC_DIRECTORY).as_posix()}"
            _add_static_route(app, path, file.read_bytes(), media_type)
    icon = (_STATIC_DIRECTORY / "icon.svg").read_bytes()
    _add_static_route(app, "/favicon.ico", icon, "image/svg+xml")
    _add_static_route(app, "/map.svg", app.state.corpus_map.svg, "image/svg+xml")

    @app.exception_handler(HTTPException)
    def handle_unknown_route(_: Request, error: HTTPException) -> Response:
        html = app.state.templates.get_template("unknown_route.html").render()
        return Response(html, error.status_code, error.headers, "text/html")

    @app.exception_handler(RequestValidationError)
    def handle_invalid_parameter(http_request: Request, error: RequestValidationError) -> Response:
        first_error = error.errors()[0]
        model = VIEWS[http_request.scope["path"]].parameter_model
        message = describe_invalid_value(model, first_error["loc"][1], first_error["input"])
        return _build_error_response(http_request, 400, message)

    @app.exception_handler(MouvanceError)
    def handle_mouvance_error(http_request: Request, error: MouvanceError) -> Response:
        status_code = _ERROR_STATUS_CODES.get(type(error), 400)
        return _build_error_response(http_request, status_code, str(error))

    return app


def normalize_prefix(prefix: str) -> str:
    """Return `prefix` with a leading slash and no trailing slash. The root is the empty string."""
    normalized_prefix = f"/{prefix.strip('/')}".rstrip("/")
    if not re.fullmatch(r"(/[\w~-][\w.~-]*)*", normalized_prefix, re.ASCII):
        raise MouvanceError(f"--prefix must be an ASCII URL path such as /skvr, got “{prefix}”")
    if normalized_prefix in (*VIEWS, "/static"):
        raise MouvanceError(
            f"--prefix must differ from the paths that the browser itself serves, got “{prefix}”"
        )
    return normalized_prefix


def _add_view_route(app: FastAPI, path: str, view: View) -> None:
    async def handle_request(http_request: Request, params: Any) -> Response:
        request = ViewRequest(http_request, params)
        return await run_serialized(partial(view.handler, request, params))

    # FastAPI reads the parameter model from this annotation.
    handle_request.__annotations__["params"] = Annotated[view.parameter_model, Query()]
    app.add_api_route(path, handle_request, methods=["GET", "HEAD"])


def _add_static_route(app: FastAPI, path: str, content: bytes, media_type: str) -> None:
    headers = {"Cache-Control": "no-cache", "ETag": f'"{zlib.crc32(content):x}"'}

    async def handle_request(http_request: Request) -> Response:
        if http_request.headers.get("if-none-match", "").removeprefix("W/") == headers["ETag"]:
            return Response(status_code=304, headers=headers)
        return Response(content, media_type=media_type, headers=headers)

    app.router.add_route(path, handle_request, ["GET"])


def _build_error_response(http_request: Request, status_code: int, message: str) -> Response:
    if http_request.query_params.get("format") == "json":
        return JSONResponse({"error": message}, status_code)
    request = ViewRequest(http_request, BaseParameters())
    fields = VIEWS[request.path].parameter_model.model_fields if status_code < 500 else {}
    return request.render_template(
        "error",
        status_code,
        message=message,
        is_not_found=status_code == 404,
        parameter_names=[field.alias or name for name, field in fields.items()],
    )
