"""Testers in the sense of Definitions 2 to 4, and confidence amplification."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from facetry import arguments, binomial
from facetry.errors import InputError
from facetry.testers import uniform
from facetry.testers.arrays import Floats, Labels
from facetry.testers.boxes import Box
from facetry.testers.inputs import read_share, read_source
from facetry.testers.kearns_ron.sample_sizes import DEFAULT_BUDGET, affordable
from facetry.testers.pools import Pool
from facetry.testers.samples import Sample
from facetry.testers.wording import counted, large


@dataclass(frozen=True)
class Decision:
    """`covered` is False if fewer labels were used than the theorem needs."""

    accepted: bool
    covered: bool
    calls: int
    evidence: str = field(repr=False)

    def __str__(self) -> str:
        return self.evidence


@dataclass(frozen=True)
class PropertyTester:
    """Accepts the `members` and rejects what is `far`, failing with probability at most `failure`.

    `examples` and `queries` are the labels that this takes. `decide` gets a batch of samples, as points
    of shape (samples, size, d) and labels of shape (samples, size), and says which it accepts.
    """

    name: str
    members: str
    far: str
    d: int
    examples: int
    decide: Callable[[Floats, Labels], Labels] = field(repr=False)
    queries: int | None = None
    #: Decides with at most the given number of queries.
    ask: Callable[[Box, int], bool] | None = field(default=None, repr=False)
    failure: float = 1 / 3

    def __str__(self) -> str:
        queries = f" or {large(self.queries)} queries" if self.queries else ""
        return (
            f"{self.name} accepts {self.members} and rejects {self.far}, each with probability at least"
            f" 1 - {self.failure:.3g}, from {large(self.examples)} uniform examples{queries}."
        )

    def run(
        self,
        source: Any,
        y: Any = None,
        *,
        queries: bool = False,
        size: int | None = None,
        budget: int = DEFAULT_BUDGET,
        positive: Any = None,
        rng: Any = 0,
    ) -> Decision:
        """Tests a black box over [0, 1)^d, or rows drawn uniformly from there and their labels.

        `queries` lets the tester choose its points. `size` overrides the labels that the theorem needs.
        """
        source = read_source(source, y, self.d, None, positive, rng)
        if isinstance(source, Pool) or (queries and isinstance(source, Sample)):
            raise InputError("give a black box alone, or rows and their labels without queries=True")
        needed, unit = (self.queries, "queries") if queries else (self.examples, "examples")
        if needed is None:
            raise InputError(f"{self.name} has no form with queries")
        size = affordable(self.name, needed, unit, size, budget)
        if queries and self.ask and isinstance(source, Box):
            accepted, calls = self.ask(source, size), source.calls
        else:
            points, labels = self._draw(source, size)
            accepted, calls = bool(self.decide(points[None], labels[None])[0]), size
        if size < needed:
            meaning = f"The theorem does not cover this run: it needs {large(needed)} {unit}."
        else:
            ruled_out = self.far if accepted else self.members
            meaning = f"That happens with probability at most {self.failure:.3g} to {ruled_out}."
        outcome = f"{'Accepted' if accepted else 'Rejected'} by {self.name} after {counted(calls, 'label')}."
        return Decision(accepted, size >= needed, calls, f"{outcome} {meaning}")

    def _draw(self, source: Box | Sample, size: int) -> tuple[Floats, Labels]:
        if isinstance(source, Box):
            features, labels = source.draw(size)
            return features.columns.T, labels
        uniform.check_uniform(source, f"{self.name} needs uniform rows")
        if len(source.firsts) < size:
            raise InputError(
                f"{self.name} was to use {size:,} examples, but X has {len(source.firsts):,} distinct rows;"
                " ask for a smaller sample with size="
            )
        rows = source.firsts[:size]
        return source.features.columns.T[rows], source.labels[rows]


def amplified(tester: PropertyTester, failure: float) -> PropertyTester:
    """The majority of just enough independent runs to fail with probability at most `failure`."""
    arguments.instance("tester", tester, PropertyTester)
    failure, ask = read_share("failure", failure), tester.ask
    right = 1 - read_share("the tester's failure", tester.failure)
    runs = next(odd for odd in itertools.count(1, 2) if binomial.at_most(odd // 2, odd, right) <= failure)

    def decide(points: Floats, labels: Labels) -> Labels:
        parts = zip(np.array_split(points, runs, axis=1), np.array_split(labels, runs, axis=1), strict=True)
        return np.asarray(sum(tester.decide(*part) for part in parts) > runs // 2)

    return replace(
        tester,
        name=f"{tester.name} (majority of {runs})",
        examples=runs * tester.examples,
        decide=decide,
        queries=tester.queries and runs * tester.queries,
        ask=ask and (lambda box, size: sum(ask(box, size // runs) for _ in range(runs)) > runs // 2),
        failure=failure,
    )
