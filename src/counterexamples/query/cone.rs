//! The plane to ask about while an atom's normal is open.

use super::{Choice, oriented};
use crate::counterexamples::planes::{Cone, Normal, Phantom, System};
use crate::exact::{Int, vector};
use crate::geometry::polynomial::Halfspace;

/// After this many counterexamples in a row on one side, the plane is tried against the other side.
const STREAK: usize = 3;
/// From then on, each one moves the plane this many deviations further away.
const GALLOP: f64 = 0.9;
/// The squared distance from the centre, in deviations for each axis, that rounding may cost.
const TOLERANCE: f64 = 0.06;

impl Choice<'_> {
    /// A short integer plane near the centre of the cone, or further from a run of corners.
    pub(super) fn in_cone(&self, cone: &Cone) -> Option<Halfspace> {
        let overrun = self.overrun(cone);
        let pins = self.pins(cone, overrun);
        self.between(cone, &pins, overrun).or_else(|| self.between(cone, &[], overrun))
    }

    /// How far a run of corners on one side has gone past what chance explains, if the newest presses.
    fn overrun(&self, cone: &Cone) -> usize {
        let newest = self.examples.len() - 1;
        let side = &self.sides[usize::from(self.sides[1].get(newest))];
        let run = (0..=newest).rev().take_while(|&example| side.get(example)).count();
        let presses = self.examples.meets_corners() && cone.pressing.contains(&newest);
        if presses { (run + 1).saturating_sub(STREAK) } else { 0 }
    }

    /// Neighbours across the boundary, made up for up to `count` of the examples that a run closes in on.
    fn pins(&self, cone: &Cone, count: usize) -> Vec<Phantom> {
        let side = !self.sides[1].get(self.examples.len() - 1);
        let standing = |&example: &usize| count > 0 && self.sides[usize::from(side)].get(example);
        let mut suspects: Vec<usize> = cone.pressing.iter().copied().filter(standing).collect();
        let depth = |example: &usize| cone.depth(&self.examples.rows[*example]).abs();
        suspects.sort_by(|a, b| depth(a).total_cmp(&depth(b)));
        let (mut phantoms, mut frame, slopes) = (Vec::new(), cone.frame.clone(), cone.sways());
        for example in suspects.into_iter().take(count) {
            let mut row = self.examples.rows[example].clone();
            for (&feature, slope) in cone.frame.support().iter().zip(&slopes) {
                row[feature] += Int::from(if (*slope > 0.0) == side { -1 } else { 1 });
            }
            phantoms.push((row, !side));
            let mut system = System::new(self.examples, self.sides, &phantoms, frame.support(), Some(&frame));
            match system.separate() {
                Some(_) => frame = system.frame,
                None => _ = phantoms.pop(),
            }
        }
        phantoms
    }

    /// A plane that keeps these phantoms as well as the sides.
    fn between(&self, known: &Cone, phantoms: &[Phantom], overrun: usize) -> Option<Halfspace> {
        let mut system =
            System::new(self.examples, self.sides, phantoms, known.frame.support(), Some(&known.frame));
        let mut cone = system.cone()?;
        if !phantoms.is_empty()
            && let Some(band) = self.examples.likely_band(&cone, self.sides)
        {
            return self.in_band(&band);
        }
        cone.lean(&system, self.lean);
        if overrun > 0 {
            cone.retreat(&system, self.examples.rows.last()?, GALLOP * overrun as f64);
        }
        self.near_centre(&cone)
    }

    /// The shortest integer plane that is about as good a query as the centre.
    fn near_centre(&self, cone: &Cone) -> Option<Halfspace> {
        let tolerance = TOLERANCE * cone.frame.size() as f64;
        let planes = (1..12).flat_map(|step| cone.integer_planes(0.25f64.powi(step)));
        planes.filter(|&(distance, _)| distance < tolerance).find_map(|(_, plane)| {
            let (coefficients, constant) =
                (cone.frame.normal(&plane, self.examples.features()), plane.last()?);
            let (normal, rising) = Normal::along(&coefficients, &self.examples.scale)?;
            let (low, high) = self.examples.gap(&normal, rising, self.sides)?;
            let level = if rising { -constant } else { constant.clone() };
            let bound = level.div_euclid(&vector::content(&coefficients)) + Int::ONE;
            Some(oriented(&normal, rising, bound.clamp(low + Int::ONE, high)))
        })
    }
}
