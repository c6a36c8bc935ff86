//! Spreads a cluster along a slab. Its middle plane is refitted after each point, so it can reach ever further.

use rand::prelude::*;

use super::cluster::Cluster;
use crate::exact::Int;
use crate::exact::vector::{difference, dot};
use crate::geometry::polynomial::Point;
use crate::numeric::{self, Matrix, add_scaled, norm, scale};
use crate::probing::arena::moved;
use crate::probing::cloud::{Cloud, free_steps};
use crate::probing::crossing::Crossing;
use crate::probing::lab::Lab;
use crate::probing::room::Band;
use crate::probing::tune; //DEBUG
use crate::watch::Watched;

/// Normals are worth a test when all others spread the points this many times as far.
pub const FLATTER: f64 = 2.5;
/// A slab whose points deviate this many units from its middle has room for the recovery of a facet.
const ROOMY: f64 = 2.5;

/// What became of a cluster.
pub enum Growth {
    /// It fills these bands.
    Fills(Vec<Band>),
    /// It is thick enough to have facets, and thinnest in this direction.
    Thick(Vec<f64>),
    Stuck,
}

/// The least-squares plane of a cluster, over offsets from its first point.
struct Middle {
    mean: Vec<f64>,
    normal: Vec<f64>,
    deviation: f64,
    /// The inverse of the points' scatter matrix.
    precision: Matrix,
}

fn floats(step: &[Int]) -> Vec<f64> {
    step.iter().map(Int::to_f64).collect()
}

impl Middle {
    fn of(cluster: &Cluster) -> Option<Self> {
        let (dimension, count) = (cluster.dimension(), cluster.points.len() as f64);
        let mut mean = floats(&cluster.outwards());
        scale(&mut mean, count.recip());
        let mut scatter = Matrix::from_fn(dimension, dimension, |i, j| if i == j { 1e-6 } else { 0.0 });
        for point in &cluster.points {
            let mut offset = floats(&difference(point, &cluster.points[0]));
            add_scaled(&mut offset, -1.0, &mean);
            scatter.add_outer(1.0, &offset);
        }
        // The known slabs are thin too, and must not pass for the one that is sought.
        for normal in cluster.room.slabs().map(|band| floats(&band.normal)) {
            scatter.add_outer((cluster.extent() / norm(&normal)).powi(2) * count, &normal);
        }
        let precision = scatter.inverse()?;
        let mut normal: Vec<f64> = (1..=dimension).map(|axis| (axis as f64).sqrt().sin()).collect();
        for _ in 0..8 {
            normal = precision.apply(&normal);
            let length = norm(&normal);
            scale(&mut normal, length.recip());
        }
        let deviation = (numeric::dot(&normal, &scatter.apply(&normal)) / count).sqrt();
        deviation.is_finite().then_some(Self { mean, normal, deviation, precision })
    }

    fn centred(&self, cluster: &Cluster, point: &[Int]) -> Vec<f64> {
        let mut offset = floats(&difference(point, &cluster.points[0]));
        add_scaled(&mut offset, -1.0, &self.mean);
        offset
    }

    fn product(&self, a: &[f64], b: &[f64]) -> f64 {
        numeric::dot(a, &self.precision.apply(b))
    }
}

