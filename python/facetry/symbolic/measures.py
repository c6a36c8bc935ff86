"""How long a formula is to read."""

from collections.abc import Callable
from typing import Any, NamedTuple

from facetry.symbolic.algebra import remainders_in
from facetry.symbolic.nodes import Atom, Formula, Linear, Node, Product, Quotient, Variable, descendants


class Size(NamedTuple):
    """Smaller is shorter."""

    atoms: int
    #: Atoms as often as they occur when the formula is written out.
    leaves: int
    cost: float


def cost(atom: Atom) -> float:
    """About 1 for a variable compared with a small constant, and more for what is harder to read."""
    if atom.cost is None:
        inner = descendants(atom.parts, lambda node: not isinstance(node, Variable))
        forms = [atom.form, *[node.dividend for node in inner if isinstance(node, Quotient)]]
        shifted = sum([form.constant != 0 for form in forms[1:]])  # x % 2 == 1 beats (x + 1) % 2 == 0
        atom.cost = 0.8 + 0.5 * len(inner) + 0.001 * shifted + sum(map(_cost_of, forms))
    return atom.cost


def _cost_of(form: Linear) -> float:
    rest, remainders = remainders_in(form)
    coefficients = [c for _, c in [*rest.terms, *remainders]]
    constant = 0.002 * min(rest.constant.bit_length(), 64)
    return constant + sum([0.1 + 0.02 * min(abs(c).bit_length(), 64) for c in coefficients])


def degree_of(formula: Formula) -> int:
    """The most factors that one of its products has."""
    return max([len(node.parts) for node in descendants([formula]) if isinstance(node, Product)], default=1)


def totals(formula: Formula, weight: Callable[[Atom], Any]) -> dict[Node, Any]:
    """For the formula and each formula under it, the weight of its atoms when it is written out."""
    sums: dict[Node, Any] = {}
    for node in descendants([formula], lambda node: isinstance(node, Formula)):
        sums[node] = weight(node) if isinstance(node, Atom) else sum([sums[part] for part in node.parts])
    return sums


def leaves(formula: Formula) -> int:
    """How many atoms it takes to write the formula out."""
    return int(totals(formula, bool)[formula])


def size(formula: Formula) -> Size:
    """The formula's size."""
    counts = totals(formula, bool)
    costs = [cost(node) for node in counts if isinstance(node, Atom)]
    return Size(len(costs), int(counts[formula]), round(sum(costs), 6))
