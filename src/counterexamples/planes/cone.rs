//! The version space of one plane: its centre, shape and prior mass, by expectation propagation.
//!
//! Each constraint that matters is stood in for by a Gaussian *site*. A site is refitted so that the
//! product of all sites has the mean and variance that the true constraint would give it.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, TAU};
use std::sync::{Arc, LazyLock};

use super::frame::Frame;
use super::linear::normalise;
use super::system::{RESOLUTION, Separator, System};
use crate::exact::Int;
use crate::numeric::{add_scaled, dot};

/// A constraint this many deviations from the centre gets no site.
const REMOTE: f64 = 3.0;
/// Passes end when no site moves the centre or the spread by more than this, in deviations.
const SETTLED: f64 = 0.15;
const MAX_ROUNDS: usize = 40;

/// The planes that meet some constraints, as a Gaussian.
#[derive(Clone)]
pub struct Cone {
    pub frame: Arc<Frame>,
    /// A plane that meets every constraint.
    pub centre: Vec<f64>,
    /// Rows that are one deviation long each: the covariance is the sum of their squares.
    pub spread: Vec<f64>,
    /// The upper triangular inverse of `spread`, transposed: it measures planes in deviations.
    whitening: Vec<f64>,
    /// Minus the logarithm of the prior mass.
    pub bits: f64,
    /// The examples that shape the cone.
    pub pressing: Vec<usize>,
}

#[derive(Default)]
struct Site {
    row: usize,
    precision: f64,
    /// The precision times the mean.
    pull: f64,
    /// How many deviations inside the constraint the other sites put the centre.
    depth: f64,
}

/// The logarithm of the mass, the mean and the variance of a normal about `z` that is cut off below zero.
fn truncated_exactly(z: f64) -> [f64; 3] {
    let mass = libm::erfc(-z * FRAC_1_SQRT_2) / 2.0;
    let hazard = (-z * z / 2.0).exp() / TAU.sqrt() / mass;
    [mass.ln(), z + hazard, 1.0 - hazard * (z + hazard)]
}

/// The mean and variance of [`truncated_exactly`], from a table.
fn truncated(z: f64) -> (f64, f64) {
    const STEPS: f64 = 32.0;
    static TABLE: LazyLock<Vec<[f64; 3]>> = LazyLock::new(|| {
        (0..=12 * STEPS as i32).map(|i| truncated_exactly(f64::from(i) / STEPS - 6.0)).collect()
    });
    if z > -6.0 && z < 5.9 {
        let position = (z + 6.0) * STEPS;
        let (index, table) = (position as usize, &*TABLE);
        let between =
            |k: usize| table[index][k] + (position - index as f64) * (table[index + 1][k] - table[index][k]);
        (between(1), between(2))
    } else if z > 0.0 {
        (z, 1.0)
    } else {
        (-1.0 / (z + 2.0 / z), (1.0 / (z * z + 6.0)).max(1e-4))
    }
}

impl System<'_> {
    /// The version space, if the constraints leave one.
    pub fn cone(&mut self) -> Option<Cone> {
        let separator = self.separate()?;
        self.cone_around(separator)
    }

    /// The version space, given what [`System::separate`] has just found.
    pub fn cone_around(&mut self, mut separator: Separator) -> Option<Cone> {
        loop {
            let size = self.frame.size();
            let mut cone = Cone {
                frame: self.frame.clone(),
                centre: vec![0.0; size],
                spread: vec![0.0; size * size],
                whitening: Vec::new(),
                bits: 0.0,
                pressing: Vec::new(),
            };
            if cone.propagate(self, &separator) {
                return Some(cone);
            }
            let top = cone.whitening.iter().fold(0.0, |top, entry| entry.abs().max(top));
            let rows =
                cone.whitening.chunks_exact(size).map(|row| row.iter().map(|entry| entry / top).collect());
            self.reframe(&rows.collect::<Vec<_>>(), &separator.tight)?;
            separator = self.separate()?;
        }
    }
}