impl Lab<'_> {
    /// Spreads the cluster until some normals stand out as flat and pass a test.
    ///
    /// Unless it is `dogged`, it stops as soon as the set has room for facets.
    pub(super) fn grow(&mut self, cluster: &mut Cluster, dogged: bool) -> Watched<Growth> {
        crate::probing::phase("grow"); //DEBUG
        let dimension = cluster.dimension();
        let (mut misses, mut refuted) = (Vec::<Point>::new(), Vec::new());
        let mut failures = 0;
        while failures < 10 + 2 * dimension && cluster.points.len() < 40 * dimension {
            let Some(middle) = Middle::of(cluster) else { break };
            if middle.deviation >= tune("RO", ROOMY) * if dogged { 16.0 } else { 1.0 } {
                return Ok(Growth::Thick(middle.normal));
            }
            for bands in cluster.enclosures(tune("FL", FLATTER), self.watch)? {
                if !refuted.contains(&bands) && cluster.points.len() > 2 * dimension {
                    if self.holds_far_away(cluster, &bands)? {
                        return Ok(Growth::Fills(bands));
                    }
                    refuted.push(bands);
                }
            }
            let Some(point) = self.next_outpost(cluster, &middle, &misses, failures)? else {
                failures += 1;
                continue;
            };
            if cluster.admits(self, point.clone())? {
                failures = 0;
            } else {
                failures += 1;
                misses.push(point);
            }
        }
        Ok(Growth::Stuck)
    }

    /// A new point on the middle plane, as far out as the plane can be trusted, and away from the misses.
    fn next_outpost(&mut self, cluster: &Cluster, middle: &Middle, misses: &[Point], failures: usize) -> Watched<Option<Point>> {
        let (extent, bands) = (cluster.extent(), &cluster.room.bands);
        let radii = vec![1.0 + extent / 8.0; cluster.dimension()];
        let tolerance = (middle.deviation / 4.0).max(1e-6);
        let slope = |step: &[Int]| numeric::dot(&floats(step), &middle.normal) / tolerance;
        let cloud = Cloud::new(free_steps(&radii), bands, &radii, slope, self.watch)?;
        let height = |point: &[Int]| numeric::dot(&middle.centred(cluster, point), &middle.normal) / tolerance;
        let offsets: Vec<Vec<f64>> = cluster.points.iter().map(|point| middle.centred(cluster, point)).collect();
        let misses: Vec<Vec<f64>> = misses.iter().rev().take(4).map(|point| middle.centred(cluster, point)).collect();
        let mut best = (f64::NEG_INFINITY, None);
        for _ in 0..12 {
            let mut way = vec![0.0; cluster.dimension()];
            offsets.iter().zip(self.noise(&vec![1.0; offsets.len()])).for_each(|(offset, weight)| add_scaled(&mut way, weight, offset));
            let across = numeric::dot(&way, &middle.normal);
            add_scaled(&mut way, -across, &middle.normal);
            // At a leverage of one, the plane's error is the points' own deviation from it.
            let leverage = tune("LV", 3.0) * self.rng.random_range(0.7..1.3) / (1.0 + failures as f64 / 3.0);
            let length = middle.product(&way, &way).sqrt();
            scale(&mut way, leverage.sqrt() / length);
            let cosine = |other: &Vec<f64>| middle.product(&way, other) / (leverage * middle.product(other, other)).sqrt();
            let score = 0.5 * cosine(&middle.mean) - misses.iter().map(cosine).fold(0.0, f64::max) - norm(&way) / extent / 8.0;
            if score > best.0 {
                let point = cloud.snap(moved(&cluster.points[0], way.iter().zip(&middle.mean).map(|(a, b)| a + b)), height);
                if self.known.find(&point).is_none() && cluster.room.contains(self.known, &point) {
                    best = (score, Some(point));
                }
            }
        }
        Ok(best.1)
    }

    /// A crossing of the cluster's flattest side, as far from its first point as any.
    pub(super) fn through_wall(&mut self, cluster: &Cluster, normal: &[f64]) -> Watched<Option<Crossing>> {
        let (outwards, start) = (cluster.outwards(), &cluster.points[0]);
        let deepest = cluster.points.iter().max_by_key(|point| dot(&outwards, point)).unwrap_or(start);
        let cloud = Cloud::within(&cluster.room.bands, &vec![1.0; start.len()], self.watch)?;
        let way = 1f64.copysign(numeric::dot(normal, &floats(&outwards)));
        for length in [8.0, 64.0, 1024.0] {
            let point = cloud.snap(moved(deepest, normal.iter().map(|c| c * way * length)), |_| 0.0);
            if cluster.room.contains(self.known, &point) && self.ask(&point)? != cluster.label {
                let crossing = self.bisect(&cluster.room, deepest.clone(), point)?;
                return Ok(Some(Crossing { thin: true, ..crossing }));
            }
        }
        Ok(None)
    }
}
