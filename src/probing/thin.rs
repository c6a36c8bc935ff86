//! Sets too thin for random steps to stay in: slabs, equations and single points.
//!
//! Points of the set are gathered by short steps and by adding their differences. The integer
//! normals along which they spread least, found by lattice reduction, are the walls' normals.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rand::prelude::*;
use rustc_hash::FxHashSet;

use super::arena::{moved, units_between};
use super::atom::{Atom, Proving, padded};
use super::cloud::Cloud;
use super::crossing::Crossing;
use super::lab::Lab;
use super::resolve::Start;
use super::room::{Band, Room};
use crate::exact::Int;
use crate::exact::lattice::{orthogonal, reduce_under};
use crate::exact::vector::{add_multiple, content, difference, dot, identity, sum};
use crate::geometry::polynomial::{Halfspace, Point};
use crate::watch::Watched;

/// How much a normal's length counts beside the points' spread along it.
const BREVITY: f64 = 0.05;
/// Normals are worth a test when all others spread the points this many times as far.
const FLATTER: f64 = 3.0;
/// How many of the latest thin sets a new point may be part of.
const RECALLED: usize = 3;

/// A thin set that was adopted, which later points may show to be part of a larger one.
pub struct Flat {
    points: Vec<Point>,
    label: bool,
    walls: Vec<Halfspace>,
}

/// Points of one label in one room.
struct Cluster {
    room: Room,
    points: Vec<Point>,
    label: bool,
}

impl Cluster {
    fn band(&self, normal: &[Int]) -> Band {
        let values = || self.points.iter().map(|point| dot(normal, point));
        Band::between(normal, values().min().unwrap_or_default(), values().max().unwrap_or_default())
    }

    fn extent(&self) -> f64 {
        self.points.iter().map(|point| units_between(point, &self.points[0])).fold(1.0, f64::max)
    }

    /// The way from the first point into the others.
    fn outwards(&self) -> Vec<Int> {
        self.differences().iter().fold(vec![Int::ZERO; self.points[0].len()], |total, step| sum(&total, step))
    }

    fn differences(&self) -> Vec<Vec<Int>> {
        self.points[1..].iter().map(|point| difference(point, &self.points[0])).collect()
    }
}

