"""What rules are made of. Everything here is over a space's codes, not users' units."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

from facetry.space import Number, Space

#: Rules are trees that Python and SQL must be able to read back.
MAX_DEPTH = 150


class Division(NamedTuple):
    """`(sum(coefficient * term) + constant) // divisor` or `% divisor`, rounding down as Python does."""

    operator: Literal["//", "%"]
    form: tuple[tuple[int, "Term"], ...]
    constant: int
    divisor: int  # positive


#: An integer is the index of a variable.
Term: TypeAlias = int | Division
Monomial: TypeAlias = tuple[Term, ...]
Polynomial: TypeAlias = tuple[tuple[int, Monomial], ...]
#: `True`, `False`, an atom's index, `("not", formula)` or `("and" | "or" | "xor", *formulas)`.
Formula: TypeAlias = Any
#: What an engine proposes: atoms `(polynomial, ">=" | "==", bound)`, and a formula over them.
Shape: TypeAlias = tuple[Sequence[tuple[Sequence[tuple[int, Sequence[Term]]], str, int]], Formula]
#: Inclusive ends, None where there is none.
Span: TypeAlias = tuple[int | None, int | None]


class Comparison(NamedTuple):
    """`polynomial >= bound` or `polynomial == bound`."""

    polynomial: Polynomial
    relation: str
    bound: int


def term_value(term: Term, codes: Sequence[Any] | Mapping[int, int]) -> Any:
    """The term at a point."""
    if isinstance(term, int):
        return codes[term]
    dividend = sum(coefficient * term_value(inner, codes) for coefficient, inner in term.form) + term.constant
    return dividend // term.divisor if term.operator == "//" else dividend % term.divisor


def polynomial_value(polynomial: Polynomial, codes: Sequence[Any]) -> Any:
    """The polynomial at a point."""
    total = 0
    for product, monomial in polynomial:
        for term in monomial:
            product = product * (codes[term] if type(term) is int else term_value(term, codes))
        total = total + product
    return total


def holds(comparison: Comparison, codes: Sequence[Any]) -> Any:
    """Whether the comparison is true at a point."""
    total = polynomial_value(comparison.polynomial, codes)
    return total >= comparison.bound if comparison.relation == ">=" else total == comparison.bound


def dividend(division: Division) -> Polynomial:
    """What is divided, with its constant as the empty monomial."""
    linear = tuple((coefficient, (term,)) for coefficient, term in division.form)
    return (*linear, (division.constant, ())) if division.constant else linear


def variables_in(polynomial: Polynomial) -> Iterator[int]:
    """The index of each variable, as often as it occurs."""
    for _, monomial in polynomial:
        for term in monomial:
            if isinstance(term, int):
                yield term
            else:
                yield from variables_in(dividend(term))


def is_dense(space: Space, polynomial: Polynomial) -> bool:
    """Whether the polynomial takes values between the integers."""
    if space.plain:
        return False
    variables = (space.variables[index] for index in variables_in(polynomial))
    return any(isinstance(variable, Number) and variable.dense for variable in variables)


def span(space: Space, polynomial: Polynomial) -> Span:
    """Bounds on the polynomial's values over the space, exact if it is linear in variables."""
    least: int | None = 0
    most: int | None = 0
    for coefficient, monomial in polynomial:
        low, high = _term_span(space, monomial[0]) if len(monomial) == 1 else _product_span(space, monomial)
        if coefficient < 0:
            low, high = high, low
        least = None if least is None or low is None else least + coefficient * low
        most = None if most is None or high is None else most + coefficient * high
    return least, most


def _term_span(space: Space, term: Term) -> Span:
    if isinstance(term, int):
        return space.variables[term].low, space.variables[term].high
    if term.operator == "%":
        return 0, term.divisor - 1
    low, high = span(space, dividend(term))
    return None if low is None else low // term.divisor, None if high is None else high // term.divisor


def _product_span(space: Space, monomial: Monomial) -> Span:
    spans = [_term_span(space, term) for term in monomial]
    if any(None in ends for ends in spans):
        return None, None
    ends = [1, 1]
    for factor in spans:
        products = [math.prod((end, other)) for end in ends for other in factor if other is not None]
        ends = [min(products), max(products)]
    return ends[0], ends[1]
