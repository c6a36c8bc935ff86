//! Turns version spaces into the integer planes to ask about.
//!
//! Asking about a version space's centre earns about a bit whatever the answer. A teacher that answers
//! with corners allows more, since a corner that is not on our plane is on the target's. Each such guess
//! that fails is followed by one at the centre again.

use super::planes::{Band, Cone, Examples, Fit, Form, Normal, Phantom, Sides, System};
use crate::exact::{Int, vector};
use crate::geometry::polynomial::Halfspace;
use crate::logic::{Formula, Gate};

/// After this many counterexamples in a row on one side, the plane is tried against the other side.
const STREAK: usize = 3;
/// From then on, each one moves the plane this many deviations further away.
const GALLOP: f64 = 0.6;
/// The squared distance from the centre, in deviations for each axis, that rounding may cost.
const TOLERANCE: f64 = 0.05;
/// A gap of fewer levels is just halved.
const MIN_HUG: i32 = 4;

/// For each atom: 1 if making it true can only make the formula true, -1 if only false, else 0.
pub fn polarities(formula: &Formula, atoms: usize) -> Vec<f64> {
    fn visit(formula: &Formula, in_parity: bool, seen: &mut [[bool; 2]]) {
        match formula {
            Formula::Constant(_) => {}
            Formula::Literal(atom, _) if in_parity => seen[*atom] = [true; 2],
            Formula::Literal(atom, sign) => seen[*atom][usize::from(*sign)] = true,
            Formula::Node(gate, operands) => {
                operands.iter().for_each(|operand| visit(operand, in_parity || *gate == Gate::Xor, seen));
            }
        }
    }
    let mut seen = vec![[false; 2]; atoms];
    visit(formula, false, &mut seen);
    seen.iter().map(|&[negated, plain]| f64::from(plain) - f64::from(negated)).collect()
}

/// The choice of one plane for one atom.
pub struct Choice<'a> {
    pub examples: &'a Examples,
    /// The examples that the plane must keep false and true.
    pub sides: &'a Sides,
    /// How many deviations to move towards a larger true side.
    pub lean: f64,
}

impl Choice<'_> {
    /// A plane that keeps the sides, checked exactly. `None` if doubles misled the search.
    pub fn plane(&self, fit: &Fit) -> Option<Halfspace> {
        match &fit.form {
            Form::Snapped(band) => self.in_band(band),
            Form::Free(cone) => self.in_cone(cone, &self.pins(cone)).or_else(|| self.in_cone(cone, &[])),
        }
    }

    /// How far a run of corners on one side has gone past what chance explains, if the newest presses.
    fn overrun(&self, cone: &Cone) -> Option<usize> {
        let newest = self.examples.len() - 1;
        let side = &self.sides[usize::from(self.sides[1].get(newest))];
        let run = (0..=newest).rev().take_while(|&example| side.get(example)).count();
        (run >= STREAK && self.examples.meets_corners() && cone.pressing.contains(&newest))
            .then(|| run + 1 - STREAK)
    }

    /// Pressing examples that are likely to lie on the target's boundary, the likeliest first.
    fn suspects(&self, cone: &Cone) -> Vec<usize> {
        let (examples, mut suspects) = (self.examples, cone.pressing.clone());
        if let Some(excess) = self.overrun(cone) {
            let opposite = &self.sides[usize::from(!self.sides[1].get(examples.len() - 1))];
            let depth = |example: &usize| cone.depth(&examples.rows[*example]).abs();
            suspects.retain(|&example| opposite.get(example));
            suspects.sort_by(|a, b| depth(a).total_cmp(&depth(b)));
            suspects.truncate(excess);
        } else {
            let held = &self.sides[0] | &self.sides[1];
            suspects.retain(|&example| held.get(example) && examples.clues[example].is_striking());
            suspects.sort_unstable_by(|a, b| b.cmp(a));
        }
        suspects
    }

    /// Neighbours across the boundary, made up for as many suspects as one plane can pass by.
    fn pins(&self, cone: &Cone) -> Vec<Phantom> {
        let (mut phantoms, mut frame, slopes) = (Vec::new(), cone.frame.clone(), cone.sways());
        for example in self.suspects(cone) {
            let (side, mut row) = (self.sides[1].get(example), self.examples.rows[example].clone());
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

    fn in_cone(&self, known: &Cone, phantoms: &[Phantom]) -> Option<Halfspace> {
        let mut system =
            System::new(self.examples, self.sides, phantoms, known.frame.support(), Some(&known.frame));
        let mut cone = system.cone()?;
        if !phantoms.is_empty()
            && let Some(band) = self.examples.likely_band(&cone, self.sides)
        {
            return self.in_band(&band);
        }
        cone.lean(&system, self.lean);
        if let Some(excess) = self.overrun(known) {
            let newest = self.examples.rows.last()?;
            cone.retreat(&system, newest, GALLOP * excess as f64);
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

    /// The bound that halves the likely ones, unless an end of the gap is likelier.
    fn in_band(&self, band: &Band) -> Option<Halfspace> {
        let Band { normal, rising, .. } = band;
        let gap = self.examples.gap(normal, *rising, self.sides)?;
        let (low, high) = (gap.0.clone().max(band.low.clone()), gap.1.clone().min(band.high.clone()));
        let (low, high) = if low < high { (low, high) } else { gap };
        let at_end = |example: usize| {
            let level = normal.level(&self.examples.rows[example]);
            (level == low || level == high).then_some((example, level == high, level))
        };
        let mut ends: Vec<End> = (&self.sides[0] | &self.sides[1]).ones().filter_map(at_end).collect();
        ends.reverse();
        let bound = self.hugging(normal, &ends, &high - &low).unwrap_or_else(|| {
            let share = (1.0 - (0.6 * if *rising { self.lean } else { -self.lean }).tanh()) / 2.0;
            normal.quantile(&low, &high, share)
        });
        Some(oriented(normal, *rising, bound))
    }

    /// The bound next to the latest corner at an end of the gap that no query of ours put there.
    ///
    /// A solver's corner is on our plane or on the target's. An example is ours if it came within an eighth
    /// of the gap of our bound, so a teacher that hugs the hypothesis is soon met with halving again.
    fn hugging(&self, normal: &Normal, ends: &[End], gap: Int) -> Option<Int> {
        let (near, mut tried) = ((&gap >> 3) + Int::ONE, [false; 2]);
        ends.iter().filter(|_| gap >= Int::from(MIN_HUG)).find_map(|(example, upper, level)| {
            let (clue, end) = (&self.examples.clues[*example], usize::from(*upper));
            let mut asked = clue.asked.iter().filter(|plane| plane.normal == normal.coefficients);
            tried[end] |= asked.any(|plane| (level - &plane.bound).abs() <= near);
            let worthwhile = clue.cornered || tried[1 - end] && self.examples.meets_corners();
            (worthwhile && !tried[end]).then(|| level + Int::from(i32::from(!upper)))
        })
    }
}

/// An example at an end of a gap, whether that is the upper one, and its level.
type End = (usize, bool, Int);

/// The halfspace from the level `bound` up, or else its complement.
fn oriented(normal: &Normal, rising: bool, bound: Int) -> Halfspace {
    let upper = Halfspace { normal: normal.coefficients.clone(), bound };
    if rising { upper } else { upper.complement() }
}
