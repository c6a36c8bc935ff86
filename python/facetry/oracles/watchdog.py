"""Breaks into a call that outlasts the run's time limit."""

import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from time import monotonic
from traceback import walk_stack
from types import FrameType
from typing import Any

#: Seconds that a call in progress gets to finish, so that its answer is kept.
_GRACE = 0.5


class Overdue(BaseException):
    """Raised inside the oracle, whose `except Exception` must not swallow it. The message is a clause."""


@contextmanager
def watchdog(
    timeout: float | None, callers: Sequence[Callable[..., Any]], grace: float = _GRACE
) -> Iterator[None]:
    """Raises `Overdue` if one of `callers` is running just after the time limit.

    Only the main thread of a POSIX process can be interrupted. Elsewhere the call runs to its end.
    """
    main = threading.main_thread()
    if timeout is None or threading.current_thread() is not main or not hasattr(signal, "SIGURG"):
        yield
        return
    codes, deadline = {caller.__code__ for caller in callers}, monotonic() + timeout

    def interrupt(_number: int, frame: FrameType | None) -> None:
        if monotonic() >= deadline and any(caller.f_code in codes for caller, _ in walk_stack(frame)):
            raise Overdue(f"the time limit of {timeout:g} s ran out")

    # By default SIGURG is ignored, so one that comes late does no harm.
    seconds = min(timeout + grace, threading.TIMEOUT_MAX)
    timer = threading.Timer(seconds, signal.pthread_kill, (main.ident, signal.SIGURG))
    previous = signal.signal(signal.SIGURG, interrupt)
    try:
        timer.start()
        yield
    finally:
        timer.cancel()
        signal.signal(signal.SIGURG, previous or signal.SIG_DFL)
