"""The rows that the search works on, from a table's columns or from points of a space."""

from collections.abc import Sequence

from facetry import _core, exact
from facetry.errors import InputError
from facetry.space import Codes, Number, Space, Variable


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
