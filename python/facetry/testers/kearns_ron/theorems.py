"""The grids and thresholds of Theorems 1, 2, 3 and 6.

Each rejects what is far from a larger class for one reason: labelling every cell of a grid by its majority
errs no more often than the pairs that share a cell disagree.
"""

import itertools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from gmpy2 import mpq

from facetry import arguments
from facetry.errors import InputError
from facetry.exact import shown
from facetry.testers.families import INTERVALS, NETWORKS, TREES, Family
from facetry.testers.inputs import read_share
from facetry.testers.kearns_ron.pairs import LENIENCE, Grids, below, below_coins, below_or_biased, pair_tester
from facetry.testers.kearns_ron.sample_sizes import rounded_up
from facetry.testers.kearns_ron.tester import PropertyTester
from facetry.testers.wording import large, percent, scientific

MOST_DIMENSIONS = 30
#: Lemma 7 asks for a number of labels with thousands of digits here.
MOST_VOTING_DIMENSIONS = 9
MOST_SIZE = 10**30


def intervals(s: int, *, epsilon: float = 0.1) -> PropertyTester:
    """Theorem 1: at most `s` intervals, against `epsilon`-far from `s / epsilon` intervals."""
    return _one_grid("Theorem 1", INTERVALS, s, 1, epsilon)


def trees_on_one_grid(s: int, d: int, *, epsilon: float = 0.1) -> PropertyTester:
    """Theorem 3: at most `s` leaves, against `epsilon`-far from `(s / epsilon)^d` leaves."""
    return _one_grid("Theorem 3", TREES, s, d, epsilon)


def trees(s: int, d: int, *, c: float = 1, coin_share: float | None = None) -> PropertyTester:
    """Theorem 2: at most `s` leaves, against almost 1/2-far from about `s^(1 + 1/c)` leaves.

    Biased coins pass. With `coin_share`, those whose rarer label has at least that share do not.
    """
    s, d = _read_size(s, d)
    if (number := arguments.number(c)) is None or not 1 <= number <= 10**6:
        raise InputError(f"c is {shown(c)}; expected a number from 1 to 1,000,000")
    # Rounding the rectangle of Lemma 4 to powers of two costs a bit on each axis, and halving it another.
    bits = math.ceil((1 + 1 / c) * math.log2(2 * s)) + d

    def parts() -> Iterator[list[int]]:
        for bars in itertools.combinations(range(1, bits), d - 1):
            yield [2 ** (share + 1) for share in np.diff([0, *bars, bits]).tolist()]

    grids = Grids(d, math.comb(bits - 1, d - 1), 2 ** (bits + d), parts)
    # The share of one grid's cells that lie inside leaves. A leaf can lose a cell at both ends (Lemma 5).
    pure = mpq(1, 4 * 3**d * math.ceil(c * d) ** (d - 1))
    if coin_share is not None:
        rarer = _read_coin_share(coin_share)
        # A pure cell's share of true labels is as far from the overall one as the rarer label is common.
        return _unbiased("Theorem 2", TREES, s, grids, 2 * pure * (LENIENCE * rarer) ** 2, rarer)
    criterion = below(mpq(1, 2) - pure / 4, pure / 8, grids)
    return pair_tester(
        "Theorem 2", _members(TREES, s), _far(TREES, grids, _almost_half(pure / 8)), grids, criterion
    )


def networks(s: int, d: int, *, coin_share: float | None = None) -> PropertyTester:
    """Theorem 6: a vote of at most `s` thresholds, against almost 1/2-far from a constant times more.

    Biased coins pass. With `coin_share`, those whose rarer label has at least that share do not, and the
    sample grows only polynomially with `d`.
    """
    s, d = _read_size(s, d)
    if coin_share is not None:
        rarer = _read_coin_share(coin_share)
        # A network is monotone once each axis is sorted by its vote. If a share q of it is true, the
        # Efron-Stein inequality gives an axis whose slices' shares have a variance of 3 (q (1 - q) / d)^2.
        variance = 3 * (LENIENCE * rarer * (1 - LENIENCE * rarer) / d) ** 2
        # Equal slices lose at most a quarter of that, in those that a threshold cuts.
        return _unbiased("Theorem 6", NETWORKS, s, _slices(d, s / variance), 3 * variance / 2, rarer)
    gamma = mpq(1, 6 ** (2 ** arguments.whole("d", d, 1, MOST_VOTING_DIMENSIONS) - 1))
    grids = _slices(d, 2 * s / gamma)
    criterion = below_or_biased(mpq(1, 2) - gamma**3, gamma**3 / 2, 5 * gamma / 4, grids)
    return pair_tester(
        "Theorem 6",
        _members(NETWORKS, s),
        _far(NETWORKS, grids, _almost_half(gamma**3 / 2)),
        grids,
        criterion,
    )


def _one_grid(name: str, family: Family, s: Any, d: Any, epsilon: Any) -> PropertyTester:
    """The cuts meet a share epsilon of the cells, where at most half the pairs disagree."""
    s, d = _read_size(s, d)
    distance = mpq(1, 2) if epsilon == 0.5 else mpq(str(read_share("epsilon", epsilon)))
    side = rounded_up(s / distance)
    grids = Grids(d, 1, side**d, lambda: [[side] * d])
    far = _far(family, grids, percent(float(distance)))
    return pair_tester(name, _members(family, s), far, grids, below(3 * distance / 4, distance / 4, grids))


def _unbiased(name: str, family: Family, s: int, grids: Grids, gap: Any, rarer: Any) -> PropertyTester:
    far = _far(family, grids, _almost_half(gap / 4))
    far += f", and coins whose rarer side has at least {percent(float(rarer))}"
    return pair_tester(name, _members(family, s), far, grids, below_coins(gap, rarer, grids))


def _slices(d: int, least: Any) -> Grids:
    slices = rounded_up(least)
    return Grids(d, d, slices, lambda: ([slices if i == axis else 1 for i in range(d)] for axis in range(d)))


def _members(family: Family, size: int) -> str:
    return f"every {family.noun} at most {large(size)} {family.part if size == 1 else family.parts}"


def _far(family: Family, grids: Grids, distance: str) -> str:
    return f"any function that differs on more than {distance} from {_members(family, grids.cells)}"


def _almost_half(advantage: Any) -> str:
    return f"1/2 - {scientific(advantage)}"


def _read_size(s: Any, d: Any) -> tuple[int, int]:
    return arguments.whole("s", s, 1, MOST_SIZE), arguments.whole("d", d, 1, MOST_DIMENSIONS)


def _read_coin_share(coin_share: Any) -> Any:
    return mpq(str(read_share("coin_share", coin_share, below=0.4)))
