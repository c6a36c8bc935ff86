"""How long a formula is to read."""

from typing import NamedTuple

from facetry.symbolic.nodes import Atom, Formula, Node, Quotient, Variable, descendants


class Size(NamedTuple):
    """Smaller is shorter."""

    atoms: int
    #: Atoms as often as they occur when the formula is written out.
    leaves: int
    cost: float


def cost(atom: Atom) -> float:
    """About 1 for a variable compared with a small constant, and more for what is harder to read."""
    total = 0.8 + 0.002 * min(atom.form.constant.bit_length(), 64)
    for node in descendants([atom]):
        form = node.form if isinstance(node, Atom) else node.dividend if isinstance(node, Quotient) else None
        if form is not None:
            total += sum([0.1 + 0.02 * min(abs(c).bit_length(), 64) for _, c in form.terms])
        total += 0 if isinstance(node, Atom | Variable) else 0.5
    return total


def size(formula: Formula) -> Size:
    """The formula's size."""
    leaves: dict[Node, int] = {}
    costs = []
    for node in descendants([formula], lambda node: isinstance(node, Formula)):
        if isinstance(node, Atom):
            costs.append(cost(node))
        leaves[node] = 1 if isinstance(node, Atom) else sum([leaves[part] for part in node.parts])
    return Size(len(costs), leaves[formula], round(sum(costs), 6))
