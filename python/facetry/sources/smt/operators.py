"""What the operators of SMT-LIB's core and integer theories mean."""

from collections.abc import Callable
from functools import reduce
from itertools import combinations, pairwise
from typing import Any, NamedTuple, TypeAlias

from facetry.symbolic import algebra
from facetry.symbolic.algebra import all_of, any_of, choice, differ, nonnegative, number, zero
from facetry.symbolic.nodes import Formula, Linear

Value: TypeAlias = Formula | Linear

MAX_PRODUCT_TERMS = 10_000
MAX_PRODUCT_BITS = 1_000_000
MAX_DEGREE = 64
MAX_DISTINCT = 500
MAX_DIVISORS = 256


class Unsupported(Exception):
    """An operator was given operands that integer rules cannot express. The text completes a sentence."""


class Operator(NamedTuple):
    """`sorts` has a letter per operand: I for Int, B for Bool, = for one shared sort; * repeats the last."""

    sorts: str
    apply: Callable[..., Value]


def _equal(left: Any, right: Any) -> Formula:
    return zero(left - right) if isinstance(left, Linear) else ~differ(left, right)


def _distinct(*operands: Value) -> Formula:
    if len(operands) > MAX_DISTINCT:
        raise Unsupported(f"has more operands than the limit of {MAX_DISTINCT}")
    return all_of([~_equal(left, right) for left, right in combinations(operands, 2)])


def _if(condition: Formula, then: Any, otherwise: Any) -> Value:
    return (choice if isinstance(then, Linear) else algebra.branch)(condition, then, otherwise)


def _times(left: Linear, right: Linear) -> Linear:
    if not left.terms and left.constant.bit_length() <= 64:
        return right * left.constant
    sides = left, right
    bits = sum(
        max(abs(c) for c in [form.constant, *dict(form.terms).values()]).bit_length() for form in sides
    )
    degree = sum(max((len(algebra.factors_of(term)) for term in form.parts), default=0) for form in sides)
    if (
        len(left.terms) * len(right.terms) > MAX_PRODUCT_TERMS
        or bits > MAX_PRODUCT_BITS
        or degree > MAX_DEGREE
    ):
        raise Unsupported(
            f"passes the limit of {MAX_PRODUCT_TERMS:,} terms, {MAX_PRODUCT_BITS:,} bits"
            f" or degree {MAX_DEGREE}"
        )
    return algebra.product(left, right)


def _power(base: Linear, exponent: Linear) -> Linear:
    if exponent.terms or exponent.constant < 0:
        raise Unsupported("needs an exponent that is a constant and not negative")
    result = number(1)
    for bit in f"{exponent.constant:b}":
        result = _times(_times(result, result), base if bit == "1" else number(1))
    return result


def _divisor(form: Linear) -> int:
    if form.terms:
        raise Unsupported(
            f"divides by a variable; bound it first, to at most {MAX_DIVISORS} values that do not include 0"
        )
    if not form.constant:
        raise Unsupported("divides by zero, which SMT-LIB leaves unspecified")
    return form.constant


def _div(form: Linear, by: Linear) -> Linear:
    """SMT-LIB's division is Euclidean: the remainder is never negative."""
    return algebra.quotient(form, abs(_divisor(by))) * (1 if by.constant > 0 else -1)


def _mod(form: Linear, by: Linear) -> Linear:
    return algebra.remainder(form, abs(_divisor(by)))


def by_cases(operator: Operator, form: Linear, by: Linear, values: range) -> Linear:
    """A division by a form that takes only these values."""
    if 0 in values or not values or values.stop - values.start > MAX_DIVISORS:
        _divisor(by)
    results: list[Any] = [operator.apply(form, number(value)) for value in values]
    result: Linear = results.pop()
    for value, own in zip(values, results, strict=False):
        result = choice(zero(by - value), own, result)
    return result


def _chain(compare: Callable[[Any, Any], Formula]) -> Callable[..., Formula]:
    return lambda *operands: all_of([compare(left, right) for left, right in pairwise(operands)])


def _minus(first: Linear, *rest: Linear) -> Linear:
    return Linear.combine([(first, 1), *[(form, -1) for form in rest]]) if rest else -first


OPERATORS = {
    "not": Operator("B", lambda operand: ~operand),
    "and": Operator("B*", lambda *operands: all_of(operands)),
    "or": Operator("B*", lambda *operands: any_of(operands)),
    "xor": Operator("BB*", lambda *operands: reduce(differ, operands)),
    "=>": Operator("BBB*", lambda *operands: any_of([*[~given for given in operands[:-1]], operands[-1]])),
    "=": Operator("===*", _chain(_equal)),
    "distinct": Operator("==*", _distinct),
    "ite": Operator("B==", _if),
    "<=": Operator("III*", _chain(lambda left, right: nonnegative(right - left))),
    "<": Operator("III*", _chain(lambda left, right: nonnegative(right - left - 1))),
    ">=": Operator("III*", _chain(lambda left, right: nonnegative(left - right))),
    ">": Operator("III*", _chain(lambda left, right: nonnegative(left - right - 1))),
    "+": Operator("II*", lambda *operands: Linear.combine([(form, 1) for form in operands])),
    "-": Operator("II*", _minus),
    "*": Operator("II*", lambda *operands: reduce(_times, operands)),
    "^": Operator("II", _power),
    "div": Operator("III*", lambda *operands: reduce(_div, operands)),
    "mod": Operator("II", _mod),
    "rem": Operator("II", lambda form, by: _mod(form, by) * (1 if by.constant > 0 else -1)),  # as in Z3
    "abs": Operator("I", lambda form: choice(nonnegative(form), form, -form)),
}
OPERATORS |= {"implies": OPERATORS["=>"], "iff": OPERATORS["="], "if": OPERATORS["ite"], "**": OPERATORS["^"]}


def _weighed(weights: list[int], operands: tuple[Formula, ...]) -> Linear:
    if len(weights) != len(operands):
        raise Unsupported("needs one weight for each operand")
    ones = [choice(operand, number(1), number(0)) for operand in operands]
    return Linear.combine(zip(ones, weights, strict=True))


def indexed(name: str, first: int, *rest: int) -> Operator | None:
    """The operator `(_ name first rest...)`: `divisible`, or one of Z3's counting constraints."""
    if name == "divisible" and not rest:
        return Operator("I", lambda form: zero(_mod(form, number(first))))
    relation = {"at-most": "<=", "at-least": ">=", "pble": "<=", "pbge": ">=", "pbeq": "="}.get(name)
    if relation is None:
        return None
    compare = OPERATORS[relation].apply
    return Operator("B*", lambda *parts: compare(_weighed([*rest] or [1] * len(parts), parts), number(first)))
