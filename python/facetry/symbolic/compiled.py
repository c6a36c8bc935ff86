"""Formulas as circuits of the core, which evaluates them at many points and searches boxes."""

import math
from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from facetry import _core
from facetry.space import Codes
from facetry.symbolic.algebra import conjuncts, number, rebuilt, substituted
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
    Term,
    Variable,
    atom_of,
    descendants,
)

#: Inclusive ends, None where there is none.
Side: TypeAlias = tuple[int | None, int | None]


class Compiled:
    """Quantifier-free formulas over these variables. A row holds a value for each variable."""

    def __init__(
        self, variables: Sequence[Variable], formulas: Sequence[Formula], check: Callable[[], None]
    ) -> None:
        inner = descendants(formulas, lambda node: not isinstance(node, Variable))
        self._wires = {node: wire for wire, node in enumerate([*variables, *inner])}
        self._circuit = _core.Circuit(len(variables), [self._gate(node) for node in inner])
        self._outputs = [self._wires[formula] for formula in formulas]
        self._check = check
        self.gates = len(inner)

    def truths(self, rows: Sequence[Codes], parts: Sequence[Formula] | None = None) -> NDArray[np.bool_]:
        """Whether each formula, or each of some of their parts, holds: a column each."""
        wires = self._outputs if parts is None else [self._wires[part] for part in parts]
        return self._circuit.truths(rows, wires, self._check)

    def crossing(self, near: Codes, far: Codes) -> list[Codes]:
        """Two neighbours between two rows. Only at the first are the formulas as at `near`."""
        return [tuple(row) for row in self._circuit.crossing(near, far, self._outputs, self._check)]

    def search(self, sides: Sequence[tuple[int, int]], effort: int) -> tuple[bool, list[int] | None]:
        """Whether the search of a bounded box was finished, and a row at which the first formula holds."""
        return self._circuit.search(sides, self._outputs[0], effort, self._check)

    def _gate(self, node: Node) -> tuple[str, list[int], list[tuple[list[tuple[int, int]], int]]]:
        parts: Sequence[Node] = ()
        forms: Sequence[Linear] = ()
        match node:
            case Atom():
                kind, forms = "==" if node.equation else ">=", [node.form]
            case Quotient():
                kind, forms = "//", [node.dividend, number(node.divisor)]
            case Choice():
                kind, parts, forms = "if", [node.condition], [node.then, node.otherwise]
            case _:
                kind, parts = {Not: "not", And: "and", Product: "*"}.get(type(node), "xor"), node.parts
        wires = self._wires
        return (
            kind,
            [wires[p] for p in parts],
            [([(wires[t], c) for t, c in f.terms], f.constant) for f in forms],
        )


def box(variables: Sequence[Variable], *formulas: Formula) -> list[Side]:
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


def finite_box(variables: Sequence[Variable], formula: Formula) -> list[tuple[int, int]] | None:
    """A box that holds a point of the formula if it has any: its bounds, or else one period."""
    periods: dict[Node, int] = {}
    for node in descendants([formula]):
        inner = math.lcm(*[periods[part] for part in node.parts])
        periods[node] = inner * node.divisor if isinstance(node, Quotient) else inner
    period, sides = periods[formula], []
    for variable, (low, high) in zip(variables, box(variables, formula), strict=True):
        if low is not None and high is not None:
            sides.append((low, high))
        elif _repeats(formula, variable, period):
            sides.append((0, period - 1))
        else:
            return None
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
