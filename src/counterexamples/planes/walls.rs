//! Finds planes that hold more examples than chance allows.
//!
//! A solver answers with a corner of the region where two formulas differ, and a teacher that stays near
//! its last answer follows the target's boundary. Either way, examples lie on the target's planes, which
//! can then be read off before anything is known of the formula. A wall only makes an atom cheap, so a
//! false one costs a few queries and no correctness.

use std::sync::Arc;

use rand::prelude::*;
use rand_pcg::Pcg64Mcg;

use super::Examples;
use super::clue::{direction_of, parallel};
use super::direction::Direction;
use super::linear::{extend_axes, reduce};
use super::prior::Normal;
use crate::exact::Int;
use crate::numeric::{dot, log2_choose, norm};

/// A wall with this many bits of evidence is taken as a fact.
const CERTAIN: f64 = 6.0;
/// A wall with less is forgotten. Long odds are worth keeping, since an atom on it must also fit its labels.
const FAINTEST: f64 = -6.0;
/// The least price of an atom on a wall.
const WALL_BITS: f64 = 1.0;
/// The price of an atom on a wall at even odds.
const DOUBT_BITS: f64 = 8.0;
/// The tries to find a new normal through each example, times the square of the number of variables.
const TRIALS: usize = 4_000;
/// The most new normals through one example.
const MAX_DISCOVERIES: usize = 3;
/// Edges are scaled down to this length, past which doubles cannot reduce them.
const MAX_EDGE: f64 = 1e11;
/// The most examples of one plane that are weighed.
const MAX_WITNESSES: usize = 16;

/// A level along some normal that examples keep returning to.
#[derive(Clone)]
pub struct Wall {
    pub level: Int,
    /// The logarithm of the odds that it is no accident.
    pub evidence: f64,
}

impl Wall {
    /// The price of an atom on this wall.
    pub fn bits(&self) -> f64 {
        (DOUBT_BITS - self.evidence).max(WALL_BITS)
    }

    pub fn is_certain(&self) -> bool {
        self.evidence >= CERTAIN
    }
}

/// The bits of surprise in a point's lying on a plane, when it is this far from all that would explain that.
fn surprise(clearance: f64) -> f64 {
    (clearance / 4.0).log2().max(0.0)
}

/// The distance from `edge` to the nearest flat through at most `corners` of the `earlier` edges.
fn clearance(edge: &[f64], earlier: &[&[f64]], corners: usize) -> f64 {
    if earlier.len() > corners {
        let without = |left_out: usize| [&earlier[..left_out], &earlier[left_out + 1..]].concat();
        return (0..earlier.len())
            .map(|left_out| clearance(edge, &without(left_out), corners))
            .fold(f64::MAX, f64::min);
    }
    let (mut axes, mut along, mut length) = (Vec::new(), vec![0.0; edge.len()], 0.0);
    for corner in earlier[1..].iter().chain([&edge]) {
        let side: Vec<f64> = corner.iter().zip(earlier[0]).map(|(a, b)| a - b).collect();
        length = extend_axes(&mut axes, &side, 1.0, &mut along);
    }
    length
}

/// The search for walls through the newest example.
struct Survey<'a> {
    examples: &'a Examples,
    /// From the newest example to each, over the variables.
    edges: Vec<Vec<f64>>,
    /// The older examples that no known planes explain.
    loose: Vec<usize>,
}

