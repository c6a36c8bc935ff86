"""Bound variables that go without a split into cases: those that are defined, and Booleans used little."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from facetry.symbolic.algebra import all_of, any_of, conjuncts, flag, replace, truth
from facetry.symbolic.measures import degree_of, leaves
from facetry.symbolic.nodes import FALSE, TRUE, Atom, Formula, Linear, Node, Not, Variable, Xor, atom_of

#: How many more leaves trying both values of a Boolean may make.
_GROWTH = 8
#: Putting products into products multiplies their degrees.
_MAX_DEGREE = 32


class Case(NamedTuple):
    """Wherever `formula` holds so does `solved`, the quantifier's body with values put for its variables."""

    formula: Formula
    solved: Formula


def solutions(atom: Atom, variables: frozenset[Variable], degree: int) -> Iterator[tuple[Variable, Linear]]:
    """Variables with values that make the atom's form zero, for a formula of this degree."""
    if degree > 1 and degree * (degree_of(atom) - 1) > _MAX_DEGREE:
        return
    for term, c in reversed(atom.form.terms):
        if isinstance(term, Variable) and term in variables and abs(c) == 1 and not term.boolean:
            value = Linear.of(term) - atom.form * c
            if not any(term in part.free for part in value.parts):
                yield term, value


def without_defined(variables: list[Variable], body: Formula) -> Case | None:
    """The body without some of the variables, if there are any that one case will do for."""
    bound, degree = frozenset(variables), degree_of(body)
    values: dict[Node, Any] = {}
    defined: set[Variable] = set()
    used: set[Variable] = set()
    for part in conjuncts(body):
        for variable, value in _definitions(part, bound, degree):
            others = part.free - {variable}
            if variable not in used and defined.isdisjoint(part.free):
                values[flag(variable) if variable.boolean else variable] = value
                defined.add(variable)
                used |= others
    if not values:
        return _without_flags(variables, body)
    solved = replace(body, values)
    return Case(solved, solved)


def _definitions(
    part: Formula, bound: frozenset[Variable], degree: int
) -> Iterator[tuple[Variable, Linear | Formula]]:
    denied = isinstance(part, Not)
    node = ~part if denied else part
    if isinstance(node, Atom):
        if node.flag in bound:
            yield node.flag, truth(not denied)
        elif node.equation and not denied:
            yield from solutions(node, bound, degree)
    elif isinstance(node, Xor):
        for side, other in node.parts, node.parts[::-1]:
            if (atom := atom_of(side)) and atom.flag in bound and atom.flag not in other.free:
                yield atom.flag, other if denied else ~other


def _without_flags(variables: list[Variable], body: Formula) -> Case | None:
    """If either value of a Boolean will do, then "true where true will do" does."""
    uses: dict[Variable, list[Formula]] = {variable: [] for variable in variables if variable.boolean}
    for part in conjuncts(body):
        for variable in uses.keys() & part.free:
            uses[variable].append(part)
    left, shadows, values = dict.fromkeys(conjuncts(body)), [], {}
    for variable, parts in sorted(uses.items(), key=lambda pair: len(pair[1])):
        if all(part in left for part in parts):
            own = all_of(parts)
            on, off = (replace(own, {flag(variable): value}) for value in (TRUE, FALSE))
            if leaves(on) + leaves(off) <= leaves(own) + _GROWTH:
                shadows.append(any_of([on, off]))
                values[flag(variable)] = on
                for part in parts:
                    del left[part]
    return Case(all_of([*left, *shadows]), replace(body, values)) if values else None
