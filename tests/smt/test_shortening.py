"""Known short answers, one for each way in which a formula can hide its rule."""

import itertools
import random

import facetry as ft
import pytest
import z3
from facetry.sources.smt import run
from facetry.sources.smt.task import read_task
from facetry.symbolic.balancing import balanced
from facetry.symbolic.boxes import finite_box
from facetry.symbolic.compiled import Compiled
from facetry.symbolic.measures import leaves
from facetry.symbolic.nodes import evaluate
from facetry.symbolic.ranges import joined
from facetry.symbolic.shapes import writable
from facetry.symbolic.spelling import respelled
from formula_families import FAMILIES, draw
from smtlib_samples import numeral, over, script


def assert_as_short(text, answer, **options):
    """Z3 reads the answer and the rule, and compares them."""
    result = ft.simplify(text, **options)
    assert result.status == "proved"
    *domain, rule = z3.parse_smt2_string(result.rule.to_smtlib(script=True))
    declarations = text[: text.index("(assert")]
    (known,) = z3.parse_smt2_string(f"{declarations}(assert {answer})")
    assert z3.Solver().check(*domain, rule != known) == z3.unsat
    assert len(result.rule.atoms) <= len(z3_atoms(known))
    return result


def z3_atoms(term):
    parts = [part for part in term.children() if z3.is_bool(part)]
    return set().union(*map(z3_atoms, parts)) if parts else {term.get_id()}


def read(text):
    task = read_task(text, None, None, (), None)
    return task.variables, task.formula


def truths(variables, formula, rows):
    return [bool(evaluate([formula], dict(zip(variables, row, strict=True)))[formula]) for row in rows]


@pytest.mark.parametrize("family", [name for name in FAMILIES if name not in ("large", "wide")])
def test_generated_formulas(family):
    assert_as_short(*draw(family, 1000))


def test_hundreds_of_atoms_over_many_variables():
    assert_as_short(*draw("large", 3))


def any_of(terms):
    return f"(or {' '.join(terms)})"


@pytest.mark.parametrize(
    ("formula", "answer"),
    [
        (any_of(f"(= x {3 * i + 1})" for i in range(60)), "(and (<= 1 x) (<= x 178) (= (mod x 3) 1))"),
        (any_of(f"(= (mod x 10) {r})" for r in (9, 0, 1, 2)), "(< (mod (+ x 1) 10) 4)"),
        (
            any_of(f"(and (= (mod x 3) {r}) (= (mod y 3) {-r % 3}))" for r in range(3)),
            "(= (mod (+ x y) 3) 0)",
        ),
        ("(and (= (mod x 4) 1) (= (mod x 7) 3))", "(= (mod x 28) 17)"),
        ("(= (mod (* x x) 4) 1)", "(= (mod x 2) 1)"),
        ("(exists ((k Int)) (and (= k (+ x y)) (<= (* k k) 50)))", "(<= (* (+ x y) (+ x y)) 50)"),
        (
            "(forall ((i Int) (j Int)) (=> (and (< -1 i x) (< -1 j y)) (< (+ (* i y) j) 999)))",
            "(or (<= x 0) (<= y 0) (<= (* x y) 999))",
        ),
    ],
    ids=lambda value: value[-24:],
)
def test_remainders_and_products(formula, answer):
    assert_as_short(over("x y", formula), answer)


@pytest.mark.parametrize(
    ("formula", "printed"),
    [
        ("(exists ((k Int)) (and (= (mod (+ x k) 256) 5) (<= 0 k 10)))", "(x + 5) % 256 <= 10"),
        ("(= (mod (+ (* 3 x) 4) 5) 0)", "x % 5 == 2"),
    ],
)
def test_remainders_read_plainly(formula, printed):
    assert str(ft.simplify(over("x", formula)).rule) == printed


def test_a_curve_that_is_listed_row_by_row():
    rows = [f"(and (= x {x}) (<= y {int((900 - x * x) ** 0.5)}))" for x in range(31)]
    result = ft.simplify(over("x y", any_of(rows)), {"x": (0, 40), "y": (0, 40)}, degree=2)
    assert result.status == "proved"
    assert len(result.rule.atoms) < len(rows) // 3
    assert "**2" in str(result.rule)
    assert all(result.rule(x, y) == (x * x + y * y <= 900) for x in range(41) for y in range(41))


def test_a_chain_of_ite_deeper_than_a_rule_may_be():
    chain = "".join(f"(ite (= v{i} 0) (> v{i + 1} 0) " for i in range(0, 180, 2)) + "false" + ")" * 90
    variables, formula = read(over(" ".join(f"v{i}" for i in range(180)), chain))
    rng = random.Random(0)
    rows = [[rng.choice([0, *[1] * 30] if i % 2 == 0 else [0, 1]) for i in range(180)] for _ in range(60)]
    assert (writable(formula), writable(balanced(formula))) == (False, True)
    assert truths(variables, balanced(formula), rows) == truths(variables, formula, rows)


def test_a_sum_of_booleans_stays_a_sum():
    flags = [f"b{index}" for index in range(30)]
    declarations = "".join(f"(declare-const {flag} Bool)" for flag in flags)
    result = ft.simplify(f"{declarations}(assert ((_ at-most 7) {' '.join(flags)}))")
    assert (result.status, len(result.rule.atoms)) == ("proved", 1)
    assert [result.rule([index < count for index in range(30)]) for count in (7, 8)] == [True, False]


