"""The registry that maps each URL path to its view."""

from collections.abc import Callable
from typing import Any, NamedTuple, get_type_hints

from fastapi.responses import Response

from .parameters import BaseParameters
from .request import ViewRequest

type ViewHandler = Callable[[ViewRequest, Any], Response]


class View(NamedTuple):
    handler: ViewHandler
    parameter_model: type[BaseParameters]


VIEWS: dict[str, View] = {}


def register_view[Handler: ViewHandler](path: str) -> Callable[[Handler], Handler]:
    """Return a decorator that serves `handler(request: ViewRequest, params: Model)` at `path`.

    The query string is validated against the Pydantic model that annotates `params`.
    """

    def register_handler(handler: Handler) -> Handler:
        VIEWS[path] = View(handler, get_type_hints(handler)["params"])
        return handler

    return register_handler
