"""`predict` against the rule's label for one point at a time, which shares no arithmetic with it."""

import random
from decimal import Decimal

import facetry as ft
import numpy as np
import pandas as pd
import polars as pl
import pytest
from facetry.rules import Division
from random_rules import meaning, total

LOANS = ft.Space({"age": (18, 99), "price": (0, 1000, "0.05"), "member": bool, "region": ["n", "s", "e"]})
SHAPE = [([(1, (0,)), (-1, (1,)), (7, (2,))], ">=", 10), ([(1, (3,))], "==", 1)], ("xor", 0, 1)
ROWS = [(30, 1.0, False, "n"), (30, 1.05, False, "n"), (30, 1.35, True, "s"), (30, 1.4, True, "s")]
LABELS = [True, False, False, True]
COLUMNS = {name: list(column) for name, column in zip(LOANS, zip(*ROWS, strict=True), strict=True)}


@pytest.mark.parametrize("bits", [4, 20, 31, 32, 61, 63, 64, 130])
@pytest.mark.parametrize("coefficient_bits", [1, 31, 32, 64])
def test_exact_on_the_boundary_at_every_magnitude(bits, coefficient_bits):
    rng = random.Random(bits * coefficient_bits)
    centre = [rng.choice([-(2**bits) + 2, 2**bits - 3]) for _ in range(3)]
    points = [[value + rng.randint(-2, 2) for value in centre] for _ in range(150)]
    terms = [
        (0,),
        (1,),
        (2,),
        (0, 1),
        (Division("%", ((3, 0), (-1, 2)), 1, 7),),
        (Division("//", ((-1, 1),), 0, 3),),
    ]
    for count in (1, 2, 3, 4, 6):
        products = [
            (rng.choice([-1, 1]) * (2**coefficient_bits - rng.randint(0, 1)), term) for term in terms[:count]
        ]
        bound = total(products, centre)
        shape = (
            [(products, ">=", bound), (products, "==", bound), (products[::-1][:1], ">=", 0)],
            ("xor", 0, 1, 2),
        )
        rule = ft.Rule.from_shape(dict.fromkeys("xyz", int), shape)
        assert rule.predict(np.array(points, dtype=np.int64 if bits < 64 else object)).tolist() == [
            meaning(shape, p) for p in points
        ]


def test_any_memory_layout_and_integer_type():
    rule = ft.Rule.from_shape(ft.Space.grid(3, 99), ([([(2, (0,)), (-1, (1,)), (-1, (2,))], ">=", 0)], 0))
    base = np.random.default_rng(0).integers(0, 100, (5001, 6))
    unaligned = np.frombuffer(b"\0" + base.tobytes(), np.int64, offset=1).reshape(base.shape)
    views = [
        base[:, :3],
        base[::-1, 3:],
        base[::3, ::-2],
        np.asfortranarray(base)[:, :3],
        base[:0, :3],
        unaligned[:, :3],
    ]
    views += [np.broadcast_to(base[0, :3], (9, 3))] + [
        base[:, :3].astype(t) for t in ("u1", "i4", "u8", ">i8", "f2", "f4", "f8")
    ]
    for view in views:
        assert rule.predict(view).tolist() == [2 * x >= y + z for x, y, z in view.tolist()]


@pytest.mark.parametrize(
    "points",
    [
        ROWS,
        np.array(ROWS, dtype=object),
        COLUMNS,
        pd.DataFrame(COLUMNS | {"other": 0}).iloc[:, ::-1],
        pd.DataFrame(COLUMNS).convert_dtypes(),
        pd.DataFrame(COLUMNS).astype({"price": "float32", "region": "category"}),
        pd.DataFrame(ROWS),
        pl.DataFrame(COLUMNS),
        pl.DataFrame(COLUMNS | {"price": [Decimal(str(price)) for price in COLUMNS["price"]]}),
    ],
)
def test_rows_arrays_and_frames(points):
    assert ft.Rule.from_shape(LOANS, SHAPE).predict(points).tolist() == LABELS


@pytest.mark.parametrize("frame", [dict, pd.DataFrame, lambda columns: pl.DataFrame(columns, strict=False)])
@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("age", 17),
        ("age", 30.5),
        ("age", None),
        ("price", 1.01),
        ("price", 1000.05),
        ("price", np.inf),
        ("member", None),
        ("region", "w"),
        ("region", None),
    ],
)
def test_a_value_outside_the_space_is_refused_with_its_place(frame, name, value):
    columns = COLUMNS | {name: [*COLUMNS[name][:2], value, COLUMNS[name][3]]}
    with pytest.raises(ft.OutsideSpaceError, match=f"at index 2, {name} is") as caught:
        ft.Rule.from_shape(LOANS, ([], True)).predict(frame(columns))
    assert caught.value.index == 2


@pytest.mark.parametrize("names", [[2, 0, 1], ["label", " x ", "y"]])
def test_a_fitted_rule_reads_the_frame_that_it_was_fitted_on(names):
    frame = pd.DataFrame([(x >= 20, x, x % 3) for x in range(40)], columns=names)
    assert ft.fit(frame, names[0]).rule.predict(frame).tolist() == frame[names[0]].tolist()


def test_refusals_far_into_an_array_and_behind_a_mask():
    rule, points = ft.Rule.from_shape(ft.Space.grid(2, 9), ([], True)), np.ones((9000, 2), dtype=np.int64)
    points[8765, 1] = -(2**63)
    with pytest.raises(ft.OutsideSpaceError, match="at index 8765, x1 is -9223372036854775808"):
        rule.predict(points)
    with pytest.raises(ft.OutsideSpaceError, match="at index 8765, x1 is missing"):
        rule.predict(np.ma.masked_less(points, 0))
    for misshapen in (np.ones((3, 3)), [1, 2], [(1, 2), (3,)], {"x0": [1], "x1": [1, 2]}, None):
        with pytest.raises(ft.InputError, match="expected"):
            rule.predict(misshapen)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_a_fitted_rule_reads_floats_as_they_print(dtype):
    space = ft.Space({"x": (0, 9, "0.1"), "y": (0, 9, "0.001"), "unused": (0, 9)}).relaxed()
    rule = ft.Rule.from_shape(
        space, ([([(100, (0,)), (1, (1,))], ">=", 300), ([(1, (0, 1))], ">=", 200)], ("xor", 0, 1))
    )
    near = np.array([0.1, 0.2], dtype)
    short = [*near, 0.3, 0]
    for values in (short, [*short, *np.nextafter(near, dtype(0)), 1e-30, -3.3], [*short, 2.0**100, 5e-40]):
        points = np.array([(x, y, 1 / 3) for x in values for y in values], dtype)
        assert rule.predict(points).tolist() == [rule(*point) for point in points]
    assert rule.predict(np.array([[0.1, 0.2, 0], [0.3, 0, 0]], dtype)).tolist() == [False, True]
