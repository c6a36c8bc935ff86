"""Turns polynomials over codes into polynomials over users' values."""

import itertools
import math
from typing import NamedTuple

from facetry import exact
from facetry.exact import Exact
from facetry.rules.normal import collect
from facetry.rules.terms import Division, Monomial, Polynomial, Term, dividend
from facetry.space import Number, Space


class Measured(NamedTuple):
    """A polynomial over users' values: `shift + scale * (the one over codes)`, with `scale > 0`."""

    polynomial: Polynomial
    scale: Exact = 1
    shift: Exact = 0

    def value(self, coded: int) -> Exact:
        """What this polynomial is where the one over codes is `coded`."""
        return coded if self.scale == 1 and not self.shift else exact.ratio(self.shift + self.scale * coded)


def in_units(space: Space, polynomial: Polynomial) -> Measured:
    """The polynomial in users' units, with coprime coefficients where decimal constants allow it."""
    if space.plain:
        return Measured(polynomial)
    products, constant = _expanded(space, polynomial)
    common = math.lcm(*(c.denominator for c, _ in products))
    scale = exact.ratio(common, math.gcd(*(int(c * common) for c, _ in products)))
    if exact.decimal_places(scale) is None or exact.decimal_places(exact.ratio(scale * constant)) is None:
        scale = math.lcm(common, constant.denominator)
    return Measured(tuple((int(c * scale), monomial) for c, monomial in products), scale, -constant * scale)


def _expanded(space: Space, polynomial: Polynomial) -> tuple[Polynomial, Exact]:
    products = []
    for coefficient, monomial in polynomial:
        for choice in itertools.product(*(_code(space, term) for term in monomial)):
            factors = [term for _, part in choice for term in part]
            products.append((coefficient * math.prod(c for c, _ in choice), factors))
    return collect(products)


def _code(space: Space, term: Term) -> list[tuple[Exact, Monomial]]:
    """A term over codes as a polynomial over values."""
    if isinstance(term, Division):
        products, constant = _expanded(space, dividend(term))
        common = math.lcm(constant.denominator, *(c.denominator for c, _ in products))
        form = tuple((int(c * common), inner) for c, (inner,) in products)
        scaled = Division(term.operator, form, int(constant * common), term.divisor * common)
        return [(exact.ratio(1, common) if term.operator == "%" else 1, (scaled,))]
    variable = space.variables[term]
    if not isinstance(variable, Number):
        return [(1, (term,))]
    return [(exact.ratio(1, variable.step), (term,)), (exact.ratio(-variable.offset, variable.step), ())]
