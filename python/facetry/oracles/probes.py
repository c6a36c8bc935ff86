"""First probes: points that sampling would never meet, but where functions like to change."""

import contextlib
import itertools
import math
import random
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from facetry.errors import OutsideSpaceError
from facetry.exact import Exact
from facetry.oracles.constants import Constants
from facetry.space import Codes, Number, Space, Variable, sampling

#: The most probes of each kind.
_CORNERS = 32
_COMBINED = 128
_SINGLES = 1024


def first_probes(space: Space, constants: Constants, rng: np.random.Generator) -> list[Codes]:
    """Corners, and points at and beside the constants. The likeliest to matter come first."""
    maker = _Maker(space, rng)
    ends = [[end for end in dict.fromkeys(pair) if end is not None] or [0] for pair in space.bounds]
    named = [_codes(v, constants.near.get(axis, ())) for axis, v in enumerate(space.variables)]
    any_of = [_codes(variable, constants.numbers) for variable in space.variables]
    probes = itertools.chain(
        [tuple(end[0] for end in ends), tuple(end[-1] for end in ends)],
        maker.listed(constants.points),
        maker.combined(named, _COMBINED),
        maker.combined(ends, _CORNERS),
        maker.combined([_beside(codes) for codes in named], _COMBINED),
        itertools.islice(maker.singles(named, any_of), _SINGLES),
        maker.combined(any_of, _COMBINED),
        itertools.islice(maker.diagonals(constants.numbers), _COMBINED if constants.numbers else 0),
    )
    return [point for point in dict.fromkeys(probes) if all(map(_allows, space.variables, point))]


class _Maker:
    def __init__(self, space: Space, rng: np.random.Generator) -> None:
        self._space = space
        self._random = random.Random(int(rng.integers(2**63)))
        self._samples = itertools.cycle(sampling.draw(space, rng, 251).tolist())

    def listed(self, points: Iterable[Sequence[object]]) -> Iterator[Codes]:
        """Those that are in the space."""
        for point in itertools.islice(points, _SINGLES):
            with contextlib.suppress(OutsideSpaceError):
                yield self._space.encode(point)

    def combined(self, choices: Sequence[Sequence[int]], most: int) -> Iterator[Codes]:
        """Each variable takes one of its choices, for a conjunction; one that has none takes any value."""
        if not any(choices):
            return
        options = [
            codes or _few(variable) for codes, variable in zip(choices, self._space.variables, strict=True)
        ]
        picks: Iterable[Sequence[int | None]] = itertools.product(*options)
        if math.prod(map(len, options)) > most:
            picks = ([self._random.choice(codes) for codes in options] for _ in range(most))
        for pick in picks:
            yield self._filled({axis: code for axis, code in enumerate(pick) if code is not None})

    def singles(self, *tiers: Sequence[Sequence[int]]) -> Iterator[Codes]:
        """One variable takes a constant, beside random values and beside zeros."""
        origin = [max(low or 0, 0) if high is None or high >= 0 else high for low, high in self._space.bounds]
        for widened, choices in itertools.product((False, True), tiers):
            for axis, codes in enumerate(choices):
                for code in _beside(codes) if widened else codes:
                    yield self._filled({axis: code})
                    if not widened:
                        yield self._filled(dict(enumerate(origin)) | {axis: code})

    def diagonals(self, numbers: Iterable[Exact]) -> Iterator[Codes]:
        """Two variables are equal, or differ by a constant, or add up to one."""
        axes = [(axis, v) for axis, v in enumerate(self._space.variables) if isinstance(v, Number)]
        for number in [0, *sorted(numbers, key=abs, reverse=True)]:
            for ((axis, one), (other_axis, other)), sign in itertools.product(
                itertools.permutations(axes, 2), (1, -1)
            ):
                point = self._filled({})
                for code in _codes(other, [number + sign * one.value(point[axis])]):
                    yield (*point[:other_axis], code, *point[other_axis + 1 :])

    def _filled(self, fixed: dict[int, int]) -> Codes:
        return tuple(fixed.get(axis, code) for axis, code in enumerate(next(self._samples)))


def _allows(variable: Variable, code: int) -> bool:
    return (variable.low is None or variable.low <= code) and (variable.high is None or code <= variable.high)


def _codes(variable: Variable, numbers: Iterable[Exact]) -> list[int]:
    """The code at or just below each number that is in the variable's range."""
    if not isinstance(variable, Number):
        return []
    codes = (int((number - variable.offset) // variable.step) for number in numbers)
    return [code for code in dict.fromkeys(codes) if _allows(variable, code)]


def _beside(codes: Sequence[int]) -> list[int]:
    return list(dict.fromkeys(code + step for code in codes for step in (0, -1, 1)))


def _few(variable: Variable) -> Sequence[int | None]:
    """Every category; for a number, None stands for a random value."""
    return (None, None) if isinstance(variable, Number) else range(variable.high + 1)
