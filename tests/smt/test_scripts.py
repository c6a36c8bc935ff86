"""Reading SMT-LIB: commands, terms, and what is refused."""

import itertools
import re

import facetry as ft
import pytest
import z3
from facetry.sources.smt import syntax

X = "(declare-const x Int)\n"


def rule_of(text, **options):
    result = ft.simplify(text, **options)
    assert result.status == "proved"
    return str(result.rule)


@pytest.mark.parametrize(
    "term",
    [
        "(let ((x y) (y x)) (< x (* 2 y)))",
        "(let ((a (+ x 1))) (let ((a (* a 3))) (> a y)))",
        "(=> (> x 0) (> y 0) p)",
        "(xor p (> x 0) (> y 1))",
        "(= p (> x 0) (< y 0))",
        "(distinct x y 2)",
        "(< -2 x y 3)",
        "(= (- x y 1) (- y))",
        "(= (div x (- 3)) y)",
        "(= (mod x (- 3)) y)",
        "(= (rem x (- 3)) y)",
        "(= (div x 2 2) y)",
        "(> (abs (- x 1)) (ite p y 2))",
        "(ite p (> x 0) (< y x))",
        "(> (* x (+ y 1)) 3)",
        "((_ at-most 1) p (> x 0) (> y 0))",
        "((_ pbge 3 1 2 2) p (> x 0) (> y 0))",
        "(iff p (implies (> x 0) (! (> y 0) :named up)))",
    ],
)
def test_terms_mean_what_they_mean_to_z3(term):
    text = f"{X}(declare-fun y () Int) (declare-const p Bool) (assert {term})"
    rule, (formula,) = ft.simplify(text).rule, z3.parse_smt2_string(text)
    names = z3.Int("x"), z3.Int("y"), z3.Bool("p")
    for x, y, p in itertools.product(range(-4, 5), range(-2, 3), [False, True]):
        values = z3.IntVal(x), z3.IntVal(y), z3.BoolVal(p)
        assert rule(x, y, p) == z3.is_true(
            z3.simplify(z3.substitute(formula, *zip(names, values, strict=True)))
        )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            f'(set-option :x false) (set-info :source |a ) ; b|) (echo "a "") b") {X}(assert (> x 3))',
            "x > 3",
        ),
        (
            f"{X}(assert (> |x| 3)) ; (assert false)\r\n(get-model) (apply qe) (exit) (assert false)",
            "x > 3",
        ),
        (
            f"{X}(define-fun f ((x Int) (k Int)) Bool (> x k)) (define-const c Int 1) (assert (f (- x 2) c))",
            "x > 3",
        ),
        (f"{X}(define-fun f () Bool (> x 3)) (assert (exists ((x Int)) (and f (< x 0))))", "x > 3"),
        (f"{X}(assert (or (! (> x 3) :named big) (> x 0))) (assert big)", "x > 3"),
        (
            f"{X}(push 2) (assert (< x 0)) (pop 1) (assert (< x 1)) (pop) (assert (> x 3)) (check-sat)",
            "x > 3",
        ),
        (f"{X}(push 1) (assert (> x 3)) (check-sat) (pop 1)", "x > 3"),
        (
            f"{X}(check-sat) (push) (assert (> x 3)) (check-sat) (pop) (push) (assert (> x 3)) (check-sat)",
            "x > 3",
        ),
        (f"{X}(assert (> x 0)) (check-sat-assuming ((> x 3)))", "x > 3"),
        (f"(declare-const x Bool) (reset) {X}(assert (> x 3))", "x > 3"),
        (f"(set-option :global-declarations true) (push) {X}(pop) (assert (> x 3))", "x > 3"),
        (f"{X}(get-qe (exists ((y Int)) (< 2 y x)))", "x > 3"),
        ("(define-sort N () Int) (declare-const x N) (declare-const unused Real) (assert (> x 3))", "x > 3"),
        (f"{X}(assert ((_ divisible 4) x))", "x % 4 == 0"),
        (f"{X}(assert (>= x (* 2 (^ 2 64))))", f"x >= {2**65}"),
        ("(assert (exists ((y Int)) (= (* 2 y) 7)))", "False"),
    ],
)
def test_scripts(text, expected):
    assert rule_of(text).replace(">= 4", "> 3") == expected