impl Cone {
    /// Fits the sites, starting from the separator's. False if the frame cannot resolve the result.
    fn propagate(&mut self, system: &System, start: &Separator) -> bool {
        let size = self.frame.size();
        let stretch = (size as f64 / self.prior_square(&start.plane).max(1e-200)).sqrt();
        let around_start = |&row: &usize| {
            let margin = stretch * dot(system.row(row), &start.plane);
            Site { row, precision: margin.powi(-2), pull: 1.0 / margin, depth: 0.0 }
        };
        let mut sites: Vec<Site> = start.tight.iter().map(around_start).collect();
        let mut scratch = vec![0.0; 2 * size];
        for round in 0..MAX_ROUNDS {
            if round % 4 == 0 && !self.multiply(system, &sites) {
                return false;
            }
            let mut moved = 0.0;
            for _ in 0..3 {
                let refit = |site: &mut Site| self.refit(site, system.row(site.row), &mut scratch);
                moved = sites.iter_mut().map(refit).fold(0.0, f64::max);
                if moved < SETTLED {
                    break;
                }
            }
            let mut near = self.near(&system.rows);
            let inside = near.iter().all(|&(depth, _)| depth > 0.0);
            near.retain(|&(_, row)| sites.iter().all(|site| site.row != row));
            if inside && moved < SETTLED && near.iter().all(|&(depth, _)| depth > REMOTE - 0.6) {
                break;
            }
            near.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            sites.retain(|site| site.depth < REMOTE + 1.0);
            let newcomers = near.iter().take(2 * size + sites.len() / 2);
            sites.splice(0..0, newcomers.map(|&(_, row)| Site { row, ..Site::default() }));
        }
        if !self.multiply(system, &sites) {
            return false;
        }
        self.weigh(system, &sites);
        // The mean of an approximation can lie just outside; the separator never does.
        let inner: Vec<f64> = start.plane.iter().map(|entry| entry * stretch).collect();
        let margins = system.rows.chunks_exact(size).map(|row| (dot(row, &self.centre), row));
        let outside = margins.filter(|&(margin, _)| margin <= 0.0);
        if let Some(share) =
            outside.map(|(margin, row)| margin / (margin - dot(row, &inner))).reduce(f64::max)
        {
            let share = share + (1.0 - share) / 8.0;
            self.centre.iter_mut().for_each(|entry| *entry *= 1.0 - share);
            add_scaled(&mut self.centre, share, &inner);
        }
        self.bits.is_finite()
    }

    fn prior_square(&self, plane: &[f64]) -> f64 {
        self.frame.prior.chunks_exact(plane.len()).map(|row| dot(row, plane).powi(2)).sum()
    }

    /// Sets the Gaussian to the product of the prior and the sites, by Givens rotations.
    fn multiply(&mut self, system: &System, sites: &[Site]) -> bool {
        let size = self.frame.size();
        let (mut triangle, mut heights, mut vector) =
            (vec![0.0; size * size], vec![0.0; size], vec![0.0; size]);
        let prior = self.frame.prior.chunks_exact(size).map(|row| (row, 1.0, 0.0));
        let sites = sites.iter().filter(|site| site.precision > 0.0).map(|site| {
            let root = site.precision.sqrt();
            (system.row(site.row), root, site.pull / root)
        });
        for (row, weight, mut height) in prior.chain(sites) {
            vector.iter_mut().zip(row).for_each(|(to, from)| *to = weight * from);
            for (axis, line) in triangle.chunks_exact_mut(size).enumerate() {
                let length = (line[axis] * line[axis] + vector[axis] * vector[axis]).sqrt();
                if vector[axis] != 0.0 && length > 0.0 {
                    let (cos, sin) = (line[axis] / length, vector[axis] / length);
                    let turn =
                        |a: &mut f64, b: &mut f64| (*a, *b) = (cos * *a + sin * *b, cos * *b - sin * *a);
                    line[axis..].iter_mut().zip(&mut vector[axis..]).for_each(|(a, b)| turn(a, b));
                    turn(&mut heights[axis], &mut height);
                }
            }
        }
        self.centre.fill(0.0);
        for (axis, step) in self.spread.chunks_exact_mut(size).enumerate() {
            step.fill(0.0);
            for (index, line) in triangle.chunks_exact(size).enumerate().take(axis + 1).rev() {
                step[index] =
                    (f64::from(index == axis) - dot(&line[index + 1..], &step[index + 1..])) / line[index];
            }
            add_scaled(&mut self.centre, heights[axis], step);
        }
        self.whitening = triangle;
        let condition = (dot(&self.whitening, &self.whitening) * dot(&self.spread, &self.spread)).sqrt();
        condition * RESOLUTION < 100.0
    }

