"""Tells apart the three ways to give a function: a black box, a labelled sample and a pool."""

import os
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np

from facetry import arguments
from facetry.errors import InputError, InputTypeError
from facetry.exact import shown
from facetry.oracles.calling import is_oracle
from facetry.space import Space
from facetry.testers.boxes import Box
from facetry.testers.features import read_features, read_labels
from facetry.testers.pools import Pool
from facetry.testers.samples import Sample

Source: TypeAlias = Box | Pool | Sample

MOST_DIMENSIONS = 1000
MOST_CALLS = 10**8


def read_source(first: Any, second: Any, d: Any, space: Any, positive: Any, rng: Any) -> Source:
    """The source that the leading arguments of a test describe."""
    rng = read_generator(rng)
    if is_oracle(first):
        if space is None and isinstance(second, Mapping):
            space, second = second, None
        if second is not None or (d is None) == (space is None):
            raise InputError("a black box needs either d=, for points of [0, 1)^d, or space=")
        return Box(first, read_dimension(d) if space is None else Space.of(space), positive, rng)
    if second is None or isinstance(first, str | os.PathLike):
        raise InputTypeError(
            "expected a black box, (X, y), or rows and a function that labels them;"
            f" got {type(first).__name__}{' alone' * (second is None)}"
        )
    source: Pool | Sample
    if is_oracle(second):
        source = Pool(first, second, positive, rng)
    else:
        features = read_features(first)
        source = Sample(features, read_labels(second, len(features), positive), rng)
    columns = len(source.features.columns)
    if space is not None:
        raise InputError("space= describes a black box; rows need none")
    if d not in (None, columns):
        raise InputError(f"d is {shown(d)}, but X has {columns} columns")
    return source


def read_generator(rng: Any) -> np.random.Generator:
    """A stream derived from the option `rng`. The target may have been drawn with the same seed."""
    return np.random.default_rng(arguments.generator(rng).integers(2**63, size=2))


def read_dimension(d: Any) -> int:
    """The option `d`."""
    return arguments.whole("d", d, 1, MOST_DIMENSIONS)


def read_calls(calls: Any, name: str = "max_calls") -> int:
    """A limit on the labels."""
    return arguments.whole(name, calls, 1, MOST_CALLS)


def read_share(name: str, value: Any, *, zero: bool = False, below: float = 0.5) -> float:
    """An option such as `level` or `tolerance`, which lies between 0 and `below`."""
    number = arguments.number(value)
    if number is None or not (0 < number < below or (zero and number == 0)):
        raise InputError(
            f"{name} is {shown(value)}; expected a number {'from' if zero else 'above'} 0 and below {below}"
        )
    return float(number)
