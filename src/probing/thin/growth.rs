//! Spreads a cluster over a thin set, by the points that tell most about the slab that holds it.

use rand::prelude::*;
use rustc_hash::FxHashMap;

use super::cluster::Cluster;
use super::rivals::Rivals;
use crate::exact::Int;
use crate::exact::vector::{difference, dot, floats, negated, sum};
use crate::geometry::polynomial::Point;
use crate::numeric::{add_scaled, norm, scale};
use crate::probing::arena::moved;
use crate::probing::cloud::Cloud;
use crate::probing::crossing::Crossing;
use crate::probing::lab::Lab;
use crate::probing::room::Band;
use crate::watch::Watched;

/// Normals are worth a test when all others spread the points this many times as far.
pub const FLATTER: f64 = 2.5;
/// And they need none at this factor, which chance does not give.
pub const UNMISTAKABLE: f64 = 200.0;
/// A set this many units thick has room for the recovery of a facet.
const ROOMY: f64 = 16.0;
/// Growth ends after this many misses a variable, unless the cluster doubles first.
const MISSES: usize = 12;

/// What became of a cluster.
pub enum Growth {
    /// It fills these bands.
    Fills(Vec<Band>),
    /// It is thick enough to have facets, and thinnest along this normal.
    Thick(Vec<Int>),
    Stuck,
}

impl Lab<'_> {
    /// Spreads the cluster until some normals stand out as flat and pass a test.
    ///
    /// Unless it is `dogged`, it stops as soon as the set has room for facets.
    pub(super) fn grow(&mut self, cluster: &mut Cluster, dogged: bool) -> Watched<Growth> {
        let (dimension, known) = (cluster.dimension(), cluster.room.slabs().count());
        let (mut rivals, mut refuted) = (Rivals::default(), FxHashMap::default());
        let (mut size, mut misses, mut boldness) = (cluster.extent(), 0, 1.0);
        for turn in 0..40 * dimension {
            let Some((_, flattest)) = cluster.flat_bands(self.watch)?.into_iter().nth(known) else { break };
            rivals.update(cluster, self.known, self.rng, self.watch)?;
            let likeliest = (known == 0).then(|| cluster.band(rivals.best()));
            let thickness = likeliest.iter().map(Band::thickness).fold(flattest.thickness(), f64::min);
            // The longer no slab shows, the likelier the set is a narrow corner, where less room must do.
            let needed = ROOMY
                * if dogged { 5.0 } else { 1.0 }
                * 0.5f64.powf(turn as f64 / (8.0 * dimension as f64)).max(0.15);
            if thickness >= needed && cluster.extent() >= 5.0 * thickness.min(8.0) {
                return Ok(Growth::Thick(flattest.normal));
            }
            if let Some(bands) = self.proven_enclosure(cluster, &mut refuted)? {
                return Ok(Growth::Fills(bands));
            }
            if cluster.extent() >= 2.0 * size {
                (size, misses) = (cluster.extent(), 0);
            }
            if misses >= MISSES * dimension {
                break;
            }
            let lost = boldness < 0.6 && misses % 2 == 0;
            let point = match lost.then(|| self.by_differences(cluster)).flatten() {
                None => self.telling_point(cluster, &rivals, boldness)?,
                point => point,
            };
            let joined = point.map_or(Ok(false), |point| cluster.admits(self, point))?;
            misses = if joined { misses.saturating_sub(4) } else { misses + 1 };
            boldness = (boldness * if joined { 1.5 } else { 0.8 }).clamp(0.3, 4.0);
        }
        let widest = cluster.enclosures(FLATTER * FLATTER, self.watch)?.pop();
        Ok(widest.map_or(Growth::Stuck, Growth::Fills))
    }

    /// Of some points that the cluster's shape leads to, each within one of the slabs, the most telling.
    fn telling_point(&mut self, cluster: &Cluster, rivals: &Rivals, boldness: f64) -> Watched<Option<Point>> {
        let (start, count) = (&cluster.points[0], cluster.points.len());
        let offsets: Vec<Vec<f64>> =
            cluster.points.iter().map(|point| floats(&difference(point, start))).collect();
        let mut mean = floats(&cluster.outwards());
        scale(&mut mean, (count as f64).recip());
        let mut best = (0.0, None);
        for _ in 0..2 {
            let slab = cluster.band(rivals.draw(self.rng));
            // The points of a steep slab are far apart.
            let sparseness = norm(&floats(&slab.normal)) / ((&slab.high - &slab.low).to_f64() + 1.0);
            let spacing = sparseness.powf((start.len() as f64 - 1.0).max(1.0).recip());
            let radii = vec![1.0 + 0.1 * cluster.extent() + 0.5 * spacing; start.len()];
            let bands = [&cluster.room.bands[..], &[slab]].concat();
            let cloud = Cloud::within(&bands, &radii, self.watch)?;
            for _ in 0..8 {
                // The first point is often in a corner, from which the set opens out.
                let stretch = 1.0 + boldness * (self.rng.random::<f64>() * 3.5 - 1.0).exp();
                let spread = self.rng.random::<f64>() * 1.5;
                let mut offset = mean.clone();
                for (other, weight) in
                    offsets.iter().zip(self.noise(&vec![spread / (count as f64).sqrt(); count]))
                {
                    add_scaled(&mut offset, weight, other);
                    add_scaled(&mut offset, -weight, &mean);
                }
                scale(&mut offset, stretch);
                let point = cloud.draw(&moved(start, offset), 0.0, self.rng);
                let information =
                    rivals.information(&floats(&difference(&point, start)), 0.95 - 0.15 * spread);
                if information > best.0
                    && self.known.find(&point).is_none()
                    && cluster.room.contains(self.known, &point)
                {
                    best = (information, Some(point));
                }
            }
        }
        Ok(best.1)
    }

    /// The cluster's new flat bands, if they stand out beyond doubt or pass a test.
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
        if factor >= UNMISTAKABLE || self.holds_far_away(cluster, &bands)? {
            return Ok(Some(bands));
        }
        // A strip of a lattice plane ends sideways too, so it needs a further band.
        let widest = cluster.enclosures(FLATTER * FLATTER, self.watch)?.pop();
        Ok(widest.filter(|widest| factor >= 4.0 * FLATTER && band.is_equation() && widest.len() > count))
    }

    /// A new point `a + b - c` of the cluster's points, which any slab that holds them is likely to hold.
    fn by_differences(&mut self, cluster: &Cluster) -> Option<Point> {
        let mut candidates = (0..12).map(|_| {
            let [a, b, c] = [(); 3].map(|()| &cluster.points[self.rng.random_range(0..cluster.points.len())]);
            sum(a, &difference(b, c))
        });
        candidates.find(|point| self.known.find(point).is_none() && cluster.room.contains(self.known, point))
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
