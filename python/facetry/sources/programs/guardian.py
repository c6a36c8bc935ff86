"""Kills the programs' process groups if this process dies, even by SIGKILL."""

import contextlib
import os
import signal
import subprocess
import sys

_PYTHON = (sys.executable, "-I", "-S", "-c")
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
            [*_PYTHON, _SCRIPT],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            bufsize=0,
            start_new_session=True,
        )
        self._leaders: list[subprocess.Popen[bytes]] = []
        self._free: list[int] = []

    def lend(self) -> int:
        """An empty process group that is already watched, so that no program ever runs unwatched.

        Its leader ends at once, but keeps the group in being until it is waited for.
        """
        try:
            return self._free.pop()
        except IndexError:
            leader = subprocess.Popen([*_PYTHON, ""], process_group=0)
        self._leaders.append(leader)
        self.watch(leader.pid)
        return leader.pid

    def take_back(self, group: int) -> None:
        """Empties a group that was lent."""
        _kill(group)
        self._free.append(group)

    def watch(self, group: int) -> None:
        """Takes charge of a process group. Raises `ValueError` once closed."""
        assert self._process.stdin is not None
        self._process.stdin.write(b"%d\n" % group)

    def kill(self, group: int) -> None:
        """Ends a watched group for good."""
        _kill(group)
        with contextlib.suppress(ValueError, BrokenPipeError):
            self.watch(-group)

    def close(self) -> None:
        """Ends every group that is left."""
        self._process.communicate()
        for leader in self._leaders:
            leader.wait()


def _kill(group: int) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)
