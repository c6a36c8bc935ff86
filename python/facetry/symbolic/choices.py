"""Rules have no `ite` over numbers, so comparisons that hold one are split by its condition."""

from facetry.symbolic.algebra import branch, rebuilt, replace, substituted
from facetry.symbolic.nodes import (
    FALSE,
    TRUE,
    Atom,
    Choice,
    Formula,
    Node,
    Recursion,
    Term,
    atoms_of,
    descendants,
    unwind,
)
from facetry.symbolic.solver import Point, Solver

#: A sum of n choices can split into 2**n comparisons.
_MAX_SPLITS = 2000


def choices_in(atom: Atom) -> list[Choice]:
    """The choices among the atom's terms and under them, outermost last."""
    terms = descendants(atom.parts, lambda node: isinstance(node, Term))
    return [term for term in terms if isinstance(term, Choice)]


def unfolded(formula: Formula, solver: Solver) -> Formula:
    """The same formula without choices; or with some left, if it would grow too long."""
    done: dict[Node, Formula] = {}
    splits = 0

    def visit(node: Formula) -> Recursion[Formula]:
        nonlocal splits
        if node in done:
            return done[node]
        solver.budget.check()
        if not isinstance(node, Atom):
            for part in node.parts:
                yield visit(part)  # type: ignore[arg-type]
            done[node] = rebuilt(node, done)
        elif (found := choices_in(node)) and (splits := splits + 1) <= _MAX_SPLITS:
            condition, outcomes = found[-1].condition, []
            for outcome in condition, replace(node, {condition: TRUE}), replace(node, {condition: FALSE}):
                outcomes.append((yield visit(outcome)))
            done[node] = branch(*outcomes)
        else:
            done[node] = node
        return done[node]

    result = unwind(visit(formula))
    return result if splits <= _MAX_SPLITS else formula


def atoms_at(formula: Formula, point: Point) -> list[Atom]:
    """The formula's atoms, with each choice made as at the point, which holds every node's value."""
    new: dict[Node, object] = {}
    for node in descendants([formula]):
        if isinstance(node, Choice):
            new[node] = substituted(node.then if point[node.condition] else node.otherwise, new)
        elif isinstance(node, Term | Atom) and any(part in new for part in node.parts):
            new[node] = rebuilt(node, new)
    return atoms_of(*[made for made in new.values() if isinstance(made, Formula)])
