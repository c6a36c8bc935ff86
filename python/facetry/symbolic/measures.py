"""How long a formula is to read."""

from typing import NamedTuple

from facetry.symbolic.algebra import remainders_in
from facetry.symbolic.nodes import Atom, Formula, Linear, Node, Quotient, Variable, descendants


class Size(NamedTuple):
    """Smaller is shorter."""

    atoms: int
    #: Atoms as often as they occur when the formula is written out.
    leaves: int
    cost: float


def cost(atom: Atom) -> float:
    """About 1 for a variable compared with a small constant, and more for what is harder to read."""
    total = 0.8 + _cost_of(atom.form)
    for node in descendants(atom.parts, lambda node: not isinstance(node, Variable)):
        total += 0.5 + (_cost_of(node.dividend) if isinstance(node, Quotient) else 0)
    return total


def _cost_of(form: Linear) -> float:
    rest, remainders = remainders_in(form)
    coefficients = [c for _, c in [*rest.terms, *remainders]]
    constant = 0.002 * min(rest.constant.bit_length(), 64)
    return constant + sum([0.1 + 0.02 * min(abs(c).bit_length(), 64) for c in coefficients])


def leaf_counts(formula: Formula) -> dict[Node, int]:
    """For the formula and each formula under it, how many atoms it takes to write out."""
    counts: dict[Node, int] = {}
    for node in descendants([formula], lambda node: isinstance(node, Formula)):
        counts[node] = 1 if isinstance(node, Atom) else sum([counts[part] for part in node.parts])
    return counts


def leaves(formula: Formula) -> int:
    """How many atoms it takes to write the formula out."""
    return leaf_counts(formula)[formula]


def size(formula: Formula) -> Size:
    """The formula's size."""
    counts = leaf_counts(formula)
    costs = [cost(node) for node in counts if isinstance(node, Atom)]
    return Size(len(costs), counts[formula], round(sum(costs), 6))
