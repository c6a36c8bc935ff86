"""Waiting for other processes to start and to end."""

import subprocess
import time


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def listed(path):
    """The process numbers that have been written to a file."""
    return path.read_text().split() if path.exists() else []


def none_left(path):
    """Waits until each listed process has ended. One that awaits collection by its parent has."""
    assert listed(path)

    def ended():
        found = subprocess.run(["ps", "-o", "stat=", "-p", ",".join(listed(path))], capture_output=True)
        return all(state.startswith(b"Z") for state in found.stdout.split())

    eventually(ended, 20)
