//! Looks for a counterexample before a teacher is asked.
//!
//! A missing wall cuts off a corner of some term, so probes go near corners. A missing term can be
//! anywhere, so others go where few labelled points are.

use rustc_hash::FxHashSet;

use super::cloud::Cloud;
use super::knowledge::Knowledge;
use super::lab::Lab;
use super::room::Room;
use crate::geometry::polynomial::Point;
use crate::logic::Bits;
use crate::numeric::{add_scaled, dot, norm, scale};
use crate::watch::Watched;

/// A probe this share of its term's size from a labelled point is left to the teacher.
const COVERED: f64 = 0.02;
const MAX_TERMS: usize = 64;

/// A set of literals that settles the formula, as a convex region if they are linear.
struct Term {
    record: usize,
    reason: Bits,
    /// Set up when the term is first probed.
    geometry: Option<Geometry>,
    /// Probes in a row that came to nothing.
    idle: usize,
}

struct Geometry {
    room: Room,
    /// Unit normals and offsets over the unit cube: inside, `normal · position + offset >= 0`.
    walls: Vec<(Vec<f64>, f64)>,
    centre: Vec<f64>,
    size: f64,
}

impl Lab<'_> {
    /// Whether a probe contradicts the formula. `thoroughness` scales the number of probes.
    pub fn self_test(&mut self, thoroughness: f64) -> Watched<bool> {
        let (known, first) = (&*self.known, self.known.records.len());
        let (dimension, leaves) = (known.arena.dimension() as f64, known.formula.leaves() as f64);
        let repeats = (leaves - known.atoms.len() as f64).min(8.0);
        let mut corners = (thoroughness * (0.5 * dimension + 2.0 * leaves.min(MAX_TERMS as f64))) as usize;
        let mut scattered = (thoroughness * if leaves == 0.0 { 12.0 } else { 5.0 + 1.5 * repeats }) as usize;
        let (mut terms, mut turn) = (terms(known), 0);
        while corners + scattered > 0 {
            let mut batch = Vec::new();
            while batch.len() < self.workers && corners + scattered > 0 {
                terms.retain(|term| term.idle < 3);
                if terms.is_empty() {
                    corners = 0;
                }
                turn += 1;
                if corners > 0 && (turn % 3 != 0 || scattered == 0) {
                    terms.rotate_left(1);
                    let probe = self.corner_probe(&mut terms[0])?;
                    terms[0].idle = if probe.is_some() { 0 } else { terms[0].idle + 1 };
                    corners -= usize::from(probe.is_some());
                    batch.extend(probe);
                } else if scattered > 0 {
                    scattered -= 1;
                    batch.push(self.scattered_probe());
                }
            }
            self.prefetch(batch.iter().map(|point| &point[..]))?;
            if self.known.surprise(first).is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Of a few random points, one in a cell not met yet, or else the farthest from all labelled points.
    fn scattered_probe(&mut self) -> Point {
        let known = &*self.known;
        if known.records.is_empty() {
            return known.arena.at(&vec![0.5; known.arena.dimension()], self.rng);
        }
        let novelty = |point: &Point| {
            let (signs, position) = (known.signs(point), known.arena.relative(point));
            let alike = known.records.iter().filter(|record| record.signs == signs);
            // The box's faces are far from everything, and no likelier to matter for that.
            let inland = position.iter().map(|x| x.min(1.0 - x)).fold(1.0, f64::min);
            alike.map(|record| apart(&record.position, &position)).fold(1.0, f64::min)
                * (inland + 0.1).min(0.25)
        };
        let candidates = (0..3).map(|_| known.arena.random(self.rng)).map(|point| (novelty(&point), point));
        candidates.max_by(|a, b| a.0.total_cmp(&b.0)).expect("three candidates").1
    }

    /// A point just inside a corner of the term that no labelled point is near.
    fn corner_probe(&mut self, term: &mut Term) -> Watched<Option<Point>> {
        let start = self.known.records[term.record].position.clone();
        let Geometry { room, walls, centre, size } = match &term.geometry {
            Some(geometry) => geometry,
            None => term.geometry.insert(self.geometry(term.record, &term.reason)),
        };
        let mut best = (if self.alone { 0.0 } else { size * COVERED }, None);
        for _ in 0..8 {
            let position = self.corner(walls, centre.clone());
            let within = |signs: &Bits| room.inside_label_of(self.known, signs).is_some();
            // A told point sits on a boundary, and so vouches for that very spot only.
            let mut nearest = f64::INFINITY;
            for record in &self.known.records {
                let distance = apart(&record.position, &position);
                if distance < nearest && (!record.told || distance < 1e-3) && within(&record.signs) {
                    nearest = distance;
                }
            }
            if nearest > best.0 {
                best = (nearest, Some(position));
            }
        }
        let Some(corner) = best.1 else { return Ok(None) };
        let cloud = Cloud::within(&room.bands, &vec![1.0; start.len()], self.watch)?;
        // Curved walls and rounding were ignored so far: retreat until they are kept too.
        let retreats = [1e-9, 1e-6, 1e-4, 1e-3, 0.01, 0.05].map(|share| (share, centre)).into_iter();
        let retreats = retreats.chain([0.3, 0.5, 0.7, 0.85].map(|share| (share, &start)));
        for (share, goal) in retreats.skip(if self.alone { 0 } else { 2 }) {
            let position: Vec<f64> =
                corner.iter().zip(goal).map(|(x, goal)| x + share * (goal - x)).collect();
            let point = cloud.snap(self.known.arena.at(&position, self.rng), |_| 0.0);
            if room.contains(self.known, &point)
                && (self.alone || share > 0.01 || !self.is_in_doubt(room, &point))
            {
                return Ok(self.known.find(&point).is_none().then_some(point));
            }
        }
        Ok(None)
    }

    fn geometry(&mut self, record: usize, reason: &Bits) -> Geometry {
        let known = &*self.known;
        let (start, dimension) = (&known.records[record], known.arena.dimension());
        let mut walls = Vec::new();
        for atom in reason.ones().map(|atom| &known.atoms[atom]).filter(|atom| atom.is_linear(&known.lift)) {
            let level = atom.halfspace.level(&known.lift.apply(&start.point)).to_f64() + 0.5;
            let mut normal: Vec<f64> = atom
                .halfspace
                .normal
                .iter()
                .zip(&known.arena.widths)
                .map(|(c, width)| c.to_f64() * width)
                .collect();
            let factor = norm(&normal).recip().copysign(level);
            scale(&mut normal, factor);
            let offset = level * factor - dot(&normal, &start.position);
            walls.push((normal, offset));
        }
        for (axis, sign) in (0..dimension).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]) {
            walls.push((
                (0..dimension).map(|other| if other == axis { sign } else { 0.0 }).collect(),
                f64::from(sign < 0.0),
            ));
        }
        let (room, mut centre, mut size) =
            (Room::around(known, record, |atom| reason.get(atom)), start.position.clone(), 0f64);
        for count in 2..8 {
            let corner = self.corner(&walls, centre.clone());
            size = size.max(2.0 * apart(&corner, &centre));
            scale(&mut centre, 1.0 - 1.0 / f64::from(count));
            add_scaled(&mut centre, 1.0 / f64::from(count), &corner);
        }
        Geometry { room, walls, centre, size }
    }

    /// Follows a random direction to a wall, then along that wall to the next, and so on to a corner.
    fn corner(&mut self, walls: &[(Vec<f64>, f64)], mut position: Vec<f64>) -> Vec<f64> {
        let mut direction = self.noise(&vec![1.0; position.len()]);
        let mut touched: Vec<Vec<f64>> = Vec::new();
        while touched.len() < position.len() {
            let ahead = walls.iter().filter_map(|(normal, offset)| {
                let speed = -dot(normal, &direction);
                (speed > 1e-9).then(|| ((dot(normal, &position) + offset).max(0.0) / speed, normal))
            });
            let Some((time, normal)) = ahead.min_by(|a, b| a.0.total_cmp(&b.0)) else { break };
            add_scaled(&mut position, time, &direction);
            let mut normal = normal.clone();
            for earlier in &touched {
                let along = dot(earlier, &normal);
                add_scaled(&mut normal, -along, earlier);
            }
            let length = norm(&normal);
            scale(&mut normal, length.recip());
            let along = dot(&normal, &direction);
            add_scaled(&mut direction, -along, &normal);
            touched.push(normal);
        }
        position
    }
}

fn apart(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(x, y)| (x - y) * (x - y)).sum::<f64>().sqrt()
}

/// The terms of the label that has fewer of them, latest first.
fn terms(known: &Knowledge) -> Vec<Term> {
    let (mut cells, mut seen) = (FxHashSet::default(), FxHashSet::default());
    let mut terms = [Vec::new(), Vec::new()];
    for (index, record) in
        known.records.iter().enumerate().rev().filter(|(_, record)| cells.insert(&record.signs))
    {
        let mut reason = Bits::filled(known.atoms.len(), false);
        known.formula.mark_reason(&record.signs, &mut reason);
        if reason.any() && seen.insert((&record.signs & &reason, reason.clone())) {
            terms[usize::from(record.label)].push(Term { record: index, reason, geometry: None, idle: 0 });
        }
    }
    let fewest = terms[0].len().min(terms[1].len());
    terms.into_iter().filter(|terms| 2 * terms.len() <= 3 * fewest).flatten().take(MAX_TERMS).collect()
}
