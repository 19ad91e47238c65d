"""Converting a termination signal to an exception, so that temporary files are removed."""

import logging
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import NoReturn

logger = logging.getLogger(__name__)

_SIGNAL_NAMES = ("SIGTERM", "SIGHUP")  # Windows has no SIGHUP.
_SIGNAL_STATUS_OFFSET = 128  # A shell adds this to the number of the signal that ends a process.


@contextmanager
def exit_on_termination() -> Iterator[None]:
    """Raise `SystemExit` on SIGTERM and SIGHUP, unless the program handles or ignores them."""
    is_main_thread = threading.current_thread() is threading.main_thread()
    signals = [
        number
        for number in signal.Signals
        if is_main_thread
        and number.name in _SIGNAL_NAMES
        and signal.getsignal(number) is signal.SIG_DFL
    ]
    for number in signals:
        signal.signal(number, _raise_exit)
    try:
        yield
    finally:
        for number in signals:
            signal.signal(number, signal.SIG_DFL)


def _raise_exit(number: int, _frame: FrameType | None) -> NoReturn:
    signal.signal(number, signal.SIG_IGN)  # A repeated signal must not interrupt the clean-up.
    try:
        logger.error(f"Error: terminated by {signal.Signals(number).name}")
    finally:  # After SIGHUP, standard error may be closed.
        raise SystemExit(_SIGNAL_STATUS_OFFSET + number)
