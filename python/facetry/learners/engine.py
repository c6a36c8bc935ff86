"""What the query loop needs of an engine. Engines see only codes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeAlias, runtime_checkable

from facetry.learners.result import Storage
from facetry.oracles.budget import Stop
from facetry.rules import Shape
from facetry.space import Codes, Space

Ask: TypeAlias = Callable[[Sequence[Codes]], list[bool]]


class NoShortRule(Stop):
    """An exact rule would be too long or take too long to find. The message is the reason, as a clause."""


class Engine(Protocol):
    """An engine that gives up raises `Stop` with its reason."""

    def tell(self, point: Codes, label: bool, /) -> None:
        """Takes an example, or a counterexample to the last proposal."""

    def propose(self, ask: Ask, check: Callable[[], None], /) -> Shape:
        """The next hypothesis.

        `ask` labels points, if the run has an oracle. `check` must be called many times a second.
        Either may raise, after which `best` must still work.
        """

    def best(self) -> Shape:
        """The best hypothesis so far, at once."""


@runtime_checkable
class Frugal(Protocol):
    """An engine whose use of memory is part of its result."""

    def storage(self) -> Storage:
        """What it has had to hold so far."""


@dataclass(frozen=True)
class Setting:
    """What an engine is built from."""

    space: Space
    degree: int
    seed: int
    has_oracle: bool
    #: Whether rules are checked by sampling only, which finds no thin set.
    alone: bool
    #: How many points the oracle labels in the time of one.
    workers: int = 1
    #: The constants that the oracle's code takes remainders by, in its own units.
    moduli: tuple[int, ...] = ()
