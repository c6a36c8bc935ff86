//! Sets too thin for random steps to stay in: slabs, equations and single points.
//!
//! Points of the set are gathered by short steps and then by longer ones. The integer normals along
//! which they spread least, found by lattice reduction, are the walls' normals.

mod cluster;
mod growth;
mod rivals;
mod steps;

use cluster::Cluster;
use growth::{FLATTER, Growth, UNMISTAKABLE};
use rand::prelude::*;

use super::arena::moved;
use super::atom::{Atom, Proving, padded};
use super::cloud::Cloud;
use super::crossing::between;
use super::knowledge::Knowledge;
use super::lab::Lab;
use super::room::{Band, Room};
use super::start::Start;
use crate::exact::Int;
use crate::exact::vector::{floats, negated, sum};
use crate::geometry::polynomial::{Halfspace, Lift, Point};
use crate::numeric::{add_scaled, norm, scale};
use crate::watch::Watched;

/// How many of the latest thin sets a new point may be part of.
const RECALLED: usize = 3;

/// A thin set that was adopted, which later points may show to be part of a larger one.
pub struct Flat {
    points: Vec<Point>,
    label: bool,
    walls: Vec<Halfspace>,
}

impl Flat {
    /// Whether points of this label in the room may be part of it, and so have no depth at all.
    pub fn may_hold(&self, label: bool, room: &Room) -> bool {
        self.label == label && 2 * room.slabs().count() < self.walls.len()
    }

    /// Its first points, and the latest that were met within its walls.
    fn members(&self, known: &Knowledge) -> Vec<Point> {
        let later = known.records.iter().rev().filter(|record| record.label == self.label);
        let later = later
            .map(|record| &record.point)
            .filter(|point| self.encloses(point, &known.lift) && !self.points.contains(point));
        self.points.iter().chain(later.take(16)).cloned().collect()
    }

    fn encloses(&self, point: &[Int], lift: &Lift) -> bool {
        let [inside, point] = [&self.points[0], point].map(|point| lift.apply(point));
        self.walls.iter().all(|wall| wall.holds(&inside) == wall.holds(&point))
    }

    /// Whether the atom is one of its walls, or was found within them and means nothing outside.
    fn owns(&self, atom: &Atom, lift: &Lift) -> bool {
        self.walls.contains(&atom.halfspace) || self.encloses(&atom.proving.origin, lift)
    }
}

