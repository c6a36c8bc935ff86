"""The one way to the oracle: it pays for each point once, within the budget."""

import contextlib
import itertools
import math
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
#: How many pairs of a journal's points are asked again before a run pays for any new one.
_JOURNAL_PAIRS = 3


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
        trusted: bool = False,
        steady: bool = True,
    ) -> None:
        """An oracle that need not be `steady` may change its answers. A `trusted` journal is not doubted."""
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
        #: The points whose answers come from the journal, and so may be out of date.
        self.doubted: set[Codes] = set() if journal is None or trusted else set(journal.doubted)
        self._renewed: dict[Codes, Answer] = {}
        self._keep = self._held.__setitem__ if journal is None else self._record
        self._rng = random.Random(seed)
        self._steady = steady
        self._schedule = iter(_RECHECKS_AT)
        self._next_recheck: float = next(self._schedule)

    def start(self) -> None:
        """Holds a few of a journal's answers against the oracle, so that a change shows before it costs."""
        if self._journal is None or not self._journal.doubted:
            return
        doubted = {
            point: answer for point, answer in self._recorded.items() if point in self._journal.doubted
        }
        pairs = _close_pairs(doubted.items())
        least = min((distance for distance, _ in pairs), default=0)
        closest = [pair for distance, pair in pairs if distance == least]
        spread = closest[:: math.ceil(len(closest) / _JOURNAL_PAIRS) or 1]
        points = list(dict.fromkeys(itertools.chain(*spread))) or list(doubted)[: 2 * _JOURNAL_PAIRS]
        if 2 * len(points) <= self._budget.max_calls:
            self._recheck(points)

    def ask(self, points: Sequence[Codes]) -> list[Any]:
        """The outcome's reading at each point. Raises `Stop` when the budget runs out."""
        known, reading = self.known, self.outcome.reading
        if new := [point for point in points if point not in known]:
            self._obtain(new if len(new) == 1 else list(dict.fromkeys(new)))
        return [reading[known[point]] for point in points]

    def ask_afresh(self, points: Sequence[Codes]) -> list[Any]:
        """As `ask`, but a doubted answer is paid for again."""
        self.ask(points)
        self._ask_again([point for point in dict.fromkeys(points) if point in self.doubted])
        for point in points:
            if (answer := self._renewed.get(point, self.known[point])) not in self.outcome.reading:
                self.outcome.admit(point, answer)
        return [self.outcome.reading[self._renewed.get(point, self.known[point])] for point in points]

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
        edited = self._journal is not None and self._journal.code_changed
        changed = ", which was written before the oracle's code changed" * edited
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

    def _recheck(self, points: list[Codes]) -> None:
        """Asks again, if the budget allows, to catch an oracle that is random or drifts."""
        allowed = min(self._budget.max_calls - self._budget.calls, MAX_RECHECKS - self.rechecks)
        if self._steady and len(points) <= allowed:
            self._ask_again(points)

    def _ask_again(self, points: list[Codes]) -> None:
        def compare(point: Codes, second: Answer) -> None:
            self.rechecks += 1
            self.doubted.discard(point)
            first = (self._recorded if point in self._recorded else self.known)[point]
            if not self.outcome.alike(first, second):
                if self._steady:
                    raise self._inconsistency(point, first, second)
                self._renewed[point] = second

        self._dispatcher.fetch(points, compare)

    def _inconsistency(self, point: Codes, first: Answer, second: Answer) -> InconsistentOracleError:
        space = self.box.space
        if self._journal is not None and point in self._recorded:
            cause = "its code" if self._journal.code_changed else "it, or something that it reads,"
            what = (
                f"the journal {self._journal.path} has {shown(first)}, but the oracle now answers"
                f" {shown(second)}; {cause} has changed, so it needs a new journal"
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
