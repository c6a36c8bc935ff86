import json
import sqlite3
from contextlib import closing
from pathlib import Path

import facetry as ft
import pytest
import z3
from click.testing import CliRunner
from facetry.cli import main, output

QUERY = "(declare-const x Int) (declare-const y Int) (assert (and (> x 3) (= (mod (+ x y) 3) 0)))"
POINTS = [(x, y) for x in range(2, 7) for y in range(-9, -5)]


@pytest.fixture
def learn(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("query.smt2").write_text(QUERY)
    return lambda *arguments: CliRunner().invoke(main, ["learn", "query.smt2", *arguments])


def in_python(source):
    namespace = {}
    exec(source, namespace)
    return [namespace["rule"](*point) for point in POINTS]


def in_sql(text):
    with closing(sqlite3.connect(":memory:")) as database:
        return [
            database.execute(f"SELECT {text} FROM (SELECT ? AS x, ? AS y)", p).fetchone()[0] for p in POINTS
        ]


def test_every_output_of_learn_means_the_same(learn):
    expected = [x > 3 and (x + y) % 3 == 0 for x, y in POINTS]
    assert (
        in_python(learn("--format", "python", "--save", "rule.json", "--plot", "rule.PNG").stdout) == expected
    )
    assert in_sql(learn("--format", "sql").stdout) == expected
    assert ft.Rule.load("rule.json").predict(POINTS).tolist() == expected
    assert Path("rule.PNG").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    "options", [["--plot", "rule.doc"], ["--save", "query.smt2"], ["--save", "no/rule.json"]]
)
def test_a_bad_output_is_refused_before_the_run(learn, options):
    run = learn(*options)
    assert (run.exit_code, run.stdout, Path("query.smt2").read_text()) == (2, "", QUERY)


def test_a_refused_format_does_not_cost_the_rule(learn):
    run = learn("--var", f"x=0..{2**70}", "--format", "sql", "--save", "rule.json")
    assert (run.exit_code, run.stdout) == (2, "")
    assert str(ft.Rule.load("rule.json")) in run.stderr


def test_an_outcome_with_several_labels(capsys):
    atoms = [([(1, (0,))], ">=", 4), ([(1, (0,)), (1, (1,))], ">=", -2)]
    formulas = {"it's low": ("not", 0), "a|b": ("and", 0, ("not", 1)), "top": ("and", 0, 1)}
    rules = {label: ft.Rule.from_shape({"x": int, "y": int}, (atoms, f)) for label, f in formulas.items()}

    def printed(form):
        output.show(ft.Result(rules["top"], "proved", "", rules=rules), form, None, None)
        return capsys.readouterr().out

    expected = ["it's low" if x < 4 else "a|b" if x + y < -2 else "top" for x, y in POINTS]
    assert in_python(printed("python")) == in_sql(printed("sql")) == expected
    assert printed("text").splitlines()[0] == "it's low: x <= 3"
    assert list(json.loads(printed("json"))["rules"]) == list(formulas)
    solver = z3.Solver()
    solver.from_string(printed("smtlib") + "(assert (distinct |label a_b| (and (> x 3) (< (+ x y) (- 2)))))")
    assert solver.check() == z3.unsat
