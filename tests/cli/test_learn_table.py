import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from facetry.cli import main

LOANS = Path(__file__).parents[2] / "examples" / "loans.csv"


def learn(*arguments):
    return CliRunner().invoke(main, ["learn", *map(str, arguments)])


def test_the_rule_and_the_evidence_go_apart():
    run = learn(LOANS, "--label", "approved", "--format", "json")
    shown = json.loads(run.stdout)
    assert (run.exit_code, shown["status"], shown["rule"]["atoms"]) == (0, "fitted", 3)
    assert "held-out accuracy" in run.stderr
    assert "row 90, where 'debt' is missing" in run.stderr
    assert "rows 143 and 302" in run.stderr


def test_a_label_makes_any_file_a_table(tmp_path):
    path = shutil.copy(LOANS, tmp_path / "export")
    run = learn(path, "--label", "approved", "--column", "income", "--positive", "no")
    assert run.stdout.startswith("income <")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "--label"),
        (["--label", "granted"], "no column 'granted'"),
        (["--label", "approved", "--ignore", "age"], "no column 'age'"),
        (["--label", "approved", "--var", "x=0..1"], "does not apply to a table"),
        (["--label", "approved", "--tolerance", "5"], "tolerance is 5"),
    ],
)
def test_bad_arguments(arguments, message):
    run = learn(LOANS, *arguments)
    assert (run.exit_code, run.stdout) == (2, "")
    assert message in run.stderr
