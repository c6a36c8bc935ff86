"""When to stop looking for an exact rule."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from facetry.learners.engine import Ask, Engine, NoShortRule, Setting
from facetry.oracles.budget import Budget
from facetry.oracles.driver import Driver
from facetry.rules import Shape
from facetry.space import Codes, sampling

#: A rule of more atoms is not short.
ATOMS = 72
#: The most seconds of computing: the learner's and a fitted model's, but no other oracle's.
SECONDS = 40
#: Once this share of a budget is spent, a rule of more than so many atoms is unlikely to be finished.
_PRESSED_SHARE, _PRESSED_ATOMS = 0.6, 24
#: Locating an atom takes about a call for each of its bits. The engine gets this many times that.
_CALLS_PER_BIT = 4
_LEAST_BITS = 90


@dataclass
class Patience:
    """The limits that a run's engines share."""

    budget: Budget
    driver: Driver
    atoms: int = ATOMS
    _share: float = 1
    _began: float | None = None

    def shorten(self, rival: int) -> None:
        """A rule of `rival` atoms is good enough already, so an exact one is worth less."""
        self.atoms, self._share = min(self.atoms, 2 * rival + 8), 0.25

    def check(self) -> None:
        """Raises `NoShortRule` when the time is up."""
        spent = self.budget.elapsed - (0 if self.driver.box.estimator else self.driver.waited)
        self._began = spent if self._began is None else self._began
        if spent - self._began > SECONDS * self._share:
            raise NoShortRule(f"no exact rule was found in {SECONDS} s")

    def limiting(self, build: Callable[[Setting], Engine]) -> Callable[[Setting], Engine]:
        """Builds engines that give up. Theirs must be able to go on after an exception from `ask`."""
        return lambda setting: _Impatient(build(setting), self, _atom_bits(setting))


class _Pause(Exception):
    """Takes control from an engine, to see how long its rule has become."""


class _Impatient:
    """Counts what the engine asks, not what is paid for, so that a journal does not change the outcome."""

    def __init__(self, engine: Engine, patience: Patience, bits: int) -> None:
        self.tell, self.best = engine.tell, engine.best
        self._engine, self._patience, self._bits = engine, patience, bits
        self._asked = self._reviewed = 0
        self._pressed = False

    def propose(self, ask: Ask, check: Callable[[], None]) -> Shape:
        patience = self._patience

        def watched() -> None:
            check()
            patience.check()

        def counted(points: Sequence[Codes]) -> list[bool]:
            # A pause costs the atom in hand, so pauses grow ever rarer.
            due = max(self._reviewed * 4 // 3, patience.atoms * self._bits // 3)
            if self._asked >= due or (not self._pressed and patience.budget.used > _PRESSED_SHARE):
                raise _Pause
            self._asked += len(points)
            return ask(points)

        while True:
            try:
                watched()
                return self._engine.propose(counted, watched)
            except _Pause:
                self._review()

    def _review(self) -> None:
        patience = self._patience
        self._reviewed, self._pressed = self._asked, patience.budget.used > _PRESSED_SHARE
        atoms = len(self.best()[0])
        if atoms > patience.atoms:
            raise NoShortRule(f"no exact rule of up to {patience.atoms} atoms was found")
        if self._pressed and atoms > _PRESSED_ATOMS:
            raise NoShortRule(
                f"the search for an exact rule had reached {atoms} atoms, with little budget left"
            )
        if self._asked > _CALLS_PER_BIT * patience.atoms * self._bits:
            raise NoShortRule(f"no exact rule was found in {self._asked:,} probes")


def _atom_bits(setting: Setting) -> int:
    """About the length of an atom whose coefficients are as large as the variables' ranges."""
    widths = [
        sampling.UNBOUNDED_BITS if low is None or high is None else (high - low).bit_length()
        for low, high in setting.space.bounds
    ]
    monomials = math.comb(len(widths) + setting.degree, setting.degree)
    return max(_LEAST_BITS, monomials * setting.degree * max(widths))
