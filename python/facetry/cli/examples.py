"""`--examples`: points in a table, or spelled on the command line."""

from pathlib import Path
from typing import Any

from facetry.errors import InputError, OutsideSpaceError
from facetry.sources.tables import read_table
from facetry.sources.tables.points import read_values
from facetry.space import Space


def read_points(source: str, space: Space) -> list[tuple[Any, ...]]:
    """The points, in the user's values."""
    rows: dict[str, Any]
    if "=" in source and not Path(source).exists():
        pairs = [map(str.strip, part.partition("=")) for part in source.split(",")]
        written = {name: text for name, _, text in pairs}
        if written.keys() != set(space):
            raise InputError(f"--examples {source}: expected a value for each of ({', '.join(space)})")
        rows = {f"--examples {source}": written}
    else:
        table = read_table(source)
        columns = [read_values(table.column(name), variable).tolist() for name, variable in space.items()]
        rows = {f"{source}, row {row}": values for row, *values in zip(table.rows, *columns, strict=True)}
    points = []
    for place, values in rows.items():
        try:
            points.append(space.decode(space.encode(values)))
        except OutsideSpaceError as error:
            raise InputError(f"{place}: {error}") from None
    return points
