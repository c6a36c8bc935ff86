import itertools
import pickle
import time
from pathlib import Path

import cvc5
import facetry as ft
import pytest
import z3
from smtlib_samples import frobenius, over, script

EXAMPLE = Path(__file__).parents[2] / "examples" / "tiling.smt2"


def cvc5_answers(text):
    solver = cvc5.Solver(cvc5.TermManager())
    solver.setOption("incremental", "true")
    solver.setOption("tlimit-per", "20000")
    parser = cvc5.InputParser(solver)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, text, "proof")
    answers = []
    while not (command := parser.nextCommand()).isNull():
        answers += command.invoke(solver, parser.getSymbolManager()).split()
    return answers


@pytest.mark.parametrize("seed", range(40))
def test_smtlib_samples_against_brute_force(seed):
    text, truth = script(seed)
    result = ft.simplify(text)
    assert result.status == "proved"
    for point in itertools.product([-31, *range(-5, 6), 40], repeat=2):
        assert result.rule(*point) == truth(*point)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (frobenius(5, 8), "p == 27"),
        (frobenius(101, 103), "p == 10199"),
        (frobenius(6, 9, 20), "p == 43"),
        (over("x y", "(exists ((k Int)) (= (+ x y) (+ (* 6 k) 1)))"), "(x + y) % 6 == 1"),
        (over("x", "(exists ((k Int)) (<= (* 1000 k) x (+ (* 1000 k) 499)))"), "x % 1000 < 500"),
        (over("x", "(forall ((v Int)) (< (mod (* 6 v) 1000000008) x))"), "x > 1000000002"),
        (over("x y", "(and (<= x y) (<= (* 2 y) (+ (* 2 x) 1)))"), "x == y"),
        (over("x", "(exists ((b Bool)) (= x (ite b 3 9)))"), "x == 3 or x == 9"),
        (over("x", "(exists ((k Int)) (and (<= 1 k 2) (= x (* k k))))"), "x == 1 or x == 4"),
    ],
    ids=lambda value: value[-24:],
)
def test_known_answers(text, expected):
    result = ft.simplify(text)
    assert result.status == "proved"
    printed = ft.simplify(result.rule.to_smtlib(script=True), assuming=f"not ({expected})").rule
    assert str(printed) == "False"
    assert str(ft.simplify(result.rule.to_smtlib(script=True), assuming=expected).rule) == "True"
    assert len(result.rule.atoms) == expected.count(" or ") + 1


def test_the_example():
    result = ft.simplify(EXAMPLE)
    assert (result.status, len(result.rule.atoms)) == ("proved", 7)
    assert result.rule(100, 20, 528, 20)
    assert not any(
        [result.rule(101, 20, 528, 20), result.rule(100, 21, 528, 20), result.rule(100, 20, 544, 20)]
    )
    assert str(ft.simplify(EXAMPLE).rule) == str(result.rule)


def test_z3_objects():
    x, y, k = z3.Ints("x y k")
    formula = z3.Exists([k], z3.And(y == 2 * k, k == x))
    solver = z3.Solver()
    solver.add(formula)
    for given in formula, [formula], solver:
        rule = ft.simplify(given).rule
        assert rule.space.names == ("y", "x")
        assert (rule(6, 3), rule(3, 6)) == (True, False)
    with pytest.raises(ft.InputTypeError, match="sort Int"):
        ft.simplify(x + 1)


@pytest.mark.parametrize(
    "assuming",
    [
        "x >= 5",
        "(>= x 5)",
        "(assert (>= x 5))",
        z3.Int("x") >= 5,
        "(exists ((k Int)) (< 3 k x))",
        ["x // -5 < 0", "x > 4"],
    ],
    ids=str,
)
def test_assumptions_are_used_and_kept(assuming):
    rule = ft.simplify(over("x y", "(and (> x 0) (= y 2))"), assuming=assuming).rule
    assert (str(rule), rule(5, 2)) == ("y == 2", True)
    with pytest.raises(ft.OutsideSpaceError):
        rule(4, 2)


def test_bounds_are_used_and_kept():
    rule = ft.simplify(
        over("x y", "(or (< (+ x y) 0) (= (mod x 256) 7))"), {"y": (0, None), "x": (0, 255)}
    ).rule
    assert (str(rule), rule.space.bounds) == ("x == 7", [(0, 255), (0, None)])


def test_eliminating_respects_what_is_said_of_the_variable():
    text = over("x k", "(= x (* 3 k))")
    assert str(ft.simplify(text, eliminate="k").rule) == "x % 3 == 0"
    for options in {"space": {"k": (1, 2)}}, {"assuming": "1 <= k <= 2"}:
        result = ft.simplify(text, eliminate=["k"], **options)
        assert [x for x in range(-9, 12) if result.rule(x)] == [3, 6]
        assert cvc5_answers(result.obligation()) == ["unsat"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"eliminate": "z"}, "cannot eliminate z"),
        ({"space": {"z": (0, 1)}}, "cannot bound z"),
        ({"space": {"x": bool}}, "x cannot be"),
        ({"assuming": "z > 0"}, "z is not declared"),
        ({"assuming": "x > 0 && x < 5"}, "is neither like"),
        ({"assuming": "x > 0 and x < 0"}, "no values satisfy"),
        ({"timeout": -1}, "timeout"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(ft.InputError, match=message):
        ft.simplify(over("x", "(> x 0)"), **options)


@pytest.mark.parametrize("seed", [100, 102, 103, 104])
def test_cvc5_confirms_the_obligation(seed):
    text, _ = script(seed)
    assert cvc5_answers(ft.simplify(text).obligation()) == ["unsat"]


def test_the_obligation_can_say_divisible():
    assert cvc5_answers(ft.simplify(over("x", "((_ divisible 4) (* 2 x))")).obligation()) == ["unsat"]


@pytest.mark.parametrize("text", [frobenius(11, 13), EXAMPLE], ids=["coins", "example"])
def test_cvc5_confirms_every_step(text):
    answers = cvc5_answers(pickle.loads(pickle.dumps(ft.simplify(text))).steps())
    assert len(answers) > 4
    assert set(answers) == {"unsat"}


def test_the_obligation_of_a_wrong_rule_is_satisfiable():
    result = ft.simplify(over("x", "(exists ((k Int)) (= x (* 2 k)))"), timeout=0)
    assert result.status == "stopped"
    assert cvc5_answers(result.obligation()) == ["sat"]


def test_a_time_limit_ends_the_solver():
    started = time.monotonic()
    result = ft.simplify(frobenius(100003, 170003, 230003, 290011, 310019), timeout=0.3)
    assert (result.status, "time limit" in result.evidence) == ("stopped", True)
    assert time.monotonic() - started < 5


def test_a_limit_on_queries_is_kept():
    for limit, status in (0, "stopped"), (1, "proved"):
        result = ft.simplify(EXAMPLE, max_queries=limit)
        assert (result.status, result.queries.equivalence) == (status, limit)


def test_an_odd_number_is_spelled_as_people_spell_it():
    assert str(ft.simplify(over("x", "(exists ((k Int)) (= x (+ (* 2 k) 1)))")).rule) == "x % 2 == 1"
