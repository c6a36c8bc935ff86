"""The query loop: propose a rule, check it, learn from the counterexample. Failing that, approximate."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from facetry.errors import Undecided
from facetry.learners.approximation import Approximation, Approximator, count_atoms
from facetry.learners.engine import NoShortRule
from facetry.learners.examples import Claim, labelled
from facetry.learners.panel import Panel
from facetry.learners.patience import Patience
from facetry.learners.result import Queries, Result, unfinished
from facetry.learners.revision import Revision
from facetry.oracles.budget import Budget, Stop
from facetry.oracles.checks import CONFIDENCE, Acceptance, Check, Rules, Witnessed, require_two_labels
from facetry.oracles.driver import Driver
from facetry.oracles.outcome import SeveralValues
from facetry.rules import Rule


@dataclass(frozen=True)
class Loop:
    """One run. The default method has an approximator if there is an oracle's driver, and else a revision."""

    panel: Panel
    check: Check
    budget: Budget
    witnessed: Witnessed
    examples: Sequence[Claim]
    driver: Driver | None
    approximator: Approximator | None
    patience: Patience | None
    tolerance: float | None
    revision: Revision | None

    def run(self) -> Result:
        """Runs until a rule is accepted or something stops it.

        Ctrl-C propagates, with what a stop at that moment would have returned as its `result`.
        """
        result = None
        try:
            result = self._first()
            if self.revision is not None and result.status == "proved":
                rule = self.revision.shortened(result.rule, self.panel.told)
                return self._result({True: rule}, "proved", result.evidence)
            return result
        except KeyboardInterrupt as interrupt:
            best = self._stopped("it was interrupted") if result is None else result
            interrupt.result = best  # type: ignore[attr-defined]
            interrupt.add_note(f"The best so far: {best!r}")
            raise

    def _first(self) -> Result:
        try:
            if self.driver is not None:
                self.driver.start()
            try:
                return self._search()
            except SeveralValues:
                self.panel.reset()
                if self.approximator:
                    self.approximator.best = None
                return self._search()
        except Stop as stop:
            return self._stopped(str(stop))
        except Undecided as doubt:
            return self._stopped("a query could not be decided" + f" ({doubt})" * bool(str(doubt)))

    def _search(self) -> Result:
        self.panel.tell(labelled(self.examples, self.witnessed, self.driver))
        if self.tolerance and self.approximator and self.patience and self.driver:
            rough = self.approximator.run(self.tolerance)
            if self._tolerable(rough):
                require_two_labels(self.driver)
                return self._shorter(rough, self.patience)
        try:
            return self._exact()
        except NoShortRule:
            if self.approximator and self.approximator.best is None:
                self.approximator.run(None)
            raise

    def _exact(self) -> Result:
        while True:
            rules = self.panel.propose(self.budget.check)
            self.budget.take_query()
            answer = self.check(rules)
            if not isinstance(answer, Acceptance):
                self.panel.tell({answer.point: answer.reading})
            elif self.panel.complete:
                break
        if self.driver is not None:
            self.driver.finish()
        return self._result(
            rules,
            answer.status,
            answer.evidence,
            error_bound=answer.error_bound,
            confidence=answer.confidence,
        )

    def _shorter(self, rough: Approximation, patience: Patience) -> Result:
        """An exact rule that is as short as the approximation is better."""
        atoms = count_atoms(rough.rules.values())
        patience.shorten(atoms)
        try:
            exact = self._exact()
        except Stop:
            return self._approximate(rough)
        return (
            exact if count_atoms(exact.rules.values() or [exact.rule]) <= atoms else self._approximate(rough)
        )

    def _tolerable(self, rough: Approximation) -> bool:
        return rough.error_bound <= (self.tolerance or 0)

    def _approximate(self, rough: Approximation, reason: str = "") -> Result:
        if reason:
            missed = f", and no rule was shown to be within the tolerance of {self.tolerance or 0:g}"
            opening = (
                f"Stopped because {reason}{missed * (bool(self.tolerance) and not self._tolerable(rough))}."
            )
        else:
            opening = (
                f"The shortest found within the tolerance of {self.tolerance:g}, and not known to be exact."
            )
        return self._result(
            rough.rules,
            "stopped" if reason else "sampled",
            f"{opening} {'This is the best short approximation found. ' * bool(reason)}{rough.evidence()}",
            error_bound=rough.error_bound,
            confidence=CONFIDENCE,
            agreement=1 - rough.wrong / rough.tried,
        )

    def _stopped(self, reason: str) -> Result:
        if self.approximator and self.approximator.best:
            return self._approximate(self.approximator.best, reason)
        return self._result(self.panel.best(), "stopped", unfinished(reason))

    def _result(
        self, rules: Rules, status: Literal["proved", "sampled", "stopped"], evidence: str, **figures: Any
    ) -> Result:
        budget, driver, storage = self.budget, self.driver, self.panel.storage()
        rules = {value: replace(rule, seen=self.panel.seen(value)) for value, rule in rules.items()}
        several = driver.outcome.targets if driver and driver.outcome.several else []
        each = {
            value: rules.get(value) or Rule.from_shape(self.witnessed.space, ([], False)) for value in several
        }
        if storage:
            evidence += f" Queries: {budget.queries:,}. Most examples stored: {storage.examples:,}."
        return Result(
            next(iter((each or rules).values())),
            status,
            f"{evidence} {driver.remarks()}".rstrip() if driver else evidence,
            Queries(budget.calls, budget.queries, *((driver.rechecks, driver.replayed) if driver else ())),
            storage=storage,
            rules=each,
            **figures,
        )
