"""A second look at a rule that was learned from counterexamples alone.

The accepted rule is right, but may be longer than it needs to be. It can now serve as an oracle that costs
nothing, so the probing engine learns it again, and the teacher is asked only about a shorter result.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from facetry.errors import Undecided
from facetry.learners.engine import NoShortRule, Setting
from facetry.learners.methods import Probing
from facetry.oracles.budget import Budget, Stop
from facetry.oracles.checks import Acceptance, Check
from facetry.oracles.labels import Answer
from facetry.rules import Rule
from facetry.space import Codes

#: The most equivalence queries, the most probes for each atom, and the most seconds of each search.
_QUERIES, _PROBES, _SECONDS = 3, 1000, 5


@dataclass(frozen=True)
class Revision:
    """What a run's second look needs."""

    setting: Setting
    check: Check
    budget: Budget

    def shortened(self, accepted: Rule, examples: Mapping[Codes, Answer]) -> Rule:
        """A rule of fewer atoms that the teacher accepts too, or else the same rule."""
        if len(accepted.atoms) < 2:
            return accepted
        probes = _PROBES * len(accepted.atoms)

        def ask(points: Sequence[Codes]) -> list[bool]:
            nonlocal probes
            if (probes := probes - len(points)) < 0:
                raise NoShortRule
            return [accepted.holds_at(point) for point in points]

        engine = Probing(replace(self.setting, has_oracle=True))
        for point, label in examples.items():
            engine.tell(point, bool(label))
        with suppress(Stop, Undecided):
            for _ in range(_QUERIES):
                rule = Rule.from_shape(accepted.space, engine.propose(ask, self._deadline()))
                if len(rule.atoms) >= len(accepted.atoms) or not _is_polynomial(rule):
                    break
                self.budget.take_query()
                if isinstance(answer := self.check({True: rule}), Acceptance):
                    return rule
                engine.tell(answer.point, bool(answer.reading))
        return accepted

    def _deadline(self) -> Callable[[], None]:
        end = self.budget.elapsed + _SECONDS

        def check() -> None:
            self.budget.check()
            if self.budget.elapsed > end:
                raise NoShortRule

        return check


def _is_polynomial(rule: Rule) -> bool:
    """A teacher that has no oracle beside it is never asked about `//` or `%`."""
    monomials = (monomial for comparison in rule.comparisons for _, monomial in comparison.polynomial)
    return all(isinstance(term, int) for monomial in monomials for term in monomial)
