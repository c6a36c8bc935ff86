"""Points near where rules change their value, found without asking anyone."""

from collections.abc import Collection

import numpy as np

from facetry.rules import Rule
from facetry.space.columns import Array, integer_array

#: A sample of a few thousand points already has some that are as near as this many halvings get.
_FIRST_HALVINGS = 7


def near_boundaries(rules: Collection[Rule], sample: Array, count: int, rng: np.random.Generator) -> Array:
    """Up to `count` points between those of the sample, at every scale of distance down to one step."""

    def differ(these: Array, those: Array) -> Array:
        return np.asarray(np.any([rule.holds_on(these) != rule.holds_on(those) for rule in rules], axis=0))

    first, second = (sample[rng.integers(len(sample), size=50 * count)] for _ in range(2))
    apart = np.flatnonzero(differ(first, second))[:count]
    first, second = first[apart].astype(object), second[apart].astype(object)
    # The deepest go on past one step, so that plenty of points touch the boundary.
    deepest = max(_FIRST_HALVINGS, int(np.abs(first - second).max(initial=0)).bit_length()) + 4
    depths = rng.integers(_FIRST_HALVINGS, deepest, size=len(apart))
    for depth in range(deepest):
        middle = (first + second) // 2
        crossed, going = differ(first, middle), depth < depths
        first[going & ~crossed], second[going & crossed] = middle[going & ~crossed], middle[going & crossed]
    return integer_array(first)
