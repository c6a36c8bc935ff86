"""The linear constraints on bound variables that make a formula true at one point."""

from dataclasses import dataclass, field

from facetry.symbolic.algebra import substituted
from facetry.symbolic.nodes import (
    And,
    Atom,
    Choice,
    Formula,
    Linear,
    Node,
    Quotient,
    Term,
    Variable,
    descendants,
)
from facetry.symbolic.solver import Point


@dataclass
class Implicant:
    """Constraints that imply a formula. Bound variables occur in the forms only as terms of their own."""

    #: The bound variables, and one more for each quotient of them.
    variables: list[Variable]
    inequalities: list[Linear] = field(default_factory=list)
    equations: list[Linear] = field(default_factory=list)
    #: The parts of the formula that have no bound variable.
    others: list[Formula] = field(default_factory=list)


def implicant(formula: Formula, variables: list[Variable], point: Point) -> Implicant:
    """`point` holds the value of every node of the formula, and gains those of the new variables."""
    bound = frozenset(variables)
    found = Implicant(list(variables))
    deciding = _deciding(formula, bound, point, found.others)
    linear: dict[Term, Linear] = {}
    for node in descendants([formula], deciding.__contains__):
        if isinstance(node, Choice):
            linear[node] = substituted(node.then if point[node.condition] else node.otherwise, linear)
        elif isinstance(node, Quotient):
            variable = Variable("quotient")
            point[variable], linear[node] = point[node], Linear.of(variable)
            remainder = substituted(node.dividend, linear) - linear[node] * node.divisor
            found.variables.append(variable)
            found.inequalities += [remainder, -remainder + (node.divisor - 1)]
        elif isinstance(node, Atom):
            form, value = substituted(node.form, linear), node.form.value(point)
            if node.equation and value == 0:
                found.equations.append(form)
            else:
                found.inequalities.append(-form - 1 if value < 0 else form - int(node.equation))
    return found


def _deciding(formula: Formula, bound: frozenset[Variable], point: Point, others: list[Formula]) -> set[Node]:
    """The nodes with bound variables on which the formula's value at the point rests."""
    seen: set[Node] = set()
    pending: list[Node] = [formula]
    while pending:
        node = pending.pop()
        if node in seen:
            continue
        if node.free.isdisjoint(bound):
            if isinstance(node, Formula):
                others.append(node if point[node] else ~node)
            continue
        seen.add(node)
        if isinstance(node, And) and not point[node]:
            reasons = [part for part in node.parts if not point[part]]
            pending.append(min(reasons, key=lambda part: (part not in seen, not part.free.isdisjoint(bound))))
        elif isinstance(node, Choice):
            pending += [node.condition, *(node.then if point[node.condition] else node.otherwise).parts]
        else:
            pending += node.parts
    return seen
