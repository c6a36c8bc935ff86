"""The space that a table's columns make, and its rows as the search takes them."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from facetry import _core, exact
from facetry.errors import InputError
from facetry.learners.fitting.points import lifted
from facetry.rules.decision import MOST_SEEN
from facetry.sources.tables import Categories, Numbers
from facetry.sources.tables.selection import Selection
from facetry.space import Boolean, Category, Codes, Number, Space, Variable

MAX_VARIABLES = 2000

_UNNAMED = re.compile(r"unnamed \d+")


@dataclass(frozen=True, eq=False)
class Variables:
    """The usable part of a table."""

    space: Space
    #: The search's rows, and the variable of `space` that each of its columns is.
    points: _core.Points
    terms: list[int]
    #: The codes of some rows, by position, for a picture.
    sample: dict[int, Codes]


def read_variables(chosen: Selection, degree: int) -> Variables:
    """A column of row numbers stays in the space, unused, so that a rule takes the table's own rows."""
    if len(chosen.values) > MAX_VARIABLES:
        raise InputError(f"the table has {len(chosen.values):,} variables; the limit is {MAX_VARIABLES:,}")
    coded = [
        _coded(name, cells)
        for name, cells in chosen.values.items()
        if name not in chosen.counters or not _UNNAMED.fullmatch(name)
    ]
    terms = [index for index, (variable, *_) in enumerate(coded) if variable.name not in chosen.counters]
    space = Space({variable.name: variable for variable, *_ in coded}).relaxed()
    points = lifted([coded[index][1:] for index in terms], degree)
    return Variables(space, points, terms, _sample([c[1:] for c in coded], len(chosen.label.rows)))


def _sample(columns: list[tuple[Any, int | None]], count: int) -> dict[int, Codes]:
    """Evenly spaced rows, fewer of them in a wide table."""
    most = min(MOST_SEEN, 50 * MOST_SEEN // len(columns))
    chosen = np.arange(count) % -(-count // most) == 0
    picked = [
        codes[chosen] if places is None else codes[0].select(chosen).units(*codes[1:], places)
        for codes, places in columns
    ]
    rows = zip(*(map(int, column) for column in picked), strict=True)
    return dict(zip(np.flatnonzero(chosen).tolist(), rows, strict=True))


def _coded(name: str, cells: Numbers | Categories) -> tuple[Variable, "_core._Codes", int | None]:
    """A column's variable, its codes, and their decimal places."""
    if isinstance(cells, Numbers):
        written = cells.cells, cells.notation.comma, cells.notation.unit
        return Number(name, step=exact.ratio(1, 10**cells.places)), written, cells.places
    words = [word.lower() for word in cells.names]
    if set(words) <= {"false", "true"}:
        return Boolean(name), np.array([word == "true" for word in words], dtype=np.int64)[cells.codes], None
    return Category(name, cells.names), cells.codes.astype(np.int64), None