@pytest.mark.parametrize(("bounds", "space"), [("(assert (<= 2 y 4))", None), ("", {"y": (2, 4)})])
def test_division_by_a_variable_with_few_values(bounds, space):
    text = f"{X}(declare-const y Int) {bounds} (assert (= (mod x (- 1 y)) (div 7 (* 2 y))))"
    rule = ft.simplify(text, space).rule
    for x, y in itertools.product(range(-7, 8), range(2, 5)):
        assert rule(x, y) == (x % (y - 1) == 7 // (2 * y))


def test_names_are_kept():
    rule = ft.simplify(
        "(declare-const |old(a b)| Int) (declare-const |5| Int) (assert (< |old(a b)| |5| 5))"
    ).rule
    assert rule.space.names == ("old(a b)", "5")
    assert (rule(3, 4), rule(4, 5), rule(4, 4)) == (True, False, False)


@pytest.mark.parametrize(
    "middle",
    ["(check-sat) (pop)", "(check-sat) (reset-assertions)", f"(reset) {X}"],
)
def test_several_queries_are_never_merged_or_cut(middle):
    text = f"{X}(push) (assert (= x 1)) {middle}\n(assert (= x 2))"
    with pytest.raises(ft.InputError, match=r"2 queries that differ, at lines 2, .*--query"):
        ft.simplify(text)
    assert [rule_of(text, query=number) for number in (1, 2)] == ["x == 1", "x == 2"]
    with pytest.raises(ft.InputError, match="no query 3"):
        ft.simplify(text, query=3)


def test_equal_text_under_another_definition_is_another_query():
    queries = [f"(push) (define-fun k () Int {k}) (assert (= x k)) (check-sat) (pop)" for k in (1, 2)]
    with pytest.raises(ft.InputError, match="2 queries"):
        ft.simplify(X + "".join(queries))


def test_commands_are_never_run(tmp_path, capfd):
    text = f'(set-option :regular-output-channel "{tmp_path / "out"}") (echo "hello")'
    ft.simplify(f"{text} {X} (assert (= x 1)) (check-sat)").obligation()
    assert not list(tmp_path.iterdir())
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(declare-const rate Real)\n(assert (> rate 0))", "line 3: rate has the sort Real"),
        ("(declare-const a (Array Int Int)) (assert (= a a))", "a has the sort (Array Int Int)"),
        ("(declare-const a (Array Int Int)) (assert (= (select a 0) x))", "a has the sort (Array Int Int)"),
        ("(declare-const w (_ BitVec 8)) (assert (bvult w #x01))", "w has the sort (_ BitVec 8)"),
        ("(declare-fun f (Int) Int) (assert (> (f x) 0))", "f is an uninterpreted function"),
        ("(assert (exists ((r Real)) (> r 0)))", "r has the sort Real"),
        ("(assert (> x 0.5))", "0.5 belongs to the theory of real numbers"),
        ("(assert (> (/ x 2) 1))", "/ belongs to the theory of real numbers"),
        ("(assert (> (div 9 x) 1))", "(div 9 x) divides by a variable"),
        ("(assert (<= -1 x 1)) (assert (> (div 9 x) 1))", "(div 9 x) divides by a variable"),
        ("(assert (= x 2)) (assert (exists ((x Int)) (> (div 9 x) 1)))", "divides by a variable"),
        ("(declare-datatype C ((red) (blue))) (assert (= red blue))", "red belongs to a datatype"),
        ("(assert (= x (_ bv1 8)))", "(_ bv1 8) belongs to the theory of bit-vectors"),
        ("(assert (> (mod x 0) 1))", "divides by zero"),
        ("(assert (and\n(> x 0)\n(> y 0)))", "line 4: y is not declared"),
        ("(assert (> x 0)\n(check-sat)", "line 2: the ( that starts this command is never closed"),
        ("\n(assert (> x 0)))", "line 3: this ) has no partner"),
        ("(assert (> |x 0))", "this | has no partner"),
        ("(assert (+ x 1))", "(+ x 1) is Int, where Bool is expected"),
        ("(assert (= x true))", "true is Bool, where Int is expected"),
        ("(assert (not))", "not takes 1 operand, not 0"),
        ("(assert (let (x 1) true))", "expected (NAME ...)"),
        ("(assert (forall x))", "forall is malformed"),
        ("(define-fun f () Bool f) (assert f)", "f is a recursive function"),
        ("(declare-const x Bool) (assert x)", "x is already declared"),
        ("(asert true)", "asert is not an SMT-LIB command"),
        ('(include "other.smt2")', "include is not followed"),
        ("(pop 1)", "further than the pushes"),
        ("(check-sat)", "asserts nothing"),
        ("(assert (> x (^ 2 1000000000000)))", "passes the limit"),
        ("(" * (syntax.MAX_DEPTH + 1), "nest deeper than the limit"),
    ],
    ids=lambda value: value[:30],
)
def test_refusals_name_the_cause(text, message):
    with pytest.raises(ft.InputError, match=re.escape(message)):
        ft.simplify(X + text)


def test_deep_nesting_is_no_trouble():
    lets = "".join(f"(let ((t{level + 1} (+ t{level} 1))) " for level in range(5000))
    assert rule_of(f"(declare-const t0 Int) (assert {lets}(= t5000 0){')' * 5001}") == "t0 == -5000"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_files_in_common_encodings(tmp_path, encoding):
    path = tmp_path / "query (1).smt2"
    path.write_bytes("; Größe\r\n(declare-const größe Int)\r\n(assert (= größe 3))\r\n".encode(encoding))
    assert rule_of(path) == rule_of(str(path)) == "größe == 3"


def test_a_missing_file_is_named():
    with pytest.raises(ft.InputError, match=r"cannot read 'absent\.smt2'"):
        ft.simplify("absent.smt2")
