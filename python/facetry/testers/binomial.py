"""Exact binomial tails and the confidence limits that invert them."""

import math

import numpy as np

from facetry.testers.arrays import Floats


def at_most(successes: int, trials: int, chance: float) -> float:
    """The probability of at most this many successes."""
    if successes < 0 or (chance >= 1 and successes < trials):
        return 0.0
    return 1.0 if successes >= trials or chance <= 0 else float(_cumulative(successes, trials, chance)[-1])


def most_successes(trials: int, chance: float, level: float) -> int:
    """The least count that is exceeded with probability at most `level`."""
    if chance == 0:
        return 0
    return int(np.searchsorted(_cumulative(trials - 1, trials, chance), 1 - level))


def upper_limit(successes: int, trials: int, level: float) -> float:
    """The one-sided Clopper-Pearson limit: the chance is higher with probability at most `level`."""
    low, high = 0.0, 1.0
    for _ in range(30):
        middle = (low + high) / 2
        low, high = (middle, high) if at_most(successes, trials, middle) > level else (low, middle)
    return high


def lower_limit(successes: int, trials: int, level: float) -> float:
    """The one-sided Clopper-Pearson limit: the chance is lower with probability at most `level`."""
    return 1 - upper_limit(trials - successes, trials, level)


def _cumulative(last: int, trials: int, chance: float) -> Floats:
    counts = np.arange(last)
    steps = np.log((trials - counts) / (counts + 1) * (chance / (1 - chance)))
    return np.cumsum(np.exp(np.append(0, steps.cumsum()) + trials * math.log1p(-chance)))
