//! The bound to ask about once an atom's normal is known.

use super::{Choice, oriented};
use crate::counterexamples::planes::{Band, Clue, Normal};
use crate::exact::Int;
use crate::geometry::polynomial::Halfspace;

/// A gap of fewer levels is just halved.
const MIN_HUG: i32 = 4;
/// After this many steps towards one end of a gap, the steps lengthen.
const PURSUIT: usize = 3;

impl Choice<'_> {
    /// The bound that halves the likely ones, unless an end of the gap is likelier.
    pub(super) fn in_band(&self, band: &Band) -> Option<Halfspace> {
        let Band { normal, rising, .. } = band;
        let exact = self.examples.gap(normal, *rising, self.sides)?;
        let (low, high) = (exact.0.clone().max(band.low.clone()), exact.1.clone().min(band.high.clone()));
        let (low, high) = if low < high { (low, high) } else { exact };
        if &high - &low == Int::ONE {
            return Some(oriented(normal, *rising, high));
        }
        let seen =
            |example: usize| (normal.level(&self.examples.rows[example]), &self.examples.clues[example]);
        let history = (&self.sides[0] | &self.sides[1]).ones().map(seen).collect();
        let gap = Gap { normal, low, high, history };
        let bound =
            gap.hugging(self.examples.meets_corners()).or_else(|| gap.pursuit()).unwrap_or_else(|| {
                let share = (1.0 - (0.6 * if *rising { self.lean } else { -self.lean }).tanh()) / 2.0;
                normal.quantile(&gap.low, &gap.high, share)
            });
        Some(oriented(normal, *rising, bound))
    }
}

/// The bounds above `low` and at most `high`, and how they came to be left.
struct Gap<'a> {
    normal: &'a Normal,
    low: Int,
    high: Int,
    /// The level and the clue of each example on either side, the latest last.
    history: Vec<(Int, &'a Clue)>,
}

impl Gap<'_> {
    /// The examples at either end, the latest first.
    fn ends(&self) -> impl Iterator<Item = &(Int, &Clue)> {
        self.history.iter().rev().filter(|(level, _)| *level == self.low || *level == self.high)
    }

    /// Whether an example refuted a query with a bound along this normal, at most `near` from its level.
    fn came_near(&self, (level, clue): &(Int, &Clue), near: &Int) -> bool {
        let mut parallel = clue.asked.iter().filter(|plane| plane.normal == self.normal.coefficients);
        parallel.any(|plane| (level - &plane.bound).abs() <= *near)
    }

    /// The bound next to the latest corner at an end of the gap that no query of ours put there.
    ///
    /// A solver's corner is on our plane or on the target's. An example is ours if it came within an eighth
    /// of the gap of our bound, so a teacher that hugs the hypothesis is soon met with halving again.
    fn hugging(&self, meets_corners: bool) -> Option<Int> {
        let width = &self.high - &self.low;
        let (near, mut tried) = ((&width >> 3) + Int::ONE, [false; 2]);
        self.ends().filter(|_| width >= Int::from(MIN_HUG)).find_map(|example @ (level, clue)| {
            let upper = *level == self.high;
            tried[usize::from(upper)] |= self.came_near(example, &near);
            let worthwhile = clue.cornered || tried[usize::from(!upper)] && meets_corners;
            (worthwhile && !tried[usize::from(upper)]).then(|| level + Int::from(i32::from(!upper)))
        })
    }

    /// A bound ever nearer to one end of the gap, while counterexamples keep closing in on that end.
    ///
    /// Each step takes as many bits as the earlier ones together, so `b` bits next to a corner take `log b` steps.
    fn pursuit(&self) -> Option<Int> {
        let falling = self.ends().next()?.0 == self.high;
        let distance = |level: &Int| if falling { level - &self.low } else { &self.high - level };
        let width = &self.high - &self.low;
        let (mut steps, mut farthest) = (0, width.clone());
        for example in self.history.iter().rev().take_while(|(level, _)| !distance(level).is_zero()) {
            let distance = distance(&example.0);
            if distance >= farthest && self.came_near(example, &(&distance >> 1)) {
                (steps, farthest) = (steps + 1, distance);
            }
        }
        let leap = (farthest.bits() - width.bits()).min(width.bits() / 2);
        let step = (steps >= PURSUIT && leap > 1).then(|| width >> leap)?;
        Some(if falling { &self.low + step + Int::ONE } else { &self.high - step })
    }
}
