"""The result of `simplify`, and SMT-LIB files with which another solver can check it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import z3

from facetry.errors import InputError
from facetry.exact import text
from facetry.learners.result import Result
from facetry.rules import Rule
from facetry.rules.exports.smtlib import symbols
from facetry.sources.smt.task import Task
from facetry.space import Boolean, Space
from facetry.symbolic.elimination import Step
from facetry.symbolic.nodes import age
from facetry.symbolic.translation import Translation


class Proof:
    """Writes the two files when they are first asked for."""

    def __init__(self, task: Task, rule: Rule, steps: list[Step]) -> None:
        self._scripts = [query.script() for query in task.queries]
        self._eliminated, self._rule, self._steps = task.eliminated, rule, steps

    @cached_property
    def obligation(self) -> str:
        """Z3 reads and rewrites the input here, so that the check does not rest on Facetry's own reader."""
        context = z3.Context()
        parser = z3.ParserContext(context)
        try:
            formula, *conditions = [z3.And(*parser.from_string(script), context) for script in self._scripts]
        except z3.Z3Exception as error:
            raise InputError(f"Z3 cannot read the input to write the obligation: {error.value!r}") from None
        ranges = _limits(self._eliminated, context)
        hidden = _constants(self._eliminated, context)
        if hidden:
            formula = z3.Exists(hidden, z3.And(*ranges, *conditions, formula))
            conditions = [z3.Exists(hidden, z3.And(*ranges, *conditions))] if conditions else []
        solver = z3.Solver(ctx=context)
        solver.add(*_limits(self._rule.space, context), *conditions, z3.Xor(formula, self._printed(context)))
        header = "; Asks for a point of the domain at which the formula and the rule differ. Expected: unsat."
        return f"{header}\n(set-logic ALL)\n{solver.sexpr()}(check-sat)\n"

    @cached_property
    def steps(self) -> str:
        """Quantifiers are removed innermost first, and later steps hold the cases in their place."""
        translation = Translation()
        lines = ["; Each check is one step of the proof. Expected: unsat, every time.", "(set-logic ALL)"]
        variables = frozenset().union(*[formula.free for step in self._steps for formula in step.formulas])
        lines += [translation.expression(variable).decl().sexpr() for variable in sorted(variables, key=age)]
        for claim, formulas in self._steps:
            assertions = [f"(assert {translation.expression(formula).sexpr()})" for formula in formulas]
            lines += ["", f"; {' '.join(claim.split())}.", "(push 1)", *assertions, "(check-sat)", "(pop 1)"]
        return "\n".join([*lines, ""])

    def _printed(self, context: Any) -> Any:
        """The rule over the input's names, which it may have had to spell otherwise."""
        *_, rule = z3.parse_smt2_string(self._rule.to_smtlib(script=True), ctx=context)
        spelled = Space(
            {
                symbol.strip("|"): v
                for symbol, v in zip(symbols(self._rule.space), self._rule.space.variables, strict=True)
            }
        )
        return z3.substitute(
            rule, *zip(_constants(spelled, context), _constants(self._rule.space, context), strict=True)
        )

    def __getstate__(self) -> dict[str, Any]:
        """Formulas can nest too deep for pickle, so their text travels instead."""
        return self.__dict__ | {"steps": self.steps, "_steps": []}


def _constants(space: Space, context: Any) -> list[Any]:
    return [(z3.Bool if isinstance(v, Boolean) else z3.Int)(v.name, context) for v in space.variables]


def _limits(space: Space, context: Any) -> list[Any]:
    limits = []
    for constant, (low, high) in zip(_constants(space, context), space.bounds, strict=True):
        if z3.is_int(constant):
            limits += [] if low is None else [constant >= z3.IntVal(text(low), context)]
            limits += [] if high is None else [constant <= z3.IntVal(text(high), context)]
    return limits


@dataclass(frozen=True, repr=False)
class Simplification(Result):
    """A `Result` that also offers its proof."""

    proof: Proof | None = field(kw_only=True, compare=False)

    def obligation(self) -> str:
        """An SMT-LIB script that is unsatisfiable exactly if the rule equals the formula on its domain."""
        return self._written().obligation

    def steps(self) -> str:
        """An SMT-LIB script of the quantifier-free checks that Z3 made, for when one query is too hard."""
        return self._written().steps

    def _written(self) -> Proof:
        if self.proof is None:
            raise InputError("there is no proof to write, as the formula was not read to its end")
        return self.proof