    /// Refits one site, and returns how far that moved the Gaussian.
    fn refit(&mut self, site: &mut Site, row: &[f64], scratch: &mut [f64]) -> f64 {
        unrolled!(row.len(), |size| {
            let (row, (along, shift)) = (&row[..size], scratch[..2 * size].split_at_mut(size));
            let (centre, spread) = (&mut self.centre[..size], &mut self.spread[..size * size]);
            shift.fill(0.0);
            for (part, step) in along.iter_mut().zip(spread.chunks_exact(size)) {
                *part = dot(row, step);
                add_scaled(shift, *part, step);
            }
            let (mean, variance) = (dot(row, centre), dot(along, along));
            // The cavity: the Gaussian without this site.
            let kept = (1.0 - site.precision * variance).max(1e-8);
            let (cavity_mean, cavity_variance) = ((mean - site.pull * variance) / kept, variance / kept);
            let cavity_deviation = cavity_variance.sqrt();
            site.depth = cavity_mean / cavity_deviation;
            let (lift, shrink) = truncated(site.depth);
            let (new_mean, ratio) = (cavity_deviation * lift, (shrink / kept).sqrt());
            site.precision = (1.0 / shrink - 1.0) / cavity_variance;
            site.pull = (lift / shrink - site.depth) / cavity_deviation;
            add_scaled(centre, (new_mean - mean) / variance, shift);
            for (part, step) in along.iter().zip(spread.chunks_exact_mut(size)) {
                add_scaled(step, part * (ratio - 1.0) / variance, shift);
            }
            ((new_mean - mean).abs() / variance.sqrt()).max((ratio - 1.0).abs())
        })
    }

    /// For each row, its product with the centre and the variance of that.
    pub fn for_each_margin(&self, rows: &[f64], mut visit: impl FnMut(usize, f64, f64)) {
        unrolled!(self.centre.len(), |size| {
            let (centre, spread) = (&self.centre[..size], &self.spread[..size * size]);
            for (index, row) in rows.chunks_exact(size).enumerate() {
                visit(
                    index,
                    dot(row, centre),
                    spread.chunks_exact(size).map(|step| dot(row, step).powi(2)).sum(),
                );
            }
        });
    }

    /// The centre as the prior measures it: how far each feature sways it, and then its offset.
    pub fn sways(&self) -> Vec<f64> {
        self.frame.prior.chunks_exact(self.centre.len()).map(|row| dot(row, &self.centre)).collect()
    }

    /// How many deviations on the true side the centre puts an example.
    pub fn depth(&self, row: &[Int]) -> f64 {
        let mut depth = 0.0;
        self.for_each_margin(&self.frame.place(row), |_, mean, variance| depth = mean / variance.sqrt());
        depth
    }

    /// The rows that are not remote, each after its depth.
    fn near(&self, rows: &[f64]) -> Vec<(f64, usize)> {
        let mut near = Vec::with_capacity(32);
        self.for_each_margin(rows, |row, mean, variance| {
            if mean * mean.abs() < REMOTE * REMOTE * variance {
                near.push((mean / variance.sqrt(), row));
            }
        });
        near
    }

