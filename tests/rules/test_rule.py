import random
from decimal import Decimal

import facetry as ft
import numpy as np
import pytest
from facetry.rules import Division
from random_rules import all_codes, meaning, random_shape, random_space

SPACE = ft.Space(
    {
        "x": (-1000, 1000),
        "y": (None, None),
        "price": (0, 100, "0.01"),
        "member": bool,
        "region": ["north", "south", "east", "west", "abroad"],
        "net income": (0, None),
    }
)
X, Y, PRICE, MEMBER, REGION, INCOME = range(6)


def linear(bound, relation=">=", **coefficients):
    return [(c, (globals()[name.upper()],)) for name, c in coefficients.items()], relation, bound


def one(term, relation, bound):
    return [(1, (term,))], relation, bound


@pytest.mark.parametrize(
    ("atoms", "formula", "text", "count"),
    [
        ([linear(7, x=4, y=6)], 0, "2*x + 3*y >= 4", 1),
        ([linear(0, x=1, y=-1)], 0, "x >= y", 1),
        ([linear(0, x=1, y=-1)], ("not", 0), "x < y", 1),
        ([linear(5, x=-3, y=2)], 0, "2*y - 3*x >= 5", 1),
        ([linear(-7, x=-1)], 0, "x <= 7", 1),
        ([linear(500, x=1)], ("not", 0), "x < 500", 1),
        ([linear(3, x=1), linear(-9, x=-1)], ("and", 1, 0), "3 <= x <= 9", 2),
        ([linear(3, x=1, y=2), linear(-3, x=-1, y=-2)], ("and", 0, 1), "x + 2*y == 3", 1),
        ([linear(4, x=1), linear(3, x=1)], ("or", 0, ("not", 1)), "x != 3", 1),
        ([linear(3, "==", x=2, y=4)], 0, "False", 0),
        ([linear(-1000, x=1)], 0, "True", 0),
        (
            [linear(3, x=1), linear(-2, x=-1), linear(5, y=1)],
            ("or", 1, ("and", 0, 2)),
            "x <= 2 or (x >= 3 and y >= 5)",
            2,
        ),
        ([linear(3, x=1), linear(5, y=1)], ("xor", 0, 1), "(x >= 3) ^ (y >= 5)", 2),
        ([linear(1999, price=1)], 0, "price >= 19.99", 1),
        ([linear(250, price=1, x=-100)], 0, "price - x >= 2.5", 1),
        ([linear(1, member=1), linear(0, "==", member=1)], ("and", 1, 1), "not member", 1),
        (
            [linear(1, region=1), linear(3, region=1)],
            ("and", 0, ("not", 1)),
            "region in ('south', 'east')",
            2,
        ),
        ([linear(1, region=1)], 0, "region != 'north'", 1),
        ([one(REGION, "==", 2)], 0, "region == 'east'", 1),
        ([linear(12, income=1)], 0, "row['net income'] >= 12", 1),
        ([one(Division("%", ((1, X), (1, Y)), 0, 2), "==", 1)], 0, "(x + y) % 2 == 1", 1),
        ([one(Division("%", ((1, Y),), 0, 1000), ">=", 500)], ("not", 0), "y % 1000 < 500", 1),
        ([([(1, (X, X)), (-2, (Y, X))], ">=", 7)], 0, "x**2 - 2*x*y >= 7", 1),
    ],
)
def test_reads_as_a_person_would_write_it(atoms, formula, text, count):
    rule = ft.Rule.from_shape(SPACE, (atoms, formula))
    assert (str(rule), len(rule.atoms)) == (text, count)


@pytest.mark.parametrize("seed", range(150))
def test_normal_form_keeps_the_meaning(seed):
    rng = random.Random(seed)
    space = random_space(rng)
    shape = random_shape(rng, space)
    rule = ft.Rule.from_shape(space, shape)
    expected = [meaning(shape, codes) for codes in all_codes(space)]
    points = [space.decode(codes) for codes in all_codes(space)]
    assert [rule(*point) for point in points] == expected
    assert rule.predict(points).tolist() == expected


