"""Gathers the evidence for and against "a small model fits", and stops once either suffices.

A false "no" and a false "yes" need opposite truths, so each side may spend the whole level.
"""

from dataclasses import dataclass

import numpy as np

from facetry.testers import lower, uniform, upper
from facetry.testers.arrays import Labels
from facetry.testers.boxes import Box
from facetry.testers.corners import count_leaves
from facetry.testers.families import Family
from facetry.testers.features import Features
from facetry.testers.pilot import Pilot, Probe
from facetry.testers.pools import Pool
from facetry.testers.samples import Sample
from facetry.testers.upper import Witness

#: A stage spends this many times the calls of the one before, and three times its share of the level.
_GROWTH = 4
_SMALLEST_STAGE = 1000
#: Random examples refute only small sizes, but they also see categories. They get this share of the level.
_EXAMPLES_SHARE = 0.1


@dataclass
class Inquiry:
    """The question, the least size that can fit as far as is known, and the best model found."""

    family: Family
    size: int
    tolerance: float
    at_least: float = 0
    witness: Witness | None = None
    at_limit: bool = False

    @property
    def refuted(self) -> bool:
        """Whether the answer is no."""
        return self.at_least > self.size

    @property
    def confirmed(self) -> bool:
        """Whether the answer is yes."""
        return self.witness is not None and self.witness.error <= self.tolerance

    def examine(self, sample: Sample, level: float, known_uniform: bool) -> None:
        """Decides what labelled rows allow."""
        pieces = self.size + self.family.extra_pieces
        if known_uniform:
            uniform.check_uniform(sample, "uniform=True")
            level /= 2
            gridded = self.family.boxes or len(sample.features.columns) == 1
            if uniform.refutes(sample, pieces - 1, self.tolerance, level):
                return self._needs(pieces + 1)
            if gridded and uniform.confirms(sample, pieces, self.tolerance, level):
                return self._found(Witness(self.size, self.tolerance, fitted=False))
        if self.tolerance and len(sample) > 1:
            self._found(upper.from_sample(self.family, self.size, sample, self.tolerance, level))
        if not self.confirmed:
            self._needs(lower.from_sample(sample, self.tolerance, level, pieces + 1))

    def question(self, source: Box | Pool, calls: int, level: float) -> None:
        """Buys labels in stages, so that an easy question stays cheap."""
        ends = [calls]
        while ends[0] >= _GROWTH * _SMALLEST_STAGE:
            ends.insert(0, ends[0] // _GROWTH)
        weights = 3.0 ** np.arange(len(ends))
        examples: list[tuple[Features, Labels]] = []
        for end, share in zip(ends, level * weights / weights.sum(), strict=True):
            # A fit has no hope with fewer labels than parts, so refuting gets more of them then.
            thirds = 3 if not self.tolerance else 1 + (self.size > end)
            singles = self._refute(source, (end - source.calls) * thirds // 3, share * (1 - _EXAMPLES_SHARE))
            confirming = share
            if self.tolerance and singles and isinstance(source, Box) and not self.refuted:
                confirming /= 2
                budget = (end - source.calls) // (1 if self.size > end else 4)
                self._found(
                    upper.from_grid(
                        self.family, self.size, source, singles, budget, self.tolerance, confirming
                    )
                )
            if not (self.refuted or self.confirmed) and end - source.calls > 1:
                examples.append(source.draw(end - source.calls))
                self._use(examples, source.rng, confirming, share * _EXAMPLES_SHARE)
            if self.refuted or self.confirmed:
                return

    def _refute(self, source: Box | Pool, calls: int, level: float) -> list[Probe]:
        """Returns what a pilot found out about each axis of a box."""
        if isinstance(source, Pool):
            self._needs(lower.from_pool(source, calls, self.tolerance, level))
            return []
        end = source.calls + calls
        pilot = Pilot(source, calls, self.tolerance)
        if pilot.singles:
            probe = pilot.choose(source.dimension if self.family.boxes else 1)
            self._needs(count_leaves(source, probe, end - source.calls, self.tolerance, level))
            self.at_limit = probe.at_floor
        return pilot.singles

    def _use(
        self,
        examples: list[tuple[Features, Labels]],
        rng: np.random.Generator,
        confirming: float,
        refuting: float,
    ) -> None:
        """Fits the random examples so far, holding out some of the latest. Failing that, they may refute."""
        features = Features(np.hstack([part.columns for part, _ in examples]), examples[0][0].unordered)
        labels = np.concatenate([part for _, part in examples])
        if self.tolerance:
            fresh = np.ones(upper.held_out(len(examples[-1][1]), self.tolerance), dtype=bool)
            self._found(upper.fit_and_check(self.family, self.size, features, labels, [fresh], confirming))
        if not self.confirmed:
            enough = self.size + self.family.extra_pieces + 1
            self._needs(lower.from_sample(Sample(features, labels, rng), self.tolerance, refuting, enough))

    def _needs(self, pieces: float) -> None:
        self.at_least = max(self.at_least, pieces - self.family.extra_pieces)

    def _found(self, witness: Witness | None) -> None:
        if witness and (self.witness is None or witness.error < self.witness.error):
            self.witness = witness
