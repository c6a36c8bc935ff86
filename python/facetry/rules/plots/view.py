"""Chooses the axes, their ranges and the slices of a picture, and labels its pixels."""

import itertools
import random
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from gmpy2 import iroot
from numpy.typing import NDArray

from facetry import exact
from facetry.errors import InputError, InputTypeError
from facetry.exact import shown
from facetry.rules.decision import Decision
from facetry.rules.prediction import label_codes
from facetry.rules.terms import Division, Shape, variables_in
from facetry.space import Codes, Number, Space
from facetry.space.columns import Scaled, integer_array

#: In a picture of regions, where no rule holds and where the assumption fails. Rule `i` has the number `i`.
NO_RULE, UNKNOWN = -1, -2

_PIXELS = 600
_PANELS = 3
#: The search for a telling slice tries this many, each on a grid of this side.
_TRIALS, _TRIAL_PIXELS = 60, 16


class Slice(NamedTuple):
    """The plane of the two axes through `anchor`. It stands for points whose third variable is in `band`."""

    anchor: Codes
    band: tuple[int, int, int] | None = None


def regions(decision: Decision, columns: Sequence[NDArray[Any]]) -> NDArray[np.intp]:
    """The number of the first rule that holds at each point."""
    numbers = np.full(len(columns[0]), NO_RULE)
    for number, shape in reversed(list(enumerate(decision.shapes.values()))):
        numbers[holds(shape, columns)] = number
    if decision.assumption is not None:
        numbers[~holds(decision.assumption, columns)] = UNKNOWN
    return numbers


def holds(shape: Shape, columns: Sequence[NDArray[Any]]) -> NDArray[np.bool_]:
    """The shape's value at each point."""
    return label_codes(shape, len(columns[0]), [Scaled(column) for column in columns])


