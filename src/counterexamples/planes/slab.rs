//! Thin slabs. Neither of a slab's two planes explains much alone, so no single change finds them.

use std::sync::Arc;

use rand::prelude::*;
use rand_pcg::Pcg64Mcg;

use super::Examples;
use super::atom::Atom;
use super::linear::reduce;
use super::prior::{Normal, log2};
use crate::exact::Int;
use crate::logic::Bits;

/// The most examples that a slab's normal is fitted to.
const MAX_POINTS: usize = 12;
/// A slab is thin if it takes up this many bits less than the range.
const THIN_BITS: f64 = 7.0;
/// Doubles reduce edges of up to this many bits.
const EDGE_BITS: f64 = 40.0;

impl Examples {
    /// The sides of a thin slab with a short normal around all examples of one label, if a try finds one.
    pub fn thin_slab(&mut self, label: bool, rng: &mut Pcg64Mcg) -> Option<Vec<Arc<Atom>>> {
        let (inside, features) = (self.labels.equal_to(label), self.features());
        let points = inside.ones().sample(rng, MAX_POINTS);
        let (origin, others) = points.split_first().filter(|(_, others)| !others.is_empty())?;
        let range = self.scale.feature_bits() as f64;
        let unit = Int::ONE << (range - rng.random::<f64>() * range.min(EDGE_BITS)) as usize;
        // Each row is a normal, and then its product with each edge, in units of a guess at the width.
        let width = features + others.len();
        let entry = |at: usize| {
            let (feature, column) = (at / width, at % width);
            let edge = |other: usize| &self.rows[others[other]][feature] - &self.rows[*origin][feature];
            column
                .checked_sub(features)
                .map_or(f64::from(feature == column), |other| edge(other).ratio(&unit))
        };
        let mut rows: Vec<f64> = (0..features * width).map(entry).collect();
        reduce(&mut rows, width, |_| {});
        let shortest: Vec<Int> = rows[..features].iter().map(|&entry| Int::round(entry)).collect();
        let normal = Arc::new(Normal::along(&shortest, &self.scale)?.0);
        let levels = || inside.ones().map(|example| normal.level(&self.rows[example]));
        let (least, greatest) = (levels().min()?, levels().max()?);
        if log2(&(&normal.ceiling - &normal.floor)) < log2(&(&greatest - &least)) + THIN_BITS {
            return None;
        }
        let place = self.remember(&normal);
        let levels = &self.directions[place].levels;
        let beyond: [Bits; 2] = [
            levels.iter().map(|level| *level < least).collect(),
            levels.iter().map(|level| *level > greatest).collect(),
        ];
        let shared = [normal];
        let side = |outside| Some(Atom::new(self.fit([outside, inside.clone()], &shared, None)?.1, self));
        beyond.into_iter().filter(Bits::any).map(side).collect()
    }
}
