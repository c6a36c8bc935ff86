//! Draws grid points that are near an anchor, inside thin bands and close to a plane, all at once.
//!
//! Those wishes make one metric. In a basis of the grid reduced under it, rounding honours them all.

use rand::prelude::*;
use rand_distr::StandardNormal;

use super::Random;
use super::room::Band;
use crate::exact::Int;
use crate::exact::lattice::{Frame, reduce_under};
use crate::exact::vector::{add_multiple, dot, identity};
use crate::geometry::polynomial::Point;
use crate::watch::{Watch, Watched};

/// The deviation that a draw is allowed from an equation, in levels.
const EXACT: f64 = 1e-3;
/// Rounding by weights this large leaves an error that is worth another pass.
const COARSE: f64 = 1e4;

pub struct Cloud<'a> {
    steps: Vec<Vec<Int>>,
    frame: Frame,
    bands: &'a [Band],
}

/// The unit steps along the axes with a radius.
pub fn free_steps(radii: &[f64]) -> Vec<Vec<Int>> {
    identity(radii.len())
        .into_iter()
        .zip(radii)
        .filter(|(_, radius)| **radius > 0.0)
        .map(|(step, _)| step)
        .collect()
}

fn tolerance(band: &Band) -> f64 {
    ((&band.high - &band.low).to_f64() / 4.0).max(EXACT)
}

impl<'a> Cloud<'a> {
    /// A cloud with no plane to keep to.
    pub fn within(bands: &'a [Band], radii: &[f64], watch: &Watch) -> Watched<Self> {
        Self::new(free_steps(radii), bands, radii, |_| 0.0, watch)
    }

    /// `steps` generate the moves, and `slope` says by how many tolerances a move leaves the plane.
    pub fn new(
        mut steps: Vec<Vec<Int>>,
        bands: &'a [Band],
        radii: &[f64],
        slope: impl Fn(&[Int]) -> f64,
        watch: &Watch,
    ) -> Watched<Self> {
        // A repeating band adds an entry to the steps, which counts whole periods.
        let dimension = radii.len();
        if steps.first().is_none_or(|step| step.len() == dimension) {
            let width = dimension + bands.iter().filter(|band| band.modulus.is_some()).count();
            steps.iter_mut().for_each(|step| step.resize(width, Int::ZERO));
            if width > dimension {
                steps.extend(identity(width).split_off(dimension));
            }
        }
        let place = |step: &[Int], image: &mut [f64]| {
            let (step, mut turns) = (&step[..dimension], step[dimension..].iter());
            let along =
                step.iter().zip(radii).map(|(x, radius)| if x.is_zero() { 0.0 } else { x.to_f64() / radius });
            let across = bands.iter().map(|band| {
                let periods = band.modulus.as_ref().and_then(|modulus| Some(modulus * turns.next()?));
                (dot(&band.normal, step) - periods.unwrap_or_default()).to_f64() / tolerance(band)
            });
            image.iter_mut().zip(along.chain(across).chain([slope(step)])).for_each(|(x, value)| *x = value);
        };
        let frame = reduce_under(&mut steps, radii.len() + bands.len() + 1, place, watch)?;
        Ok(Self { steps, frame, bands })
    }

    /// The reduced steps, from which a similar cloud is quickly made.
    pub fn into_steps(self) -> Vec<Vec<Int>> {
        self.steps
    }

    /// A random point around an anchor that is `height` tolerances off the plane.
    pub fn draw(&self, anchor: &[Int], height: f64, rng: &mut Random) -> Point {
        self.walk(anchor, &self.weights(anchor, height, || rng.sample(StandardNormal)))
    }

    /// The point near this one that is best placed.
    pub fn snap(&self, mut point: Point, height: impl Fn(&[Int]) -> f64) -> Point {
        for _ in 0..24 {
            let weights = self.weights(&point, height(&point), || 0.0);
            point = self.walk(&point, &weights);
            if weights.iter().all(|weight| weight.abs() < COARSE) {
                break;
            }
        }
        point
    }

    fn weights(&self, anchor: &[Int], height: f64, noise: impl FnMut() -> f64) -> Vec<f64> {
        let to_middle = |band: &Band| {
            (&band.low + &band.high - (band.value(anchor) << 1)).to_f64() / 2.0 / tolerance(band)
        };
        let stay = anchor.iter().map(|_| 0.0);
        let target: Vec<f64> = stay.chain(self.bands.iter().map(to_middle)).chain([-height]).collect();
        self.frame.nearest(&target, noise)
    }

    fn walk(&self, anchor: &[Int], weights: &[f64]) -> Point {
        let mut point = anchor.to_vec();
        self.steps
            .iter()
            .zip(weights)
            .for_each(|(step, &weight)| add_multiple(&mut point, &Int::round(weight), step));
        point
    }
}
