"""Checks of the options that several public functions share."""

import math
import sys
from typing import Any

import numpy as np

from facetry import exact
from facetry.errors import InputError
from facetry.exact import shown


def whole(name: str, value: Any, least: int) -> int:
    """The option as an integer of at least `least`."""
    number = None if isinstance(value, str | bool) else exact.number(value)
    if type(number) is not int or number < least:
        raise InputError(f"{name} is {shown(value)}; expected an integer of at least {least}")
    return number


def limit(name: str, value: Any) -> int | None:
    """The option as a count, or None for no limit."""
    return None if value is None else whole(name, value, 0)


def seconds(name: str, value: Any) -> float | None:
    """The option as a time limit, or None for no limit."""
    if value is None or (isinstance(value, float) and value == math.inf):
        return None
    number = None if isinstance(value, str | bool) else exact.number(value)
    if number is None or number < 0:
        raise InputError(f"{name} is {shown(value)}; expected a number of seconds, 0 or more")
    return float(number) if number < sys.float_info.max else None


def share(name: str, value: Any) -> float | None:
    """The option as a share of the points, or None."""
    number = None if isinstance(value, str | bool) else exact.number(value)
    if value is not None and (number is None or not 0 <= number < 1):
        raise InputError(
            f"{name} is {shown(value)}; expected a share of at least 0 and below 1, such as 0.01"
        )
    return None if number is None else float(number)


def generator(rng: Any) -> np.random.Generator:
    """The option `rng`: whatever `numpy.random.default_rng` takes."""
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise InputError(
            f"rng is {shown(rng)}; expected an integer of at least 0 or a numpy Generator"
        ) from None
