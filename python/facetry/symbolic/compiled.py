"""Formulas as circuits of the core, which evaluates them at many points and searches boxes."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from facetry import _core
from facetry.space import Codes
from facetry.symbolic.algebra import number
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
