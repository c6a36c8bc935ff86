"""Numbers as the results' sentences give them."""

import math


def percent(share: float) -> str:
    """A share as a percentage, without trailing zeros."""
    return f"{100 * share:.10g}%"


def percent_up(share: float) -> str:
    """An upper limit as a percentage, rounded up."""
    return percent(math.ceil(share * 10_000) / 10_000)


def counted(count: int, one: str, many: str = "") -> str:
    """`1 leaf` or `1,000 leaves`."""
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def roughly(count: float) -> int:
    """The count to two significant digits."""
    return int(float(f"{max(count, 1):.2g}"))
