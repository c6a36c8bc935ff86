"""Numbers as the results' sentences give them."""

import math
from typing import Any

from gmpy2 import mpfr


def percent(share: float) -> str:
    """A share as a percentage, without trailing zeros."""
    return f"{100 * share:.10g}%"


def percent_up(share: float) -> str:
    """An upper limit as a percentage, rounded up."""
    return percent(math.ceil(share * 10_000) / 10_000)


def counted(count: int, one: str, many: str = "") -> str:
    """`1 leaf` or `1,000 leaves`."""
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def scientific(number: Any) -> str:
    """A number of any magnitude, to three significant digits."""
    return f"{mpfr(number):.3g}"


def large(count: int) -> str:
    """A count in full, or in scientific notation once that is too long to read."""
    return f"{count:,}" if count < 10**15 else scientific(count)


def roughly(count: float) -> int:
    """The count to two significant digits."""
    return int(float(f"{max(count, 1):.2g}"))
