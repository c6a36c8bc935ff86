"""Measures the search on rows that it did not see."""

import math
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from threading import Event
from time import monotonic

import numpy as np
from numpy.typing import NDArray

from facetry import binomial
from facetry.learners.fitting.lists import DecisionList, ListSearch
from facetry.oracles.budget import Stop

FOLDS = 5
#: From this many rows on, one fold measures well enough.
MANY_ROWS = 5000
#: The folds together get about the work of the last search, which starts from all their rules.
FOLD_EFFORT = 0.15


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Each list was fitted without one fold, and is scored on that fold alone."""

    lists: list[DecisionList]
    right: int
    rows: int

    def interval(self) -> tuple[float, float]:
        """The Clopper-Pearson 95% interval for the accuracy."""
        return binomial.lower_limit(self.right, self.rows, 0.025), binomial.upper_limit(
            self.right, self.rows, 0.025
        )


def hold_out(search: ListSearch, generator: np.random.Generator, deadline: float) -> HeldOut:
    """Cross-validates the search, a fold to a thread. The table has two rows or more."""
    rows = len(search.labels)
    folds = _stratified(search.labels, generator)
    tested = [folds == fold for fold in range(1 if rows >= MANY_ROWS else min(FOLDS, rows))]
    seeds = generator.integers(2**63, size=len(tested)).tolist()
    workers = min(len(tested), os.cpu_count() or 1)
    start, abandoned = monotonic(), Event()

    def check() -> None:
        if abandoned.is_set():
            raise Stop

    def run(fold: int) -> DecisionList:
        share = (fold // workers + 1) / math.ceil(len(tested) / workers)
        return replace(search, check=check, effort=FOLD_EFFORT if len(tested) > 1 else 1).fit(
            ~tested[fold], seeds[fold], start + share * (deadline - start)
        )

    with ThreadPoolExecutor(workers) as pool:
        try:
            lists = list(pool.map(run, range(len(tested))))
        finally:
            abandoned.set()  # only this thread hears Ctrl-C
    right = sum(
        (found.predictions == search.labels)[fold].sum() for found, fold in zip(lists, tested, strict=True)
    )
    return HeldOut(lists, int(right), int(np.sum(tested)))


def _stratified(labels: NDArray[np.intp], generator: np.random.Generator) -> NDArray[np.intp]:
    """Each row's fold, such that every label is spread evenly."""
    folds = np.empty_like(labels)
    folds[np.lexsort((generator.random(len(labels)), labels))] = np.arange(len(labels)) % FOLDS
    return folds