@pytest.mark.parametrize("bound", ["(= k (+ x 1))", "(<= (+ x 1) k) (<= k (* 2 y))"])
def test_clauses_are_not_multiplied_out(bound):
    names = [f"v{index}" for index in range(28)]
    clauses = " ".join(f"(or (<= k {a}) (<= k {b}))" for a, b in zip(names[::2], names[1::2], strict=True))
    result = ft.simplify(over(" ".join(["x y", *names]), f"(exists ((k Int)) (and {bound} {clauses}))"))
    assert (result.status, len(result.rule.atoms)) == ("proved", 28 + ("y" in bound))
    assert [result.rule(4, 9, *[last, 0] * 14) for last in (4, 5)] == [False, True]


def test_gates_in_clauses_are_eliminated():
    gates = [f"g{index}" for index in range(14)]
    text = "".join(
        f"(declare-const {g} Bool) (declare-const a{g} Int) (declare-const b{g} Int)" for g in gates
    )
    for gate, below in zip(gates, ["true", *gates], strict=False):
        text += f"(assert (=> {gate} {below})) (assert (=> {gate} (or (> a{gate} 0) (> b{gate} 0))))"
    result = ft.simplify(f"{text}(assert g13)", eliminate=gates)
    assert (result.status, len(result.rule.atoms)) == ("proved", 28)
    assert (result.rule(*[0, 1] * 14), result.rule(0, 0, *[1, 1] * 13)) == (True, False)


def test_a_wrong_hint_from_z3_is_not_believed(monkeypatch):
    monkeypatch.setattr(run, "eliminations", lambda formula, *_: [formula.body.parts[0]])
    text = over("x y", "(exists ((k Int)) (and (> x 0) (< x k) (< k y)))")
    assert_as_short(text, "(and (> x 0) (> y (+ x 1)))")


@pytest.mark.parametrize("seed", range(30))
def test_circuits_and_rewritings_keep_the_meaning(seed):
    text, truth = script(seed, depth=3, quantifiers=0)
    variables, formula = read(text)
    rows = list(itertools.product([-(10**30), *range(-6, 7), 2**63], repeat=2))
    expected = [truth(*row) for row in rows]
    compiled = Compiled(variables, [formula], lambda: None)
    assert compiled.truths(rows)[:, 0].tolist() == expected
    assert truths(variables, joined(respelled(formula)), rows) == expected
    for low in range(-6, 6, 2):
        finished, found = compiled.search([(low, low + 2), (-1, 1)], 10**6)
        inside = [row for row in itertools.product(range(low, low + 3), (-1, 0, 1)) if truth(*row)]
        assert finished
        assert tuple(found) in inside if inside else found is None
    if len(set(expected)) > 1:
        near, far = compiled.crossing(rows[expected.index(True)], rows[expected.index(False)])
        assert (truth(*near), truth(*far), abs(near[0] - far[0]) + abs(near[1] - far[1])) == (True, False, 1)


def test_ranges_of_one_variable_are_joined():
    rng, rows = random.Random(0), [(x,) for x in range(-2, 12)]
    for _ in range(200):
        members = [x for x in range(10) if rng.random() < 0.6]
        ends = rng.choice([["false"], ["(< x 0)"], ["(> x 9)"], ["(< x 0)", "(> x 9)"]])
        variables, formula = read(over("x", any_of([*ends, *[f"(= x {numeral(x)})" for x in members]])))
        assert truths(variables, joined(formula), rows) == truths(variables, formula, rows)
        assert leaves(joined(formula)) <= min(leaves(formula), 12 - len(members))


@pytest.mark.parametrize(
    ("term", "sides"),
    [
        ("(and (= (mod (* x x) 6) 1) (<= 2 y 5) (distinct y 3))", [(0, 5), (2, 5)]),
        ("(and (= (mod x 6) 1) (> x 0) (= y 1))", None),
        ("(and (>= x 0) (>= y 0) (or (< y (- x)) (<= (+ (* 2 x) (* 3 y)) 13)))", [(0, 6), (0, 4)]),
        ("(and (>= x 0) (>= y 0) (or (< y x) (<= (+ (* 2 x) (* 3 y)) 13)))", None),
        ("(and (= (mod (* x y) 6) x) (> y 1))", None),
    ],
)
def test_only_bounds_and_periods_make_a_search_finite(term, sides):
    assert finite_box(*read(over("x y", term)), lambda: None) == sides


def test_a_weighted_boolean_stays_in_its_comparison():
    rule = ft.simplify("(declare-const x Int) (declare-const b Bool) (assert (> (+ (ite b 5 0) x) 3))").rule
    assert str(rule) == "x + 5*b >= 4"


@pytest.mark.parametrize("operator", ["^", "**"])
def test_zero_to_the_zero_is_one_as_in_z3(operator):
    result = ft.simplify(f"(declare-const x Int) (assert (= ({operator} x 0) 1))")
    solver = z3.Solver()
    solver.from_string(result.obligation())
    assert (str(result.rule), solver.check()) == ("True", z3.unsat)
