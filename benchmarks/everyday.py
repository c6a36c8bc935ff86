"""Rules as people write them: flags, categories, ranges of very different widths, remainders, open ends.

Each is a Python expression, with the number of its atoms. `teacher` decides equivalence with Z3.
"""

import ast
import functools
import operator

import facetry as ft
import z3

AGE, MONEY, OPEN = (18, 100), (0, 10**7), (None, None)
REGIONS = ["north", "south", "east", "west", "centre", "abroad"]
PERSON = {"age": AGE, "income": MONEY, "debt": MONEY, "employed": bool, "children": (0, 6), "region": REGIONS}
PAIR, WIDE_PAIR = {"x": (0, 10**6), "y": (0, 10**6)}, {"x": OPEN, "y": OPEN}

#: name: (space, expression, atoms)
CASES = {
    "loan": (PERSON, "employed and income >= 48250 and 37*income - 100*debt >= 125000", 3),
    "pension": (PERSON, "age >= 67 or (age >= 60 and not employed and income < 3000000)", 4),
    "allowance": (PERSON, "income - 350000*children < 2100000 and age < 65", 2),
    "score": (PERSON, "3*income - 2*debt + 50000*age + 2000000*employed - 400001*children >= 9000000", 1),
    "regions": (
        PERSON,
        "region in ('north', 'east') and income >= 4000000 or region == 'abroad' and debt < 2500000",
        5,
    ),
    "regional-limits": (
        PERSON,
        "income >= (6000000 if region == 'south' else 2000000 if region == 'west' else 4500000)",
        5,
    ),
    "family": (PERSON, "children >= 3 and income < 5000000 or children == 0 and age > 70", 4),
    "age-weighted": ({"age": AGE, "income": MONEY}, "90000*age + income >= 9000000 and age <= 85", 2),
    "uneven": (
        {"a": (0, 30), "b": (-1000, 1000), "c": (0, 10**12)},
        "10**10*a - 10**8*b + c >= 6*10**11 and 40*a + b <= 1300",
        2,
    ),
    "household": (
        {"adults": (1, 6), "children": (0, 8), "rent": (0, 5000)},
        "2*adults + children >= 9 and rent > 1200",
        2,
    ),
    "flags": (
        {**dict.fromkeys("abcde", bool), "x": (0, 10**6)},
        "(a and b or c and not d) and x > 250000 or e and x < 1000",
        7,
    ),
    "only-flags": (dict.fromkeys("abcdefgh", bool), "a and (b or c) or d != e", 5),
    "leap-year": ({"year": (1, 10**6)}, "year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)", 3),
    "even-sum": (PAIR, "(x + y) % 2 == 1", 1),
    "half-pages": (PAIR, "x % 1000 < 500", 1),
    "weekday": (PAIR, "x % 7 == 3 and y >= 123456", 2),
    "fizz-buzz": ({"x": (0, 10**9)}, "x % 3 == 0 or x % 5 == 0", 2),
    "aligned": (PAIR, "x % 16 == 0 and 3*x + 2*y <= 2000000", 2),
    "checksum": ({"x": (0, 10**6), "y": (0, 10**6), "z": (0, 10**6)}, "(x + 3*y + 7*z) % 10 == 0", 1),
    "stripes": (PAIR, "(3*x + 5*y) % 1000 < 300 and x > 200000", 2),
    "shifts": ({"t": (0, 10**9)}, "32400 <= t % 86400 < 61200", 2),
    "round-sums": (PAIR, "x % 100 == 0 and x >= 300000", 2),
    "open-plane": (WIDE_PAIR, "17*x - 23*y >= 10**9 + 7", 1),
    "open-wedge": (WIDE_PAIR, "x + 2*y >= 1000 and 3*x - y <= 500000 and y <= 10**12", 3),
    "open-line": (WIDE_PAIR, "5*x + 3*y == 11 and x > -40", 2),
    "needle": (PAIR, "x == 48213 and y >= 1000", 2),
    "one-point": (PAIR, "x == 48213 and y == 77 or x + y > 1500000", 3),
    "small-box": (PAIR, "5000 <= x <= 5020 and 70000 <= y <= 70009", 4),
    "diagonal": (PAIR, "x == y or x > 900000", 2),
    "lopsided": ({"x": (0, 2000), "y": (0, 2**256)}, "3*x + 2*y < 2**256 + 12345", 1),
    "half-steps": ({"x": (0, 10**6), "k": (0, 6)}, "2*x + k >= 700001", 1),
    "huge": ({"x": (0, 2**256), "y": (0, 2**256)}, "5*x - 3*y >= 2**255 + 12345 and x + y <= 3 * 2**255", 2),
}

_OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.BitXor: z3.Xor,
    ast.USub: operator.neg,
    ast.Not: z3.Not,
    ast.And: z3.And,
    ast.Or: z3.Or,
    ast.In: lambda value, options: z3.Or([value == option for option in options]),
    ast.NotIn: lambda value, options: z3.And([value != option for option in options]),
}


def oracle(name):
    space, expression, _ = CASES[name]
    return eval(f"lambda {', '.join(space)}: bool({expression})")


def _term(node, names):
    term = functools.partial(_term, names=names)
    match node:
        case ast.Constant(value):
            return names[value] if isinstance(value, str) else value
        case ast.Name(name):
            return names[name]
        case ast.Tuple(items) | ast.Set(items):
            return [term(item) for item in items]
        case ast.UnaryOp(op, operand):
            return _OPERATORS[type(op)](term(operand))
        case ast.BinOp(left, op, right):
            return _OPERATORS[type(op)](term(left), term(right))
        case ast.BoolOp(op, operands):
            return _OPERATORS[type(op)](*map(term, operands))
        case ast.IfExp(test, then, otherwise):
            return z3.If(term(test), term(then), term(otherwise))
        case ast.Compare(first, ops, rest):
            sides = [term(side) for side in (first, *rest)]
            return z3.And([_OPERATORS[type(op)](*sides[i : i + 2]) for i, op in enumerate(ops)])
    raise NotImplementedError(ast.dump(node))


def teacher(name):
    """Compares the printed rule with the case's expression."""
    space, expression, _ = CASES[name]
    variables = {v: z3.Bool(v) if kind is bool else z3.Int(v) for v, kind in space.items()}
    names = variables | {region: code for code, region in enumerate(REGIONS)}
    domain = []
    for v, kind in space.items():
        low, high = (None, None) if kind is bool else (0, len(kind) - 1) if kind is REGIONS else kind
        domain += [] if low is None else [low <= variables[v], variables[v] <= high]

    def check(rule):
        truth, guess = (_term(ast.parse(text, mode="eval").body, names) for text in (expression, str(rule)))
        solver = z3.Solver()
        solver.set(timeout=20_000)
        solver.add(*domain, truth != guess)
        if (status := solver.check()) != z3.sat:
            if status == z3.unknown:
                raise ft.Undecided(solver.reason_unknown())
            return None
        values = [
            solver.model().eval(variable, model_completion=True).py_value() for variable in variables.values()
        ]
        point = [
            REGIONS[value] if kind is REGIONS else value
            for value, kind in zip(values, space.values(), strict=True)
        ]
        return tuple(point), oracle(name)(*point)

    return check
