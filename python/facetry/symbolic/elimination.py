"""Removes quantifiers from the inside out, and has the solver check each removal."""

from typing import Any, NamedTuple

from facetry.oracles.budget import Stop
from facetry.symbolic.algebra import all_of, any_of, conjuncts, disjuncts, independent, rebuilt
from facetry.symbolic.cases import Cases
from facetry.symbolic.definitions import Case, without_defined
from facetry.symbolic.nodes import FALSE, TRUE, And, Exists, Formula, Node, Not, Recursion, Variable, unwind
from facetry.symbolic.solver import THOROUGH, GaveUp, Solver

#: A quantifier whose removal takes more cases than this has no short answer that these cases would show.
MAX_CASES = 2000
_CASES_OF_A_GUESS = 4


class Step(NamedTuple):
    """A claim that the solver confirmed, as quantifier-free formulas that cannot all hold."""

    claim: str
    formulas: tuple[Formula, ...]


class Eliminator:
    """Keeps the steps of its proofs."""

    def __init__(self, solver: Solver) -> None:
        self._solver = solver
        self._done: dict[tuple[Node, Formula], object] = {}
        self.steps: list[Step] = []
        #: What cut the work short, after which results are only approximate.
        self.stop: Stop | None = None

    def eliminate(self, formula: Formula, context: Formula) -> Formula:
        """A quantifier-free formula that is the same wherever the quantifier-free context holds."""
        result: Formula = unwind(self._eliminated(formula, context))
        return result

    def _eliminated(self, node: Node, context: Formula) -> Recursion[Any]:
        context = all_of([known for known in conjuncts(context) if known.free <= node.free])
        if (node, context) not in self._done:
            self._done[node, context] = yield self._rewritten(node, context)
        return self._done[node, context]

    def _rewritten(self, node: Node, context: Formula) -> Recursion[object]:
        if isinstance(node, Exists):
            variables, body = _gathered(node)
            if body.quantified:
                body = yield self._eliminated(body, context)
            return (yield self._shadow(variables, body, context))
        if isinstance(node, And):
            context = all_of([context, *[part for part in node.parts if not part.quantified]])
        new = {}
        for part in node.parts:
            if part.quantified and part not in new:
                new[part] = yield self._eliminated(part, context)
        return rebuilt(node, new)

    def _shadow(self, variables: list[Variable], body: Formula, context: Formula) -> Recursion[Formula]:
        """Where some values of the variables make the quantifier-free body true."""
        variables = [variable for variable in variables if variable in body.free]
        if not variables:
            return body
        bound, shadows = frozenset(variables), []
        if len(parts := disjuncts(body)) > 1:
            for part in parts:
                shadows.append((yield self._shadow(variables, part, context)))
            return any_of(shadows)
        if len(groups := independent(conjuncts(body), bound)) > 1:
            context = all_of([context, *[part for part in conjuncts(body) if part.free.isdisjoint(bound)]])
            for group in groups:
                shadows.append((yield self._shadow(variables, all_of(group), context)))
            return all_of(shadows)
        cases = Cases(variables, body, self._solver)
        try:
            if self.stop is not None:
                return FALSE
            if (only := without_defined(variables, body)) is None:
                return self._cover(variables, body, context, cases)
            gone = [variable for variable in variables if variable not in only.formula.free]
            self._confirm(gone, [only], TRUE, (body, ~only.formula))
        except Stop as stop:
            self.stop = stop
            return any_of([case.formula for case in cases.found[:_CASES_OF_A_GUESS]])
        shadow: Formula = yield self._shadow(variables, only.formula, context)
        return shadow

    def _cover(self, variables: list[Variable], body: Formula, context: Formula, cases: Cases) -> Formula:
        """Adds cases until they make up the shadow."""
        uncovered = [context, body]
        while (point := self._solver.find(*uncovered, rounds=THOROUGH)) is not None:
            if len(cases.found) == MAX_CASES:
                raise GaveUp(f"removing {_names(variables)} takes more than {MAX_CASES:,} cases")
            uncovered.append(~cases.add(point))
        self._confirm(variables, cases.found, context, tuple(uncovered))
        return any_of([case.formula for case in cases.found])

    def _confirm(
        self, variables: list[Variable], cases: list[Case], context: Formula, uncovered: tuple[Formula, ...]
    ) -> None:
        names = _names(variables)
        steps = [Step(f"No solution for {names} lies outside the cases found: {len(cases)}", uncovered)]
        for index, (formula, solved) in enumerate(cases, 1):
            claim = f"In case {index}, the values found for {names} are a solution"
            steps += [] if formula is solved else [Step(claim, (context, formula, ~solved))]
        for step in steps:
            if self._solver.possible(*step.formulas, rounds=THOROUGH):
                raise GaveUp(f"Z3 did not accept the values found for {names}")
            self.steps.append(step)


def _names(variables: list[Variable]) -> str:
    names = list(dict.fromkeys(variable.name for variable in variables))
    return ", ".join(names[:8]) + ", ..." * (len(names) > 8)


def _gathered(block: Exists) -> tuple[list[Variable], Formula]:
    """The block's variables and body, after taking in the existential quantifiers under its ands and ors."""
    variables = list(block.variables)
    done: dict[tuple[Formula, bool], Formula] = {}

    def opened(formula: Formula, asserted: bool) -> Recursion[Formula]:
        if not formula.quantified:
            return formula
        if (formula, asserted) not in done:
            result = formula
            if isinstance(formula, Not):
                result = ~(yield opened(formula.operand, not asserted))
            elif isinstance(formula, And):
                parts = []
                for part in formula.parts:
                    parts.append((yield opened(part, asserted)))
                result = all_of(parts)
            elif isinstance(formula, Exists) and asserted:
                variables.extend(formula.variables)
                result = yield opened(formula.body, True)
            done[formula, asserted] = result
        return done[formula, asserted]

    return variables, unwind(opened(block.body, True))
