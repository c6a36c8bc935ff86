//! Lowers the weight of violated constraints by turning a plane about pivots, one exact sweep at a time.

use rand::prelude::*;
use rand_pcg::Pcg64Mcg;

use super::linear::{extend_axes, normalise, reject};
use crate::numeric::{add_scaled, dot};

/// Turns this near each other are one.
const TIE: f64 = 1e-12;
/// The most that chance favours a turn by, in units of weight.
const NOISE: f64 = 4.0;
const MAX_TURNS: usize = 40;

/// The best plane found for weighted constraints `row · plane > 0`. The last axis is the constant.
pub struct Sweep<'a> {
    rows: Vec<f64>,
    weights: &'a [f64],
    plane: Vec<f64>,
    /// The weight of the violated constraints.
    pub loss: f64,
}

/// An integer that sorts as `value` does, with `index` in its last `bits` bits.
fn sort_key(value: f64, index: usize, bits: u32) -> i64 {
    let raw = value.to_bits() as i64;
    (raw ^ ((raw >> 63) as u64 >> 1) as i64) >> bits << bits | index as i64
}

impl<'a> Sweep<'a> {
    /// Searches from this plane.
    pub fn new(rows: Vec<f64>, weights: &'a [f64], mut plane: Vec<f64>, rng: &mut Pcg64Mcg) -> Self {
        normalise(&mut plane);
        let mut sweep = Self { rows, weights, plane, loss: f64::INFINITY };
        unrolled!(sweep.plane.len(), |size| sweep.search(size, rng));
        sweep
    }

    /// The constraints that the plane fails.
    pub fn violated(&self) -> impl Iterator<Item = usize> {
        let rows = self.rows.chunks_exact(self.plane.len()).enumerate();
        rows.filter(|(_, row)| dot(row, &self.plane) <= 0.0).map(|(index, _)| index)
    }

    /// Drops the weakest axes in turn, for as long as each loses less than about `saving`.
    pub fn thinned(self, saving: f64, rng: &mut Pcg64Mcg) -> Self {
        if self.plane.len() <= 3 || self.loss.is_infinite() {
            return self;
        }
        let (mut thinner, mut best, mut saved) = (self.without_weakest(rng), self, saving);
        loop {
            let hopeful = thinner.plane.len() > 3 && thinner.loss - saved < best.loss + 15.0;
            let next = hopeful.then(|| thinner.without_weakest(rng));
            if thinner.loss - saved < best.loss {
                (best, saved) = (thinner, 0.0);
            }
            let Some(next) = next else { return best };
            (thinner, saved) = (next, saved + saving);
        }
    }

    fn without_weakest(&self, rng: &mut Pcg64Mcg) -> Self {
        let (size, mut plane) = (self.plane.len(), self.plane.clone());
        let weakest =
            (0..size - 1).min_by(|&a, &b| plane[a].abs().total_cmp(&plane[b].abs())).expect("an axis");
        let values = self.rows.chunks_exact(size).map(|row| row[weakest] / row[size - 1]);
        plane[size - 1] += plane[weakest] * values.sum::<f64>() / self.weights.len() as f64;
        plane.remove(weakest);
        let mut rows = Vec::with_capacity(self.rows.len());
        for row in self.rows.chunks_exact(size) {
            rows.extend(&row[..weakest]);
            rows.extend(&row[weakest + 1..]);
        }
        Self::new(rows, self.weights, plane, rng)
    }

    #[inline(always)]
    fn search(&mut self, size: usize, rng: &mut Pcg64Mcg) {
        let (count, used) = (self.weights.len(), size - 1);
        let index_bits = usize::BITS - count.leading_zeros();
        let index = |key: i64| (key & ((1 << index_bits) - 1)) as usize;
        let (mut plane, rows) = (self.plane[..size].to_vec(), self.rows.chunks_exact(size));
        let nearness =
            |(at, row)| sort_key(dot(row, &plane).abs() * rng.random::<f64>().powi(3), at, index_bits);
        let mut keys: Vec<i64> = rows.clone().enumerate().map(nearness).collect();
        keys.select_nth_unstable(used.min(count) - 1);
        let mut pivots: Vec<usize> = (0..used).map(|place| index(keys[place % count])).collect();
        // For each row: the turn at which it changes side, and what that adds to the loss.
        let mut crossings = vec![(0.0, 0.0); count];
        let (mut axes, mut along) = (Vec::with_capacity(size * (size + 1)), vec![0.0; size]);
        let patience = 3 * used / 2;
        let mut last_gain = 0;
        for step in 0..(5 * used).min(MAX_TURNS) {
            if step > last_gain + patience {
                break;
            }
            // The newest pivot stays, and another is let go.
            pivots.swap(used - 1, rng.random_range(0..(used - 1).max(1)));
            axes.clear();
            for vector in
                pivots[..used - 1].iter().map(|&pivot| &self.rows[pivot * size..][..size]).chain([&plane[..]])
            {
                extend_axes(&mut axes, vector, TIE, &mut along);
            }
            let mut turn: Vec<f64> = (0..size).map(|_| rng.random::<f64>() - 0.5).collect();
            reject(&mut turn, &axes, &mut along);
            let mut loss = 0.0;
            let lines = rows.clone().zip(self.weights).zip(&mut crossings).zip(&mut keys).enumerate();
            for (at, (((row, &weight), crossing), key)) in lines {
                let slope = dot(row, &turn[..size]) + f64::MIN_POSITIVE;
                *crossing = (-dot(row, &plane[..size]) / slope, -weight.copysign(slope));
                *key = sort_key(crossing.0, at, index_bits);
                loss += if slope > 0.0 { weight } else { 0.0 };
            }
            keys.sort_unstable();
            let mut best = (f64::INFINITY, 0.0, None);
            for pair in keys.windows(2) {
                let (from, change) = crossings[index(pair[0])];
                loss += change;
                let wide =
                    || from.abs() < 1e9 && crossings[index(pair[1])].0 - from > TIE * (1.0 + from.abs());
                if loss - NOISE < best.0 && wide() {
                    let score = loss - NOISE * rng.random::<f64>();
                    if score < best.0 {
                        best = (score, loss, Some([index(pair[0]), index(pair[1])]));
                    }
                }
            }
            let (_, loss, Some(mut ends)) = best else {
                pivots[used - 1] = rng.random_range(0..count);
                continue;
            };
            if rng.random() && crossings[ends[1]].0 < 1e9 {
                ends.reverse();
            }
            let (near, far) = (crossings[ends[0]].0, crossings[ends[1]].0);
            add_scaled(&mut plane, near + 0.02 * (far - near).clamp(-1.0, 1.0), &turn);
            normalise(&mut plane);
            pivots[used - 1] = ends[0];
            if loss < self.loss - 1e-6 {
                (self.loss, last_gain) = (loss, step);
                self.plane.copy_from_slice(&plane);
            }
        }
    }
}
