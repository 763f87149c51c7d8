"""Converting SIGINT and SIGTERM to exceptions, so that locks are released and Ray shuts down."""

import os
import signal
import sys
from threading import Timer
from traceback import walk_stack
from types import FrameType

_RETRY_DELAY_SECONDS = 0.05


def install_signal_handlers() -> None:
    """Raise SystemExit on SIGTERM, and KeyboardInterrupt on SIGINT unless it is overridden."""
    signal.signal(signal.SIGTERM, _handle_signal)
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _handle_signal)


def _handle_signal(signal_number: int, frame: FrameType | None) -> None:
    # An extension module aborts the process if an exception interrupts its initialization.
    if _is_importing(frame):
        Timer(_RETRY_DELAY_SECONDS, os.kill, (os.getpid(), signal_number)).start()
    elif signal_number == signal.SIGINT:
        raise KeyboardInterrupt
    else:
        sys.exit(128 + signal_number)


def _is_importing(frame: FrameType | None) -> bool:
    file_names = (caller.f_code.co_filename for caller, _ in walk_stack(frame))
    return any("importlib._bootstrap" in file_name for file_name in file_names)
