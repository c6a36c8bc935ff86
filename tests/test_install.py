"""The main jobs on a plain install, each in a fresh process. `scripts/try-install` runs this file alone."""

import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

OPTIONAL = ["distributed", "duckdb", "joblib", "matplotlib", "pandas", "polars", "scipy", "sklearn"]
LAZY = ["charset_normalizer", "clevercsv", "narwhals", "python_calamine", "z3"]


@pytest.fixture
def facetry(tmp_path):
    """Runs the command as if no optional library were installed."""
    code = f"import sys; sys.modules.update(dict.fromkeys({OPTIONAL})); from facetry.cli import main; main()"

    def run(command, **files):
        for name, text in files.items():
            (tmp_path / name.replace("_", ".")).write_text(text)
        arguments = [sys.executable, "-c", code, *command.split()]
        return subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True)

    return run


@pytest.mark.parametrize("arguments", [["--help"], ["learn", "--help"]])
def test_import_and_help_load_no_heavy_library(arguments):
    code = f"""if True:
        import sys
        from facetry.cli import main
        main({arguments}, standalone_mode=False)
        sys.exit(", ".join(sys.modules.keys() & {OPTIONAL + LAZY}) or None)"""
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (0, "")


def test_the_command_is_installed():
    command = Path(sysconfig.get_path("scripts"), "facetry")
    assert subprocess.check_output([command, "--version"], text=True).startswith("facetry, version ")


def test_a_formula(facetry):
    query = "(declare-const x Int) (assert (exists ((k Int)) (= x (* 3 k))))"
    run = facetry("learn query.smt2", query_smt2=query)
    assert (run.stdout, run.stderr[:7]) == ("x % 3 == 0\n", "proved:")


def test_a_function(facetry):
    run = facetry("learn f.py:f --var x=0..9999 --var y=0..9999", f_py="def f(x, y): return 3*x >= 7*y")
    assert run.stdout == "3*x >= 7*y\n", run.stderr


def test_a_table(facetry):
    rows = "x,label\n" + "".join(f"{x},{x >= 30}\n" for x in range(60))
    assert facetry("learn rows.csv --label label --save rule.json", rows_csv=rows).returncode == 0
    assert facetry("apply rule.json new.csv", new_csv="x\n3\n70.5\n").stdout == "x,rule\n3,false\n70.5,true\n"


@pytest.mark.parametrize(
    ("command", "extra"),
    [("learn q.smt2 --plot rule.png", "plot"), ("learn m.joblib --var x=0..9", "models")],
)
def test_a_missing_extra_is_named(facetry, command, extra):
    run = facetry(command, q_smt2="(assert true)", m_joblib="")
    assert (run.returncode, run.stdout, len(run.stderr.splitlines())) == (2, "", 1)
    assert f"facetry[{extra}]" in run.stderr


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        ("learn --help", ["numpy", "gmpy2"]),
        ("learn q.smt2", ["facetry.testers", "facetry.learners.learn", "clevercsv"]),
        ("learn t.csv --label y", ["facetry.testers", "facetry.symbolic", "clevercsv"]),
        ("test t.csv --label y", ["facetry.learners.learn", "facetry.testers.kearns_ron"]),
    ],
)
def test_a_command_loads_only_what_it_runs(facetry, arguments, unwanted, monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    run = facetry(arguments, q_smt2="(assert true)", t_csv="x,y\n1,0\n2,1\n")
    loaded = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert run.returncode == 0 and "click" in loaded
    assert [name for name in loaded if name.startswith(tuple(unwanted))] == []
