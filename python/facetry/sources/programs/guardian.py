"""Kills the programs' process groups if this process dies, even by SIGKILL."""

import contextlib
import os
import signal
import subprocess
import sys

# Each line adds a group or, negated, takes it off. The input ends when its writer does.
_SCRIPT = """
import os, signal, sys
groups = set()
for group in map(int, sys.stdin):
    groups.add(group) if group > 0 else groups.discard(-group)
for group in groups:
    try:
        os.killpg(group, signal.SIGKILL)
    except OSError:
        pass
"""


class Guardian:
    """A small process that outlives this one just long enough. Threads may share it."""

    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", _SCRIPT],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            bufsize=0,
            start_new_session=True,
        )

    def watch(self, group: int) -> None:
        """Takes charge of a process group. Raises `ValueError` once closed."""
        assert self._process.stdin is not None
        self._process.stdin.write(b"%d\n" % group)

    def kill(self, group: int) -> None:
        """Ends a process group now."""
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(group, signal.SIGKILL)
        with contextlib.suppress(ValueError, BrokenPipeError):
            self.watch(-group)

    def close(self) -> None:
        """Ends every group that is left."""
        self._process.communicate()
