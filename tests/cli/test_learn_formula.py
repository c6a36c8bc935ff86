import json
import os
import signal
import subprocess
import sys

import pytest
import z3
from click.testing import CliRunner
from facetry.cli import main
from smtlib_samples import frobenius

QUERY = "(declare-const x Int) (declare-const k Int) (assert (and (>= x 0) (= x (* 3 k))))"
COMMAND = [sys.executable, "-m", "facetry"]


@pytest.fixture
def learn(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "query.smt2").write_text(QUERY)
    return lambda *arguments, **options: CliRunner().invoke(main, ["learn", *arguments], **options)


@pytest.mark.parametrize("condition", [["--var", "x=0.."], ["--assume", "x > -1"]])
def test_the_rule_and_the_evidence_go_apart(learn, condition):
    run = learn("query.smt2", "--eliminate", "k", *condition)
    assert (run.exit_code, run.stdout) == (0, "x % 3 == 0\n")
    assert run.stderr.startswith("proved: ")


def test_formats(learn):
    shown = json.loads(learn("-", "--format", "json", input=QUERY).stdout)
    assert (shown["status"], shown["rule"]["atoms"]) == ("proved", 2)
    assert {"membership", "equivalence"} <= shown["queries"].keys()
    solver = z3.Solver()
    printed = z3.parse_smt2_string(learn("query.smt2", "--format", "smtlib").stdout)
    solver.add(z3.And(printed) != z3.And(z3.parse_smt2_string(QUERY)))
    assert solver.check() == z3.unsat
    names = {}
    exec(learn("query.smt2", "--format", "python").stdout, names)
    assert (names["rule"](6, 2), names["rule"](-6, -2)) == (True, False)


def test_the_proof_is_written(learn):
    assert learn("query.smt2", "--proof", "proof.smt2").exit_code == 0
    solver = z3.Solver()
    solver.from_file("proof.smt2")
    assert solver.check() == z3.unsat


def test_a_stopped_run_exits_with_1(learn):
    run = learn("query.smt2", "--timeout", "0")
    assert (run.exit_code, run.stderr[:8]) == (1, "stopped:")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.smt2"], "cannot read 'absent.smt2'"),
        (["query.smt2", "--var", "x"], "expected NAME=DOMAIN"),
        (["query.smt2", "--proof", "query.smt2"], "would be overwritten"),
        (["query.smt2", "--proof", "absent/proof.smt2"], "does not exist"),
        (["--timeout", "1"], "Say what to learn from"),
    ],
)
def test_bad_input_exits_with_2(learn, arguments, message):
    run = learn(*arguments)
    assert (run.exit_code, run.stdout) == (2, "")
    assert message in run.stderr


def test_help_loads_no_solver():
    code = "import sys, facetry.cli; print('z3' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX pipes")
def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    run = subprocess.run(
        [*COMMAND, "learn", "-"], input=QUERY, stdout=writer, stderr=subprocess.PIPE, text=True
    )
    os.close(writer)
    assert (run.returncode, run.stderr) == (141, "")


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals")
def test_ctrl_c_ends_the_solver():
    code = """if True:
        import os, signal, threading, z3
        from facetry.cli import main
        threading.Timer(0.7, os.kill, [os.getpid(), signal.SIGINT]).start()
        main(["learn", "-"])"""
    run = subprocess.run(
        [sys.executable, "-c", code],
        input=frobenius(100003, 170003, 230003, 290011, 310019),
        capture_output=True,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert run.returncode == 130
    assert "Traceback" not in run.stderr


def test_a_proof_that_cannot_be_written_does_not_cost_the_rule(learn):
    run = learn("query.smt2", "--eliminate", "k", "--proof", "/dev/full")
    assert run.exit_code == 2
    assert "x % 3 == 0" in run.stdout
    assert "No space left" in run.stderr
