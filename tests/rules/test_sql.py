"""The SQL export, run by real databases."""

import itertools
import math
import random
import sqlite3
from contextlib import closing
from decimal import Decimal

import duckdb
import facetry as ft
import pytest
from facetry.rules import Division
from random_rules import DOMAINS, all_codes, meaning, random_shape, random_space, total

STORABLE = [domain for domain in DOMAINS if not isinstance(domain, tuple) or abs(float(domain[0])) < 100]
STORABLE += [
    (-(2**63), -(2**63) + 3),
    (2**63 - 7, 2**63 - 1, 3),
    ("9999999999999.96", "9999999999999.99", "0.01"),
]
STORABLE += [[2, 4, "more"], [0.5, 1.5], ("-0.0000003", "0.0000002", "0.0000001")]


@pytest.fixture(scope="module", params=["sqlite", "duckdb"])
def database(request):
    if request.param == "sqlite":
        connection = sqlite3.connect(":memory:")
    else:
        connection = duckdb.connect(config={"threads": 1})
    with closing(connection):
        yield connection


def sql_type(values):
    kinds = {type(value) for value in values}
    return (
        "TEXT"
        if str in kinds
        else "DOUBLE"
        if kinds & {float, Decimal}
        else "BOOLEAN"
        if bool in kinds
        else "BIGINT"
    )


def selected(database, rule, points, types=None):
    types = types or [sql_type(column) for column in zip(*points, strict=True)]
    columns = [
        '"{}" {}'.format(name.replace('"', '""'), kind) for name, kind in zip(rule.space, types, strict=True)
    ]
    database.execute("DROP TABLE IF EXISTS t")
    database.execute(f"CREATE TABLE t ({', '.join(columns)})")
    values = [
        str(v) if v is not None and kind == "TEXT" else float(v) if isinstance(v, Decimal) else v
        for point in points
        for v, kind in zip(point, types, strict=True)
    ]
    casts = isinstance(database, duckdb.DuckDBPyConnection)  # else it gives a column of parameters one type
    row = f"({', '.join(f'CAST(? AS {kind})' if casts else '?' for kind in types)})"
    database.execute(f"INSERT INTO t VALUES {', '.join([row] * len(points))}", values)
    return [
        label for (label,) in database.execute(f"SELECT {rule.to_sql()} FROM t ORDER BY rowid").fetchall()
    ]


@pytest.mark.parametrize("seed", range(50))
def test_random_rules_agree(database, seed):
    rng = random.Random(seed)
    space, fitted = random_space(rng, STORABLE), seed % 4 == 0
    shape = random_shape(rng, space, 0 if fitted else 2)
    rule = ft.Rule.from_shape(space.relaxed() if fitted else space, shape)
    codes = rng.sample(all_codes(space), min(60, space.size))
    assert selected(database, rule, list(map(space.decode, codes))) == [meaning(shape, c) for c in codes]


@pytest.mark.parametrize(
    ("bits", "coefficient_bits"), [(30, 3), (31, 33), (62, 2), (63, 1), (63, 64), (40, 200)]
)
def test_exact_on_the_boundary_past_64_bits(database, bits, coefficient_bits):
    rng = random.Random(bits + coefficient_bits)
    remainder, quotient = Division("%", ((3**30, 0), (-1, 2)), 1, 10**9 + 7), Division("//", ((-1, 1),), 0, 3)
    terms = [(0,), (1,), (remainder,), (quotient,), (0, 2)]
    for count, relation in (2, ">="), (2, "=="), (4, ">="), (5, ">="):
        centre = [rng.choice([-(2**bits) + 1, 2**bits - 2]) for _ in range(3)]
        points = list(itertools.product(*([value - 1, value, value + 1] for value in centre)))
        products = [
            (rng.choice([-1, 1]) * (2**coefficient_bits - k % 2), t) for k, t in enumerate(terms[:count])
        ]
        shape = [(products, relation, total(products, centre))], rng.choice([0, ("not", 0)])
        rule = ft.Rule.from_shape(dict.fromkeys("xyz", int if bits == 63 else (-(2**bits), 2**bits)), shape)
        types = ["INTEGER" if bits <= 31 else "BIGINT"] * 3
        assert selected(database, rule, points, types) == [meaning(shape, point) for point in points]


@pytest.mark.parametrize("price", ["DOUBLE", "DECIMAL(12, 4)"])
def test_null_outside_the_space(database, price):
    space = ft.Space({"age": (18, 99), "price": (0, 10, "0.05"), "member": bool, "region": ["n", "s"]})
    assumption = ft.Rule.from_shape(space, ([([(1, (0,))], "==", 50)], ("not", 0)))
    rule = ft.Rule.from_shape(space, ([([(1, (0,)), (-1, (1,))], ">=", 7)], 0)).assuming(assumption)
    inside = [(30, 1.15, 1, "n"), (30, 1.2, 0, "s")]
    faults = [
        [17, 100, 30.5, 50, None, math.inf, 1e30],
        [-0.05, 10.05, 1.16, 1.151, None],
        [2, None],
        ["N", None],
    ]
    outside = [
        (*inside[0][:i], value, *inside[0][i + 1 :]) for i, values in enumerate(faults) for value in values
    ]
    labels = selected(database, rule, inside + outside, ["DOUBLE", price, "INTEGER", "TEXT"])
    assert labels == [True, False] + [None] * len(outside)


def test_a_fitted_rule_is_right_or_null(database):
    space = ft.Space({"x": (0, 9, "0.1"), "y": (0, 9, "0.1")}).relaxed()
    rule = ft.Rule.from_shape(space, ([([(1, (0,)), (1, (1,))], ">=", 8)], 0))
    assert 0.7 + 0.1 < 0.8
    points = [(0.7, 0.1), (0.70001, 0.09999), (0.7, 0.0999999), (math.pi, -1e300), (1e12, -999999999999.2)]
    assert selected(database, rule, points) == [True, True, False, False, True]
    assert (
        selected(database, rule, [(0.7, math.nextafter(0.1, 0)), (math.inf, 0.0), (math.nan, 0.0)])
        == [None] * 3
    )


def test_numbers_stored_as_text_are_not_compared_as_text():
    rule = ft.Rule.from_shape({"x": (0, 120)}, ([([(1, (0,))], ">=", 18)], 0))
    with closing(sqlite3.connect(":memory:")) as database:
        assert selected(database, rule, [("100",), ("1000",)]) == [None, None]


def test_names_and_categories_stay_text(database):
    space = ft.Space({'x" = 1; --': ["'; --", "a\\", "?"], "true": bool})
    for formula in True, False, ("xor", 0, 1):
        rule = ft.Rule.from_shape(space, ([([(1, (0,))], "==", 1), ([(1, (1,))], ">=", 1)], formula))
        points = list(map(space.decode, all_codes(space)))
        assert selected(database, rule, points) == rule.predict(points).tolist()


@pytest.mark.parametrize(
    ("space", "term", "cause"),
    [
        ({"x": (0, 2**63)}, 0, "64 bits"),
        ({"x": (0, 10**13, "0.01")}, 0, "15 digits"),
        ({"x": (0, 9), "X": (0, 9)}, 0, "ignores case"),
        ({"x\0": (0, 9)}, 0, "null character"),
        ({"x": int}, Division("%", ((3**30, 0),), 0, 2**61 - 1), "divisor"),
    ],
)
def test_what_sql_cannot_say_is_refused(space, term, cause):
    with pytest.raises(ft.InputError, match=cause):
        ft.Rule.from_shape(space, ([([(1, (term,))], ">=", 5)], 0)).to_sql()
