"""`Learner`: the counterexample engine, with the loop left to the caller."""

from typing import Any

from facetry import arguments
from facetry.errors import FacetryError, InputError, OutsideSpaceError
from facetry.exact import shown
from facetry.learners.conjecturing import Conjecturing
from facetry.learners.engine import Setting
from facetry.learners.learn import learnable
from facetry.oracles.budget import Stop
from facetry.oracles.checks import Witnessed
from facetry.oracles.labels import Labels, NotALabel
from facetry.rules import Rule
from facetry.space import SpaceLike


class Learner:
    """Guesses a rule from labelled points, and guesses again after each counterexample.

    Args:
        space: The variables, as a `Space` or the mapping that describes one.
        degree: The highest degree of the polynomials that are compared with constants.
        rng: A seed or a numpy generator. The same calls give the same hypotheses.
    """

    def __init__(self, space: SpaceLike, *, degree: int = 1, rng: Any = 0) -> None:
        self.space = learnable(space)
        seed = int(arguments.generator(rng).integers(2**63))
        setting = Setting(
            self.space, arguments.whole("degree", degree, 1), seed, has_oracle=False, alone=False
        )
        self._engine = Conjecturing(setting)
        self._witnessed = Witnessed(self.space, None, Labels())
        self._hypothesis: Rule | None = None

    def tell(self, point: Any, label: Any) -> None:
        """Adds an example, which need not be a counterexample.

        The point is a tuple in the space's order or a mapping. One that was told before with the other
        label raises `InconsistentOracleError`, and leaves the learner as it was.
        """
        try:
            codes, value = self.space.encode(point), self._witnessed.read(label)
        except OutsideSpaceError as error:
            raise OutsideSpaceError(f"{shown(point)} is not a point of the space: {error}") from None
        except NotALabel:
            raise InputError(f"the label is {shown(label)}; expected true/false, yes/no or 1/0") from None
        self._witnessed.confirm(codes, value, "this example")
        self._engine.tell(codes, value)
        self._hypothesis = None

    def hypothesis(self) -> Rule:
        """A rule that agrees with every example so far. It stays the same until an example refutes it."""
        if self._hypothesis is None:
            try:
                self._hypothesis = Rule.from_shape(self.space, self._engine.propose())
            except Stop as stop:
                raise FacetryError(str(stop)) from None
        return self._hypothesis

    def best(self) -> Rule:
        """The shortest explanation found. A hypothesis is chosen to be informative, and may be longer."""
        self.hypothesis()
        return Rule.from_shape(self.space, self._engine.best())
