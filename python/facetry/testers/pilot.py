"""Finds the scale at which a black box changes. It affects the power of a test, never its validity."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from facetry.testers.arrays import Floats
from facetry.testers.boxes import Box

#: The base-2 logarithm of the narrowest probe.
FINEST = -40
#: The pilot's fewest probes for each axis and each set of axes, if the labels are balanced.
PILOT_PROBES = 32
#: The share of saturation that the pilot steers the rate of hits to.
HIT_SHARE = 0.45
#: A chance of hitting at any width, so that one stray hit cannot ruin the pilot's estimate.
STRAY_HITS = 1e-3
#: Widths that differ by fewer bits than this from their mean may do so by chance.
SHAPE_NOISE = 0.6
#: Corners along more axes gain more from refining, so such a probe may start this far behind.
HEAD_START = 0.6


@dataclass(frozen=True)
class Probe:
    """A box along some axes. `density` estimates the leaves that boxes of these widths reveal."""

    axes: list[int]
    log_widths: Floats
    density: float

    @property
    def at_floor(self) -> bool:
        """Whether the labels change at the finest scale there is, as noise does."""
        return bool(self.log_widths.min() <= FINEST + 1)


class Pilot:
    """Spends a part of `calls` on probes: the 2^k corners of a small box along k axes."""

    def __init__(self, box: Box, calls: int, tolerance: float) -> None:
        self.box, self.calls, self.tolerance = box, calls, tolerance
        self.start = box.calls
        self.balance = self._balance()
        self.probes = math.ceil(min(max(PILOT_PROBES, calls / 100), 8 * PILOT_PROBES) / self.balance)
        #: A pair of points along each axis that has an order, the narrowest first.
        self.singles = self._singles()

    def choose(self, most_axes: int) -> Probe:
        """The probe that reveals the most leaves."""
        singles, best = self.singles, self.singles[0]
        for k in range(2, min(len(singles), most_axes) + 1):
            affordable = (self.start + 2 * self.calls // 3 - self.box.calls) // 2**k
            probes = min(self.probes, affordable)
            if probes < 16 or 2**k * self.tolerance >= self._saturation(k) / 2:
                break
            shape = np.array([[single.log_widths[0] for single in singles[:k]]])
            shape -= (shape - shape.mean()).clip(-SHAPE_NOISE, SHAPE_NOISE)
            [probe] = self._steer([[single.axes[0] for single in singles[:k]]], shape, probes, 2)
            if probe.density <= max(0, best.density * (1 if self.tolerance else HEAD_START)):
                break
            best = probe
        return best

    def _singles(self) -> list[Probe]:
        axes = np.flatnonzero(~self.box.unordered).tolist()
        pairs = min(self.probes, self.calls // (6 * len(axes) or 1))
        if not axes or not pairs:
            return []
        singles = self._steer([[axis] for axis in axes], np.zeros((len(axes), 1)), pairs, math.inf)
        return sorted(singles, key=lambda probe: probe.log_widths[0])

    def _balance(self) -> float:
        """An estimate of 4q(1 - q), where q is the share of true labels."""
        ones = seen = 0
        while min(ones, seen - ones) < 6 and (batch := min(16 + seen // 4, self.calls // 10 - seen)):
            ones += int(self.box(self.box.rng.random((batch, self.box.dimension))).sum())
            seen += batch
        return 4 * (ones + 1) * (seen - ones + 1) / (seen + 2) ** 2

    def _saturation(self, k: int) -> float:
        """Roughly how often a probe hits when it is so wide that its labels are independent."""
        return min(self.balance / 2 * 1.25 ** (k - 1), 0.8)

    def _steer(self, axes: Sequence[list[int]], shapes: Floats, probes: int, spread: float) -> list[Probe]:
        """Scales each shape until probes on its axes hit often, but well short of saturation.

        A probe hits if its alternating sum is not zero. The odds of that are taken to grow with its
        volume, and each round of probes tries the likeliest scale so far, in bits from the given shape.
        """
        k = shapes.shape[1]
        corners = np.array(list(itertools.product((0, 1), repeat=k)))
        signs, directions = (-1) ** corners.sum(axis=1), np.eye(self.box.dimension)[np.array(axes)]
        explained, saturation = 2**k * self.tolerance, self._saturation(k)
        share = min(HIT_SHARE + (1 - HIT_SHARE) * explained / saturation, 0.8)
        scales = np.arange(FINEST - 2, 8, 0.125)
        log_beliefs = np.tile(-((scales / spread) ** 2) / 2, (len(axes), 1))
        batch, hits = math.ceil(probes / 16), []
        for done in range(0, probes + 1, batch):
            beliefs = np.exp(log_beliefs - log_beliefs.max(axis=1, keepdims=True))
            scale = (beliefs @ scales / beliefs.sum(axis=1))[:, None]
            log_widths = (shapes + scale).clip(FINEST, -1)
            if done + batch > probes:
                break
            # Jitter keeps the probes from falling in step with a periodic function.
            tried = (log_widths + self.box.rng.uniform(-0.5, 0.5, (batch, len(axes), k))).clip(FINEST, -1)
            origins = self.box.rng.random((batch, len(axes), 1, self.box.dimension))
            points = (origins + (corners * 2 ** tried[:, :, None]) @ directions) % 1
            labels = self.box(points.reshape(-1, self.box.dimension)).reshape(batch, len(axes), -1)
            hit = labels @ signs != 0
            odds = share / (1 - share) * 2 ** ((tried - shapes).sum(axis=2, keepdims=True) - k * scales)
            chance = saturation * odds / (1 + odds) + STRAY_HITS
            log_beliefs += np.log(np.where(hit[..., None], chance, 1 - chance)).sum(axis=0)
            hits.append(hit.mean(axis=0))
        rates = np.mean(hits[len(hits) // 3 :], axis=0)
        densities = (rates - explained) / 2 ** (k + log_widths.sum(axis=1))
        return [Probe(*found) for found in zip(axes, log_widths, densities, strict=True)]
