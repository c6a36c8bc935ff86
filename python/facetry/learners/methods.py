"""The engine behind each `method` of `learn`."""

from collections.abc import Callable

from facetry import _core
from facetry.errors import InputError
from facetry.learners.composition import alone, composed
from facetry.learners.conjecturing import Conjecturing
from facetry.learners.engine import Ask, Engine, NoShortRule, Setting
from facetry.rules import Shape
from facetry.space import Category


class Probing:
    """Finds each boundary with the oracle."""

    def __init__(self, setting: Setting) -> None:
        variables = list(setting.space.variables)
        categories = [index for index, variable in enumerate(variables) if isinstance(variable, Category)]
        try:
            self._prober = _core.Prober(
                setting.space.bounds,
                setting.degree,
                setting.seed,
                setting.alone,
                setting.workers,
                categories,
                setting.moduli,
            )
        except ValueError as error:
            raise InputError(str(error)) from None
        self.tell, self.best = self._prober.tell, self._prober.best

    def propose(self, ask: Ask, check: Callable[[], None]) -> Shape:
        try:
            shape: Shape = self._prober.propose(ask, check)
        except _core.TooComplex as error:
            raise NoShortRule(str(error)) from None
        return shape


def _automatic(setting: Setting) -> Engine:
    return Probing(setting) if setting.has_oracle else Conjecturing(setting)


METHODS: dict[str, Callable[[Setting], Engine]] = {
    "auto": _automatic,
    "nested-search": alone(),
    "composition": composed(),
}
