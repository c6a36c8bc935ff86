"""Simplifies a task: removes its quantifiers, shortens what is left, and proves the rule as it is printed."""

from contextlib import suppress

from facetry.errors import InputError
from facetry.learners.result import Queries
from facetry.oracles.budget import Budget, Stop
from facetry.rules import Rule
from facetry.sources.smt.proof import Proof, Simplification
from facetry.sources.smt.reader import Reader
from facetry.sources.smt.script import select_query
from facetry.sources.smt.syntax import Text
from facetry.sources.smt.task import Task
from facetry.symbolic.algebra import all_of, conjuncts, replace
from facetry.symbolic.elimination import Eliminator, Step
from facetry.symbolic.nodes import TRUE, Formula, Linear
from facetry.symbolic.shapes import shape_of, writable
from facetry.symbolic.shortening import shorter
from facetry.symbolic.solver import THOROUGH, GaveUp, Solver

#: The share of a time limit that the search leaves for the proof.
_PROOF_SHARE = 0.25


def run(task: Task, budget: Budget, degree: int, seed: int) -> Simplification:
    """Ctrl-C propagates, with what a stop at that moment would have returned as its `result`."""
    attempt = _Run(task, budget, degree, seed)
    try:
        return attempt.prove()
    except Stop as stop:
        return attempt.stopped(str(stop))
    except KeyboardInterrupt as interrupt:
        interrupt.result = attempt.stopped("it was interrupted")  # type: ignore[attr-defined]
        raise


class _Run:
    def __init__(self, task: Task, budget: Budget, degree: int, seed: int) -> None:
        self._task, self._budget, self._degree, self._seed = task, budget, degree, seed
        self._solver = Solver(budget)
        self._eliminator = Eliminator(self._solver)
        self._assumption: Rule | None = None
        self._best = task.formula

    def prove(self) -> Simplification:
        context = all_of([self._task.bounds, self._assumed()])
        self._best = target = self._eliminator.eliminate(self._task.formula, context)
        if self._eliminator.stop is not None:
            raise self._eliminator.stop
        removals, cut_short = len(self._eliminator.steps), True
        with suppress(Stop), self._budget.holding_back(_PROOF_SHARE, queries=1):
            for self._best in shorter(target, context, self._solver, self._task.formula):  # noqa: B020
                pass
            cut_short = False
        self._budget.check()
        rule = self._rule(self._writable(self._best)).assuming(self._assumption)
        self._budget.take_query()
        printed = self._read_back(rule)
        self._confirm("Wherever the formula holds, so does the rule", context, target, ~printed)
        self._confirm("Wherever the rule holds, so does the formula", printed, ~all_of([context, target]))
        evidence = f"Z3 proved the rule equivalent to the formula {self._domain()}"
        if removals:
            evidence += f", in {len(self._eliminator.steps)} quantifier-free steps"
        evidence += ". A budget cut the search for a shorter rule short." if cut_short else "."
        return Simplification(rule, "proved", evidence, self._queries(), proof=self._proof(rule))

    def stopped(self, reason: str) -> Simplification:
        guess = self._best if writable(self._best) else all_of(filter(writable, conjuncts(self._best)))
        rule = self._rule(guess if writable(guess) else TRUE).assuming(self._assumption)
        evidence = f"Stopped because {reason}. The rule is the best so far, and is not known to be right."
        return Simplification(rule, "stopped", evidence, self._queries(), proof=self._proof(rule))

    def _assumed(self) -> Formula:
        """The assumption without quantifiers, which the rule keeps."""
        given, bounds = self._task.assumption, self._task.bounds
        if given is TRUE:
            return TRUE
        assumed = shown = self._eliminator.eliminate(given, bounds)
        if self._eliminator.stop is not None:
            raise self._eliminator.stop
        if not self._solver.possible(bounds, assumed, rounds=THOROUGH):
            raise InputError("no values satisfy the assumption, so any rule would do")
        if not writable(given):
            *_, shown = shorter(assumed, bounds, self._solver, given)
        self._assumption = self._rule(self._writable(shown))
        return assumed

    def _writable(self, formula: Formula) -> Formula:
        if not writable(formula):
            raise GaveUp("no equivalent formula that was found is short and plain enough to be a rule")
        return formula

    def _rule(self, formula: Formula) -> Rule:
        return Rule.from_shape(self._task.space, shape_of(formula, self._task.variables))

    def _read_back(self, rule: Rule) -> Formula:
        """The rule and its domain, from the text that is printed."""
        reader = Reader(select_query(Text(rule.to_smtlib(script=True), "the rule"), None))
        ours = map(Linear.of, self._task.variables)
        return replace(reader.formula, dict(zip(reader.variables.values(), ours, strict=True)))

    def _confirm(self, claim: str, *impossible: Formula) -> None:
        if self._solver.possible(*impossible, rounds=THOROUGH):
            raise GaveUp("Z3 refuted the rule in its last check")
        self._eliminator.steps.append(Step(claim, impossible))

    def _domain(self) -> str:
        where = "for all values of its variables" if self._task.bounds is TRUE else "within the given bounds"
        return where if self._assumption is None else f"{where}, assuming {self._assumption}"

    def _queries(self) -> Queries:
        return Queries(self._budget.calls, self._budget.queries)

    def _proof(self, rule: Rule) -> Proof:
        return Proof(self._task, rule, self._eliminator.steps)
