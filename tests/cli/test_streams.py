import shlex
import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("--help >/dev/full", "No space left"),
        ("test --leaves 5 >&-", "standard output is closed"),
        ("learn - <&-", "standard input is closed"),
        ("apply absent.json absent.csv 2>/dev/full", ""),
    ],
)
def test_a_stream_that_cannot_be_used_is_bad_input(command, message):
    run = subprocess.run(
        f"{shlex.quote(sys.executable)} -m facetry {command}", shell=True, capture_output=True, text=True
    )
    assert run.returncode == 2
    assert message in run.stderr
    assert "Traceback" not in run.stderr


def test_a_table_may_come_through_a_pipe():
    command = [sys.executable, "-m", "facetry", "learn", "/dev/stdin", "--label", "y"]
    rows = "x;y\n" + "".join(f"{x};{x >= 30}\n" for x in range(60))
    assert subprocess.run(command, input=rows, capture_output=True, text=True).stdout == "x >= 30\n"
