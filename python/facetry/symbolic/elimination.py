"""Removes quantifiers from the inside out, and has the solver check each removal."""

from typing import Any, NamedTuple

from facetry.oracles.budget import Stop
from facetry.symbolic.algebra import (
    all_of,
    any_of,
    conjuncts,
    disjuncts,
    factors_of,
    number,
    rebuilt,
    replace,
)
from facetry.symbolic.implicant import implicant
from facetry.symbolic.nodes import (
    And,
    Exists,
    Formula,
    Node,
    Not,
    Product,
    Recursion,
    Variable,
    descendants,
    evaluate,
    unwind,
)
from facetry.symbolic.projection import Projection, project
from facetry.symbolic.solver import THOROUGH, GaveUp, Point, Solver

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
            return any_of([self._shadow(variables, case, context) for case in disjuncts(body)])
        if isinstance(node, And):
            context = all_of([context, *[part for part in node.parts if not part.quantified]])
        new = {}
        for part in node.parts:
            if part.quantified and part not in new:
                new[part] = yield self._eliminated(part, context)
        return rebuilt(node, new)

    def _shadow(self, variables: list[Variable], body: Formula, context: Formula) -> Formula:
        variables = [variable for variable in variables if variable in body.free]
        if not variables:
            return body
        cases: list[Projection] = []
        try:
            if self.stop is None:
                self._cover(variables, body, context, cases)
        except Stop as stop:
            self.stop = stop
        return any_of([case.cube for case in (cases if self.stop is None else cases[:_CASES_OF_A_GUESS])])

    def _cover(
        self, variables: list[Variable], body: Formula, context: Formula, cases: list[Projection]
    ) -> None:
        """Adds cases until they make up the shadow."""
        names = ", ".join(dict.fromkeys(variable.name for variable in variables))
        uncovered = [context, body]
        while (point := self._solver.find(*uncovered, rounds=THOROUGH)) is not None:
            if len(cases) == MAX_CASES:
                raise GaveUp(f"removing {names} takes more than {MAX_CASES:,} cases")
            cases.append(self._case(variables, body, point))
            uncovered.append(~cases[-1].cube)
        self.steps.append(
            Step(f"No solution for {names} lies outside the {len(cases)} cases", tuple(uncovered))
        )
        for index, (cube, witnesses) in enumerate(cases, 1):
            failure = context, cube, ~replace(body, witnesses)
            if self._solver.possible(*failure, rounds=THOROUGH):
                raise GaveUp(f"Z3 did not accept the values found for {names}")
            self.steps.append(Step(f"In case {index}, the values found for {names} are a solution", failure))

    def _case(self, variables: list[Variable], body: Formula, point: Point) -> Projection:
        """Boolean variables, and those in products, keep the point's values. The others are projected."""
        products = [node for node in descendants([body]) if isinstance(node, Product)]
        factors = {variable for node in products for factor in factors_of(node) for variable in factor.free}
        fixed = {v: number(point[v]) for v in variables if v.boolean or v in factors}
        linear = replace(body, fixed)
        system = implicant(linear, [v for v in variables if v not in fixed], evaluate([linear], point))
        cube, witnesses = project(system, point, self._solver)
        return Projection(cube, witnesses | fixed)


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
