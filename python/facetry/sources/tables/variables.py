"""Which of a table's rows and columns a fit uses, and the space that the columns make."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from facetry import _core, exact
from facetry.errors import InputError, InputTypeError
from facetry.exact import shown
from facetry.learners.fitting.points import lifted
from facetry.rules.decision import MOST_SEEN
from facetry.sources.tables import Categories, Column, Numbers, Table, name_rows
from facetry.sources.tables.roles import numbers_rows, unusable
from facetry.space import Boolean, Category, Codes, Number, Space, Variable

MAX_VARIABLES = 2000

_UNNAMED = re.compile(r"unnamed \d+")


@dataclass(frozen=True, eq=False)
class Variables:
    """The usable part of a table."""

    label: Column
    space: Space
    #: The search's rows, and the variable of `space` that each of its columns is.
    points: _core.Points
    terms: list[int]
    notes: list[str]
    #: The codes of some rows, by position, for a picture.
    sample: dict[int, Codes]


def read_variables(table: Table, label: Any, columns: Any, ignore: Any, degree: int) -> Variables:
    """Leaves out what a rule cannot use, with a note. A column named in `columns` is always used."""
    target, notes = table.column(str(label)), list(table.notes)
    skipped = [target, *_named(table, "ignore", ignore)]
    chosen = table.columns if columns is None else dict.fromkeys(_named(table, "columns", columns))
    used = [column for column in chosen if column not in skipped]
    if columns is None:
        reasons = {column: reason for column in used if (reason := unusable(column))}
        notes += [f"Left out column {column.name!r}, which {reason}." for column, reason in reasons.items()]
        used = [column for column in used if column not in reasons]
    if len(used) > MAX_VARIABLES:
        raise InputError(f"the table has {len(used):,} variables; the limit is {MAX_VARIABLES:,}")

    gaps = [column for column in (*used, target) if column.missing.any()]
    notes += [f"Left out {name_rows(c.rows[c.missing])}, where {c.name!r} is missing." for c in gaps]
    complete = ~np.any([column.missing for column in (*used, target)], axis=0)
    if not complete.any():
        raise InputError(" ".join(["no row has all its values.", *notes]))
    target, *used = Table((target, *used)).select(complete).columns

    values = {column.name: column.values() for column in used}
    for name, cells in values.items():
        if isinstance(cells, Categories) and cells.respelled:
            pairs = [f"{rare!r} as {usual!r}" for rare, usual in cells.respelled.items()]
            notes.append(f"In column {name!r}, read {', '.join(pairs[:5])}{' and so on' * (len(pairs) > 5)}.")
    counters = [name for name in values if columns is None and numbers_rows(name, values[name])]
    notes += [f"Did not use column {name!r}, which only numbers the rows." for name in counters]
    coded = [
        _coded(name, cells)
        for name, cells in values.items()
        if name not in counters or not _UNNAMED.fullmatch(name)
    ]
    terms = [index for index, (variable, *_) in enumerate(coded) if variable.name not in counters]
    if not terms:
        raise InputError(" ".join([f"the table has no column to explain {target.name!r} by.", *notes]))
    space = Space({variable.name: variable for variable, *_ in coded}).relaxed()
    points = lifted([coded[index][1:] for index in terms], degree)
    return Variables(target, space, points, terms, notes, _sample([c[1:] for c in coded], len(target.rows)))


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


def _named(table: Table, option: str, names: Any) -> list[Column]:
    if names is None or isinstance(names, str):
        names = [] if names is None else [names]
    if not isinstance(names, Iterable):
        raise InputTypeError(f"{option} is {shown(names)}; expected a list of column names")
    return [table.column(str(name)) for name in names]


def _coded(name: str, cells: Numbers | Categories) -> tuple[Variable, "_core._Codes", int | None]:
    """A column's variable, its codes, and their decimal places."""
    if isinstance(cells, Numbers):
        written = cells.cells, cells.notation.comma, cells.notation.unit
        return Number(name, step=exact.ratio(1, 10**cells.places)), written, cells.places
    words = [word.lower() for word in cells.names]
    if set(words) <= {"false", "true"}:
        return Boolean(name), np.array([word == "true" for word in words], dtype=np.int64)[cells.codes], None
    return Category(name, cells.names), cells.codes.astype(np.int64), None