def test_engine_coordinates_can_be_terms():
    terms = [Y, Division("//", ((1, X),), 1, 8)]
    assert (
        str(ft.Rule.from_shape(SPACE, ([([(1, (0,)), (-2, (1,))], ">=", 3)], 0), terms=terms))
        == "y - 2*((x + 1) // 8) >= 3"
    )


def test_atoms_are_in_the_users_units():
    (atom,) = ft.Rule.from_shape(SPACE, ([linear(250, x=200, price=1)], 0)).atoms
    assert (atom.coefficients, atom.relation, atom.bound) == ({"x": 2, "price": 1}, ">=", Decimal("2.5"))


def test_a_point_may_be_given_in_order_by_name_or_packed():
    rule = ft.Rule.from_shape({"x": (0, 9), "y": (0, 9)}, ([linear(0, x=1, y=-1)], 0))
    assert rule(2, 1) and rule(y=1, x=2) and rule(2, y=1) and rule((2, 1)) and rule({"y": 1, "x": 2})
    with pytest.raises(ft.InputTypeError, match="x is given twice"):
        rule(2, x=1)
    with pytest.raises(ft.OutsideSpaceError, match="y is 10, but must be an integer from 0 to 9"):
        rule.predict(np.array([[0, 0], [0, 10]]))


def test_a_rule_is_known_only_under_its_assumption():
    space = ft.Space({"x": (0, 9), "y": (0, 9)})
    assumption = ft.Rule.from_shape(space, ([linear(0, x=1, y=-1)], 0))
    rule = ft.Rule.from_shape(space, ([linear(5, x=1)], 0)).assuming(assumption)
    assert rule.predict([(5, 5), (4, 0)]).tolist() == [True, False]
    for call in (lambda: rule(1, 2), lambda: rule.predict([(5, 5), (1, 2)])):
        with pytest.raises(ft.OutsideSpaceError, match="assumption"):
            call()


def test_a_fitted_rule_takes_any_number():
    space = ft.Space({"x": (0, 9, "0.1"), "y": (0, 9)}).relaxed()
    rule = ft.Rule.from_shape(
        space, ([linear(49, x=2), linear(-70, x=-1), linear(3, y=1)], ("and", 0, 1, ("not", 2)))
    )
    assert str(rule) == "2.45 <= x <= 7 and y < 3"
    points = [(2.45, -1e300), (2.4499999999999997, 0), (7, 2.999), ("7.0000000000000000000001", 0), (5, 3)]
    assert (
        rule.predict(points).tolist()
        == [rule(*point) for point in points]
        == [True, False, True, False, False]
    )


def test_rules_are_immutable_values():
    rule, same = (ft.Rule.from_shape(SPACE, ([linear(2 * k, x=k)], 0)) for k in (1, 3))
    assert rule == same and hash(rule) == hash(same)
    with pytest.raises(AttributeError):
        rule.formula = True


@pytest.mark.parametrize("name", ["and", "or", "xor"])
@pytest.mark.parametrize("signs", [(0, 1), (0, ("not", 1)), (("not", 0), 1), (("not", 0), ("not", 1))])
def test_opposite_bounds_on_any_number_keep_their_meaning(name, signs):
    atoms = [([(1, (0,))], ">=", 3), ([(-1, (0,))], ">=", -3)]
    rule = ft.Rule.from_shape({"x": float}, (atoms, (name, *signs)))
    for x in 2.5, 3, 3.5:
        first, second = (x >= 3) == (signs[0] == 0), (x <= 3) == (signs[1] == 1)
        assert rule(x) == {"and": first and second, "or": first or second, "xor": first != second}[name]
    assert rule(2.5) != rule(3.5) or len(rule.atoms) == 1 or rule(3) == rule(2.5)
