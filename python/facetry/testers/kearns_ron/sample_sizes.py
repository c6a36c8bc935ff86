"""How many draws a guarantee takes. The numbers can be far beyond a float's range."""

import math
from typing import Any

import gmpy2
from gmpy2 import mpfr, mpq

from facetry import arguments
from facetry.errors import InputError
from facetry.testers.inputs import read_calls
from facetry.testers.wording import large

DEFAULT_BUDGET = 10**7


def rounded_up(ratio: Any) -> int:
    """The ceiling of an exact ratio, as a plain integer."""
    return int(-(-ratio // 1))


def draws(margin: Any, failure: float, rate: Any = 1) -> int:
    """Draws in [0, 1] whose mean strays a given way by `margin` with probability at most `failure`.

    Fewer do if `rate` is a small bound on both the true mean and the strayed one. Hoeffding's bounds
    also hold for draws without replacement.
    """
    return rounded_up(mpq(-math.log(failure)) * min(mpq(1, 2), 2 * mpq(rate)) / mpq(margin) ** 2)


def block_size(cells: int) -> int:
    """A cell gives one pair a block. Blocks of this size waste the fewest examples, or nearly."""
    return 2 * cells


def examples_for_pairs(pairs: int, cells: int, failure: float) -> int:
    """Uniform examples that hold fewer pairs than this with probability at most `failure`."""
    with gmpy2.context(precision=2 * cells.bit_length() + 64):
        log_miss = gmpy2.log1p(-1 / mpfr(cells))

        def expected(examples: int) -> Any:
            return cells - gmpy2.exp((examples - 1) * log_miss) * (cells + examples - 1)

        # Whether cells hold a pair is negatively associated, so the Chernoff bound applies.
        slack = -gmpy2.log(failure)
        wanted = pairs + slack + gmpy2.sqrt(2 * pairs * slack + slack**2)
        full = expected(block_size(cells))
        blocks = int(gmpy2.floor(wanted / full))
        low, high = 1, block_size(cells)
        while high - low > max(1, high >> 40):
            middle = (low + high) // 2
            low, high = (low, middle) if expected(middle) >= wanted - blocks * full else (middle, high)
    return blocks * block_size(cells) + high


def affordable(what: str, needed: int, unit: str, size: Any, budget: Any) -> int:
    """The labels to draw: those needed, or `size` on request. Refuses more than the budget."""
    budget = read_calls(budget, "budget")
    drawn = needed if size is None else arguments.whole("size", size, 1)
    if drawn > budget:
        asked = f"{what} needs {large(needed)} {unit}" if size is None else f"size is {large(drawn)}"
        raise InputError(
            f"{asked}, but the budget is {budget:,}; raise budget=, or ask for a smaller sample with size="
        )
    return drawn
