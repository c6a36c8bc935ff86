"""Joins sibling comparisons of one form into the fewest ranges. It needs no solver, so any length will do."""

from collections import Counter
from typing import NamedTuple

from facetry.symbolic.algebra import all_of, any_of, nonnegative, rebuilt, zero
from facetry.symbolic.measures import leaves
from facetry.symbolic.nodes import And, Atom, Formula, Linear, Node, Not, Terms, descendants


class _Ranges(NamedTuple):
    """A set of the form's values: whether it holds the lowest, and where that changes."""

    terms: Terms
    first: bool
    changes: list[int]

    def formula(self) -> Formula:
        form, pieces = Linear(self.terms), []
        if self.first:
            return ~self._replace(first=False).formula()
        holes: list[int] = []
        changes, start = self.changes[::-1], 0
        while changes:
            if not holes:
                start = changes.pop()
            end = changes.pop() if changes else None
            if end is not None and changes and changes[-1] == end + 1 and (holes or end > start + 1):
                holes.append(end)
                changes.pop()
                if changes:
                    continue
                end = None
            limits = [nonnegative(form - start), *([] if end is None else [~nonnegative(form - end)])]
            gaps = [~zero(form - hole) for hole in holes]
            pieces.append(zero(form - start) if end == start + 1 else all_of([*limits, *gaps]))
            holes = []
        return any_of(pieces)


def joined(formula: Formula) -> Formula:
    """The same formula, no longer to write out."""
    known: dict[Node, _Ranges] = {}
    new: dict[Node, Formula] = {}
    for node in descendants([formula], lambda node: isinstance(node, Formula)):
        if isinstance(node, Atom):
            edge = -node.form.constant
            known[node] = _Ranges(node.form.terms, False, [edge, edge + 1] if node.equation else [edge])
            continue
        if isinstance(node, Not) and (inner := known.get(node.operand)):
            known[node] = inner._replace(first=not inner.first)
        if not isinstance(node, And):
            new[node] = rebuilt(node, new)
            continue
        groups: dict[object, list[Formula]] = {}
        for part in node.parts:
            groups.setdefault(known[part].terms if part in known else part, []).append(part)
        parts = []
        for group in groups.values():
            parts.append(all_of([new.get(part, part) for part in group]))
            if len(group) > 1:
                common = _intersection([known[part] for part in group])
                parts[-1] = min(parts[-1], common.formula(), key=leaves)
                if len(groups) == 1:
                    known[node] = common
        new[node] = all_of(parts)
    return new.get(formula, formula)


def _intersection(sets: list[_Ranges]) -> _Ranges:
    moves: Counter[int] = Counter()
    for _, first, changes in sets:
        for index, value in enumerate(changes):
            moves[value] += 1 if first == (index % 2 == 0) else -1
    failing = sum([not each.first for each in sets])
    result = _Ranges(sets[0].terms, not failing, [])
    for value in sorted(moves):
        if (failing == 0) != (failing + moves[value] == 0):
            result.changes.append(value)
        failing += moves[value]
    return result
