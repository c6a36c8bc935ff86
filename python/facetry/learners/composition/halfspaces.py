"""The paper's section 4, ALG and ALG2, and by the lift of section 5 its learner for polynomials."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations, combinations_with_replacement
from typing import Literal

from facetry import _core, arguments
from facetry.errors import InputError
from facetry.exact import shown
from facetry.learners.composition.bounded import Example, Memory, SpaceBoundedLearner, run_check
from facetry.rules import Shape
from facetry.rules.terms import span
from facetry.space import Codes, Space, SpaceLike

#: The two constants come before the guesses of a corner.
_FIRST_GUESS = 2


class Halfspaces(SpaceBoundedLearner):
    """Learns one comparison of a polynomial with a constant, by nested binary search.

    Args:
        space: Variables with both bounds.
        degree: The polynomial's highest total degree.
        midpoint: `"plain"` halves each range as the paper does. `"dyadic"` needs far fewer queries.
        guess: None for ALG2, which tries every corner. A number gives ALG, which fails if this one is
            wrong: bit 0 makes the corner false, and bit j puts it at the upper end of monomial j - 1.
    """

    def __init__(
        self,
        space: SpaceLike,
        *,
        degree: int = 1,
        midpoint: Literal["dyadic", "plain"] = "dyadic",
        guess: int | None = None,
    ) -> None:
        space, degree = Space.of(space), arguments.whole("degree", degree, 1)
        if midpoint not in ("dyadic", "plain"):
            raise InputError(f"midpoint is {shown(midpoint)}; expected 'dyadic' or 'plain'")
        self._monomials = _monomials(space, degree)
        self._lows, widths = zip(*(_extent(space, monomial) for monomial in self._monomials), strict=True)
        #: The lifted points lie in {0..side}^dimension.
        self.dimension, self.side = len(self._monomials), max(2, *widths)
        guesses = 2 ** (self.dimension + 1)
        super().__init__(space, capacity=self.dimension * (self.dimension + 1), phases=_FIRST_GUESS + guesses)
        if guess is not None:
            if arguments.whole("guess", guess, 0) >= guesses:
                raise InputError(f"guess is {guess}; expected a number below {guesses}")
            self.phases = self.phases[_FIRST_GUESS + guess :][:1]
        self.concept = "halfspace" if degree == 1 else f"polynomial inequality of degree {degree}"
        self._plain = midpoint == "plain"
        self._search = _core.NestedSearch(self.dimension, self.side, self._plain, self.phases[-1])
        self._lifted = lru_cache(maxsize=4096)(self._lift)

    def _lift(self, example: Example | None) -> tuple[Codes, bool] | None:
        if example is None:
            return None
        point, label = example
        values = (math.prod(point[index] for index in monomial) for monomial in self._monomials)
        return tuple(value - low for value, low in zip(values, self._lows, strict=True)), label

    def hypothesis(self, memory: Memory) -> Shape | None:
        halfspace = self._search.hypothesis(
            memory.phase, list(map(self._lifted, memory.examples)), run_check.get()
        )
        if halfspace is None:
            return None
        normal, bound = halfspace
        shift = sum(c * low for c, low in zip(normal, self._lows, strict=True))
        return [(list(zip(normal, self._monomials, strict=True)), ">=", bound + shift)], 0

    def update(self, memory: Memory, example: Example) -> Memory | None:
        slots = [*memory.examples, *[None] * (self.capacity - len(memory.examples)), example]
        outcome = self._search.update(memory.phase, list(map(self._lifted, slots)), run_check.get())
        if outcome is None:
            return None
        phase, kept = outcome
        examples = tuple([None if slot is None else slots[slot] for slot in kept])
        return Memory(examples, phase)

    def arrangements(self, examples: Sequence[Example]) -> Iterator[tuple[Example | None, ...]]:
        if self._plain:
            return _filled(examples, [size for size in range(self.dimension, 0, -1) for _ in "PN"])
        ordered = sorted(examples)
        return (chosen for size in range(self.capacity + 1) for chosen in combinations(ordered, size))


def corners(space: SpaceLike, degree: int = 1) -> list[Halfspaces]:
    """ALG for each corner, taken as true. A composition needs no more: it can negate its parts."""
    count = 2 ** len(_monomials(Space.of(space), degree))
    return [Halfspaces(space, degree=degree, guess=2 * corner) for corner in range(count)]


def _monomials(space: Space, degree: int) -> list[tuple[int, ...]]:
    count, limit = math.comb(len(space) + degree, degree) - 1, _core.NestedSearch.MAX_DIMENSION
    if not 0 < count <= limit:
        raise InputError(
            f"{len(space)} variables at degree {degree} give {count:,} monomials, but nested search"
            f" takes 1 to {limit}; method='auto' takes more"
        )
    variables = range(len(space))
    return [m for size in range(1, degree + 1) for m in combinations_with_replacement(variables, size)]


def _extent(space: Space, monomial: tuple[int, ...]) -> tuple[int, int]:
    """A bound below the monomial's values, and how far above it they can be."""
    low, high = span(space, ((1, monomial),))
    if low is None or high is None:
        raise InputError(
            f"{space.names[monomial[0]]} is unbounded, but nested search starts from the corners of"
            " the space; give both bounds, or use method='auto'"
        )
    return low, high - low


def _filled(examples: Sequence[Example], sizes: list[int]) -> Iterator[tuple[Example | None, ...]]:
    """Every choice of a set of examples for each room, padded to the room's size."""
    if not sizes:
        yield ()
        return
    for count in range(sizes[0] + 1):
        for chosen in combinations(examples, count):
            for rest in _filled(examples, sizes[1:]):
                yield (*chosen, *[None] * (sizes[0] - count), *rest)
