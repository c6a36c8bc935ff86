//! Logistic regression that allows for flipped labels, which guides the search for oblique atoms.

use super::cuts::Task;
use super::sample::Normal;
use crate::numeric::{Matrix, add_scaled, dot, scale};

const RIDGE: f64 = 1e-7;
/// A row with log-odds past this has no pull on the plane.
const SATURATED: f64 = 9.0;
const FLIP_RATES: (f64, f64) = (0.002, 0.25);

/// A plane over some features, fitted to a task's rows.
#[derive(Clone)]
pub struct Logistic<'a> {
    task: &'a Task<'a>,
    /// The features in use.
    pub support: Vec<usize>,
    /// Each one's standard deviation, in the user's units.
    pub spreads: Vec<f64>,
    /// The standardised features and then ones, each negated in the rows that should be outside.
    columns: Vec<Vec<f64>>,
    /// A weight for each column.
    pub weights: Vec<f64>,
    /// How much each row counts; about one.
    importance: Vec<f64>,
    flip_rate: f64,
    /// The Cholesky factor of the weights' precision.
    factor: Matrix,
}

impl<'a> Logistic<'a> {
    /// No features yet.
    pub fn new(task: &'a Task) -> Self {
        let mean = task.gains.iter().map(|gain| gain.abs()).sum::<f64>() / task.gains.len() as f64;
        Self {
            task,
            support: Vec::new(),
            spreads: Vec::new(),
            columns: vec![task.gains.iter().map(|gain| gain.signum()).collect()],
            weights: vec![0.0],
            importance: task.gains.iter().map(|gain| gain.abs() / mean).collect(),
            flip_rate: 0.02,
            factor: Matrix::zeros(1, 1),
        }
    }

    /// Adds a feature with no weight, unless it is constant on the rows.
    pub fn add(&mut self, feature: usize) {
        let source = &self.task.sample.features[feature];
        let mut column: Vec<f64> = self.task.rows.iter().map(|&row| source.values[row]).collect();
        let (mean, spread) = moments(&column);
        self.task.sample.spend(8 * column.len());
        if spread > 1e-9 * mean.abs() && !self.support.contains(&feature) {
            let sides = self.task.gains.iter().map(|gain| gain.signum() / spread);
            column.iter_mut().zip(sides).for_each(|(value, side)| *value = (*value - mean) * side);
            let at = self.support.len();
            self.support.push(feature);
            self.spreads.push(spread / 10f64.powi(source.places));
            self.columns.insert(at, column);
            self.weights.insert(at, 0.0);
        }
    }

    /// Starts from the plane `side × (level - bound) >= 0`, with about `near` rows unsaturated.
    pub fn start_at(&mut self, normal: &Normal, bound: f64, side: f64, near: usize) {
        normal.iter().for_each(|&(feature, _)| self.add(feature));
        let levels = self.task.sample.levels_of(normal, &self.task.rows);
        let mut distances: Vec<f64> = levels.iter().map(|level| (level - bound).abs()).collect();
        let reach = *distances.select_nth_unstable_by(near.min(levels.len() - 1), f64::total_cmp).1;
        let steepness = side * 3.0 / reach.max(f64::MIN_POSITIVE.sqrt());
        for (&(feature, _), (source, factor)) in normal.iter().zip(self.task.sample.factors(normal)) {
            if let Some(at) = self.support.iter().position(|&used| used == feature) {
                self.weights[at] = steepness * factor * self.spreads[at] * 10f64.powi(source.places);
            }
        }
        self.weights[self.support.len()] = steepness * (moments(&levels).0 - bound);
        let missed = self.margins(&self.weights).iter().filter(|&&margin| margin < 0.0).count();
        self.flip_rate = (0.5 * missed as f64 / levels.len() as f64).clamp(FLIP_RATES.0, FLIP_RATES.1);
    }

    /// The log-odds of each row's label.
    fn margins(&self, weights: &[f64]) -> Vec<f64> {
        self.task.sample.spend(self.importance.len() * (2 + weights.len() / 2));
        let mut margins = vec![0.0; self.importance.len()];
        self.columns
            .iter()
            .zip(weights)
            .for_each(|(column, &weight)| add_scaled(&mut margins, weight, column));
        margins
    }

    /// The loss in nats, and the probability that the plane gives each row its label.
    fn judge(&self, weights: &[f64]) -> (f64, Vec<f64>) {
        let (mut chances, mut loss) = (self.margins(weights), 0.5 * RIDGE * dot(weights, weights));
        let (flipped, sure, mut near) = (-self.flip_rate.ln(), -(1.0 - self.flip_rate).ln(), 0);
        for (chance, importance) in chances.iter_mut().zip(&self.importance) {
            let (margin, rate) = (*chance, self.flip_rate);
            let nats;
            (*chance, nats) = if margin > SATURATED {
                (1.0, sure)
            } else if margin < -SATURATED {
                (0.0, flipped)
            } else {
                near += 1;
                let chance = 1.0 / (1.0 + (-margin).exp());
                (chance, -(rate + (1.0 - 2.0 * rate) * chance).ln())
            };
            loss += importance * nats;
        }
        self.task.sample.spend(20 * near);
        (loss, chances)
    }

    /// The slope of one row's log-likelihood in its margin, and the Fisher information there.
    fn pull(&self, chance: f64) -> (f64, f64) {
        let observed = self.flip_rate + (1.0 - 2.0 * self.flip_rate) * chance;
        let slope = (1.0 - 2.0 * self.flip_rate) * chance * (1.0 - chance);
        (slope / observed, slope * slope / (observed * (1.0 - observed)))
    }

