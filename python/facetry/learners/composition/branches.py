"""The paper's appendix: any finite class of VC dimension 1, with two examples in memory."""

import numpy as np

from facetry import arguments
from facetry.errors import InputError
from facetry.learners.composition.bounded import Example, Memory, SpaceBoundedLearner
from facetry.learners.composition.finite import FiniteClass, as_ranges
from facetry.rules import Shape

#: The parent of the roots, and the node of the points on which all concepts agree.
_NOWHERE = 0


class Branches(SpaceBoundedLearner):
    """Searches a forest of the points, in which each concept is the first one flipped along a branch.

    A point is an ancestor of another if every concept that flips the other flips it too. The memory is
    the deepest point known to be flipped, then perhaps one below it that is known not to be.
    """

    def __init__(self, concepts: FiniteClass) -> None:
        arguments.instance("concepts", concepts, FiniteClass)
        super().__init__(concepts.space, capacity=2)
        self._base = concepts.matrix[0]
        flips = (concepts.matrix ^ self._base).T
        counts = flips.sum(axis=1)
        self._nodes = np.full(len(flips), _NOWHERE)
        self._parents, founders = [_NOWHERE], [0]
        deepest = np.full(len(concepts), _NOWHERE)  # for each concept, the end of its branch so far
        for point in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist():
            above = deepest[flips[point]]
            node = int(above.max())
            if node != above.min():
                raise InputError(
                    f"the VC dimension is above 1: the class shatters {founders[node]} and {point}"
                )
            if node == _NOWHERE or counts[point] < counts[founders[node]]:
                self._parents.append(node)
                founders.append(point)
                deepest[flips[point]] = node = len(founders) - 1
            self._nodes[point] = node
        self._sizes = [1] * len(founders)
        self._largest_child: dict[int, int] = {}
        for node in range(len(founders) - 1, _NOWHERE, -1):
            parent = self._parents[node]
            self._sizes[parent] += self._sizes[node]
            if self._sizes[node] >= self._sizes[self._largest_child.setdefault(parent, node)]:
                self._largest_child[parent] = node

    def hypothesis(self, memory: Memory) -> Shape | None:
        if not self._is_sound(memory):
            return None
        match [self._node(example) for example in memory.examples if example]:
            case [flipped, unflipped]:
                path = self._branch(unflipped)
                edges = path.index(flipped)
                end = path[edges - edges // 2]
            case [flipped]:
                end = flipped
                while (child := self._largest_child.get(end)) and 2 * self._sizes[child] >= self._sizes[
                    flipped
                ]:
                    end = child
            case _:
                end = _NOWHERE
        return as_ranges(self._base ^ np.isin(self._nodes, self._branch(end)))

    def update(self, memory: Memory, example: Example) -> Memory | None:
        known = [stored for stored in memory.examples if stored]
        if known and not self._is_below(example, known[0]):
            return None
        if not self._flips(example):
            updated = Memory((*known[:1], example))
        elif any(self._node(unflipped) in self._branch(self._node(example)) for unflipped in known[1:]):
            return None
        else:
            updated = Memory((example, *(other for other in known[1:] if self._is_below(other, example))))
        return updated if self._is_sound(updated) else None

    def _is_sound(self, memory: Memory) -> bool:
        match [example for example in memory.examples if example]:
            case [upper]:
                return self._flips(upper) and self._node(upper) != _NOWHERE
            case [upper, lower]:
                return self._flips(upper) and not self._flips(lower) and self._is_below(lower, upper)
        return True

    def _node(self, example: Example) -> int:
        return int(self._nodes[example[0]])

    def _flips(self, example: Example) -> bool:
        return bool(example[1] != self._base[example[0]])

    def _is_below(self, lower: Example, upper: Example) -> bool:
        return self._node(upper) in self._branch(self._node(lower))[1:]

    def _branch(self, node: int) -> list[int]:
        """From the node up to its root."""
        branch = []
        while node != _NOWHERE:
            branch.append(node)
            node = self._parents[node]
        return branch
