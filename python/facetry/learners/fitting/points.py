"""The search on its own, for callers that have labelled points and no table."""

from collections.abc import Callable, Sequence

import numpy as np

from facetry import _core, exact
from facetry.errors import InputError
from facetry.rules.terms import Shape
from facetry.space import Codes, Number, Space, Variable


def fit_shape(
    space: Space,
    points: Sequence[Codes],
    labels: Sequence[bool],
    *,
    degree: int = 1,
    tolerance: float | None = None,
    seed: int = 0,
    seconds: float | None = None,
    check: Callable[[], object] | None = None,
) -> Shape:
    """The shape that describes the labels of one or more points in the fewest bits that the search finds.

    With `tolerance`, it is the shortest found that gets at most that share wrong, or else the nearest to
    that. After `seconds` the best so far is returned. An exception from `check` ends the search.
    """
    allowed = None if tolerance is None else allowed_errors(tolerance, len(points))
    everything = np.ones(len(points), dtype=bool)
    found = points_of(space, points, degree).fit(
        np.array(labels, dtype=bool), everything, seed, allowed=allowed, seconds=seconds, check=check
    )
    shape: Shape = found.shape
    return shape


def points_of(space: Space, points: Sequence[Codes], degree: int) -> _core.Points:
    """The search's rows, from points of a space."""
    return lifted(list(zip(zip(*points, strict=True), map(_places, space.variables), strict=True)), degree)


def lifted(columns: Sequence[tuple["_core._Codes", int | None]], degree: int) -> _core.Points:
    """The search's rows, from each column's codes and decimal places (None for categories)."""
    try:
        return _core.Points(columns, min(degree, 1000))
    except ValueError as error:
        raise InputError(f"{error}; lower the degree or use fewer columns") from None


def allowed_errors(tolerance: float, rows: int) -> int:
    """How many of the rows a tolerance lets a rule get wrong."""
    return int((exact.number(tolerance) or 0) * rows)


def _places(variable: Variable) -> int | None:
    if not isinstance(variable, Number):
        return None
    return variable.places if variable.step * 10**variable.places == 1 else 0
