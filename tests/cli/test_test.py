import json

import numpy as np
import pytest
from click.testing import CliRunner
from facetry.cli import main

CODE = """
SPACE = {"a": (0, 9999), "b": (0, 9999)}
def board(a, b):
    print("chatter")
    return (a // 100 + b // 100) % 2
def stuck(x):
    import time
    time.sleep(100)
def corner(x, y):
    return x > 0.3 and y > 0.6
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rules.py").write_text(CODE)
    ages, coins = np.random.default_rng(0).integers(9000, size=(2, 1500))
    lines = [
        f"{row};{age // 100},{age % 100:02};{'Yes' if age > 4000 else 'no'};{coin % 2}"
        for row, (coin, age) in enumerate(sorted(zip(coins, ages, strict=True), key=lambda pair: pair[0] % 2))
    ]
    (tmp_path / "rows.csv").write_text("\r\n".join(["id;age;old;coin", *lines]), encoding="utf-8-sig")
    (tmp_path / "gap.csv").write_text("a,y\n1,0\n,1\n3,1\n")
    (tmp_path / "three.csv").write_text("a,y\n1,red\n1,green\n3,blue\n")
    return lambda line: CliRunner().invoke(main, ["test", *line.split()])


def test_a_table(run):
    result = run("rows.csv --label old --leaves 2")
    assert (result.exit_code, result.stdout[:25]) == (0, "Yes: a tree with 2 leaves")
    assert run("rows.csv --label old --ignore coin --intervals 1").stdout.startswith("No:")


def test_row_numbers_are_not_structure(run):
    result = run("rows.csv --label coin --format json")
    assert json.loads(result.stdout)["pvalue"] > 0.05
    assert "Did not use column 'id'" in result.stderr


@pytest.mark.parametrize("options", ["", "--drop-missing", "--leaves 2 --format json"])
def test_a_verdict_says_that_it_is_about_the_complete_rows(run, options):
    result = run(f"gap.csv --label y {options}")
    assert "rows with no missing value, as 2 of the 3 are" in result.stdout
    assert result.exit_code == 0 and "row 3, where 'a' is missing" in result.stderr


def test_a_time_limit_breaks_into_a_call(run):
    result = run("rules.py:stuck -d 1 --leaves 2 --timeout 0.1 --format json")
    assert (result.exit_code, json.loads(result.stdout)["verdict"]) == (1, "undecided")
    assert run("rows.csv --label old --leaves 2 --timeout 100").stdout.startswith("Yes")


def test_a_function(run):
    result = run("rules.py:board --leaves 50 --format json")
    assert json.loads(result.stdout)["verdict"] == "no"
    assert result.stderr.index("expect roughly") < result.stderr.index("chatter")
    assert run("rules.py:corner -d 2 --units 3").stdout.startswith("Yes:")
    survey = run("rules.py:board --var a=0..299 --var b=0..299 --max-calls 900")
    assert survey.stdout.startswith("The labels depend")
    assert survey.stderr.count("chatter") <= 900


def test_an_estimate_needs_no_target(run):
    assert "1,000 leaves over 5 features" in run("--leaves 1000 -d 5").stdout


def test_json_has_no_infinity(run):
    result = run("three.csv --label y --positive red --leaves 5 --tolerance 0 --format json")
    assert json.loads(result.stdout)["at_least"] is None


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("rows.csv", "--label"),
        ("absent.csv --label y", "cannot read"),
        ("gap.csv --label y --refuse-missing", "row 3, where 'a' is missing"),
        ("three.csv --label y", "more than two labels"),
        ("rows.csv --label old --leaves 2 --units 2", "only one of"),
        ("rows.csv --label old --leaves 0", "leaves is 0"),
        ("rows.csv --label old --leaves 2 --uniform", "not spread evenly"),
        ("rows.csv --label old --max-calls 5", "does not apply to a table"),
        ("rules.py:corner --label y", "does not apply to a function"),
        ("rules.py:corner -d 3", "one argument for each"),
    ],
)
def test_bad_input(run, line, message):
    result = run(line)
    assert result.exit_code == 2
    assert message in result.stderr
