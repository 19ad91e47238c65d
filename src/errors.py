"""The package's exception for user errors, and the import of optional dependencies."""

import importlib
from types import ModuleType


class MouvanceError(Exception):
    """An error that the user can correct, such as an invalid file or setting.

    The message names the file or setting and the cause. Commands print it without a traceback.
    """


def import_extra(module_name: str, extra: str) -> ModuleType:
    """Import an optional dependency, or raise a MouvanceError that names the `extra` to install."""
    try:
        return importlib.import_module(module_name)
    except ModuleNotFoundError as error:
        raise MouvanceError(
            f"{error.name} is not installed: install mouvance with its `{extra}` extra, "
            f"for example with pip install '.[{extra}]'"
        ) from error