impl Survey<'_> {
    /// The evidence for the plane with this normal through the newest example, before the normal is paid for.
    ///
    /// A `known` normal was not fitted to these examples, so any distant one counts.
    fn evidence(&self, normal: &Normal, levels: impl Fn(usize) -> Int, known: bool) -> f64 {
        let Examples { clues, variables, .. } = self.examples;
        let (newest, unit) = (clues.len() - 1, direction_of(&normal.coefficients));
        let level = levels(newest);
        let on_plane = (0..newest).rev().filter(|&example| (levels(example) - &level).abs() <= normal.slack);
        let witnesses =
            on_plane.filter(|&example| clues[example].testifies(&unit, *variables)).take(MAX_WITNESSES);
        let seen = |example: usize| match known {
            true => self.edges[example].clone(),
            false => normal.support.iter().map(|&variable| self.edges[example][variable]).collect(),
        };
        let (edges, origin): (Vec<Vec<f64>>, _) = (witnesses.map(seen).collect(), seen(newest));
        if edges.is_empty() || !clues[newest].testifies(&unit, *variables) {
            return f64::NEG_INFINITY;
        }
        let corners = if known { 1 } else { normal.support.len() - 1 };
        let (mut left, mut counted): (Vec<&[f64]>, _) =
            (edges.iter().map(Vec::as_slice).collect(), vec![&origin[..]]);
        let (mut total, mut best) = (0.0, f64::NEG_INFINITY);
        while counted.len() < corners + 3 && best < 3.0 * CERTAIN + normal.bits {
            let clearances = left.iter().map(|edge| clearance(edge, &counted, corners)).enumerate();
            let Some((place, farthest)) = clearances.max_by(|a, b| a.1.total_cmp(&b.1)) else { break };
            total += surprise(farthest);
            best = best.max(total - log2_choose(self.loose.len().max(counted.len()), counted.len()));
            counted.push(left.swap_remove(place));
        }
        best
    }

    /// Short normals of planes through the newest example and random others, found by adding one at a time.
    fn trial(&self, rng: &mut Pcg64Mcg, mut found: impl FnMut(Vec<i64>)) {
        let variables = self.examples.variables;
        let used = if variables > 2 && rng.random_bool(0.4) {
            rng.random_range(2..variables.min(5))
        } else {
            variables
        };
        let support = rand::seq::index::sample(rng, variables, used).into_vec();
        // Each row is a normal, and then its product with each edge.
        let width = 2 * used - 1;
        let mut rows: Vec<f64> = (0..used * width).map(|at| f64::from(at / width == at % width)).collect();
        let (mut axes, mut along, mut total, mut count) = (Vec::new(), vec![0.0; used], 0.0, 0);
        for _ in 0..2 * used {
            let example = self.loose
                [self.loose.len() - 1 - (rng.random::<f64>().powi(2) * self.loose.len() as f64) as usize];
            let edge: Vec<f64> = support.iter().map(|&variable| self.edges[example][variable]).collect();
            let length = norm(&edge);
            let clearance = extend_axes(&mut axes, &edge, 8.0 + length / MAX_EDGE, &mut along);
            if axes.len() == count * used {
                continue;
            }
            let weight = (MAX_EDGE / length).min(1.0) * 1.5;
            for row in rows.chunks_exact_mut(width) {
                row[used + count] = weight * dot(&edge, row);
            }
            reduce(&mut rows, width, |_| {});
            (total, count) = (total + surprise(clearance), count + 1);
            let (shortest, misses) = rows[..width].split_at(used);
            let slack = shortest.iter().map(|entry| entry.abs()).sum::<f64>();
            let spare = total
                - used as f64 * (1.0 + norm(shortest).log2())
                - if count + 1 < used { 0.0 } else { FAINTEST };
            if spare > 0.0 && misses.iter().all(|miss| miss.abs() <= 1.5 * slack) {
                let mut normal = vec![0; variables];
                support.iter().zip(shortest).for_each(|(&variable, entry)| normal[variable] = *entry as i64);
                found(normal);
            }
            if count + 1 == used {
                return;
            }
        }
    }

    /// The new normals with most evidence, each with that evidence.
    fn discover(&self, rng: &mut Pcg64Mcg) -> Vec<(Normal, f64)> {
        let Examples { variables, rows, scale, .. } = self.examples;
        let trials = self
            .loose
            .len()
            .saturating_pow(*variables as u32 - 1)
            .saturating_mul(3)
            .min(TRIALS / variables.pow(2));
        let mut normals = Vec::new();
        (0..trials).for_each(|_| self.trial(rng, |normal| normals.push(normal)));
        normals.sort_unstable();
        normals.dedup();
        let weighed = normals.iter().filter_map(|coefficients| {
            let mut vector: Vec<Int> = coefficients.iter().map(|&entry| Int::from(entry)).collect();
            vector.resize(self.examples.features(), Int::ZERO);
            let (normal, _) = Normal::along(&vector, scale).filter(|(normal, _)| normal.support.len() > 1)?;
            let evidence =
                self.evidence(&normal, |example| normal.level(&rows[example]), false) - normal.bits;
            Some((normal, evidence))
        });
        let mut best: Vec<_> = weighed.collect();
        best.sort_by(|a, b| b.1.total_cmp(&a.1));
        best.truncate(MAX_DISCOVERIES);
        best
    }
}

