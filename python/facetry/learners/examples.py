"""Points that the user knows to matter."""

from collections.abc import Iterator
from typing import Any

from facetry.errors import InputError, InputTypeError, OutsideSpaceError
from facetry.exact import shown
from facetry.oracles.checks import Witnessed
from facetry.oracles.driver import Driver
from facetry.oracles.labels import NotALabel
from facetry.space import Codes, Space


def labelled(examples: Any, witnessed: Witnessed, driver: Driver | None) -> Iterator[tuple[Codes, bool]]:
    """Each example with its label. All are read before the first is paid for."""
    claims = [_read(witnessed, entry) for entry in _entries(witnessed.space, examples)]
    labels = (
        {}
        if driver is None
        else dict(zip((p for p, _ in claims), driver.ask([p for p, _ in claims]), strict=True))
    )
    for point, label in claims:
        if label is not None:
            witnessed.confirm(point, label, "an example")
            labels[point] = label
        elif driver is None:
            raise InputError(
                f"with no oracle, the example {witnessed.space.show(point)} must be (point, label)"
            )
    yield from labels.items()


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


def _read(witnessed: Witnessed, entry: Any) -> tuple[Codes, bool | None]:
    space = witnessed.space
    try:
        if isinstance(entry, tuple | list) and len(entry) == 2 and _is_point(entry[0]):
            return space.encode(entry[0]), witnessed.read(entry[1])
        return space.encode(entry if _is_point(entry) or len(space) > 1 else (entry,)), None
    except OutsideSpaceError as error:
        raise OutsideSpaceError(f"the example {shown(entry)} is not a point of the space: {error}") from None
    except NotALabel as error:
        raise InputError(f"the example {shown(entry[0])} is labelled {error}") from None
