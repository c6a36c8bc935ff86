"""Simplifies a task: removes its quantifiers, shortens what is left, and proves the rule as it is printed."""

import z3

from facetry.errors import InputError
from facetry.learners.result import Queries, unfinished
from facetry.oracles.budget import Budget, Stop
from facetry.rules import Rule
from facetry.sources.smt.borrowed import eliminations
from facetry.sources.smt.proof import Proof, Simplification
from facetry.sources.smt.reader import read_over
from facetry.sources.smt.task import Task
from facetry.space import Space
from facetry.symbolic.algebra import all_of, conjuncts
from facetry.symbolic.elimination import Eliminator, Step
from facetry.symbolic.nodes import TRUE, Formula, atoms_of
from facetry.symbolic.shapes import shape_of, writable
from facetry.symbolic.shortening import Shortener
from facetry.symbolic.solver import THOROUGH, GaveUp, Solver
from facetry.symbolic.translation import Translation

#: The share of a time limit that the search leaves for the proof.
_PROOF_SHARE = 0.25
#: The longer the best rule, the likelier that Z3's elimination beats it, and the more effort that gets.
_EFFORT_OF_Z3 = 1_000
#: Z3's bindings lose an exception that is raised in a finaliser, and can crash on one between two calls.
_FRAGILE = z3.Context.__module__, Solver.__module__, Translation.__module__, eliminations.__module__


def run(task: Task, budget: Budget, degree: int, seed: int) -> Simplification:
    """Ctrl-C propagates, with what a stop at that moment would have returned as its `result`."""
    with budget.postponing_ctrl_c(*_FRAGILE):
        attempt = _Run(task, budget, degree, seed)
        try:
            return attempt.prove()
        except Stop as stop:
            return attempt.stopped(str(stop))
        except KeyboardInterrupt as interrupt:
            interrupt.result = attempt.stopped("it was interrupted")  # type: ignore[attr-defined]
            raise
        finally:
            attempt.close()


def unread(stop: Stop) -> Simplification:
    """The result of a run that ended before even its variables were known."""
    evidence = f"Stopped because {stop} while the formula was being read. The rule says nothing about it."
    return Simplification(
        Rule.from_shape(Space({}), ([], True)), "stopped", evidence, Queries(0, 0), proof=None
    )


class _Run:
    def __init__(self, task: Task, budget: Budget, degree: int, seed: int) -> None:
        self._task, self._budget, self._degree, self._seed = task, budget, degree, seed
        self._solver = Solver(budget)
        self._eliminator = Eliminator(self._solver)
        self._assumption: Rule | None = None
        self._found = [task.formula]

    def close(self) -> None:
        self._solver.close()

    def prove(self) -> Simplification:
        context = all_of([self._task.bounds, self._assumed()])
        target = self._eliminator.eliminate(self._task.formula, context)
        self._found = [target]
        if self._eliminator.stop is not None:
            raise self._eliminator.stop
        shortener = Shortener(self._solver, context, self._degree, self._seed)
        self._found = shortener.found
        with self._budget.holding_back(_PROOF_SHARE, queries=1):
            best = shortener.shorten(target, self._task.formula)
            if self._task.formula.quantified and (atoms := len(atoms_of(best))) > 1:
                effort = min(atoms * atoms, 400) * _EFFORT_OF_Z3
                best = shortener.consider(eliminations(self._task.formula, self._solver, effort))
        self._budget.check()
        rule = self._rule(self._writable(best)).assuming(self._assumption)
        self._budget.take_query()
        self._confirm_equal(context, target, read_over(rule.to_smtlib(script=True), self._task.variables))
        checker = "Z3 and an exhaustive search" if self._solver.searched else "Z3"
        evidence = f"{checker} proved the rule equivalent to the formula {self._domain()}"
        if self._task.formula.quantified:
            evidence += f", in {len(self._eliminator.steps)} quantifier-free steps"
        evidence += ". A budget cut the search for a shorter rule short." if shortener.cut_short else "."
        return Simplification(rule, "proved", evidence, self._queries(), proof=self._proof(rule))

    def _confirm_equal(self, context: Formula, target: Formula, printed: Formula) -> None:
        """A long formula that was shown equal to a short one is not gone through again."""
        for middle in reversed(self._found):
            halves = (context, target, ~middle), (context, ~target, middle)
            if all(self._solver.has_refuted(*half) for half in halves):
                self._confirm("Wherever the formula holds, so does its shorter form", *halves[0])
                self._confirm("Wherever that holds, so does the formula", *halves[1])
                target = middle
                break
        self._confirm("Wherever the formula holds, so does the rule", context, target, ~printed)
        self._confirm("Wherever the rule holds, so does the formula", printed, ~all_of([context, target]))

    def stopped(self, reason: str) -> Simplification:
        best = self._found[-1]
        guess = best if writable(best) else all_of(filter(writable, conjuncts(best)))
        rule = self._rule(guess if writable(guess) else TRUE).assuming(self._assumption)
        return Simplification(rule, "stopped", unfinished(reason), self._queries(), proof=self._proof(rule))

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
            shown = Shortener(self._solver, bounds, self._degree, self._seed).shorten(assumed, given)
        self._assumption = self._rule(self._writable(shown))
        return assumed

    def _writable(self, formula: Formula) -> Formula:
        if not writable(formula):
            raise GaveUp("no equivalent formula that was found is short and plain enough to be a rule")
        return formula

    def _rule(self, formula: Formula) -> Rule:
        return Rule.from_shape(self._task.space, shape_of(formula, self._task.variables))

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