impl Lab<'_> {
    /// Adopts the walls of the thin set that holds a record, or else returns where to go on from.
    ///
    /// Unless it is `dogged`, it leaves a set that is several units thick to the recovery of facets.
    pub fn isolate(&mut self, record: usize, dogged: bool) -> Watched<Option<Start>> {
        let (start, label) = (self.known.records[record].point.clone(), self.known.records[record].label);
        let merged = self.merge(record)?;
        let atoms_changed = merged.is_some();
        let (mut cluster, exact) = merged.unwrap_or_else(|| {
            (Cluster { room: Room::cell(self.known, record), points: vec![start], label }, true)
        });
        let straight = exact && self.step_around(&mut cluster)?;
        let bands =
            match if straight { Growth::Stuck } else { self.grow(&mut cluster, dogged || atoms_changed)? } {
                Growth::Fills(bands) => bands,
                Growth::Stuck => cluster.hull(self.watch)?,
                Growth::Thick(normal) => match self.through_wall(&cluster, &normal)? {
                    Some(crossing) if !atoms_changed => return Ok(Some(Start::Crossed(crossing))),
                    _ => Vec::new(),
                },
            };
        if self.enclose(&cluster, &bands)? || atoms_changed {
            return Ok(None);
        }
        if straight {
            cluster.admits(self, sum(&cluster.points[0], &cluster.outwards()))?;
        }
        Ok(Some(Start::Deep(self.visit(&cluster.points[cluster.points.len() - 1])?)))
    }

    /// Starts afresh from the slab or flat that holds every point of this label, if there is one.
    pub fn enclose_label(&mut self, record: usize) -> Watched<bool> {
        let label = self.known.records[record].label;
        let alike =
            self.known.records.iter().filter(|other| other.label == label).map(|other| other.point.clone());
        let mut cluster = Cluster {
            room: Room::around(self.known, record, |_| false),
            points: alike.sample(self.rng, 256),
            label,
        };
        let Some(bands) = cluster.enclosures(8.0 * FLATTER, self.watch)?.into_iter().next() else {
            return Ok(false);
        };
        let room = Room::cell(self.known, record);
        let is_known = |band: &Band| {
            room.slabs().any(|slab| [band.normal.clone(), negated(&band.normal)].contains(&slab.normal))
        };
        if bands.iter().all(is_known) || !self.holds_far_away(&mut cluster, &bands)? {
            return Ok(false);
        }
        self.known.keep(&[]);
        self.known.flats.clear();
        self.enclose(&cluster, &bands).map(|_| true)
    }

    /// A larger set that holds the record and earlier thin sets, and whether equations alone bound it.
    ///
    /// Those sets are forgotten. That always takes a new point, so it cannot go on for ever.
    fn merge(&mut self, record: usize) -> Watched<Option<(Cluster, bool)>> {
        let (point, label) = (self.known.records[record].point.clone(), self.known.records[record].label);
        let alike = (0..self.known.flats.len()).rev().filter(|&index| self.known.flats[index].label == label);
        let latest: Vec<usize> = alike.take(2 * point.len()).collect();
        // All of them together, fewer and fewer, and then the latest ones alone.
        let pools = (2..=latest.len()).rev().step_by(2).map(|count| &latest[..count]);
        for pool in pools.chain(latest.chunks(1).take(RECALLED)) {
            let (known, flats) = (&*self.known, || pool.iter().map(|&index| &self.known.flats[index]));
            let outlives = |&atom: &usize| !flats().any(|flat| flat.owns(&known.atoms[atom], &known.lift));
            let kept: Vec<usize> = (0..known.atoms.len()).filter(outlives).collect();
            let room = Room::around(known, record, |atom| kept.contains(&atom));
            let points =
                [point.clone()].into_iter().chain(flats().flat_map(|flat| flat.members(known))).collect();
            let mut cluster = Cluster { room, points, label };
            if let Some(bands) = self.common_bands(&mut cluster, pool.len() == latest.len())? {
                pool.iter().for_each(|&index| drop(self.known.flats.remove(index)));
                self.known.keep(&kept);
                cluster.room = Room::cell(self.known, record);
                return Ok(Some((cluster, bands.iter().all(Band::is_equation))));
            }
        }
        Ok(None)
    }

    /// Bands that hold a pooled cluster and stand up to a new point. If its points show none, a `dogged` search adds more.
    fn common_bands(&mut self, cluster: &mut Cluster, dogged: bool) -> Watched<Option<Vec<Band>>> {
        let (mut enclosures, hull) = (cluster.enclosures(1.5, self.watch)?, cluster.hull(self.watch)?);
        enclosures.retain(|bands| bands.len() != hull.len());
        enclosures.extend((hull.len() > cluster.room.slabs().count()).then_some(hull));
        let plain = cluster.enclosures(UNMISTAKABLE, self.watch)?;
        for bands in enclosures {
            // A convex set holds points between its own in any band, so that tells little of a wide one.
            let telling = plain.contains(&bands) || bands.iter().all(Band::is_equation);
            if self.holds_far_away(cluster, &bands)? || telling && self.holds_between(cluster, &bands)? {
                return Ok(Some(bands));
            }
        }
        let before = self.known.records.len();
        if dogged
            && cluster.points.len() >= cluster.dimension()
            && let Growth::Fills(bands) = self.grow(cluster, true)?
        {
            return Ok((self.known.records.len() > before).then_some(bands));
        }
        Ok(None)
    }

    /// Whether the set fills these bands between its first point and the others.
    fn holds_between(&mut self, cluster: &mut Cluster, bands: &[Band]) -> Watched<bool> {
        let all = [&cluster.room.bands[..], bands].concat();
        let cloud = Cloud::within(&all, &vec![1.0; cluster.dimension()], self.watch)?;
        let middle = between(&cluster.points[0], &cluster::centre(&cluster.points), 1, 2);
        for _ in 0..32 {
            let point = cloud.draw(&middle, 0.0, self.rng);
            let fits =
                all.iter().all(|band| band.contains(&point)) && cluster.room.contains(self.known, &point);
            if fits && self.known.find(&point).is_none() {
                return cluster.admits(self, point);
            }
        }
        Ok(false)
    }

    /// Whether the set goes on within these bands, well beyond the reach of chance.
    fn holds_far_away(&mut self, cluster: &mut Cluster, bands: &[Band]) -> Watched<bool> {
        let all = [&cluster.room.bands[..], bands].concat();
        let widths = self.known.arena.widths.iter();
        let radii: Vec<f64> =
            widths.map(|width| (width / 64.0).max((8.0 * cluster.extent()).min(width / 8.0))).collect();
        let cloud = Cloud::within(&all, &vec![1.0; radii.len()], self.watch)?;
        let mut asked = 0;
        // The set may be a narrow wedge, so tries lean the way that it is known to go.
        let mut lean = floats(&cluster.outwards());
        let length = norm(&lean).max(1.0);
        scale(&mut lean, 2.0 * norm(&radii) / length);
        for attempt in 0..12 {
            let (mut step, start) = (self.noise(&radii), cluster.points[0].clone());
            add_scaled(&mut step, f64::from(attempt % 2 == 0), &lean);
            for sign in [1.0, -1.0] {
                let point = cloud.snap(moved(&start, step.iter().map(|x| sign * x)), |_| 0.0);
                let fits =
                    all.iter().all(|band| band.contains(&point)) && cluster.room.contains(self.known, &point);
                if fits && self.known.find(&point).is_none() && asked < 3 {
                    asked += 1;
                    if cluster.admits(self, point)? {
                        return Ok(true);
                    }
                }
            }
        }
        Ok(false)
    }

    /// Finds both walls of each band and adopts them; false if none is new.
    fn enclose(&mut self, cluster: &Cluster, bands: &[Band]) -> Watched<bool> {
        let (origin, mut found) = (&cluster.points[cluster.points.len() - 1], Vec::new());
        for (index, band) in bands.iter().enumerate() {
            let others = [&bands[..index], &bands[index + 1..]].concat();
            for (edge, way) in [(&band.low, -1), (&band.high, 1)] {
                let last = self.last_level(cluster, origin, &others, &band.normal, edge, &Int::from(way))?;
                found
                    .push(padded(&self.known.lift, &band.normal, last + Int::from(way.max(0))).canonical().0);
            }
        }
        found.retain(|wall| self.known.adopt(Atom::plane(wall, Proving::exact(origin))));
        let adopted = !found.is_empty();
        if adopted {
            self.known.flats.push(Flat {
                points: cluster.points.clone(),
                label: cluster.label,
                walls: found,
            });
        }
        Ok(adopted)
    }

    /// The last level of the normal, from `edge` one way, that has the cluster's label near the origin.
    fn last_level(
        &mut self,
        cluster: &Cluster,
        origin: &Point,
        others: &[Band],
        normal: &[Int],
        edge: &Int,
        way: &Int,
    ) -> Watched<Int> {
        let (mut good, mut bad) = (Int::ZERO, None::<Int>);
        let spread = cluster.band(normal);
        let first = ((spread.high - spread.low) >> 2) + Int::ONE;
        while bad.as_ref().is_none_or(|bad| bad - &good > Int::ONE) && good.bits() < first.bits() + 24 {
            let offset = bad.as_ref().map_or_else(|| (&good << 1) + &first, |bad| (bad + &good) >> 1);
            let point = self.at_level(&cluster.room, others, normal, &(edge + &offset * way), origin)?;
            if point.map_or(Ok(!cluster.label), |point| self.ask(&point))? == cluster.label {
                good = offset;
            } else {
                bad = Some(offset);
            }
        }
        Ok(edge + good * way)
    }
}
