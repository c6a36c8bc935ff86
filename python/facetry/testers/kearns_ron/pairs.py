"""What Theorems 1, 2, 3 and 6 share: accept if, in some grid, the pairs that share a cell seldom disagree."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from gmpy2 import mpq

from facetry.errors import InputError
from facetry.testers.arrays import Floats, Labels
from facetry.testers.boxes import Box
from facetry.testers.cells import MOST_PARTS, query_pairs, sample_pairs
from facetry.testers.kearns_ron.sample_sizes import block_size, draws, examples_for_pairs
from facetry.testers.kearns_ron.tester import PropertyTester
from facetry.testers.wording import large

#: A tester may fail one time in three: by misjudging a rate, or by finding too few pairs.
MISJUDGED = 1 / 4
TOO_FEW_PAIRS = 1 / 12
#: Labels count as nearly constant if the rarer one has this part of the share at which coins must fail.
LENIENCE = mpq(9, 10)
_BATCH = 2**16


@dataclass(frozen=True)
class Grids:
    """`count` grids of `cells` cells each. `parts` lists how each of them cuts the `d` axes."""

    d: int
    count: int
    cells: int
    parts: Callable[[], Iterable[list[int]]]

    def __iter__(self) -> Iterator[list[int]]:
        for parts in self.parts():
            if max(parts) > MOST_PARTS:
                raise InputError(
                    f"a grid would cut an axis into {large(max(parts))} parts;"
                    f" the limit is {large(MOST_PARTS)}"
                )
            yield parts


@dataclass(frozen=True)
class Criterion:
    """`accepts` takes the least rate of disagreement over the grids, and the share of true labels.

    It needs `pairs` pairs in each grid, and `singles` labels for the share.
    """

    accepts: Callable[[Floats, Floats], Labels]
    pairs: int
    singles: int = 0


def below(threshold: Any, margin: Any, grids: Grids) -> Criterion:
    """Tells a rate of `threshold - margin` in one grid from `threshold + margin` in all."""
    pairs = draws(margin, MISJUDGED / grids.count, threshold + margin)
    return Criterion(lambda rate, _: rate <= float(threshold), pairs)


def below_or_biased(threshold: Any, margin: Any, bias: Any, grids: Grids) -> Criterion:
    """As `below`, but labels that lean one way by `bias` pass too."""
    failure = MISJUDGED / (grids.count + 2)
    return Criterion(
        lambda rate, share: (rate <= float(threshold)) | (np.abs(share - 0.5) >= float(bias)),
        draws(margin, failure),
        draws(bias - margin, failure),
    )


def below_coins(gap: Any, rarer: Any, grids: Grids) -> Criterion:
    """Compares the pairs with coins of the labels' own bias.

    Members beat those by `gap`, far functions by at most a quarter of it.
    Nearly constant labels pass, since no grid could improve much on them.
    """
    failure, margin = MISJUDGED / (grids.count + 2), 3 * gap / 16
    nearly_constant = rarer * (1 + LENIENCE) / 2

    def accepts(rate: Floats, share: Floats) -> Labels:
        beats_coins = rate <= 2 * share * (1 - share) - float(5 * gap / 8)
        return beats_coins | (np.minimum(share, 1 - share) <= float(nearly_constant))

    # The coins' rate moves at most twice as fast as the share.
    return Criterion(
        accepts, draws(margin, failure), draws(min(margin / 2, rarer - nearly_constant), failure)
    )


def pair_tester(name: str, members: str, far: str, grids: Grids, criterion: Criterion) -> PropertyTester:
    """The tester in both forms: pairs found among random examples, or chosen and queried."""
    queries = 2 * criterion.pairs * grids.count + criterion.singles
    examples = max(
        criterion.singles, examples_for_pairs(criterion.pairs, grids.cells, TOO_FEW_PAIRS / grids.count)
    )

    def decide(points: Floats, labels: Labels) -> Labels:
        samples, size = labels.shape
        _check_size(grids, size)
        within = np.arange(size) // min(block_size(grids.cells), size)
        blocks = (np.arange(samples)[:, None] * size + within).ravel()
        least = np.ones(samples)
        for parts in grids:
            pairs = sample_pairs(points.reshape(-1, grids.d), parts, blocks)
            found = np.bincount(pairs[0] // size, minlength=samples)
            disagree = np.bincount(pairs[0] // size, np.not_equal(*labels.ravel()[pairs]), samples)
            least = np.minimum(least, np.divide(disagree, found, out=np.ones(samples), where=found > 0))
        return criterion.accepts(least, labels.mean(axis=1))

    def ask(box: Box, size: int) -> bool:
        _check_size(grids, size)
        singles = max(1, size * criterion.singles // queries) if criterion.singles else 0
        pairs = (size - singles) // (2 * grids.count)
        least = min(_rate(partial(query_pairs, box, parts), pairs) for parts in grids)
        share = _rate(lambda count: box.draw(count)[1], singles)
        return bool(criterion.accepts(np.array([least]), np.array([share]))[0])

    return PropertyTester(name, members, far, grids.d, examples, decide, queries, ask)


def _check_size(grids: Grids, size: int) -> None:
    if size <= 2 * grids.count:
        raise InputError(f"the sample is too small: each run needs more than {large(2 * grids.count)} labels")


def _rate(draw: Callable[[int], Labels], count: int) -> float:
    return sum(int(draw(min(_BATCH, count - done)).sum()) for done in range(0, count, _BATCH)) / max(count, 1)
