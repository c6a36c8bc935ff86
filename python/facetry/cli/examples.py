"""`--examples`: points in a table, or spelled on the command line."""

from pathlib import Path
from typing import Any

from facetry import exact
from facetry.errors import InputError, OutsideSpaceError
from facetry.oracles.labels import Labels, NotALabel
from facetry.sources.tables import Column, read_table
from facetry.space import Boolean, Category, Number, Space, Variable


def read_points(source: str, space: Space) -> list[tuple[Any, ...]]:
    """The points, in the user's values."""
    if "=" in source and not Path(source).exists():
        pairs = [map(str.strip, part.partition("=")) for part in source.split(",")]
        written = {name: text for name, _, text in pairs}
        if written.keys() != set(space):
            raise InputError(f"--examples {source}: expected a value for each of ({', '.join(space)})")
        places, rows = [f"--examples {source}"], [[written[name] for name in space]]
    else:
        table = read_table(source)
        places = [f"{source}, row {row}" for row in table.rows]
        columns = [_texts(table.column(variable.name), variable) for variable in space.variables]
        rows = list(map(list, zip(*columns, strict=True)))
    points = []
    for place, texts in zip(places, rows, strict=True):
        try:
            points.append(space.decode(space.encode(map(_value, texts, space.variables))))
        except OutsideSpaceError as error:
            raise InputError(f"{place}: {error}") from None
    return points


def _texts(column: Column, variable: Variable) -> list[str]:
    if not isinstance(variable, Number) and not column.only_numbers:
        return [text.strip() for text in column.cells.tolist()]
    numbers = column.numbers()
    return [exact.text(exact.ratio(unit, 10**numbers.places)) for unit in numbers.units().tolist()]


def _value(text: str, variable: Variable) -> Any:
    if isinstance(variable, Category) and text not in variable.codes:
        alike = [category for category in variable.categories if Labels(category).read(text)]
        return alike[0] if len(alike) == 1 else text
    if isinstance(variable, Boolean):
        try:
            return Labels().read(text)
        except NotALabel:
            return text
    return text
