"""Ctrl-C ends the process at once, with no traceback, whatever it is doing.

A KeyboardInterrupt could be raised inside an import, or while an earlier one is being handled, and Python would then
wait for threads. Exiting at once loses nothing, because each finished fit is already in the cache.

Run as a script, this module starts another module under the same rule. It has only light imports, so that the handler
is set early.
"""

import os
import runpy
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from types import FrameType
from typing import NoReturn

INTERRUPTED = 130
MESSAGE = "splitsize: interrupted. Unless the cache is off, the same command resumes from the finished fits."


def leave(*_: object) -> NoReturn:
    _ignore_further_presses()
    with suppress(OSError):
        # This bypasses sys.stderr, which the interrupted code may be in the middle of using.
        os.write(2, f"\n{MESSAGE}\n".encode() if os.isatty(2) else f"{MESSAGE}\n".encode())
    os._exit(INTERRUPTED)


def leave_on_ctrl_c() -> None:
    """A process that was started in the background keeps ignoring Ctrl-C."""
    if _handled_by(signal.default_int_handler):
        signal.signal(signal.SIGINT, leave)


@contextmanager
def cleaning_up_first() -> Iterator[None]:
    """While files are written, Ctrl-C first lets the code remove what is half done."""

    def interrupt(number: int, frame: FrameType | None) -> None:
        _ignore_further_presses()
        raise KeyboardInterrupt

    if not _handled_by(leave):
        yield
        return
    try:
        signal.signal(signal.SIGINT, interrupt)
        yield
    except KeyboardInterrupt:
        leave()
    finally:
        signal.signal(signal.SIGINT, leave)


def _ignore_further_presses() -> None:
    """With SIG_IGN, Python would print a traceback for a signal that has arrived but is not yet handled."""
    signal.signal(signal.SIGINT, lambda *_: None)


def _handled_by(handler: Callable[..., object]) -> bool:
    return threading.current_thread() is threading.main_thread() and signal.getsignal(signal.SIGINT) is handler


if __name__ == "__main__":
    leave_on_ctrl_c()
    del sys.argv[0]
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
