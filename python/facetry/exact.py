"""The one place where users' numbers become exact ones, and exact ones become text."""

import operator
import reprlib
from decimal import Decimal, InvalidOperation
from typing import Any, TypeAlias

import numpy as np
from gmpy2 import mpq, mpz, remove

#: An `int` if whole, else an `mpq`.
Exact: TypeAlias = Any

#: Text such as "1e999999999" would take minutes to expand.
MAX_EXPONENT = 100_000
#: A decimal of this many digits is the only one that its nearest double stands for.
FLOAT_DIGITS = 15


def ratio(numerator: Exact, denominator: Exact = 1) -> Exact:
    """The exact quotient."""
    quotient = mpq(numerator) / denominator
    return int(quotient) if quotient.denominator == 1 else quotient


def number(value: object) -> Exact | None:
    """The exact value of a number or of decimal text; None for anything else, NaN and infinity included.

    A float that is not whole stands for the shortest decimal that prints it, so 0.1 is a tenth.
    """
    if type(value) is int:
        return value
    if isinstance(value, float | np.floating):
        return int(value) if value.is_integer() else number(str(value))
    if isinstance(value, str):
        try:
            value = Decimal(value)
        except InvalidOperation:
            return None
    if isinstance(value, Decimal):
        usable = value.is_finite() and abs(value.adjusted()) <= MAX_EXPONENT
        return ratio(*value.as_integer_ratio()) if usable else None
    if isinstance(value, np.bool_):
        return int(value)
    try:
        return ratio(operator.index(value.numerator), operator.index(value.denominator))  # type: ignore[attr-defined]
    except (AttributeError, TypeError):
        return None


def decimal_places(value: Exact) -> int | None:
    """How many digits follow the point, or None if they never end."""
    odd, twos = remove(mpz(value.denominator), 2)
    rest, fives = remove(odd, 5)
    return max(twos, fives) if rest == 1 else None


def text(value: Exact) -> str:
    """Plain decimal digits at any length, or `p/q` if they never end."""
    if value.denominator == 1:
        return str(mpz(value))
    places = decimal_places(value)
    if places is None:
        return str(value)
    digits = str(mpz(abs(value) * mpz(10) ** places)).zfill(places + 1)
    return f"{'-' * (value < 0)}{digits[:-places]}.{digits[-places:]}"


def to_decimal(scaled: int, places: int) -> Decimal:
    """`scaled / 10**places`, whatever the precision of the decimal context."""
    return Decimal(f"{mpz(scaled)}e-{places}")


def shown(value: object) -> str:
    """A user's value as a message quotes it."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, Decimal):
        return str(value)
    return text(value) if type(value) is int else _BRIEF.repr(value)


_BRIEF = reprlib.Repr()
_BRIEF.maxstring = _BRIEF.maxother = 80
_BRIEF.maxlist = _BRIEF.maxtuple = 12
