"""Lemmas, equivalent verses and line alignment for text that never stands still."""

import lazy_loader

from .logs import configure_logging

configure_logging()

# The public names are listed in __init__.pyi and imported on first use, to keep start-up short.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
