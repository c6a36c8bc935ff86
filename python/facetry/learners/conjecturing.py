"""The engine for runs that have counterexamples and no oracle."""

from collections.abc import Callable

from facetry import _core
from facetry.errors import InputError
from facetry.learners.engine import Ask, NoShortRule, Setting
from facetry.rules import Shape


class Conjecturing:
    """Proposes the shortest explanation of the examples that it can find."""

    def __init__(self, setting: Setting) -> None:
        try:
            self._core = _core.Conjecturer(setting.space.bounds, setting.degree, setting.seed)
        except ValueError as error:
            raise InputError(str(error)) from None
        self.tell, self.best = self._core.tell, self._core.best

    def propose(self, _ask: Ask | None = None, check: Callable[[], None] | None = None) -> Shape:
        shape: Shape | None = self._core.propose(check)
        if shape is None:
            raise NoShortRule(
                f"no rule of up to {self._core.MAX_ATOMS} atoms was found for the examples; their labels"
                " may be noisy, or need a higher degree"
            )
        return shape