class View:
    """One or two axes, a range of codes for every variable, and the slices to draw."""

    def __init__(
        self,
        decision: Decision,
        points: Sequence[Codes],
        names: Sequence[str | None],
        at: Mapping[str, Any],
        limits: Mapping[str, Any],
        panels: bool,
    ) -> None:
        space = decision.space
        if not space:
            raise InputError("the rule has no variables to draw")
        if not (isinstance(at, Mapping) and isinstance(limits, Mapping)):
            raise InputTypeError("at and limits must be mappings from the names of variables")
        self._decision = decision
        shapes = [*decision.shapes.values(), *filter(None, [decision.assumption])]
        self._atoms: list[Any] = [atom for atoms, _ in shapes for atom in atoms]
        self.uses = Counter(index for atom in self._atoms for index in set(variables_in(atom[0])))
        self._fixed = {_index(space, name): _code(space, name, value) for name, value in at.items()}
        self.axes = self._choose_axes([None if name is None else _index(space, name) for name in names])
        self.ranges = [self._range(index, points) for index in range(len(space))]
        for name, ends in limits.items():
            self.ranges[_index(space, name)] = _limits(space, name, ends)
        hidden = [i for i, _ in self.uses.most_common() if i not in self.axes and i not in self._fixed]
        self.slices = self._slices(hidden[0] if hidden and panels else None, points)

    def _choose_axes(self, given: list[int | None]) -> list[int]:
        variables, named = self._decision.space.variables, [index for index in given if index is not None]
        if len(set(named)) < len(named) or self._fixed.keys() & named:
            raise InputError("each variable may be named only once among x, y and at")
        free = [index for index in range(len(variables)) if index not in named and index not in self._fixed]
        free.sort(key=lambda i: (not self.uses[i], not isinstance(variables[i], Number), -self.uses[i]))
        chosen = iter(sorted(free[: 2 - len(named)]))
        axes = [next(chosen, None) if index is None else index for index in given]
        if axes == [None, None]:
            raise InputError("at fixes every variable, which leaves none to draw")
        return [index for index in axes if index is not None]

    def _range(self, index: int, points: Sequence[Codes]) -> tuple[int, int]:
        """The variable's bounds. An open end lies somewhat past the rows, or past the rule's corners."""
        variable = self._decision.space.variables[index]
        low, high = variable.low, variable.high
        if low is not None and high is not None:
            return low, high
        if isinstance(variable, Number) and variable.dense and points:
            marks = [point[index] for point in points]
            margin = (max(marks) - min(marks)) // 30 + 1
        else:
            marks = self._landmarks(index) + [end for end in (low, high) if end is not None] or [0]
            margin = max(10, (max(marks) - min(marks) or abs(marks[0])) // 2)
        return min(marks) - margin if low is None else low, max(marks) + margin if high is None else high

    def _landmarks(self, index: int) -> list[int]:
        """Where along the variable the boundaries meet its axis, or one another."""
        marks, lines = [], []
        for polynomial, _, bound in self._atoms:
            for c, monomial in polynomial:
                if monomial == (index,):
                    marks.append(bound // c)
                elif set(monomial) == {index}:
                    root = int(iroot(abs(bound // c), len(monomial))[0])
                    marks += [-root, root]
                elif isinstance(term := monomial[0], Division) and index in variables_in(((c, monomial),)):
                    marks += [0, term.divisor * (2 if term.operator == "%" else bound // c)]
            form = {monomial: c for c, monomial in polynomial}
            if index in self.axes and len(self.axes) == 2 and form.keys() <= {(i,) for i in self.axes}:
                lines.append((form.get((index,), 0), form.get((sum(self.axes) - index,), 0), bound))
        for (a, b, c), (d, e, f) in itertools.combinations(lines, 2):
            if a * e != b * d:
                marks.append((c * e - b * f) // (a * e - b * d))
        return marks

    def _slices(self, third: int | None, points: Sequence[Codes]) -> list[Slice]:
        """The other variables take the values at which the slices show the most."""
        bands: list[tuple[int, int, int] | None] = [None]
        if third is not None:
            low, high = self.ranges[third]
            count = high - low + 1 if high - low <= _PANELS else _PANELS
            cuts = [low + (high - low + 1) * part // count for part in range(count + 1)]
            bands = [(third, start, end - 1) for start, end in itertools.pairwise(cuts)]
        rng = random.Random(0)
        trials = [[(low + high) // 2 for low, high in self.ranges]]
        if self.uses.keys() - {*self.axes, *self._fixed, third}:
            trials += map(list, rng.sample(points, min(len(points), _TRIALS // 2)))
            trials += ([rng.randint(*ends) for ends in self.ranges] for _ in range(_TRIALS // 2))

        def through(trial: list[int]) -> list[Slice]:
            pins = [self._fixed | ({band[0]: (band[1] + band[2]) // 2} if band else {}) for band in bands]
            anchors = [tuple(pin.get(index, code) for index, code in enumerate(trial)) for pin in pins]
            return list(map(Slice, anchors, bands))

        return max(map(through, trials), key=lambda slices: sum(map(self._variety, slices)))

    def _variety(self, plane: Slice) -> float:
        numbers = regions(self._decision, self.pixels(plane, self.samples(_TRIAL_PIXELS)))
        counts = np.unique(numbers[numbers != UNKNOWN], return_counts=True)[1]
        return float(np.sqrt(counts).sum())

    def samples(self, count: int = _PIXELS) -> list[list[int]]:
        """For each axis, evenly spaced codes and those at each threshold, so that a thin strip shows."""
        samples = []
        for index in self.axes:
            low, high = self.ranges[index]
            codes = {low + (high - low) * step // count for step in range(count + 1)}
            for polynomial, _, bound in self._atoms:
                if len(polynomial) == 1 and polynomial[0][1] == (index,):
                    codes.update(bound // polynomial[0][0] + shift for shift in (-1, 0, 1))
            samples.append(sorted(code for code in codes if low <= code <= high))
        return samples

    def pixels(self, plane: Slice, samples: list[list[int]]) -> list[NDArray[Any]]:
        """A column of codes for each variable, over the grid of samples, row by row."""
        grids = [grid.ravel() for grid in np.meshgrid(*map(integer_array, samples))]
        return self._filled(plane, grids)

    def projected(self, plane: Slice, points: NDArray[Any]) -> list[NDArray[Any]]:
        """A column of codes for each variable, for the points moved onto the slice."""
        return self._filled(plane, [points[:, index] for index in self.axes])

    def _filled(self, plane: Slice, along: list[NDArray[Any]]) -> list[NDArray[Any]]:
        moving = dict(zip(self.axes, along, strict=True))
        return [
            moving[index] if index in moving else np.broadcast_to(integer_array([code]), len(along[0]))
            for index, code in enumerate(plane.anchor)
        ]


def _index(space: Space, name: Any) -> int:
    if name not in space.names:
        raise InputError(f"{shown(name)} is not one of the variables ({', '.join(space)})")
    return space.names.index(name)


def _code(space: Space, name: str, value: Any) -> int:
    """A variable that takes any number is drawn on the step that it was fitted on."""
    return int(space[name].encode(value) // 1)


def _limits(space: Space, name: str, ends: Any) -> tuple[int, int]:
    variable = space.variables[_index(space, name)]
    values = [exact.number(end) for end in ends] if isinstance(ends, tuple | list) else []
    if isinstance(variable, Number) and len(values) == 2 and None not in values:
        low, high = (int(exact.ratio(value - variable.offset, variable.step) // 1) for value in values)
        low = low if variable.low is None else max(low, variable.low)
        high = high if variable.high is None else min(high, variable.high)
        if low <= high:
            return low, high
    raise InputError(f"the limits of {name} are {shown(ends)}; expected (low, high), within a numeric range")
