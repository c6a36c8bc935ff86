import gc
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import facetry as ft
import pytest
from strays import listed, none_left

ADULT = 'if [ "$1" -ge 18 ]; then echo yes; else echo no; fi'
FED = "while read a b; do echo $(( 3 * a + b > 5000 )); done"


def shell(script, **options):
    return ft.Program(["sh", "-c", script, "sh"], **options)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_a_program_for_each_point():
    with shell(ADULT) as program:
        result = ft.learn(program, {"age": (-5, 60)})
    assert (str(result.rule), result.status) == ("age >= 18", "proved") and "'yes' counts" in result.evidence


@pytest.mark.parametrize("threads", [1, 3])
def test_a_stream_starts_once_for_each_thread(folder, threads):
    with ThreadPoolExecutor(threads) as pool, shell(f"echo $$ >> pids; {FED}", stream=True) as program:
        rule = ft.learn(program, {"a": (0, 9999), "b": (0, 9999)}, executor=pool).rule
    assert (rule(1000, 2000), rule(1000, 2001), rule(0, 5001), len(rule.atoms)) == (False, True, True, 1)
    assert len(listed(folder / "pids")) <= threads
    none_left(folder / "pids")


def test_values_stay_text(folder):
    values = ("$(touch made); `touch made` *", "it's", -3, True, Decimal("1E-8"), 10**5000)
    with shell('printf "%s|" "$@"') as program:
        assert program(*values) == f"{values[0]}|it's|-3|1|0.00000001|1{'0' * 5000}|"
    with ft.Program("cat", stream=True) as program:
        assert program("New York", "", "Zürich", 2) == "'New York' '' Zürich 2"
        with pytest.raises(ft.InputError, match="line break"):
            program("a\nb")
    assert not (folder / "made").exists()


@pytest.mark.parametrize(
    ("script", "stream", "message"),
    [
        ("echo no; echo broken >&2; exit 1", False, "ended with status 1; it said: broken"),
        ("kill -KILL $$", False, "killed by signal 9"),
        ("true", False, "printed nothing"),
        ("echo Welcome; echo yes", False, "must print one label"),
        ("yes", False, "printed over 65,536 bytes"),
        ("read line; exit 3", True, "ended with status 3 without an answer"),
        ("while read line; do printf 'yes\\nno\\n'; done", True, "must print one label"),
    ],
)
def test_a_fault_is_never_a_label(script, stream, message):
    with shell(script, stream=stream) as program, pytest.raises(ft.OracleError, match=rf"\(x=0\).*{message}"):
        ft.learn(program, {"x": (0, 10**9)})


@pytest.mark.parametrize(("stream", "message"), [(False, "did not end within 0.3 s"), (True, "flush")])
def test_a_call_that_hangs_is_killed_with_its_children(folder, stream, message):
    with shell("sleep 300 & echo $$ $! > pids; wait", stream=stream, timeout=0.3) as program:
        with pytest.raises(ft.OracleError, match=message):
            program(1)
        none_left(folder / "pids")


def test_a_program_that_leaves_its_group_is_killed_too(folder):
    script = (
        "import os, time; os.setsid(); print(os.getpid(), file=open('pids', 'w')); print(1); time.sleep(300)"
    )
    with ft.Program([sys.executable, "-uSc", script], stream=True) as program:
        assert program(1) == "1"
    none_left(folder / "pids")


def test_what_a_program_leaves_behind_is_not_waited_for(folder):
    with shell("sleep 300 & echo $! > pids; printf 'yes\\r\\n'") as program:
        assert program(1) == "yes"
        none_left(folder / "pids")


def test_the_time_limit_of_a_run_ends_a_call(folder):
    with shell("echo $$ > pids; sleep 300", timeout=None) as program:
        result = ft.learn(program, {"x": (0, 9)}, timeout=0.3)
        none_left(folder / "pids")
    assert result.status == "stopped"


def test_a_forgotten_copy_ends_its_process(folder):
    with shell(f"echo $$ > pids; {FED}; sleep 300", stream=True) as program:
        assert pickle.loads(pickle.dumps(program))(1, 1) == "0"
        gc.collect()
        none_left(folder / "pids")


def test_a_path_with_spaces_is_one_word(folder):
    path = folder / "old tool"
    path.write_text(f"#!/bin/sh\n{ADULT}")
    with pytest.raises(ft.InputError, match="not executable"):
        ft.Program("./old tool")
    path.chmod(0o755)
    with pytest.raises(ft.InputError, match=r"write \./old tool"):
        ft.Program("old tool")
    for command in ("./old tool", "'./old tool' 20", path.relative_to(folder)):
        with ft.Program(command) as program:
            assert program(20) == "yes"


@pytest.mark.parametrize(
    ("command", "message"), [("", "empty"), ("./absent", "no such program"), ("sh 'a", "split"), (3, "list")]
)
def test_a_bad_command_is_refused(command, message):
    with pytest.raises(ft.FacetryError, match=message):
        ft.Program(command)