impl Lab<'_> {
    /// Adopts the walls of the thin set that holds a record, or else returns where to go on from.
    ///
    /// Unless it is `dogged`, it leaves slabs of a few units to halving.
    pub fn isolate(&mut self, record: usize, dogged: bool) -> Watched<Option<Start>> {
        if self.merge(record)? {
            return Ok(None);
        }
        let (start, label) = (self.known.records[record].point.clone(), self.known.records[record].label);
        let mut cluster = Cluster { room: Room::cell(self.known, record), points: vec![start], label };
        let straight = self.step_around(&mut cluster)?;
        let mut bands = if straight { None } else { self.grow(&mut cluster, dogged)? };
        if bands.is_none() {
            let hull = orthogonal(&cluster.differences(), cluster.points[0].len(), self.watch)?.normals;
            bands = Some(hull.iter().map(|normal| cluster.band(normal)).collect());
        }
        if self.enclose(&cluster, &bands.unwrap_or_default())? {
            return Ok(None);
        }
        if straight {
            let middle = sum(&cluster.points[0], &cluster.outwards());
            self.joins(&mut cluster, middle)?;
        }
        if !straight && let Some(crossing) = self.through_wall(&cluster)? {
            return Ok(Some(Start::Crossed(crossing)));
        }
        Ok(Some(Start::Deep(self.visit(&cluster.points[cluster.points.len() - 1])?)))
    }

    /// A crossing of the flattest side of the cluster, as far from its first point as any.
    fn through_wall(&mut self, cluster: &Cluster) -> Watched<Option<Crossing>> {
        let (outwards, start) = (cluster.outwards(), &cluster.points[0]);
        let deepest = cluster.points.iter().max_by_key(|point| dot(&outwards, point)).unwrap_or(start);
        let normals = self.flat_normals(cluster)?;
        let Some((_, normal)) = normals.get(cluster.room.slabs().count()) else { return Ok(None) };
        let cloud = Cloud::within(&cluster.room.bands, &vec![1.0; start.len()], self.watch)?;
        let way = if dot(normal, &outwards).is_negative() { -1.0 } else { 1.0 }
            / dot(normal, normal).to_f64().sqrt();
        for length in [2.0, 6.0, 20.0, 100.0] {
            let point = cloud.snap(moved(deepest, normal.iter().map(|c| c.to_f64() * way * length)), |_| 0.0);
            if cluster.room.contains(self.known, &point) && self.ask(&point)? != cluster.label {
                let crossing = self.bisect(&cluster.room, deepest.clone(), point)?;
                return Ok(Some(Crossing { thin: true, ..crossing }));
            }
        }
        Ok(None)
    }

    /// The point's record, if it is in the cluster's room and has its label. It joins the cluster.
    fn joins(&mut self, cluster: &mut Cluster, point: Point) -> Watched<bool> {
        let joins = cluster.room.contains(self.known, &point) && self.ask(&point)? == cluster.label;
        if joins && !cluster.points.contains(&point) {
            cluster.points.push(point);
        }
        Ok(joins)
    }

    /// Tries whether the record and an earlier thin set lie in one larger set.
    fn merge(&mut self, record: usize) -> Watched<bool> {
        super::phase("merge"); //DEBUG
        let (point, label) = (self.known.records[record].point.clone(), self.known.records[record].label);
        let alike = (0..self.known.flats.len()).rev().filter(|&index| self.known.flats[index].label == label);
        let latest: Vec<usize> = alike.take(2 * point.len()).collect();
        // All of them together, fewer and fewer, and then the latest ones alone.
        let pools = (2..=latest.len()).rev().step_by(2).map(|count| &latest[..count]);
        for pool in pools.chain(latest.chunks(1).take(RECALLED)) {
            let flats = || pool.iter().map(|&index| &self.known.flats[index]);
            let is_wall =
                |atom: usize| flats().any(|flat| flat.walls.contains(&self.known.atoms[atom].halfspace));
            let kept: Vec<usize> = (0..self.known.atoms.len()).filter(|&atom| !is_wall(atom)).collect();
            let room = Room::around(self.known, record, |atom| kept.contains(&atom));
            let points =
                [point.clone()].into_iter().chain(flats().flat_map(|flat| flat.points.clone())).collect();
            let mut cluster = Cluster { room, points, label };
            let normals = self.flat_normals(&cluster)?;
            let known = cluster.room.slabs().count();
            let stands_out = |&count: &usize| {
                normals[count].0 > 1.5 * normals[count - 1].0
                    || normals[count].0 > 2.0 && normals[count - 1].0 <= 2.0
            };
            for count in (known + 1..normals.len()).filter(stands_out) {
                let bands: Vec<Band> =
                    normals[..count].iter().map(|(_, normal)| cluster.band(normal)).collect();
                if self.holds_far_away(&mut cluster, &bands)? {
                    pool.iter().for_each(|&index| drop(self.known.flats.remove(index)));
                    self.known.keep(&kept);
                    cluster.room = Room::cell(self.known, record);
                    self.enclose(&cluster, &bands)?;
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// A basis of the steps that keep the room's equations, those between remainders included.
    fn moves(&self, room: &Room) -> Watched<Vec<Vec<Int>>> {
        let dimension = self.known.arena.dimension();
        let mut equations: Vec<Vec<Int>> = Vec::new();
        let mut width = dimension;
        for band in room.bands.iter().filter(|band| band.low == band.high) {
            let mut equation = band.normal.clone();
            if let Some(modulus) = &band.modulus {
                equation.resize(width, Int::ZERO);
                equation.push(modulus.clone());
                width += 1;
            }
            equations.push(equation);
        }
        equations.iter_mut().for_each(|equation| equation.resize(width, Int::ZERO));
        let mut moves = orthogonal(&equations, width, self.watch)?.normals;
        moves.iter_mut().for_each(|step| step.truncate(dimension));
        Ok(moves)
    }

    /// Finds directions by the shortest steps across those found so far. True if each one goes on far.
    fn step_around(&mut self, cluster: &mut Cluster) -> Watched<bool> {
        super::phase("steps"); //DEBUG
        let (start, dimension) = (cluster.points[0].clone(), cluster.points[0].len());
        let mut moves = self.moves(&cluster.room)?;
        // Where short steps have led nowhere before, more counterexamples are the cheaper way.
        let lonely = self.known.flats.iter().filter(|flat| flat.points.len() == 1).count();
        let patience = if self.alone { 400 } else { super::tune("P", 20.0) as usize } >> lonely.min(4);
        let (mut directions, mut straight) = (Vec::new(), true);
        'direction: loop {
            if orthogonal(&cluster.differences(), dimension, self.watch)?.rest.len() >= moves.len() {
                return Ok(straight);
            }
            let normals = orthogonal(&directions, dimension, self.watch)?.normals;
            let lengths: Vec<f64> =
                normals.iter().map(|normal| dot(normal, normal).to_f64().sqrt()).collect();
            let place = |step: &[Int], image: &mut [f64]| {
                let across =
                    normals.iter().zip(&lengths).map(|(normal, length)| dot(normal, step).to_f64() / length);
                let along = step.iter().map(|x| x.to_f64() * 1e-6);
                image.iter_mut().zip(across.chain(along)).for_each(|(x, value)| *x = value);
            };
            reduce_under(&mut moves, normals.len() + dimension, place, self.watch)?;
            let length = |step: &[Int]| {
                normals
                    .iter()
                    .zip(&lengths)
                    .map(|(normal, length)| (dot(normal, step).to_f64() / length).powi(2))
                    .sum()
            };
            let across: Vec<Vec<Int>> = moves.iter().filter(|step| length(step) > 0.0).cloned().collect();
            let steps = shortest_steps(&across, length, patience * across.len().min(4));
            // Each step is tried one way at first: only at a corner does the way matter.
            let backwards =
                |index: usize| index.checked_sub(across.len()).filter(|lag| lag % 3 == 0).map(|lag| lag / 3);
            let forth = (0..steps.len())
                .flat_map(|index| [Some((index, 1)), backwards(index + 1).map(|lag| (lag, -1))]);
            let order = forth.flatten().chain((0..across.len()).map(|index| (index, -1)));
            let at = |(index, sign): (usize, i32), times: i32| {
                let mut point = start.clone();
                add_multiple(&mut point, &Int::from(sign * times), &steps[index]);
                point
            };
            let order: Vec<(usize, i32)> =
                order.filter(|&way| cluster.room.contains(self.known, &at(way, 1))).collect();
            for batch in order.chunks(self.workers) {
                let points: Vec<Point> = batch.iter().map(|&way| at(way, 1)).collect();
                self.speculate(points.iter().map(|point| &point[..]))?;
                for (&way, point) in batch.iter().zip(points) {
                    if cluster.points.contains(&point) || !self.joins(cluster, point)? {
                        continue;
                    }
                    let far = [64, -64, 8, 2].map(|times| at(way, times));
                    let far = far.into_iter().find(|point| cluster.room.contains(self.known, point));
                    if far.map_or(Ok(true), |point| self.joins(cluster, point))? {
                        directions.push(steps[way.0].clone());
                    } else {
                        straight = false;
                    }
                    continue 'direction;
                }
            }
            return Ok(straight);
        }
    }

    /// Spreads the cluster by its own differences, until some normals stand out as flat and pass a test.
    fn grow(&mut self, cluster: &mut Cluster, dogged: bool) -> Watched<Option<Vec<Band>>> {
        super::phase("grow"); //DEBUG
        let (dimension, known) = (cluster.points[0].len(), cluster.room.slabs().count());
        let (mut failures, mut refuted) = (0, Vec::new());
        while failures < 6 + 2 * dimension && cluster.points.len() < 40 * dimension {
            let normals = self.flat_normals(cluster)?;
            let bands: Vec<Band> = normals.iter().map(|(_, normal)| cluster.band(normal)).collect();
            let thickness = |band: &Band| {
                (&band.high - &band.low).to_f64() / dot(&band.normal, &band.normal).to_f64().sqrt()
            };
            if !dogged
                && cluster.extent() >= super::tune("E", 12.0)
                && bands[known..].iter().all(|band| thickness(band) >= super::tune("TH", 1.5))
            {
                break;
            }
            let flat = (known + 1..dimension)
                .find(|&count| normals[count].0 > FLATTER * normals[count - 1].0.max(2.0));
            if let Some(count) =
                flat.filter(|&count| !refuted.contains(&(count, normals[count - 1].1.clone())))
            {
                if self.holds_far_away(cluster, &bands[..count])? {
                    return Ok(Some(bands[..count].to_vec()));
                }
                refuted.push((count, normals[count - 1].1.clone()));
            }
            // Far out along the wide normals, and well within the flattest one.
            let novelty = |point: &Point| {
                let offset = |band: &Band| {
                    let doubled = (dot(&band.normal, point) << 1) - &band.low - &band.high;
                    (doubled.to_f64() / ((&band.high - &band.low).to_f64() + 1.0)).powi(2)
                };
                let offsets = bands.iter().map(offset).enumerate();
                offsets
                    .map(|(index, offset)| if index <= known && failures > 0 { -offset } else { offset })
                    .sum::<f64>()
            };
            let mut candidates = Vec::new();
            for _ in 0..16 {
                let [a, b, c] =
                    [(); 3].map(|()| &cluster.points[self.rng.random_range(0..cluster.points.len())]);
                let point = sum(a, &difference(b, c));
                if self.known.find(&point).is_none() && cluster.room.contains(self.known, &point) {
                    candidates.push((novelty(&point), point));
                }
            }
            let best = candidates.into_iter().max_by(|a, b| a.0.total_cmp(&b.0));
            failures = if best.map_or(Ok(false), |(_, point)| self.joins(cluster, point))? {
                0
            } else {
                failures + 1
            };
        }
        Ok(None)
    }

    /// A basis of the integer normals by rising spread of the cluster, with that spread.
    fn flat_normals(&self, cluster: &Cluster) -> Watched<Vec<(f64, Vec<Int>)>> {
        let (differences, dimension) = (cluster.differences(), cluster.points[0].len());
        let place = |normal: &[Int], image: &mut [f64]| {
            let spread = differences.iter().map(|step| dot(normal, step).to_f64());
            let length = normal.iter().map(|c| c.to_f64() * BREVITY);
            image.iter_mut().zip(spread.chain(length)).for_each(|(x, value)| *x = value);
        };
        let mut normals = identity(dimension);
        reduce_under(&mut normals, differences.len() + dimension, place, self.watch)?;
        let spread = |normal: &Vec<Int>| {
            let band = cluster.band(normal);
            (band.high - band.low).to_f64() + BREVITY * dot(normal, normal).to_f64().sqrt()
        };
        let mut normals: Vec<(f64, Vec<Int>)> =
            normals.into_iter().map(|normal| (spread(&normal), normal)).collect();
        normals.sort_by(|a, b| a.0.total_cmp(&b.0));
        Ok(normals)
    }

    /// Whether the set goes on within these bands, well beyond the reach of chance.
    fn holds_far_away(&mut self, cluster: &mut Cluster, bands: &[Band]) -> Watched<bool> {
        let all = [&cluster.room.bands[..], bands].concat();
        let widths = self.known.arena.widths.iter();
        let radii: Vec<f64> =
            widths.map(|width| (width / 64.0).max((8.0 * cluster.extent()).min(width / 8.0))).collect();
        let cloud = Cloud::within(&all, &vec![1.0; radii.len()], self.watch)?;
        let mut asked = 0;
        for _ in 0..12 {
            let (step, start) = (self.noise(&radii), cluster.points[0].clone());
            for sign in [1.0, -1.0] {
                let point = cloud.snap(moved(&start, step.iter().map(|x| sign * x)), |_| 0.0);
                let fits =
                    all.iter().all(|band| band.contains(&point)) && cluster.room.contains(self.known, &point);
                if fits && !cluster.points.contains(&point) && asked < 3 {
                    asked += 1;
                    if self.joins(cluster, point)? {
                        return Ok(true);
                    }
                }
            }
        }
        Ok(false)
    }

    /// Finds both walls of each band and adopts them; false if none is new.
    fn enclose(&mut self, cluster: &Cluster, bands: &[Band]) -> Watched<bool> {
        super::phase("walls"); //DEBUG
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

/// The shortest combinations of the basis whose weights are coprime, one of each opposite pair.
fn shortest_steps(basis: &[Vec<Int>], length: impl Fn(&[Int]) -> f64, count: usize) -> Vec<Vec<Int>> {
    let step = |weights: &[Int]| {
        let mut step = vec![Int::ZERO; basis[0].len()];
        weights.iter().zip(basis).for_each(|(weight, row)| add_multiple(&mut step, weight, row));
        step
    };
    let mut steps = basis.to_vec();
    let mut seen: FxHashSet<Vec<Int>> = identity(basis.len()).into_iter().collect();
    let mut queue: BinaryHeap<_> =
        identity(basis.len()).into_iter().map(|weights| Reverse((0, weights))).collect();
    while let Some(Reverse((size, weights))) = queue.pop().filter(|_| steps.len() < count && basis.len() > 1)
    {
        if size > 0 && content(&weights) == Int::ONE {
            steps.push(step(&weights));
        }
        for (index, change) in (0..basis.len()).flat_map(|index| [(index, 1), (index, -1)]) {
            let mut next = weights.clone();
            next[index] += Int::from(change);
            if next.iter().find(|weight| !weight.is_zero()).is_some_and(Int::is_positive)
                && seen.insert(next.clone())
            {
                queue.push(Reverse((length(&step(&next)).to_bits(), next)));
            }
        }
    }
    steps
}
