"""Random points of a space, as codes."""

import random

import numpy as np

from facetry.space.columns import Array, integer_array
from facetry.space.space import Space

#: Along an unbounded variable, distances have up to this many bits.
UNBOUNDED_BITS = 64


def draw(space: Space, rng: np.random.Generator, count: int) -> Array:
    """Independent points from `distribution(space)`, as a (count, d) array."""
    return np.stack([_column(rng, low, high, count) for low, high in space.bounds], axis=1)


def distribution(space: Space) -> str:
    """What `draw` draws from, in words."""
    unbounded = [name for name, ends in zip(space.names, space.bounds, strict=True) if None in ends]
    if not unbounded:
        return "uniform on the space"
    rest = ", the rest uniform" if len(unbounded) < len(space) else ""
    return (
        f"for {', '.join(unbounded)}, the number of steps from the finite end or from zero"
        f" has a bit length uniform on 0 to {UNBOUNDED_BITS}{rest}"
    )


def _column(rng: np.random.Generator, low: int | None, high: int | None, count: int) -> Array:
    if low is not None and high is not None and low >= -(2**63) and high < 2**63:
        return rng.integers(low, high, count, dtype=np.int64, endpoint=True)
    wide = random.Random(int(rng.integers(2**63)))  # numpy draws no integer wider than a word

    def distance() -> int:
        limit = 1 << wide.randint(0, UNBOUNDED_BITS)
        return wide.randrange(limit // 2, limit)

    def code() -> int:
        if low is None:
            return wide.choice((-1, 1)) * distance() if high is None else high - distance()
        return low + distance() if high is None else wide.randint(low, high)

    return integer_array([code() for _ in range(count)])
