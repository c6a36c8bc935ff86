import csv
import io
from pathlib import Path

import facetry as ft
import pytest
from click.testing import CliRunner
from facetry.cli import main

SPACE = ft.Space({"age": (18, 99), "price": (0, 2000, "0.05"), "member": bool, "region": ["north", "süd", 7]})
SHAPE = [([(1, (1,)), (7, (2,))], ">=", 22), ([(1, (3,))], "==", 1)], ("xor", 0, 1)
CLEAN = "id,age,price,member,region\n007,30,1.05,false,north\n8,30,1.10,false,7\n9,99,0.75,true,süd\n"


@pytest.fixture
def apply(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ft.Rule.from_shape(SPACE, SHAPE).save("rule.json")

    def run(table, *options, encoding="utf-8"):
        Path("rows.csv").write_bytes(table.encode(encoding))
        return CliRunner().invoke(main, ["apply", "rule.json", "rows.csv", *options])

    return run


def labels(run):
    assert run.exit_code == 0, run.stderr
    return [row[-1] for row in csv.reader(io.StringIO(run.stdout))][1:]


def test_cells_pass_through_beside_their_label(apply):
    added = zip(CLEAN.splitlines(), ["rule", "false", "true", "false"], strict=True)
    expected = "".join(f"{line},{label}\n" for line, label in added)
    assert apply(CLEAN).stdout == expected
    assert apply(CLEAN, "-o", "out.tsv").stdout == ""
    assert Path("out.tsv").read_text("utf-8") == expected.replace(",", "\t")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_spreadsheets_file_reads_as_the_clean_one(apply, encoding):
    rows = [
        "Prices;;;",
        "Region;Age;Price;Member",
        "North ;30;1,05;NO",
        ";;;",
        "7;30,0;1,1;0",
        "SÜD;99;0,75;Yes",
    ]
    assert labels(apply("\r\n".join(rows), encoding=encoding)) == labels(apply(CLEAN))


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("1,17,1,true,north", "age is 17"),
        ("1,,1,true,north", "age is missing"),
        ("1,3_0,1,true,north", "age is '3_0'"),
        ("1,30,1.01,true,north", "price is 1.01"),
        ("1,30,1.0000000000000000001,true,north", "price is 1.0000000000000000001"),
        ("1,30,1,maybe,north", "member is 'maybe'"),
        ("1,30,1,true,west", "region is 'west'"),
    ],
)
def test_a_row_outside_the_space_is_named(apply, row, cause):
    run = apply(CLEAN + row)
    assert (run.exit_code, run.stdout) == (2, "")
    assert f"in row 5, {cause}" in run.stderr
    run = apply(CLEAN + row, "--keep-going")
    assert labels(run) == ["false", "true", "false", ""]
    assert "row 5" in run.stderr


def test_the_assumption_is_held(apply):
    young = ft.Rule.from_shape(SPACE, ([([(1, (0,))], ">=", 50)], ("not", 0)))
    ft.Rule.load("rule.json").assuming(young).save("rule.json")
    assert "in row 4, the rule's assumption" in apply(CLEAN).stderr
    assert labels(apply(CLEAN, "--keep-going")) == ["false", "true", ""]


def test_long_numbers_stay_exact(apply):
    ft.Rule.from_shape({"x": int}, ([([(1, (0,))], ">=", 10**30 + 1)], 0)).save("rule.json")
    assert labels(apply(f"x\n{10**30}\n{10**30 + 1}\n")) == ["false", "true"]


def test_text_does_not_become_a_formula(apply):
    cells = ["=1+1", "@A1", "-2+3", "+cmd|x", "-5", "-", "plain"]
    run = apply("=note,age,price,member,region\n" + "".join(f"{cell},30,1,0,7\n" for cell in cells))
    assert [line.split(",")[0] for line in run.stdout.splitlines()] == [
        *(f"'{cell}" for cell in ["=note", *cells[:4]]),
        *cells[4:],
    ]


@pytest.mark.parametrize(
    ("options", "cause"),
    [(["-o", "rows.csv"], "overwritten"), (["-o", "out.xlsx"], ".csv"), (["--column", "id"], "already has")],
)
def test_nothing_is_overwritten_or_misnamed(apply, options, cause):
    run = apply(CLEAN, *options)
    assert (run.exit_code, Path("rows.csv").read_text("utf-8")) == (2, CLEAN)
    assert cause in run.stderr


def test_an_outcome_with_several_labels(apply):
    bands = ["low"] * 20 + ["mid"] * 20 + ["top"] * 20
    Path("train.csv").write_text("x,band\n" + "".join(f"{x},{band}\n" for x, band in enumerate(bands)))
    ft.fit("train.csv", "band").save("rule.json")
    assert labels(apply("x\n-3.5\n30.25\n1e6\n")) == ["low", "mid", "top"]
