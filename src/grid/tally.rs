//! Turns the pair sums of one or more grids into evidence against "the labels are noise".
//!
//! The approximations here affect power alone. Every labelling is treated alike, so the rank of the
//! observed one is exact whatever they do.

use super::labellings::Labellings;
use super::scan::PairSums;

/// The excess, in standard deviations, that the evidence is most sensitive to.
const EFFECT: f64 = 2.5;
/// Keeps a sum of exponentials finite.
const MOST_LOG_EVIDENCE: f64 = 600.0;

/// A weighted sum of centred pair sums, for each labelling.
#[derive(Clone, Default)]
pub struct Tally {
    sums: Vec<f32>,
    /// The variance if the terms were independent.
    least_variance: f64,
    /// The deviation if the terms were proportional.
    most_deviation: f64,
    /// The terms' skewnesses, weighted by their deviations.
    skewness: f64,
}

impl Tally {
    /// Adds one grid.
    pub fn add_grid(&mut self, grid: &PairSums, labellings: &Labellings) {
        let others = labellings.rows as f64 - 1.0;
        let apart = 1.0 - 2.0 * grid.pairs / (others * (others + 1.0));
        if grid.pairs == 0.0 || apart <= 0.0 {
            return;
        }
        let variance = grid.pairs * apart;
        // A few large cells make the sum a chi-square. Rare labels make it a rare count.
        let of_cells = (6.0 * grid.triples / (grid.pairs * variance.sqrt())).min(8f64.sqrt());
        let of_labels = labellings.skewness.powi(2) / grid.pairs.sqrt();
        let mean = (-grid.pairs / others) as f32;
        let sums = grid.products.as_flattened().iter().map(|product| product - mean).collect();
        let deviation = variance.sqrt();
        let skewness = deviation * (of_cells + of_labels);
        self.add(&Self { sums, least_variance: variance, most_deviation: deviation, skewness }, 1.0);
    }

    /// Adds a multiple of another tally.
    pub fn add(&mut self, other: &Self, weight: f64) {
        self.sums.resize(self.sums.len().max(other.sums.len()), 0.0);
        self.sums.iter_mut().zip(&other.sums).for_each(|(sum, term)| *sum += weight as f32 * term);
        self.least_variance += weight * weight * other.least_variance;
        self.most_deviation += weight * other.most_deviation;
        self.skewness += weight * other.skewness;
    }

    /// Adds to each labelling's evidence a likelihood ratio, under a gamma law of the tally's skewness.
    pub fn weigh(&self, weight: f64, evidence: &mut [f64]) {
        if self.least_variance == 0.0 {
            return;
        }
        let squares: f64 = self.sums.iter().map(|&sum| f64::from(sum).powi(2)).sum();
        let variance = (squares / self.sums.len() as f64).max(self.least_variance);
        let deviation = variance.sqrt().min(self.most_deviation);
        let skewness = self.skewness * deviation / self.most_deviation.powi(2);
        let stretch = (EFFECT * skewness / 2.0).max(0.01);
        let slope = EFFECT / (1.0 + stretch) / deviation;
        let intercept = (EFFECT / stretch).powi(2) * (stretch / (1.0 + stretch) - stretch.ln_1p());
        for (total, &sum) in evidence.iter_mut().zip(&self.sums) {
            *total += weight * (slope * f64::from(sum) + intercept).min(MOST_LOG_EVIDENCE).exp();
        }
    }
}
