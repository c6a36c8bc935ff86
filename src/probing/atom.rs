//! The tests that cut the space into cells.

use super::arena::{Arena, units_between};
use crate::exact::Int;
use crate::exact::vector::dot;
use crate::geometry::polynomial::{Halfspace, Lift, Point};
use crate::geometry::shape::Test;
use crate::numeric::norm;

/// Where an atom was tested.
#[derive(Clone)]
pub struct Proving {
    pub origin: Point,
    /// How far from the origin, in grid units.
    pub reach: f64,
    /// Whether it passed tests that a wrong atom would almost surely have failed.
    pub sure: bool,
}

impl Proving {
    /// For an atom that cannot be tilted.
    pub fn exact(origin: &[Int]) -> Self {
        Self { origin: origin.to_vec(), reach: f64::INFINITY, sure: true }
    }
}

pub struct Atom {
    /// In canonical form, if the test is `AT_LEAST`. `EQUAL` tests a category's code.
    pub halfspace: Halfspace,
    pub test: Test,
    pub proving: Proving,
}

impl Atom {
    pub fn plane(halfspace: &Halfspace, proving: Proving) -> Self {
        Self { halfspace: halfspace.canonical().0, test: Test::AT_LEAST, proving }
    }

    /// A test of one variable, which cannot be tilted.
    pub fn on_axis(lift: &Lift, axis: usize, test: Test, bound: &Int, origin: &[Int]) -> Self {
        Self { halfspace: threshold(lift, axis, bound.clone()), test, proving: Proving::exact(origin) }
    }

    /// Whether it may be only a patch on another atom. No test rules that out among curves.
    pub fn is_doubtful(&self, lift: &Lift) -> bool {
        !self.proving.sure || !lift.is_linear()
    }

    #[inline]
    pub fn holds(&self, lifted: &[Int]) -> bool {
        self.test.passes(dot(&self.halfspace.normal, lifted), &self.halfspace.bound)
    }

    /// Whether its boundary is one flat plane.
    pub fn is_linear(&self, lift: &Lift) -> bool {
        self.test == Test::AT_LEAST && self.halfspace.normal[lift.dimension()..].iter().all(Int::is_zero)
    }

    pub fn modulus(&self) -> Option<&Int> {
        self.test.modulus.as_ref()
    }

    /// The variables that it uses, as often as they occur.
    pub fn axes<'a>(&'a self, lift: &'a Lift) -> impl Iterator<Item = usize> + 'a {
        let used = lift.monomials().iter().zip(&self.halfspace.normal).filter(|(_, c)| !c.is_zero());
        used.flat_map(|(monomial, _)| monomial.iter().copied())
    }

    /// How gladly a formula does without it.
    pub fn cost(&self) -> f64 {
        let bits = self.modulus().map_or(self.halfspace.bits() as f64, |modulus| modulus.to_f64().log2());
        bits + if self.proving.sure { 0.0 } else { 1000.0 }
    }

    /// Whether a slight error in this atom could have put the point on its wrong side.
    pub fn in_doubt(&self, point: &[Int], lift: &Lift, arena: &Arena) -> bool {
        if self.test != Test::AT_LEAST {
            return false;
        }
        let depth = (self.halfspace.level(&lift.apply(point)).to_f64() + 0.5).abs();
        if !self.is_linear(lift) {
            return depth <= 2.0 * norm(&self.gradient(point, lift));
        }
        let tilt = || 1.0 + 4.0 * units_between(point, &self.proving.origin) / self.proving.reach;
        let swing = arena.swing(&self.halfspace.normal);
        depth <= swing / 256.0 && depth <= tilt().max(swing * 1e-9)
    }

    /// How the level changes with a step along each axis.
    pub fn gradient(&self, point: &[Int], lift: &Lift) -> Vec<f64> {
        let level = |point: &[Int]| self.halfspace.level(&lift.apply(point));
        let (here, mut next) = (level(point), point.to_vec());
        let slope = |axis: usize| {
            next[axis] += Int::ONE;
            let rise = level(&next) - &here;
            next[axis] -= Int::ONE;
            rise.to_f64()
        };
        (0..point.len()).map(slope).collect()
    }
}

/// `x[axis] >= bound`.
pub fn threshold(lift: &Lift, axis: usize, bound: Int) -> Halfspace {
    Halfspace {
        normal: (0..lift.monomials().len()).map(|other| Int::from(i64::from(other == axis))).collect(),
        bound,
    }
}

/// The halfspace with a linear normal, and zeros for the higher monomials.
pub fn padded(lift: &Lift, normal: &[Int], bound: Int) -> Halfspace {
    let mut normal = normal.to_vec();
    normal.resize(lift.monomials().len(), Int::ZERO);
    Halfspace { normal, bound }
}
