"""Values for the `method` of `learn`."""

from collections.abc import Callable, Sequence
from typing import Literal

from facetry import arguments
from facetry.errors import InputError, InputTypeError
from facetry.exact import shown
from facetry.learners.composition.alone import Alone
from facetry.learners.composition.bounded import SpaceBoundedLearner
from facetry.learners.composition.halfspaces import Halfspaces, corners
from facetry.learners.composition.pools import FullPool, ReachablePool
from facetry.learners.composition.theorem import Composition
from facetry.learners.composition.unseen import fitted, listed
from facetry.learners.engine import Engine, Setting


def alone(learner: SpaceBoundedLearner | None = None) -> Callable[[Setting], Engine]:
    """Learns one concept with this learner. With none, it is `method="nested-search"`."""
    _require_learners([] if learner is None else [learner])

    def build(setting: Setting) -> Engine:
        chosen = Halfspaces(setting.space, degree=setting.degree) if learner is None else learner
        _require_same_space([chosen], setting)
        return Alone(chosen)

    return build


def composed(
    *learners: SpaceBoundedLearner,
    pool: Literal["reachable", "full"] = "reachable",
    unseen: Literal["fitted", "false"] = "fitted",
    max_states: int = 100_000,
) -> Callable[[Setting], Engine]:
    """Learns any Boolean function of the learners' concepts. With none, it is `method="composition"`.

    Args:
        learners: One for each class of concepts.
        pool: `"full"` enumerates every memory, as the paper does; `"reachable"` only those a run can reach.
        unseen: The label of a cell with no example: `"false"` as in the paper, or that of a short formula.
        max_states: The run stops rather than hold more memories than this.
    """
    _require_learners(learners)
    if pool not in ("reachable", "full"):
        raise InputError(f"pool is {shown(pool)}; expected 'reachable' or 'full'")
    if unseen not in ("fitted", "false"):
        raise InputError(f"unseen is {shown(unseen)}; expected 'fitted' or 'false'")
    max_states = arguments.whole("max_states", max_states, 1)

    def build(setting: Setting) -> Engine:
        chosen = learners or corners(setting.space, setting.degree)
        _require_same_space(chosen, setting)
        states = (FullPool if pool == "full" else ReachablePool)(chosen, max_states)
        return Composition(setting.space, states, fitted if unseen == "fitted" else listed)

    return build


def _require_learners(learners: Sequence[object]) -> None:
    for learner in learners:
        if isinstance(learner, Setting):
            raise InputTypeError("alone and composed must be called, as in method=composed(learner)")
        if not isinstance(learner, SpaceBoundedLearner):
            raise InputTypeError(f"expected an instance of SpaceBoundedLearner, not {shown(learner)}")
        if not hasattr(learner, "phases"):
            raise InputError(
                f"{type(learner).__name__}.__init__ must call super().__init__(space, capacity=...)"
            )


def _require_same_space(learners: Sequence[SpaceBoundedLearner], setting: Setting) -> None:
    for learner in learners:
        if learner.space != setting.space:
            raise InputError(f"the learner's space is ({learner.space}), but the run's is ({setting.space})")
