"""Points that the user knows to matter."""

from collections.abc import Sequence
from typing import Any, TypeAlias

from facetry.errors import InputError, InputTypeError, OutsideSpaceError
from facetry.exact import shown
from facetry.oracles.checks import Witnessed
from facetry.oracles.driver import Driver
from facetry.oracles.labels import Answer, NotALabel
from facetry.space import Codes, Space

#: A point, and the label that the user gave it or None.
Claim: TypeAlias = tuple[Codes, Any]


def read_examples(space: Space, examples: Any) -> list[Claim]:
    """The user's `examples`, checked before anything is paid for."""
    return [] if examples is None else [_read(space, entry) for entry in _entries(space, examples)]


def labelled(claims: Sequence[Claim], witnessed: Witnessed, driver: Driver | None) -> dict[Codes, Answer]:
    """The reading at each point."""
    points = [point for point, _ in claims]
    readings = {} if driver is None else dict(zip(points, driver.ask(points), strict=True))
    for point, label in claims:
        if label is not None:
            try:
                readings[point] = witnessed.read(label)
            except NotALabel as error:
                raise InputError(f"the example {witnessed.space.show(point)} is labelled {error}") from None
            witnessed.confirm(point, readings[point], "an example")
        elif driver is None:
            raise InputError(
                f"with no oracle, the example {witnessed.space.show(point)} must be (point, label)"
            )
    return readings


def _entries(space: Space, examples: Any) -> list[Any]:
    if hasattr(examples, "columns"):
        if absent := [name for name in space.names if name not in examples.columns]:
            raise InputError(f"examples has no column named {', '.join(absent)}")
        return list(zip(*(examples[name] for name in space.names), strict=True))
    if isinstance(examples, str) or hasattr(examples, "keys") or not hasattr(examples, "__iter__"):
        raise InputTypeError(f"examples must be a list of points, not {shown(examples)}")
    return list(examples)


def _is_point(value: Any) -> bool:
    return hasattr(value, "__len__") and not isinstance(value, str)


def _read(space: Space, entry: Any) -> Claim:
    try:
        if isinstance(entry, tuple | list) and len(entry) == 2 and _is_point(entry[0]):
            return space.encode(entry[0]), entry[1]
        return space.encode(entry if _is_point(entry) or len(space) > 1 else (entry,)), None
    except OutsideSpaceError as error:
        raise OutsideSpaceError(f"the example {shown(entry)} is not a point of the space: {error}") from None
