"""Gets answers for many points within the budget: here, or from the workers of an executor."""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from time import monotonic
from typing import TypeAlias

from facetry.errors import OracleError, Undecided
from facetry.oracles.budget import Budget
from facetry.oracles.calling import BlackBox
from facetry.oracles.labels import Answer
from facetry.space import Codes

#: Gets each answer as soon as it is known.
Keep: TypeAlias = Callable[[Codes, Answer], None]
_Timed: TypeAlias = tuple[list[Answer], float]

#: Batches are sized to take about this many seconds, so that a deadline is met and a kill loses little.
_BATCH_SECONDS = 0.1
#: How often in one request a task is sent again. Dask fails one whose worker died while holding its result.
_RESENDS_PER_WORKER = 2


class Dispatcher:
    """Calls the oracle in this thread."""

    def __init__(self, box: BlackBox, budget: Budget) -> None:
        self._box = box
        self._budget = budget
        self._batch = 64 if box.estimator else 16 if box.batched else 1

    def fetch(self, points: Sequence[Codes], keep: Keep) -> None:
        """Asks about each point. Raises `Stop` when the budget runs out."""
        if len(points) == 1 or not self._box.batched:
            for point in points:
                self._budget.take_calls(1)
                keep(point, self._box.answer(point))
            return
        done = 0
        while done < len(points):
            batch = points[done : done + self._budget.take_calls(min(self._batch, len(points) - done))]
            self._receive(batch, _timed_answers(self._box, batch), keep)
            done += len(batch)

    def _receive(self, batch: Sequence[Codes], timed: _Timed, keep: Keep) -> None:
        answers, seconds = timed
        for point, answer in zip(batch, answers, strict=True):
            keep(point, answer)
        self._batch = max(self._batch, int(len(batch) * _BATCH_SECONDS / max(seconds, _BATCH_SECONDS / 4)))


class Spreader(Dispatcher):
    """Calls the oracle through an executor, which it leaves running."""

    def __init__(self, box: BlackBox, budget: Budget, executor: Executor, workers: int) -> None:
        super().__init__(box, budget)
        self._executor = executor
        self._workers = workers
        self._resends = 0

    def fetch(self, points: Sequence[Codes], keep: Keep) -> None:
        budget, sent = self._budget, 0
        pending: dict[Future[_Timed], Sequence[Codes]] = {}
        self._resends = _RESENDS_PER_WORKER * self._workers
        try:
            while sent < len(points) or pending:
                # A second task for each worker hides the time that sending takes.
                room = len(pending) < 2 * self._workers and budget.calls < budget.max_calls
                if sent < len(points) and (room or not pending):
                    share = math.ceil(len(points) / self._workers)
                    batch = points[
                        sent : sent + budget.take_calls(min(self._batch, share, len(points) - sent))
                    ]
                    pending[self._submit(batch)] = batch
                    sent += len(batch)
                else:
                    wait(pending, _BATCH_SECONDS, FIRST_COMPLETED)
                    self._collect(pending, keep)
                    budget.check()
        finally:
            for future, batch in pending.items():
                if future.cancel():
                    budget.calls -= len(batch)

    def _submit(self, batch: Sequence[Codes]) -> Future[_Timed]:
        try:
            return self._executor.submit(_timed_answers, self._box, batch)
        except Exception as error:
            raise self._failure(batch, error) from error

    def _collect(self, pending: dict[Future[_Timed], Sequence[Codes]], keep: Keep) -> None:
        """Keeps every finished answer before it turns to the failures."""
        failures = []
        for future in [future for future in pending if future.done()]:
            batch = pending.pop(future)
            try:
                timed = future.result()
            except Exception as error:
                failures.append((batch, error))
            else:
                self._receive(batch, timed, keep)
        for batch, cause in failures:
            if isinstance(cause, OracleError | Undecided):
                raise cause
            if not self._resends:
                raise self._failure(batch, cause) from cause
            self._resends -= 1
            pending[self._submit(batch)] = batch

    def _failure(self, batch: Sequence[Codes], error: Exception) -> OracleError:
        others = f" and {len(batch) - 1:,} more points" * (len(batch) > 1)
        return OracleError(
            f"the executor gave no answer for {self._box.space.show(batch[0])}{others}:"
            f" {type(error).__name__}: {error}"
        )


def _timed_answers(box: BlackBox, batch: Sequence[Codes]) -> _Timed:
    started = monotonic()
    return box.answers(batch), monotonic() - started
