"""Seeded random shapes over small awkward spaces, and their meaning worked out directly."""

import itertools
import math

from facetry import Space
from facetry.rules import Division

DOMAINS = [
    (-3, 4),
    (10**30, 10**30 + 3),
    (-(2**63) - 1, -(2**63) + 2),
    (-7, 14, 7),
    (2, 20, 6),
    ("-0.02", "0.03", "0.01"),
    ("-0.125", "1", "0.3"),
    bool,
    ["north", "it's", 'a "b"\\', "南"],
    [7, -1, 30],
]
NAMES = [
    "x",
    "y",
    "class",
    "net income",
    "a'b\"c",
    "größe",
    "年齢",
    "select",
    "row",
    "1st",
    "int",
    "let",
    "µ",
]


def random_space(rng, domains=DOMAINS):
    return Space({name: rng.choice(domains) for name in rng.sample(NAMES, rng.randint(1, 3))})


def all_codes(space):
    return list(itertools.product(*(range(low, high + 1) for low, high in space.bounds)))


def random_term(rng, space, depth=2):
    index = rng.randrange(len(space))
    if depth and rng.random() < 0.25:
        form = tuple(
            (rng.choice([-3, -1, 1, 2]), random_term(rng, space, depth - 1)) for _ in range(rng.randint(1, 2))
        )
        return Division(rng.choice(["//", "%"]), form, rng.randint(-2, 2), rng.randint(2, 5))
    return index


def value(term, codes):
    if isinstance(term, Division):
        quotient, remainder = divmod(
            sum(c * value(t, codes) for c, t in term.form) + term.constant, term.divisor
        )
        return quotient if term.operator == "//" else remainder
    return codes[term]


def total(products, codes):
    return sum(c * math.prod(value(term, codes) for term in monomial) for c, monomial in products)


def random_shape(rng, space, depth=2):
    points, atoms = all_codes(space), []
    for _ in range(rng.randint(1, 4)):
        monomials = [
            [random_term(rng, space, depth) for _ in range(rng.choice([1, 1, 1, 2]))]
            for _ in range(rng.randint(1, 3))
        ]
        products = [(rng.choice([-4, -2, -1, 1, 1, 2, 3]), monomial) for monomial in monomials]
        bound = total(products, rng.choice(points))
        atoms += [
            (products, rng.choice([">=", ">=", "=="]), bound + shift) for shift in range(rng.randint(1, 2))
        ]

    def formula(levels):
        if not levels or rng.random() < 0.25:
            return rng.choice([rng.randrange(len(atoms)), ("not", rng.randrange(len(atoms)))])
        return rng.choice(["and", "or", "xor"]), *(formula(levels - 1) for _ in range(rng.randint(2, 3)))

    return atoms, formula(2)


def meaning(shape, codes):
    atoms, formula = shape
    if isinstance(formula, int):
        products, relation, bound = atoms[formula]
        return total(products, codes) >= bound if relation == ">=" else total(products, codes) == bound
    values = [meaning((atoms, operand), codes) for operand in formula[1:]]
    return {"not": not values[0], "and": all(values), "or": any(values), "xor": sum(values) % 2 == 1}[
        formula[0]
    ]
