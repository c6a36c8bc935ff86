//! Spreads a cluster over a thin set, doubling its width along one of its flat normals at a time.

use rand::prelude::*;
use rustc_hash::FxHashMap;

use super::cluster::Cluster;
use crate::exact::Int;
use crate::exact::vector::{difference, dot, negated, sum};
use crate::geometry::polynomial::Point;
use crate::numeric::{self, add_scaled, norm, scale};
use crate::probing::arena::moved;
use crate::probing::cloud::Cloud;
use crate::probing::crossing::Crossing;
use crate::probing::lab::Lab;
use crate::probing::room::Band;
use crate::watch::Watched;

/// Normals are worth a test when all others spread the points this many times as far.
pub const FLATTER: f64 = 2.5;
/// A set this many units thick has room for the recovery of a facet.
const ROOMY: f64 = 2.5;
/// A side of the cluster that has been missed this often is a wall.
const MISSES: i32 = 6;
/// A cluster is small below this extent.
const SMALL: f64 = 16.0;
/// How far past the cluster a first try goes, in its widths. Each miss shortens that.
const BOLDNESS: f64 = 1.8;

/// What became of a cluster.
pub enum Growth {
    /// It fills these bands.
    Fills(Vec<Band>),
    /// It is thick enough to have facets, and thinnest along this normal.
    Thick(Vec<Int>),
    Stuck,
}

fn floats(step: &[Int]) -> Vec<f64> {
    step.iter().map(Int::to_f64).collect()
}

