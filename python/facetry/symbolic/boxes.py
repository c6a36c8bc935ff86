"""Boxes that hold a formula's points."""

import math
from collections.abc import Callable, Iterable, Sequence

from facetry import _core
from facetry.rules.terms import Span
from facetry.symbolic.algebra import conjuncts, disjuncts, rebuilt, substituted
from facetry.symbolic.nodes import (
    Atom,
    Choice,
    Formula,
    Linear,
    Node,
    Product,
    Quotient,
    Term,
    Variable,
    atom_of,
    descendants,
)

#: Each end of each variable takes a linear program for each disjunct.
_MAX_VARIABLES, _MAX_ROWS, _MAX_DISJUNCTS = 12, 64, 64


def box(variables: Sequence[Variable], *formulas: Formula) -> list[Span]:
    """The bounds that the formulas assert outright."""
    lows: dict[Node, list[int]] = {variable: [0] * variable.boolean for variable in variables}
    highs: dict[Node, list[int]] = {variable: [1] * variable.boolean for variable in variables}
    for literal in [part for formula in formulas for part in conjuncts(formula)]:
        atom = atom_of(literal)
        if atom is not None and len(atom.parts) == 1 and (variable := atom.parts[0]) in lows:
            value = -atom.form.constant
            lows[variable] += [value] * (literal is atom)
            highs[variable] += (
                [value] * atom.equation if literal is atom else [value - 1] * (not atom.equation)
            )
    return [(max(lows[v], default=None), min(highs[v], default=None)) for v in variables]


def finite_box(
    variables: Sequence[Variable], formula: Formula, check: Callable[[], None]
) -> list[tuple[int, int]] | None:
    """A box that holds a point of the formula if it has any: its bounds, or else one period."""
    sides = box(variables, formula)
    if len(variables) <= _MAX_VARIABLES and any(None in side for side in sides):
        periods: dict[Node, int] = {}
        for node in descendants([formula]):
            inner = math.lcm(*[periods[part] for part in node.parts])
            periods[node] = inner * node.divisor if isinstance(node, Quotient) else inner
        period = periods[formula]
        sides = [
            (0, period - 1) if None in side and _repeats(formula, variable, period) else side
            for variable, side in zip(variables, sides, strict=True)
        ]
        sides = _relaxed(variables, formula, sides, check)
    finite = [(low, high) for low, high in sides if low is not None and high is not None]
    return finite if len(finite) == len(sides) else None


def _relaxed(
    variables: Sequence[Variable], formula: Formula, sides: list[Span], check: Callable[[], None]
) -> list[Span]:
    """Narrows the sides to what the formula's comparisons and disjunctions allow of the rationals."""
    asserted, left = _rows(formula)[:_MAX_ROWS], _MAX_DISJUNCTS
    for options in [[formula], *[disjuncts(part) for part in conjuncts(formula) if atom_of(part) is None]]:
        left -= len(options)
        if left < 0 or not any(None in side for side in sides):
            break
        known = asserted + rows_of(variables, sides)
        boxes = [_extent(variables, known + _rows(option)[:_MAX_ROWS], check) for option in options]
        if not any(boxes):
            return [(0, 0)] * len(variables)
        sides = hull(filter(None, boxes))
    return sides


def hull(boxes: Iterable[Sequence[Span]]) -> list[Span]:
    """The least box that holds these."""
    return [
        (_outermost(min, [low for low, _ in sides]), _outermost(max, [high for _, high in sides]))
        for sides in zip(*boxes, strict=True)
    ]


def rows_of(variables: Sequence[Variable], sides: Iterable[Span]) -> list[Linear]:
    """Forms that are all nonnegative just in the box."""
    rows: list[Linear] = []
    for form, (low, high) in zip(map(Linear.of, variables), sides, strict=True):
        rows += [*([] if low is None else [form - low]), *([] if high is None else [-form + high])]
    return rows


def _outermost(pick: Callable[[list[int]], int], ends: list[int | None]) -> int | None:
    finite = [end for end in ends if end is not None]
    return pick(finite) if len(finite) == len(ends) else None


def _rows(formula: Formula) -> list[Linear]:
    """Forms that the formula keeps from being negative."""
    rows = []
    for literal in conjuncts(formula):
        if isinstance(literal, Atom):
            rows += [literal.form, -literal.form] if literal.equation else [literal.form]
        elif (atom := atom_of(literal)) and not atom.equation:
            rows.append(-atom.form - 1)
    return rows


def _extent(
    variables: Sequence[Variable], rows: list[Linear], check: Callable[[], None]
) -> list[Span] | None:
    """The box around the rational points of the rows, or None if there are none. Each term is an unknown."""
    rows = list(dict.fromkeys(rows))
    nodes = descendants([*variables, *[part for row in rows for part in row.parts]])
    terms = [node for node in nodes if isinstance(node, Term)]
    for term in terms:
        if isinstance(term, Quotient):
            rest = term.dividend - Linear.of(term) * term.divisor
            rows += [rest, -rest + (term.divisor - 1)]
    normals, limits = (
        [[row.coefficient(term) for term in terms] for row in rows],
        [-row.constant for row in rows],
    )
    sides: list[Span] = []
    for place in map(terms.index, variables):
        ends = []
        for sign in 1, -1:
            goal = [sign * (index == place) for index in range(len(terms))]
            point, weights = _core.minimize_linear(goal, normals, limits, check)
            if point is None:
                return None
            ends.append(None if weights is None else -sign * (-sign * point[0][place] // point[1]))
        sides.append((ends[0], ends[1]))
    return sides


def _repeats(formula: Formula, variable: Variable, period: int) -> bool:
    """Whether adding the period to the variable leaves the value of each atom's form as it was."""
    moved: dict[Term, Linear] = {variable: Linear.of(variable) + period}
    for node in descendants([formula], lambda node: variable in node.free and node is not variable):
        if isinstance(node, Product):
            moved[node] = rebuilt(node, moved)
        elif isinstance(node, Quotient):
            change = substituted(node.dividend, moved) - node.dividend
            if math.gcd(change.content, change.constant) % node.divisor:
                return False
            moved[node] = Linear.of(node) + change.divided(node.divisor)
        elif isinstance(node, Atom | Choice):
            forms = [node.form] if isinstance(node, Atom) else [node.then, node.otherwise]
            if any(substituted(form, moved) != form for form in forms):
                return False
    return True
