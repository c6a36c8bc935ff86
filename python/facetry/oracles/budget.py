"""What a run may spend, and what it has spent."""

import math
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from time import monotonic
from traceback import walk_stack
from types import FrameType

#: Seconds between reports of progress, and before the first.
_REPORT_PERIOD = 0.5


class Stop(Exception):
    """Ends a run as `stopped`. The message is the reason, as a clause."""


class Budget:
    """Counts oracle calls and equivalence queries, and watches the clock."""

    def __init__(
        self,
        *,
        timeout: float | None = None,
        max_calls: int | None = None,
        max_queries: int | None = None,
        report: Callable[["Budget"], None] | None = None,
    ) -> None:
        self.calls = 0
        self.queries = 0
        self.max_calls = math.inf if max_calls is None else max_calls
        self._max_queries = math.inf if max_queries is None else max_queries
        self._timeout = math.inf if timeout is None else timeout
        self._report = report
        self._started = monotonic()
        self._postponed: list[Callable[[], object]] = []
        self._set_alarm()

    @property
    def elapsed(self) -> float:
        """Seconds since the run began."""
        return monotonic() - self._started

    @property
    def remaining(self) -> float:
        """Seconds until the deadline; infinite if there is none."""
        return self._timeout - self.elapsed

    @property
    def used(self) -> float:
        """The share that is spent of the time or of the oracle calls, whichever is more."""
        return max(self.elapsed / (self._timeout or math.inf), self.calls / (self.max_calls or math.inf))

    def check(self) -> None:
        """Raises `Stop` past the deadline, and reports progress when that is due."""
        if self._postponed:
            self._postponed.pop()()
        if monotonic() < self._alarm:
            return
        if self.elapsed >= self._timeout:
            raise Stop(f"the time limit of {self._timeout:g} s ran out")
        if self._report is not None:
            self._report(self)
        self._set_alarm()

    @contextmanager
    def holding_back(self, share: float, queries: int) -> Iterator[None]:
        """Keeps a share of the time that is left, and some equivalence queries, from the enclosed work."""
        limits = self._timeout, self._max_queries
        self._timeout = self.elapsed + self.remaining * (1 - share)
        self._max_queries -= queries
        self._set_alarm()
        try:
            yield
        finally:
            self._timeout, self._max_queries = limits

    @contextmanager
    def postponing_ctrl_c(self, *modules: str) -> Iterator[None]:
        """Holds Ctrl-C back until the next `check`, if it comes during a call into one of the modules."""
        handler = signal.getsignal(signal.SIGINT)
        if not callable(handler) or threading.current_thread() is not threading.main_thread():
            yield
            return

        def postpone(number: int, frame: FrameType | None) -> None:
            self._postponed[:] = [partial(handler, number, frame)]
            if not any(caller.f_globals.get("__name__") in modules for caller, _ in walk_stack(frame)):
                self._postponed.pop()()

        signal.signal(signal.SIGINT, postpone)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, handler)
            if self._postponed:
                self._postponed.pop()()

    def take_calls(self, wanted: int) -> int:
        """Counts and returns as many of the wanted oracle calls as are left, or raises `Stop`."""
        self.check()
        if self.calls + wanted > self.max_calls:
            wanted = int(self.max_calls) - self.calls
            if not wanted:
                raise Stop(f"the limit of {self.calls:,} oracle calls was reached")
        self.calls += wanted
        return wanted

    def take_query(self) -> None:
        """Counts an equivalence query, or raises `Stop`."""
        self.check()
        if self.queries >= self._max_queries:
            raise Stop(f"the limit of {self.queries:,} equivalence queries was reached")
        self.queries += 1

    def _set_alarm(self) -> None:
        next_report = math.inf if self._report is None else monotonic() + _REPORT_PERIOD
        self._alarm = min(self._started + self._timeout, next_report)
