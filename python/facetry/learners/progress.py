"""One line of progress on standard error, rewritten in place."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from facetry.oracles.budget import Budget


@contextmanager
def progress_line(wanted: bool | None) -> Iterator[Callable[[Budget], None] | None]:
    """A budget's `report`, or None. By default only a terminal shows the line. It is wiped at the end."""
    stream = sys.stderr
    if stream is None or not (stream.isatty() if wanted is None else wanted):
        yield None
        return
    width = 0

    def report(budget: Budget) -> None:
        nonlocal width
        line = f"{budget.elapsed:.0f} s: {budget.calls:,} oracle calls, {budget.queries:,} rules checked"
        width = len(line)
        print(f"\r{line}", end="", file=stream, flush=True)

    try:
        yield report
    finally:
        if width:
            print(f"\r{' ' * width}\r", end="", file=stream, flush=True)
