"""SMT-LIB scripts for tests. The random ones come with a Python function that means the same."""

import itertools
import math
import operator
import random

COMPARISONS = {"<=": operator.le, "<": operator.lt, ">=": operator.ge, ">": operator.gt, "=": operator.eq}
COMPARISONS["distinct"] = operator.ne
GATES = {"and": all, "or": any, "xor": lambda values: sum(values) % 2 == 1}


def numeral(value):
    return str(value) if value >= 0 else f"(- {-value})"


def linear(rng, names):
    chosen = rng.sample(names, rng.randint(1, min(3, len(names))))
    pairs = [(rng.choice([1, 1, -1, -1, 2, -2, 3, -3, 5]), name) for name in chosen]
    constant = rng.randint(-6, 6)
    text = " ".join(f"(* {numeral(c)} {name})" for c, name in pairs)
    return f"(+ {text} {numeral(constant)})", lambda env: constant + sum(c * env[name] for c, name in pairs)


def term(rng, names, depth):
    kind = rng.choice(["linear"] * 6 + ["div", "mod", "abs", "ite", "-"]) if depth else "linear"
    if kind == "linear":
        return linear(rng, names)
    text, value = term(rng, names, depth - 1)
    if kind == "abs":
        return f"(abs {text})", lambda env: abs(value(env))
    if kind in ("div", "mod"):
        by = rng.choice([2, 3, 4, 6, -3])
        if kind == "mod":
            return f"(mod {text} {numeral(by)})", lambda env: value(env) % abs(by)
        return f"(div {text} {numeral(by)})", lambda env: value(env) // abs(by) * int(math.copysign(1, by))
    other_text, other = term(rng, names, depth - 1)
    if kind == "-":
        return f"(- {text} {other_text})", lambda env: value(env) - other(env)
    test_text, test = formula(rng, names, 0, 0)
    return f"(ite {test_text} {text} {other_text})", lambda env: value(env) if test(env) else other(env)


def formula(rng, names, depth, quantifiers):
    """Quantifiers range over a few values, so that Python can try them all."""
    kind = rng.choice(["atom", "not", "gate", "gate", "gate"] + ["quantifier"] * 3 * bool(quantifiers))
    if not depth or kind == "atom":
        (left_text, left), relation = term(rng, names, min(2, depth + 1)), rng.choice(list(COMPARISONS))
        bound = rng.randint(-3, 3)
        return f"({relation} {left_text} {numeral(bound)})", lambda env: COMPARISONS[relation](
            left(env), bound
        )
    if kind == "not":
        text, value = formula(rng, names, depth, quantifiers)
        return f"(not {text})", lambda env: not value(env)
    if kind == "gate":
        gate = rng.choice(["and", "and", "or", "or", "xor"])
        parts = [formula(rng, names, depth - 1, quantifiers) for _ in range(2)]
        return f"({gate} {parts[0][0]} {parts[1][0]})", lambda env: GATES[gate]([f(env) for _, f in parts])
    bound = [f"q{quantifiers}{index}" for index in range(rng.randint(1, 2))]
    low, high = rng.randint(-3, 0), rng.randint(1, 3)
    text, value = formula(rng, names + bound, depth, quantifiers - 1)
    ranges = f"(and {' '.join(f'(<= {numeral(low)} {name} {high})' for name in bound)} true)"
    binders = " ".join(f"({name} Int)" for name in bound)

    def outcomes(env):
        for values in itertools.product(range(low, high + 1), repeat=len(bound)):
            yield value(env | dict(zip(bound, values, strict=True)))

    if rng.random() < 0.5:
        return f"(exists ({binders}) (and {ranges} {text}))", lambda env: any(outcomes(env))
    return f"(forall ({binders}) (=> {ranges} {text}))", lambda env: all(outcomes(env))


def script(seed, depth=2, quantifiers=2):
    """A script over x and y, and a function of the two."""
    text, value = formula(random.Random(seed), ["x", "y"], depth, quantifiers)
    return f"(declare-const x Int) (declare-const y Int) (assert {text})", lambda x, y: value(
        {"x": x, "y": y}
    )


def over(names, term):
    return "".join(f"(declare-const {name} Int)" for name in names.split()) + f"(assert {term})"


def frobenius(*values):
    """The largest amount that the coins cannot pay."""
    binders = " ".join(f"(n{value} Int)" for value in values)
    counts = " ".join(f"(>= n{value} 0)" for value in values)
    total = " ".join(f"(* {value} n{value})" for value in values)
    paid = f"(define-fun paid ((a Int)) Bool (exists ({binders}) (and {counts} (= a (+ {total})))))"
    return paid + over("p", "(and (not (paid p)) (forall ((r Int)) (or (<= r p) (paid r))))")
