"""Rules have no `ite` over numbers, so comparisons that hold one are split by its condition."""

from collections.abc import Iterable
from typing import Any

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
    evaluate,
    unwind,
)
from facetry.symbolic.solver import Point, Solver

#: A sum of n choices can split into 2**n comparisons.
_MAX_SPLITS = 2000
#: A sum of this many Booleans is plainer as a sum.
_COUNTED = 3


def choices_in(atom: Atom, counted: int = _COUNTED) -> list[Choice]:
    """The choices among the atom's terms and under them, outermost last; none if it counts Booleans."""
    terms = descendants(atom.parts, lambda node: isinstance(node, Term))
    found = [term for term in terms if isinstance(term, Choice)]
    return [] if len(found) >= counted and all(term.flag for term in found) else found


def unfolded(formula: Formula, solver: Solver, *, keep_flags: bool = False) -> Formula:
    """The same formula without choices; or with some left, if it would grow too long.

    With `keep_flags`, a Boolean stays a 1 or 0 in any comparison that also has a number.
    """
    done: dict[Node, Formula] = {}
    splits = 0

    def splitting(atom: Atom) -> list[Choice]:
        mixed = keep_flags and not all(variable.boolean for variable in atom.free)
        return choices_in(atom, 1 if mixed else _COUNTED)

    def visit(node: Formula) -> Recursion[Formula]:
        nonlocal splits
        if node in done:
            return done[node]
        solver.budget.check()
        if not isinstance(node, Atom):
            for part in node.parts:
                yield visit(part)  # type: ignore[arg-type]
            done[node] = rebuilt(node, done)
        elif (found := splitting(node)) and (splits := splits + 1) <= _MAX_SPLITS:
            condition, outcomes = found[-1].condition, []
            for outcome in condition, replace(node, {condition: TRUE}), replace(node, {condition: FALSE}):
                outcomes.append((yield visit(outcome)))
            done[node] = branch(*outcomes)
        else:
            done[node] = node
        return done[node]

    result = unwind(visit(formula))
    return result if splits <= _MAX_SPLITS else formula


def made_at(roots: Iterable[Node], point: Point) -> dict[Any, Any]:
    """What the terms and atoms under the roots become when each choice is made as at the point."""
    new: dict[Any, Any] = {}
    nodes = descendants(roots)
    evaluate(nodes, point)
    for node in nodes:
        if isinstance(node, Choice):
            new[node] = substituted(node.then if point[node.condition] else node.otherwise, new)
        elif isinstance(node, Term | Atom) and any(part in new for part in node.parts):
            new[node] = rebuilt(node, new)
    return new


def atoms_at(formula: Formula, point: Point) -> list[Atom]:
    """The atoms that those with choices come to at the point."""
    return atoms_of(*[made for made in made_at([formula], point).values() if isinstance(made, Formula)])
