"""The package's logger, which writes to standard error so that results can be piped."""

import logging
import sys


class StandardErrorHandler(logging.Handler):
    """Write to the current `sys.stderr`, which progress bars and notebooks replace."""

    def emit(self, record: logging.LogRecord) -> None:
        print(self.format(record), file=sys.stderr, flush=True)


def configure_logging() -> None:
    """Show the package's messages from level INFO, once each, in any host program."""
    logger = logging.getLogger(__package__)
    logger.handlers = [StandardErrorHandler()]
    logger.setLevel(logging.INFO)
    logger.propagate = False
