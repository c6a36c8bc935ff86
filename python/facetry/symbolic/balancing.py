"""A long chain of `ite` nests deeper than a rule may. It is rebuilt as a carry is, by halves."""

from facetry.rules.terms import MAX_DEPTH
from facetry.symbolic.algebra import all_of, any_of
from facetry.symbolic.nodes import FALSE, TRUE, And, Formula, Node, Not, Recursion, descendants, unwind

#: Stands for `first or (second and rest)`, whatever the rest is.
_Link = tuple[Formula, Formula]


def balanced(formula: Formula) -> Formula:
    """The same formula, with its deep nests of `and` and `or` made shallow by repeating some parts."""
    depths: dict[Node, int] = {}
    for node in descendants([formula], lambda node: isinstance(node, Formula)):
        depths[node] = max([depths.get(part, 0) for part in node.parts], default=0) + isinstance(node, And)
    done: dict[Formula, Formula] = {}

    def visit(root: Formula) -> Recursion[Formula]:
        if depths[root] < MAX_DEPTH // 2:
            return root
        if root not in done:
            links: list[_Link] = []
            node, asserted = root, True
            while depths[node] and isinstance(node, And | Not):
                if isinstance(node, Not):
                    node, asserted = node.operand, not asserted
                    continue
                *others, node = sorted(node.parts, key=depths.__getitem__)
                for index, other in enumerate(others):
                    others[index] = yield visit(other)
                links.append((FALSE, all_of(others)) if asserted else (~all_of(others), TRUE))
            done[root] = _joined([*links, (node if asserted else ~node, FALSE)])[0]
        return done[root]

    return unwind(visit(formula))


def _joined(links: list[_Link]) -> _Link:
    if len(links) == 1:
        return links[0]
    (first, guard), (second, other) = _joined(links[: len(links) // 2]), _joined(links[len(links) // 2 :])
    return any_of([first, all_of([guard, second])]), all_of([guard, other])
