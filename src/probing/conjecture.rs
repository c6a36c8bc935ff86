//! Fits whole formulas to the labelled points, for spaces so cramped that every point is in a corner.
//!
//! The counterexample engine proposes, and points on either side of its boundaries stand in for a teacher.

use rand::prelude::*;

use super::arena::Axis;
use super::atom::Test;
use super::crossing::between;
use super::knowledge::Knowledge;
use super::lab::Lab;
use crate::counterexamples::Learner;
use crate::geometry::polynomial::Point;
use crate::geometry::shape::Shape;
use crate::watch::Watched;

/// A facet has no room to be recovered on axes of at most this width.
const CRAMPED: f64 = 32.0;
/// Longer conjectures are slow to find, and remainders may explain the points better.
const LONGEST: usize = 9;
/// This many atoms on cramped axes may be the steps of a staircase that one plane would replace.
const STAIRS: usize = 3;
/// This many atoms that passed no test may be patches on a few planes. Curves need fewer.
const PATCHES: usize = 8;

#[derive(Default)]
pub struct Conjecture {
    learner: Option<Learner>,
    /// How many of the records it has been told.
    told: usize,
    /// How many atoms it took for them.
    atoms: usize,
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
        let stairs =
            self.atoms.iter().filter(|atom| atom.test == Test::AtLeast && atom.axes(&self.lift).all(cramped));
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
                Some(shape) if self.refutes(&shape)? => {}
                shape => return Ok(shape.filter(|shape| shape.atoms.len() <= limit)),
            }
        }
    }

    fn refutes(&mut self, shape: &Shape) -> Watched<bool> {
        let pairs =
            (10 + 2 * shape.atoms.len() * self.known.arena.dimension()) * if self.alone { 3 } else { 1 };
        for _ in 0..pairs.div_ceil(self.workers) {
            let batch: Vec<Point> = (0..self.workers).flat_map(|_| self.astride_boundary(shape)).collect();
            self.speculate(batch.iter().map(|point| &point[..]))?;
            for point in batch {
                if self.ask(&point)? != shape.holds(&point) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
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
