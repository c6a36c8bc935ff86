"""The one way to the oracle: it pays for each point once, within the budget."""

import contextlib
import itertools
import random
from collections.abc import Iterable, Sequence
from time import monotonic
from typing import Any

from facetry.errors import InconsistentOracleError
from facetry.exact import shown
from facetry.oracles.budget import Budget, Stop
from facetry.oracles.calling import BlackBox
from facetry.oracles.dispatch import Dispatcher
from facetry.oracles.journal import Journal
from facetry.oracles.labels import Answer
from facetry.oracles.outcome import Outcome
from facetry.space import Codes

MAX_RECHECKS = 16
#: After this many points, two are asked again. A steady oracle is mostly learned early on.
_RECHECKS_AT = (150, 450, 700, 1000, 1500, 2200, 3500)
#: How many consecutive answers are searched for the two.
_WINDOW = 24
#: How many pairs of a journal's points are asked again if the oracle's code has changed.
_JOURNAL_PAIRS = 7


class Driver:
    """Answers engines and checks from its cache and its journal, and from the oracle where it must."""

    def __init__(
        self,
        box: BlackBox,
        budget: Budget,
        dispatcher: Dispatcher,
        outcome: Outcome,
        seed: int,
        *,
        journal: Journal | None = None,
        steady: bool = True,
    ) -> None:
        """An oracle that need not be `steady` is never asked twice, and its first answer stands."""
        self.box = box
        self.outcome = outcome
        #: In the order of asking, whatever the order of arrival, so that a run repeats exactly.
        self.known: dict[Codes, Answer] = {}
        #: How many of the budget's calls repeated a point.
        self.rechecks = 0
        #: Seconds spent waiting for the oracle.
        self.waited = 0.0
        self._budget = budget
        self._dispatcher = dispatcher
        self._journal = journal
        self._recorded = {} if journal is None else journal.recorded
        #: Answers that are paid for, but that nobody has been given yet.
        self._held = dict(self._recorded)
        self._keep = self._held.__setitem__ if journal is None else self._record
        self._rng = random.Random(seed)
        self._steady = steady
        self._schedule = iter(_RECHECKS_AT)
        self._next_recheck: float = next(self._schedule)
        self._suspect = journal is not None and journal.suspect

    def start(self) -> None:
        """Holds a journal's answers against the oracle, if its code has changed since it gave them."""
        if self._journal is None:
            return
        if self._suspect:
            pairs = _close_pairs(self._recorded.items())
            least = min((distance for distance, _ in pairs), default=0)
            closest = [pair for distance, pair in pairs if distance == least]
            spread = closest[:: len(closest) // _JOURNAL_PAIRS + 1]
            points = [*itertools.chain(*spread)] or list(self._recorded)[: 2 * _JOURNAL_PAIRS]
            if not self._recheck(list(dict.fromkeys(points))):
                return
        self._journal.sign()

    def ask(self, points: Sequence[Codes]) -> list[Any]:
        """The outcome's reading at each point. Raises `Stop` when the budget runs out."""
        known, reading = self.known, self.outcome.reading
        if new := [point for point in points if point not in known]:
            self._obtain(new if len(new) == 1 else list(dict.fromkeys(new)))
        return [reading[known[point]] for point in points]

    def finish(self) -> None:
        """Gives a short run its only re-check. An accepted rule stands even if time has run out."""
        if not self.rechecks:
            with contextlib.suppress(Stop):
                self._recheck(self._sensitive_points())

    @property
    def replayed(self) -> int:
        """How many answers came from the journal."""
        return len(self._recorded.keys() & self.known.keys())

    def remarks(self) -> str:
        """What the evidence must add about the answers, in sentences."""
        changed = ", which was written before the oracle's code changed" * self._suspect
        replayed = f"{self.replayed:,} answers came from the journal{changed}." * bool(self.replayed)
        return f"{self.outcome.choice()} {replayed}".strip()

    def _obtain(self, points: list[Codes]) -> None:
        known, held, reading = self.known, self._held, self.outcome.reading
        started = monotonic()
        self._dispatcher.fetch(
            [point for point in points if point not in held] if held else points, self._keep
        )
        self.waited += monotonic() - started
        for point in points:
            answer = known[point] = held.pop(point)
            if answer not in reading:
                self.outcome.admit(point, answer)
        if len(known) >= self._next_recheck:
            self._next_recheck = next(self._schedule, float("inf"))
            self._recheck(self._sensitive_points())

    def _record(self, point: Codes, answer: Answer) -> None:
        assert self._journal is not None
        self._journal.record(point, answer)
        self._held[point] = answer

    def _recheck(self, points: list[Codes]) -> bool:
        """Asks again, if the budget allows, to catch an oracle that is random or drifts."""
        allowed = min(self._budget.max_calls - self._budget.calls, MAX_RECHECKS - self.rechecks)
        if not self._steady or not 0 < len(points) <= allowed:
            return False
        again: dict[Codes, Answer] = {}
        try:
            self._dispatcher.fetch(points, again.__setitem__)
        finally:
            self.rechecks += len(again)
        for point in points:
            first, second = (self._recorded if point in self._recorded else self.known)[point], again[point]
            if not self.outcome.alike(first, second):
                raise self._inconsistency(point, first, second)
        return True

    def _inconsistency(self, point: Codes, first: Answer, second: Answer) -> InconsistentOracleError:
        space = self.box.space
        if self._journal is not None and point in self._recorded:
            what = (
                f"the journal {self._journal.path} has {shown(first)}, but the oracle now answers"
                f" {shown(second)}; a changed oracle needs a new journal"
            )
        else:
            what = (
                f"the oracle answered {shown(first)} and later {shown(second)};"
                " if it is meant to be noisy, give a tolerance"
            )
        return InconsistentOracleError(f"at {space.show(point)} {what}", space.decode(point), (first, second))

    def _sensitive_points(self) -> list[Codes]:
        """Two points that this run has paid for."""
        paid = (entry for entry in self.known.items() if entry[0] not in self._recorded)
        start = self._rng.randint(0, max(0, min(self._budget.calls, _RECHECKS_AT[-1]) - 2 * _WINDOW))
        window = list(itertools.islice(paid, start, start + _WINDOW))
        pairs = _close_pairs(window)
        return min(pairs)[1] if pairs else [point for point, _ in window[:2]]


def _close_pairs(answers: Iterable[tuple[Codes, Answer]]) -> list[tuple[int, list[Codes]]]:
    """Distances between points in succession with different answers.

    However the boundary between two near neighbours moves, one of their answers changes.
    """
    latest: dict[Answer, Codes] = {}
    pairs = []
    for point, answer in answers:
        latest[answer] = point
        for other in latest.values():
            if other is not point:
                pairs.append((sum([abs(a - b) for a, b in zip(point, other, strict=True)]), [other, point]))
    return pairs
