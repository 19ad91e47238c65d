"""The views, one module per page. A new page needs only its module here and its template."""

import importlib
import pkgutil


def import_view_modules() -> None:
    """Import every module of this package, which adds its views to `registry.VIEWS`."""
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f".{module.name}", __name__)
