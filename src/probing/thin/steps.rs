//! Finds the directions of a thin set by trying the shortest steps from one of its points.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashSet;

use super::cluster::Cluster;
use crate::exact::Int;
use crate::exact::lattice::{orthogonal, reduce_under};
use crate::exact::vector::{add_multiple, content, difference, dot, identity, sum};
use crate::geometry::polynomial::Point;
use crate::probing::lab::Lab;
use crate::probing::room::Room;
use crate::watch::Watched;

impl Lab<'_> {
    /// Of the cluster's points, the one with the fewest walls and bounds a few steps away.
    fn inmost(&self, cluster: &Cluster) -> Point {
        let freedom = |point: &&Point| {
            let ways = identity(point.len())
                .into_iter()
                .flat_map(|unit| [8, -8].map(|times| (unit.clone(), Int::from(times))));
            let stays = |(unit, times): &(Vec<Int>, Int)| {
                let mut point = (*point).clone();
                add_multiple(&mut point, times, unit);
                cluster.room.contains(self.known, &point)
            };
            ways.filter(stays).count()
        };
        cluster.points.iter().max_by_key(freedom).unwrap_or(&cluster.points[0]).clone()
    }

    /// A basis of the steps that keep the room's equations, those between remainders included.
    fn moves(&self, room: &Room) -> Watched<Vec<Vec<Int>>> {
        let dimension = self.known.arena.dimension();
        let mut equations: Vec<Vec<Int>> = Vec::new();
        let mut width = dimension;
        for band in room.bands.iter().filter(|band| band.is_equation()) {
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
    pub(super) fn step_around(&mut self, cluster: &mut Cluster) -> Watched<bool> {
        let dimension = cluster.points[0].len();
        let mut moves = self.moves(&cluster.room)?;
        // Where short steps have led nowhere before, more counterexamples are the cheaper way.
        let lonely = self.known.flats.iter().filter(|flat| flat.points.len() == 1).count();
        let patience = if self.alone { 400 } else { 24 } >> lonely.min(4);
        let (mut directions, mut straight) = (cluster.differences(), true);
        'direction: loop {
            if orthogonal(&cluster.differences(), dimension, self.watch)?.rest.len() >= moves.len() {
                return Ok(straight);
            }
            let start = if straight { self.inmost(cluster) } else { cluster.points[0].clone() };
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
            let usable = |step: &[Int]| {
                [sum(&start, step), difference(&start, step)]
                    .iter()
                    .any(|point| cluster.room.contains(self.known, point))
            };
            let steps = shortest_steps(&across, length, usable, patience * across.len().min(4));
            // Each step is tried one way at first: only at a corner does the way matter.
            let lagging = |index: usize| {
                (index + 1).checked_sub(across.len()).filter(|lag| lag % 3 == 0).map(|lag| lag / 3)
            };
            let way = |index: usize| {
                if cluster.room.contains(self.known, &sum(&start, &steps[index])) { 1 } else { -1 }
            };
            let forth = (0..steps.len())
                .flat_map(|index| [Some((index, way(index))), lagging(index).map(|lag| (lag, -1))]);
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
                    if cluster.points.contains(&point) || !cluster.admits(self, point)? {
                        continue;
                    }
                    let far = [64, -64, 8, 2].map(|times| at(way, times));
                    let far = far.into_iter().find(|point| cluster.room.contains(self.known, point));
                    if far.map_or(Ok(true), |point| cluster.admits(self, point))? {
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
}

/// The shortest combinations of the basis whose weights are coprime, one of each opposite pair.
fn shortest_steps(
    basis: &[Vec<Int>],
    length: impl Fn(&[Int]) -> f64,
    usable: impl Fn(&[Int]) -> bool,
    count: usize,
) -> Vec<Vec<Int>> {
    let step = |weights: &[Int]| {
        let mut step = vec![Int::ZERO; basis[0].len()];
        weights.iter().zip(basis).for_each(|(weight, row)| add_multiple(&mut step, weight, row));
        step
    };
    let mut steps = basis.to_vec();
    let mut seen: FxHashSet<Vec<Int>> = identity(basis.len()).into_iter().collect();
    let mut queue: BinaryHeap<_> =
        identity(basis.len()).into_iter().map(|weights| Reverse((0, weights))).collect();
    while let Some(Reverse((size, weights))) =
        queue.pop().filter(|_| steps.len() < count && basis.len() > 1 && seen.len() < 4000 + 16 * count)
    {
        if size > 0 && content(&weights) == Int::ONE && usable(&step(&weights)) {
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
