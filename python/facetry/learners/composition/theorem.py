"""The paper's section 3: learns any Boolean function of the concepts that some learners can learn."""

from collections.abc import Callable

from facetry.learners.composition.pools import ReachablePool
from facetry.learners.composition.table import Table
from facetry.learners.engine import Ask
from facetry.learners.result import Storage
from facetry.oracles.budget import Stop
from facetry.rules import Shape
from facetry.space import Codes, Space


class Composition:
    """Grows the pool until no cell has both labels, then asks about a function of the cells."""

    def __init__(
        self, space: Space, pool: ReachablePool, hypothesis: Callable[[Table, Callable[[], None]], Shape]
    ) -> None:
        self._space = space
        self._pool = pool
        self._hypothesis = hypothesis
        self._table = Table()
        self._conflicts = 0
        self._shape: Shape = [], False

    def tell(self, point: Codes, label: bool) -> None:
        self._table.add_example(point, label)

    def propose(self, _ask: Ask, check: Callable[[], None]) -> Shape:
        if not self._pool:
            self._table.add_hypotheses(self._pool.grow((), check), check)
        while conflict := self._table.conflict():
            self._conflicts += 1
            states = len(self._pool)
            self._table.add_hypotheses(self._pool.grow(conflict, check), check)
            if len(self._pool) == states:
                first, second = map(self._space.show, conflict)
                raise Stop(f"{first} and {second} differ in label, but in no concept that the learners know")
        self._shape = self._hypothesis(self._table, check)
        return self._shape

    def best(self) -> Shape:
        return self._shape

    def storage(self) -> Storage:
        table = self._table
        return Storage(
            len(table.points), len(self._pool), len(table.columns), len(table.cells), self._conflicts
        )
