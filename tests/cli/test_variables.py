import facetry as ft
import pytest
from facetry.cli.variables import parse_space


@pytest.mark.parametrize(
    ("text", "domain"),
    [
        ("0..10_000_000", (0, 10**7)),
        (" -5 .. -1 ", (-5, -1)),
        ("0..", (0, None)),
        ("..1e30", (None, 10**30)),
        ("int", (None, None)),
        ("0..100:0.25", (0, 100, "0.25")),
        ("0..99.90", (0, "99.9", "0.01")),
        ("Bool", bool),
        ("north, south", ["north", "south"]),
        ("3,-1,20", [3, -1, 20]),
        ("007,1", ["007", "1"]),
    ],
)
def test_domains(text, domain):
    assert parse_space([f"x={text}"]) == ft.Space({"x": domain})


@pytest.mark.parametrize(
    "text", ["x", "=0..1", "x=", "x=0-10", "x=0..ten", "x=0...5", "x=0..1,000", "x=5..1"]
)
def test_bad_declarations_are_refused(text):
    with pytest.raises(ft.InputError, match=r"--var|x has no values"):
        parse_space([text])


def test_a_name_is_declared_once():
    with pytest.raises(ft.InputError, match="x twice"):
        parse_space(["x=0..1", "x=0..2"])
