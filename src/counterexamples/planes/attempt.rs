//! The plane of least bits plus errors, among those that get one example right.

use std::sync::Arc;

use rand::prelude::*;
use rand_pcg::Pcg64Mcg;

use super::atom::{Fit, Form};
use super::fitting::Cheapest;
use super::prior::Normal;
use super::sweep::Sweep;
use super::system::System;
use super::walls::Wall;
use super::{Examples, Sides};
use crate::exact::Int;
use crate::numeric::dot;

/// The weight of the example that must come out right.
const FORCED: f64 = 1e5;
/// About what a feature adds to the price of a plane.
const FEATURE_BITS: f64 = 4.0;

/// What a plane should do.
pub struct Attempt<'a> {
    /// The examples that should be false, and true.
    pub wanted: Sides,
    /// The one among them that must come out right.
    pub forced: usize,
    /// The price of an error, by example.
    pub weights: &'a [f64],
    /// The features to use, or fewer.
    pub support: Vec<usize>,
    /// A plane to start from.
    pub start: Option<&'a Fit>,
    /// The normals that are paid for.
    pub shared: &'a [Arc<Normal>],
    /// The least that a new normal is likely to cost.
    pub floor: f64,
    /// The price to beat.
    pub limit: f64,
    /// How often to look for a new normal when no plane fits all the examples.
    pub obliqueness: f64,
}

impl Attempt<'_> {
    fn weight(&self, example: usize) -> f64 {
        if example == self.forced { FORCED } else { self.weights[example] }
    }

    /// The cheapest fit found under the limit, and its price with that of its errors.
    pub fn run(&self, examples: &Examples, rng: &mut Pcg64Mcg) -> Option<(f64, Fit)> {
        let known = self.along_known_normals(examples);
        let free = self.freely(examples, known.price, rng).filter(|(price, _)| *price < known.price);
        free.or_else(|| {
            let (band, bits) = known.band?;
            let mut sides = self.wanted.clone();
            examples.with_levels(&band.normal, |levels| {
                let upper = levels.iter().map(|level| *level > band.low).collect();
                sides[usize::from(band.rising)] &= &upper;
                sides[usize::from(!band.rising)] &= &!upper;
            });
            Some((known.price, Fit { form: Form::Snapped(band), bits, sides, beaten: None }))
        })
    }

    /// Tries every bound along every known normal.
    fn along_known_normals(&self, examples: &Examples) -> Cheapest<'_> {
        let (side, mut pulls, mut total) = (self.wanted[1].get(self.forced), vec![0.0; examples.len()], 0.0);
        for example in self.wanted[usize::from(side)].ones() {
            pulls[example] = self.weight(example);
            total += pulls[example];
        }
        self.wanted[usize::from(!side)].ones().for_each(|example| pulls[example] = -self.weights[example]);
        let mut cheapest = Cheapest::under(self.limit, self.shared);
        for direction in &examples.directions {
            let least = direction
                .walls
                .iter()
                .map(Wall::bits)
                .fold(cheapest.normal_price(&direction.normal), f64::min);
            if least < cheapest.price {
                direction.for_each_cut(&pulls, total, side, cheapest.price - least, |cut| {
                    let gap = (direction.levels[cut.below].clone(), direction.levels[cut.above].clone());
                    cheapest.offer(&direction.normal, &direction.walls, cut.rising, gap, cut.loss);
                    cheapest.price - least
                });
            }
        }
        cheapest
    }

    /// Fits all wanted examples if a plane can, else those that the best plane of a sweep gets right.
    fn freely(&self, examples: &Examples, limit: f64, rng: &mut Pcg64Mcg) -> Option<(f64, Fit)> {
        if examples.features() < 2 || self.floor >= limit {
            return None;
        }
        let mut system =
            System::new(examples, &self.wanted, &[], &self.support, self.start.and_then(Fit::frame));
        let (mut sides, mut loss) = (self.wanted.clone(), 0.0);
        if system.separate().is_none() {
            if self.floor + 2.0 >= limit || !rng.random_bool(self.obliqueness) {
                return None;
            }
            let system = system.at_root();
            let weights: Vec<f64> = system.sources.iter().map(|&(example, _)| self.weight(example)).collect();
            let plane = self.first_plane(&system, rng);
            let mut best = Sweep::new(system.rows, &weights, plane, rng);
            if best.loss + self.floor < limit + 2.0 * FEATURE_BITS && rng.random() {
                best = best.thinned(FEATURE_BITS, rng);
            }
            loss = best.loss;
            if loss + self.floor >= limit {
                return None;
            }
            for row in best.violated() {
                let (example, side) = system.sources[row];
                sides[usize::from(side)].set(example, false);
            }
        }
        let (price, fit) = examples.fit(sides, self.shared, self.start)?;
        Some((price + loss, fit))
    }

    /// The start's central plane in a root frame, else a random plane through the forced example.
    fn first_plane(&self, system: &System, rng: &mut Pcg64Mcg) -> Vec<f64> {
        let (frame, size) = (&system.frame, system.frame.size());
        let Some(start) = self.start else {
            let through = frame.place(&system.examples.rows[self.forced]);
            let mut plane: Vec<f64> = (0..size).map(|_| rng.random::<f64>() - 0.5).collect();
            plane[size - 1] = -dot(&plane[..size - 1], &through) / through[size - 1];
            return plane;
        };
        // Each feature's sway, and then the plane's value at the centre, as the prior measures them.
        let sways: Vec<f64> = match &start.form {
            Form::Free(cone) => cone.sways(),
            Form::Snapped(band) => {
                let (normal, widths) = (&band.normal, &system.examples.scale.widths);
                let unit = (&normal.ceiling - &normal.floor) * Int::from(if band.rising { 1 } else { -1 });
                let offset = (&normal.floor + &normal.ceiling - &band.low - &band.high).ratio(&unit);
                let sways =
                    normal.support.iter().map(|&k| (&normal.coefficients[k] * &widths[k]).ratio(&unit));
                sways.chain([offset / super::prior::Scale::offset_spread(normal.support.len())]).collect()
            }
        };
        let used = start.support().len();
        let sway = |axis: usize| match frame.support().get(axis) {
            Some(feature) => start.support().binary_search(feature).map_or(0.0, |place| sways[place]),
            None => sways[used] * (used as f64 / (size - 1) as f64).sqrt(),
        };
        (0..size).map(|axis| sway(axis) / frame.prior[axis * (size + 1)]).collect()
    }
}
