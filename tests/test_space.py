from decimal import Decimal

import facetry as ft
import numpy as np
import pytest
from gmpy2 import mpq, mpz


def test_values_map_to_codes_and_back():
    space = ft.Space(
        {"n": (-(10**30), None), "price": ("-0.05", 1, "0.1"), "member": bool, "region": ["n", "s"]}
    )
    assert space.bounds == [(-(10**30), None), (-1, 9), (0, 1), (0, 1)]
    assert space.decode((7, 2, 1, 1)) == (7, Decimal("0.25"), True, "s")
    for price in (0.25, "0.250", Decimal("0.25"), mpq(1, 4), np.float32(0.25)):
        codes = space.encode((mpz(7), price, np.True_, np.str_("s")))
        assert codes == (7, 2, 1, 1) and all(type(code) is int for code in codes)
    assert space.encode({"region": "n", "member": 0, "price": -0.05, "n": np.int64(3)}) == (3, -1, 0, 0)


def test_size_and_equality():
    assert ft.Space.grid(3, 9).size == 1000
    assert ft.Space({"x": (0, None)}).size is None
    assert (
        ft.Space.grid(2, 5)
        == ft.Space({"x0": (0, 5.0), "x1": (0, 5, 1)})
        != ft.Space({"x1": (0, 5), "x0": (0, 5)})
    )
    assert ft.Space(ft.Space.grid(2, 5)) == ft.Space.grid(2, 5)


@pytest.mark.parametrize(
    ("domain", "message"),
    [
        ((5, 4), "no values"),
        ((0, 1.5), "needs a step"),
        ((0, 1, 0), "positive"),
        ((0, 1, mpq(1, 3)), "a decimal"),
        ((0, float("inf")), "None"),
        (("a", "b"), "categories go in a list"),
        ([], "no categories"),
        (["a", "a"], "twice"),
        ([None], "expected text"),
        (7, r"expected \(low, high\)"),
    ],
)
def test_bad_declarations_name_the_cause(domain, message):
    with pytest.raises(ft.FacetryError, match=message) as caught:
        ft.Space({"x": domain})
    assert isinstance(caught.value, ValueError | TypeError)


@pytest.mark.parametrize("value", [11, -1, 0.5, None, float("nan"), "many", "1e999999999", [1]])
def test_values_outside_are_refused(value):
    with pytest.raises(ft.OutsideSpaceError, match="must be an integer from 0 to 10"):
        ft.Space({"x": (0, 10)}).encode([value])


def test_a_grid_of_too_many_variables_is_refused_before_it_is_built():
    with pytest.raises(ValueError, match="the limit is 100,000"):
        ft.Space.grid(100_001, 9)
