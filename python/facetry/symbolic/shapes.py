"""Writes a formula as the atoms and nested tuples of a `Rule`."""

import math
from collections.abc import Sequence
from typing import Any, TypeVar

from facetry.rules import Division, Shape
from facetry.rules.formulas import gate, negation
from facetry.rules.terms import MAX_DEPTH
from facetry.symbolic.algebra import factors_of, remainders_in
from facetry.symbolic.nodes import (
    And,
    Atom,
    Choice,
    Formula,
    Linear,
    Node,
    Not,
    Product,
    Quotient,
    Variable,
    descendants,
)

MAX_LEAVES = 200_000

F = TypeVar("F", bound=Formula)


def writable(formula: Formula) -> bool:
    """Whether a rule can say this as it stands."""
    return not formula.quantified and bool(writable_among([formula]))


def writable_among(formulas: Sequence[F]) -> list[F]:
    """Those of the quantifier-free formulas that a rule can say. What they share is looked at once."""
    depths: dict[Node, float] = {}
    leaves: dict[Node, int] = {}
    for node in descendants(formulas):
        depths[node] = max([depths[part] for part in node.parts], default=0) + (not isinstance(node, Not))
        leaves[node] = min(sum([leaves[part] for part in node.parts]) or 1, MAX_LEAVES + 1)
        if (isinstance(node, Choice) and node.flag is None) or (
            isinstance(node, Quotient) and any(isinstance(part, Product) for part in node.parts)
        ):
            depths[node] = math.inf
    return [each for each in formulas if depths[each] <= MAX_DEPTH and leaves[each] <= MAX_LEAVES]


def shape_of(formula: Formula, variables: Sequence[Variable]) -> Shape:
    """The shape of a writable formula, over these variables in order."""
    written: dict[Node, Any] = {variable: index for index, variable in enumerate(variables)}
    atoms: list[Any] = []
    for node in descendants([formula], lambda node: node not in written):
        if isinstance(node, Quotient):
            terms, constant = _polynomial(node.dividend, written)
            written[node] = Division("//", tuple([(c, term) for c, (term,) in terms]), constant, node.divisor)
        elif isinstance(node, Choice):
            written[node] = written[node.condition.parts[0]]
        elif isinstance(node, Atom):
            terms, constant = _polynomial(node.form, written)
            written[node] = len(atoms)
            atoms.append((terms, "==" if node.equation else ">=", -constant))
        elif isinstance(node, Not):
            written[node] = negation(written[node.operand])
        elif isinstance(node, Formula):
            parts = sorted(node.parts, key=lambda part: _place(part, written))
            written[node] = gate("and" if isinstance(node, And) else "xor", [written[part] for part in parts])
    return atoms, written[formula]


def _place(operand: Node, written: dict[Node, Any]) -> tuple[Any, ...]:
    """Comparisons go before groups, in the order of their variables and then of their constants."""
    atom = operand.operand if isinstance(operand, Not) else operand
    variables = sorted([written[variable] for variable in operand.free])
    return (
        (0, len(variables), variables, -atom.form.constant)
        if isinstance(atom, Atom)
        else (1, 0, variables, 0)
    )


def _polynomial(form: Linear, written: dict[Node, Any]) -> tuple[list[tuple[int, tuple[Any, ...]]], int]:
    """The form's monomials and constant, with `x - k * (x // k)` as `x % k`."""
    rest, remainders = remainders_in(form)
    monomials = [(c, tuple([written[factor] for factor in factors_of(term)])) for term, c in rest.terms]
    return monomials + [(c, (written[term]._replace(operator="%"),)) for term, c in remainders], rest.constant
