import random
from decimal import Decimal

import facetry as ft
import pytest
import z3
from facetry.rules.exports import smtlib
from gmpy2 import mpq
from random_rules import all_codes, random_shape, random_space


def random_case(seed):
    rng = random.Random(seed)
    space = random_space(rng)
    dense = seed % 5 == 0
    rule = ft.Rule.from_shape(
        space.relaxed() if dense else space, random_shape(rng, space, 0 if dense else 2)
    )
    return rule, [space.decode(codes) for codes in all_codes(space)]


def exported(rule):
    namespace = {}
    exec(rule.to_python(), namespace)
    return namespace["rule"]


@pytest.mark.parametrize("seed", range(100))
def test_python_agrees(seed):
    rule, points = random_case(seed)
    function = exported(rule)
    assert [function(*point) for point in points] == rule.predict(points).tolist()


@pytest.mark.parametrize("seed", range(100))
def test_text_is_a_python_expression(seed):
    rng = random.Random(seed)
    space = random_space(rng, [(-3, 4), (2, 20, 6), ("-1", "1", "0.25"), bool, ["a", "it's", "c"]])
    rule = ft.Rule.from_shape(space, random_shape(rng, space))
    code = compile(str(rule), "rule", "eval")
    for point in map(space.decode, all_codes(space)):
        row = {name: float(v) if isinstance(v, Decimal) else v for name, v in zip(space, point, strict=True)}
        assert eval(code, {"row": row, "row_": row} | row) is rule(*point)


@pytest.mark.parametrize("seed", range(40))
def test_smtlib_agrees(seed):
    rule, points = random_case(seed)
    *domain, term = z3.parse_smt2_string(rule.to_smtlib(script=True))
    makers = {"Int": z3.IntVal, "Real": z3.RealVal, "Bool": z3.BoolVal}
    makers["String"] = lambda text: z3.StringVal(text.replace("\\", "\\u{5c}"))
    for point in points[::3]:
        values = [
            makers[smtlib.sort(variable)](value)
            for variable, value in zip(rule.space.values(), point, strict=True)
        ]
        pairs = [
            (z3.Const(name, value.sort()), value) for name, value in zip(rule.space, values, strict=True)
        ]
        assert z3.is_true(z3.simplify(z3.substitute(z3.And(term == rule(*point), *domain), pairs)))


def test_smtlib_states_the_domain():
    space = ft.Space({"x": (1, 9, 4), "y": ("0.05", "0.3", "0.1")})
    solver, x, y, found = z3.Solver(), z3.Int("x"), z3.Real("y"), set()
    solver.from_string(ft.Rule.from_shape(space, ([], True)).to_smtlib(script=True))
    while solver.check() == z3.sat:
        model = solver.model()
        found.add((model[x].as_long(), Decimal(model[y].as_decimal(5))))
        solver.add(z3.Or(x != model[x], y != model[y]))
    assert found == set(map(space.decode, all_codes(space)))


def test_python_refuses_what_the_rule_refuses():
    space = ft.Space({"price": (0, 10, "0.05"), "member": bool, "region": ["n", "s"]})
    assumption = ft.Rule.from_shape(space, ([([(1, (0,))], "==", 7)], ("not", 0)))
    rule = ft.Rule.from_shape(space, ([([(1, (0,))], ">=", 2)], 0)).assuming(assumption)
    for function in (rule, exported(rule)):
        assert [function(price, 1, "n") for price in (0.1, "0.05", mpq(3, 20), 10.0)] == [
            True,
            False,
            True,
            True,
        ]
        bad = [
            (price, True, "n")
            for price in (-0.05, 10.05, 0.11, 0.35, None, "x", float("nan"), float("inf"), mpq(1, 3))
        ]
        for point in [*bad, (1, 2, "n"), (1, None, "n"), (1, True, "N"), (1, True, None)]:
            with pytest.raises(ValueError, match=r"price|member|region|assumption"):
                function(*point)


def test_constants_longer_than_python_prints():
    huge = 10**5000
    rule = ft.Rule.from_shape({"x": (None, None)}, ([([(1, (0,))], ">=", huge + 7)], 0))
    assert (
        [exported(rule)(huge + k) for k in (6, 7)]
        == [eval(str(rule), {"x": huge + k}) for k in (6, 7)]
        == [False, True]
    )
    assert rule.to_smtlib() == f"(>= x 1{'0' * 4999}7)"
