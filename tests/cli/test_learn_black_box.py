import json
import os
import resource
import signal
import subprocess
import sys

import pytest
from click.testing import CliRunner
from facetry.cli import main
from strays import eventually, listed, none_left

VARIABLES = ["--var", "x=0..1_000_000", "--var", "y=0..1_000_000"]
SOURCE = """
import os, time, zlib

def chatty(x, y):
    print("thinking")
    return x >= 48250

hidden = lambda x, y: zlib.crc32(b"%d" % x) == zlib.crc32(b"4242")

def stuck(x, y):
    with open("pids", "a") as file:
        print(os.getpid(), file=file)
    time.sleep(300)

def mortal(x, y):
    with open("asked", "a") as file:
        print(x, y, file=file)
        if file.tell() > 5000 and os.path.exists("fuse"):
            os.remove("fuse")
            os.kill(os.getpid(), 9)
    return x >= 48250
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "box.py").write_text(SOURCE)
    return tmp_path


def learn(*arguments):
    return CliRunner().invoke(main, ["learn", *arguments], catch_exceptions=False)


def start(*arguments, prepare=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)):
    command = [sys.executable, "-m", "facetry", "learn", *arguments, *VARIABLES]
    pipe = subprocess.PIPE
    return subprocess.Popen(command, stdout=pipe, stderr=pipe, text=True, preexec_fn=prepare, process_group=0)


def test_what_a_function_prints_stays_out_of_the_result():
    run = learn("box.py:chatty", *VARIABLES, "--format", "json")
    assert (run.exit_code, json.loads(run.stdout)["rule"]["text"]) == (0, "x >= 48250")


def test_jobs_take_a_lambda_and_keep_its_output_apart(folder):
    (folder / "box.py").write_text("f = lambda x, y: print(x) or x >= 48250")
    assert start("box.py:f", "--jobs", "2").communicate()[0] == "x >= 48250\n"


def test_examples_come_inline_or_from_a_table(folder):
    assert learn("box.py:hidden", *VARIABLES).exit_code == 1
    (folder / "cases.csv").write_text("note;Y;x\nodd;7,0;4242\n")
    for source in ("y=7, x=4242", "cases.csv"):
        assert learn("box.py:hidden", *VARIABLES, "--examples", source).stdout == "x == 4242\n"


def test_a_program():
    run = learn(
        "--run", "sh -c 'while read x y; do echo $((x > 7)); done'", "--stream", "--jobs=2", *VARIABLES
    )
    assert (run.exit_code, run.stdout) == (0, "x >= 8\n")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["box.py:chatty"], "--var age=0..120"),
        (["box.py:chatty", "--var", "x=0..9"], "one argument for each of (x)"),
        (["box.py:chatty", *VARIABLES, "--stream"], "--stream does not apply"),
        (["box.py:chatty", *VARIABLES, "--journal", "box.py"], "would be overwritten"),
        (["box.py:chatty", *VARIABLES, "--examples", "x=1"], "a value for each of (x, y)"),
        (["box.py:chatty", *VARIABLES, "--examples", "x=1,y=-1"], "y is '-1'"),
        (["--run", "sh", "tool.sh", *VARIABLES], "--run 'sh tool.sh'"),
        (["--run", "false", *VARIABLES], "ended with status 1"),
        (["--run", "sleep 300", "--call-timeout", "0.1", *VARIABLES], "did not end within 0.1 s"),
    ],
)
def test_bad_input_names_the_cause(arguments, message):
    run = learn(*arguments)
    assert (run.exit_code, run.stdout) == (2, "") and message in run.stderr


def test_a_killed_run_resumes(folder):
    (folder / "fuse").touch()
    with start("box.py:mortal", "--journal", "journal") as process:
        assert process.wait() == -signal.SIGKILL
    before = (folder / "asked").read_text().splitlines()
    run = learn("box.py:mortal", *VARIABLES, "--journal", "journal", "--format", "json")
    asked = (folder / "asked").read_text().splitlines()[len(before) :]
    assert json.loads(run.stdout)["rule"]["text"] == "x >= 48250"
    assert len(before) > 300 and len(set(asked) & set(before)) <= 16


def test_a_full_disk_is_an_error_and_the_journal_stays_usable():
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))

    process = start("box.py:chatty", "--journal", "journal", prepare=limit)
    assert "cannot write the journal" in process.communicate()[1] and process.returncode == 2
    assert "came from the journal" in learn("box.py:chatty", *VARIABLES, "--journal", "journal").stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.parametrize(
    "box", [["box.py:stuck"], ["--run", "sh -c 'sleep 300 & echo $! >> pids; wait'"]], ids=["code", "program"]
)
def test_no_worker_outlives_the_command(folder, box, number):
    process = start(*box, "--jobs", "2")
    eventually(lambda: len(listed(folder / "pids")) == 2)
    (os.killpg if number == signal.SIGINT else os.kill)(process.pid, number)  # a terminal signals the group
    errors = process.communicate()[1]
    none_left(folder / "pids")
    assert "Traceback" not in errors and process.returncode == (130 if number == signal.SIGINT else -9)