impl Examples {
    /// Looks for walls through the newest example.
    ///
    /// If one is new or has become certain, returns how much that calls for a search, from 0 to 1.
    pub fn survey(&mut self, rng: &mut Pcg64Mcg) -> Option<f64> {
        let newest = self.len() - 1;
        self.credit_walls(newest..self.len());
        self.note_habits();
        let loose: Vec<usize> =
            (0..newest).filter(|&example| self.clues[example].is_loose(self.variables)).collect();
        if !self.meets_corners() || loose.is_empty() || self.variables < 2 {
            return None;
        }
        let edge = |row: &Vec<Int>| {
            row.iter()
                .zip(&self.rows[newest])
                .take(self.variables)
                .map(|(a, b)| (a - b).to_f64().clamp(-1e100, 1e100))
                .collect()
        };
        let survey = Survey { examples: self, edges: self.rows.iter().map(edge).collect(), loose };
        let linear = self
            .directions
            .iter()
            .filter(|direction| direction.normal.support.iter().all(|&k| k < self.variables));
        let mut found: Vec<(Arc<Normal>, f64)> = Vec::new();
        for Direction { normal, levels, walls, .. } in linear {
            let trusted = normal.support.len() == 1
                || walls
                    .iter()
                    .any(|wall| wall.is_certain() && (&wall.level - &levels[newest]).abs() > normal.slack);
            let price = if trusted { normal.bits.min(super::SHARED_BITS) } else { normal.bits };
            found.push((
                normal.clone(),
                survey.evidence(normal, |example| levels[example].clone(), trusted) - price,
            ));
        }
        if self.clues[newest].is_loose(self.variables) {
            found.extend(
                survey.discover(rng).into_iter().map(|(normal, evidence)| (Arc::new(normal), evidence)),
            );
        }
        let mut strongest = f64::NEG_INFINITY;
        for (normal, evidence) in found.into_iter().filter(|&(_, evidence)| evidence > FAINTEST) {
            let place = self.remember(&normal);
            let Direction { levels, walls, .. } = &mut self.directions[place];
            let wall = Wall { level: levels[newest].clone(), evidence };
            match walls.iter_mut().find(|old| (&old.level - &wall.level).abs() <= &normal.slack << 1) {
                Some(old) => {
                    if wall.is_certain() && !old.is_certain() {
                        strongest = CERTAIN;
                    }
                    old.evidence = old.evidence.max(evidence);
                }
                None => {
                    strongest = strongest.max(evidence);
                    walls.push(wall);
                }
            }
        }
        if strongest >= CERTAIN {
            self.credit_walls(0..self.len());
        }
        (strongest > FAINTEST).then(|| (1.0 - strongest / FAINTEST).min(1.0))
    }

    /// Notes in these examples' clues the certain walls that they lie on.
    fn credit_walls(&mut self, examples: std::ops::Range<usize>) {
        for Direction { normal, levels, walls, .. } in &self.directions {
            for wall in walls.iter().filter(|wall| wall.is_certain()) {
                let unit = direction_of(&normal.coefficients);
                for example in examples
                    .clone()
                    .filter(|&example| (&levels[example] - &wall.level).abs() <= &normal.slack << 1)
                {
                    let clue = &mut self.clues[example];
                    if !clue.touched.iter().chain(&clue.walls).any(|known| parallel(known, &unit)) {
                        clue.walls.push(unit.clone());
                    }
                }
            }
        }
    }
}