    /// Up to `steps` steps of Fisher scoring. False if floats break down.
    pub fn fit(&mut self, steps: usize) -> bool {
        let size = self.weights.len();
        let (mut loss, mut chances) = self.judge(&self.weights);
        let mut row = vec![0.0; size];
        for _ in 0..steps {
            let mut precision = Matrix::from_fn(size, size, |i, j| if i == j { RIDGE } else { 0.0 });
            let mut step: Vec<f64> = self.weights.iter().map(|weight| -RIDGE * weight).collect();
            let mut near = 0;
            for (at, &chance) in chances.iter().enumerate().filter(|&(_, &c)| 0.0 < c && c < 1.0) {
                row.iter_mut().zip(&self.columns).for_each(|(value, column)| *value = column[at]);
                let (slope, information) = self.pull(chance);
                add_scaled(&mut step, self.importance[at] * slope, &row);
                precision.add_outer(self.importance[at] * information, &row);
                near += 1;
            }
            self.task.sample.spend(500 + near * (10 + size * (4 + size / 4)) + size.pow(3));
            let Some(factor) = precision.cholesky() else { return false };
            factor.solve_lower(&mut step);
            let promise = dot(&step, &step) / 2.0;
            factor.solve_upper(&mut step);
            self.factor = factor;
            if promise < 0.05 || !self.descend(&mut step, &mut loss, &mut chances) {
                break;
            }
        }
        self.weights.iter().all(|weight| weight.is_finite())
    }

    /// Takes as much of the step as lowers the loss.
    fn descend(&mut self, step: &mut [f64], loss: &mut f64, chances: &mut Vec<f64>) -> bool {
        for _ in 0..4 {
            let mut moved = self.weights.clone();
            add_scaled(&mut moved, 1.0, step);
            let (moved_loss, moved_chances) = self.judge(&moved);
            if moved_loss < *loss {
                (self.weights, *loss, *chances) = (moved, moved_loss, moved_chances);
                return true;
            }
            scale(step, 0.3);
        }
        false
    }

    /// The gain of the rows inside the plane.
    pub fn gain(&self) -> f64 {
        let inside = |(margin, &gain): (f64, &f64)| if margin * gain > 0.0 { gain } else { 0.0 };
        self.margins(&self.weights).into_iter().zip(&self.task.gains).map(inside).sum()
    }

    /// The covariance of one weight with each weight.
    fn covariances(&self, at: usize) -> Vec<f64> {
        let mut column = vec![0.0; self.weights.len()];
        column[at] = 1.0;
        self.factor.solve_lower(&mut column);
        self.factor.solve_upper(&mut column);
        column
    }

    /// For each feature, the square of its weight in standard errors.
    pub fn significances(&self) -> Vec<f64> {
        (0..self.support.len()).map(|at| self.weights[at].powi(2) / self.covariances(at)[at]).collect()
    }

    /// Drops a feature, and lets the others make up for it.
    pub fn remove(&mut self, at: usize) {
        let (covariances, weight) = (self.covariances(at), self.weights[at]);
        add_scaled(&mut self.weights, -weight / covariances[at], &covariances);
        self.support.remove(at);
        self.spreads.remove(at);
        self.columns.remove(at);
        self.weights.remove(at);
    }

    /// The precision of the features' weights, with the constant free to follow them.
    pub fn precision(&self) -> Matrix {
        let (full, last) = (self.factor.product(&self.factor.transposed()), self.support.len());
        Matrix::from_fn(last, last, |i, j| full[i][j] - full[i][last] * full[j][last] / full[last][last])
    }

    /// The unused numeric features, first those that the loss falls most steeply along.
    pub fn promising(&self) -> Vec<usize> {
        let Task { sample, rows, gains, .. } = self.task;
        let near = self.judge(&self.weights).1.into_iter().enumerate().filter(|&(_, c)| 0.0 < c && c < 1.0);
        let pulls: Vec<(usize, f64, f64)> = near
            .map(|(at, chance)| {
                let (slope, information) = self.pull(chance);
                (
                    rows[at],
                    self.importance[at] * slope * gains[at].signum(),
                    self.importance[at] * information,
                )
            })
            .collect();
        sample.spend(3 * pulls.len() * sample.numeric.len());
        let (slope, mass) = pulls.iter().fold((0.0, 1e-12), |sums, pull| (sums.0 + pull.1, sums.1 + pull.2));
        let promise = |feature: usize| {
            let (values, mut sums) = (&sample.features[feature].values, [0.0; 3]);
            for &(row, slope, information) in &pulls {
                let value = values[row];
                sums = [
                    sums[0] + slope * value,
                    sums[1] + information * value,
                    sums[2] + information * value * value,
                ];
            }
            let mean = sums[1] / mass;
            (sums[0] - mean * slope).powi(2) / (sums[2] - mean * sums[1]).max(1e-9)
        };
        let unused = sample.numeric.iter().filter(|feature| !self.support.contains(feature));
        let mut ranked: Vec<(f64, usize)> = unused.map(|&feature| (promise(feature), feature)).collect();
        ranked.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        ranked.into_iter().map(|(_, feature)| feature).collect()
    }
}

/// The mean and the standard deviation.
fn moments(values: &[f64]) -> (f64, f64) {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    (mean, (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / values.len() as f64).sqrt())
}
