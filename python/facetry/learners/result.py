"""What a run returns."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from html import escape
from typing import TYPE_CHECKING, Any, Literal

from facetry.rules import Rule, storage
from facetry.rules.exports import html
from facetry.rules.rule import decision_of, plot_rules

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True)
class Queries:
    """What a run asked."""

    #: Points given to the oracle, re-checks included.
    membership: int = 0
    #: Rules given to the teacher or checked against the oracle, the accepted one included.
    equivalence: int = 0
    #: Points asked a second time to catch an unsteady oracle.
    rechecks: int = 0
    #: Answers taken from the journal, which `membership` does not count.
    replayed: int = 0


@dataclass(frozen=True)
class Storage:
    """What a space-bounded learner, or a composition of them, had to hold."""

    #: The most examples at any one time.
    examples: int
    #: A composition's memories, their distinct hypotheses, its labelled cells and its conflicts.
    states: int = 1
    hypotheses: int = 1
    cells: int = 0
    conflicts: int = 0


def unfinished(reason: str) -> str:
    """The evidence of a run that was stopped."""
    return f"Stopped because {reason}. The rule is the best so far, and is not known to be right."


@dataclass(frozen=True, repr=False)
class Result:
    """A rule, how sure it is, and why."""

    rule: Rule
    status: Literal["proved", "sampled", "fitted", "stopped"]
    #: What was checked, and on which domain.
    evidence: str
    queries: Queries = field(default_factory=Queries)
    #: If it was sampled: the rule is wrong on less than this share of random points, with this confidence.
    error_bound: float | None = None
    confidence: float | None = None
    #: For the methods of `facetry.learners.composition`.
    storage: Storage | None = None
    #: For an outcome with several values, the rule of each; `rule` is then the first. Else empty.
    rules: Mapping[Any, Rule] = field(default_factory=dict, hash=False)
    #: For a rule that is not meant to be exact: the share of fresh random points that it got right.
    agreement: float | None = None

    @property
    def _labelled(self) -> Mapping[Any, Rule]:
        return self.rules or {None: self.rule}

    def save(self, path: str | os.PathLike[str]) -> None:
        """As `Rule.save`, with the rule of every label."""
        storage.write(path, decision_of(self._labelled))

    def plot(self, x: str | None = None, y: str | None = None, **options: Any) -> "Axes":
        """As `Rule.plot`, with a colour for every label."""
        return plot_rules(self._labelled, x, y, **options)

    def _repr_html_(self) -> str:
        evidence = (
            f'<p class="tex2jax_ignore mathjax_ignore"><b>{self.status}</b>: {escape(self.evidence)}</p>'
        )
        return html.fragment(decision_of(self._labelled)) + evidence

    def _lines(self) -> list[str]:
        return [f"{value}: {rule}" for value, rule in self.rules.items()] or [str(self.rule)]

    def __str__(self) -> str:
        return "\n".join([*self._lines(), f"{self.status}: {self.evidence}"])

    def __repr__(self) -> str:
        return f"<Result, {self.status}: {'; '.join(self._lines())}>"