impl Lab<'_> {
    /// Spreads the cluster until some normals stand out as flat and pass a test.
    ///
    /// Unless it is `dogged`, it stops as soon as the set has room for facets.
    pub(super) fn grow(&mut self, cluster: &mut Cluster, dogged: bool) -> Watched<Growth> {
        let (dimension, known) = (cluster.dimension(), cluster.room.slabs().count());
        let (mut misses, mut refuted) = (FxHashMap::<Vec<Int>, i32>::default(), FxHashMap::default());
        let mut size = 1.0;
        for turn in 0..80 * dimension {
            let bands: Vec<Band> =
                cluster.flat_bands(self.watch)?.into_iter().map(|(_, band)| band).collect();
            let Some(flattest) = bands.get(known) else { break };
            let thickness = (&flattest.high - &flattest.low).to_f64() / norm(&floats(&flattest.normal));
            if thickness >= ROOMY * if dogged { 32.0 } else { 1.0 }
                && cluster.extent() >= 5.0 * thickness.min(8.0)
            {
                return Ok(Growth::Thick(flattest.normal.clone()));
            }
            if let Some(bands) = self.proven_enclosure(cluster, &mut refuted)? {
                return Ok(Growth::Fills(bands));
            }
            if cluster.extent() >= 2.0 * size {
                size = cluster.extent();
                misses.clear();
            }
            // Among a few points no trend shows yet, but their differences are known to be short steps.
            if size < SMALL
                && turn % 2 == 0
                && let Some(point) = self.by_differences(cluster, &bands)
            {
                cluster.admits(self, point)?;
                continue;
            }
            let sides = bands.iter().enumerate().skip(known).filter(|(_, band)| band.low < band.high);
            let sides =
                sides.flat_map(|(rank, band)| [(rank, band.normal.clone()), (rank, negated(&band.normal))]);
            // The first point is often in a corner, so the sides that it lies on are the last to try.
            let promise = |(rank, normal): &(usize, Vec<Int>)| {
                let cornered = cluster.band(normal).high == dot(normal, &cluster.points[0]);
                let handicap =
                    1.5 * f64::from(cornered) + 0.7 * f64::from(*rank == known) + 0.1 * *rank as f64;
                (f64::from(misses.get(normal).copied().unwrap_or(0)) + handicap + 4.0).to_bits()
            };
            let open = sides.filter(|(_, normal)| misses.get(normal).is_none_or(|&count| count < MISSES));
            let Some((_, normal)) = open.min_by_key(promise) else { break };
            let count = misses.entry(normal.clone()).or_default();
            let point = self.outpost(cluster, &bands, &normal, BOLDNESS * 0.6f64.powi(*count))?;
            let joined = point.map_or(Ok(false), |point| cluster.admits(self, point))?;
            *count = if joined { (*count - 1).max(0) } else { *count + 1 };
        }
        let widest = cluster.enclosures(FLATTER * FLATTER, self.watch)?.pop();
        Ok(widest.map_or(Growth::Stuck, Growth::Fills))
    }

    /// The cluster's one new flat band, if it stands out beyond doubt or passes a test.
    ///
    /// `refuted` has, for each normal that failed, by what factor it must stand out to be tested again.
    fn proven_enclosure(
        &mut self,
        cluster: &mut Cluster,
        refuted: &mut FxHashMap<Vec<Int>, f64>,
    ) -> Watched<Option<Vec<Band>>> {
        let (count, flat) = (cluster.room.slabs().count() + 1, cluster.flat_bands(self.watch)?);
        let Some([(thin, band), (wide, _)]) = flat.get(count - 1..count + 1) else { return Ok(None) };
        let (factor, due) = (
            wide / thin.max(2.0),
            refuted.entry(band.normal.clone().max(negated(&band.normal))).or_insert(FLATTER),
        );
        if factor < *due {
            return Ok(None);
        }
        *due = 1.5 * factor;
        let bands: Vec<Band> = flat[..count].iter().map(|(_, band)| band.clone()).collect();
        Ok((factor >= 4.0 * FLATTER || self.holds_far_away(cluster, &bands)?).then_some(bands))
    }

    /// A new point `a + b - c` of the cluster's points, far outside its bands.
    fn by_differences(&mut self, cluster: &Cluster, bands: &[Band]) -> Option<Point> {
        let novelty = |point: &Point| {
            let offset = |band: &Band| {
                ((band.value(point) << 1) - &band.low - &band.high).to_f64()
                    / ((&band.high - &band.low).to_f64() + 1.0)
            };
            norm(&bands.iter().map(offset).collect::<Vec<_>>()).to_bits()
        };
        let candidates = (0..12).map(|_| {
            let [a, b, c] = [(); 3].map(|()| &cluster.points[self.rng.random_range(0..cluster.points.len())]);
            sum(a, &difference(b, c))
        });
        let fresh = candidates
            .filter(|point| self.known.find(point).is_none() && cluster.room.contains(self.known, point));
        fresh.max_by_key(novelty)
    }

    /// A new point that the cluster's trend leads to, this share of its width beyond it along the normal.
    fn outpost(
        &mut self,
        cluster: &Cluster,
        bands: &[Band],
        normal: &[Int],
        share: f64,
    ) -> Watched<Option<Point>> {
        let (start, edge) = (&cluster.points[0], cluster.band(normal));
        let mut mean = floats(&cluster.outwards());
        scale(&mut mean, (cluster.points.len() as f64).recip());
        let level = |point: &Point| dot(normal, &difference(point, start)).to_f64();
        let middle = cluster.points.iter().map(level).sum::<f64>() / cluster.points.len() as f64;
        let (mut trend, mut variance) = (vec![0.0; mean.len()], 0.0);
        for point in &cluster.points {
            add_scaled(&mut trend, level(point) - middle, &floats(&difference(point, start)));
            variance += (level(point) - middle).powi(2);
        }
        let beyond = ((&edge.high - &edge.low).to_f64() * share).max(1.0);
        add_scaled(
            &mut mean,
            ((&edge.high - dot(normal, start)).to_f64() + beyond - middle) / variance,
            &trend,
        );
        for attempt in 0..12 {
            // Each band moves to where the trend takes it, which keeps the rounding within the cluster's shape.
            let moved_band = |(band, noise): (&Band, f64)| {
                let width = (&band.high - &band.low).to_f64();
                let stray = noise * (width + 2.0) * f64::from(attempt) / 16.0 * f64::from(width > 0.0);
                let centre =
                    dot(&band.normal, start) + Int::round(numeric::dot(&floats(&band.normal), &mean) + stray);
                Band::between(&band.normal, centre.clone(), centre)
            };
            let bands: Vec<Band> =
                bands.iter().zip(self.noise(&vec![1.0; bands.len()])).map(moved_band).collect();
            let cloud = Cloud::within(&bands, &vec![cluster.extent(); start.len()], self.watch)?;
            let point = cloud.snap(moved(start, mean.iter().copied()), |_| 0.0);
            if dot(normal, &point) > edge.high
                && self.known.find(&point).is_none()
                && cluster.room.contains(self.known, &point)
            {
                return Ok(Some(point));
            }
        }
        Ok(None)
    }

    /// A crossing of the cluster's flattest side, as far from its first point as any.
    pub(super) fn through_wall(&mut self, cluster: &Cluster, normal: &[Int]) -> Watched<Option<Crossing>> {
        let (outwards, start) = (cluster.outwards(), &cluster.points[0]);
        let cloud = Cloud::within(&cluster.room.bands, &vec![1.0; start.len()], self.watch)?;
        let mut outer = cluster.points.clone();
        outer.sort_by_cached_key(|point| -dot(&outwards, point));
        let centre = cloud.snap(super::cluster::centre(&outer[..outer.len().min(2 * start.len())]), |_| 0.0);
        let usable = cluster.room.contains(self.known, &centre) && self.ask(&centre)? == cluster.label;
        let deepest = if usable { &centre } else { &outer[0] };
        let way = norm(&floats(normal)).recip().copysign(dot(normal, &outwards).to_f64());
        for length in [4.0, 16.0, 128.0, 2048.0] {
            let point = cloud.snap(moved(deepest, normal.iter().map(|c| c.to_f64() * way * length)), |_| 0.0);
            if cluster.room.contains(self.known, &point) && self.ask(&point)? != cluster.label {
                let crossing = self.bisect(&cluster.room, deepest.clone(), point)?;
                return Ok(Some(Crossing { thin: true, ..crossing }));
            }
        }
        Ok(None)
    }
}