    /// Estimates the prior mass from the fitted sites.
    fn weigh(&mut self, system: &System, sites: &[Site]) {
        let size = self.frame.size();
        let log_determinant: f64 =
            self.whitening.iter().step_by(size + 1).map(|entry| entry.abs().ln()).sum();
        let mut log_mass =
            self.frame.log_volume * LN_2 - log_determinant - self.prior_square(&self.centre) / 2.0;
        for site in sites.iter().filter(|site| site.precision > 0.0) {
            let depth = site.depth.max(-6.0);
            let [log_share, lift, shrink] = truncated_exactly(depth);
            log_mass += log_share - shrink.ln() / 2.0 + (lift - depth).powi(2) / 2.0;
            let source = system.sources[site.row].0;
            if shrink < 0.97 && source < system.examples.len() {
                self.pressing.push(source);
            }
        }
        self.bits = (-log_mass / LN_2).max(0.0);
    }

    /// Moves the centre `deviations` towards a larger true side, or back, but keeps it inside.
    pub fn lean(&mut self, system: &System, deviations: f64) {
        let size = self.frame.size();
        let mut upward = vec![0.0; size];
        for (depth, row) in self.near(&system.rows) {
            let mut along: Vec<f64> =
                self.spread.chunks_exact(size).map(|step| dot(step, system.row(row))).collect();
            normalise(&mut along);
            let sign = if system.sources[row].1 { 1.0 } else { -1.0 };
            add_scaled(&mut upward, sign * (-depth * depth / 2.0).exp(), &along);
        }
        normalise(&mut upward);
        self.shift(system, &upward, deviations);
    }

    /// Moves the centre `deviations` away from an example, but keeps it inside.
    pub fn retreat(&mut self, system: &System, example: &[Int], deviations: f64) {
        let row = self.frame.place(example);
        let mut away: Vec<f64> = self.spread.chunks_exact(row.len()).map(|step| dot(step, &row)).collect();
        normalise(&mut away);
        self.shift(system, &away, deviations.copysign(dot(&row, &self.centre)));
    }

    /// Moves the centre along a unit combination of the spread's rows, less far as a constraint comes near.
    fn shift(&mut self, system: &System, heading: &[f64], deviations: f64) {
        let size = self.frame.size();
        let mut step = vec![0.0; size];
        for (part, axis) in heading.iter().zip(self.spread.chunks_exact(size)) {
            add_scaled(&mut step, part * deviations.signum(), axis);
        }
        let opposed = system.rows.chunks_exact(size).filter(|row| dot(row, &step) < 0.0);
        let room = opposed.map(|row| -dot(row, &self.centre) / dot(row, &step)).fold(1e3, f64::min);
        if room > 0.0 {
            add_scaled(&mut self.centre, room * (deviations.abs() / room).tanh().min(0.97), &step);
        }
    }

    /// Short integer planes that point along the centre, each after its squared distance in deviations.
    ///
    /// A plane's length counts `brevity` times as much as its distance. Less finds nearer and longer planes.
    pub fn integer_planes(&self, brevity: f64) -> impl Iterator<Item = (f64, Vec<Int>)> {
        let size = self.frame.size();
        let mut radial: Vec<f64> =
            self.whitening.chunks_exact(size).map(|row| dot(row, &self.centre)).collect();
        let reach = normalise(&mut radial);
        let mut images = vec![0.0; size * (size + 1)];
        for (axis, image) in images.chunks_exact_mut(size + 1).enumerate() {
            image
                .iter_mut()
                .zip(self.whitening.iter().skip(axis).step_by(size))
                .for_each(|(to, from)| *to = *from);
            let length = dot(image, &radial);
            add_scaled(image, -length, &radial);
            image[size] = length * brevity;
        }
        let (planes, _) = self.frame.reduce(&mut images);
        planes.into_iter().enumerate().map(move |(index, plane)| {
            let image = &images[index * (size + 1)..];
            let multiple = image[size] / brevity / reach;
            let plane = if multiple < 0.0 { crate::exact::vector::negated(&plane) } else { plane };
            (dot(&image[..size], &image[..size]) / (multiple * multiple), plane)
        })
    }
}
