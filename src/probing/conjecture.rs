//! Fits whole formulas to the labelled points, for spaces so cramped that every point is in a corner.
//!
//! The counterexample engine proposes, and points on either side of its boundaries stand in for a teacher.

use rand::prelude::*;

use super::arena::Axis;
use super::crossing::between;
use super::knowledge::Knowledge;
use super::lab::Lab;
use crate::counterexamples::Learner;
use crate::exact::Int;
use crate::geometry::polynomial::Point;
use crate::geometry::shape::{Shape, Test};
use crate::numeric::distance;
use crate::watch::Watched;

/// A facet has no room to be recovered on axes of at most this width.
const CRAMPED: f64 = 32.0;
/// Longer conjectures are slow to find, and remainders may explain the points better.
const LONGEST: usize = 9;
/// This many atoms on cramped axes may be the steps of a staircase that one plane would replace.
const STAIRS: usize = 3;
/// This many atoms that passed no test may be patches on a few planes. Curves need fewer.
const PATCHES: usize = 8;
/// Each probe is the best of at least this many pairs.
const CANDIDATES: usize = 16;

#[derive(Default)]
pub struct Conjecture {
    learner: Option<Learner>,
    /// How many of the records it has been told.
    told: usize,
    /// How many atoms it took for them.
    atoms: usize,
    /// The shapes that were refuted, in order.
    refuted: Vec<Shape>,
}

impl Knowledge {
    /// The most atoms that a conjecture may have to be of use now.
    pub fn conjecture_limit(&self) -> usize {
        let (kinds, widths) = (&self.arena.kinds, &self.arena.widths);
        if kinds.contains(&Axis::Category) || self.atoms.iter().any(|atom| atom.modulus().is_some()) {
            return 0;
        }
        let ordered = kinds.iter().filter(|&&kind| kind != Axis::Flag).count();
        if ordered > 1
            && self.atoms.is_empty()
            && self.moduli.is_empty()
            && widths.iter().all(|&width| width <= CRAMPED)
        {
            return LONGEST;
        }
        let cramped = |axis: usize| widths[axis] <= CRAMPED && kinds[axis] != Axis::Flag;
        let stairs = self
            .atoms
            .iter()
            .filter(|atom| atom.test == Test::AT_LEAST && atom.axes(&self.lift).all(cramped));
        let patches = self.atoms.iter().filter(|atom| !atom.proving.sure && self.flats.is_empty());
        let due = stairs.count() >= STAIRS
            || patches.count() >= if self.lift.is_linear() { PATCHES } else { STAIRS };
        if due { LONGEST.min(self.atoms.len() - 1) } else { 0 }
    }
}

impl Lab<'_> {
    /// A shape of at most `limit` atoms that fits every point and passes tests on its boundaries.
    pub fn conjecture(&mut self, state: &mut Conjecture, limit: usize) -> Watched<Option<Shape>> {
        if state.atoms > limit || limit == 0 {
            return Ok(None);
        }
        let (bounds, lift) = (&self.known.arena.bounds, &self.known.lift);
        let learner = state
            .learner
            .get_or_insert_with(|| Learner::new(bounds.clone(), lift.clone(), self.rng.random()));
        loop {
            self.known.records[state.told..]
                .iter()
                .for_each(|record| learner.tell(&record.point, record.label));
            state.told = self.known.records.len();
            let shape = learner.propose_within(limit + 3, self.watch)?;
            state.atoms = shape.as_ref().map_or(2 * limit, |shape| shape.atoms.len());
            match shape {
                Some(shape) if self.refutes(&shape, &state.refuted)? => state.refuted.push(shape),
                shape => return Ok(shape.filter(|shape| shape.atoms.len() <= limit)),
            }
        }
    }

    /// Asks about the points on the shape's boundaries that are most in doubt, until one shows it wrong.
    fn refutes(&mut self, shape: &Shape, earlier: &[Shape]) -> Watched<bool> {
        let size = shape.atoms.len() * self.known.arena.dimension();
        let probes = (7 + 3 * size / 2) * if self.alone { 5 } else { 1 };
        for _ in 0..probes.div_ceil(self.workers) {
            let mut batch: Vec<Point> =
                (0..CANDIDATES + 4 * self.workers).flat_map(|_| self.astride_boundary(shape)).collect();
            batch.retain(|point| self.known.find(point).is_none());
            let doubt = |point: Point| (self.doubt(shape, earlier, &point), point);
            let mut batch: Vec<(f64, Point)> = batch.into_iter().map(doubt).collect();
            batch.sort_by(|a, b| b.0.total_cmp(&a.0));
            batch.truncate(self.workers);
            self.speculate(batch.iter().map(|(_, point)| &point[..]))?;
            for (_, point) in batch {
                if self.ask(&point)? != shape.holds(&point) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// How much the shapes before it, and the nearest records, speak against the shape's label for a point.
    fn doubt(&self, shape: &Shape, earlier: &[Shape], point: &[Int]) -> f64 {
        let (label, position) = (shape.holds(point), self.known.arena.relative(point));
        let mut nearest = [1.0f64; 2];
        for record in self.known.records.iter().rev().take(512) {
            let nearest = &mut nearest[usize::from(record.label == label)];
            *nearest = nearest.min(distance(&record.position, &position));
        }
        let dissent = earlier.iter().rev().take(6).filter(|rival| rival.holds(point) != label).count();
        dissent as f64 + 10.0 * (nearest[1] - nearest[0])
    }

    /// Two neighbours that the shape tells apart, if it has any, and otherwise a random point.
    fn astride_boundary(&mut self, shape: &Shape) -> Vec<Point> {
        let mut near = self.known.arena.random(self.rng);
        let label = shape.holds(&near);
        let others = self.known.records.iter().filter(|record| record.label != label);
        let Some(far) = others.choose(self.rng).filter(|_| self.rng.random_bool(0.85)) else {
            return vec![near];
        };
        let mut far = far.point.clone();
        loop {
            let middle = between(&near, &far, 1, 2);
            if middle == near || middle == far {
                return vec![near, far];
            }
            *(if shape.holds(&middle) == label { &mut near } else { &mut far }) = middle.clone();
        }
    }
}
