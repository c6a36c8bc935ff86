"""Checks of the options that several public functions share."""

import math
import sys
from typing import Any, TypeVar

import numpy as np

from facetry import exact
from facetry.errors import InputError, InputTypeError
from facetry.exact import Exact, shown

_Kind = TypeVar("_Kind")


def number(value: Any) -> Exact | None:
    """The option's exact value; None unless it is a number. Text and Booleans are not."""
    return None if isinstance(value, str | bool) else exact.number(value)


def whole(name: str, value: Any, least: int, most: float = math.inf) -> int:
    """The option as an integer from `least` to `most`."""
    count = number(value)
    if type(count) is not int or count < least:
        raise InputError(f"{name} is {shown(value)}; expected an integer of at least {least}")
    if count > most:
        raise InputError(f"{name} is {shown(count)}; the limit is {most:,}")
    return count


def instance(name: str, value: Any, kind: type[_Kind]) -> _Kind:
    """The argument, which must be of this class."""
    if not isinstance(value, kind):
        raise InputTypeError(f"{name} is {shown(value)}; expected an instance of {kind.__name__}")
    return value


def limit(name: str, value: Any) -> int | None:
    """The option as a count, or None for no limit."""
    return None if value is None else whole(name, value, 0)


def seconds(name: str, value: Any) -> float | None:
    """The option as a time limit, or None for no limit."""
    if value is None or (isinstance(value, float) and value == math.inf):
        return None
    time = number(value)
    if time is None or time < 0:
        raise InputError(f"{name} is {shown(value)}; expected a number of seconds, 0 or more")
    return float(time) if time < sys.float_info.max else None


def share(name: str, value: Any) -> float | None:
    """The option as a share of the points, or None."""
    part = number(value)
    if value is not None and (part is None or not 0 <= part < 1):
        raise InputError(
            f"{name} is {shown(value)}; expected a share of at least 0 and below 1, such as 0.01"
        )
    return None if part is None else float(part)


def generator(rng: Any) -> np.random.Generator:
    """The option `rng`: whatever `numpy.random.default_rng` takes."""
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise InputError(
            f"rng is {shown(rng)}; expected an integer of at least 0 or a numpy Generator"
        ) from None
