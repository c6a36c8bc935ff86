//! Looks for a counterexample before a teacher is asked.
//!
//! A missing wall cuts off a corner of some term, so probes go near corners. A wall that a term has
//! only borrowed is wrong just outside, so others go there. A missing term can be anywhere, so the
//! rest go where few labelled points are.

mod polytope;
mod term;

use std::collections::VecDeque;

use polytope::towards;
use rand::prelude::*;
use term::{Region, Term};

use super::cloud::Cloud;
use super::lab::Lab;
use crate::geometry::polynomial::Point;
use crate::logic::Bits;
use crate::numeric::{add_scaled, distance};
use crate::watch::Watched;

/// A probe this share of its term's size from a labelled point is left to the teacher.
const COVERED: f64 = 0.02;
/// What a term's probe in an earlier round counts for in this one.
const CREDIT: f64 = 0.5;

impl Lab<'_> {
    /// Whether a probe contradicts the formula. `thoroughness` scales the number of probes.
    pub fn self_test(&mut self, thoroughness: f64) -> Watched<bool> {
        let (known, first) = (&*self.known, self.known.records.len());
        let (dimension, leaves) = (known.arena.dimension() as f64, known.formula.leaves());
        let mut scattered = (thoroughness * if leaves == 0 { 12.0 } else { 5.0 }) as usize;
        let mut terms = Term::all(known);
        let share = thoroughness * (0.5 * dimension + 2.0 * leaves as f64) / terms.len() as f64;
        let due =
            |term: &Term| share - CREDIT * known.probed.get(&term.key).map_or(0.0, |&count| count as f64);
        terms.sort_by(|a, b| due(b).total_cmp(&due(a)));
        // Each term's due is rounded up or down, so that the total is kept.
        let mut carried = 0.0;
        let counted = terms.into_iter().map(|term| {
            let owed = carried + due(&term).max(0.0);
            carried = owed.fract();
            (term, owed as usize)
        });
        let mut queue: VecDeque<(Term, usize)> = counted.filter(|&(_, corners)| corners > 0).collect();
        let (mut outside, mut turn) = (leaves, 0);
        while !queue.is_empty() || scattered > 0 {
            let mut batch = Vec::new();
            while batch.len() < self.workers && (!queue.is_empty() || scattered > 0) {
                turn += 1;
                let next = (turn % 3 != 0 || scattered == 0).then(|| queue.pop_front()).flatten();
                let Some((mut term, mut corners)) = next else {
                    scattered -= 1;
                    batch.push(self.scattered_probe());
                    continue;
                };
                if outside > 0
                    && let Some(probe) = self.wall_probe(&mut term)
                {
                    outside -= 1;
                    batch.push(probe);
                } else if let Some(probe) = self.corner_probe(&mut term)? {
                    (corners, term.idle) = (corners - 1, 0);
                    *self.known.probed.entry(term.key).or_default() += 1;
                    batch.push(probe);
                } else {
                    term.idle += 1;
                }
                queue.extend((corners > 0 && term.idle < 3).then_some((term, corners)));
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
            alike.map(|record| distance(&record.position, &position)).fold(1.0, f64::min)
                * (inland + 0.1).min(0.25)
        };
        let candidates = (0..3).map(|_| known.arena.random(self.rng)).map(|point| (novelty(&point), point));
        candidates.max_by(|a, b| a.0.total_cmp(&b.0)).expect("three candidates").1
    }

    /// A point of the other label just outside a wall of the term, where there is no record yet.
    fn wall_probe(&mut self, term: &mut Term) -> Option<Point> {
        let label = self.known.records[term.record].label;
        let Region { polytope, unseen, .. } = term.region(self.known, self.rng);
        while let Some(wall) = unseen.pop().map(|index| &polytope.walls[index]) {
            for _ in 0..4 {
                let Some(mut position) = polytope.on_wall(wall, self.rng) else { break };
                add_scaled(&mut position, -wall.margin / 2.0, &wall.normal);
                let point = self.known.arena.at(&position, self.rng);
                if self.known.formula.holds(&self.known.signs(&point)) != label
                    && self.known.find(&point).is_none()
                {
                    return Some(point);
                }
            }
        }
        None
    }

    /// Whether no other term holds the point too, and so hides what is wrong with this one.
    fn is_exposed(&mut self, reason: &Bits, position: &[f64]) -> bool {
        let mut signs = self.known.signs(&self.known.arena.at(position, self.rng));
        let value = self.known.formula.holds(&signs);
        reason.ones().any(|atom| {
            signs.set(atom, !signs.get(atom));
            let decides = self.known.formula.holds(&signs) != value;
            signs.set(atom, !signs.get(atom));
            decides
        })
    }

    /// A point just inside a corner of the term that no labelled point is near.
    fn corner_probe(&mut self, term: &mut Term) -> Watched<Option<Point>> {
        let (start, reason) = (self.known.records[term.record].position.clone(), term.reason.clone());
        let Region { room, polytope, members, .. } = term.region(self.known, self.rng);
        let mut best = (if self.alone { 0.0 } else { polytope.size * COVERED }, None);
        for _ in 0..8 {
            // A corner that another term covers gives way to a place where this one comes out.
            let corner = polytope.corner(None, self.rng);
            let inner = &self.known.records[members[self.rng.random_range(0..members.len())]].position;
            let places = [0.1, 0.2, 0.35, 0.5, 0.65].map(|share| towards(&corner, inner, share));
            let position = if self.is_exposed(&reason, &towards(&corner, &polytope.centre, 1e-3)) {
                Some(corner)
            } else {
                places.into_iter().find(|place| self.is_exposed(&reason, place))
            };
            let Some(position) = position else { continue };
            let distances = members.iter().map(|&index| &self.known.records[index]).filter_map(|record| {
                // A told point sits on a boundary, and so vouches for that very spot only.
                Some(distance(&record.position, &position)).filter(|&apart| !record.told || apart < 1e-3)
            });
            let nearest = distances.fold(f64::INFINITY, f64::min);
            if nearest > best.0 {
                best = (nearest, Some(position));
            }
        }
        let Some(corner) = best.1 else { return Ok(None) };
        let cloud = Cloud::within(&room.bands, &vec![1.0; start.len()], self.watch)?;
        // Curved walls and rounding were ignored so far: retreat until they are kept too.
        let retreats =
            [1e-9, 1e-6, 1e-4, 1e-3, 0.01, 0.05].map(|share| (share, &polytope.centre)).into_iter();
        let retreats = retreats.chain([0.3, 0.5, 0.7, 0.85].map(|share| (share, &start)));
        for (share, goal) in retreats.skip(if self.alone { 0 } else { 2 }) {
            let point = cloud.snap(self.known.arena.at(&towards(&corner, goal, share), self.rng), |_| 0.0);
            if room.contains(self.known, &point)
                && (self.alone || share > 0.01 || !self.is_in_doubt(room, &point))
            {
                return Ok(self.known.find(&point).is_none().then_some(point));
            }
        }
        Ok(None)
    }
}
