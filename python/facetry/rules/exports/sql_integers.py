"""Exact integer arithmetic in SQL, from 64-bit operations that cannot overflow.

SQLite turns an overflow into a float without a word, and `/` rounds in one database and not in another.
So every expression carries its bounds, nothing is divided, and a sum too wide for a word is added up
digit by digit.
"""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from facetry.errors import InputError

WORD = 2**63
#: Databases refuse expressions that are nested much deeper or are much longer than this.
_MOST_DIGITS = 20
_MOST_PRODUCTS = 400


class Integer(NamedTuple):
    """A BIGINT expression that can stand as a factor, and inclusive bounds on its value."""

    text: str
    low: int
    high: int

    @property
    def size(self) -> int:
        """No value is farther from zero, and nor is 1."""
        return max(-self.low, self.high, 1)


#: Coefficients and their factors. A constant has no factors.
Sum: TypeAlias = Sequence[tuple[int, Sequence[Integer]]]


def _size(products: Sum) -> int:
    """A bound on every partial sum and product."""
    return sum(abs(c) * math.prod(factor.size for factor in factors) for c, factors in products)


def _written(products: Sum) -> str:
    text = ""
    for coefficient, factors in products:
        number = [str(abs(coefficient))] if abs(coefficient) != 1 or not factors else []
        product = "*".join(number + [factor.text for factor in factors])
        text += f" {'-' if coefficient < 0 else '+'} {product}" if text else "-" * (coefficient < 0) + product
    return text or "0"


def compare(products: Sum, operator: str, constant: int) -> str:
    """The condition `products operator constant`, with the operator in Python's spelling."""
    if max(_size(products), abs(constant)) < WORD:
        return f"{_written(products)} {spelled(operator)} {constant}"
    if operator in ("==", "!="):
        both = f"({compare(products, '>=', constant)} AND {compare(products, '<=', constant)})"
        return both if operator == "==" else f"NOT {both}"
    least = constant + (operator in (">", "<="))
    return f"{_leading_digit([*products, (-least, ())])} {'>=' if operator[0] == '>' else '<'} 0"


def spelled(operator: str) -> str:
    """A comparison operator of Python's in SQL."""
    return {"==": "=", "!=": "<>"}.get(operator, operator)


def _leading_digit(products: Sum) -> str:
    """The sum divided by a power of two and rounded down, which is negative just where the sum is."""
    for bits in range(32, 4, -1):
        digits = _digit_sums(products, bits)
        if digits is None:
            break
        if 2 * max(map(_size, digits)) < WORD:  # leaves room for the carry
            text = _written(digits[0])
            for digit in digits[1:]:
                carry = Integer(f"(({text}) >> {bits})", -WORD, WORD)
                text = _written([*digit, (1, [carry])])
            return text
    raise InputError("the rule's numbers are too large for SQL; narrow the space, or export it as Python")


def _digit_sums(products: Sum, bits: int) -> list[Sum] | None:
    """The products that fall on each digit, from the lowest up; None if there are too many."""
    sums: dict[int, list[tuple[int, Sequence[Integer]]]] = {}
    for coefficient, factors in products:
        for place in range(-(-coefficient.bit_length() // bits)):
            digit = (abs(coefficient) >> (bits * place)) % 2**bits * (1 if coefficient > 0 else -1)
            for choice in itertools.product(*(enumerate(_digits(f, bits)) for f in factors)) if digit else ():
                total = place + sum(index for index, _ in choice)
                sums.setdefault(total, []).append((digit, [part for _, part in choice]))
                if total >= _MOST_DIGITS or len(sums[total]) > _MOST_PRODUCTS:
                    return None
    return [sums.get(place, []) for place in range(min(sums), max(sums) + 1)]


def _digits(value: Integer, bits: int) -> list[Integer]:
    """The digits from the lowest up. The last one keeps the sign."""
    count, mask = max(1, -(-(value.size - 1).bit_length() // bits)), 2**bits - 1
    shifted = [value] + [
        Integer(f"({value.text} >> {shift})", value.low >> shift, value.high >> shift)
        for shift in range(bits, bits * count, bits)
    ]
    return [Integer(f"({part.text} & {mask})", 0, mask) for part in shifted[:-1]] + shifted[-1:]


def remainder(products: Sum, modulus: int) -> Integer:
    """A linear sum modulo a positive number, never negative."""
    alone = len(products) == 1 and products[0][0] == 1
    if not alone and _size(products) >= WORD:
        products = [_reduced(c, factors, modulus) for c, factors in products]
    if 2 * modulus >= WORD or (not alone and _size(products) >= WORD):
        raise InputError("a divisor of the rule is too large for SQL; export the rule as Python")
    text = f"({_written(products) if alone else f'({_written(products)})'} % {modulus})"
    if any(c < 0 or any(factor.low < 0 for factor in factors) for c, factors in products):
        text = f"(({text} + {modulus}) % {modulus})"  # SQL's `%` keeps the sign of the dividend
    return Integer(text, 0, modulus - 1)


def _reduced(coefficient: int, factors: Sequence[Integer], modulus: int) -> tuple[int, Sequence[Integer]]:
    """A product that is congruent to this one, and smaller than the modulus if a word can work it out."""
    coefficient = (coefficient + modulus // 2) % modulus - modulus // 2
    factors = [
        Integer(f"({f.text} % {modulus})", 0 if f.low >= 0 else 1 - modulus, modulus - 1)
        if f.size >= modulus
        else f
        for f in factors
    ]
    if modulus <= _size([(coefficient, factors)]) < WORD:
        text = f"({_written([(coefficient, factors)])} % {modulus})"
        return 1, [Integer(text, 1 - modulus, modulus - 1)]
    return coefficient, factors
