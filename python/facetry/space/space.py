"""The ordered, named variables on which a function is learned."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

from facetry import arguments
from facetry.errors import InputTypeError, OutsideSpaceError
from facetry.exact import shown
from facetry.space.variables import Number, Variable, declare

#: A point as the engines see it: one integer for each variable.
Codes: TypeAlias = tuple[int, ...]
SpaceLike: TypeAlias = Mapping[str, Any]

_MAX_GRID_VARIABLES = 100_000


class Space(Mapping[str, Variable]):
    """Ordered, named variables.

    A value of the mapping is an inclusive `(low, high)` of integers, either end `None` for unbounded;
    `(low, high, step)` with a decimal step such as `"0.01"`; `bool`; or a list of categories.
    """

    def __init__(self, variables: SpaceLike) -> None:
        if not isinstance(variables, Mapping):
            raise InputTypeError(f"a space is a mapping such as {{'age': (0, 120)}}, not {shown(variables)}")
        self.variables = tuple(declare(name, domain) for name, domain in variables.items())
        self.names = tuple(variable.name for variable in self.variables)
        self._by_name = dict(zip(self.names, self.variables, strict=True))
        #: Whether every point is its own codes.
        self.plain = all(isinstance(variable, Number) and variable.plain for variable in self.variables)

    @classmethod
    def of(cls, space: SpaceLike) -> "Space":
        """The space itself, or the one that a plain mapping describes."""
        return space if isinstance(space, cls) else cls(space)

    @classmethod
    def grid(cls, d: int, n: int) -> "Space":
        """{0..n}^d, with variables named x0, x1 and so on."""
        count = arguments.whole("d", d, 1, _MAX_GRID_VARIABLES)
        return cls({f"x{index}": (0, n) for index in range(count)})

    @property
    def bounds(self) -> list[tuple[int | None, int | None]]:
        """The inclusive bounds of each variable's codes."""
        return [(variable.low, variable.high) for variable in self.variables]

    @property
    def size(self) -> int | None:
        """The number of points, or None if there is no end to them."""
        widths = [high - low + 1 for low, high in self.bounds if low is not None and high is not None]
        return math.prod(widths) if len(widths) == len(self) else None

    def relaxed(self) -> "Space":
        """The space of a fitted rule: the same codes, but numeric variables take any value."""
        return Space(
            {
                name: replace(variable, low=None, high=None, dense=True)
                if isinstance(variable, Number)
                else variable
                for name, variable in self.items()
            }
        )

    def encode(self, point: Iterable[Any] | Mapping[str, Any]) -> Codes:
        """The codes of a point, given in the space's order or by name."""
        if hasattr(point, "keys"):
            if absent := [name for name in self.names if name not in point]:
                raise OutsideSpaceError(f"the point has no value for {', '.join(absent)}")
            values = [point[name] for name in self.names]  # type: ignore[index]
        else:
            try:
                values = [] if isinstance(point, str) else list(point)
            except TypeError:
                values = []
            if len(values) != len(self):
                raise OutsideSpaceError(
                    f"expected a value for each of ({', '.join(self.names)}), not {shown(point)}"
                )
        return tuple([variable.encode(value) for variable, value in zip(self.variables, values, strict=True)])

    def decode(self, codes: Sequence[int]) -> tuple[Any, ...]:
        """The user's values of a point."""
        if self.plain:
            return tuple(codes)
        return tuple([variable.decode(code) for variable, code in zip(self.variables, codes, strict=True)])

    def show(self, codes: Sequence[int]) -> str:
        """A point as messages name it, such as `(age=30, region='north')`."""
        pairs = zip(self.names, self.decode(codes), strict=True)
        return f"({', '.join(f'{name}={shown(value)}' for name, value in pairs)})"

    def __getitem__(self, name: str) -> Variable:
        return self._by_name[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __len__(self) -> int:
        return len(self.names)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Space) and self.variables == other.variables

    def __hash__(self) -> int:
        return hash(self.variables)

    def __str__(self) -> str:
        return "; ".join(f"{variable.name} is {variable}" for variable in self.variables)

    def __repr__(self) -> str:
        return f"<Space: {self}>"
