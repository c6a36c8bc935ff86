"""Local worker processes that never outlive their use."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing.connection import Connection


@contextmanager
def processes(count: int) -> Iterator[Executor]:
    """A pool whose workers end at once, even in mid-call, when the block or this process does."""
    context = multiprocessing.get_context("spawn")
    lifeline, held = context.Pipe(duplex=False)
    with lifeline, ProcessPoolExecutor(count, context, _enlist, (lifeline,)) as pool, held:
        try:
            yield pool
        finally:
            # Python 3.11's pool fails if it finds its workers gone while it still holds a cancelled call.
            pool.shutdown(wait=False, cancel_futures=True)


def _enlist(lifeline: Connection) -> None:
    def watch() -> None:
        lifeline.poll(None)
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(2, 1)  # standard output is for the result
    threading.Thread(target=watch, daemon=True).start()
