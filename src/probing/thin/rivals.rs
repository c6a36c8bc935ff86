//! The slabs that may hold a cluster, weighed by how well they leave out the points of the other label.
//!
//! Other walls may cut the set, so such a point inside a slab counts against it and does not rule it out.

use rand::prelude::*;
use rustc_hash::FxHashSet;

use super::cluster::Cluster;
use crate::exact::Int;
use crate::exact::vector::{difference, floats, negated, primitive, sum};
use crate::geometry::polynomial::Point;
use crate::numeric::{dot, norm};
use crate::probing::Random;
use crate::probing::knowledge::Knowledge;
use crate::watch::{Watch, Watched};

/// How many slabs are weighed.
const KEPT: usize = 32;
/// Odds are taken to this power, since the slabs that were not kept are missing from them.
const TEMPER: f64 = 0.7;
/// Other walls are expected to cut off at most this share of the points that are tried.
const CUT: f64 = 0.4;
/// What a new point of the set is worth beside what it tells, in nats.
const FIND: f64 = 0.2;

struct Slab {
    normal: Vec<Int>,
    slopes: Vec<f64>,
    /// The levels of the cluster, from its first point.
    filled: (f64, f64),
    /// How much further it may go on either side.
    slack: (f64, f64),
    weight: f64,
}

impl Slab {
    /// The narrowest one with this normal. Its weight is the logarithm of its odds.
    fn new(normal: Vec<Int>, inside: &[Vec<f64>], outside: &[Vec<f64>]) -> Self {
        let slopes = floats(&normal);
        let levels = inside.iter().map(|offset| dot(&slopes, offset));
        let (low, high) = levels.fold((0f64, 0f64), |(low, high), x| (low.min(x), high.max(x)));
        let width = high - low + 1.0;
        let (mut slack, mut likelihood, mut strays) = ((width, width), 1.0, 0.0);
        for level in outside.iter().map(|offset| dot(&slopes, offset)) {
            if level < low {
                slack.0 = slack.0.min(low - level);
            } else if level > high {
                slack.1 = slack.1.min(level - high);
            } else {
                // Laplace's rule of succession.
                strays += 1.0;
                likelihood *= CUT.min(strays / (strays + inside.len() as f64 + 2.0));
            }
        }
        // Short normals and narrow slabs are likelier, and so are walls with many levels to choose from.
        let walls = (slack.0 + 0.15 * width) * (slack.1 + 0.15 * width) / width.powf(2.3);
        let weight = (likelihood * walls).ln() - (slopes.len() as f64) * norm(&slopes).ln();
        Self { normal, slopes, filled: (low, high), slack, weight }
    }

    /// The chance that a point is in the set, if this is its slab and other walls leave it `uncut`.
    fn chance(&self, offset: &[f64], uncut: f64) -> f64 {
        let level = dot(&self.slopes, offset);
        let beyond = ((self.filled.0 - level) / self.slack.0).max((level - self.filled.1) / self.slack.1);
        uncut * (1.0 - beyond).clamp(0.0, 1.0)
    }
}

/// The likeliest slabs, best first, with weights that sum to one.
#[derive(Default)]
pub struct Rivals(Vec<Slab>);

impl Rivals {
    /// Weighs the slabs anew, with their mediants and the cluster's flattest normals.
    pub fn update(
        &mut self,
        cluster: &Cluster,
        known: &Knowledge,
        rng: &mut Random,
        watch: &Watch,
    ) -> Watched<()> {
        let offset = |point: &Point| floats(&difference(point, &cluster.points[0]));
        let inside: Vec<_> = cluster.points.iter().map(offset).collect();
        let others = known
            .records
            .iter()
            .rev()
            .filter(|record| record.label != cluster.label && cluster.room.holds(known, record));
        let outside: Vec<_> = others.take(256).map(|record| offset(&record.point)).collect();
        let mut steps = cluster.flat_normals(1.0, watch)?;
        steps.extend(cluster.flat_normals(1e-3, watch)?);
        let mut normals: Vec<Vec<Int>> =
            self.0.drain(..).map(|slab| slab.normal).chain(steps.clone()).collect();
        let mut seen = FxHashSet::default();
        for _ in 0..3 {
            let canonical = normals.drain(..).map(|normal| primitive(&negated(&normal).max(normal)));
            let fresh =
                canonical.filter(|normal| !normal.iter().all(Int::is_zero) && seen.insert(normal.clone()));
            self.0.extend(fresh.map(|normal| Slab::new(normal, &inside, &outside)));
            self.0.sort_by(|a, b| b.weight.total_cmp(&a.weight));
            self.0.truncate(KEPT);
            for _ in 0..KEPT {
                let [first, second] = [(); 2]
                    .map(|()| &self.0[(rng.random::<f64>().powi(2) * self.0.len() as f64) as usize].normal);
                let step =
                    if rng.random_bool(0.3) { second } else { &steps[rng.random_range(0..steps.len())] };
                normals.push(if rng.random() { sum(first, step) } else { difference(first, step) });
            }
        }
        let best = self.0[0].weight;
        self.0.iter_mut().for_each(|slab| slab.weight = ((slab.weight - best) * TEMPER).exp());
        let total: f64 = self.0.iter().map(|slab| slab.weight).sum();
        self.0.iter_mut().for_each(|slab| slab.weight /= total);
        Ok(())
    }

    /// The likeliest normal.
    pub fn best(&self) -> &[Int] {
        &self.0[0].normal
    }

    /// The normal of a slab, drawn by weight.
    pub fn draw(&self, rng: &mut Random) -> &[Int] {
        &self.0.choose_weighted(rng, |slab| slab.weight).unwrap_or(&self.0[0]).normal
    }

    /// How much the label at this offset from the cluster's first point is expected to tell of the normal.
    pub fn information(&self, offset: &[f64], uncut: f64) -> f64 {
        let entropy = |p: f64| if p > 0.0 { -p * p.ln() - (1.0 - p) * (1.0 - p).ln() } else { 0.0 };
        let chances = self.0.iter().map(|slab| (slab.weight, slab.chance(offset, uncut)));
        let (mean, within) = chances.fold((0.0, 0.0), |(mean, within), (weight, p)| {
            (mean + weight * p, within + weight * entropy(p))
        });
        entropy(mean) - within + FIND * mean
    }
}
