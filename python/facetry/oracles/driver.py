"""The one way to the oracle: it pays for each point once, within the budget."""

import contextlib
import itertools
import random
from collections.abc import Sequence
from time import monotonic

from facetry.errors import InconsistentOracleError
from facetry.oracles.budget import Budget, Stop
from facetry.oracles.calling import BlackBox
from facetry.space import Codes

#: After this many calls, two points are asked again. A steady oracle is mostly learned early on.
_RECHECKS_AT = (150, 450, 700, 1000, 1500, 2200, 3500)
#: How many consecutive answers are searched for the two.
_WINDOW = 24
#: Batches are sized to take about this many seconds, so that a deadline is met.
_BATCH_SECONDS = 0.1


class Driver:
    """Answers engines and checks from its cache, and from the oracle where it must."""

    def __init__(self, box: BlackBox, budget: Budget, seed: int) -> None:
        self.box = box
        self.known: dict[Codes, bool] = {}
        #: How many of the budget's calls repeated a point.
        self.rechecks = 0
        self._budget = budget
        self._rng = random.Random(seed)
        self._schedule = iter(_RECHECKS_AT)
        self._next_recheck: float = next(self._schedule)
        self._batch = 16

    def ask(self, points: Sequence[Codes]) -> list[bool]:
        """The label of each point. Raises `Stop` when the budget runs out; answers paid for are kept."""
        known, budget = self.known, self._budget
        if len(points) > 1 and self.box.batched:
            self._ask_in_batches([point for point in dict.fromkeys(points) if point not in known])
            labels = [known[point] for point in points]
        else:
            labels = []
            for point in points:
                label = known.get(point)
                if label is None:
                    budget.take_calls(1)
                    label = known[point] = self.box.label(point)
                labels.append(label)
        if budget.calls >= self._next_recheck:
            self._next_recheck = next(self._schedule, float("inf"))
            self._recheck()
        return labels

    def _ask_in_batches(self, points: list[Codes]) -> None:
        done = 0
        while done < len(points):
            batch = points[done : done + self._budget.take_calls(min(self._batch, len(points) - done))]
            started = monotonic()
            self.known.update(zip(batch, self.box.labels(batch), strict=True))
            done += len(batch)
            if monotonic() - started < _BATCH_SECONDS:
                self._batch = max(self._batch, 4 * len(batch))

    def finish(self) -> None:
        """Gives a short run its only re-check. An accepted rule stands even if time has run out."""
        if not self.rechecks:
            with contextlib.suppress(Stop):
                self._recheck()

    def _recheck(self) -> None:
        """Asks two points again, if the budget allows, to catch an oracle that is random or drifts."""
        points = self._sensitive_points()
        if not points or self._budget.calls + len(points) > self._budget.max_calls:
            return
        self.rechecks += self._budget.take_calls(len(points))
        for point, label in zip(points, self.box.labels(points), strict=True):
            if label != self.known[point]:
                space = self.box.space
                raise InconsistentOracleError(
                    f"at {space.show(point)} the oracle answered {not label} and later {label}",
                    space.decode(point),
                    (not label, label),
                )

    def _sensitive_points(self) -> list[Codes]:
        """Near neighbours with opposite labels: however their boundary moves, one of them changes."""
        start = self._rng.randint(0, max(0, min(len(self.known), _RECHECKS_AT[-1]) - 2 * _WINDOW))
        window = list(itertools.islice(self.known.items(), start, start + _WINDOW))
        latest: dict[bool, Codes] = {}
        pairs = []
        for point, label in window:
            latest[label] = point
            if (other := latest.get(not label)) is not None:
                pairs.append((sum([abs(a - b) for a, b in zip(point, other, strict=True)]), [other, point]))
        return min(pairs)[1] if pairs else [point for point, _ in window[:2]]
